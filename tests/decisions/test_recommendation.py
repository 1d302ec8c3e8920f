from datetime import timedelta

import pytest

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.decisions.recommendation import decide
from pconv_edge.export.targets import find_target
from pconv_edge.reports.content.ablation import ablation
from pconv_edge.reports.content.advice import advise
from tests.results import measurement_like, results_like


@pytest.fixture
def measurement(spot_results):
    return lambda name, ms, **figures: measurement_like(
        spot_results.measurements[0], name, ms, **{"map50": 0.8} | figures
    )


@pytest.fixture
def run(spot_results):
    return lambda *measurements, **fields: results_like(spot_results, *measurements, **fields)


def words(results, **budgets):
    [advice] = map(advise, decide(results, budgets))
    return " ".join([advice.headline, *advice.why, *advice.warnings])


def test_the_fastest_that_keeps_its_targets_is_shipped(run, measurement):
    results = [
        run(
            measurement("onnx-fp32", 20),
            measurement("onnx-int8", 10, map50=0.795),
            measurement("tflite-int8", 5, map50=0.4),
        )
    ]
    assert words(results).startswith("Ship onnx-int8 It is the fastest of the 2 that qualify.")
    assert "onnx-fp32 takes 2.00" in words(results)
    assert "tflite-int8 is faster, but its mAP50 is 0.400, and must be ≥ 0.784" in words(results)
    assert words(results, map50=0.3).startswith("Ship tflite-int8")
    assert "onnx-fp32 is more accurate, with a mAP50 of 0.800, but its p99" in words(results, p99_ms=9)
    assert words(results, map50=0.8).startswith("Ship onnx-fp32")
    assert "Nothing qualifies onnx-int8 comes closest: its p99" in words(results, map50=0.79, p99_ms=9)


@pytest.mark.parametrize("mark", [{"simulated": True}, {"over_budget": ["loses"]}, {"status": "failed"}])
def test_a_marked_artifact_is_never_recommended(run, measurement, mark):
    marked = measurement("rknn-int8", 1).model_copy(update=mark)
    assert words([run(marked, measurement("torch-fp32", 2), measurement("onnx-fp32", 20))]).startswith("Ship onnx-fp32")


def test_an_emulated_machine_or_an_unmeasured_budget_gives_no_recommendation(run, measurement):
    assert "No recommendation This machine is emulated" in words([run(measurement("onnx-fp32", 20), emulated=True)])
    assert "p99 latency was not measured" in words([run(measurement("onnx-fp32", 20, samples=20))], p99_ms=33)
    assert "p99 latency is at least" in words([run(measurement("onnx-fp32", 90, samples=20))], p99_ms=33)


@pytest.mark.parametrize(
    ("ms", "spread", "speed"),
    [(10.2, 0.001, "tie"), (11.5, 0.01, "slower"), (11.5, 0.2, "unclear"), (18, 0.05, "slower")],
)
def test_faster_a_tie_and_too_few_runs_are_told_apart(run, measurement, ms, spread, speed):
    results = [run(measurement("onnx-fp32", 10), measurement("openvino-fp32", ms, spread=spread))]
    assert len(decide(results, {})[0].rivals(speed)) == 1
    assert ("the fastest" in words(results), "too few runs" in words(results)) == (
        speed == "slower",
        speed == "unclear",
    )


def test_a_copy_is_never_faster_and_reused_timings_are_not_one_sitting(run, measurement):
    original, copy, other = measurement("onnx-fp32", 10), measurement("onnx-fp32", 12), measurement("tflite-fp32", 12)
    copy.artifact, copy.manifest = "copy", original.manifest
    for process in other.latency.processes:
        process.trial = None
    other.reused = True
    [decision] = decide([run(original, copy, other)], {})
    assert [[one.name for one in decision.rivals(speed)] for speed in ("tie", "unclear")] == [["copy"], ["tflite-fp32"]]


def test_the_newest_timing_of_an_artifact_counts_and_not_the_luckiest(run, measurement):
    old, new = run(measurement("onnx-fp32", 5)), run(measurement("onnx-fp32", 20), measurement("tflite-fp32", 10))
    old.created -= timedelta(days=1)
    assert words([old, new]).startswith("Ship out / onnx-fp32")  # other files, of the same name
    old.measurements[0].manifest = new.measurements[0].manifest
    assert words([old, new]).startswith("Ship tflite-fp32")


def test_a_budget_within_the_noise_is_not_met(run, measurement):
    assert words([run(measurement("onnx-fp32", 10, spread=0.1))], p50_ms=10.4).count("within the noise") == 1


@pytest.mark.parametrize(
    ("board", "over_ssh", "ships"),
    [("Raspberry Pi 5 Model B", False, True), ("Other", False, False), ("Other", True, True)],
)
def test_only_the_target_or_a_named_host_gets_a_recommendation(run, measurement, board, over_ssh, ships):
    results = run(
        measurement("onnx-int8", 5, map50=0.79), measurement("onnx-fp32", 10), board=board, architecture="aarch64"
    )
    results.target, results.over_ssh = find_target("raspberry-pi").device, over_ssh
    [decision] = decide([results], {})
    assert (advise(decision).ships, decision.options[0].name) == (ships, "onnx-int8" if ships else "onnx-fp32")


def test_a_tie_goes_to_the_more_accurate_and_a_throttled_rival_is_named(run, measurement):
    rival = measurement("onnx-int8", 10, map50=0.79)
    rival.latency.telemetry.throttled = True
    text = words([run(rival, measurement("onnx-fp32", 10.05))])
    assert text.startswith("Ship onnx-fp32")
    assert "throttled or short of voltage while it timed onnx-int8" in text


def test_a_board_on_which_everything_failed_is_no_second_checkpoint(run, measurement):
    results = [run(Measurement(artifact="onnx-fp32", status="failed"), host="dead"), run(measurement("onnx-fp32", 10))]
    dead, alive = decisions = decide(results, {})
    assert (dead.chosen, list(alive.runs), ablation(results, decisions)) == (None, ["out"], [])


def test_each_device_and_each_set_of_frames_gets_its_own_decision(run, measurement):
    other_frames = run(measurement("onnx-fp32", 1), host="pi", name="c", checkpoint="c")
    other_frames.frames.sha256, other_frames.frames.dataset = "0", "other.yaml"
    results = [
        run(measurement("onnx-fp32", 30), host="pi", name="a", checkpoint="a"),
        run(measurement("onnx-fp32", 3), host="orin", name="a", checkpoint="a"),
        run(measurement("onnx-fp32", 10), host="pi", name="a", checkpoint="b"),
        other_frames,
    ]
    decisions = decide(results, {})
    assert [one.chosen.name for one in decisions] == ["a (2) / onnx-fp32", "onnx-fp32", "onnx-fp32"]
    assert decisions[2].device.endswith("frames other.yaml")
    together, apart = ablation(results, decisions)
    assert [(row[0], row[2], row[-2][:4], row[-1][:3]) for row in together.rows] == [
        ("a", "0.800", "30.0", "3.0"),
        ("a (2)", "0.800", "10.0", "–"),
    ]
    assert [row[0] for row in apart.rows] == ["c"]

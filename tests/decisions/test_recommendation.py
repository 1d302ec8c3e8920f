from datetime import timedelta

import pytest

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.decisions.precision_flags import flag_precisions, frame_shortages
from pconv_edge.decisions.recommendation import decide
from pconv_edge.export.targets import find_target
from pconv_edge.reports.content.ablation import ablation
from pconv_edge.reports.content.caveats import caveats
from pconv_edge.reports.content.first_screen import first_screen
from pconv_edge.reports.content.outline import outline
from pconv_edge.reports.content.ranking import rivals
from tests.results import measurement_like, results_like, with_losses


@pytest.fixture
def measurement(spot_results):
    return lambda name, ms, **figures: measurement_like(
        spot_results.measurements[0], name, ms, **{"map50": 0.8} | figures
    )


@pytest.fixture
def run(spot_results):
    return lambda *measurements, **fields: results_like(spot_results, *measurements, **fields)


def decided(results, **budgets):
    [decision] = decide(results, budgets)
    return decision


def shipped(results, **budgets):
    chosen = decided(results, **budgets).chosen
    return chosen and chosen.name


def missed(option):
    return [miss.criterion for miss in option.misses]


def test_the_fastest_that_keeps_its_targets_is_shipped(run, measurement):
    results = [
        run(
            measurement("onnx-fp32", 20),
            measurement("onnx-int8", 10, map50=0.795),
            measurement("tflite-int8", 5, map50=0.4),
        )
    ]
    decision = decided(results)
    assert (decision.chosen.name, missed(decision.options[0])) == ("onnx-int8", ["map50"])
    assert all(fact in " ".join(rivals(decision)) for fact in ("onnx-fp32", "2.00"))
    assert all(fact in " ".join(first_screen(decision).why) for fact in ("tflite-int8", "0.400", "0.784"))
    assert (shipped(results, map50=0.3), shipped(results, map50=0.8)) == ("tflite-int8", "onnx-fp32")

    fast_but_poor = first_screen(decided(results, p99_ms=9))
    assert fast_but_poor.shipment.artifact == "tflite-int8"
    assert all(fact in fast_but_poor.warnings[0] for fact in ("onnx-fp32", "0.800", "p99"))


def test_where_nothing_qualifies_the_closest_is_named_with_what_to_change(run, measurement):
    decision = decided([run(measurement("onnx-fp32", 20), measurement("onnx-int8", 10))], map50=0.79, p99_ms=9)
    screen = first_screen(decision)
    assert (screen.headline, screen.shipment, missed(decision.closest)) == ("Nothing qualifies", None, ["p99_ms"])
    assert all(fact in " ".join(screen.why) for fact in ("onnx-int8", "9 ms", "--imgsz", "p99_ms"))


@pytest.mark.parametrize("mark", [{"simulated": True}, {"over_budget": ["loses"]}, {"status": "failed"}])
def test_a_marked_artifact_is_never_recommended(run, measurement, mark):
    marked = measurement("rknn-int8", 1).model_copy(update=mark)
    assert shipped([run(marked, measurement("torch-fp32", 2), measurement("onnx-fp32", 20))]) == "onnx-fp32"


def test_an_emulated_machine_or_an_unmeasured_budget_gives_no_recommendation(run, measurement):
    screen = first_screen(decided([run(measurement("onnx-fp32", 20), emulated=True)]))
    assert (screen.headline, "emulated" in screen.why[0]) == ("No recommendation", True)
    unknown, too_slow = (decided([run(measurement("onnx-fp32", ms, samples=20))], p99_ms=33) for ms in (20, 90))
    assert (unknown.chosen, unknown.closest.misses[0].value) == (None, None)
    assert (too_slow.chosen, too_slow.closest.misses[0].is_bound) == (None, True)


@pytest.mark.parametrize(
    ("ms", "spread", "speed"),
    [(10.2, 0.001, "tie"), (11.5, 0.01, "slower"), (11.5, 0.2, "unclear"), (18, 0.05, "slower")],
)
def test_faster_a_tie_and_too_few_runs_are_told_apart(run, measurement, ms, spread, speed):
    results = [run(measurement("onnx-fp32", 10), measurement("openvino-fp32", ms, spread=spread))]
    decision = decided(results)
    assert [one.name for one in decision.rivals(speed)] == ["openvino-fp32"]
    assert ("--processes" in " ".join(rivals(decision))) == (speed == "unclear")


def test_a_copy_is_never_faster_and_reused_timings_are_not_interleaved(run, measurement):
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
    assert shipped([old, new]) == "out / onnx-fp32"  # other files, of the same name
    old.measurements[0].manifest = new.measurements[0].manifest
    assert shipped([old, new]) == "tflite-fp32"


def test_a_budget_within_the_noise_is_not_met(run, measurement):
    decision = decided([run(measurement("onnx-fp32", 10, spread=0.1))], p50_ms=10.4)
    assert (decision.chosen, [miss.is_unsure for miss in decision.closest.misses]) == (None, [True])
    assert "--processes" in first_screen(decision).why[0]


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
    screen = first_screen(decision)
    assert (bool(screen.shipment), decision.options[0].name) == (ships, "onnx-int8" if ships else "onnx-fp32")
    assert bool(screen.notices) == (board == "Other")


def test_a_tie_goes_to_the_more_accurate_and_a_throttled_rival_is_named(run, measurement):
    rival = measurement("onnx-int8", 10, map50=0.79)
    rival.latency.telemetry.throttled = True
    screen = first_screen(decided([run(rival, measurement("onnx-fp32", 10.05))]))
    assert screen.shipment.artifact == "onnx-fp32"
    assert any("throttled" in line and "onnx-int8" in line for line in screen.warnings)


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
    together, _, apart, _ = ablation(results, decisions)
    assert [(row[0], row[2], row[-2][:4], row[-1][:3]) for row in together.rows] == [
        ("a", "0.800", "30.0", "3.0"),
        ("a (2)", "0.800", "10.0", "–"),
    ]
    assert [row[0] for row in apart.rows] == ["c"]


def test_a_model_at_two_sizes_is_one_checkpoint_with_two_rows(run, measurement):
    large, small = run(measurement("onnx-fp32", 20), name="large"), run(measurement("onnx-fp32", 10), name="small")
    small.measurements[0].manifest.input.height = 32
    report = outline([large, small], {}, None)
    table, by_target_size = ablation([large, small], report.decisions)
    assert [row[0] for row in by_target_size.rows] == ["large", "small"]
    assert [row[:2] for row in table.rows] == [["large", "64×64"], ["small", "32×64"]]
    assert (large.model.source.name in report.subject, report.screens[0].shipment.input_size) == (True, (32, 64))


@pytest.mark.parametrize(
    ("precision", "frames", "calibration_loss", "scored_loss", "expected"),
    [
        ("int8", 24, 0.04, (-0.02, 0.01, 0.05), ["narrow calibration miss"]),
        ("fp16", 24, 0.04, (0, 0, 0), ["narrow calibration miss"]),
        ("int8", 24, 0.30, (-0.02, 0.01, 0.05), []),  # far more than two targets
        ("int8", 200, 0.04, (-0.02, 0.01, 0.05), []),  # here the same loss is six targets
        ("int8", 256, 0.012, (-0.02, 0.01, 0.05), []),  # export would use no more frames
        ("int8", 24, 0.04, (0.03, 0.05, 0.08), []),  # the scored frames confirm the loss
        ("int8", 24, 0, (0.03, 0.05, 0.08), ["unrepresentative calibration"]),
        ("fp16", 24, 0, (0.03, 0.05, 0.08), []),  # FP16 takes no ranges from the frames
        ("int8", 200, 0, (0.03, 0.05, 0.08), []),
        ("int8", 200, 0, (-0.02, 0.01, 0.05), ["unclear loss"]),
        ("int8", 200, 0, (0.002, 0.02, 0.05), ["unclear loss"]),  # over budget, but perhaps by chance
        ("int8", 24, 0, (-0.005, 0, 0.005), []),  # surely within the budget
        ("fp32", 24, 0, (-0.02, 0.01, 0.05), []),
    ],
)
def test_more_frames_are_asked_for_only_where_they_would_help(
    run, measurement, precision, frames, calibration_loss, scored_loss, expected
):
    lossy = with_losses(measurement(f"onnx-{precision}", 5), frames, calibration_loss, scored_loss)
    flag_precisions(results := run(lossy, measurement("tflite-fp32", 20)))
    assert frame_shortages(results.measurements[0]) == expected
    for lines in first_screen(decided([results])).warnings, caveats(results):
        asked = [option for line in lines if lossy.name in line for option in ("--calib", "--data") if option in line]
        assert asked == ["--data" if shortage == "unclear loss" else "--calib" for shortage in expected]


def test_frames_for_a_slower_artifact_stay_off_the_first_screen(run, measurement):
    lossy = with_losses(measurement("onnx-int8", 30), 24, 0.04, (0, 0, 0))
    flag_precisions(results := run(lossy, measurement("onnx-fp32", 20)))
    assert "--calib" in " ".join(caveats(results))
    assert "--calib" not in " ".join(first_screen(decided([results])).warnings)

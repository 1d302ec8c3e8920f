"""The gate's verdicts on results files with chosen figures."""

import re

import pytest

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.decisions.gate.comparison import Comparison, GateSettings
from pconv_edge.decisions.gate.stored import compare_results
from tests.results import measurement_like, results_like


@pytest.fixture
def measurement(spot_results):
    return lambda *names, **figures: measurement_like(spot_results.measurements[0], *names or ["onnx-fp32"], **figures)


@pytest.fixture
def run(spot_results):
    return lambda *measurements, **machine: results_like(spot_results, *measurements, **{"board": "Board"} | machine)


@pytest.fixture
def compare(tmp_path):
    def compare(before, after, **settings):
        before.write(tmp_path / "before.json")
        after.write(tmp_path / "after.json")
        comparison = compare_results(
            Results.load(tmp_path / "before.json"), Results.load(tmp_path / "after.json"), GateSettings(**settings)
        )
        assert Comparison.model_validate_json(comparison.model_dump_json()) == comparison
        return comparison

    return compare


def having(comparison, verdict):
    return {check.criterion: check for check in comparison.checks if check.verdict == verdict}


@pytest.mark.parametrize(
    ("ms", "board", "verdict"),
    [
        (10, "Board", "pass"),
        (10.5, "Board", "inconclusive"),
        (11.5, "Board", "fail"),
        (10, None, "inconclusive"),
        (10 * 15.7 / 11.4, None, "inconclusive"),
        (20, None, "fail"),
        (5, None, "pass"),
    ],
)
def test_timings_of_two_runs_allow_for_the_machines_drift(compare, run, measurement, ms, board, verdict):
    comparison = compare(run(measurement(), board=board), run(measurement(ms=ms, seed=1), board=board))
    assert comparison.verdict == verdict
    ratio = comparison.checks[0].estimate
    assert ratio.low < ms / 10 < ratio.high


def test_one_measurement_equals_itself_and_the_drift_can_be_stated(compare, run, measurement):
    assert compare(run(measurement(), board=None), run(measurement(), board=None)).verdict == "pass"
    assert compare(run(measurement(), board=None), run(measurement(seed=1), board=None), drift=0.01).verdict == "pass"


def test_more_measurements_widen_each_interval(compare, run, measurement):
    def width(count):
        before, after = (
            [measurement(f"format{n}-fp32", spread=0.03, seed=seed) for n in range(count)] for seed in (0, 1)
        )
        ratio = compare(run(*before), run(*after)).checks[0].estimate
        return ratio.high / ratio.low

    assert width(12) > 1.05 * width(1)


@pytest.mark.parametrize(
    ("change", "cause", "values"),
    [
        (lambda one: setattr(one.machine, "cpu", "Other"), "CPU", "Other"),
        (lambda one: setattr(one.settings, "threads", 4), "thread", r"\b1\b.*\b4\b"),
        (lambda one: setattr(one.measurements[0].manifest.input, "width", 96), "size", "64×64.*64×96"),
        (lambda one: setattr(one.measurements[0].latency.telemetry, "throttled", True), "throttled", "candidate"),
        (lambda one: setattr(one.measurements[0].latency.telemetry, "under_voltage", True), "voltage", "candidate"),
        (lambda one: setattr(one.machine, "emulated", True), "emulated", "candidate"),
        (lambda one: setattr(one.frames, "sha256", "f" * 64), "frames", "ffffffff"),
    ],
)
@pytest.mark.parametrize("ms", [3, 30])
def test_timings_under_other_conditions_are_inconclusive(compare, run, measurement, change, cause, values, ms):
    after = run(measurement(ms=ms))
    change(after)
    for comparison in compare(run(measurement()), after), compare(after, run(measurement())):
        assert comparison.verdict == "inconclusive"
        assert cause in having(comparison, "inconclusive")["p50_ms"].reason
    assert re.search(values, having(compare(run(measurement()), after), "inconclusive")["p50_ms"].reason)


def test_another_cpu_does_not_excuse_lost_accuracy(compare, run, measurement):
    assert compare(run(measurement(map50=0.8)), run(measurement(map50=0.7), cpu="Other")).verdict == "fail"


@pytest.mark.parametrize("status", [None, "failed", "skipped"])
def test_a_measurement_that_vanished_or_no_longer_runs_fails(compare, run, measurement, status):
    gone = [Measurement(artifact="tflite-fp32", status=status, reason="no engine")] if status else []
    comparison = compare(run(measurement(), measurement("tflite-fp32")), run(measurement(), *gone))
    [check] = having(comparison, "fail").values()
    assert (comparison.verdict, check.measurement) == ("fail", "tflite-fp32")


def test_new_measurements_renamed_folders_and_the_reference_are_no_failure(compare, run, measurement):
    renamed = measurement().model_copy(update={"artifact": "copy"})
    skipped = Measurement(artifact="rknn-int8", status="skipped", reason="no toolkit")
    comparison = compare(
        run(measurement(), measurement("torch-fp32"), skipped), run(renamed, measurement("tflite-fp32"), skipped)
    )
    assert comparison.verdict == "pass"
    passed = {(check.measurement, check.criterion) for check in comparison.checks if check.verdict == "pass"}
    assert passed & {("copy", "p50_ms"), ("tflite-fp32", "p50_ms"), ("tflite-fp32", "map50")} == {
        ("copy", "p50_ms"),
        ("tflite-fp32", "map50"),
    }
    assert compare(run(skipped), run(skipped)).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("figure", "before", "within", "beyond"),
    [
        ("map50", 0.8, 0.792, 0.79),
        ("small_target_recall", 1.0, 96 / 97, 95 / 97),
        ("false_alarms_per_frame", 1.0, 1.1, 1.2),
        ("false_alarms_per_frame", 0.0, 1 / 85, 3 / 85),
    ],
)
def test_accuracy_may_get_only_so_much_worse(compare, run, measurement, figure, before, within, beyond):
    def failed(value, **settings):
        return list(
            having(
                compare(run(measurement(**{figure: before})), run(measurement(**{figure: value})), **settings), "fail"
            )
        )

    assert (failed(within), failed(beyond)) == ([], [figure])
    assert failed(within, tolerances={figure: 0}) == [figure]
    assert failed(beyond, groups=("latency",)) == []


def test_memory_and_size_are_gated(compare, run, measurement):
    grown = measurement(seed=1)
    grown.model_bytes *= 2
    grown.latency.peak_memory_mb *= 1.2
    assert list(having(compare(run(measurement()), run(grown)), "fail")) == ["memory_mb", "size_mb"]


@pytest.mark.parametrize(("ms", "verdict"), [(20, "pass"), (31.4, "inconclusive"), (40, "fail")])
def test_a_latency_budget_has_an_interval_too(compare, run, measurement, ms, verdict):
    same = run(measurement(ms=ms, spread=0.02))
    assert compare(same, same, budgets={"p99_ms": 33}).verdict == verdict


def test_too_few_samples_for_a_p99_do_not_excuse_a_slow_artifact(compare, run, measurement):
    slow = run(measurement(ms=100, samples=20))
    check = having(compare(slow, slow, budgets={"p99_ms": 33}), "fail")["p99_ms"]
    assert (check.candidate, check.budget, "33" in check.reason) == (None, 33, True)


def test_a_named_default_device_is_the_same_measurement(compare, run, measurement):
    assert compare(run(measurement()), run(measurement().model_copy(update={"device": "cpu"}))).verdict == "pass"


@pytest.mark.parametrize(
    ("status", "seed", "verdict"),
    [("skipped", 0, "pass"), ("skipped", 1, "inconclusive"), ("failed", 0, "inconclusive")],
)
def test_what_ran_on_neither_side_passes_only_if_it_is_unchanged(compare, run, measurement, status, seed, verdict):
    sides = [
        run(measurement(), measurement("x-fp32", seed=one).model_copy(update={"status": status})) for one in (0, seed)
    ]
    assert compare(*sides).verdict == verdict
    assert compare(*sides, budgets={"p50_ms": 99}).verdict == "inconclusive"


def test_a_check_without_data_is_no_pass_unless_the_files_are_identical(compare, run, measurement):
    bare, other = (run(measurement(samples=20, seed=seed).model_copy(update={"accuracy": None})) for seed in (0, 1))
    assert (compare(bare, bare).verdict, compare(bare, other).verdict) == ("pass", "inconclusive")
    assert compare(bare, other, groups=("size",)).verdict == "pass"
    for budgets in {"map50": 0.5}, {"p99_ms": 1000}:
        assert compare(bare, bare, budgets=budgets).verdict == "inconclusive"


@pytest.mark.parametrize(("after", "verdict"), [(0.8, "pass"), (0.78, "inconclusive"), (0.2, "fail")])
def test_results_without_resamples_are_judged_by_what_they_have(compare, run, measurement, after, verdict):
    sides = [measurement(map50=0.8), measurement(map50=after, seed=1)]
    for one in sides:
        one.resamples, one.map50_interval = None, (one.accuracy.map50 - 0.1, one.accuracy.map50 + 0.1)
    assert compare(*map(run, sides), groups=("accuracy",)).verdict == verdict


@pytest.mark.parametrize(
    ("device", "mhz", "verdict"), [("Orin", 918, "pass"), ("Orin", 612, "inconclusive"), ("CPU", 612, "pass")]
)
def test_timings_at_another_gpu_clock_are_not_compared(measurement, run, compare, device, mhz, verdict):
    sides = [measurement(), measurement(seed=1)]
    for side, clock in zip(sides, (mhz, 918), strict=True):
        side.engine.device, side.latency.telemetry.median_mhz = device, {"GPU": clock}
    comparison = compare(*(run(side, accelerator_mhz={"GPU": (306, 918)}) for side in sides), groups=("latency",))
    assert comparison.verdict == verdict
    assert any("jetson_clocks" in (check.reason or "") for check in comparison.checks) == (verdict != "pass")

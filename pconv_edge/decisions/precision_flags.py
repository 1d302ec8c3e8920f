"""Flag the artifacts whose reduced precision costs too much accuracy, or gains no speed."""

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.intervals import usual_drift
from pconv_edge.decisions.speed import Speed, compare_speed
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP, allowed_drops, describe_miss


def flag_precisions(results: Results) -> None:
    for measurement in results.measurements:
        if measurement.manifest and not measurement.is_exact:
            speed = speed_against_fp32(results, measurement)
            measurement.no_faster_than_fp32 = None if speed in (None, "unclear") else speed != "faster"
            measurement.over_budget = _misses(measurement)


def speed_against_fp32(results: Results, measurement: Measurement) -> Speed | None:
    """None unless it is a reduced precision, and it and its format's FP32 were both timed."""
    if not (measurement.manifest and measurement.latency) or not measurement.manifest.precision.is_reduced:
        return None
    wanted = measurement.manifest.spec.in_fp32(), measurement.device, measurement.device_title
    for one in results.measurements:
        made = one.manifest
        if made and one.latency and (made.spec, one.device, one.device_title) == wanted:
            return compare_speed(
                measurement, one, usual_drift(results.machine) if measurement.reused or one.reused else 0
            )
    return None


def _misses(measurement: Measurement) -> list[str]:
    """An artifact that was exported without calibration frames has no budget of its own, and gets the default."""
    assert measurement.manifest
    budget = measurement.manifest.budget
    missed = [
        f"{describe_miss(line.metric, line.loss, line.allowed_loss)} on the calibration frames"
        for line in (budget.lines if budget else [])
        if not line.held
    ]
    changes = measurement.drift.metric_changes if measurement.drift else {}
    for metric, allowed in allowed_drops(budget.max_drop if budget else DEFAULT_MAX_DROP).items():
        # A loss that chance explains, such as one target in 97, is no finding.
        if (change := changes.get(metric)) and change.is_clear and change.loss > allowed:
            missed.append(f"{describe_miss(metric, change.loss, allowed)} on the scored frames")
    return missed

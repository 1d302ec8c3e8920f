"""Flag the artifacts whose reduced precision costs too much accuracy, or gains no speed.

Also judge whether more frames could change such a flag.
"""

from typing import Literal

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.intervals import usual_drift
from pconv_edge.data.calibration import MOST_FRAMES
from pconv_edge.decisions.evidence import count_targets
from pconv_edge.decisions.speed import Speed, compare_speed
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP, allowed_drops, describe_miss
from pconv_edge.metrics.changes import Change

# Why more frames would help. The first two ask for calibration frames, and the last for scored frames.
Shortage = Literal["narrow calibration miss", "unrepresentative calibration", "unclear loss"]

DECIDING_TARGETS = 2  # a miss that this many targets would make good may be chance
FEW_CALIBRATION_FRAMES = 64  # fewer than this may not cover the range of values in other frames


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
    wanted = measurement.manifest.spec.in_fp32(), measurement.device, measurement.device_title, measurement.tiled
    for one in results.measurements:
        made = one.manifest
        if made and one.latency and (made.spec, one.device, one.device_title, one.tiled) == wanted:
            return compare_speed(
                measurement, one, usual_drift(results.machine) if measurement.reused or one.reused else 0
            )
    return None


def frame_shortages(measurement: Measurement) -> list[Shortage]:
    """The ways in which too few frames may explain a missed accuracy budget, or leave the loss unclear."""
    manifest = measurement.manifest
    if manifest is None or measurement.is_exact:
        return []
    budget, changes = manifest.budget, _budgeted_changes(measurement).values()
    # An interval's high end is the smallest likely loss, and its low end the largest.
    is_surely_over = any(-change.high > allowed * change.reference for change, allowed in changes)
    may_be_over = any(-change.low > allowed * change.reference for change, allowed in changes)
    if budget and not all(line.held for line in budget.lines):
        # Export's verdict stands whatever is scored later, so only calibration frames can change it.
        return ["narrow calibration miss"] if _is_narrow_calibration_miss(measurement) and not is_surely_over else []
    shortages: list[Shortage] = []
    has_few = budget is not None and len(budget.frames) < FEW_CALIBRATION_FRAMES
    if has_few and manifest.precision.is_integer and measurement.over_budget:
        shortages.append("unrepresentative calibration")
    if may_be_over and not is_surely_over:
        shortages.append("unclear loss")
    return shortages


def _is_narrow_calibration_miss(measurement: Measurement) -> bool:
    assert measurement.manifest
    budget, scored = measurement.manifest.budget, measurement.scored
    assert budget
    # The manifest does not count the calibration frames' targets. Assume as many a frame as were scored, or one.
    per_frame = max(count_targets(measurement) / scored.frames, 1) if scored else 1
    excess = max(line.loss - line.allowed_loss for line in budget.lines)
    frames = len(budget.frames)
    return frames < MOST_FRAMES and excess * frames * per_frame <= DECIDING_TARGETS


def _budgeted_changes(measurement: Measurement) -> dict[str, tuple[Change, float]]:
    """Each budgeted metric's change on the scored frames, and the share that it may lose.

    An artifact that was exported without calibration frames has no budget of its own, and gets the default.
    """
    assert measurement.manifest
    budget = measurement.manifest.budget
    changes = measurement.drift.metric_changes if measurement.drift else {}
    allowed = allowed_drops(budget.max_drop if budget else DEFAULT_MAX_DROP)
    return {metric: (changes[metric], share) for metric, share in allowed.items() if metric in changes}


def _misses(measurement: Measurement) -> list[str]:
    assert measurement.manifest
    budget = measurement.manifest.budget
    missed = [
        f"{describe_miss(line.metric, line.loss, line.allowed_loss)} on the calibration frames"
        for line in (budget.lines if budget else [])
        if not line.held
    ]
    for metric, (change, allowed) in _budgeted_changes(measurement).items():
        # A loss that chance explains, such as one target in 97, is no finding.
        if change.is_clear and change.loss > allowed:
            missed.append(f"{describe_miss(metric, change.loss, allowed)} on the scored frames")
    return missed

"""Flag the artifacts whose reduced precision costs too much accuracy, or gains no speed."""

from pconv_edge.benchmarks.results import Cell, Results
from pconv_edge.benchmarks.timing.intervals import usual_drift
from pconv_edge.decisions.speed import Speed, compare_speed
from pconv_edge.metrics.budget import DEFAULT_MAX_DROP, allowed_drops, describe_miss


def flag_precisions(results: Results) -> None:
    for cell in results.cells:
        if cell.manifest and cell.manifest.precision != "fp32":
            speed = speed_against_fp32(results, cell)
            cell.no_faster_than_fp32 = None if speed in (None, "unclear") else speed != "faster"
            cell.over_budget = _misses(cell)


def speed_against_fp32(results: Results, cell: Cell) -> Speed | None:
    """None unless it is a reduced precision, and it and its format's FP32 were both timed."""
    if not (cell.manifest and cell.latency) or cell.manifest.precision == "fp32":
        return None
    wanted = cell.manifest.format, "fp32", cell.device, cell.device_title
    for one in results.cells:
        made = one.manifest
        if made and one.latency and (made.format, made.precision, one.device, one.device_title) == wanted:
            return compare_speed(cell, one, usual_drift(results.machine) if cell.reused or one.reused else 0)
    return None


def _misses(cell: Cell) -> list[str]:
    """An artifact that was exported without calibration frames has no budget of its own, and gets the default."""
    assert cell.manifest
    budget = cell.manifest.budget
    missed = [
        f"{describe_miss(line.metric, line.loss, line.allowed_loss)} on the calibration frames"
        for line in (budget.lines if budget else [])
        if not line.held
    ]
    changes = cell.drift.metric_changes if cell.drift else {}
    for metric, allowed in allowed_drops(budget.max_drop if budget else DEFAULT_MAX_DROP).items():
        # A loss that chance explains, such as one target in 97, is no finding.
        if (change := changes.get(metric)) and change.is_clear and change.loss > allowed:
            missed.append(f"{describe_miss(metric, change.loss, allowed)} on the scored frames")
    return missed

"""The confidence threshold that gives each rate of false alarms."""

from pconv_edge.decisions.recommendation import Decision, OperatingPoint
from pconv_edge.reports.content.numbers import ABSENT, significant
from pconv_edge.reports.content.tables import Table

USUAL_RATES = (0.01, 0.1, 1.0)  # false alarms a frame
CAPTION = (
    "Each entry is the lowest --conf that gives at most that many false alarms a frame, and the targets found at it. "
    "INT8 shifts the scores, so each artifact needs its own threshold. These were fitted to the scored frames, so "
    "leave a margin. --false-alarm-rate adds a column for another rate."
)


def thresholds(decision: Decision) -> Table:
    asked = decision.false_alarm_rate, decision.budgets.get("false_alarms_per_frame")
    rates = sorted({*USUAL_RATES, *(rate for rate in asked if rate is not None)})
    rows = [
        [option.name, *(_entry(option.operating_point(rate)) for rate in rates)]
        for option in decision.options
        if option.measurement.curve
    ]
    header = ["Artifact", *(f"At most {significant(rate)} a frame" for rate in rates)]
    return Table("The threshold for each rate of false alarms", header, rows, CAPTION)


def _entry(point: OperatingPoint | None) -> str:
    return f"{point.conf:.3f} (finds {point.found} of {point.targets})" if point else ABSENT

"""Every artifact of a device side by side, and how the chosen one compares with the others."""

from collections.abc import Sequence

from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import why_shrunk_too_much
from pconv_edge.decisions.recommendation import Decision, Option
from pconv_edge.metrics.accuracy import Accuracy
from pconv_edge.reports.content.accuracy_tables import REFERENCE, accuracies
from pconv_edge.reports.content.budgets import criterion_name
from pconv_edge.reports.content.numbers import ABSENT, number, significant
from pconv_edge.reports.content.tables import FALSE_ALARMS, FRAMES_A_SECOND, MEMORY, TARGETS_FOUND, Table

MOST_NAMED = 3  # artifacts in one sentence


def ranking(decision: Decision) -> Table:
    rows = []
    for place, option in enumerate(decision.options, start=1):
        measurement = option.measurement
        rows.append(
            [
                f"{place}. {option.name}" if option.is_ranked else option.name,
                _verdict(decision, option),
                *_accuracy_columns(accuracies(option.run).get(measurement.name)),
                *(CRITERIA[name].show(CRITERIA[name].read(measurement)) for name in ("fps", "memory_mb", "size_mb")),
            ]
        )
    for name, run in decision.runs.items():
        stored = accuracies(run).get(REFERENCE)
        if stored and all(one.name != REFERENCE for one in run.measurements):
            title = f"{name} / {REFERENCE}" if len(decision.runs) > 1 else REFERENCE
            rows.append([title, "the trained model", *_accuracy_columns(stored), ABSENT, ABSENT, ABSENT])
    is_timed = decision.unmeasured_target is None
    conf = next((significant(run.settings.conf) for run in decision.runs.values()), "")
    table = Table(
        f"Every artifact, the {'fastest' if is_timed else 'most accurate'} first",
        ["Artifact", "Verdict", TARGETS_FOUND, FALSE_ALARMS, "mAP50", FRAMES_A_SECOND, MEMORY, "File size, MB"],
        rows,
        f"Targets and false alarms are counted at --conf {conf}. A tie is a difference in speed of under 5%.",
        text_columns=2,
        highlighted=decision.options.index(decision.chosen) if decision.chosen else None,
    )
    return table.without([] if is_timed else [FRAMES_A_SECOND, MEMORY]).without_empty_columns()


def rivals(decision: Decision) -> list[str]:
    """How the chosen artifact's speed compares with that of the others that qualify."""
    chosen, lines = decision.chosen, []
    if chosen is None:
        return []
    if tied := decision.rivals("tie"):
        lines.append(f"In speed, {chosen.name} is a tie with {some_names(tied)}.")
    if unclear := decision.rivals("unclear"):
        is_one_run = all(option.run is chosen.run for option in unclear)
        remedy = "Raise --processes to find out" if is_one_run else "`pconv-edge compare` times two of them together"
        names = some_names(unclear)
        lines.append(f"There were too few runs to tell whether {chosen.name} is faster than {names}. {remedy}.")
    if slower := decision.rivals("slower"):
        lines.append(f"{slower[0].name} takes {slower[0].ranking_ms / chosen.ranking_ms:.2f} times as long.")
    return lines


def some_names(options: Sequence[Option]) -> str:
    named = ", ".join(option.name for option in options[:MOST_NAMED])
    return f"{named} and {len(options) - MOST_NAMED} more" if len(options) > MOST_NAMED else named


def _accuracy_columns(scored: Accuracy | None) -> list[str]:
    if scored is None:
        return [ABSENT] * 3
    return [f"{scored.found} of {scored.targets}", f"{scored.false_alarms_per_frame:.3f}", number(scored.map50, ".3f")]


def _verdict(decision: Decision, option: Option) -> str:
    measurement = option.measurement
    if option is decision.chosen:
        return "ship"
    if decision.chosen and option.qualifies:
        speed = option.speed_against(decision.chosen)
        return {"tie": "tie", "unclear": "too few runs to tell", "slower": "slower"}.get(speed, "qualifies")
    if measurement.simulated:
        return "only a CPU simulation"
    if measurement.status != "ok":
        return measurement.status
    if measurement.is_reference:
        return "the trained model"
    if measurement.over_budget:
        return "over its accuracy budget"
    if not option.is_ranked:
        return "emulated" if option.run.machine.emulated else "not timed on the device"
    if why_shrunk_too_much(option.run, measurement):
        return "shrinks the frames too much"
    if option.missing:
        return "accuracy not established"
    return f"ruled out by {'; '.join(criterion_name(miss.criterion) for miss in option.misses)}"

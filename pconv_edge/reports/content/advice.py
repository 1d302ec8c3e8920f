"""A decision in words, and the tables that set its options side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import count_targets
from pconv_edge.decisions.rebuild import rebuild_of
from pconv_edge.decisions.recommendation import ACCURACY_KEPT, Decision, Miss, Option
from pconv_edge.reports.content.context import notices
from pconv_edge.reports.content.tables import Table
from pconv_edge.wording import plural

COLUMNS = {
    "p50_ms": "p50, ms",
    "p99_ms": "p99, ms",
    "map50": "mAP50",
    "small_target_recall": "Recall ≤16 px",
    "false_alarms_per_frame": "False alarms a frame",
    "memory_mb": "Memory, MB",
    "size_mb": "File, MB",
}
USUAL_FALSE_ALARM_RATES = (0.01, 0.1, 1.0)
MOST_NAMED = 3  # in one sentence


@dataclass(frozen=True)
class Advice:
    device: str
    headline: str
    notices: list[str]  # to be read before the headline
    why: list[str]
    ships: bool = False
    costs: dict[str, str] = field(default_factory=dict)  # of what is shipped, or came closest
    warnings: list[str] = field(default_factory=list)


def describe_budgets(budgets: Mapping[str, float], decisions: Sequence[Decision]) -> str:
    limits = "; ".join(f"{_name(name)} {_limit(name, budget)}" for name, budget in budgets.items())
    text = f"Budgets: {limits}." if budgets else "No budgets were given."
    if any(decision.floors for decision in decisions):
        text += (
            f" To be recommended, an artifact must keep {ACCURACY_KEPT['map50']:.0%} of the best mAP50 and "
            f"{ACCURACY_KEPT['detection_probability']:.0%} of that model's recall, of all targets and of small ones."
        )
    return text


def advise(decision: Decision) -> Advice:
    chosen, closest, is_off_target = decision.chosen, decision.closest, decision.unmeasured_target is not None
    first = list(dict.fromkeys(line for run in decision.runs.values() for line in notices(run, is_off_target)))
    if chosen:
        lead, *rivals = _why_fastest(decision, chosen)
        why = [lead, *_accuracy_cost(chosen), *rivals, *_what_was_measured(chosen)]
        headline = f"Ship {chosen.name}"
        return Advice(decision.device, headline, first, why, True, _costs(chosen), _warnings(decision, chosen))
    if closest:
        why = [f"{closest.name} comes closest: {_objection(closest)}."]
        warnings = _warnings(decision, closest)
        return Advice(decision.device, "Nothing qualifies", first, why, False, _costs(closest), warnings)
    why = _by_accuracy(decision) if is_off_target else _why_no_evidence(decision)
    return Advice(decision.device, "No recommendation", first, [*decision.outdated, *why])


def overview(decision: Decision) -> Table:
    is_timed = decision.unmeasured_target is None
    columns = {
        name: title for name, title in COLUMNS.items() if is_timed or CRITERIA[name].group in ("accuracy", "size")
    }
    rows = [
        [
            f"{number}. {option.name}" if option.is_ranked else option.name,
            _standing(decision, option),
            *(CRITERIA[name].show(CRITERIA[name].read(option.measurement)) for name in columns),
        ]
        for number, option in enumerate(decision.options, start=1)
    ]
    title = f"Every artifact, the {'fastest' if is_timed else 'most accurate'} first"
    return Table(title, ["Artifact", "Standing", *columns.values()], rows, text_columns=2)


def thresholds(decision: Decision, rate: float | None) -> Table:
    asked = decision.budgets.get("false_alarms_per_frame") if rate is None else rate
    rates = sorted({*USUAL_FALSE_ALARM_RATES, *([] if asked is None else [asked])})
    rows = [
        [option.name, *("{:.3f} (Pd {:.3f})".format(*curve.at(one)) for one in rates)]
        for option in decision.options
        if (curve := option.measurement.curve)
    ]
    caption = (
        "The lowest --conf that gives no more false alarms a frame than that. INT8 moves the scores, so each artifact "
        "needs its own. They are fitted to these very frames: leave a margin."
    )
    return Table("Threshold for a rate of false alarms", ["Artifact", *(f"≤ {one:g}" for one in rates)], rows, caption)


def _why_no_evidence(decision: Decision) -> list[str]:
    ranked = [option for option in decision.options if option.is_ranked]
    if ranked:
        return _missing_evidence(ranked)
    if any(run.machine.emulated for run in decision.runs.values()):
        return ["This machine is emulated, so its timings mean nothing."]
    return ["No artifact was timed on it."] if decision.runs else []


def _missing_evidence(options: list[Option]) -> list[str]:
    """That of the most accurate, which would be the first to qualify."""
    best = max(options, key=lambda option: (option.map50, not option.measurement.over_budget))
    return [
        f"{best.name}: {best.missing}" if best.measurement.scored and best.run.frames.dataset else str(best.missing)
    ]


def _by_accuracy(decision: Decision) -> list[str]:
    made = [one for one in decision.options if one.measurement.engine and not one.measurement.is_reference]
    scored = [one for one in made if not one.missing]
    if not scored:
        return _missing_evidence(made) if made else []
    metric = "mAP50" if scored[0].measurement.accuracy else "mAP50 against the reference's detections"
    return [f"By {metric} alone: {', '.join(f'{one.name} {one.map50:.3f}' for one in scored)}."]


def _why_fastest(decision: Decision, chosen: Option) -> list[str]:
    count = sum(option.qualifies for option in decision.options)
    tied, unclear, slower = (decision.rivals(speed) for speed in ("tie", "unclear", "slower"))
    if count == 1:
        lines = ["It alone qualifies."]
    elif len(slower) == count - 1:
        lines = [f"It is the fastest of the {count} that qualify."]
    else:
        lines = [f"Of the {count} that qualify, none was shown to beat it in speed."]
    if tied:
        lines.append(f"In speed it is a tie with {_some([option.name for option in tied])}.")
    if unclear:
        names = _some([option.name for option in unclear])
        is_one_run = all(option.run is chosen.run for option in unclear)
        remedy = "raise --processes" if is_one_run else "`pconv-edge compare` times two artifacts side by side"
        lines.append(f"There were too few runs to tell its speed from that of {names}; {remedy}.")
    if slower:
        lines.append(f"{slower[0].name} takes {slower[0].ranking_ms / chosen.ranking_ms:.2f} times as long.")
    if ahead := [one for one in decision.options[: decision.options.index(chosen)] if not one.qualifies]:
        speed = {"faster": "is faster", "tie": "is as fast"}.get(ahead[0].speed_against(chosen), "may be as fast")
        lines.append(f"{ahead[0].name} {speed}, but {_objection(ahead[0])}.")
        lines += [f"Also ruled out: {_some([one.name for one in ahead[1:]])}."] if ahead[1:] else []
    return lines


def _accuracy_cost(option: Option) -> list[str]:
    measurement = option.measurement
    scored, reference, drift = measurement.scored, measurement.reference_scored, measurement.drift
    assert scored
    frames, targets = plural(scored.frames, "frame"), count_targets(measurement)
    if measurement.agreement and drift:
        agreed, added = targets - len(drift.lost_targets), drift.snapshots.added_count
        return [
            f"The {frames} have no labels, so its agreement with the reference decides. "
            f"It finds {agreed} of the reference's {targets} detections, and adds {added}."
        ]
    lines = [f"It finds {scored.found} of {targets} targets in {frames}."]
    if drift and reference:
        missed, lost = targets - scored.found, len(drift.lost_targets)
        if missed:
            lines.append(f"Targets that the reference misses too: {missed - lost}. Lost in export: {lost}.")
        lines.append(f"It adds {plural(drift.snapshots.added_count, 'false alarm')} to the reference's.")
    if drift and (change := drift.metric_changes.get("map50")) and change.reference:
        kept, low, high = (f"{1 + one / change.reference:.1%}" for one in (change.change, change.low, change.high))
        interval = "" if low == high else f" (on other frames, likely {low} to {high})"
        lines.append(f"Its mAP50 is {kept} of the reference's{interval}.")
    return lines


def _what_was_measured(option: Option) -> list[str]:
    manifest, rebuild = option.measurement.manifest, rebuild_of(option.run)
    assert manifest
    sha256 = manifest.files[manifest.model_file][:12]
    lines = [f"These figures are for the {manifest.model_file} whose SHA-256 starts with {sha256}."]
    if option.run.folder is None:
        lines.append("The artifacts were not found near the results file, so check that hash before you ship one.")
    return [*lines, rebuild.text] if rebuild and not rebuild.falls_short else lines


def _warnings(decision: Decision, option: Option) -> list[str]:
    measurement, lines = option.measurement, list(decision.outdated)
    ranked = [one for one in decision.options if one.is_ranked]
    best = max(ranked, key=lambda one: one.map50)
    if best.misses and option.map50 < ACCURACY_KEPT["map50"] * best.map50:
        lines.append(f"{best.name} is more accurate, with a mAP50 of {best.map50:.3f}, but {_objection(best)}.")
    if throttled := [one.name for one in ranked if one.measurement.was_throttled or one.measurement.had_low_voltage]:
        lines.append(f"The device was throttled or short of voltage while it timed {_some(throttled)}.")
    if measurement.camera_run and (missed := measurement.camera_run.whole.late + measurement.camera_run.whole.dropped):
        lines.append(
            f"At the camera's rate, {missed} of {measurement.camera_run.whole.frames} frames were late or dropped."
        )
    return lines


def _costs(option: Option) -> dict[str, str]:
    values = {name: CRITERIA[name].read(option.measurement) for name in COLUMNS}
    costs = {COLUMNS[name]: CRITERIA[name].show(value) for name, value in values.items() if value is not None}
    watts = option.measurement.latency.telemetry.watts if option.measurement.latency else {}
    return costs | {f"Watts, {source}": f"{value:.1f}" for source, value in watts.items()}


def _standing(decision: Decision, option: Option) -> str:
    measurement = option.measurement
    if option is decision.chosen:
        return "ship"
    if decision.chosen and option.qualifies:
        return {"tie": "tie", "unclear": "too few runs to tell"}.get(option.speed_against(decision.chosen), "qualifies")
    if measurement.simulated:
        return "simulated"
    if measurement.status != "ok":
        return measurement.status
    if measurement.is_reference:
        return "reference"
    if measurement.over_budget:
        return "over its accuracy budget"
    if not option.is_ranked:
        return "emulated" if option.run.machine.emulated else "not timed on the device"
    if option.missing:
        return "lacks evidence"
    missed = (
        COLUMNS.get(miss.criterion, CRITERIA[miss.criterion].title).removesuffix(", ms") for miss in option.misses
    )
    return f"misses: {'; '.join(missed)}"


def _objection(option: Option) -> str:
    if option.missing:
        return f"it lacks evidence ({option.missing.rstrip('.')})"
    misses = (_describe_miss(miss, is_agreement=option.measurement.agreement is not None) for miss in option.misses)
    return ", and ".join([*(f"it {line}" for line in option.measurement.over_budget), *misses])


def _describe_miss(miss: Miss, is_agreement: bool) -> str:
    criterion, name = CRITERIA[miss.criterion], _name(miss.criterion)
    if miss.value is None:
        return f"its {name} was not measured (that needs {criterion.needs})"
    value = f"at least {criterion.show(miss.value)}" if miss.is_bound else criterion.show(miss.value)
    if miss.is_unsure:
        limit = _limit(miss.criterion, miss.budget)
        return f"its {name} of {value} is within the noise of the budget, {limit}; more --processes may settle that"
    if is_agreement and criterion.group == "accuracy":
        value += " against the reference's detections"
    return f"its {name} {'are' if 'frame' in name else 'is'} {value}, and must be {_limit(miss.criterion, miss.budget)}"


def _name(criterion: str) -> str:
    return CRITERIA[criterion].title.partition(", ")[0]


def _limit(name: str, budget: float) -> str:
    unit = CRITERIA[name].title.partition(", ")[2]
    return f"{'≥' if CRITERIA[name].is_floor else '≤'} {round(budget, 3):g} {unit}".strip()


def _some(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + f" and {more} more" * (more > 0)

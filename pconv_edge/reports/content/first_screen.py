"""The report's first screen: what to ship on a device, five facts about it, and a few sentences of why."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import why_shrunk_too_much
from pconv_edge.decisions.recommendation import ACCURACY_KEPT, Decision, OperatingPoint, Option
from pconv_edge.reports.content.budgets import objection, remedies
from pconv_edge.reports.content.caveats import more_frames
from pconv_edge.reports.content.large_frames import about_tiles, cost_of_shrinking
from pconv_edge.reports.content.notices import notices
from pconv_edge.reports.content.numbers import ABSENT, significant
from pconv_edge.reports.content.provenance import HASH_LENGTH
from pconv_edge.reports.content.ranking import some_names
from pconv_edge.reports.content.stream_tables import about_cameras
from pconv_edge.reports.content.tables import FRAMES_A_SECOND, TARGETS_FOUND, Table
from pconv_edge.wording import plural


@dataclass(frozen=True)
class Fact:
    key: str  # its class in the HTML page
    label: str
    value: str
    note: str


@dataclass(frozen=True)
class Shipment:
    """The artifact to ship, and what is needed to ship it."""

    artifact: str
    frames_per_second: float
    input_size: tuple[int, int]  # height and width
    point: OperatingPoint

    @property
    def facts(self) -> list[Fact]:
        """All but the artifact's name, which is the headline."""
        point, (height, width) = self.point, self.input_size
        origin = "as measured, not tuned" if point.fitted_to is None else "fitted to these frames"
        rate = significant(point.false_alarms_per_frame, 2)
        if point.is_labelled:
            counted, extra = TARGETS_FOUND, f"with {rate} false alarms a frame"
        else:
            counted, extra = "Trained model's detections found", f"with {rate} extra detections a frame"
        return [
            Fact("fps", FRAMES_A_SECOND, f"{self.frames_per_second:.1f}", "average, from frame to boxes"),
            Fact("input-size", "Input size", f"{height}×{width}", "height × width, in pixels"),
            Fact("conf", "Confidence threshold", f"--conf {significant(point.conf)}", origin),
            Fact("found", counted, f"{point.found} of {point.targets}", extra),
        ]


@dataclass(frozen=True)
class FirstScreen:
    device: str
    headline: str
    notices: list[str]  # to be read before the headline
    why: list[str]
    warnings: list[str] = field(default_factory=list)
    shipment: Shipment | None = None  # None if nothing is recommended


def first_screen(decision: Decision) -> FirstScreen:
    device, is_off_target = decision.device, decision.unmeasured_target is not None
    first = [line for run in decision.runs.values() for line in notices(run, is_off_target, decision.runs.values())]
    first = list(dict.fromkeys([*decision.outdated, *first]))
    if chosen := decision.chosen:
        shipment = _shipment(chosen, decision.false_alarm_rate)
        carried, too_few_carried = about_cameras(chosen.run, chosen.measurement)
        why = [*about_tiles(chosen), _why_chosen(decision), *_accuracy_cost(chosen, shipment.point), *carried]
        why += _about_drop_ins(decision, chosen)
        if decision.false_alarm_rate is not None:
            why.append(_about_the_rate(shipment.point))
        why += _about_slimming(chosen)
        why += _why_not_the_fastest(decision, chosen)
        warnings = [*too_few_carried, *_warnings(decision, chosen), *_unchecked_file(chosen)]
        return FirstScreen(device, f"Ship {chosen.name}", first, why, warnings, shipment)
    if closest := decision.closest:
        why = [f"{closest.name} comes closest, but {objection(closest)}.", *remedies(closest, decision.budgets)]
        return FirstScreen(device, "Nothing qualifies", first, why, _warnings(decision, closest))
    why = _by_accuracy(decision) if is_off_target else _why_no_evidence(decision)
    shrinking = [line for run in decision.runs.values() for line in cost_of_shrinking(run)]
    return FirstScreen(device, "No recommendation", first, why, shrinking)


def all_devices(screens: Sequence[FirstScreen]) -> Table:
    """The same facts, a line for each device, for when there are too many devices for one screen."""
    rows = [
        [
            one.device,
            f"{one.headline} (see the warning below)" if one.notices or one.warnings else one.headline,
            *([fact.value for fact in one.shipment.facts] if one.shipment else [ABSENT] * 4),
        ]
        for one in screens
    ]
    header = ["Device", "Recommendation", FRAMES_A_SECOND, "Input size", "Threshold", TARGETS_FOUND]
    is_labelled = all(one.shipment.point.is_labelled for one in screens if one.shipment)
    caption = "" if is_labelled else "On frames without labels, the targets are the trained model's own detections."
    return Table("What to ship on each device", header, rows, caption, text_columns=2)


def _shipment(option: Option, false_alarm_rate: float | None) -> Shipment:
    manifest, latency = option.measurement.manifest, option.measurement.latency
    point = option.operating_point(false_alarm_rate)
    assert manifest  # or it would not qualify
    assert latency
    assert point
    return Shipment(option.name, latency.frames_per_second, manifest.spec.input_size, point)


def _why_chosen(decision: Decision) -> str:
    count = sum(option.qualifies for option in decision.options)
    if count == 1:
        bar = "is accurate enough and meets your budgets" if decision.budgets else "is accurate enough"
        return f"It is the only artifact timed on this device that {bar}."
    bar = "are accurate enough and meet your budgets" if decision.budgets else "are accurate enough"
    if len(decision.rivals("slower")) == count - 1:
        return f"It is the fastest of the {count} artifacts that {bar}."
    return f"Of the {count} artifacts that {bar}, none was clearly faster than this one."


def _why_not_the_fastest(decision: Decision, chosen: Option) -> list[str]:
    fastest = next(iter(_ruled_out_ahead(decision, chosen)), None)
    if fastest is None:
        return []
    speed = {"faster": "is faster", "tie": "is as fast"}.get(fastest.speed_against(chosen), "may be as fast")
    return [f"{fastest.name} {speed}, but {objection(fastest)}."]


def _ruled_out_ahead(decision: Decision, option: Option) -> list[Option]:
    """The artifacts that rank above this one in speed, but do not qualify."""
    return [one for one in decision.options[: decision.options.index(option)] if not one.qualifies]


def _accuracy_cost(option: Option, point: OperatingPoint) -> list[str]:
    measurement = option.measurement
    scored, reference, drift = measurement.scored, measurement.reference_scored, measurement.drift
    assert scored
    if not point.is_labelled:
        return [
            "These frames have no labels, so the count is of your trained PyTorch model's own detections. "
            "It shows what export lost, not how many real targets are found."
        ]
    if not (drift and reference):
        return [f"Its mAP50 is {option.map50:.3f}. It was not compared with your trained model on all these frames."]
    lost, added = len(drift.lost_targets), drift.snapshots.added_count
    start = "It" if point.fitted_to is None else f"At the measured --conf {significant(option.run.settings.conf)}, it"
    kept = f"misses {lost} of the" if lost else "finds all"
    alarms = (
        f"{plural(added, 'false alarm')} that the model does not" if added else "no false alarm beyond that model's"
    )
    return [
        f"{start} {kept} {reference.found} targets that your trained PyTorch model finds, and has {alarms}.",
        f"Its mAP50 is {option.map50:.3f}, and the trained model's is {reference.map50 or 0:.3f}.",
    ]


def _about_slimming(option: Option) -> list[str]:
    slimming = option.measurement.manifest.slimming if option.measurement.manifest else None
    if slimming is None:
        return []
    return [f"It is a slimmed model, checked on targets of {slimming.describe_sizes()}. It may miss larger ones."]


def _about_drop_ins(decision: Decision, chosen: Option) -> list[str]:
    """The fastest artifact is seldom a drop-in, but a program that calls Ultralytics can use no other."""
    kept = (one for one in decision.options if one.qualifies and not one.measurement.tiled)
    fastest = next(
        (one for one in kept if one.measurement.manifest and one.measurement.manifest.interface == "dropin"), None
    )
    if fastest is None or fastest is chosen:
        return []
    return [f"For a program that calls Ultralytics' YOLO(...), the fastest drop-in that qualifies is {fastest.name}."]


def _about_the_rate(point: OperatingPoint) -> str:
    if point.fitted_to is None:
        return "No threshold was fitted to --false-alarm-rate, because that needs labelled frames."
    return (
        f"The threshold is the lowest that meets --false-alarm-rate {significant(point.fitted_to)} on these frames. "
        "Other frames may give more false alarms, so leave a margin."
    )


def _warnings(decision: Decision, option: Option) -> list[str]:
    camera_run = option.measurement.camera_run
    lines = [] if option.measurement.tiled else cost_of_shrinking(option.run)
    ranked = [one for one in decision.options if one.is_ranked]
    best = max(ranked, key=lambda one: one.map50)
    if best.misses and option.map50 < ACCURACY_KEPT["map50"] * best.map50:
        lines.append(f"{best.name} is more accurate, with a mAP50 of {best.map50:.3f}, but {objection(best)}.")
    if throttled := [one for one in ranked if one.measurement.was_throttled or one.measurement.had_low_voltage]:
        lines.append(
            f"The device was throttled or short of voltage while it timed {some_names(throttled)}, "
            "so the ranking may be wrong."
        )
    if (latency := option.measurement.latency) and latency.machine_unsteady:
        lines.append("The machine's speed varied while it measured, so the frame rate is rough. The ranking holds.")
    if camera_run and (missed := camera_run.whole.late + camera_run.whole.dropped):
        lines.append(f"At the camera's frame rate, {missed} of {camera_run.whole.frames} frames were late or dropped.")
    return [*lines, *_frames_that_would_help(decision, option)]


def _frames_that_would_help(decision: Decision, option: Option) -> list[str]:
    """Only where they could change the decision: for this artifact, or a faster one that only accuracy rules out."""
    for one in *_ruled_out_ahead(decision, option), option:
        is_up_to_accuracy = all(CRITERIA[miss.criterion].group == "accuracy" for miss in one.misses)
        if (
            is_up_to_accuracy
            and not why_shrunk_too_much(one.run, one.measurement)
            and (lines := more_frames(one.name, one.measurement))
        ):
            return lines
    return []


def _unchecked_file(option: Option) -> list[str]:
    manifest = option.measurement.manifest
    if option.run.folder or not manifest:
        return []
    return [
        "The artifacts were not found near the results file, so they may have changed. Before you ship, check that "
        f"the SHA-256 of {manifest.graph_file} starts with {manifest.files[manifest.graph_file][:HASH_LENGTH]}."
    ]


def _why_no_evidence(decision: Decision) -> list[str]:
    if ranked := [option for option in decision.options if option.is_ranked]:
        return _missing_evidence(ranked)
    if any(run.machine.emulated for run in decision.runs.values()):
        return ["This machine is emulated, so its timings mean nothing. Run `pconv-edge bench` on the real device."]
    if not decision.runs:
        return []
    stopped = [one for one in decision.options if one.measurement.reason and not one.measurement.is_reference]
    return [
        "No artifact was timed on this device.",
        *(f"{one.name} {one.measurement.status}: {str(one.measurement.reason).rstrip('.')}." for one in stopped[:1]),
        "Run `pconv-edge doctor` there to see which formats it can run, and measure again.",
    ]


def _missing_evidence(options: list[Option]) -> list[str]:
    """What the most accurate artifact lacks, since it would be the first to qualify."""
    best = max(options, key=lambda option: (option.map50, not option.measurement.over_budget))
    is_scored = best.measurement.scored and best.run.frames.dataset
    return [f"{best.name}: {best.missing}" if is_scored else str(best.missing)]


def _by_accuracy(decision: Decision) -> list[str]:
    made = [one for one in decision.options if one.measurement.engine and not one.measurement.is_reference]
    scored = [one for one in made if not one.missing]
    if not scored:
        return _missing_evidence(made) if made else []
    best = scored[0]
    against = "" if best.measurement.accuracy else " against the trained model's own detections"
    return [
        "Without timings from the board, it is not known which artifact is fastest on it.",
        f"The most accurate is {best.name}, with a mAP50 of {best.map50:.3f}{against}.",
    ]

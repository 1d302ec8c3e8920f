"""Which artifact to ship on each device: the fastest that meets the budgets, on enough evidence."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from statistics import geometric_mean

from pconv_edge.artifacts.output_folder import TargetDevice
from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.intervals import RISK, usual_drift
from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import count_targets, is_on_target, missing_to_ship
from pconv_edge.decisions.freshness import without_superseded
from pconv_edge.decisions.speed import TIE, Speed, compare_speed, time_ratio
from pconv_edge.metrics.accuracy import Accuracy
from pconv_edge.wording import distinct

# Unless a budget sets a minimum accuracy, an artifact must keep these shares of the most accurate model's metrics.
ACCURACY_KEPT = {"map50": 0.98, "detection_probability": 0.96, "small_target_recall": 0.96}
JUST_AS_ACCURATE = 0.005  # a difference in mAP50


@dataclass(frozen=True)
class Miss:
    """A budget that an artifact does not meet."""

    criterion: str
    value: float | None  # None where it was not measured
    budget: float
    is_bound: bool = False  # the true value is at least `value`
    is_unsure: bool = False  # it meets the budget, but by less than the noise

    @property
    def share(self) -> float:
        return inf if self.value is None else abs(self.value - self.budget) / max(self.budget, 1e-9)


@dataclass(frozen=True)
class OperatingPoint:
    """A confidence threshold, and what an artifact finds at that threshold."""

    conf: float
    found: int
    targets: int
    false_alarms_per_frame: float  # without labels, detections that the reference does not make
    is_labelled: bool = True  # if not, the targets are the reference's own detections
    fitted_to: float | None = None  # the rate of false alarms that `conf` was chosen for


@dataclass(eq=False)
class Option:
    """One measured artifact, as a candidate to ship."""

    name: str
    run: Results
    measurement: Measurement
    is_off_target: bool = False  # it was timed on other hardware than --target names
    misses: list[Miss] = field(default_factory=list)

    @property
    def p50_ms(self) -> float:
        return CRITERIA["p50_ms"].read(self.measurement) or inf

    @cached_property
    def ranking_ms(self) -> float:
        """Its median latency, corrected for changes in the machine's speed while its run was timed."""
        interleaved = [
            measurement
            for measurement in self.run.measurements
            if measurement.latency and measurement.latency.relative_times
        ]
        if not (self.measurement.latency and self.measurement.latency.relative_times):
            return self.p50_ms
        return geometric_mean(
            _median_ms(measurement) * time_ratio(self.measurement, measurement, drift=0).value
            for measurement in interleaved
        )

    @property
    def is_ranked(self) -> bool:
        """Whether it was timed on the real device, and is something that can be shipped."""
        measurement = self.measurement
        is_real = measurement.status == "ok" and not measurement.simulated and not self.run.machine.emulated
        return is_real and not measurement.is_reference and self.p50_ms < inf and not self.is_off_target

    @cached_property
    def missing(self) -> str | None:
        """The evidence that it lacks."""
        return missing_to_ship(self.run, self.measurement)

    @property
    def qualifies(self) -> bool:
        return self.is_ranked and not (self.missing or self.misses or self.measurement.over_budget)

    @property
    def map50(self) -> float:
        return CRITERIA["map50"].read_scored(self.measurement) or 0

    def operating_point(self, false_alarm_rate: float | None = None) -> OperatingPoint | None:
        """At the threshold that gives this rate, if there is a curve to find it on; otherwise at the measured one."""
        measurement, conf = self.measurement, self.run.settings.conf
        scored, curve, drift = measurement.scored, measurement.curve, measurement.drift
        if scored is None:
            return None
        targets = count_targets(measurement)
        if curve and false_alarm_rate is not None:
            fitted, share = curve.at(false_alarm_rate)
            reached = curve.false_alarms_per_frame[bisect_right(curve.false_alarms_per_frame, false_alarm_rate) - 1]
            return OperatingPoint(fitted, round(share * targets), targets, reached, fitted_to=false_alarm_rate)
        if not measurement.agreement:
            return OperatingPoint(conf, scored.found, targets, scored.false_alarms_per_frame)
        if not drift:
            return OperatingPoint(conf, min(scored.found, targets), targets, scored.false_alarms_per_frame, False)
        # `scored` also counts the reference's detections below the threshold, so it cannot say how many were kept.
        added = drift.snapshots.added_count / scored.frames
        return OperatingPoint(conf, targets - len(drift.lost_targets), targets, added, is_labelled=False)

    def speed_against(self, other: "Option") -> Speed:
        is_interleaved = self.run is other.run and not (self.measurement.reused or other.measurement.reused)
        return compare_speed(
            self.measurement, other.measurement, 0 if is_interleaved else usual_drift(self.run.machine)
        )


@dataclass(frozen=True)
class Decision:
    """The choice for one device."""

    device: str
    runs: dict[str, Results]
    options: list[Option]  # the ranked ones first, by speed; by accuracy if the target was not measured
    budgets: dict[str, float]  # the user's
    floors: dict[str, float]  # the minimum accuracy that applies where the user's budgets set none
    unmeasured_target: TargetDevice | None
    outdated: list[str]  # why some results were left out
    false_alarm_rate: float | None = None  # what the user accepts; it sets the threshold, not the artifact

    @cached_property
    def chosen(self) -> Option | None:
        """The fastest, unless one that is just as fast is more accurate."""
        qualified = [option for option in self.options if option.qualifies]
        alike = [
            one
            for one in qualified
            if one.ranking_ms <= TIE * qualified[0].ranking_ms and one.speed_against(qualified[0]) != "slower"
        ]
        return next((one for one in alike if one.map50 > max(other.map50 for other in alike) - JUST_AS_ACCURATE), None)

    def rivals(self, speed: Speed) -> list[Option]:
        """The others that qualify, and whose speed compares in this way with the chosen one's."""
        others = [option for option in self.options if option.qualifies and option is not self.chosen]
        return [option for option in others if self.chosen and option.speed_against(self.chosen) == speed]

    @property
    def closest(self) -> Option | None:
        def distance(option: Option) -> tuple[bool, int, float]:
            shares = [miss.share for miss in option.misses]
            return (
                bool(option.measurement.over_budget),
                shares.count(inf),
                sum(share for share in shares if share < inf),
            )

        return min(
            (option for option in self.options if option.is_ranked and not option.missing), key=distance, default=None
        )


def decide(
    all_results: Sequence[Results], budgets: Mapping[str, float], false_alarm_rate: float | None = None
) -> list[Decision]:
    """One decision for each machine, or several if its results cannot be compared with each other."""
    measured = {(run.machine.host, run.machine.hardware) for run in all_results if run.measurements}
    models = model_names([run for run in all_results if run.measurements])
    groups: dict[tuple[object, ...], list[Results]] = {}
    for run in sorted(all_results, key=lambda run: not run.measurements):
        machine = run.machine.host, run.machine.hardware
        # Without labels, nothing says that one checkpoint can replace another.
        key: tuple[object, ...] = (*machine, *_setting(run, models).values(), _scored_on(run))
        if not run.measurements:  # they are all out of date, which any decision for its machine can say
            key = next(one for one in groups if one[:2] == machine) if machine in measured else machine
        groups.setdefault(key, []).append(run)
    firsts = [runs[0] for runs in groups.values()]
    titles = distinct(_title(run, firsts, models) for run in firsts)
    reached = [run.target for run in all_results if run.measurements and is_on_target(run)]
    return [
        _decide(title, without_superseded(runs), models, dict(budgets), reached, false_alarm_rate)
        for title, runs in zip(titles, groups.values(), strict=True)
    ]


def model_names(all_results: Sequence[Results]) -> dict[str | None, str]:
    """A name for each model at each input size, by reference_id."""
    return _folder_names([(run.reference_id, run.name) for run in all_results])


def checkpoint_names(all_results: Sequence[Results]) -> dict[str | None, str]:
    """A name for each trained model, whatever its input sizes, by model_id."""
    return _folder_names([(run.model.model_id, run.name.partition("/")[0]) for run in all_results if run.model])


def _folder_names(named: Sequence[tuple[str | None, str]]) -> dict[str | None, str]:
    """Most checkpoints are called best.pt, so each is named after its first output folder."""
    firsts = dict(reversed(named))
    ids = sorted(dict(named), key=lambda one: one is None)
    return dict(zip(ids, distinct(firsts[one] for one in ids), strict=True))


def _scored_on(run: Results) -> str | None:
    return run.frames.sha256 if run.frames.labelled else f"{run.reference_id} on {run.frames.sha256}"


def _median_ms(measurement: Measurement) -> float:
    assert measurement.latency
    return measurement.latency.total.p50 or geometric_mean(measurement.latency.process_medians_ms)


def _setting(run: Results, models: Mapping[str | None, str]) -> dict[str, object]:
    return {
        "GPU": ", ".join(run.machine.gpus),
        "power mode": run.machine.power_mode,
        "emulated": run.machine.emulated,
        "threads": run.settings.threads,
        "confidence": run.settings.conf,
        "exported for": None if is_on_target(run) or not run.target else run.target.name,
        "model": None if run.frames.labelled else models.get(run.reference_id),
    }


def _title(run: Results, firsts: Sequence[Results], models: Mapping[str | None, str]) -> str:
    def facts(one: Results) -> dict[str, object]:
        return _setting(one, models) | {"frames": one.frames.dataset}

    machine = run.machine
    twins = [
        facts(one) for one in firsts if (one.machine.host, one.machine.hardware) == (machine.host, machine.hardware)
    ]
    telling = [
        f"{name} {value}" for name, value in facts(run).items() if value and any(t[name] != value for t in twins)
    ]
    return ", ".join([f"{machine.host}: {machine.hardware}", *telling])


def _decide(
    title: str,
    runs: list[Results],
    models: Mapping[str | None, str],
    budgets: dict[str, float],
    reached: list[TargetDevice | None],
    false_alarm_rate: float | None,
) -> Decision:
    outdated = list(dict.fromkeys(line for run in runs for line in run.outdated))
    runs = [run for run in runs if run.measurements]
    unmeasured = next((run.target for run in runs if run.target and run.target not in reached), None)
    named = dict(zip(distinct(models.get(run.reference_id, run.name) for run in runs), runs, strict=True))
    options = [
        Option(
            f"{name} / {measurement.name}" if len(runs) > 1 else measurement.name,
            run,
            measurement,
            is_off_target=bool(unmeasured),
        )
        for name, run in named.items()
        for measurement in run.measurements
    ]
    if unmeasured:
        options.sort(key=lambda option: (option.measurement.is_reference, -round(option.map50, 3)))
        return Decision(title, named, options, budgets, {}, unmeasured, outdated, false_alarm_rate)
    options.sort(key=lambda option: (not option.is_ranked, option.ranking_ms if option.is_ranked else 0))
    for option in options:
        option.misses += filter(None, (_budget_miss(option.measurement, *budget) for budget in budgets.items()))
    names_accuracy = any(CRITERIA[name].group == "accuracy" and CRITERIA[name].is_floor for name in budgets)
    floors = {} if names_accuracy else _floors([option for option in options if option.qualifies])
    for option in options:
        values = {name: CRITERIA[name].read_scored(option.measurement) for name in floors}
        option.misses += [
            Miss(name, values[name], floor) for name, floor in floors.items() if (values[name] or 0) < floor
        ]
    return Decision(title, named, options, budgets, floors, None, outdated, false_alarm_rate)


def _floors(options: list[Option]) -> dict[str, float]:
    """The reference counts too, or an artifact with no rival would be held to its own figures."""
    scored = [
        one for option in options for one in (option.measurement.scored, option.measurement.reference_scored) if one
    ]
    best: Accuracy | None = max(scored, key=lambda one: one.map50 or 0, default=None)
    return {name: kept * value for name, kept in ACCURACY_KEPT.items() if (value := getattr(best, name, None))}


def _budget_miss(measurement: Measurement, name: str, budget: float) -> Miss | None:
    """As in the gate, a budget is met only where the whole interval meets it."""
    criterion = CRITERIA[name]
    found = criterion.estimate(measurement, RISK)
    if found is None:
        lower = criterion.at_least(measurement, RISK)
        return (
            Miss(name, lower.value, budget, is_bound=True)
            if lower and lower.value > budget
            else Miss(name, None, budget)
        )
    if max(criterion.excess(found.low, budget), criterion.excess(found.high, budget)) > 0:
        return Miss(name, found.value, budget, is_unsure=criterion.excess(found.value, budget) <= 0)
    return None

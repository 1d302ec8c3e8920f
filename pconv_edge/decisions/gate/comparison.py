"""compare.json: what was compared, and the verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import BaseModel, Field, computed_field

from pconv_edge.benchmarks.machine import Machine
from pconv_edge.benchmarks.results import Measurement
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.benchmarks.timing.intervals import Estimate
from pconv_edge.decisions.criteria import CRITERIA, Group
from pconv_edge.sharing import MayHoldPaths
from pconv_edge.storage import Document, Stored, stored_as

Verdict = Literal["pass", "fail", "inconclusive", "not checked"]
GROUPS: tuple[Group, ...] = get_args(Group)


class GateSettings(BaseModel):
    budgets: dict[str, float] = {}  # both by the names in CRITERIA
    tolerances: dict[str, float] = {}  # only those that the user gave
    groups: tuple[Group, ...] = GROUPS  # what is compared with the baseline
    drift: float | None = None  # between two results files; None to go by the kind of machine
    time_limit_s: float | None = None  # None for a limit that grows with the number of artifacts
    bench: BenchSettings = BenchSettings()  # its threads, devices and threshold


class Pair(Stored):
    """One measurement, before and after."""

    baseline: Measurement | None
    candidate: Measurement | None
    process_ratios: list[float] = []  # candidate over baseline, for each two processes that took turns
    drift: float = 0  # allowed for, where they did not
    not_comparable: Annotated[
        dict[Group, str], stored_as("doubts")
    ] = {}  # why these figures of the two cannot be compared
    unreliable: str | None = None  # why the candidate's timings cannot be held to a budget either
    broken_baseline: MayHoldPaths | None = None  # why it could not be timed beside the candidate
    is_new: bool = False  # the baseline has no such artifact, so its nearest one is there for accuracy alone

    def is_excluded_by(self, devices: Sequence[str]) -> bool:
        """Whether --device left the candidate out."""
        return bool(devices and self.candidate and not self.candidate.device)

    def check_against_baseline(self, name: str, settings: GateSettings) -> "Check":
        """With no verdict yet."""
        criterion = CRITERIA[name]
        return Check(
            measurement=self.name,
            title=criterion.title,
            criterion=name,
            verdict="inconclusive",
            candidate=criterion.read(self.candidate) if self.candidate else None,
            tolerance=settings.tolerances.get(name, criterion.tolerance or 0),
        )

    @property
    def name(self) -> str:
        measurement = self.candidate or self.baseline
        assert measurement
        return measurement.name


class Check(Stored):
    measurement: Annotated[str, stored_as("cell")]
    title: str
    criterion: Annotated[str | None, stored_as("figure")] = None  # its name in CRITERIA
    verdict: Verdict
    baseline: float | None = None
    candidate: float | None = None
    # Against the baseline, candidate over baseline; against a budget, the candidate's own figure:
    estimate: Estimate | None = None
    tolerance: float | None = None
    budget: float | None = None
    reason: MayHoldPaths | None = None

    def settled(self, verdict: Verdict, reason: str | None = None) -> "Check":
        return self.model_copy(update={"verdict": verdict, "reason": reason})


class Comparison(Document):
    description: ClassVar[str] = "a compare.json from `pconv-edge compare`"
    format_version: int = 2  # version 1 holds pictures

    baseline: MayHoldPaths
    candidate: MayHoldPaths
    interleaved: bool
    machine: Machine  # the candidate's
    settings: GateSettings
    checks: list[Check]
    pairs: list[Pair]
    left_out: int = 0  # frames that were used to calibrate, and so were not scored
    files: list[Path] = Field(default=[], exclude=True)  # those that --out was given

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict:
        """Having checked nothing is no pass."""
        given = {check.verdict for check in self.checks}
        worst_first: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")
        return next((verdict for verdict in worst_first if verdict in given), "inconclusive")


def pair_measurements(baseline: Sequence[Measurement], candidate: Sequence[Measurement]) -> list[Pair]:
    """By name; and those left over by format and precision, since a copied artifact's folder has any name."""
    left, partners = list(candidate), dict[int, Measurement]()
    for key in _by_delegate, _by_name, _by_kind, _by_what_ran:
        for index, old in enumerate(baseline):
            alike = (new for new in left if key(new) == key(old))
            if index not in partners and (new := next(alike, None)):
                partners[index] = new
                left.remove(new)
    pairs = [Pair(baseline=old, candidate=partners.get(index)) for index, old in enumerate(baseline)]
    for pair in pairs:
        was_absent = pair.baseline and pair.baseline.status == "skipped" and not pair.baseline.simulated
        if was_absent and pair.candidate and pair.candidate.status == "ok":
            pair.baseline, pair.is_new = _nearest(pair.candidate, baseline), True
    return pairs + [Pair(baseline=_nearest(new, baseline), candidate=new, is_new=True) for new in left]


def _nearest(new: Measurement, baseline: Sequence[Measurement]) -> Measurement | None:
    """What a new artifact's accuracy is held to: an exact one if there is any, and of its own format if possible."""

    def distance(old: Measurement) -> tuple[bool, bool]:
        assert old.manifest
        return not old.is_exact, not new.manifest or old.manifest.format != new.manifest.format

    nearest = min((old for old in baseline if old.manifest and old.status == "ok"), key=distance, default=None)
    return nearest and nearest.model_copy(update={"latency": None})


def _by_delegate(measurement: Measurement) -> object:
    return measurement.artifact, measurement.delegate_sha256 or _by_name(measurement)


def _device(measurement: Measurement) -> str | None:
    return measurement.device and (measurement.device_title or Path(measurement.device).name)


def _by_name(measurement: Measurement) -> object:
    return measurement.artifact, _device(measurement)


def _by_kind(measurement: Measurement) -> object:
    return measurement.manifest.name if measurement.manifest else measurement.artifact, _device(measurement)


def _by_what_ran(measurement: Measurement) -> object:
    """One side may have named the device that the other got by default."""
    return (measurement.artifact, measurement.engine.device) if measurement.engine else _by_name(measurement)

"""A candidate's accuracy against its baseline's, by a paired interval over frames."""

import numpy as np

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.benchmarks.timing.intervals import Estimate
from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import ENOUGH_TO_COMPARE, missing_to_compare
from pconv_edge.decisions.gate.comparison import Check, GateSettings, Pair, Verdict
from pconv_edge.decisions.speed import are_identical
from pconv_edge.metrics.changes import RESAMPLES, Values, interval_of
from pconv_edge.wording import plural

ROUNDING = 2e-4  # resamples are stored to four decimals


def check_accuracy(pair: Pair, old: Measurement, new: Measurement, name: str, settings: GateSettings) -> Check:
    criterion, is_named = CRITERIA[name], name in settings.tolerances
    before, after = criterion.read_scored(old), criterion.read_scored(new)
    check = pair.check_against_baseline(name, settings)
    check.baseline, check.candidate = before, after
    check.reason = pair.not_comparable.get("accuracy") or missing_to_compare(old, new)
    if are_identical(old, new) and (check.reason or _have_same_figures(old, new)):
        return check.settled("pass", "the model files are identical")
    if check.reason:
        return check
    assert old.scored
    has_no_meaning: Verdict = "inconclusive" if is_named else "not checked"
    if old.agreement and name == "map50_95":
        return check.settled(has_no_meaning, "it needs labels")
    if before is None or after is None:
        return check.settled(has_no_meaning, "the frames have no such targets")

    check = _by_interval(check, old, new, 0 if is_named else criterion.slack)
    small = old.scored.small_targets
    if check.verdict == "pass" and name == "small_target_recall" and small < ENOUGH_TO_COMPARE:
        return check.settled(has_no_meaning, f"the frames have only {plural(small, 'target')} of that size")
    return check


def _by_interval(check: Check, old: Measurement, new: Measurement, slack: float) -> Check:
    assert check.criterion
    assert check.tolerance is not None
    resampled = _resampled(old, new, check.criterion)
    if resampled is None:
        return check.settled("inconclusive", "these results have no resamples; run `pconv-edge bench` on both again")
    before, after = resampled
    if CRITERIA[check.criterion].is_floor:
        excess = before * (1 - check.tolerance) - after
    else:
        excess = after - np.maximum(before * (1 + check.tolerance), before + slack)
    if check.baseline and check.candidate is not None and (before > 0).any():
        low, high = interval_of(after[before > 0] / before[before > 0])
        check.estimate = Estimate(value=check.candidate / check.baseline, low=low, high=high)
    least, most = interval_of(excess)
    if least > ROUNDING or most <= ROUNDING:
        return check.settled("fail" if least > ROUNDING else "pass")
    return check.settled("inconclusive", "on these frames, chance could put it on either side; give --data more frames")


def _resampled(old: Measurement, new: Measurement, name: str) -> tuple[Values, Values] | None:
    """Version 1 of results has no resamples. There, one side's spread stands for the pair's, which is less."""
    criterion = CRITERIA[name]
    before, after = (np.full(RESAMPLES, criterion.read_scored(measurement)) for measurement in (old, new))
    theirs, ours = (measurement.resamples.values(name) if measurement.resamples else None for measurement in (old, new))
    if theirs is not None and ours is not None and old.resamples and new.resamples:
        return (theirs, ours) if old.resamples.draw == new.resamples.draw else (before, ours)
    if _have_same_figures(old, new):
        return before, before
    if theirs is not None or ours is not None:
        return before if theirs is None else theirs, after if ours is None else ours
    if name == "map50" and new.map50_interval:
        return before, np.repeat(new.map50_interval, RESAMPLES // 2)
    return None


def _have_same_figures(old: Measurement, new: Measurement) -> bool:
    """In every metric, which only the same detections give."""
    assert old.scored
    assert new.scored
    both = zip(old.scored.figures().values(), new.scored.figures().values(), strict=True)
    return all(abs((one or 0) - (other or 0)) <= ROUNDING for one, other in both)

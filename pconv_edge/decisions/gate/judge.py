"""From two measurements to verdicts. Fail is confidently beyond the limit, and pass is confidently within it."""

from collections.abc import Sequence

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.benchmarks.timing.intervals import RISK, Estimate, paired_ratio, unpaired_ratio
from pconv_edge.decisions.criteria import CRITERIA, Criterion
from pconv_edge.decisions.evidence import ENOUGH_TO_COMPARE, why_not_working, why_too_few
from pconv_edge.decisions.gate.accuracy import check_accuracy
from pconv_edge.decisions.gate.comparison import Check, GateSettings, Pair, Verdict
from pconv_edge.decisions.speed import are_identical

STATUS = "runs"


def risk_for(pairs: Sequence[Pair], settings: GateSettings) -> float:
    """Each interval's share of the risk, so that more measurements bring no more false failures."""
    timed = [pair for pair in pairs if pair.candidate and pair.candidate.status == "ok"]
    intervals = 1 + sum(CRITERIA[name].group == "latency" for name in settings.budgets)
    return RISK / (max(len(timed), 1) * intervals)


def judge(pair: Pair, settings: GateSettings, risk: float) -> list[Check]:
    if problem := _status_problem(pair, settings):
        return [Check(measurement=pair.name, title=STATUS, verdict=problem[0], reason=problem[1])]
    assert pair.candidate
    compared = [
        name
        for name, criterion in CRITERIA.items()
        if criterion.tolerance is not None and (criterion.group in settings.groups or name in settings.tolerances)
    ]
    checks = [
        *(_against_baseline(pair, pair.candidate, name, settings, risk) for name in compared),
        *(_against_budget(pair, pair.candidate, name, budget, risk) for name, budget in settings.budgets.items()),
    ]
    if all(check.verdict == "not checked" for check in checks):
        reason = "nothing about it could be checked; compare its accuracy, or give it a --budget"
        checks.append(Check(measurement=pair.name, title=STATUS, verdict="inconclusive", reason=reason))
    return checks


def _status_problem(pair: Pair, settings: GateSettings) -> tuple[Verdict, str] | None:
    """Why the candidate has no figures to judge, and what that means."""
    old, new = None if pair.is_new else pair.baseline, pair.candidate
    if new and new.status == "failed":
        if old and old.status == "failed" and not pair.broken_baseline:
            return "inconclusive", f"it failed in the baseline too ({new.reason})"
        return "fail", f"it does not run ({new.reason})"
    if not (new and _ran(new)):
        reason = f"it was skipped: {new.reason}" if new else "it has vanished from the candidate"
        if old and _ran(old):
            return "fail", reason
        is_unchanged = old and new and are_identical(old, new) and not settings.budgets
        is_asked = new and new.manifest and not pair.is_excluded_by(settings.bench.devices) and not is_unchanged
        return "inconclusive" if is_asked else "not checked", reason
    if old and old.status == "ok" and new.simulated:
        return "fail", f"it is now only simulated: {new.reason}"
    return ("inconclusive", pair.broken_baseline) if pair.broken_baseline else None


def _against_baseline(pair: Pair, new: Measurement, name: str, settings: GateSettings, risk: float) -> Check:
    criterion, old = CRITERIA[name], pair.baseline
    check = pair.check_against_baseline(name, settings)
    if pair.is_new and criterion.group != "accuracy":
        return check.settled("not checked", "it is new, so it cannot have got worse")
    if not (old and _ran(old)):
        return check.settled("inconclusive", "nothing in the baseline ran that it could be compared with")
    if criterion.group == "accuracy":
        return check_accuracy(pair, old, new, name, settings)

    before, after = criterion.read(old), check.candidate
    check.baseline = before
    if doubt := pair.not_comparable.get(criterion.group):
        check.reason = doubt
    elif before is None or after is None:
        side = "neither has it" if before == after else f"the {'baseline' if before is None else 'candidate'} lacks it"
        check.reason = f"{side}; it needs {criterion.needs}"
    else:
        is_timed = criterion.group == "latency"
        check.estimate = _time_ratio(pair, risk) if is_timed else Estimate.exactly(after / before)
        check.verdict = _verdict(criterion, check.estimate, 1 + (check.tolerance or 0))
        check.reason = _why_unclear(pair) if check.verdict == "inconclusive" else None
    # Two results files may show that the system has made the same files slower. Side by side, that is noise.
    may_be_noise = check.verdict == "inconclusive" or bool(pair.process_ratios)
    if may_be_noise and are_identical(old, new) and old.engine == new.engine and (pair.process_ratios or not doubt):
        check.estimate = None
        return check.settled("pass", "the model files are identical")
    return check


def _against_budget(pair: Pair, new: Measurement, name: str, budget: float, risk: float) -> Check:
    criterion = CRITERIA[name]
    estimate = criterion.estimate(new, risk)
    check = Check(
        measurement=pair.name,
        title=criterion.title,
        criterion=name,
        verdict="inconclusive",
        candidate=criterion.read(new),
        estimate=estimate,
        budget=budget,
    )
    if criterion.group == "latency" and pair.unreliable:
        return check.settled("inconclusive", pair.unreliable)
    if estimate is None and (lower := criterion.at_least(new, risk)) and lower.low > budget:
        return check.settled(
            "fail", f"it is at least {criterion.show(lower.value)}, which misses the budget of ≤ {budget:g}"
        )
    if estimate is None:
        return check.settled("inconclusive", f"it was not measured; it needs {criterion.needs}")
    verdict = _verdict(criterion, estimate, budget)
    if verdict == "inconclusive":
        return check.settled(verdict, "the budget is within the noise; more processes may settle it")
    if verdict == "pass" and criterion.group == "accuracy":
        # An artifact that finds nothing meets any budget for false alarms.
        missing = why_not_working(new) or why_too_few(new, ENOUGH_TO_COMPARE)
        return check.settled("inconclusive" if missing else verdict, missing)
    return check.settled(verdict)


def _time_ratio(pair: Pair, risk: float) -> Estimate:
    if pair.process_ratios:
        return paired_ratio(pair.process_ratios, risk)
    before, after = (measurement.latency if measurement else None for measurement in (pair.baseline, pair.candidate))
    assert before
    assert after
    if before == after:  # one measurement, given twice or reused by `bench` for an unchanged artifact
        return Estimate.exactly(1)
    return unpaired_ratio(before.process_medians_ms, after.process_medians_ms, pair.drift, risk)


def _why_unclear(pair: Pair) -> str:
    if count := len(pair.process_ratios):
        return f"still unclear after {count} {'pair' if count == 1 else 'pairs'} of processes; raise --time-limit"
    return (
        f"processes differ, and two runs may drift by {pair.drift:.0%}; give the two folders, to time them side by side"
    )


def _verdict(criterion: Criterion, estimate: Estimate, limit: float) -> Verdict:
    beyond = [criterion.excess(end, limit) > 0 for end in (estimate.low, estimate.high)]
    return "fail" if all(beyond) else "inconclusive" if any(beyond) else "pass"


def _ran(measurement: Measurement) -> bool:
    return measurement.status == "ok" or measurement.simulated

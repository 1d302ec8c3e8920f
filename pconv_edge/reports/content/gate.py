"""What the gate says about a comparison: its verdict, its reasons and its tables."""

from collections import Counter

from pconv_edge.benchmarks.timing.intervals import RISK
from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import count_targets
from pconv_edge.decisions.gate.comparison import Check, Comparison, Pair, Verdict
from pconv_edge.reports.content.numbers import ABSENT, significant
from pconv_edge.reports.content.tables import Table
from pconv_edge.wording import plural

HEADER = ["Check", "Verdict", "Baseline", "Candidate", "Ratio (interval)", "Limit"]
MOST_CHECKS_NAMED = 5  # in one reason
WORST_FIRST: tuple[Verdict, ...] = ("fail", "inconclusive", "not checked", "pass")


def headline(comparison: Comparison) -> str:
    counts = Counter(check.verdict for check in comparison.checks)
    words = {"fail": "failed", "inconclusive": "inconclusive", "pass": "passed", "not checked": "not checked"}
    tally = ", ".join(f"{count} {words[kind]}" for kind in words for one, count in counts.items() if one == kind)
    return f"{comparison.verdict.upper()}: {tally if counts.keys() - {'not checked'} else 'nothing could be checked'}"


def introduction(comparison: Comparison) -> list[str]:
    machine = comparison.machine
    how = "timed interleaved" if comparison.interleaved else "compared from two results files"
    how += ", both in tiles" if comparison.settings.bench.tile else ""
    return [
        f"Baseline:  {comparison.baseline}",
        f"Candidate: {comparison.candidate}",
        f"Machine:   {machine.host}: {machine.hardware}; {how}",
        f"Frames:    {_counted(comparison)}",
    ]


def _counted(comparison: Comparison) -> str:
    measurements = (measurement for pair in comparison.pairs for measurement in (pair.baseline, pair.candidate))
    measurement = next((measurement for measurement in measurements if measurement and measurement.scored), None)
    if not (measurement and measurement.scored):
        return "none were scored"
    kind = "labelled target" if measurement.accuracy else "detection"
    text = f"{plural(measurement.scored.frames, 'frame')} counted, with {plural(count_targets(measurement), kind)}"
    text += "" if measurement.accuracy else " in place of labels"
    return f"{text}; {comparison.left_out} more were used for calibration" if comparison.left_out else text


def tables(comparison: Comparison) -> list[Table]:
    found = []
    for pair in comparison.pairs:
        checks = [one for one in comparison.checks if one.measurement == pair.name and one.verdict != "not checked"]
        if rows := [row(check) for check in checks if check.criterion]:
            found.append(Table(pair.name, HEADER, rows, _caption(pair, checks), text_columns=2))
    return found


def _caption(pair: Pair, checks: list[Check]) -> str:
    lines = ["The ratio is candidate ÷ baseline, and p50 is the median."]
    if pair.is_new and pair.baseline:
        lines.append(f"This artifact is new, so its accuracy is compared with that of {pair.baseline.name}.")
    elif pair.process_ratios and any(check.estimate and check.criterion == "p50_ms" for check in checks):
        runs = plural(len(pair.process_ratios), "run")
        lines.append(f"Latency has a {1 - RISK:.0%} confidence interval, from {runs} of each side.")
    return " ".join(lines)


def row(check: Check) -> list[str]:
    assert check.criterion
    criterion, one = CRITERIA[check.criterion], check.estimate
    after, ratio = criterion.show(check.candidate), ABSENT
    if check.budget is None:
        limit = f"{'-' if criterion.is_floor else '+'}{significant(100 * (check.tolerance or 0))}%"
        if one:
            ratio = f"{one.value:.3f}"
        if one and one.low != one.high:
            ratio += f" ({one.low:.3f}–{min(one.high, 99):.3f})"
    else:
        limit = f"{'≥' if criterion.is_floor else '≤'} {significant(check.budget)}"
        if one and one.low != one.high:
            after += f" ({significant(one.low, 3)}–{significant(one.high, 3)})"
    verdict = check.verdict.upper() if check.verdict == "fail" else check.verdict
    title = check.title if check.budget is None else f"Budget: {check.title}"
    return [title, verdict, criterion.show(check.baseline), after, ratio, limit]


def why(check: Check) -> str:
    if check.reason or not check.criterion:
        return check.reason or ""
    _, _, before, after, ratio, limit = row(check)
    if check.budget is not None:
        return f"{after} misses the budget of {limit}"
    as_ratio = "" if ratio == ABSENT else f", a ratio of {ratio}"
    return f"it went from {before} to {after}{as_ratio}, and the limit is {limit}"


def reasons(comparison: Comparison) -> list[str]:
    """The worst first. Checks that share their reason share a line."""
    lines = []
    for verdict in WORST_FIRST:
        titles: dict[tuple[str, str], list[str]] = {}
        for check in comparison.checks:
            if check.verdict == verdict and (check.reason or verdict != "pass"):
                titles.setdefault((check.measurement, why(check)), []).extend([check.title] if check.criterion else [])
        measurements: dict[str, list[str]] = {}
        for (measurement, reason), what in titles.items():
            subject = plural(len(what), "check") if len(what) > MOST_CHECKS_NAMED else "; ".join(dict.fromkeys(what))
            measurements.setdefault(": ".join(filter(None, [subject, reason])), []).append(measurement)
        lines += [
            f"{verdict.capitalize()} ({', '.join(names)}): {text.rstrip('.')}." for text, names in measurements.items()
        ]
    return lines

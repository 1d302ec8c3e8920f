"""A comparison in the terminal, as Markdown, as JUnit XML and as JSON."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from rich.console import Console

from pconv_edge.benchmarks.timing.intervals import RISK
from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.evidence import count_targets
from pconv_edge.decisions.gate.comparison import Check, Comparison
from pconv_edge.reports.content.tables import ABSENT, Table, printable
from pconv_edge.reports.render import markdown
from pconv_edge.reports.render.terminal import plain, print_table
from pconv_edge.sharing import Sharing
from pconv_edge.storage import check_replaceable, has_mark, write_atomically
from pconv_edge.wording import plural

HEADER = ["Check", "Verdict", "Before", "After", "Ratio (interval)", "Limit"]
IS_OURS: dict[str, Callable[[Path], bool]] = {
    "compare.md": partial(has_mark, mark=b"## pconv-edge"),
    "compare.xml": partial(has_mark, mark=b"pconv-edge compare"),
    "compare.json": Comparison.is_at,
}
STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}
JUNIT_TAGS = {"fail": "failure", "inconclusive": "error", "not checked": "skipped"}


def print_comparison(console: Console, comparison: Comparison) -> None:
    for line in _introduction(comparison):
        console.print(plain(line), soft_wrap=True)
    for table in _tables(comparison):
        print_table(console, table)
    console.print()
    for line in _reasons(comparison):
        console.print(plain(line), soft_wrap=True)
    console.print(plain(_headline(comparison), STYLES[comparison.verdict]), soft_wrap=True)


def check_can_write_comparison(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, is_ours in IS_OURS.items():
        check_replaceable(folder / name, is_ours)


def withdraw_comparison(folder: Path) -> None:
    """An earlier verdict must not be taken for that of a run that ends without one."""
    for name, is_ours in IS_OURS.items():
        if (folder / name).is_file() and is_ours(folder / name):
            (folder / name).unlink()


def write_comparison(comparison: Comparison, folder: Path) -> list[Path]:
    """With no path of this machine and no pixel in them."""
    paths = [folder / name for name in IS_OURS]
    comparison = Comparison.model_validate_json(comparison.model_dump_json(context=Sharing()))
    write_atomically(paths[0], as_markdown(comparison).encode())
    write_atomically(paths[1], as_junit(comparison))
    comparison.write(paths[2])
    return paths


def as_markdown(comparison: Comparison) -> str:
    parts = [
        f"## pconv-edge {markdown.escape(_headline(comparison))}",
        markdown.bullets(_reasons(comparison)),
        *map(markdown.table, _tables(comparison)),
        markdown.bullets(_introduction(comparison)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_junit(comparison: Comparison) -> bytes:
    checks = comparison.checks
    if all(check.verdict == "not checked" for check in checks):
        checks = [
            *checks,
            Check(measurement="gate", title="anything", verdict="inconclusive", reason="nothing was checked"),
        ]
    counts = Counter(check.verdict for check in checks)
    totals = {"failures": counts["fail"], "errors": counts["inconclusive"], "skipped": counts["not checked"]}
    attributes = {"name": "pconv-edge compare", "tests": str(len(checks))} | {k: str(v) for k, v in totals.items()}
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    for check in checks:
        name = check.title + " budget" * (check.budget is not None)
        case = ElementTree.SubElement(suite, "testcase", classname=printable(check.measurement), name=name)
        if tag := JUNIT_TAGS.get(check.verdict):
            ElementTree.SubElement(case, tag, type=check.verdict, message=printable(_why(check)))
        if check.criterion:
            figures = zip(HEADER[2:], _row(check)[2:], strict=True)
            ElementTree.SubElement(case, "system-out").text = "; ".join(map(": ".join, figures))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _headline(comparison: Comparison) -> str:
    counts = Counter(check.verdict for check in comparison.checks)
    words = {"fail": "failed", "inconclusive": "inconclusive", "pass": "passed", "not checked": "not checked"}
    tally = ", ".join(f"{count} {words[kind]}" for kind in words for one, count in counts.items() if one == kind)
    return f"{comparison.verdict.upper()}: {tally if counts.keys() - {'not checked'} else 'nothing could be checked'}"


def _introduction(comparison: Comparison) -> list[str]:
    machine = comparison.machine
    how = "run side by side" if comparison.interleaved else "from two results files"
    return [
        f"Before:  {comparison.baseline}",
        f"After:   {comparison.candidate}",
        f"Machine: {machine.host}: {machine.hardware}; {how}",
        f"Frames:  {_counted(comparison)}",
    ]


def _counted(comparison: Comparison) -> str:
    measurements = (measurement for pair in comparison.pairs for measurement in (pair.baseline, pair.candidate))
    measurement = next((measurement for measurement in measurements if measurement and measurement.scored), None)
    if not (measurement and measurement.scored):
        return "none were scored"
    kind = "labelled target" if measurement.accuracy else "detection"
    text = f"{plural(measurement.scored.frames, 'frame')} counted, with {plural(count_targets(measurement), kind)}"
    text += "" if measurement.accuracy else " in place of labels"
    return f"{text}; {comparison.left_out} more were used to calibrate" if comparison.left_out else text


def _tables(comparison: Comparison) -> list[Table]:
    tables = []
    for pair in comparison.pairs:
        checks = [one for one in comparison.checks if one.measurement == pair.name and one.verdict != "not checked"]
        caption = ""
        if pair.process_ratios:
            caption = f"Pairs of processes: {len(pair.process_ratios)}. Latency intervals are at {1 - RISK:.0%}."
        if pair.is_new and pair.baseline:
            caption = f"It is new, so its accuracy is compared with that of {pair.baseline.name}."
        if rows := [_row(check) for check in checks if check.criterion]:
            tables.append(Table(pair.name, HEADER, rows, caption, text_columns=2))
    return tables


def _row(check: Check) -> list[str]:
    assert check.criterion
    criterion, one = CRITERIA[check.criterion], check.estimate
    after, ratio = criterion.show(check.candidate), ABSENT
    if check.budget is None:
        limit = f"{'-' if criterion.is_floor else '+'}{100 * (check.tolerance or 0):g}%"
        if one:
            ratio = f"{one.value:.3f}" + f" ({one.low:.3f}–{min(one.high, 99):.3f})" * (one.low != one.high)
    else:
        limit = f"{'≥' if criterion.is_floor else '≤'} {check.budget:g}"
        if one and one.low != one.high:
            ratio = f"({one.low:.3g}–{one.high:.3g})"
    verdict = check.verdict.upper() if check.verdict == "fail" else check.verdict
    return [check.title, verdict, criterion.show(check.baseline), after, ratio, limit]


def _why(check: Check) -> str:
    if check.reason or not check.criterion:
        return check.reason or ""
    _, _, before, after, ratio, limit = _row(check)
    if check.budget is not None:
        return f"{after} misses the budget of {limit}"
    return f"from {before} to {after}{f', a ratio of {ratio}' * (ratio != ABSENT)}, where {limit} is allowed"


def _reasons(comparison: Comparison) -> list[str]:
    """The worst first. Checks that share their reason share a line."""
    lines = []
    for verdict in *JUNIT_TAGS, "pass":
        titles: dict[tuple[str, str], list[str]] = {}
        for check in comparison.checks:
            if check.verdict == verdict and (check.reason or verdict != "pass"):
                titles.setdefault((check.measurement, _why(check)), []).extend([check.title] if check.criterion else [])
        measurements: dict[str, list[str]] = {}
        for (measurement, why), what in titles.items():
            measurements.setdefault(": ".join(filter(None, ["; ".join(dict.fromkeys(what)), why])), []).append(
                measurement
            )
        lines += [
            f"{verdict.capitalize()} ({', '.join(names)}): {text.rstrip('.')}." for text, names in measurements.items()
        ]
    return lines

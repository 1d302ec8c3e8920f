"""Write the deployment report: HTML, Markdown and CSV."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from pconv_edge import packages
from pconv_edge.benchmarks.results import Results
from pconv_edge.reports.content.contents import Contents, gather
from pconv_edge.reports.render import markdown
from pconv_edge.reports.render.markdown import escape
from pconv_edge.reports.render.spreadsheet import as_csv
from pconv_edge.storage import check_replaceable, has_mark, write_atomically

MODULES = ("jinja2", "matplotlib")
MARKS = {"report.html": b'content="pconv-edge"', "report.md": b"# pconv-edge report", "report.csv": b",pconv_edge"}


def check_can_write_report(folder: Path) -> None:
    packages.require("write a report", packages.why_missing(MODULES, "report"))
    for name, mark in MARKS.items():
        check_replaceable(folder / name, partial(has_mark, mark=mark))


def withdraw_report(folder: Path) -> bool:
    """Whether there was one of ours."""
    ours = [
        folder / name for name, mark in MARKS.items() if (folder / name).is_file() and has_mark(folder / name, mark)
    ]
    for path in ours:
        path.unlink()
    return bool(ours)


def write_report(
    all_results: Sequence[Results],
    folder: Path,
    budgets: Mapping[str, float],
    false_alarm_rate: float | None = None,
    with_pictures: bool = True,
) -> None:
    check_can_write_report(folder)
    from pconv_edge.reports.render.html import as_html

    contents = gather([run.to_share(with_pictures) for run in all_results], budgets, false_alarm_rate)
    write_atomically(folder / "report.html", as_html(contents).encode())
    write_atomically(folder / "report.md", as_markdown(contents).encode())
    write_atomically(folder / "report.csv", as_csv(contents.decisions))


def as_markdown(report: Contents) -> str:
    parts = [f"# pconv-edge report: {escape(report.subject)}", escape(report.summary), "## What to ship"]
    parts.append(escape(report.budgets))
    for one in (section.advice for section in report.devices):
        costs = "; ".join(f"{name}: {value}" for name, value in one.costs.items())
        parts += [f"### {escape(one.device)}", *map(escape, one.notices), f"**{escape(one.headline)}**"]
        parts.append(markdown.bullets([*one.why, *one.warnings, *filter(None, [costs])]))
    if report.caveats:
        parts.append("## Before you rely on it")
    for place, lines in report.caveats.items():
        parts += [f"### {escape(place)}" if place else "", markdown.bullets(lines)]
    parts += [markdown.table(table, level=2) for table in report.ablation]
    for section in report.devices:
        parts.append(f"## {escape(section.advice.device)}")
        parts += [markdown.table(table) for table in (section.overview, section.thresholds) if table.rows]
        for name, tables in section.details.items():
            parts += [f"### All figures of {escape(name)}", *(markdown.table(table, level=4) for table in tables)]
    parts.append("## How to repeat it")
    for place, facts in report.provenance.items():
        parts += [f"### {escape(place)}", markdown.bullets([f"{name}: {value}" for name, value in facts.items()])]
        parts.append(markdown.code_block(report.commands[place]) if report.commands[place] else "")
    return "\n\n".join(filter(None, parts)) + "\n"

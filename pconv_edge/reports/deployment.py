"""Write the deployment report: HTML, Markdown and CSV."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from pconv_edge import packages
from pconv_edge.benchmarks.results import Results
from pconv_edge.reports.content.outline import outline
from pconv_edge.reports.render.markdown import report_as_markdown
from pconv_edge.reports.render.spreadsheet import as_csv
from pconv_edge.storage import check_replaceable, has_mark, write_atomically

MODULES = ("jinja2", "matplotlib")
MARKS = {"report.html": b'content="pconv-edge"', "report.md": b"# pconv-edge report", "report.csv": b",pconv_edge"}


def check_can_write_report(folder: Path) -> None:
    packages.require("write a report", packages.why_missing(MODULES, "report"))
    for name, mark in MARKS.items():
        check_replaceable(folder / name, partial(has_mark, mark=mark))


def withdraw_report(folder: Path) -> bool:
    """Delete a report that we wrote earlier, and say whether there was one."""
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

    report = outline([run.to_share(with_pictures) for run in all_results], budgets, false_alarm_rate)
    write_atomically(folder / "report.html", as_html(report).encode())
    write_atomically(folder / "report.md", report_as_markdown(report).encode())
    write_atomically(folder / "report.csv", as_csv(report.decisions))

"""Results, recommendations and the gate's comparison in the terminal."""

from collections.abc import Iterable

import rich.box
import rich.table
from rich.console import Console, JustifyMethod
from rich.text import Text

from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.evidence import is_on_target
from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.reports.content import (
    accuracy_tables,
    board_tables,
    drift_tables,
    gate,
    speed_tables,
    stream_tables,
    tables,
)
from pconv_edge.reports.content.caveats import caveats
from pconv_edge.reports.content.first_screen import FirstScreen
from pconv_edge.reports.content.large_frames import cost_of_shrinking
from pconv_edge.reports.content.notices import notices
from pconv_edge.reports.content.provenance import setup

SHOWN = [
    speed_tables.latency,
    board_tables.at_camera_rate,
    stream_tables.cameras_carried,
    stream_tables.each_stream,
    board_tables.heat_and_power,
    board_tables.compiler_estimates,
    accuracy_tables.accuracy,
    accuracy_tables.agreement,
    accuracy_tables.recall_by_size,
    drift_tables.drift,
    drift_tables.accuracy_kept,
]
STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}


def plain(text: str, style: str = "") -> Text:
    """Names from users' files stay text: neither markup nor escape sequences take effect."""
    return Text(tables.printable(text), style)


def print_table(console: Console, table: tables.Table) -> None:
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(table.header):
        justify: JustifyMethod = "left" if table.is_text(index) else "right"
        # Names and headings wrap, and a number is never split.
        widest = max(len(word) for text in (title, *(row[index] for row in table.rows)) for word in [*text.split(), ""])
        grid.add_column(
            plain(title), justify=justify, overflow="fold", min_width=None if table.is_text(index) else widest
        )
    for row in table.rows:
        grid.add_row(*map(plain, row))
    console.print()
    console.print(plain(table.title, "bold"))
    console.print(grid)
    if table.caption:
        console.print(plain(table.caption, "dim"))


def print_results(console: Console, results: Results, others: Iterable[Results] = ()) -> None:
    console.print()
    for line in notices(results, not is_on_target(results), others):
        console.print(plain(line, "bold yellow"), soft_wrap=True)
    for name, value in setup(results).items():
        console.print(plain(f"{name + ':':<9}{value}"), soft_wrap=True)
    if any(one.is_reference or one.drift for one in results.measurements):
        console.print(plain(tables.REFERENCE_MEANS, "dim"), soft_wrap=True)
    for table in tables.build(results, SHOWN):
        print_table(console, table)
    console.print()
    for line in cost_of_shrinking(results):
        console.print(plain(line, "bold yellow"), soft_wrap=True)
    for line in caveats(results):
        console.print(plain(line, "yellow"), soft_wrap=True)


def print_first_screen(console: Console, screen: FirstScreen) -> None:
    facts = screen.shipment.facts if screen.shipment else []
    width = max((len(fact.label) + 1 for fact in facts), default=0)
    lines = [
        *(plain(line, "bold yellow") for line in screen.notices),
        plain(f"{screen.headline} on {screen.device}", "bold green" if screen.shipment else "bold red"),
        *(plain(f"  {fact.label + ':':<{width}} {fact.value} ({fact.note})", "bold") for fact in facts),
        *(plain(f"  {line}") for line in screen.why),
        *(plain(f"  {line}", "yellow") for line in screen.warnings),
    ]
    console.print()
    for line in lines:
        console.print(line, soft_wrap=True)


def print_comparison(console: Console, comparison: Comparison) -> None:
    for line in gate.introduction(comparison):
        console.print(plain(line), soft_wrap=True)
    for table in gate.tables(comparison):
        print_table(console, table)
    console.print()
    for line in gate.reasons(comparison):
        console.print(plain(line), soft_wrap=True)
    console.print(plain(gate.headline(comparison), STYLES[comparison.verdict]), soft_wrap=True)

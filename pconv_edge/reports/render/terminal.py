"""Results in the terminal."""

import rich.box
import rich.table
from rich.console import Console, JustifyMethod
from rich.text import Text

from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.evidence import is_on_target
from pconv_edge.reports.content import board_tables, context, precision_tables, tables

SHOWN = [
    tables.latency,
    board_tables.at_camera_rate,
    board_tables.heat_and_power,
    board_tables.compiler_estimates,
    tables.accuracy,
    tables.agreement,
    tables.recall_by_size,
    tables.drift,
    precision_tables.accuracy_kept,
]


def plain(text: str, style: str = "") -> Text:
    """Names from users' files stay text: neither markup nor escape sequences take effect."""
    return Text(tables.printable(text), style)


def print_table(console: Console, table: tables.Table) -> None:
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(table.header):
        justify: JustifyMethod = "left" if table.is_text(index) else "right"
        grid.add_column(plain(title), justify=justify, overflow="fold", no_wrap=index == 0)
    for row in table.rows:
        grid.add_row(*map(plain, row))
    console.print()
    console.print(plain(table.title, "bold"))
    console.print(grid)
    if table.caption:
        console.print(plain(table.caption, "dim"))


def print_results(console: Console, results: Results) -> None:
    console.print()
    for line in context.notices(results, is_off_target=not is_on_target(results)):
        console.print(plain(line, "bold yellow"), soft_wrap=True)
    for name, value in context.facts(results).items():
        console.print(plain(f"{name + ':':<9}{value}"), soft_wrap=True)
    for table in tables.build(results, SHOWN):
        print_table(console, table)
    console.print()
    for line in context.caveats(results):
        console.print(plain(line, "yellow"), soft_wrap=True)

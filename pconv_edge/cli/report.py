from pathlib import Path
from typing import Annotated

import typer

from pconv_edge import api
from pconv_edge.cli import options
from pconv_edge.cli.output import console, say
from pconv_edge.reports.content.first_screen import first_screen
from pconv_edge.reports.render.terminal import print_first_screen


def report(
    context: typer.Context,
    results: Annotated[list[Path], typer.Argument(help="Results files, or output folders that hold some.")],
    out: options.NeededOut = None,
    budget: options.Budgets = None,
    false_alarm_rate: options.FalseAlarmRate = None,
    no_pictures: options.NoPictures = False,
    config: options.Config = None,
) -> None:
    """Say what to ship on each device: report.html, .md and .csv."""
    show_report(api.report(results, **options.given(context)))


def show_report(written: api.Report) -> None:
    for decision in written.decisions:
        print_first_screen(console, first_screen(decision))
    say(f"\nReport: {written.html}")

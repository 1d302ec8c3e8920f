from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from pconv_edge.benchmarks.results import Results
from pconv_edge.cli import options
from pconv_edge.cli.config import budgets_from
from pconv_edge.cli.output import say
from pconv_edge.decisions.freshness import load_current
from pconv_edge.decisions.recommendation import decide
from pconv_edge.errors import InputError
from pconv_edge.reports.advice import advise
from pconv_edge.reports.deployment import write_report


def report(
    results: Annotated[list[Path], typer.Argument(help="Results files, or output folders that hold some.")],
    out: options.Out,
    budget: options.Budgets = None,
    false_alarm_rate: options.FalseAlarmRate = None,
    no_pictures: options.NoPictures = False,
    config: options.Config = None,
) -> None:
    """Say what to ship on each device: report.html, .md and .csv."""
    budgets = budgets_from(config, budget)
    files = {file.resolve(): file for path in results for file in _results_in(path)}
    report_and_show(
        [load_current(file, out) for file in files.values()], out, budgets, false_alarm_rate, not no_pictures
    )


def report_and_show(
    all_results: Sequence[Results],
    folder: Path,
    budgets: Mapping[str, float],
    false_alarm_rate: float | None,
    with_pictures: bool,
) -> None:
    write_report(all_results, folder, budgets, false_alarm_rate, with_pictures)
    for advice in map(advise, decide(all_results, budgets)):  # with whole paths, unlike the report's
        say("")
        for line in advice.notices:
            say(line, "bold yellow")
        say(f"{advice.headline} on {advice.device}", "bold green" if advice.ships else "bold red")
        for line in advice.why + advice.warnings:
            say(f"  {line}")
    say(f"\nReport: {folder / 'report.html'}")


def _results_in(path: Path) -> list[Path]:
    """Those of every host, and those in the folders that `run` gives several checkpoints."""
    if not path.is_dir():
        return [path]
    found = sorted([*path.glob("results*.json"), *path.glob("*/results*.json")])
    if not found:
        raise InputError(f"There is no results.json in {path}. Run `pconv-edge bench` on it first.")
    return found

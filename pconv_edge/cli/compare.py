import argparse
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from pconv_edge import api
from pconv_edge.api.comparing import withdraw_verdict
from pconv_edge.benchmarks.timing.intervals import BOARD_DRIFT, SHARED_DRIFT
from pconv_edge.cli import options
from pconv_edge.cli.output import console, say, show_progress
from pconv_edge.decisions.gate.comparison import GROUPS
from pconv_edge.decisions.gate.live import SECONDS_PER_ARTIFACT
from pconv_edge.errors import InputError
from pconv_edge.remote.host import DEFAULT_FOLDER
from pconv_edge.reports.render.terminal import print_comparison

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
Tolerances = Annotated[
    list[str] | None,
    Option(metavar="[NAME=]SHARE", help="How much slower it may be; or, as in map50=2%, worse.  [default: 5%]"),
]
Only = Annotated[
    str | None, Option(metavar="LIST", help=f"What to compare, of {','.join(GROUPS)}. Budgets always count.")
]
TimeLimit = Annotated[
    str | None, Option(metavar="TIME", help=f"For all the timing.  [default: {SECONDS_PER_ARTIFACT}s an artifact]")
]
Drift = Annotated[
    str | None,
    Option(
        metavar="SHARE",
        help="How far the machine's speed may move between two results files.  "
        f"[default: {BOARD_DRIFT:.0%} on a board, else {SHARED_DRIFT:.0%}]",
    ),
]


class CompareCommand(TyperCommand):
    """Withdraws the verdict in --out before the arguments are checked, since any of them may end the run."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        early = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        for name in "--out", "--config":
            early.add_argument(name, type=Path)
        with suppress(argparse.ArgumentError, InputError):  # reported below
            given = early.parse_known_args(args)[0]
            if "--help" not in args:
                withdraw_verdict(given.out, given.config)
        return super().parse_args(ctx, args)


def compare(
    context: typer.Context,
    baseline: Annotated[
        Path, Argument(help="An artifact, an output folder, an export of Ultralytics', or a results file.")
    ],
    candidate: Annotated[Path, Argument(help="A results file if the baseline is one, or else any of the others.")],
    data: options.Data = None,
    tolerance: Tolerances = None,
    budget: options.Budgets = None,
    only: Only = None,
    time_limit: TimeLimit = None,
    drift: Drift = None,
    threads: options.Threads = None,
    device: options.Device = None,
    conf: options.Conf = options.BENCH.conf,
    tile: Annotated[bool, typer.Option("--tile", help="Run both sides on tiles of large frames.")] = False,
    host: Annotated[list[str] | None, Option(metavar="NAME", help="Measure on this SSH host, not here.")] = None,
    host_folder: options.HostFolder = DEFAULT_FOLDER,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write compare.md, .xml (JUnit) and .json here.")] = None,
    config: options.Config = None,
) -> None:
    """Gate a change: pass (exit 0), fail (1) or inconclusive (3).

    Two folders are timed side by side. Of two results files, it compares what they hold.
    """
    with show_progress() as progress:
        comparison = api.compare(baseline, candidate, progress=progress, **options.given(context))
    print_comparison(console, comparison)
    if comparison.files:
        say(f"Written: {', '.join(map(str, comparison.files))}")
    raise typer.Exit(EXIT_CODES[comparison.verdict])

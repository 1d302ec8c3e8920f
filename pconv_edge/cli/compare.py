import argparse
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.benchmarks.timing.intervals import BOARD_DRIFT, SHARED_DRIFT
from pconv_edge.cli import options
from pconv_edge.cli.config import budgets_from, out_in_config, parse_share, read_config, tolerances_from
from pconv_edge.cli.output import console, say, show_progress
from pconv_edge.data.dataset import load_dataset
from pconv_edge.decisions.gate.comparison import GROUPS, GateSettings
from pconv_edge.decisions.gate.live import SECONDS_PER_ARTIFACT, compare_folders
from pconv_edge.decisions.gate.stored import compare_files
from pconv_edge.errors import InputError
from pconv_edge.remote.host import DEFAULT_FOLDER, Host, compare_on_host
from pconv_edge.reports.gate import check_can_write_comparison, print_comparison, withdraw_comparison, write_comparison
from pconv_edge.runtimes.output_folder import OutputFolder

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
            out = given.out or out_in_config(given.config)
            if out and "--help" not in args:
                withdraw_comparison(out)
        return super().parse_args(ctx, args)


def compare(
    baseline: Annotated[Path, Argument(help="An artifact's folder, an output folder, or a results file.")],
    candidate: Annotated[Path, Argument(help="A folder if the baseline is one, or else a results file.")],
    data: options.Data = None,
    tolerance: Tolerances = None,
    budget: options.Budgets = None,
    only: Only = None,
    time_limit: TimeLimit = None,
    drift: Drift = None,
    threads: options.Threads = None,
    device: options.Device = None,
    conf: options.Conf = options.BENCH.conf,
    host: Annotated[list[str] | None, Option(metavar="NAME", help="Measure on this SSH host, not here.")] = None,
    host_folder: options.HostFolder = DEFAULT_FOLDER,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write compare.md, .xml (JUnit) and .json here.")] = None,
    config: options.Config = None,
) -> None:
    """Gate a change: pass (exit 0), fail (1) or inconclusive (3).

    Two folders are timed side by side. Of two results files, it compares what they hold.
    """
    chosen = GROUPS if only is None else options.parse_choices("--only", only, GROUPS)
    settings = GateSettings(
        budgets=budgets_from(config, budget),
        tolerances=tolerances_from(config, tolerance),
        groups=tuple(group for group in GROUPS if group in chosen),
        drift=None if drift is None else parse_share(drift, "--drift"),
        time_limit_s=None if time_limit is None else options.parse_time("--time-limit", time_limit),
        bench=BenchSettings(threads=threads, conf=conf, devices=options.parse_devices(device)),
    )
    for path in baseline, candidate:
        if not path.exists():
            raise InputError(f"There is nothing at {path}. Give two folders that export wrote, or two results files.")
    if baseline.is_dir() != candidate.is_dir():
        raise InputError("Give two folders, to time them side by side, or two results files; not one of each.")
    if out:
        check_can_write_comparison(out)  # before the long work

    if not baseline.is_dir():
        for_folders: dict[str, object] = {
            "data": data,
            "threads": threads,
            "device": device,
            "host": host,
            "time_limit": time_limit,
        }
        for_folders["conf"] = None if conf == options.BENCH.conf else conf
        for name in {name for name, value in for_folders.items() if value} - read_config(config).options.keys():
            option = f"--{name.replace('_', '-')}"
            raise InputError(f"Results files are already measured, so {option} has nothing to do. Give two folders.")
        comparison = compare_files(baseline, candidate, settings)
    elif host and len(host) > 1:
        raise InputError("One comparison runs on one host. Give --host once, and run it again for the next.")
    else:
        dataset = load_dataset(data) if data else None
        job = OutputFolder(baseline), OutputFolder(candidate), dataset, settings
        with show_progress() as progress:
            if dataset:
                progress.note(f"{data}: {dataset.found}")
            if host:
                comparison = compare_on_host(Host(host[0], host_folder), *job, progress)
            else:
                comparison = compare_folders(*job, progress)

    print_comparison(console, comparison)
    if out:
        say(f"Written: {', '.join(map(str, write_comparison(comparison, out)))}")
    raise typer.Exit(EXIT_CODES[comparison.verdict])

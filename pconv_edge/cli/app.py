"""The entry point."""

import io
import os
import sys
import threading
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pconv_edge import packages
from pconv_edge.cli.bench import bench
from pconv_edge.cli.build_engine import build_engine
from pconv_edge.cli.bundle import bundle
from pconv_edge.cli.compare import CompareCommand, compare
from pconv_edge.cli.demo import demo
from pconv_edge.cli.doctor import doctor
from pconv_edge.cli.export import export
from pconv_edge.cli.inspect import inspect
from pconv_edge.cli.output import print_error
from pconv_edge.cli.predict import predict
from pconv_edge.cli.report import report
from pconv_edge.cli.run import run
from pconv_edge.cli.setup_rknn import setup_rknn
from pconv_edge.cli.sweep import sweep
from pconv_edge.errors import IncompleteError, PconvEdgeError, explaining_os_errors
from pconv_edge.runtimes.scheduler import READER
from pconv_edge.sharing import without_passwords


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Where `predict` was left out, the error would quote a camera's URL."""
        return super().resolve_command(ctx, [without_passwords(args[0]), *args[1:]])


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
COMMANDS = demo, run, export, bench, compare, report, predict, bundle, build_engine, inspect, sweep, doctor, setup_rknn
for command in COMMANDS:
    app.command(cls=CompareCommand if command is compare else None)(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(packages.PROJECT, packages.own_version())
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Put infrared small-target detectors on edge hardware, and measure what that costs."""


def main() -> None:
    try:
        _run_command()
    except SystemExit as ending:
        # A reader that returns from OpenCV while Python shuts down would abort the process.
        if isinstance(ending.code, int) and any(thread.name == READER for thread in threading.enumerate()):
            os._exit(ending.code)
        raise


def _run_command() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log in another encoding may have no × or Chinese
        sys.stdout.reconfigure(errors="replace")
    try:
        with explaining_os_errors():
            app(prog_name=packages.PROJECT)
    except PconvEdgeError as error:
        for failure in error.failures if isinstance(error, IncompleteError) else [error]:
            print_error(str(failure))
        sys.exit(error.exit_code)

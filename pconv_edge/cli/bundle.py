import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.cli import options
from pconv_edge.cli.output import say, show_progress
from pconv_edge.data.dataset import load_dataset
from pconv_edge.errors import InputError
from pconv_edge.export.targets import find_target, targets
from pconv_edge.remote.bundle import write_bundle


def bundle(
    folder: options.Folder,
    target: Annotated[str, typer.Option(metavar="BOARD", help=f"One of {', '.join(targets())}.")],
    data: options.Data = None,
    python: Annotated[
        str | None, typer.Option(metavar="3.N", help="The board's Python.  [default: the target's]")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: DIR/bundle-BOARD.tar]")] = None,
) -> None:
    """Pack everything that a board with no network needs."""
    board = find_target(target).board
    if board is None:
        raise InputError(
            f"The runner cannot run on {target}. Copy the artifacts, and use the command that export shows."
        )
    if python:
        if not re.fullmatch(r"3\.[1-9]\d", python):
            raise InputError(f"--python takes a version from 3.10 on, such as 3.13; not {python!r}.")
        board = board.model_copy(update={"python": python})
    path = out or folder / f"bundle-{target.strip().lower()}.tar"
    with show_progress() as progress:
        top = write_bundle(path, OutputFolder(folder), load_dataset(data) if data else None, board, progress)
    say(f"Bundle: {path} ({path.stat().st_size / 1e6:.0f} MB)")
    say(f"On the board: tar xf {shlex.quote(path.name)} && {top}/run.sh")

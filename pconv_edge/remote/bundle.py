"""One archive with everything that a board without a network needs."""

import io
import shlex
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pconv_edge import packages
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.data.dataset import Dataset
from pconv_edge.errors import InputError
from pconv_edge.packages import Board
from pconv_edge.progress import Progress
from pconv_edge.remote.payload import (
    Files,
    below,
    content_of,
    dataset_files,
    hashes_of,
    output_files,
    runner_files,
)
from pconv_edge.storage import check_replaceable, has_mark, hash_values, replacing

SCRIPT = """#!/bin/sh
# Measures the artifacts on this board. Options go to `pconv-edge bench`. It needs no root and no network.
set -eu
cd "$(dirname "$0")"
python="${{PYTHON:-python3}}"
here="$("$python" -c 'import platform, sys; print("Python %d.%d on" % sys.version_info[:2], platform.machine())')"
if [ "$here" != "Python {python} on {machine}" ]; then
  echo "This bundle is for Python {python} on {machine}, not $here. Change its --target or --python." >&2
  exit 2
fi
if [ ! -e packages/complete ]; then
  echo "Unpacking the packages, once." >&2
  rm -rf packages
  for wheel in wheels/*.whl; do "$python" -m zipfile -e "$wheel" packages; done
  touch packages/complete
fi
export PYTHONPATH="$PWD/runner:$PWD/packages" XDG_CACHE_HOME="$PWD/cache"
exec "$python" -m pconv_edge bench {arguments} --out results.json "$@"
"""


def write_bundle(path: Path, out: OutputFolder, dataset: Dataset | None, board: Board, progress: Progress) -> str:
    """Gives the folder that it unpacks to, which is named for its content so that two bundles never mix."""
    check_replaceable(path, _is_bundle)
    outputs, engines = output_files(out)
    frames, data = dataset_files(dataset) if dataset else ({}, None)
    folder = f"out/{out.root.resolve().name}"
    arguments = shlex.join([folder, *(["--data", f"data/{data}"] if data else [])])
    script = SCRIPT.format(python=board.python, machine=board.machine, arguments=arguments)
    files = (
        below("runner", runner_files()) | below(folder, outputs) | below("data", frames) | {"run.sh": script.encode()}
    )

    wanted = packages.requirements() + [one for engine in engines for one in packages.requirements(engine.extra)]
    with tempfile.TemporaryDirectory() as scratch, replacing(path) as archive:
        progress.update(f"Downloading the wheels for Python {board.python} on {board.machine}")
        files |= {f"wheels/{wheel.name}": wheel for wheel in _download(wanted, board, Path(scratch))}
        top = f"pconv-edge-{hash_values(hashes_of(files))[:8]}"
        _write_tar(archive, below(top, files), progress)
    return top


def _is_bundle(path: Path) -> bool:
    """A tar file starts with its first member's name."""
    return path.is_file() and has_mark(path, b"/runner/pconv_edge/") and has_mark(path, b"ustar")


def _download(wanted: list[str], board: Board, folder: Path) -> list[Path]:
    """pip judges conditional requirements by this machine, so those that only the board has are added here."""
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, board.glibc + 1))]
    command = [sys.executable, "-m", "pip", "download", "--dest", str(folder), "--only-binary=:all:"]
    command += ["--python-version", board.python, *(f"--platform={tag}_{board.machine}" for tag in tags)]
    there = {"python_version": board.python, "python_full_version": f"{board.python}.0", "extra": ""}
    there |= {"platform_machine": board.machine, "sys_platform": "linux", "platform_system": "Linux"}
    pins = folder / "pins.txt"
    pins.write_text("\n".join(board.pins))
    while wanted:
        done = subprocess.run([*command, "--constraint", str(pins), *wanted], capture_output=True, text=True)
        if done.returncode:
            problem = ["", *done.stderr.strip().splitlines()][-1]
            raise InputError(f"pip cannot get the wheels for Python {board.python} on {board.machine}: {problem}")
        described = [_describe(wheel) for wheel in folder.glob("*.whl")]
        present = {canonicalize_name(one.name) for one in described}
        wanted = [
            f"{needed.name}{needed.specifier}"
            for one in described
            for needed in map(Requirement, one.requires or [])
            if canonicalize_name(needed.name) not in present and needed.marker and needed.marker.evaluate(there)
        ]
    return sorted(folder.glob("*.whl"))


def _describe(wheel: Path) -> metadata.Distribution:
    [folder] = [one for one in zipfile.Path(wheel).iterdir() if one.name.endswith(".dist-info")]
    return metadata.PathDistribution(folder)


def _write_tar(file: io.BufferedWriter, files: Files, progress: Progress) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:  # wheels and frames are compressed already
        for name in progress.track("Packing", list(files)):
            content = content_of(files[name])
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if name.endswith("/run.sh") else 0o644
            archive.addfile(entry, io.BytesIO(content))

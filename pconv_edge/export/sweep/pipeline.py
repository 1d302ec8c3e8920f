"""Provide the layers that `sweep` times: reuse those in the folder, or build them if this machine can."""

from contextlib import suppress
from pathlib import Path

from pconv_edge import packages
from pconv_edge.artifacts.sweep_folder import SWEPT_LAYERS, LayerShape, SweptLayers
from pconv_edge.errors import InputError
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.jobs import SweepJob
from pconv_edge.progress import Progress
from pconv_edge.runtimes.engines import ENGINES
from pconv_edge.storage import check_hashes, hash_own_code, hash_values
from pconv_edge.worker import run_isolated

KINDS = ("masked", "depthwise", "two-3x3", "padded")


def provide_layers(name: str, shape: LayerShape, kinds: tuple[str, ...], out: Path, progress: Progress) -> SweptLayers:
    """Raises InputError if this format cannot be swept here."""
    packages.require(f"run {name}", ENGINES[name].why_missing())
    folder = out / name
    key = hash_values(shape, sorted(kinds), hash_own_code())  # no tool versions: a board has none to compare
    with suppress(InputError):
        built = SweptLayers.read(folder / SWEPT_LAYERS)
        check_hashes(folder, built.files)
        if built.key == key:
            return built
    if FORMATS[name].why_missing():
        raise InputError(
            f"Cannot build {name} layers on this machine. Run the same sweep where `export` works, and copy {out} here."
        )
    progress.update(f"{name}: loading torch")
    return run_isolated(SweepJob(name, shape, kinds, key, folder), progress, out / "logs" / f"{name}.log")

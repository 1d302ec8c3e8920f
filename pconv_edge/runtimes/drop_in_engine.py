"""A TensorRT drop-in's .engine file, which can be built only on the GPU that will run it."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.tensorrt_files import DEEPSTREAM_ENGINE, DEEPSTREAM_MODEL, ENGINE, ENGINE_HEADER
from pconv_edge.errors import InputError
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector
from pconv_edge.storage import write_atomically

if TYPE_CHECKING:
    from pconv_edge.runtimes.engines.tensorrt_engine import TensorRtEngine


def write_drop_in_engine(artifact: Path, manifest: Manifest, for_deepstream: bool, progress: Progress) -> Path:
    """The one for Ultralytics holds the very plan that `bench` and Detector run on this board."""
    if ENGINE_HEADER not in manifest.files:
        raise InputError(
            f"{artifact} is {manifest.name}. Export with --formats tensorrt --drop-in, and give one of those."
        )
    progress.update("Building the engine, which may take minutes")
    manifest.check_files(artifact)
    source = manifest.model_copy(update={"model_file": DEEPSTREAM_MODEL}) if for_deepstream else manifest
    with Detector(artifact, source) as detector:
        plan = cast("TensorRtEngine", detector.engine).plan()
    path, header = (DEEPSTREAM_ENGINE, b"") if for_deepstream else (ENGINE, (artifact / ENGINE_HEADER).read_bytes())
    write_atomically(artifact / path, header + plan)
    return artifact / path

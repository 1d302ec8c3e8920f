from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.cli.output import say, show_progress
from pconv_edge.runtimes.drop_in_engine import write_drop_in_engine
from pconv_edge.runtimes.engines import ENGINES
from pconv_edge.worker import run_isolated


def build_engine(
    artifact: Annotated[Path, typer.Argument(help="A TensorRT drop-in, such as out/artifacts/tensorrt-fp16-dropin.")],
    deepstream: Annotated[bool, typer.Option("--deepstream", help="Build DeepStream's engine instead.")] = False,
) -> None:
    """On the board, build the model.engine that Ultralytics' YOLO(...) opens."""
    job = partial(write_drop_in_engine, artifact, read_manifest(artifact), deepstream)
    with show_progress() as progress:
        path = run_isolated(job, progress, silence_limit_s=ENGINES["tensorrt"].longest_load_s)
    say(f"Engine: {path}")

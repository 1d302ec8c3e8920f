import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from pconv_edge.cli import options
from pconv_edge.cli.output import show_progress
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import count_by_ending, write_png
from pconv_edge.data.sources import find_sources, frames_of
from pconv_edge.errors import naming
from pconv_edge.reports.render.drawing import draw as draw_boxes
from pconv_edge.runtimes.detector import DEFAULT_CONF, DEFAULT_IOU, Detector


def predict(
    artifact: Annotated[Path, typer.Argument(help="An artifact's folder, such as out/artifacts/onnx-fp32.")],
    sources: Annotated[list[Path], typer.Argument(help="Images, folders of images, or videos.")],
    conf: options.Conf = DEFAULT_CONF,
    iou: Annotated[float, typer.Option(min=0, max=1, metavar="IOU", help="The overlap that NMS allows.")] = DEFAULT_IOU,
    threads: options.Threads = None,
    device: Annotated[
        str | None, typer.Option(metavar="D", help="As for bench.  [default: the engine's first]")
    ] = None,
    draw: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save each frame with its boxes.")] = None,
) -> None:
    """Print each frame's detections as a line of JSON."""
    files, passed_over = find_sources(sources)
    detector = Detector.for_files(artifact, threads, conf, iou, device)
    shared_folder = os.path.commonpath([file.resolve().parent for file in files])
    with show_progress() as progress:
        if passed_over:
            progress.note(
                f"Passing over files that are not images: {count_by_ending(passed_over)}. "
                "A video is read only if it is named itself."
            )
        for done, file in enumerate(files):
            for number, frame in frames_of(file):
                # Lines on a terminal are progress enough, and a bar would run through them.
                if sys.stderr.isatty() and not sys.stdout.isatty():
                    progress.update("Predicting", done, len(files))
                with naming(file):
                    frame = detector.manifest.input.in_8_bits(frame)
                    found = detector(frame)
                line = {"source": str(file), "frame": number or 0, "detections": _rows(found, detector.class_names)}
                print(json.dumps(line), flush=True)
                if draw:
                    name = file.resolve().relative_to(shared_folder)
                    ending = ".boxes.png" if number is None else f".{number:06}.boxes.png"
                    write_png(draw / f"{name}{ending}", draw_boxes(frame, found, detector.class_names))


def _rows(found: Detections, class_names: list[str]) -> list[dict[str, object]]:
    return [
        {"box": [round(edge, 2) for edge in box], "score": round(score, 4), "class": label, "name": class_names[label]}
        for box, score, label in zip(found.boxes.tolist(), found.scores.tolist(), found.classes.tolist(), strict=True)
    ]

import json
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pconv_edge import api
from pconv_edge.cli import options
from pconv_edge.cli.output import show_progress
from pconv_edge.data.streams.raw import PIXEL_FORMATS
from pconv_edge.runtimes.detector import DEFAULT_CONF, DEFAULT_IOU

ENDINGS = [signal.SIGINT, signal.SIGTERM]  # a service is stopped as cleanly as by Ctrl-C
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
    ENDINGS.append(signal.SIGHUP)

Sources = Annotated[
    list[str],
    Argument(
        help="Images, folders of images or videos; a camera's number or device, a URL, a GStreamer pipeline, "
        "or - for raw frames on standard input.",
    ),
]
Tile = Annotated[bool, Option("--tile", help="Cut a large frame into overlapping tiles, and do not shrink it.")]
Scale = Annotated[
    str | None,
    Option(metavar="HOW", help="Scale 16-bit frames by LO:HI, minmax or percentile.  [default: the artifact's]"),
]
Detectors = Annotated[
    int | None,
    Option(metavar="N", help="How many frames to work on at once. They share --threads.  [default: by the sources]"),
]
FrameSize = Annotated[
    str | None, Option(metavar="HxW", help="Height and width of the frames on standard input, or to ask a camera for.")
]
PixelFormat = Annotated[
    str | None, Option(metavar="NAME", help=f"Of the frames on standard input: {', '.join(PIXEL_FORMATS)}.")
]
NoDrop = Annotated[bool, Option("--no-drop", help="Answer every frame of a live source, as for a piped recording.")]
Draw = Annotated[
    Path | None, Option(metavar="PATH", help="Also save each frame with its boxes: in a folder, or as an .mp4 video.")
]


def predict(
    context: typer.Context,
    artifact: Annotated[Path, Argument(help="An artifact's folder, such as out/artifacts/onnx-fp32.")],
    sources: Sources,
    conf: options.Conf = DEFAULT_CONF,
    iou: Annotated[float, Option(min=0, max=1, metavar="IOU", help="The overlap that NMS allows.")] = DEFAULT_IOU,
    tile: Tile = False,
    scale: Scale = None,
    threads: options.Threads = None,
    detectors: Detectors = None,
    device: Annotated[str | None, Option(metavar="D", help="As for bench.  [default: the engine's first]")] = None,
    frame_size: FrameSize = None,
    pixel_format: PixelFormat = None,
    no_drop: NoDrop = False,
    draw: Draw = None,
) -> None:
    """Print each frame's detections as a line of JSON."""
    for ending in ENDINGS:
        signal.signal(ending, _end_once)
    # Lines on a terminal are progress enough, and a bar would run through them.
    with (
        show_progress(only_notes=sys.stdout.isatty() or not sys.stderr.isatty()) as progress,
        closing(api.predict(artifact, sources, progress=progress, **options.given(context))) as predictions,
    ):
        for prediction in predictions:
            print(f"{json.dumps(_line(prediction))}\n", end="", flush=True)  # in one piece, which Ctrl-C cannot split


def _end_once(*_: object) -> None:
    """A second signal, such as `timeout` sends, would cut the ending short and lose the video."""
    for ending in ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    raise KeyboardInterrupt


def _line(prediction: api.Prediction) -> dict[str, object]:
    found, names = prediction.detections, prediction.class_names
    rows = zip(found.boxes.tolist(), found.scores.tolist(), found.classes.tolist(), strict=True)
    return {
        "source": prediction.source,
        "frame": prediction.frame,
        "capture_time": round(prediction.capture_time, 4),
        "latency_ms": round(prediction.latency_ms, 2),
        "dropped": prediction.dropped,
        "clipped": found.clipped,
        "detections": [
            {"box": [round(edge, 2) for edge in box], "score": round(score, 4), "class": label, "name": names[label]}
            for box, score, label in rows
        ],
    }

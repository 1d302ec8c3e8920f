"""One side of a race. As a program, it prints a line at its first detections, and then those of every frame.

    runner.py SIDE MODEL HEIGHT WIDTH COLOUR SETUP CONF FRAME...

It imports only what its own side needs, since its start-up time and memory are measured too.
"""

import json
import os
import runpy
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import cv2

Detect = Callable[[Any], Any]  # a frame to the side's own result
Rows = Callable[[Any], list[list[float]]]  # that result as x1, y1, x2, y2, score, class


def ours(model: str, conf: float, tile: bool) -> tuple[Detect, Rows]:
    from pconv_edge import Detector

    def rows(found: Any) -> list[list[float]]:
        columns = found.boxes.tolist(), found.scores.tolist(), found.classes.tolist()
        return [[*box, score, label] for box, score, label in zip(*columns, strict=True)]

    return Detector.load(model, conf=conf, tile=tile), rows


def level_the_field(force_fp32: bool) -> None:
    from ultralytics.nn.backends import litert

    litert.NUM_THREADS = os.cpu_count()  # it would leave one core idle
    if force_fp32:
        import openvino

        core = openvino.Core()
        core.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        mock.patch.object(openvino, "Core", return_value=core).start()


def peer(model: str, size: tuple[int, int], setup: str, conf: float, force_fp32: bool) -> tuple[Detect, Rows]:
    from ultralytics import YOLO

    if setup:
        sys.path.insert(0, str(Path(setup).parent))
        runpy.run_path(setup)
    level_the_field(force_fp32 and model.endswith("_openvino_model"))
    yolo = YOLO(model, task="detect")
    return (
        lambda frame: yolo.predict(frame, imgsz=size, conf=conf, rect=False, verbose=False),
        lambda results: results[0].boxes.data.tolist(),
    )


def sahi(model: str, size: tuple[int, int], conf: float) -> tuple[Detect, Rows]:
    """Only the tiles: by default it would also run the shrunk frame."""
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    loaded = AutoDetectionModel.from_pretrained(
        "ultralytics", model, confidence_threshold=conf, device="cpu", image_size=max(size), task="detect"
    )
    return (
        lambda frame: get_sliced_prediction(frame, loaded, *size, perform_standard_pred=False, verbose=0),
        lambda result: [
            [*map(float, one.bbox.to_xyxy()), float(one.score.value), one.category.id]
            for one in result.object_prediction_list
        ],
    )


def load(side: str, model: str, size: tuple[int, int], setup: str, conf: float) -> tuple[Detect, Rows]:
    if side.startswith("ours"):
        return ours(model, conf, tile=side == "ours-tiled")
    return sahi(model, size, conf) if side == "sahi" else peer(model, size, setup, conf, force_fp32=side == "peer")


def read_frames(colour: str, paths: Sequence[str]) -> list[Any]:
    """`colour` is "gray", "colour", or "gray3" for a three-channel peer that must see what a --gray artifact sees."""
    frames: list[Any] = [cv2.imread(path) for path in paths]
    if colour == "colour":
        return frames
    grays = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames]
    return [cv2.merge([gray] * 3) if colour == "gray3" else gray[..., None] for gray in grays]


def main(side: str, model: str, height: str, width: str, colour: str, setup: str, conf: str, *paths: str) -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    frames = read_frames(colour, paths)
    detect, rows = load(side, model, (int(height), int(width)), setup, float(conf))
    detect(frames[0])
    print("ready", file=answers)
    print(json.dumps([rows(detect(frame)) for frame in frames]), file=answers)
    sys.stdin.read()  # its memory is read while it waits


if __name__ == "__main__":
    main(*sys.argv[1:])

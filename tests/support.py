"""Helpers that several test files share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import pytest

from pconv_edge.artifacts.head import Head, Level, LevelOutputs
from pconv_edge.artifacts.manifest import MANIFEST, InputSpec, Manifest, Source
from pconv_edge.data.detections import Detections, Targets
from pconv_edge.data.frames import write_png
from pconv_edge.storage import hash_file

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT.parent / "shared" / "fixtures"
needs_fixtures = pytest.mark.skipif(not FIXTURES.is_dir(), reason="../shared/fixtures is not there")

RELEASED = ROOT / "tests" / "released" / "version-1"
WORSE = {"gain": 0.4, "offset": -99.0}  # a spot artifact that finds only spots of 255

BRIEF = ("--processes", "1", "--samples", "12")
FP32 = ("--precisions", "fp32")
FORMATS = ("onnx", "openvino", "tflite")


def cli(*arguments, expect=0, cwd=None, hide=(), env=None, program=None):
    """Run the real command. Modules in `hide` look uninstalled to it."""
    command = [program or Path(sys.executable).with_name("pconv-edge")]
    if hide:
        start = f"import sys; sys.modules.update(dict.fromkeys({list(hide)})); import pconv_edge.__main__"
        command = [sys.executable, "-c", start]
    done = subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=os.environ | (env or {})
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def targets(*rows):
    """From rows of x1, y1, x2, y2, class."""
    table = np.array(rows, np.float32).reshape(-1, 5)
    return Targets(table[:, :4], table[:, 4].astype(np.int64))


def detections(*rows):
    """From rows of x1, y1, x2, y2, score, class."""
    table = np.array(sorted(rows, key=lambda row: -row[4]), np.float32).reshape(-1, 6)
    return Detections(table[:, :4], table[:, 5].astype(np.int64), table[:, 4])


def assert_same_detections(found, expected, conf, pixels=0.5, score=0.01):
    """Each has the other's detections, except those so near the threshold that they may fall on either side."""
    for first, second in (found, expected), (expected, found):
        for box, value, label in zip(first.boxes, first.scores, first.classes, strict=True):
            alike = (np.abs(second.boxes - box).max(axis=1) <= pixels) & (np.abs(second.scores - value) <= score)
            assert (alike & (second.classes == label)).any() or value <= conf + score, (box, value, label)


def write_spot_artifact(folder, name="spot", gain=0.15686275, offset=-30.0, ballast=1, **fields):
    """A real 64×64 ONNX artifact that reports each 8×8 cell with a pixel above 191, as a box the size of the cell.

    `ballast` is how many needless times it goes over the frame.
    """
    needless = "".join(f"x{n + 1} = MaxPool <kernel_shape = [1,1]> (x{n})\n" for n in range(ballast))
    text = """
        <ir_version: 8, opset_import: ["" : 17]>
        spots (uint8[1,64,64,1] image) => (float[1,8,8,1] scores, float[1,8,8,4] boxes)
        <float gain = {0}, float offset = {0}, float[4] zeros = {0,0,0,0}, float half = {0.5}> {
            pixels = Cast <to = 1> (image)
            x0 = Transpose <perm = [0,3,1,2]> (pixels)
            BALLAST
            pooled = MaxPool <kernel_shape = [8,8], strides = [8,8]> (planes)
            peaks = Transpose <perm = [0,2,3,1]> (pooled)
            scaled = Mul (peaks, gain)
            scores = Add (scaled, offset)
            nothing = Mul (peaks, zeros)
            boxes = Add (nothing, half)
        }"""
    model = onnx.parser.parse_model(text.replace("BALLAST", f"{needless}planes = Identity (x{ballast})"))
    for stored, value in zip(model.graph.initializer, (gain, offset), strict=False):
        stored.float_data[0] = value
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    manifest = Manifest(
        format="onnx",
        precision="fp32",
        source=Source(name=f"{name}.pt", sha256="0" * 64, saved_by_ultralytics=None, rebuilt=[]),
        classes=[name],
        input=InputSpec(height=64, width=64, colour="gray"),
        output=Head(levels=[Level(stride=8, scores="scores", boxes="boxes")], box_bins=1, nms_free=False),
        tools={},
        key="spot",
        model_file="model.onnx",
        files={"model.onnx": hash_file(folder / "model.onnx")},
    )
    Manifest(**dict(manifest) | fields).write(folder / MANIFEST)
    return folder


def shifted(levels, by):
    return [LevelOutputs(level.scores + by, level.boxes + by) for level in levels]


def spot_frame(*cells):
    frame = np.zeros((64, 64), np.uint8)
    for row, column in cells:
        frame[8 * row + 4, 8 * column + 4] = 255
    return frame


def write_sky(folder, frames=40):
    """One target in each frame. The spot artifact finds four in five, and a WORSE one finds one in five."""
    (folder / "labels" / "val").mkdir(parents=True)
    for index in range(frames):
        row, column = 1 + index % 3, 4 + index % 4
        frame = spot_frame((row, column)) // 255 * [255, 220, 220, 220, 140][index % 5]
        frame[0, 0] = index
        write_png(folder / "images" / "val" / f"{index:02}.png", frame)
        (folder / "labels" / "val" / f"{index:02}.txt").write_text(
            f"0 {(column + 0.5) / 8} {(row + 0.5) / 8} .125 .125"
        )
    (folder / "data.yaml").write_text("val: images/val\nnames: [spot]\n")
    return folder / "data.yaml"


def write_spot_dataset(folder):
    """Three frames: a target that is found, a target too dim to find, and a false alarm with no label file."""
    (folder / "labels" / "val").mkdir(parents=True)
    for name, frame in ("found", spot_frame((1, 1))), ("missed", spot_frame()), ("alarm", spot_frame((5, 2))):
        write_png(folder / "images" / "val" / f"{name}.png", frame)
        if name != "alarm":
            (folder / "labels" / "val" / f"{name}.txt").write_text("0 0.1875 0.1875 0.125 0.125\n")
    (folder / "data.yaml").write_text("val: images/val\nnames:\n  0: spot\n")
    return folder / "data.yaml"

"""Read an engine's outputs, for each kind of head."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconv_edge.artifacts.head import HeadKind, LevelOutputs
from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.data.detections import Detections
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.runtimes.box_branch import boxes_at, read_box_branches
from pconv_edge.runtimes.engines import Tensors
from pconv_edge.runtimes.postprocess import corners_of, decode, rows_as_detections, select

ZERO_SCORE_LOGIT = -104  # below it, a float32 score is exactly 0

RawHead = list[LevelOutputs[NDArray[np.float32]]]  # H×W×C maps
# All that an artifact gives for one frame. A decoded head gives a box and a score for each grid cell and class in
# turn; or, if it is NMS-free, for the best of those.
HeadOutputs = RawHead | Detections


class RawReader:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._manifest, self._head = manifest, manifest.output
        self._box_branches = read_box_branches(folder / name) if (name := self._head.box_branch) else []

    def detections(self, outputs: Tensors, conf: float, iou: float) -> Detections:
        head, maps = self._head, self._maps(outputs)
        scores = [head.as_floats(level.scores, maps[level.scores]) for level in head.levels]
        _check_scores(scores, [maps[level.scores] for level in head.levels], ZERO_SCORE_LOGIT)
        return decode(scores, partial(self._boxes_at, maps), head, conf, iou)

    def everything(self, outputs: Tensors) -> RawHead:
        """At every grid cell, even if the artifact is sparse."""
        maps, levels = self._maps(outputs), []
        for index, level in enumerate(self._head.levels):
            height, width, _ = maps[level.scores].shape
            boxes = self._boxes_at(maps, index, np.arange(height * width))
            scores = self._head.as_floats(level.scores, maps[level.scores].copy())
            levels.append(LevelOutputs(scores, boxes.reshape(height, width, -1)))
        return levels

    def check_shapes(self, outputs: Tensors) -> None:
        """A wrong stride, class count or number of bins would move or misname boxes without any error."""
        size, head, maps = self._manifest.input, self._head, self._maps(outputs)
        for index, level in enumerate(head.levels):
            rows, columns, classes = maps[level.scores].shape
            box_values = maps[level.boxes].shape[2]
            if head.kind is HeadKind.raw_sparse:
                box_values = len(self._box_branches[index][-1].bias)
            if (rows * level.stride, columns * level.stride) != (size.height, size.width):
                raise _misfit(
                    f"a stride of {level.stride}", f"{rows}×{columns} grid cells for {size.height}×{size.width}"
                )
            if classes != len(self._manifest.classes):
                raise _misfit(f"{len(self._manifest.classes)} classes", f"scores for {classes}")
            if box_values != 4 * head.box_bins:
                raise _misfit(f"`box_bins` of {head.box_bins}", f"{box_values} values for a box's four sides")

    def _maps(self, outputs: Tensors) -> Tensors:
        """H×W×C views."""
        order = (1, 2, 0) if self._head.layout == "NCHW" else (0, 1, 2)
        return {name: output[0].transpose(order) for name, output in outputs.items()}

    def _boxes_at(self, maps: Tensors, level: int, cells: NDArray[np.intp]) -> NDArray[np.float32]:
        head = self._head
        name = head.levels[level].boxes
        if head.kind is HeadKind.raw_sparse:
            return boxes_at(self._box_branches[level], maps[name], cells, partial(head.as_floats, name))
        return head.as_floats(name, maps[name][np.divmod(cells, maps[name].shape[1])])


class DecodedReader:
    def __init__(self, manifest: Manifest) -> None:
        assert manifest.output.decoded
        self._name, self._nms_free = manifest.output.decoded.name, manifest.output.nms_free
        self._class_count = len(manifest.classes)
        in_pixels = manifest.output.decoded.box_unit == "pixels"
        self._to_pixels = np.array([1] * 4 if in_pixels else manifest.spec.input_size[::-1] * 2, np.float32)

    def detections(self, outputs: Tensors, conf: float, iou: float) -> Detections:
        table = self._table(outputs)
        # Scores of zero prove nothing: a sigmoid rounds to that on an empty sky, and NMS pads its rows with it.
        _check_scores([table], [np.ones(1) if self._nms_free else table], -math.inf)
        return self._in_pixels(select(table, self._nms_free, conf, iou))

    def everything(self, outputs: Tensors) -> Detections:
        table = self._table(outputs).copy()
        if self._nms_free:
            return self._in_pixels(rows_as_detections(table))
        return self._in_pixels(each_class_in_turn(corners_of(table[:4].T), table[4:].T))

    def check_shapes(self, outputs: Tensors) -> None:
        shape = outputs[self._name].shape
        if len(shape) != 3 or (shape[2] != 6 if self._nms_free else shape[1] != 4 + self._class_count):
            stated = "rows of six values" if self._nms_free else f"{self._class_count} classes"
            raise _misfit(stated, f"an output of the shape {shape}")

    def _table(self, outputs: Tensors) -> NDArray[np.float32]:
        return np.asarray(outputs[self._name][0], np.float32)

    def _in_pixels(self, found: Detections) -> Detections:
        return replace(found, boxes=found.boxes * self._to_pixels)


def each_class_in_turn(boxes: NDArray[np.float32], scores: NDArray[np.float32]) -> Detections:
    """From each grid cell's box, and its score for every class."""
    cells, classes = scores.shape
    return Detections(boxes.repeat(classes, axis=0), np.tile(np.arange(classes, dtype=np.int64), cells), scores.ravel())


def _misfit(stated: str, real: str) -> InputError:
    return InputError(
        f"The artifact's manifest states {stated}, but its model gives {real}. Restore the manifest, or export again."
    )


def _check_scores(levels: list[NDArray[np.float32]], buffers: Sequence[NDArray[Any]], zero: float) -> None:
    """Broken scores would otherwise look like a frame without targets."""
    ends = [float(end) for scores in levels for end in (scores.min(), scores.max())]
    if not all(map(math.isfinite, ends)):
        raise PconvEdgeError("the artifact's scores hold NaN or infinity")
    is_flat = ends[::2] == ends[1::2]
    if (is_flat and not any(buffer.any() for buffer in buffers)) or max(ends) < zero:
        raise PconvEdgeError("the artifact's scores are all zero")

"""From a head's outputs to detections: threshold first, then decode the few cells that are left."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pconv_edge.artifacts.head import Head
from pconv_edge.data.detections import Detections

MAX_DETECTIONS = 300  # Ultralytics' limits
MAX_CANDIDATES = 30_000
PAIRS_AT_ONCE = 20_000  # of boxes, in NMS. Each NumPy call has a fixed cost, so a usual frame's are all taken together
DIRECTIONS = np.array([-1, -1, 1, 1], np.float32)  # of the distances to a box's four sides

# A level's raw box values at some of its cells, which are numbered row by row.
BoxesAt = Callable[[int, NDArray[np.intp]], NDArray[np.float32]]


def decode(scores: Sequence[NDArray[np.float32]], boxes_at: BoxesAt, head: Head, conf: float, iou: float) -> Detections:
    """Detections in the pixels of the network's input, from each level's H×W×C class logits."""
    threshold = logit(conf)
    per_level = [(np.empty((0, 4), np.float32), np.empty(0, np.intp), np.empty(0, np.float32))]
    for index, (level, logits) in enumerate(zip(head.levels, scores, strict=True)):
        _, width, class_count = logits.shape
        logits = logits.reshape(-1, class_count)
        cells, labels = _above(logits, threshold, head.nms_free)
        if len(cells):
            corners = corners_at(boxes_at(index, cells), cells, width, level.stride, head.box_bins)
            per_level.append((corners, labels, logits[cells, labels]))

    boxes, classes, logits = (np.concatenate(part) for part in zip(*per_level, strict=True))
    return _best(Detections(boxes, classes, np.exp(-np.logaddexp(0, -logits))), logits, head.nms_free, iou)


def select(table: NDArray[np.float32], nms_free: bool, conf: float, iou: float) -> Detections:
    """Detections from a decoded output, with its boxes in whatever unit they have."""
    if nms_free:
        found = rows_as_detections(table[table[:, 4] > conf])
    else:
        scores = table[4:].T
        cells, labels = _above(scores, conf, nms_free)
        found = Detections(corners_of(table[:4, cells].T), labels, scores[cells, labels])
    return _best(found, found.scores, nms_free, iou)


def rows_as_detections(rows: NDArray[np.float32]) -> Detections:
    return Detections(rows[:, :4], rows[:, 5].astype(np.int64), rows[:, 4])


def corners_of(centres_and_sizes: NDArray[np.float32]) -> NDArray[np.float32]:
    centres, halves = centres_and_sizes[:, :2], centres_and_sizes[:, 2:] / 2
    return np.hstack([centres - halves, centres + halves], dtype=np.float32)


def corners_at(
    raw: NDArray[np.float32], cells: NDArray[np.intp], width: int, stride: int, bins: int
) -> NDArray[np.float32]:
    """The boxes that these cells of one level give, from their raw box values."""
    rows, columns = np.divmod(cells, width)
    centres = np.array([columns, rows, columns, rows], np.float32).T + 0.5
    return np.asarray((centres + _distances(raw, bins) * DIRECTIONS) * stride, np.float32)


def _above(scores: NDArray[np.float32], threshold: float, nms_free: bool) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Of cells × classes. Only the NMS-free head reports several classes in one cell."""
    class_count = scores.shape[1]
    cells, labels = np.divmod((scores > threshold).ravel().nonzero()[0], class_count)
    if nms_free or class_count == 1 or not len(cells):
        return cells, labels
    cells = np.unique(cells)
    return cells, scores[cells].argmax(axis=1)


def _best(found: Detections, ranks: NDArray[np.float32], nms_free: bool, iou: float) -> Detections:
    kept = np.argsort(-ranks, kind="stable")[:MAX_CANDIDATES]
    kept = kept[:MAX_DETECTIONS] if nms_free else kept[suppress(found.boxes[kept], found.classes[kept], iou)]
    return Detections(found.boxes[kept], found.classes[kept].astype(np.int64), found.scores[kept])


def suppress(boxes: NDArray[np.float32], classes: NDArray[np.int64], iou: float) -> list[int]:
    """Greedy NMS within each class, on boxes sorted best first. Gives the indices that stay."""
    x1, y1, x2, y2 = np.ascontiguousarray(boxes.T)
    areas = (x2 - x1) * (y2 - y1)
    waiting = np.ones(len(boxes), bool)
    kept: list[int] = []
    while len(kept) < MAX_DETECTIONS and waiting.any():
        rows = waiting.nonzero()[0][: PAIRS_AT_ONCE // len(boxes) + 1, None]
        widths = np.maximum(np.minimum(x2, x2[rows]) - np.maximum(x1, x1[rows]), 0)
        overlaps = widths * np.maximum(np.minimum(y2, y2[rows]) - np.maximum(y1, y1[rows]), 0)
        spared = ~((overlaps > 0) & (overlaps > iou * (areas + areas[rows] - overlaps)) & (classes == classes[rows]))
        for row, best in enumerate(rows[:, 0].tolist()):
            if waiting[best]:
                kept.append(best)
                waiting &= spared[row]
                waiting[best] = False
    return kept[:MAX_DETECTIONS]


def _distances(raw: NDArray[np.float32], bins: int) -> NDArray[np.float32]:
    if bins == 1:
        return raw
    logits = raw.reshape(-1, 4, bins)
    weights = np.exp(logits - logits.max(axis=2, keepdims=True))
    return np.asarray((weights * np.arange(bins, dtype=np.float32)).sum(axis=2) / weights.sum(axis=2))


def logit(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))

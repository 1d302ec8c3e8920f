"""Join the tiles' detections, so that a target on a seam is found once.

A box is *cut* if it touches an edge of its tile that is not an edge of the frame.

1. A cut box is dropped if it is so short that the next tile has all of it, with some surround.
2. Best score first, a box removes those of *other* tiles that show the same target. NMS has already
   judged the boxes within a tile, and judging them again by a looser rule would thin out a crowd.
3. A cut box grows to cover the boxes that it removed, which restores a target larger than the overlap.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pconv_edge.data.detections import Detections
from pconv_edge.runtimes.tiles.layout import Layout, Tile

TOUCHING = 3  # pixels from a tile's edge
SAME_TARGET = 0.5  # the share of the smaller box that two boxes have in common
UNLIKE = 9  # a ratio of areas, beyond which a whole box inside another is a target of its own
LEAST_SIDE = 6  # smaller boxes are compared as if they had it, since one pixel would halve their overlap
LEAST_PART_SCORE = 0.1  # for step 3. It is fixed, so that no box depends on the confidence threshold

Boxes = NDArray[np.float32]


class _Seen(NamedTuple):
    """What one tile has, in the frame's pixels."""

    boxes: Boxes
    classes: NDArray[np.int64]
    scores: NDArray[np.float32]
    is_cut: NDArray[np.bool_]


def merge(per_tile: Sequence[Detections], layout: Layout) -> Detections:
    """`per_tile` is in each tile's own pixels, and goes down to LEAST_PART_SCORE or lower."""
    seen = [_without_stubs(found, tile, layout) for found, tile in zip(per_tile, layout.tiles, strict=True)]
    firsts = np.cumsum([0, *(len(one.boxes) for one in seen)])
    twins: defaultdict[int, list[int]] = defaultdict(list)
    extents = [_extent(one.boxes) for one in seen]
    for a, b in layout.overlapping:
        if _are_near(extents[a], extents[b]):  # few are, and comparing their boxes takes far longer
            pairs = np.argwhere(_same_target(seen[a], seen[b], layout.tiles[a], layout.tiles[b]))
            for one, other in (pairs + firsts[[a, b]]).tolist():
                twins[one].append(other)
                twins[other].append(one)

    boxes, classes, scores, is_cut = (np.concatenate(column) for column in zip(*seen, strict=True))
    kept, judged = [], set[int]()
    for best in np.argsort(-scores, kind="stable").tolist():
        if best in judged:
            continue
        removed = [other for other in twins[best] if other not in judged]
        kept.append(best)
        judged.update([best, *removed])
        if is_cut[best]:
            parts = boxes[[best, *(other for other in removed if scores[other] > LEAST_PART_SCORE)]]
            boxes[best] = *parts[:, :2].min(axis=0), *parts[:, 2:].max(axis=0)
    return Detections(boxes[kept], classes[kept], scores[kept])


def _without_stubs(found: Detections, tile: Tile, layout: Layout) -> _Seen:
    if not len(found):  # as in most tiles
        return _Seen(found.boxes, found.classes, found.scores, np.empty(0, bool))
    edges = np.array(tile, np.float32)
    boxes = found.boxes + edges[[0, 1, 0, 1]]
    touches = (np.abs(boxes - edges) <= TOUCHING) & (edges != (0, 0, layout.width, layout.height))
    is_short = np.abs(boxes[:, [2, 3, 0, 1]] - edges) < np.multiply(layout.overlap * 2, 0.75)
    kept = ~(touches & is_short).any(axis=1)
    return _Seen(boxes[kept], found.classes[kept], found.scores[kept], touches.any(axis=1)[kept])


def _extent(boxes: Boxes) -> list[float]:
    return [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()] if len(boxes) else []


def _are_near(one: list[float], other: list[float]) -> bool:
    return bool(one and other) and all(
        max(one[axis] - other[axis + 2], other[axis] - one[axis + 2]) < LEAST_SIDE for axis in (0, 1)
    )


def _same_target(one: _Seen, other: _Seen, tile: Tile, other_tile: Tile) -> NDArray[np.bool_]:
    first, second = _at_least_small(one.boxes)[:, None], _at_least_small(other.boxes)[None]
    areas = _area(first), _area(second)
    smaller = np.minimum(*areas)
    is_smaller_cut = np.where(areas[0] < areas[1], one.is_cut[:, None], other.is_cut)
    may_be_one = (one.classes[:, None] == other.classes) & (is_smaller_cut | (np.maximum(*areas) < UNLIKE * smaller))
    # Two parts of one large target can agree only where both tiles see it.
    shared = _common(np.array(tile, np.float32), np.array(other_tile, np.float32))
    smaller_in_view = np.minimum(_area(_common(first, shared)), _area(_common(second, shared)))
    smaller = np.where(one.is_cut[:, None] & other.is_cut, smaller_in_view, smaller)
    is_one_place = (_area(_common(first, second)) > SAME_TARGET * smaller) & (smaller > 0)
    return np.asarray(is_one_place & may_be_one)


def _at_least_small(boxes: Boxes) -> Boxes:
    lacking = np.maximum(LEAST_SIDE - (boxes[:, 2:] - boxes[:, :2]), 0) / 2
    return np.asarray(boxes + np.hstack([-lacking, lacking]), np.float32)


def _common(one: Boxes, other: Boxes) -> Boxes:
    return np.concatenate([np.maximum(one[..., :2], other[..., :2]), np.minimum(one[..., 2:], other[..., 2:])], axis=-1)


def _area(boxes: Boxes) -> Boxes:
    return np.asarray(np.maximum(boxes[..., 2:] - boxes[..., :2], 0).prod(axis=-1))

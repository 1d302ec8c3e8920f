"""Pair detections with targets by centre distance. One pixel halves a tiny box's IoU, so IoU cannot do it."""

import numpy as np
from numpy.typing import NDArray

from pconv_edge.data.detections import Detections, Targets

MIN_RADIUS = 3.0  # pixels; the usual limit in infrared small-target papers


def match_by_centre(found: Detections, targets: Targets) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Indices of the paired detections, and of their targets.

    Best score first, a detection takes the nearest free target of its class that it hits. It hits a target
    when its centre is in the ellipse inscribed in the target's box, each radius being at least MIN_RADIUS.
    """
    offsets, hits = targets.centres - found.centres[:, None], hit_table(found, targets)
    free = np.ones(len(targets), bool)
    pairs = []
    for index in np.flatnonzero(hits.any(axis=1)):
        if (offered := np.flatnonzero(free & hits[index])).size:
            nearest = offered[(offsets[index, offered] ** 2).sum(axis=1).argmin()]
            free[nearest] = False
            pairs.append((index, nearest))
    paired = np.array(pairs, np.intp).reshape(-1, 2)
    return paired[:, 0], paired[:, 1]


def hit_table(found: Targets, targets: Targets) -> NDArray[np.bool_]:
    """Detection × target, before any pairing."""
    offsets, radii = targets.centres - found.centres[:, None], np.maximum(targets.sizes / 2, MIN_RADIUS)
    return np.asarray((targets.classes == found.classes[:, None]) & (((offsets / radii) ** 2).sum(axis=2) <= 1))


def outside_ignored(found: Detections, targets: Targets) -> Detections:
    """Without the detections that lie mostly in a don't-care region, and hit no target."""
    if targets.ignored is None or not len(targets.ignored):
        return found
    boxes, regions = found.boxes[:, None], targets.ignored
    sides = np.minimum(boxes[..., 2:], regions[:, 2:]) - np.maximum(boxes[..., :2], regions[:, :2])
    is_inside = sides.clip(0).prod(axis=2).max(axis=1) > found.sizes.prod(axis=1) / 2
    kept = ~is_inside | hit_table(found, targets).any(axis=1)
    return Detections(found.boxes[kept], found.classes[kept], found.scores[kept])


def best_scores_on(targets: Targets, found: Detections) -> NDArray[np.float32]:
    """Of any detection that hits each target, even if it is paired with another; 0 where there is none."""
    return np.asarray(np.where(hit_table(found, targets), found.scores[:, None], 0).max(axis=0, initial=0), np.float32)

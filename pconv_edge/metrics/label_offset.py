"""Notice labels that sit a whole pixel or more from a model's boxes. For a target of 4 px, one pixel decides."""

import numpy as np
from numpy.typing import NDArray

FEWEST_PAIRS, MOST_PAIRS = 10, 5000
LEAST_PIXELS = 0.6  # the median, which must round to a whole pixel with room to spare
STEADY = 0.8  # the share of pairs that are off in the same direction
LEAST_GAIN = 0.02  # the share of pairs that the offset keeps below an IoU of 0.5


def steady_offset(found: NDArray[np.float32], labels: NDArray[np.float32]) -> tuple[int, int] | None:
    """From pairs of boxes: the pixels to add to the labels' x and y, if that makes a difference."""
    if len(found) < FEWEST_PAIRS:
        return None
    shifts = (found - labels).reshape(-1, 2, 2).mean(axis=1)
    middle = np.median(shifts, axis=0)
    is_steady = (np.abs(middle) >= LEAST_PIXELS) & ((shifts * middle > 0).mean(axis=0) >= STEADY)
    x, y = (middle.round() * is_steady).astype(int).tolist()
    gain = _share_that_fit(found, labels + np.array([x, y, x, y], np.float32)) - _share_that_fit(found, labels)
    return (x, y) if gain >= LEAST_GAIN else None


def _share_that_fit(one: NDArray[np.float32], other: NDArray[np.float32]) -> float:
    shared = (np.minimum(one[:, 2:], other[:, 2:]) - np.maximum(one[:, :2], other[:, :2])).clip(0).prod(axis=1)
    both = sum((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (one, other)) - shared
    return float((shared >= both / 2).mean())

"""The views in which a held-out frame is seen.

Several plain views even out the luck of where a small target falls on the grid. Further views are zoomed, dimmed and
noisier, so that the model does not go blind when a target comes closer or the camera gets worse.
"""

from dataclasses import dataclass, replace

import numpy as np

from pconv_edge.export.slimming.views import LARGEST_ZOOM, LOWEST_CONTRAST, MOST_NOISE, Boxes, View

PLAIN = "plain"
CONDITIONS = PLAIN, "zoomed", "dimmed", "noisier"
SHIFTS = (0, 0), (5, 3), (-2, -6), (3, -1), (-4, 4), (1, 6), (6, -3), (-1, 1), (-5, -4), (2, 2)  # in pixels
ENOUGH_TARGETS, FEWEST_VIEWS = 1000, 2
MOST_PIXELS = 130e6  # of all plain views, which bounds the time of a check


@dataclass(frozen=True, eq=False)
class Case:
    """One view of one frame."""

    key: str
    condition: str
    view: View


def count_plain_views(targets: int, pixels: int) -> int:
    """Frames with few targets are seen more often. Both counts are over all the frames."""
    return max(round(min(ENOUGH_TARGETS / max(targets, 1), MOST_PIXELS / pixels, len(SHIFTS))), FEWEST_VIEWS)


def cases_of(frame: str, size: tuple[int, int], plain_views: int, best: Boxes) -> list[Case]:
    """The plain ones come first. `best` has the box to zoom in on, or is empty."""
    middle = np.array(size[::-1]) / 2
    whole = View(size, tuple(middle))
    shifts = enumerate(SHIFTS[:plain_views])
    views = [(PLAIN, View(size, tuple(middle + shift), is_flipped=index % 2 == 1)) for index, shift in shifts]
    slack = middle * (1 - 1 / LARGEST_ZOOM)
    on_target = (best.reshape(2, 2).mean(axis=0) if len(best) else middle).clip(middle - slack, middle + slack)
    views += [
        ("zoomed", View(size, tuple(on_target), LARGEST_ZOOM)),
        ("dimmed", replace(whole, contrast=LOWEST_CONTRAST)),
        ("noisier", replace(whole, noise=MOST_NOISE)),
    ]
    return [Case(f"{frame}-{index}", *view) for index, view in enumerate(views)]

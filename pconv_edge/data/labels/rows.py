"""A frame's labels: rows of class, centre x, centre y, width and height, the last four as fractions of the frame."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pconv_edge.data.detections import Targets
from pconv_edge.data.frames import read_header

Row = tuple[float, ...]
Rows = NDArray[np.float64]

OVERSHOOT = 0.01  # labelling tools leave boxes slightly outside the frame
DONT_CARE = -1  # as a row's class: a region in which nothing counts as found or as a false alarm
SINGLE_CLASS = ["item"]  # what Ultralytics calls the class of a model that was trained with single_cls=True
LARGEST_LABEL_FILE = 4 << 20


def as_rows(rows: Iterable[Row]) -> Rows:
    """A repeated row is one target, as it was in training."""
    return np.array(list(dict.fromkeys(rows)), np.float64).reshape(-1, 5)


def targets_in_pixels(rows: Rows, height: int, width: int) -> Targets:
    centres, sizes = rows[:, 1:3] * [width, height], rows[:, 3:5] * [width, height]
    boxes = np.hstack([centres - sizes / 2, centres + sizes / 2])
    boxes, counts = boxes.astype(np.float32), rows[:, 0] != DONT_CARE
    return Targets(boxes[counts], rows[counts, 0].astype(np.int64), ignored=boxes[~counts])


def fits_frame(row: Row) -> bool:
    return all(-OVERSHOOT <= value <= 1 + OVERSHOOT for value in row[1:]) and min(row[3:]) >= 0


def row_of(label: int, box: Sequence[float], size: tuple[int, int]) -> Row:
    """From x1, y1, x2, y2 in the pixels of a frame of this height and width."""
    (x1, y1, x2, y2), (height, width) = box, size
    row = label, (x1 + x2) / 2 / width, (y1 + y2) / 2 / height, (x2 - x1) / width, (y2 - y1) / height
    if not fits_frame(row):
        raise ValueError(
            f"the box {x1:g}, {y1:g}, {x2:g}, {y2:g} is inside out, or outside its frame of {height}×{width}"
        )
    return row


def labelled_size(image: Path, *stated: str | float | None) -> tuple[int, int]:
    """The frame size that the labels state, or else the image's. The two must have the same aspect ratio."""
    try:
        height, width = (int(float(side or 0)) for side in stated)
    except (ValueError, OverflowError):
        raise ValueError(f"its height and width must be numbers, but are {stated[0]!r} and {stated[1]!r}") from None
    header = read_header(image)
    if not (height > 0 and width > 0):
        return header.height, header.width
    if abs(header.height * width / (header.width * height) - 1) > 0.02:
        raise ValueError(
            f"the labels are for a frame of {height}×{width} pixels, "
            f"but {image.name} is {header.height}×{header.width}, which is a different aspect ratio"
        )
    return height, width


def plain_name(name: str) -> str:
    """What two spellings of one class have in common."""
    return re.sub(r"[\s_'-]", "", name.casefold())


def class_number(name: str, classes: list[str]) -> int:
    """A name that the dataset's YAML does not list is added to `classes`."""
    if not name.strip():
        raise ValueError("it has no class name")
    known = list(map(plain_name, classes))
    if plain_name(name) not in known:
        classes.append(name.strip())
        return len(known)
    return known.index(plain_name(name))

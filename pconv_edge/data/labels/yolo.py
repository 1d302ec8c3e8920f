"""YOLO label files: boxes or polygons."""

import math
from pathlib import Path

from pconv_edge.data.labels.rows import LARGEST_LABEL_FILE, SINGLE_CLASS, Row, Rows, as_rows, fits_frame
from pconv_edge.errors import InputError
from pconv_edge.storage import read_text


def read_yolo(path: Path, image: Path, classes: list[str]) -> Rows:
    rows = []
    for number, line in enumerate(read_text(path, LARGEST_LABEL_FILE).splitlines(), start=1):
        if line.strip():
            try:
                rows.append(_parse_row(line, classes))
            except ValueError as problem:
                raise InputError(f"{path}, line {number}: {problem}. The line is {line[:80]!r}.") from None
    return as_rows(rows)


def label_file(image: Path) -> Path:
    """YOLO's rule: the last `images` folder becomes `labels`. Without one, labels lie beside their frames."""
    parts = list(image.with_suffix(".txt").parts)
    if "images" in parts:
        parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
    return Path(*parts)


def _parse_row(line: str, classes: list[str]) -> Row:
    try:
        label, *values = map(float, line.split())
    except ValueError:
        raise ValueError("write only numbers, with decimal points, and spaces between them") from None
    if len(values) in (4, 5):  # a sixth column is a score or a track id
        row = label, *values[:4]
    elif len(values) >= 6 and len(values) % 2 == 0 and all(map(math.isfinite, values)):
        (x1, x2), (y1, y2) = ((min(axis), max(axis)) for axis in (values[0::2], values[1::2]))
        row = label, (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1
    else:
        raise ValueError("write class, x, y, width and height; or a class, then x and y of each corner of a polygon")
    if classes == SINGLE_CLASS and label.is_integer() and label > 0:
        row = 0, *row[1:]
    elif not (label.is_integer() and 0 <= label < len(classes)):
        raise ValueError(
            f"the class must be a whole number from 0 to {len(classes) - 1}. "
            "List every class of the dataset in its YAML's `names`, even those that the model does not have"
        )
    if not fits_frame(row):
        raise ValueError("give the centre and the size as fractions of the frame, from 0 to 1")
    return row

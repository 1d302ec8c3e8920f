"""Binary masks, as SIRST, NUDT-SIRST and IRSTD-1k have them. Each connected component is one target."""

from pathlib import Path

import cv2
import numpy as np

from pconv_edge.data.frames import read_frame
from pconv_edge.data.labels.rows import Rows, as_rows, labelled_size, row_of
from pconv_edge.errors import InputError

LOWEST_WHITE = 128  # a mask whose maximum is lower holds ids: 1 for all targets, or a number for each
MOST_STRAY_PIXELS = 2  # gray ones away from any white target, as editors leave them


def read_mask(path: Path, image: Path, classes: list[str]) -> Rows:
    if len(classes) > 1:
        raise InputError(
            f"{path} is a mask, which can label only one class, but the dataset's `names` has {len(classes)}. "
            "List one class in `names`, or set `label_form` to use labels in another format."
        )
    levels = np.atleast_3d(read_frame(path)).max(axis=2)
    is_target = levels > (levels.max() / 2 if levels.max() >= LOWEST_WHITE else 0)  # resizing and JPEG blur edges
    try:
        if is_target.mean() > 0.5:
            raise ValueError("over 50 % of it is foreground, but a mask must have white targets on black")
        if path.suffix.lower() not in (".jpg", ".jpeg"):
            patches = cv2.connectedComponents((levels > 0).astype(np.uint8))[1]
            if ((patches > 0) & ~np.isin(patches, patches[is_target])).sum() > MOST_STRAY_PIXELS:
                raise ValueError("it has gray regions as well as white ones, so it is not a binary mask")
        size = labelled_size(image, *levels.shape)
    except ValueError as problem:
        raise InputError(f"{path}: {problem}. Correct it, or set `labels` in the YAML to other labels.") from None
    boxes = cv2.connectedComponentsWithStats(is_target.astype(np.uint8))[2][1:, :4].tolist()
    return as_rows(row_of(0, (x, y, x + width, y + height), size) for x, y, width, height in boxes)

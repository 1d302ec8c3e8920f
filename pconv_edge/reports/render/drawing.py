"""Detections drawn on their frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame

COLOUR, RED = (0, 220, 255), (0, 0, 255)
MARGIN = 3  # pixels around each box, so that the line does not hide a tiny target


def draw(frame: Frame, found: Detections, class_names: Sequence[str]) -> Frame:
    picture = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) if frame.ndim == 2 else frame.copy()
    for box, score, label in zip(found.boxes, found.scores, found.classes, strict=True):
        x1, y1, x2, y2 = (box + np.array([-1, -1, 1, 1]) * MARGIN).round().astype(int).tolist()
        cv2.rectangle(picture, (x1, y1), (x2, y2), COLOUR)
        caption = f"{class_names[label]} {score:.2f}" if len(class_names) > 1 else f"{score:.2f}"
        corner = max(x1, 0), y1 - 3 if y1 > 12 else y2 + 11
        cv2.putText(picture, caption, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.35, COLOUR, lineType=cv2.LINE_AA)
    if found.clipped:
        cv2.putText(
            picture, "CLIPPED: check --scale", (4, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, RED, lineType=cv2.LINE_AA
        )
    return np.asarray(picture, np.uint8)

"""Each target that the reference finds and an artifact does not."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pconv_edge.data.detections import Detections, Targets
from pconv_edge.data.frames import Frame
from pconv_edge.metrics.matching import best_scores_on, match_by_centre

LEAST_SURROUND = 4  # pixels on each side of a box that count as its background


class LostTarget(BaseModel):
    frame: str
    box: list[float]  # x1, y1, x2, y2 in the frame's pixels
    label: int
    size_px: float  # the longest side
    contrast: float  # gray levels from its surround to its most distinct pixel; negative for a cold target
    score_before: float
    score_after: float  # 0 where no detection is left on it at all


def lost_targets(
    name: str, frame: Frame, found: Detections, reference: Detections, labelled: Targets | None, conf: float
) -> list[LostTarget]:
    """Without labels, whatever the reference finds counts as a target. A second box on one is no second target."""
    targets = reference.above(conf) if labelled is None else labelled
    before = scores_on(targets, reference)
    after = best_scores_on(targets, found) if labelled is None else scores_on(targets, found)
    return [
        LostTarget(
            frame=name,
            box=targets.boxes[index].tolist(),
            label=targets.classes[index],
            size_px=targets.sizes[index].max(),
            contrast=_contrast(frame, targets.boxes[index]),
            score_before=before[index],
            score_after=after[index],
        )
        for index in np.flatnonzero((before > conf) & (after <= conf))
    ]


def scores_on(targets: Targets, found: Detections) -> NDArray[np.float32]:
    scores = np.zeros(len(targets), np.float32)
    hits, targets_hit = match_by_centre(found, targets)
    scores[targets_hit] = found.scores[hits]
    return scores


def _contrast(frame: Frame, box: NDArray[np.float32]) -> float:
    gray = np.atleast_3d(frame).mean(axis=2)
    x1, y1 = np.floor(box[:2]).clip(0, np.array(gray.shape[::-1]) - 1).astype(int)
    x2, y2 = np.maximum(np.ceil(box[2:]).astype(int), [x1 + 1, y1 + 1])
    reach = max(LEAST_SURROUND, x2 - x1, y2 - y1)
    surround = gray[max(y1 - reach, 0) : y2 + reach, max(x1 - reach, 0) : x2 + reach]
    offsets = gray[y1:y2, x1:x2].ravel() - np.median(surround)  # the box is at most a ninth of it
    return float(offsets[np.abs(offsets).argmax()])

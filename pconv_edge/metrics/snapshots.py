"""Small crops of the targets that an artifact lost, and of the false alarms that it added."""

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pconv_edge.data.detections import Detections, Targets
from pconv_edge.data.frames import Frame, as_gray, to_base64
from pconv_edge.metrics.lost_targets import LostTarget
from pconv_edge.metrics.matching import best_scores_on, hit_table, match_by_centre
from pconv_edge.sharing import Picture

MOST_SNAPSHOTS = 12  # of each kind
LEAST_SIDE, LARGEST_SIDE = 24, 48  # pixels; a wider crop is shrunk


class Snapshot(BaseModel):
    frame: str
    label: int
    score_before: float
    score_after: float
    width_px: int  # of the frame, that the crop shows
    box: list[float]  # x1, y1, x2, y2 as fractions of the crop
    png: Picture
    is_second_box: bool = False  # a false alarm on a target that a better box has found


class Snapshots(BaseModel):
    """Those whose score moved most."""

    lost: list[Snapshot] = []
    added: list[Snapshot] = []
    added_count: int = 0

    def note_lost(self, frame: Frame, targets: list[LostTarget]) -> None:
        for one in targets:
            scores = one.score_before, one.score_after
            _keep(self.lost, _snapshot(one.frame, frame, np.array(one.box), one.label, *scores))

    def note_added(
        self, name: str, frame: Frame, found: Detections, reference: Detections, labelled: Targets | None, conf: float
    ) -> None:
        """Without labels, whatever the reference does not find counts as a false alarm."""
        alarms = _unpaired(_unpaired(found.above(conf), labelled), _unpaired(reference.above(conf), labelled))
        self.added_count += len(alarms)
        if not len(alarms):
            return
        targets = reference.above(conf) if labelled is None else labelled
        on_targets = hit_table(alarms, targets)
        # For a second box, the reference's score is that of its own box on the same target.
        on_same_target = np.where(on_targets, best_scores_on(targets, reference), 0).max(axis=1, initial=0)
        before = np.maximum(best_scores_on(alarms, reference), on_same_target)
        for index in range(min(len(alarms), MOST_SNAPSHOTS)):
            scores = before[index], alarms.scores[index]
            one = _snapshot(name, frame, alarms.boxes[index], alarms.classes[index], *scores)
            one.is_second_box = bool(on_targets[index].any() or before[index] > conf)
            _keep(self.added, one)


def _unpaired(found: Detections, targets: Targets | None) -> Detections:
    if targets is None:
        return found
    return _chosen(found, np.delete(np.arange(len(found)), match_by_centre(found, targets)[0]))


def _chosen(found: Detections, indices: NDArray[np.intp]) -> Detections:
    return Detections(found.boxes[indices], found.classes[indices], found.scores[indices])


def _keep(kept: list[Snapshot], one: Snapshot) -> None:
    kept.append(one)
    kept.sort(key=lambda one: -abs(one.score_after - one.score_before))
    del kept[MOST_SNAPSHOTS:]


def _snapshot(name: str, frame: Frame, box: NDArray[np.floating], label: int, before: float, after: float) -> Snapshot:
    limits = np.array(frame.shape[1::-1])
    side = min(max(round(3 * float(max(box[2:] - box[:2]))), LEAST_SIDE), int(limits.min()))
    x, y = np.round((box[:2] + box[2:] - side) / 2).clip(0, limits - side).astype(int).tolist()
    stored_side = min(side, LARGEST_SIDE)
    crop = cv2.resize(as_gray(frame[y : y + side, x : x + side]), (stored_side,) * 2, interpolation=cv2.INTER_AREA)
    return Snapshot(
        frame=name,
        label=label,
        score_before=before,
        score_after=after,
        width_px=side,
        box=((box - [x, y, x, y]) / side).clip(0, 1).tolist(),
        png=to_base64(crop),
    )

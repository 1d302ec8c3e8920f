"""How well detections find labelled targets. docs/measurements.md defines each figure."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, computed_field

from pconv_edge.data.detections import Detections, Targets
from pconv_edge.metrics.average_precision import AveragePrecisionMeter, Weights
from pconv_edge.metrics.curve import CurveMeter
from pconv_edge.metrics.label_offset import MOST_PAIRS, steady_offset
from pconv_edge.metrics.matching import match_by_centre, outside_ignored

# Each group holds what is above the limit before it and at most its own; the last has no limit.
SIZE_LIMITS, SIZE_GROUPS = (4, 8, 16, 32), ("≤4 px", "4–8 px", "8–16 px", "16–32 px", ">32 px")
DENSITY_LIMITS, DENSITY_GROUPS = (1, 5, 20), ("1", "2–5", "6–20", ">20")
SMALL_GROUPS = 3  # up to 16 px
METRIC_TITLES = {
    "map50": "mAP50",
    "map75": "mAP75",
    "map50_95": "mAP50-95",
    "detection_probability": "recall",
    "small_target_recall": "recall of targets ≤16 px",
    "false_alarms_per_frame": "false alarms per frame",
    "centre_error_px": "centre error, px",
}


class Recall(BaseModel):
    group: str
    targets: int
    found: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall(self) -> float | None:
        return self.found / self.targets if self.targets else None


class Accuracy(BaseModel):
    frames: int
    targets: int
    map50: float | None
    map75: float | None
    map50_95: float | None
    detection_probability: float | None
    small_target_recall: float | None
    false_alarms_per_frame: float
    centre_error_px: float | None
    recall_by_size: list[Recall]
    recall_by_density: list[Recall]
    label_offset_px: tuple[int, int] | None = None  # what the labels' x and y lack, if the boxes sit at a steady offset

    @property
    def found(self) -> int:
        return _pooled(self.recall_by_size).found

    @property
    def small_targets(self) -> int:
        return _pooled(self.recall_by_size[:SMALL_GROUPS]).targets

    def figures(self) -> dict[str, float | None]:
        """Every metric by name."""
        return {
            **self.model_dump(exclude={"frames", "targets", "recall_by_size", "recall_by_density", "label_offset_px"}),
            **{f"recall, size {row.group}": row.recall for row in self.recall_by_size},
            **{f"recall, {row.group} per frame": row.recall for row in self.recall_by_density},
        }


class AccuracyMeter:
    """Takes frames one at a time, with detections down to a low score; all but mAP count those above `conf`."""

    def __init__(self, conf: float) -> None:
        self._conf = conf
        self.curve = CurveMeter()
        self._precision = AveragePrecisionMeter()
        # For each frame: false alarms, summed centre errors, then targets and hits in each size and density group.
        self._rows: list[NDArray[np.float64]] = []
        self._table = np.empty((0, 0))
        self._pairs = np.empty((0, 8), np.float32)  # the first detections that hit a target, each with its label

    @property
    def frames(self) -> int:
        return len(self._rows)

    def add(self, found: Detections, targets: Targets) -> None:
        found = outside_ignored(found, targets)
        self._precision.add(found, targets)
        hits, targets_hit = match_by_centre(found, targets)
        self.curve.add(found.scores, hits, len(targets))
        found = found.above(self._conf)
        hits, targets_hit = hits[hits < len(found)], targets_hit[hits < len(found)]  # the best were paired first
        if len(self._pairs) < MOST_PAIRS:
            self._pairs = np.vstack([self._pairs, np.hstack([found.boxes[hits], targets.boxes[targets_hit]])])
        centre_errors = np.hypot(*(found.centres[hits] - targets.centres[targets_hit]).T)
        # Labels are rounded fractions, so a 4-pixel side comes back as 4.0002.
        by_size = _count(SIZE_LIMITS, targets.sizes.max(axis=1).round(1), targets_hit)
        by_density = _count(DENSITY_LIMITS, np.full(len(targets), len(targets), np.float32), targets_hit)
        self._rows.append(np.hstack([len(found) - len(hits), float(centre_errors.sum()), by_size, by_density]))

    def result(self, weights: Weights | None = None) -> Accuracy | None:
        """With `weights`, as if each frame had been added that many times."""
        if not self._rows:
            return None
        if len(self._table) != self.frames:
            self._table = np.array(self._rows)
        offset = steady_offset(self._pairs[:, :4], self._pairs[:, 4:]) if weights is None else None
        weights = np.ones(self.frames, np.int64) if weights is None else weights
        false_alarms, centre_errors, *counts = (weights @ self._table).tolist()
        pairs = zip(SIZE_GROUPS + DENSITY_GROUPS, counts[::2], counts[1::2], strict=True)
        groups = [Recall(group=group, targets=targets, found=found) for group, targets, found in pairs]
        by_size, by_density = groups[: len(SIZE_GROUPS)], groups[len(SIZE_GROUPS) :]
        overall, small = _pooled(by_size), _pooled(by_size[:SMALL_GROUPS])
        precisions = self._precision.result(weights)
        return Accuracy(
            frames=int(weights.sum()),
            targets=overall.targets,
            map50=precisions[0] if precisions else None,
            map75=precisions[5] if precisions else None,
            map50_95=fmean(precisions) if precisions else None,
            detection_probability=overall.recall,
            small_target_recall=small.recall,
            false_alarms_per_frame=false_alarms / weights.sum(),
            centre_error_px=centre_errors / overall.found if overall.found else None,
            recall_by_size=by_size,
            recall_by_density=by_density,
            label_offset_px=offset,
        )


def as_labels(reference: Detections, conf: float) -> Targets:
    """What takes the place of labels where there are none: the reference's detections from half the threshold up.

    Scores then cross the threshold in both directions, as they do on real labels, so mere jitter is no loss.
    """
    return reference.above(conf / 2)


def _count(limits: Sequence[int], values: NDArray[np.float32], hit: NDArray[np.intp]) -> NDArray[np.intp]:
    """Targets and hits in the first group, then in the second, and so on."""
    groups = np.searchsorted(limits, values)
    return np.column_stack([np.bincount(one, minlength=len(limits) + 1) for one in (groups, groups[hit])]).ravel()


def _pooled(groups: list[Recall]) -> Recall:
    return Recall(group="", targets=sum(one.targets for one in groups), found=sum(one.found for one in groups))

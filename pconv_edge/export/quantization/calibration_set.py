"""The calibration frames with the reference's detections, and an artifact's accuracy budget on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.artifacts.precision import Budget, BudgetLine
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.data.dataset import Sample
from pconv_edge.data.detections import Targets
from pconv_edge.data.frames import read_frame
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.errors import naming
from pconv_edge.export.quantization.calibration import Example
from pconv_edge.metrics.accuracy import AccuracyMeter, as_labels
from pconv_edge.metrics.budget import allowed_drops
from pconv_edge.metrics.changes import Change, metric_changes
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import DEFAULT_CONF, Detector
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.reference import StoredDetections, with_targets

CONFIDENCE = 0.8  # of an interval, so nine times in ten its lower end is beaten


@dataclass(frozen=True)
class Verdict:
    budget: Budget
    is_sure: bool  # that it also holds on other frames of the same kind


class CalibrationSet:
    def __init__(self, frames: CalibrationFrames, reference: Path, max_drop: float, progress: Progress) -> None:
        self.samples = frames.dataset.samples
        self._frames, self.max_drop, self._progress = frames, max_drop, progress
        stored = StoredDetections(reference)
        self._labelled = any(sample.has_targets for sample in self.samples)
        self._expected = {sample.sha256: stored[sample.sha256] for sample in self.samples}
        self.with_targets = with_targets(self.samples, stored)

    def examples(self, task: str, samples: list[Sample], spec: InputSpec) -> Iterator[Example]:
        letterbox = Letterbox(spec)
        for sample in self._progress.track(task, samples):
            placement = letterbox.fill(read_frame(sample.image))
            boxes = placement.to_input(self._expected[sample.sha256].above(DEFAULT_CONF).boxes)
            fractions = boxes / np.array([spec.width, spec.height] * 2, np.float32)
            yield Example(str(sample.image), torch.from_numpy(letterbox.tensor), torch.from_numpy(fractions))

    def judge(self, task: str, detector: Detector) -> Verdict:
        ours, theirs = AccuracyMeter(DEFAULT_CONF), AccuracyMeter(DEFAULT_CONF)
        for sample in self._progress.track(task, self.samples):
            frame, expected = read_frame(sample.image), self._expected[sample.sha256]
            if not self._labelled or sample.labels is None:
                targets: Targets = as_labels(expected, DEFAULT_CONF)
            else:
                targets = targets_in_pixels(sample.labels, *frame.shape[:2])
            with naming(sample.image):
                ours.add(detector(frame), targets)
            theirs.add(expected, targets)
        return self._verdict(metric_changes(ours, theirs, CONFIDENCE), allowed_drops(self.max_drop, self._labelled))

    def _verdict(self, changes: dict[str, Change], drops: dict[str, float]) -> Verdict:
        allowed = {name: drop for name, drop in drops.items() if name in changes}
        lines = [BudgetLine(metric=name, allowed_loss=drop, loss=changes[name].loss) for name, drop in allowed.items()]
        budget = Budget(
            max_drop=self.max_drop,
            origin=self._frames.describe(),
            frames=[sample.sha256 for sample in self.samples],
            labelled=self._labelled,
            lines=lines,
            held=all(line.held for line in lines),
        )
        is_sure = all(-changes[name].low <= drop * changes[name].reference for name, drop in allowed.items())
        return Verdict(budget, budget.held and is_sure)

"""Hold a slim model to the accuracy budget, on frames that it was not trained on."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.data.detections import Detections, Targets
from pconv_edge.data.frames import Frame, read_frame, read_header
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.export.quantization.calibration_set import CONFIDENCE, CalibrationSet, Verdict
from pconv_edge.export.slimming.cases import CONDITIONS, PLAIN, Case, cases_of, count_plain_views
from pconv_edge.metrics.accuracy import AccuracyMeter
from pconv_edge.metrics.budget import allowed_drops
from pconv_edge.metrics.changes import Bootstrap, Change
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import DEFAULT_CONF, Detector
from pconv_edge.runtimes.preprocess import Letterbox, Placement
from pconv_edge.runtimes.reference import LOWEST_CONF

Changes = dict[str, dict[str, Change]]  # by condition, then by metric
LEAST_MAP50 = 0.2  # of the reference; below it, the labels are not used


class SlimCheck(CalibrationSet):
    def __init__(
        self,
        frames: CalibrationFrames,
        reference: Path,
        max_drop: float,
        progress: Progress,
        expected_in_views: Mapping[str, Detections] | None = None,
    ) -> None:
        """`expected_in_views` is that of an earlier check on these frames. Without it, the trained model is run."""
        super().__init__(frames, reference, max_drop, progress)
        manifest = read_manifest(reference)
        self._spec = manifest.input
        targets = sum(len(found.above(DEFAULT_CONF)) for found in self._expected.values())
        self._plain_views = count_plain_views(targets, len(self.samples) * self._spec.height * self._spec.width)
        sizes = [read_header(sample.image) for sample in self.samples]
        in_frames = [
            None if sample.labels is None else targets_in_pixels(sample.labels, size.height, size.width)
            for sample, size in zip(self.samples, sizes, strict=True)
        ]
        self._labelled = self._labelled and self._labels_fit(in_frames)
        self._labels: list[Targets | None] = []
        self._cases: list[list[Case]] = []
        for sample, size, in_frame in zip(self.samples, sizes, in_frames, strict=True):
            placement = Placement.fit(size.height, size.width, self._spec)
            labels = in_frame if self._labelled else None
            self._labels.append(None if labels is None else Targets(placement.to_input(labels.boxes), labels.classes))
            best = placement.to_input(self._expected[sample.sha256].boxes[:1])
            self._cases.append(cases_of(sample.sha256, manifest.spec.input_size, self._plain_views, best))
        self.expected_in_views = expected_in_views or self.detect_all(
            "Slimming: running the trained model on the held-out frames",
            Detector(reference, manifest, conf=LOWEST_CONF),
        )
        self._expected_scores = {
            condition: self._bootstrap(self.expected_in_views, condition) for condition in CONDITIONS
        }

    def _labels_fit(self, in_frames: list[Targets | None]) -> bool:
        """Against labels on which the reference scores nothing, no model could lose anything."""
        meter = AccuracyMeter(DEFAULT_CONF)
        for sample, labels in zip(self.samples, in_frames, strict=True):
            if labels is not None:
                meter.add(self._expected[sample.sha256], labels)
        accuracy = meter.result()
        return accuracy is not None and (accuracy.map50 or 0) >= LEAST_MAP50

    def detect_all(self, task: str, detector: Detector) -> dict[str, Detections]:
        return {case.key: detector(frame) for case, frame in self._views(task)}

    def judge(self, task: str, detector: Detector) -> Verdict:
        return self.verdict(self.changes(self.detect_all(task, detector)))

    def changes(self, found: Mapping[str, Detections]) -> Changes:
        return {
            condition: self._bootstrap(found, condition).changes_from(expected, CONFIDENCE)
            for condition, expected in self._expected_scores.items()
        }

    def verdict(self, changes: Changes, ignoring: str | None = None) -> Verdict:
        """The other conditions have one view of each frame, so they count against it only with a clear loss.

        So does the metric that `ignoring` names, in the plain views too.
        """
        drops = allowed_drops(self.max_drop)
        if not self._labelled:  # the reference's detections show only half of the loss that labels do
            drops["map50_95"] /= 2
        plain = self._verdict(changes[PLAIN], {metric: drop for metric, drop in drops.items() if metric != ignoring})
        is_blinded = any(
            -change.high > drop * change.reference
            for of_condition in changes.values()
            for metric, drop in drops.items()
            if (change := of_condition.get(metric))
        )
        return replace(plain, is_sure=plain.is_sure and not is_blinded)

    def class_loss(self, found: Mapping[str, Detections], label: int) -> float | None:
        """Of its mAP50, in the plain views."""
        ours, theirs = (self._meter(one, PLAIN, label).result() for one in (found, self.expected_in_views))
        return 1 - (ours.map50 or 0) / theirs.map50 if ours and theirs and theirs.map50 else None

    def target_sizes(self) -> tuple[float, float]:
        sides = np.concatenate([targets.sizes.max(axis=1) for _, targets in self._targets(*CONDITIONS)])
        return float(sides.min()), float(sides.max())

    def _bootstrap(self, found: Mapping[str, Detections], condition: str) -> Bootstrap:
        meter = self._meter(found, condition)
        return Bootstrap(meter, views=meter.frames // len(self.samples))

    def _meter(self, found: Mapping[str, Detections], condition: str, label: int | None = None) -> AccuracyMeter:
        meter = AccuracyMeter(DEFAULT_CONF)
        for case, targets in self._targets(condition):
            if label is not None:  # mAP counts only the classes that have targets
                targets = Targets(targets.boxes[targets.classes == label], targets.classes[targets.classes == label])
            meter.add(found[case.key], targets)
        return meter

    def _views(self, task: str) -> Iterator[tuple[Case, Frame]]:
        letterbox, random = Letterbox(self._spec), np.random.default_rng(0)
        for sample, cases in zip(self._progress.track(task, self.samples), self._cases, strict=True):
            letterbox.fill(read_frame(sample.image))
            for case in cases:
                yield case, case.view.of_frame(letterbox.tensor[0], self._spec.padding, random)

    def _targets(self, *conditions: str) -> Iterator[tuple[Case, Targets]]:
        """Without labels, the reference's detections in another view take their place.

        Its detections in the same view would count every chance difference from it as a loss, and never as a gain.
        """
        for labels, cases in zip(self._labels, self._cases, strict=True):
            for index, case in enumerate(cases):
                if case.condition not in conditions:
                    continue
                targets = labels
                if targets is None:
                    other = cases[(index + 1) % self._plain_views if case.condition == PLAIN else 1]
                    found = self.expected_in_views[other.key].above(DEFAULT_CONF)
                    targets = Targets(other.view.to_frame(found.boxes), found.classes)
                seen = Targets(case.view.of_boxes(targets.boxes), targets.classes)
                is_inside = ((seen.centres > 0) & (seen.centres < case.view.size[::-1])).all(axis=1)
                limits = np.array(case.view.size[::-1] * 2, np.float32)
                yield case, Targets(seen.boxes[is_inside].clip(0, limits), seen.classes[is_inside])

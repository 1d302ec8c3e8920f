"""One artifact's accuracy, and its drift from stored detections, in one pass over the frames."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel

from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame, read_frame
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.errors import naming
from pconv_edge.metrics.accuracy import Accuracy, AccuracyMeter, as_labels
from pconv_edge.metrics.changes import Bootstrap, Change, Resamples
from pconv_edge.metrics.curve import Curve
from pconv_edge.metrics.drift import DetectionDrift, DriftMeter, Shift
from pconv_edge.metrics.lost_targets import LostTarget, lost_targets
from pconv_edge.metrics.matching import outside_ignored
from pconv_edge.metrics.snapshots import Snapshots
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import DEFAULT_CONF, Detector
from pconv_edge.runtimes.engines import SIMULATION, EngineFacts
from pconv_edge.runtimes.reference import (
    LOWEST_CONF,
    StoredDetections,
    read_probes,
    write_detections,
)
from pconv_edge.runtimes.verification import verify_on_device


class Drift(BaseModel):
    output_error: Shift | None  # on the probe frames; None for an imported file, which may be of any model
    detections: DetectionDrift | None  # None if no frame has a reference
    lost_targets: list[LostTarget]
    snapshots: Snapshots
    # Both on the labelled frames that have a reference:
    reference_accuracy: Accuracy | None
    metric_changes: dict[str, Change]


class Agreement(BaseModel):
    """On frames without labels: the accuracy of both, with the reference's detections taken for labels."""

    artifact: Accuracy
    reference: Accuracy


class Exposure(BaseModel):
    """How the frames of over 8 bits fit the artifact's --scale."""

    lowest_count: float
    highest_count: float
    clipped_frames: int  # with no pixel left between black and white; labelled background is not counted


class Evaluation(BaseModel):
    engine: EngineFacts
    accuracy: Accuracy | None
    map50_interval: tuple[float, float] | None
    curve: Curve | None
    drift: Drift | None = None
    agreement: Agreement | None = None
    resamples: Resamples | None = None  # of its accuracy, or else of its agreement
    exposure: Exposure | None = None


def evaluate(
    artifact: Path,
    device: str | None,
    source: Path | None,
    answers: Path | None,
    dataset: Dataset,
    settings: BenchSettings,
    progress: Progress,
) -> Evaluation:
    """`source` has the probe frames, and `answers` the stored detections to compare with."""
    detector = Detector.for_files(artifact, settings.threads, conf=LOWEST_CONF, device=device, tile=settings.tile)
    is_ours = not detector.manifest.spec.is_imported
    errors = verify_on_device(detector, read_probes(source), device == SIMULATION) if source and is_ours else None
    stored: Mapping[str, Detections] = StoredDetections(answers) if answers else {}
    is_labelled, exposure = dataset.classes is not None, None
    own, theirs = AccuracyMeter(settings.conf), AccuracyMeter(settings.conf)
    is_partial = is_labelled and not all(sample.sha256 in stored for sample in dataset.samples)
    own_beside_theirs = AccuracyMeter(settings.conf) if is_partial else own
    drift, lost, snapshots = DriftMeter(settings.conf), [], Snapshots()

    for sample, raw, frame, found in _detect_all(detector, artifact, dataset, progress):
        exposure = exposure if raw is frame else _widened(exposure, sample, raw, frame)
        expected = stored.get(sample.sha256)
        labels = None if sample.labels is None else targets_in_pixels(sample.labels, *frame.shape[:2])
        if labels is not None:  # so that drift and the pictures leave out the same detections as the scores do
            found = outside_ignored(found, labels)
            expected = None if expected is None else outside_ignored(expected, labels)
        if is_partial and labels is not None:
            own.add(found, labels)
        if expected is not None:
            targets = as_labels(expected, settings.conf) if labels is None else labels
            own_beside_theirs.add(found, targets)
            theirs.add(expected, targets)
            drift.add(found, expected)
            compared = dataset.name_of(sample), frame, found, expected, labels, settings.conf
            lost += (lost_here := lost_targets(*compared))
            snapshots.note_lost(frame, lost_here)
            snapshots.note_added(*compared)

    scored, their_score, bootstrap = own.result(), theirs.result(), Bootstrap(own)
    evaluation = Evaluation(
        engine=detector.engine.describe(),
        accuracy=scored if is_labelled else None,
        map50_interval=bootstrap.interval("map50") if is_labelled else None,
        curve=own.curve.result() if is_labelled else None,
        resamples=bootstrap.to_store(),
        exposure=exposure,
    )
    if scored and their_score and not is_labelled:
        evaluation.agreement = Agreement(artifact=scored, reference=their_score)
    if source and answers:
        beside_theirs = Bootstrap(own_beside_theirs) if is_partial else bootstrap
        evaluation.drift = Drift(
            output_error=errors,
            detections=drift.result(),
            lost_targets=lost,
            snapshots=snapshots,
            reference_accuracy=their_score if is_labelled else None,
            metric_changes=beside_theirs.changes_from(Bootstrap(theirs)) if is_labelled else {},
        )
    return evaluation


def store_detections(
    artifact: Path, device: str | None, dataset: Dataset, settings: BenchSettings, folder: Path, progress: Progress
) -> None:
    """Keep an artifact's detections, so that another can be evaluated against them."""
    detector = Detector.for_files(artifact, settings.threads, conf=LOWEST_CONF, device=device, tile=settings.tile)
    answered = _detect_all(detector, artifact, dataset, progress)
    write_detections(folder, {sample.sha256: found for sample, _, _, found in answered})


def reference_accuracy(reference: Path, dataset: Dataset) -> tuple[Accuracy, float] | None:
    """From the detections that export stored; and the upper end of its mAP50's interval."""
    stored, meter = StoredDetections(reference), AccuracyMeter(DEFAULT_CONF)
    for sample in dataset.samples:
        if sample.labels is not None:
            meter.add(stored[sample.sha256], targets_in_pixels(sample.labels, *sample.size))
    accuracy, interval = meter.result(), Bootstrap(meter).interval("map50")
    return (accuracy, interval[1]) if accuracy and accuracy.map50 is not None and interval else None


def _detect_all(
    detector: Detector, artifact: Path, dataset: Dataset, progress: Progress
) -> Iterator[tuple[Sample, Frame, Frame, Detections]]:
    """Each frame as it was read, in 8 bits, and what is found in it."""
    for sample in progress.track(f"{artifact.resolve().name}: scoring", dataset.samples):
        raw = read_frame(sample.image)
        with naming(sample.image):
            frame = detector.manifest.input.in_8_bits(raw)
            found = detector(frame)
        yield sample, raw, frame, found


def _widened(so_far: Exposure | None, sample: Sample, raw: Frame, frame: Frame) -> Exposure:
    low, high = float(raw.min()), float(raw.max())
    so_far = so_far or Exposure(lowest_count=low, highest_count=high, clipped_frames=0)
    may_have_targets = sample.labels is None or sample.has_targets
    is_clipped = may_have_targets and not ((frame > 0) & (frame < 255)).any()
    return Exposure(
        lowest_count=min(low, so_far.lowest_count),
        highest_count=max(high, so_far.highest_count),
        clipped_frames=so_far.clipped_frames + int(is_clipped),
    )

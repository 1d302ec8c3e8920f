"""Check an artifact's outputs, in its own engine, against the trained model's on a few probe frames."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import Verification
from pconv_edge.data.detections import Detections
from pconv_edge.errors import PconvEdgeError
from pconv_edge.metrics.drift import Shift, output_error
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.heads import HeadOutputs, RawHead, each_class_in_turn
from pconv_edge.runtimes.postprocess import MAX_DETECTIONS, corners_at
from pconv_edge.runtimes.reference import Probe

# Rounding errors grow with the values, so the limit is a share of the largest reference output.
# FP32 engines stay a tenth below it; weights rounded to FP16 are well above it.
RELATIVE_TOLERANCE = 1e-4
REDUCED_TOLERANCE = 2  # times the error that the rounding alone explains
ACCELERATOR_TOLERANCE = 4  # their compilers fuse and round in ways of their own; RKNN's doubles the error
FP16_ALLOWANCE = 0.02  # mean output error. NPUs and delegates may compute any artifact in FP16, which gives about 0.001
LOGIT_LIMIT = 8  # beyond it, a score in float32 no longer tells its logit closely

Pair = tuple[NDArray[np.float32], NDArray[np.float32]]
Statistic = Literal["largest", "mean"]


def outputs_on(detector: Detector, probes: list[Probe]) -> list[HeadOutputs]:
    return [detector.head_outputs(probe.frame) for probe in probes]


def expected_of(probes: list[Probe]) -> list[RawHead]:
    return [probe.outputs for probe in probes]


def difference(ours: Sequence[HeadOutputs], theirs: Sequence[RawHead], head: Head) -> Shift:
    """Where an artifact cuts off logits that are far below any threshold, both sides are cut off alike."""
    floor = -np.inf if head.lowest_logit is None else head.lowest_logit
    pairs: list[Pair] = []
    for own, expected in zip(ours, theirs, strict=True):
        if isinstance(own, Detections) or head.decoded:
            pairs += _decoded_pairs(own if isinstance(own, Detections) else _decoded(own, head), expected, head)
            continue
        for one, other in zip(own, expected, strict=True):
            pairs += [(np.maximum(one.scores, floor), np.maximum(other.scores, floor)), (one.boxes, other.boxes)]
    return output_error(pairs)


def _decoded(levels: RawHead, head: Head) -> Detections:
    boxes, logits = [], []
    for level, stride in zip(levels, head.strides, strict=True):
        height, width, _ = level.scores.shape
        cells = np.arange(height * width)
        boxes.append(corners_at(level.boxes.reshape(len(cells), -1), cells, width, stride, head.box_bins))
        logits.append(level.scores.reshape(len(cells), -1))
    return each_class_in_turn(np.concatenate(boxes), np.exp(-np.logaddexp(0, -np.concatenate(logits))))


def _decoded_pairs(ours: Detections, raw: RawHead, head: Head) -> list[Pair]:
    """In logits, and in the coarsest grid cells, so that the limits of raw outputs apply."""
    theirs = _decoded(raw, head)
    scores, boxes = (ours.scores, theirs.scores), (ours.boxes, theirs.boxes)
    if head.nms_free:  # rounding may swap rows of like scores, so each box meets the nearest of its class
        best = np.argsort(-ours.scores, kind="stable")[:MAX_DETECTIONS]
        scores = ours.scores[best], np.sort(theirs.scores)[::-1][: len(best)]
        boxes = ours.boxes[best], np.array([_nearest(theirs, ours.boxes[row], ours.classes[row]) for row in best])
    unit = np.float32(max(head.strides))
    return [(_logits(scores[0]), _logits(scores[1])), (boxes[0] / unit, boxes[1] / unit)]


def _nearest(found: Detections, box: NDArray[np.float32], label: int) -> NDArray[np.float32]:
    boxes = found.boxes[found.classes == label]
    return np.asarray(boxes[np.abs(boxes - box).sum(axis=1).argmin()] if len(boxes) else box * np.nan)


def _logits(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    edge = 1 / (1 + np.exp(LOGIT_LIMIT))
    inside = np.clip(scores.astype(np.float64), edge, 1 - edge)
    return np.log(inside / (1 - inside)).astype(np.float32)


def tolerance_for(largest_output: float) -> float:
    return RELATIVE_TOLERANCE * max(1, largest_output)


def exact_tolerance(probes: list[Probe]) -> float:
    return tolerance_for(
        max(float(np.abs(output).max()) for one in probes for level in one.outputs for output in level)
    )


def verify(detector: Detector, probes: list[Probe]) -> Verification:
    return _verification(detector, probes, "largest", exact_tolerance(probes))


def verify_reduced(detector: Detector, probes: list[Probe], simulated: list[RawHead]) -> Verification:
    """`simulated` is the same rounding done in torch. One step's difference spreads, so only the means compare."""
    expected_error = difference(simulated, expected_of(probes), detector.manifest.output).mean
    factor = ACCELERATOR_TOLERANCE if detector.manifest.simulation else REDUCED_TOLERANCE
    return _verification(detector, probes, "mean", factor * expected_error + exact_tolerance(probes))


def verify_on_device(detector: Detector, probes: list[Probe], is_simulated: bool) -> Shift:
    """Export verified it on one CPU. Any other device, and any other CPU, has yet to show that it works."""
    errors, at_export = _errors(detector, probes), detector.manifest.verification
    # A device of the same engine, such as Intel's NPU, computes even FP32 in FP16.
    if at_export and detector.manifest.simulation and not (is_simulated or detector.manifest.device):
        _hold_to_limit(errors, at_export.statistic, at_export.tolerance, "on this device")
    elif at_export:
        _hold_to_limit(errors, "mean", max(2 * at_export.tolerance, FP16_ALLOWANCE), "on this device")
    return errors


def _verification(detector: Detector, probes: list[Probe], statistic: Statistic, tolerance: float) -> Verification:
    errors, facts = _errors(detector, probes), detector.engine.describe()
    engine = f"{facts.name} {facts.version}"
    error = _hold_to_limit(errors, statistic, tolerance, f"in {engine}")
    return Verification(engine=engine, frames=len(probes), statistic=statistic, error=error, tolerance=tolerance)


def _errors(detector: Detector, probes: list[Probe]) -> Shift:
    return difference(outputs_on(detector, probes), expected_of(probes), detector.manifest.output)


def _hold_to_limit(errors: Shift, statistic: Statistic, limit: float, where: str) -> float:
    error = errors.max if statistic == "largest" else errors.mean
    if error > limit:
        raise PconvEdgeError(
            f"{where} its outputs differ from the trained model's by {error:.2g}, above the limit of {limit:.2g}"
        )
    return error

"""Check an artifact's raw outputs, in its own engine, against the trained model's on a few probe frames."""

from typing import Literal

import numpy as np

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import Verification
from pconv_edge.errors import PconvEdgeError
from pconv_edge.metrics.drift import Shift, output_error
from pconv_edge.runtimes.detector import Detector, RawHead
from pconv_edge.runtimes.reference import Probe

# Rounding errors grow with the values, so the limit is a share of the largest reference output.
# FP32 engines stay a tenth below it; weights rounded to FP16 are well above it.
RELATIVE_TOLERANCE = 1e-4
REDUCED_TOLERANCE = 2  # times the error that the rounding alone explains
ACCELERATOR_TOLERANCE = 4  # their compilers fuse and round in ways of their own; RKNN's doubles the error
FP16_ALLOWANCE = 0.02  # mean output error. NPUs and delegates may compute any artifact in FP16, which gives about 0.001

Statistic = Literal["largest", "mean"]


def outputs_on(detector: Detector, probes: list[Probe]) -> RawHead:
    return [level for probe in probes for level in detector.raw_head(probe.frame)]


def expected_of(probes: list[Probe]) -> RawHead:
    return [level for probe in probes for level in probe.outputs]


def difference(ours: RawHead, theirs: RawHead, head: Head) -> Shift:
    """Where an artifact cuts off logits that are far below any threshold, both sides are cut off alike."""
    floor = -np.inf if head.lowest_logit is None else head.lowest_logit
    pairs = []
    for one, other in zip(ours, theirs, strict=True):
        pairs += [(np.maximum(one.scores, floor), np.maximum(other.scores, floor)), (one.boxes, other.boxes)]
    return output_error(pairs)


def tolerance_for(largest_output: float) -> float:
    return RELATIVE_TOLERANCE * max(1, largest_output)


def exact_tolerance(probes: list[Probe]) -> float:
    return tolerance_for(max(float(np.abs(output).max()) for level in expected_of(probes) for output in level))


def verify(detector: Detector, probes: list[Probe]) -> Verification:
    return _verification(detector, probes, "largest", exact_tolerance(probes))


def verify_reduced(detector: Detector, probes: list[Probe], simulated: RawHead) -> Verification:
    """`simulated` is the same rounding done in torch. One step's difference spreads, so only the means compare."""
    expected_error = difference(simulated, expected_of(probes), detector.manifest.output).mean
    factor = ACCELERATOR_TOLERANCE if detector.manifest.simulation else REDUCED_TOLERANCE
    return _verification(detector, probes, "mean", factor * expected_error + exact_tolerance(probes))


def verify_on_device(detector: Detector, probes: list[Probe], is_simulated: bool) -> Shift:
    """Export verified it on one CPU. Any other device, and any other CPU, has yet to show that it works."""
    errors, at_export = _errors(detector, probes), detector.manifest.verification
    if at_export and detector.manifest.simulation and not is_simulated:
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

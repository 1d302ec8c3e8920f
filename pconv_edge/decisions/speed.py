"""What "faster" needs: timings that can be set against each other, and a difference beyond their noise."""

from typing import Literal

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.benchmarks.timing.intervals import Estimate, paired_ratio, unpaired_ratio

Speed = Literal["faster", "slower", "tie", "unclear"]

# Stricter than the usual 5 %, since a report compares many artifacts and none may win by luck.
RANKING_RISK = 0.01
TIE, LEAST_GAIN = 1.05, 1.03  # ratios: a tie lies wholly within the first, and "faster" needs at least the second


def time_ratio(one: Measurement, other: Measurement, drift: float, risk: float = RANKING_RISK) -> Estimate:
    """The first's time over the other's. `drift` is allowed for where they did not take turns with each other."""
    assert one.latency
    assert other.latency
    ours, theirs = one.latency.relative_times, other.latency.relative_times
    if ours and ours.keys() == theirs.keys():
        return paired_ratio([ours[trial] / theirs[trial] for trial in ours], risk)
    return unpaired_ratio(other.latency.process_medians_ms, one.latency.process_medians_ms, drift, risk)


def compare_speed(one: Measurement, other: Measurement, drift: float) -> Speed:
    """The first against the other. "unclear" means too few runs to tell."""
    ratio = time_ratio(one, other, drift)
    if (ratio.low > 1 / TIE and ratio.high < TIE) or (are_identical(one, other) and one.engine == other.engine):
        return "tie"
    if ratio.high < 1 and ratio.value <= 1 / LEAST_GAIN:
        return "faster"
    return "slower" if ratio.low > 1 and ratio.value >= LEAST_GAIN else "unclear"


def are_identical(one: Measurement, other: Measurement) -> bool:
    """The same model files, run in the same way."""
    if not (one.manifest and other.manifest):
        return False
    is_run_alike = (one.delegate_sha256, one.tiled) == (other.delegate_sha256, other.tiled)
    return is_run_alike and one.manifest.fingerprint == other.manifest.fingerprint

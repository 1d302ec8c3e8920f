"""Intervals for timings. A process is the sample: the frames of one process share its luck."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

import numpy as np
from pydantic import BaseModel

from pconv_edge.benchmarks.machine import Machine

RISK = 0.05  # that any interval of one comparison misses the truth
LEAST_PAIRS, MOST_PAIRS = 5, 100
# Looking after every pair gives luck many chances. Over that range of pairs, this much less risk at each look makes
# up for it; the tests simulate that.
LOOKS = 24
LEAST_TRIMMED = 8  # pairs; from there on, the highest and the lowest fifth are trimmed
LEAST_SPREAD = 0.005  # a few processes can agree more closely than that only by luck
LONE_SPREAD = 0.35  # allowed for where there is one process, which says nothing about the next
# Between two runs. A board is taken to do nothing else; any other machine may be shared. See docs/gate-method.md.
BOARD_DRIFT, SHARED_DRIFT = 0.03, 0.5


class Estimate(BaseModel):
    value: float
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> "Estimate":
        return cls(value=value, low=value, high=value)


def pair_ratio(baseline_ms: Sequence[float], candidate_ms: Sequence[float]) -> float:
    """Of two processes that took turns on the same frames. The median ignores the turns that a burst hit."""
    return float(np.exp(np.median(np.log(candidate_ms) - np.log(baseline_ms))))


def paired_ratio(ratios: Sequence[float], risk: float) -> Estimate:
    """Over pairs of processes, by their trimmed mean and Tukey and McLaughlin's interval for it.

    A pair that ran wholly inside a burst of other load can be off by a third. Untrimmed, one such pair would keep
    the interval wide for dozens more.
    """
    logs = np.sort(np.log(ratios))
    cut = len(logs) // 5 if len(logs) >= LEAST_TRIMMED else 0
    kept = logs[cut : len(logs) - cut]
    winsorised = np.exp(logs.clip(kept[0], kept[-1])).tolist()
    return _widened(math.exp(kept.mean()), _margin(winsorised, risk, len(kept)))


def around(value: float, per_process: Sequence[float], risk: float) -> Estimate:
    """Student's interval, on a log scale, as wide as these processes disagree."""
    return _widened(value, _margin(per_process, risk))


def unpaired_ratio(baseline: Sequence[float], candidate: Sequence[float], drift: float, risk: float) -> Estimate:
    """From each side's process medians. `drift` is the share by which the machine may have changed between them."""
    ratio = math.exp(fmean(map(math.log, candidate)) - fmean(map(math.log, baseline)))
    return _widened(ratio, math.hypot(_margin(baseline, risk), _margin(candidate, risk), math.log1p(drift)))


def usual_drift(machine: Machine) -> float:
    return BOARD_DRIFT if machine.board else SHARED_DRIFT


def _margin(values: Sequence[float], risk: float, kept: int | None = None) -> float:
    from scipy.special import stdtrit  # slow to import, and most commands never need it

    if len(values) < 2:
        return math.log1p(LONE_SPREAD)
    spread = max(math.sqrt(variance(map(math.log, values))), LEAST_SPREAD)
    kept = kept or len(values)
    students = float(stdtrit(kept - 1, 1 - risk / 2)) * spread * math.sqrt(len(values)) / kept
    # Student's is all but unbounded for two processes, which cannot tell less than one does.
    return min(students, math.log1p(LONE_SPREAD) + math.log(max(values) / min(values)))


def _widened(value: float, margin: float) -> Estimate:
    factor = math.exp(margin)
    return Estimate(value=value, low=value / factor, high=value * factor)

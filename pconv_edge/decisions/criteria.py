"""The figures of a measurement that budgets and tolerances can name. The gate and the report's decision share them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pconv_edge.benchmarks.results import Measurement
from pconv_edge.benchmarks.timing.intervals import Estimate, around
from pconv_edge.benchmarks.timing.latency import SAMPLES_NEEDED
from pconv_edge.metrics.accuracy import METRIC_TITLES

Group = Literal["latency", "accuracy", "memory", "size"]


@dataclass(frozen=True)
class Criterion:
    title: str
    group: Group
    pattern: str
    read: Callable[[Measurement], float | None]
    needs: str  # what gives a measurement this figure
    is_floor: bool = False  # more is better
    tolerance: float | None = None  # the share by which it may get worse by default; None if it is not compared
    slack: float = 0  # a change this small is within the default tolerance, even from zero
    of_process: Callable[[list[float]], float] | None = None  # from one process's times, if it varies between runs
    above: tuple[str, ...] = ()  # the figures that it is never below, the nearest first

    def read_scored(self, measurement: Measurement) -> float | None:
        """On frames without labels, an accuracy is that against the reference's detections."""
        return self.read(measurement.model_copy(update={"accuracy": measurement.scored}))

    def show(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.pattern)

    def excess(self, value: float, limit: float) -> float:
        """Positive where the value is on the wrong side of the limit."""
        return round(limit - value if self.is_floor else value - limit, 9)

    def at_least(self, measurement: Measurement, risk: float) -> Estimate | None:
        """Of a high percentile for which there are too few samples: a lower one, which it cannot be below."""
        return next(filter(None, (CRITERIA[name].estimate(measurement, risk) for name in self.above)), None)

    def estimate(self, measurement: Measurement, risk: float) -> Estimate | None:
        value = self.read(measurement)
        if value is None:
            return None
        if not (self.of_process and measurement.latency):
            return Estimate.exactly(value)
        return around(value, [self.of_process(one.samples.total_ms) for one in measurement.latency.processes], risk)


def _percentile(rank: int, tolerance: float | None = None) -> Criterion:
    return Criterion(
        f"p{rank} latency, ms",
        "latency",
        ".2f",
        lambda measurement: getattr(measurement.latency.total, f"p{rank}") if measurement.latency else None,
        f"{SAMPLES_NEEDED[rank]} timed frames: raise --samples and --max-seconds, or for `compare` --time-limit",
        tolerance=tolerance,
        of_process=lambda times: float(np.percentile(times, rank)),
        above=tuple(f"p{lower}_ms" for lower in reversed(SAMPLES_NEEDED) if lower < rank),
    )


def _accuracy(name: str, tolerance: float, is_floor: bool = True, slack: float = 0) -> Criterion:
    return Criterion(
        METRIC_TITLES[name],
        "accuracy",
        ".3f",
        lambda measurement: getattr(measurement.accuracy, name, None),
        "--data with labelled targets to count",
        is_floor,
        tolerance,
        slack,
    )


CRITERIA = {
    "p50_ms": _percentile(50, tolerance=0.05),
    "p90_ms": _percentile(90),
    "p99_ms": _percentile(99),
    "fps": Criterion(
        "frames a second",
        "latency",
        ".1f",
        lambda measurement: measurement.latency.frames_per_second if measurement.latency else None,
        "timed frames",
        is_floor=True,
        of_process=lambda times: 1000 / float(np.mean(times)),
    ),
    "map50": _accuracy("map50", 0.01),
    "map50_95": _accuracy("map50_95", 0.02),
    "detection_probability": _accuracy("detection_probability", 0.02),
    "small_target_recall": _accuracy("small_target_recall", 0.02),
    "false_alarms_per_frame": _accuracy("false_alarms_per_frame", 0.10, is_floor=False, slack=0.02),
    "memory_mb": Criterion(
        "peak memory, MB",
        "memory",
        ".0f",
        lambda measurement: measurement.latency.peak_memory_mb if measurement.latency else None,
        "timed frames, on Linux",
        tolerance=0.10,
    ),
    "size_mb": Criterion(
        "model size, MB",
        "size",
        ".2f",
        lambda measurement: measurement.model_bytes / 1e6 if measurement.model_bytes else None,
        "its model file",
        tolerance=0.05,
    ),
}

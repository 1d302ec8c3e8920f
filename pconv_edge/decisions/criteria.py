"""The figures of a cell that budgets and tolerances can name. The gate and the report's decision share them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pconv_edge.benchmarks.results import Cell
from pconv_edge.benchmarks.timing.intervals import Estimate, around
from pconv_edge.benchmarks.timing.latency import SAMPLES_NEEDED
from pconv_edge.metrics.accuracy import METRIC_TITLES

Group = Literal["latency", "accuracy", "memory", "size"]


@dataclass(frozen=True)
class Figure:
    title: str
    group: Group
    pattern: str
    read: Callable[[Cell], float | None]
    needs: str  # what gives a cell this figure
    is_floor: bool = False  # more is better
    tolerance: float | None = None  # the share by which it may get worse by default; None if it is not compared
    slack: float = 0  # a change this small is within the default tolerance, even from zero
    of_process: Callable[[list[float]], float] | None = None  # from one process's times, if it varies between runs
    above: tuple[str, ...] = ()  # the figures that it is never below, the nearest first

    def read_scored(self, cell: Cell) -> float | None:
        """On frames without labels, an accuracy is that against the reference's detections."""
        return self.read(cell.model_copy(update={"accuracy": cell.scored}))

    def show(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.pattern)

    def excess(self, value: float, limit: float) -> float:
        """Positive where the value is on the wrong side of the limit."""
        return round(limit - value if self.is_floor else value - limit, 9)

    def at_least(self, cell: Cell, risk: float) -> Estimate | None:
        """Of a high percentile for which there are too few samples: a lower one, which it cannot be below."""
        return next(filter(None, (FIGURES[name].estimate(cell, risk) for name in self.above)), None)

    def estimate(self, cell: Cell, risk: float) -> Estimate | None:
        value = self.read(cell)
        if value is None:
            return None
        if not (self.of_process and cell.latency):
            return Estimate.exactly(value)
        return around(value, [self.of_process(one.samples.total_ms) for one in cell.latency.processes], risk)


def _percentile(rank: int, tolerance: float | None = None) -> Figure:
    return Figure(
        f"p{rank} latency, ms",
        "latency",
        ".2f",
        lambda cell: getattr(cell.latency.total, f"p{rank}") if cell.latency else None,
        f"{SAMPLES_NEEDED[rank]} timed frames: more --time-limit, or for `bench` more --max-seconds",
        tolerance=tolerance,
        of_process=lambda times: float(np.percentile(times, rank)),
        above=tuple(f"p{lower}_ms" for lower in reversed(SAMPLES_NEEDED) if lower < rank),
    )


def _accuracy(name: str, tolerance: float, is_floor: bool = True, slack: float = 0) -> Figure:
    return Figure(
        METRIC_TITLES[name],
        "accuracy",
        ".3f",
        lambda cell: getattr(cell.accuracy, name, None),
        "--data with labelled targets to count",
        is_floor,
        tolerance,
        slack,
    )


FIGURES = {
    "p50_ms": _percentile(50, tolerance=0.05),
    "p90_ms": _percentile(90),
    "p99_ms": _percentile(99),
    "fps": Figure(
        "frames a second",
        "latency",
        ".1f",
        lambda cell: cell.latency.frames_per_second if cell.latency else None,
        "timed frames",
        is_floor=True,
        of_process=lambda times: 1000 / float(np.mean(times)),
    ),
    "map50": _accuracy("map50", 0.01),
    "map50_95": _accuracy("map50_95", 0.02),
    "detection_probability": _accuracy("detection_probability", 0.02),
    "small_target_recall": _accuracy("small_target_recall", 0.02),
    "false_alarms_per_frame": _accuracy("false_alarms_per_frame", 0.10, is_floor=False, slack=0.02),
    "memory_mb": Figure(
        "peak memory, MB",
        "memory",
        ".0f",
        lambda cell: cell.latency.peak_memory_mb if cell.latency else None,
        "timed frames, on Linux",
        tolerance=0.10,
    ),
    "size_mb": Figure(
        "model size, MB",
        "size",
        ".2f",
        lambda cell: cell.model_bytes / 1e6 if cell.model_bytes else None,
        "its model file",
        tolerance=0.05,
    ),
}

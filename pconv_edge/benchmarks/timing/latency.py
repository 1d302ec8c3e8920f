"""Statistics of stored timings."""

from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pconv_edge.benchmarks.telemetry.readings import Telemetry
from pconv_edge.benchmarks.timing.samples import ProcessTiming

# The counts at which, with 99 % confidence, two samples lie beyond the percentile: MLPerf's early-stopping rule.
SAMPLES_NEEDED = {50: 11, 90: 64, 99: 662}
UNSTEADY = 1.2  # the slowest stretch of a run over its fastest


class Percentiles(BaseModel):
    """Milliseconds; None where there are too few samples."""

    p50: float | None
    p90: float | None
    p99: float | None

    @classmethod
    def of(cls, samples: list[float]) -> "Percentiles":
        p50, p90, p99 = (
            float(np.percentile(samples, rank)) if len(samples) >= needed else None
            for rank, needed in SAMPLES_NEEDED.items()
        )
        return cls(p50=p50, p90=p90, p99=p99)

    @classmethod
    def of_counts(cls, values: NDArray[np.float64], counts: NDArray[np.int64]) -> "Percentiles":
        """Of rising values that each occurred so many times."""
        reached = np.cumsum(counts)
        p50, p90, p99 = (
            float(values[np.searchsorted(reached, reached[-1] * rank / 100)]) if reached[-1] >= needed else None
            for rank, needed in SAMPLES_NEEDED.items()
        )
        return cls(p50=p50, p90=p90, p99=p99)


class Latency(BaseModel):
    samples: int
    total: Percentiles
    preprocess: Percentiles
    inference: Percentiles
    postprocess: Percentiles
    compute: Percentiles
    frames_per_second: float
    process_medians_ms: list[float]
    load_ms: float
    first_frame_ms: float
    peak_memory_mb: float | None
    unsteady: bool  # its speed moved, beside that of the artifacts that it took turns with
    machine_unsteady: bool = False  # its milliseconds moved, for whatever reason
    telemetry: Telemetry
    processes: list[ProcessTiming]

    @property
    def relative_times(self) -> dict[str, float]:
        """By trial."""
        return {one.trial: one.relative_time for one in self.processes if one.trial and one.relative_time}

    @classmethod
    def of(cls, processes: list[ProcessTiming]) -> "Latency":
        pooled = {
            stage: [sample for process in processes for sample in getattr(process.samples, f"{stage}_ms")]
            for stage in ("total", "preprocess", "inference", "postprocess", "compute")
        }
        totals = [process.samples.total_ms for process in processes]
        halves = [median(half) for one in totals for half in (one[: len(one) // 2], one[len(one) // 2 :]) if half]
        relative = [process.relative_time or 1 for process in processes]
        frames_per_second = 1000 / fmean(pooled["total"])
        return cls(
            samples=len(pooled["total"]),
            **{stage: Percentiles.of(samples) for stage, samples in pooled.items()},
            frames_per_second=frames_per_second,
            process_medians_ms=list(map(median, totals)),
            load_ms=median(process.load_ms for process in processes),
            first_frame_ms=median(process.first_frame_ms for process in processes),
            peak_memory_mb=max((p.peak_memory_mb for p in processes if p.peak_memory_mb), default=None),
            unsteady=max(relative) > UNSTEADY * min(relative),
            machine_unsteady=max(halves) > UNSTEADY * min(halves),
            telemetry=Telemetry.of([one for process in processes for one in process.readings], frames_per_second),
            processes=processes,
        )

"""What one timed process records. Statistics are derived from it later."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from pconv_edge.benchmarks.telemetry.readings import Reading


class FrameTime(NamedTuple):
    preprocess_ms: float
    inference_ms: float
    postprocess_ms: float
    compute_ms: float | None = None  # the part of inference on the device, without copies, where the engine tells

    @property
    def total_ms(self) -> float:
        return self.preprocess_ms + self.inference_ms + self.postprocess_ms


class Samples(BaseModel):
    """Milliseconds for each frame, in the order in which they ran, with none left out."""

    preprocess_ms: list[float] = []
    inference_ms: list[float] = []
    postprocess_ms: list[float] = []
    compute_ms: list[float] = []

    @classmethod
    def of(cls, frames: Sequence[FrameTime]) -> "Samples":
        return cls(
            preprocess_ms=[frame.preprocess_ms for frame in frames],
            inference_ms=[frame.inference_ms for frame in frames],
            postprocess_ms=[frame.postprocess_ms for frame in frames],
            compute_ms=[frame.compute_ms for frame in frames if frame.compute_ms is not None],
        )

    @property
    def total_ms(self) -> list[float]:
        return [sum(stages) for stages in zip(self.preprocess_ms, self.inference_ms, self.postprocess_ms, strict=True)]


class Watched(BaseModel):
    """A measurement beside which the caller reads the sensors."""

    busy_s: tuple[float, float]  # when it ran frames, on the monotonic clock
    readings: list[Reading] = []  # within that span


class ProcessTiming(Watched):
    started: datetime
    load_ms: float
    first_frame_ms: float
    warm_up_frames: int
    samples: Samples
    peak_memory_mb: float | None
    # Both None in version 1 of results, whose processes ran one after another:
    trial: str | None = None  # the same for all processes that took turns with each other
    relative_time: float | None = None  # over the typical process of that trial, from neighbouring turns

"""Feed one artifact frames at a camera's rate for a long time."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel

from pconv_edge.benchmarks.machine import peak_memory_mb
from pconv_edge.benchmarks.settings import Camera
from pconv_edge.benchmarks.telemetry.readings import Telemetry
from pconv_edge.benchmarks.timing.interleaved import WARM_UP_FRAMES
from pconv_edge.benchmarks.timing.latency import Percentiles
from pconv_edge.benchmarks.timing.samples import Watched
from pconv_edge.benchmarks.timing.stopwatch import TimedArtifact
from pconv_edge.data.frames import Frame
from pconv_edge.progress import Progress

WINDOWS = 60
# Latencies are counted in bins, so that memory does not grow with the run. Each is 1 % wider than the one before.
BIN_EDGES_MS = 0.01 * 1.01 ** np.arange(1600)


class Window(BaseModel):
    """One stretch of the run. Latency is from a frame's arrival to its detections, so waiting counts."""

    start_s: float
    frames: int  # that the camera gave
    late: int  # answered only after the next one had arrived
    dropped: int  # replaced by a newer one before the detector was free
    latency_ms: Percentiles
    worst_ms: float | None
    peak_memory_mb: float | None  # so far


class CameraRun(Watched):
    whole: Window
    windows: list[Window]
    telemetry: Telemetry | None = None


class Tally:
    def __init__(self) -> None:
        self._bins = np.zeros(len(BIN_EDGES_MS), np.int64)
        self._late = 0
        self._worst_ms: float | None = None
        self.peak_memory_mb: float | None = None

    def add(self, latency_ms: float, is_late: bool) -> None:
        self._bins[np.searchsorted(BIN_EDGES_MS[:-1], latency_ms)] += 1
        self._late += is_late
        self._worst_ms = max(latency_ms, self._worst_ms or 0)

    def window(self, start_s: float, frames: int) -> Window:
        return Window(
            start_s=start_s,
            frames=frames,
            late=self._late,
            dropped=frames - int(self._bins.sum()),
            latency_ms=Percentiles.of_counts(np.minimum(BIN_EDGES_MS, self._worst_ms or 0), self._bins),
            worst_ms=self._worst_ms,
            peak_memory_mb=self.peak_memory_mb,
        )


def run_artifact_at_camera_rate(artifact: TimedArtifact, camera: Camera, progress: Progress) -> CameraRun:
    task = f"{artifact.folder.resolve().name}: at {camera.fps:g} frames a second"
    return run_at_camera_rate(artifact.detector(), artifact.read_frames(), camera, task, progress)


def run_at_camera_rate(
    detect: Callable[[Frame], object],
    frames: Sequence[Frame],
    camera: Camera,
    task: str,
    progress: Progress,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> CameraRun:
    """Like a camera with one buffer: a detector that falls behind takes the newest frame."""
    for _ in range(WARM_UP_FRAMES):
        detect(frames[0])
    total = max(round(camera.duration_s * camera.fps), 1)
    per_window = math.ceil(total / WINDOWS)
    whole, tallies = Tally(), [Tally() for _ in range(0, total, per_window)]

    start, number, seconds_shown = clock(), 0, -1
    while number < total:
        arrival = start + number / camera.fps
        sleep(max(arrival - clock(), 0))
        detect(frames[number % len(frames)])
        answered = clock()
        window = tallies[number // per_window]
        for tally in whole, window:
            tally.add(1000 * (answered - arrival), is_late=answered - arrival > 1 / camera.fps)
        if window.peak_memory_mb is None or int(answered - start) > seconds_shown:
            window.peak_memory_mb = whole.peak_memory_mb = peak_memory_mb()
            seconds_shown = int(answered - start)
            progress.update(task, number, total)
        number = max(number + 1, int((clock() - start) * camera.fps))

    firsts = range(0, total, per_window)
    return CameraRun(
        busy_s=(start, clock()),
        whole=whole.window(0, total),
        windows=[
            tally.window(first / camera.fps, min(per_window, total - first))
            for first, tally in zip(firsts, tallies, strict=True)
        ],
    )

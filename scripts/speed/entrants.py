"""The two sides of a race, as entrants of the timing loop that `bench` and `compare` use."""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

import psutil
import runner

from pconv_edge.benchmarks.machine import peak_memory_mb
from pconv_edge.benchmarks.timing.interleaved import FRAMES_PER_TURN, Schedule, time_interleaved
from pconv_edge.benchmarks.timing.samples import FrameTime, ProcessTiming
from pconv_edge.benchmarks.timing.stopwatch import SILENCE_LIMIT_S, Timer
from pconv_edge.data.frames import Frame
from pconv_edge.packages import NO_TELEMETRY
from pconv_edge.progress import Progress

LEAD_IN_MS = 50  # the peer's threads take longer than ours to spread over the cores again
ENVIRONMENT = (
    os.environ | NO_TELEMETRY | {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "PYTHONDONTWRITEBYTECODE": "1"}
)


@dataclass(frozen=True)
class Solo:
    """One plain run, in a process that holds nothing of the timing loop."""

    start_s: float  # from process start to the first detections
    peak_mb: float
    detections: list[list[list[float]]]  # for each frame


@dataclass(frozen=True)
class Entrant:
    side: str
    model: Path
    height: int
    width: int
    colour: str
    setup: str
    conf: float
    frames: list[Path]
    patience_s: float = SILENCE_LIMIT_S

    def read_frames(self) -> list[Frame]:
        return runner.read_frames(self.colour, list(map(str, self.frames)))

    def load(self) -> Timer:
        detect, _ = runner.load(self.side, str(self.model), (self.height, self.width), self.setup, self.conf)

        def timer(frame: Frame) -> FrameTime:
            start = time.perf_counter()
            detect(frame)
            return FrameTime(0, 1000 * (time.perf_counter() - start), 0)

        return timer

    def run_solo(self) -> Solo:
        arguments = self.side, self.model, self.height, self.width, self.colour, self.setup, self.conf, *self.frames
        command, started = [sys.executable, runner.__file__, *map(str, arguments)], time.perf_counter()
        with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
            if not process.stdout.readline():
                sys.exit(f"The runner of {self.model} stopped.")
            start_s = time.perf_counter() - started
            detections = json.loads(process.stdout.readline())
            return Solo(start_s, peak_memory_mb(process.pid) or math.nan, detections)


@dataclass
class Record:
    """One entrant, over all its processes."""

    solo: Solo
    timings: list[ProcessTiming] = field(default_factory=list)

    @property
    def median_ms(self) -> float:
        return median(sample for timing in self.timings for sample in timing.samples.total_ms)

    def speed_ups_over(self, other: "Record") -> list[float]:
        """One for each trial."""
        pairs = zip(other.timings, self.timings, strict=True)
        return [(theirs.relative_time or math.nan) / (ours.relative_time or math.nan) for theirs, ours in pairs]

    def speed_up_over(self, other: "Record") -> float:
        return geometric_mean(self.speed_ups_over(other))


def race(entrants: Mapping[str, Entrant], processes: int, rounds: int) -> dict[str, Record]:
    records = {name: Record(entrant.run_solo()) for name, entrant in entrants.items()}
    schedule = Schedule(rounds * FRAMES_PER_TURN, math.inf, lead_in_ms=LEAD_IN_MS)
    for _ in range(processes):
        trial = time_interleaved(entrants, schedule, Progress())
        if trial.failures:
            sys.exit(f"An entrant failed: {trial.failures}")
        for name, timing in trial.timings.items():
            records[name].timings.append(timing)
    return records

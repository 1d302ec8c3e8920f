"""The worker's side of the timing loop: load one detector, then time a few frames whenever it is told to."""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.benchmarks.timing.samples import FrameTime
from pconv_edge.data.frames import Frame, read_frame
from pconv_edge.progress import Progress
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.engines import engine_for

TIMED_FRAMES = 16  # held in memory, so that reading files is neither timed nor between timed frames
SILENCE_LIMIT_S = 300  # for loading an engine, or for one turn

Clock = Callable[[], int]  # nanoseconds
Timer = Callable[[Frame], FrameTime]


class Entrant(Protocol):
    """Something to be timed. It is pickled, and its methods run in the worker."""

    @property
    def patience_s(self) -> float: ...

    def read_frames(self) -> Sequence[Frame]: ...

    def load(self) -> Timer: ...


@dataclass(frozen=True)
class TimedArtifact:
    folder: Path
    device: str | None
    images: list[Path]
    settings: BenchSettings
    patience_s: float

    def read_frames(self) -> list[Frame]:
        return [read_frame(image) for image in self.images]

    def load(self) -> Timer:
        return partial(time_frame, self.detector())

    def detector(self, threads: int | None = None) -> Detector:
        settings = self.settings
        cv2.setNumThreads(settings.threads or default_threads())
        return Detector.for_files(
            self.folder, threads or settings.threads, settings.conf, device=self.device, tile=settings.tile
        )


class Turn(NamedTuple):
    first: int  # the number of its first timed frame
    frames: int
    lead_in_ms: float  # of frames that are not counted, and at least one: they refill the caches


class TurnResult(NamedTuple):
    timed: list[FrameTime]
    lead_in_frames: int
    load_ms: float


def patience_for(manifest: Manifest, frames: int = 0) -> float:
    """The seconds of silence after which its engine counts as hung. The intervals of many frames take a while too."""
    return max(SILENCE_LIMIT_S + frames / 20, engine_for(manifest).longest_load_s)


def serve_turns(
    entrant: Entrant, progress: Progress, clock: Clock = time.perf_counter_ns
) -> Generator[TurnResult, Turn, None]:
    """Answers first with the very first frame's time, and then with each turn's."""
    frames = entrant.read_frames()
    before_load = clock()
    timer = entrant.load()
    load_ms = (clock() - before_load) / 1e6
    turn = yield TurnResult([timer(frames[0])], 0, load_ms)
    while True:
        before = frames[(turn.first - 1) % len(frames)]
        lead_in_frames, spent_ms = 0, 0.0
        while not lead_in_frames or spent_ms < turn.lead_in_ms:
            lead_in_frames, spent_ms = lead_in_frames + 1, spent_ms + timer(before).total_ms
        timed = [timer(frames[index % len(frames)]) for index in range(turn.first, turn.first + turn.frames)]
        turn = yield TurnResult(timed, lead_in_frames, load_ms)


def time_frame(detector: Detector, frame: Frame, clock: Clock = time.perf_counter_ns) -> FrameTime:
    moments = [clock()]
    detector.in_stages(frame, lambda: moments.append(clock()))
    preprocess, inference, postprocess = ((end - start) / 1e6 for start, end in pairwise([*moments, clock()]))
    return FrameTime(preprocess, inference, postprocess, getattr(detector.engine, "compute_ms", None))

"""How many cameras an artifact carries, for each way of splitting the cores between detectors.

The frames go through the scheduler that `predict` uses. They are in memory, so decoding is not counted, and all
cameras give theirs at the same moment, which is the worst case for latency.
"""

import itertools
import math
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.benchmarks.settings import Cameras
from pconv_edge.benchmarks.timing.camera_rate import Tally, Window
from pconv_edge.benchmarks.timing.interleaved import WARM_UP_FRAMES
from pconv_edge.benchmarks.timing.stopwatch import TimedArtifact
from pconv_edge.data.frames import Frame
from pconv_edge.data.streams import MOST_STREAMS, Capture, Stream
from pconv_edge.progress import Progress
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.engines import most_side_by_side
from pconv_edge.runtimes.scheduler import Detect, detect_in_streams

MOST_DROPPED = 0.01  # the share of frames that may be dropped while cameras still count as carried
MOST_DETECTORS = 8
TRIAL_S, LEAST_TRIAL_FRAMES = 4.0, 10  # for each number of cameras
FLAT_OUT_ROUNDS, FLAT_OUT_S = 4, 0.5


class Split(BaseModel):
    """One way to share the cores."""

    detectors: int
    threads: int  # of each
    frames_per_second: float  # flat out, all detectors together
    streams: list[Window]  # one for each camera that was asked for
    most_cameras: int = 0  # that it was seen to carry

    @property
    def carries_all(self) -> bool:
        return self.most_cameras >= len(self.streams)

    @property
    def worst_median_ms(self) -> float:
        return max(one.latency_ms.p50 or one.worst_ms or math.inf for one in self.streams)


class StreamsRun(BaseModel):
    splits: list[Split]  # the best for the cameras that were asked for comes first

    @property
    def best(self) -> Split:
        return self.splits[0]

    @property
    def roomiest(self) -> Split:
        return max(self.splits, key=lambda split: split.most_cameras)


def dropped_share(streams: Sequence[Window]) -> float:
    return sum(one.dropped for one in streams) / sum(one.frames for one in streams)


def run_artifact_on_streams(artifact: TimedArtifact, cameras: Cameras, progress: Progress) -> StreamsRun:
    threads = artifact.settings.threads or default_threads()
    may_split = most_side_by_side(read_manifest(artifact.folder), artifact.device, threads) > 1
    counts = [count for count in range(1, MOST_DETECTORS + 1) if count == 1 or (may_split and threads % count == 0)]
    pools = {count: [artifact.detector(threads // count) for _ in range(count)] for count in counts}
    trials = Trials(artifact.read_frames(), cameras.fps, artifact.folder.resolve().name, progress)
    return run_on_streams(pools, threads, cameras, trials)


def run_on_streams(
    pools: Mapping[int, Sequence[Detect]], threads: int, cameras: Cameras, trials: "Trials"
) -> StreamsRun:
    splits = [
        Split(
            detectors=count,
            threads=threads // count,
            frames_per_second=rate,
            streams=trials.at_camera_rate(pools[count], cameras.count),
        )
        for count, rate in zip(pools, trials.flat_out(list(pools.values())), strict=True)
    ]
    # Of those that carry the cameras, the one that answers soonest; otherwise the one that drops least.
    splits.sort(
        key=lambda one: (
            max(dropped_share(one.streams), MOST_DROPPED),
            one.frames_per_second < cameras.count * cameras.fps,
            one.worst_median_ms,
        )
    )
    if cameras.duration_s:
        splits[0].streams = trials.at_camera_rate(pools[splits[0].detectors], cameras.count, cameras.duration_s)
    for split in splits:
        split.most_cameras = _most_cameras(split, pools[split.detectors], cameras, trials)
    return StreamsRun(splits=splits)


def _most_cameras(split: Split, pool: Sequence[Detect], cameras: Cameras, trials: "Trials") -> int:
    """Down from what its flat-out rate allows, until a trial bears it out. A short trial hides a slight overload."""
    known, highest = (cameras.count, MOST_STREAMS) if _are_carried(split.streams) else (0, cameras.count - 1)
    count = min(int(split.frames_per_second / cameras.fps), highest)
    while count > known and not _are_carried(trials.at_camera_rate(pool, count)):
        count = max(int(0.9 * count), known)
    return count


def _are_carried(streams: Sequence[Window]) -> bool:
    return dropped_share(streams) <= MOST_DROPPED


@dataclass
class Trials:
    frames: Sequence[Frame]
    fps: float
    name: str
    progress: Progress

    def flat_out(self, pools: Sequence[Sequence[Detect]]) -> list[float]:
        """Each pool's frames a second. They take turns, since the machine's speed may move."""
        self.progress.update(f"{self.name}: trying each split of the cores")
        for detect in itertools.chain.from_iterable(pools):
            for _ in range(WARM_UP_FRAMES):
                detect(self.frames[0])
        answered, spent_s = [0] * len(pools), [0.0] * len(pools)
        for _, (index, pool) in itertools.product(range(FLAT_OUT_ROUNDS), enumerate(pools)):
            start = time.monotonic()
            answered[index] += sum(1 for _ in detect_in_streams([_Recording(self.frames, start + FLAT_OUT_S)], pool))
            spent_s[index] += time.monotonic() - start
        return [frames / seconds for frames, seconds in zip(answered, spent_s, strict=True)]

    def at_camera_rate(self, pool: Sequence[Detect], cameras: int, duration_s: float = TRIAL_S) -> list[Window]:
        total, start = max(round(duration_s * self.fps), LEAST_TRIAL_FRAMES), time.monotonic() + 0.1
        tallies, seconds_shown = [Tally() for _ in range(cameras)], -1
        for answer in detect_in_streams([_Camera(self.frames, self.fps, start, total) for _ in tallies], pool):
            tallies[answer.stream].add(answer.latency_ms, is_late=answer.latency_ms > 1000 / self.fps)
            if (seconds := int(answer.capture.clock_s - start)) > seconds_shown:
                seconds_shown = seconds
                self.progress.update(f"{self.name}: on several streams", answer.capture.number or 0, total)
        return [tally.window(0, total) for tally in tallies]


@dataclass
class _Recording(Stream):
    frames: Sequence[Frame]
    deadline: float
    is_live = False

    def captures(self, stop: threading.Event) -> Generator[Capture, None, None]:
        for number, frame in enumerate(itertools.cycle(self.frames)):
            yield Capture(frame, "a timed frame", number)
            if time.monotonic() > self.deadline:
                return


class _Camera(Stream):
    is_live = True

    def __init__(self, frames: Sequence[Frame], fps: float, start: float, total: int) -> None:
        self._frames, self._period_s, self._start, self._total = frames, 1 / fps, start, total

    def captures(self, stop: threading.Event) -> Generator[Capture, None, None]:
        for number in range(self._total):
            due = self._start + number * self._period_s
            if stop.wait(due - time.monotonic()):
                return
            yield Capture(self._frames[number % len(self._frames)], "a timed frame", number, clock_s=due)

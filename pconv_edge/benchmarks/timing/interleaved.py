"""Time fresh processes in turns of a few frames, with the waiting ones suspended.

A shared machine's speed moves by tens of per cent within seconds, and an idle engine's threads keep spinning.
The ratio of two turns that ran next to each other is free of both.

Where the processes do not all fit in memory, they are timed in groups. One of them, the anchor, stays loaded and
takes turns with every group, so that any two can be compared through it.
"""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from pconv_edge.benchmarks.machine import peak_memory_mb
from pconv_edge.benchmarks.telemetry.monitor import during, monitoring
from pconv_edge.benchmarks.timing.intervals import pair_ratio
from pconv_edge.benchmarks.timing.samples import FrameTime, ProcessTiming, Samples
from pconv_edge.benchmarks.timing.stopwatch import Entrant, Turn, TurnResult, serve_turns
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.progress import Progress
from pconv_edge.resources import MEGABYTE, free_memory_mb
from pconv_edge.worker import Worker, start_worker

FRAMES_PER_TURN = 3
WARM_UP_FRAMES = 5
LEAST_FRAMES = 13  # even past the time limit, so that five processes always give a p90
MOST_MEMORY_MB = 1500  # for all processes that are loaded at once, or half of what is free if that is less
ALONE_MS = 1600  # long enough for two readings of the power sensors


@dataclass(frozen=True)
class Schedule:
    frames: int  # to time in each process
    seconds: float  # of timed frames, after which a process stops sooner
    warm_up_ms: float = 500
    lead_in_ms: float = 10  # before each turn
    reads_power: bool = False

    def wants_more(self, timed: list[FrameTime]) -> bool:
        has_time = len(timed) < LEAST_FRAMES or sum(frame.total_ms for frame in timed) < 1000 * self.seconds
        return len(timed) < self.frames and has_time


@dataclass
class Trial:
    """One fresh process for each entrant, by name."""

    timings: dict[str, ProcessTiming] = field(default_factory=dict)
    failures: dict[str, PconvEdgeError] = field(default_factory=dict)


def time_interleaved(
    entrants: Mapping[str, Entrant], schedule: Schedule, progress: Progress, log: Path | None = None
) -> Trial:
    """If one fails, the others start again without it."""
    trial = Trial()
    while left := {name: entrant for name, entrant in entrants.items() if name not in trial.failures}:
        try:
            trial.timings = _time_all(left, schedule, progress, log)
            break
        except _EntrantError as failed:
            trial.failures[failed.name] = failed.error
    return trial


def _time_all(
    entrants: Mapping[str, Entrant], schedule: Schedule, progress: Progress, log: Path | None
) -> dict[str, ProcessTiming]:
    waiting, timings, anchor = list(entrants), {}, None
    limit_mb = min(MOST_MEMORY_MB, free_memory_mb() / 2)
    over_anchor: dict[str, float] = {}
    with ExitStack() as stack:
        while waiting:
            group: list[_Runner] = [anchor] if anchor else []
            while waiting and _has_room(group, limit_mb):
                name = waiting.pop(0)
                group.append(stack.enter_context(_loaded(name, entrants[name], schedule, progress, log)))
            # The fastest, because it has to take a turn in every round.
            anchor = anchor or min(group, key=lambda runner: runner.warm_frame_ms)
            frames, measured = _time_group(group, anchor, schedule)
            for runner in group:
                if runner.name not in timings:
                    own_ms = measured[runner.name].samples.total_ms
                    anchor_ms = [frame.total_ms for frame in frames[anchor.name][: len(own_ms)]]
                    timings[runner.name], over_anchor[runner.name] = (
                        measured[runner.name],
                        pair_ratio(anchor_ms, own_ms),
                    )
                if runner is not anchor:
                    runner.end()
    trial, typical = uuid.uuid4().hex[:12], median(over_anchor.values())
    for name, timing in timings.items():
        timing.trial, timing.relative_time = trial, over_anchor[name] / typical
    return timings


def _has_room(group: list["_Runner"], limit_mb: float) -> bool:
    """For one more like the largest so far. A GPU's share of a board's memory shows only in what is free."""
    sizes = [runner.resident_mb for runner in group]
    return len(group) < 2 or (sum(sizes) + max(sizes) <= limit_mb and free_memory_mb() > 2 * max(sizes))


def _time_group(
    group: list["_Runner"], anchor: "_Runner", schedule: Schedule
) -> tuple[dict[str, list[FrameTime]], dict[str, ProcessTiming]]:
    with monitoring() as readings:
        start = time.monotonic()
        frames = _alternate(group, anchor, schedule)
        busy_s = start, time.monotonic()
        seen = during(readings, *busy_s)
        # Heat belongs to the whole group, but its mean power is that of no artifact.
        shared = seen if len(group) == 1 else [one.model_copy(update={"watts": {}}) for one in seen]
        timings = {runner.name: runner.timing(frames[runner.name], busy_s) for runner in group}
        for runner in group:
            timings[runner.name].readings = list(shared)
            if schedule.reads_power and len(group) > 1 and any(one.watts for one in readings):
                start = time.monotonic()
                runner.take(Turn(0, 0, ALONE_MS))
                timings[runner.name].readings += during(readings, start, time.monotonic())
    return frames, timings


def _alternate(group: list["_Runner"], anchor: "_Runner", schedule: Schedule) -> dict[str, list[FrameTime]]:
    """In each round all get the same frames, and the order is reversed."""
    frames: dict[str, list[FrameTime]] = {runner.name: [] for runner in group}
    first = 0
    while any(map(schedule.wants_more, frames.values())):
        turn = Turn(first, min(FRAMES_PER_TURN, schedule.frames - first), schedule.lead_in_ms)
        for runner in group[:: -1 if first % (2 * FRAMES_PER_TURN) else 1]:
            if runner is anchor or schedule.wants_more(frames[runner.name]):
                frames[runner.name] += runner.take(turn)
        first += FRAMES_PER_TURN
    return frames


class _EntrantError(Exception):
    def __init__(self, name: str, error: PconvEdgeError) -> None:
        self.name, self.error = name, error


@contextmanager
def _loaded(
    name: str, entrant: Entrant, schedule: Schedule, progress: Progress, log: Path | None
) -> Iterator["_Runner"]:
    with start_worker(partial(serve_turns, entrant), progress, log, True, entrant.patience_s) as worker:
        yield _Runner(name, worker, schedule)


class _Runner:
    """A warmed-up worker, which is suspended except during its turns."""

    def __init__(self, name: str, worker: Worker[Turn, TurnResult], schedule: Schedule) -> None:
        self.name, self._worker, self._process = name, worker, psutil.Process(worker.process.pid)
        self._started = datetime.now(timezone.utc)
        [first_frame], _, self._load_ms = self._hear()
        self._first_frame_ms = first_frame.total_ms
        warm_up, lead_in_frames, _ = self._ask(Turn(0, WARM_UP_FRAMES, schedule.warm_up_ms))
        self._warm_up_frames = lead_in_frames + len(warm_up)
        self.warm_frame_ms = median(frame.total_ms for frame in warm_up)
        self.resident_mb = self._process.memory_info().rss / MEGABYTE

    def take(self, turn: Turn) -> list[FrameTime]:
        return self._ask(turn).timed

    def _ask(self, turn: Turn) -> TurnResult:
        with suppress(psutil.NoSuchProcess):  # its answer reports its death
            self._process.resume()
        self._worker.send(turn)
        answer = self._hear()
        self._process.suspend()
        return answer

    def timing(self, frames: list[FrameTime], busy_s: tuple[float, float]) -> ProcessTiming:
        return ProcessTiming(
            busy_s=busy_s,
            started=self._started,
            load_ms=self._load_ms,
            first_frame_ms=self._first_frame_ms,
            warm_up_frames=self._warm_up_frames,
            samples=Samples.of(frames),
            peak_memory_mb=peak_memory_mb(self._process.pid),
        )

    def end(self) -> None:
        self._worker.stop()

    def _hear(self) -> TurnResult:
        try:
            return self._worker.answer()
        except InputError:
            raise  # a bad frame would fail all the others too
        except PconvEdgeError as error:
            raise _EntrantError(self.name, error) from None

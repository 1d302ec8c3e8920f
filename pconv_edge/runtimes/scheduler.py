"""Several detectors on several streams, with each stream read in a thread of its own.

Every stream has room for one waiting frame. A live stream replaces it with the next, so that no answer is about
a stale frame; a file waits. Streams are served in turn, and answers come in the order in which frames were taken.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import closing
from typing import NamedTuple

from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.data.streams import Capture, Stream, describe_source
from pconv_edge.errors import naming

READER = "pconv-edge reader"  # the name of those threads
LAST_READ_S = 1.0  # how long the end waits for readers, one of which may be blocked on a silent source

Detect = Callable[[Frame], Detections]


class Answer(NamedTuple):
    stream: int
    capture: Capture
    dropped: int  # frames of its stream so far
    found: Detections
    latency_ms: float  # from the capture until it is handed on


class _Job(NamedTuple):
    stream: int
    capture: Capture
    dropped: int
    found: Future[Detections]


def detect_in_streams(streams: Sequence[Stream], detectors: Sequence[Detect]) -> Generator[Answer, None, None]:
    """Ends when all streams have. A stream's error is raised after its frames' answers. Close it to stop early."""
    state = _State(streams, len(detectors))
    readers = [threading.Thread(None, state.read, READER, one, daemon=True) for one in enumerate(streams)]
    workers = [threading.Thread(target=state.work, args=(detect,), daemon=True) for detect in detectors]
    for thread in *workers, *readers:
        thread.start()
    try:
        while job := state.oldest_job():
            with naming(describe_source(job.capture.source)):
                found = job.found.result()
            yield Answer(job.stream, job.capture, job.dropped, found, 1000 * (time.monotonic() - job.capture.clock_s))
            state.finish_oldest_job()
    finally:
        state.end()
        for worker in workers:
            worker.join()
        deadline = time.monotonic() + LAST_READ_S
        for reader in readers:
            reader.join(max(deadline - time.monotonic(), 0))


class _State:
    def __init__(self, streams: Sequence[Stream], detectors: int) -> None:
        self._streams, self._detectors = streams, detectors
        self._changed, self._stop = threading.Condition(), threading.Event()
        self._waiting: dict[int, Capture] = {}  # by stream; one that is replaced keeps its place in the line
        self._jobs: deque[_Job] = deque()
        self._dropped, self._reading = [0] * len(streams), len(streams)
        self._error: Exception | None = None

    def read(self, index: int, stream: Stream) -> None:
        error = None
        try:
            with closing(stream.captures(self._stop)) as captures:
                for capture in captures:
                    with self._changed:
                        if not self._wait_for(lambda: stream.is_live or index not in self._waiting):
                            return
                        self._dropped[index] += index in self._waiting
                        self._waiting[index] = capture
                        self._changed.notify_all()
        except Exception as raised:  # it is raised again in the caller's thread
            error = raised
        with self._changed:
            self._wait_for(lambda: index not in self._waiting)
            self._reading, self._error = self._reading - 1, self._error or error
            self._changed.notify_all()

    def work(self, detect: Detect) -> None:
        while job := self._next_job():
            try:
                job.found.set_result(detect(job.capture.image))
            except Exception as error:
                job.found.set_exception(error)

    def oldest_job(self) -> _Job | None:
        with self._changed:
            self._wait_for(lambda: self._jobs or self._error or not self._reading)
            if self._error and not self._jobs:
                raise self._error
            return self._jobs[0] if self._jobs else None

    def finish_oldest_job(self) -> None:
        with self._changed:
            self._jobs.popleft()
            self._changed.notify_all()

    def end(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()

    def _next_job(self) -> _Job | None:
        with self._changed:
            if not self._wait_for(lambda: self._waiting and self._has_room() and not self._error):
                return None
            index = next(iter(self._waiting))
            self._jobs.append(job := _Job(index, self._waiting.pop(index), self._dropped[index], Future()))
            self._changed.notify_all()
            return job

    def _has_room(self) -> bool:
        """Work may run a little ahead, but not of a busy consumer if it is live: its answer would go stale."""
        is_consumer_busy = bool(self._jobs) and self._jobs[0].found.done()
        if is_consumer_busy and any(stream.is_live for stream in self._streams):
            return False
        return len(self._jobs) <= 2 * self._detectors

    def _wait_for(self, condition: Callable[[], object]) -> bool:
        """False if everything is ending."""
        self._changed.wait_for(lambda: self._stop.is_set() or condition())
        return not self._stop.is_set()

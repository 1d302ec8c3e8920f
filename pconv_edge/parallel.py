"""Run several jobs at once, each in a worker of its own, and report on them as if they had run in order."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pconv_edge.errors import PconvEdgeError
from pconv_edge.progress import Progress
from pconv_edge.worker import Answer, Job, Worker, start_job


class _HeldProgress(Progress):
    """Keeps a job's reports until it is that job's turn to be shown."""

    def __init__(self) -> None:
        self._reports: queue.Queue[Callable[[Progress], None] | None] = queue.Queue()

    def update(self, task: str, done: int = 0, total: int | None = None) -> None:
        self._reports.put(lambda progress: progress.update(task, done, total))

    def note(self, text: str) -> None:
        self._reports.put(lambda progress: progress.note(text))

    def end(self) -> None:
        self._reports.put(None)

    def wait_for(self, future: "Future[Answer]", progress: Progress) -> Answer:
        while report := self._reports.get():
            report(progress)
        return future.result()


@contextmanager
def running(
    jobs: Sequence[tuple[Job[Answer], Path]], at_once: int, progress: Progress
) -> Iterator[list[Callable[[], Answer]]]:
    """Start the jobs in order, each with its log file. Gives a function for each, which waits for its answer.

    `progress` is called only by those functions, so only from the caller's thread. Leaving the block stops all work.
    """
    workers: list[Worker[Any, Any]] = []
    stopped = threading.Event()

    def run(job: Job[Answer], log: Path, held: _HeldProgress) -> Answer:
        try:
            with start_job(job, held, log) as worker:
                workers.append(worker)
                if stopped.is_set():
                    raise PconvEdgeError("it was stopped")
                return worker.answer()
        finally:
            held.end()

    pool = ThreadPoolExecutor(at_once)
    try:
        waits = []
        for job, log in jobs:
            held = _HeldProgress()
            waits.append(partial(held.wait_for, pool.submit(run, job, log, held), progress))
        yield list(waits)
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
        pool.shutdown()

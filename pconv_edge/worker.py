"""Run a function in a fresh process.

A native crash, a hang, a thread pool or a library's chatter then stays inside that process.
"""

import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast

from pconv_edge.errors import PconvEdgeError, VendorError, summarise
from pconv_edge.packages import NO_TELEMETRY
from pconv_edge.progress import Progress

SILENCE_LIMIT_S = 1800.0  # without any progress; converting a large model on a slow machine takes minutes
PR_SET_PDEATHSIG = 1
QUOTED = 500  # characters of a process's output, where only that can tell why it failed

# The caller's import path replaces the default one, which starts with the current folder. That folder
# is often a training fork, and its `ultralytics` must not be imported.
_START = "import sys; sys.path[:] = sys.argv[1:]; from pconv_edge.worker import serve; serve()"


Question = TypeVar("Question")
Answer = TypeVar("Answer")
# A job is pickled, so it is a `partial` of a module's function, or an instance of a module's class.
Job = Callable[[Progress], Answer]


def run_isolated(
    job: Job[Answer],
    progress: Progress,
    log: Path | None = None,
    is_timed: bool = False,
    silence_limit_s: float = SILENCE_LIMIT_S,
) -> Answer:
    with start_job(job, progress, log, is_timed, silence_limit_s) as worker:
        return worker.answer()


def start_job(
    job: Job[Answer],
    progress: Progress,
    log: Path | None = None,
    is_timed: bool = False,
    silence_limit_s: float = SILENCE_LIMIT_S,
) -> AbstractContextManager["Worker[None, Answer]"]:
    """A worker with one answer."""
    return start_worker(partial(_answer_once, job), progress, log, is_timed, silence_limit_s)


def _answer_once(job: Job[Answer], progress: Progress) -> Generator[Answer, None, None]:
    yield job(progress)


@contextmanager
def start_worker(
    job: Job[Generator[Answer, Question, None]],
    progress: Progress,
    log: Path | None,
    is_timed: bool,
    silence_limit_s: float,
) -> Iterator["Worker[Question, Answer]"]:
    """The job is a generator: it yields each answer, and receives each question."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        # Ultralytics otherwise probes the network, installs packages and rewrites the user's settings.
        offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": scratch}
        # Torch's threads spin between operators, which makes it ten times slower if anything else wants a core.
        modest = {} if is_timed else {"GOMP_SPINCOUNT": "1000"}
        environment = modest | os.environ | offline | NO_TELEMETRY
        command = [sys.executable, "-c", _START, *filter(None, sys.path)]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=output, env=environment
        )
        try:
            worker = Worker[Question, Answer](process, output, progress, log, silence_limit_s)
            _send_to(process, job)
            yield worker
        finally:
            process.kill()
            process.wait()
            with suppress(BrokenPipeError), process:  # closes the pipes, which flushes what it never read
                pass


class Worker(Generic[Question, Answer]):
    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        output: IO[bytes],
        progress: Progress,
        log: Path | None,
        silence_limit_s: float,
    ) -> None:
        self.process = process
        self._output, self._progress, self._log, self._silence_limit_s = output, progress, log, silence_limit_s
        self._messages: queue.Queue[tuple[str, Any]] = queue.Queue()
        threading.Thread(target=_receive, args=(process.stdout, self._messages), daemon=True).start()

    def send(self, question: Question) -> None:
        _send_to(self.process, question)

    def stop(self) -> None:
        """On purpose, so that no log of a failure is written."""
        self._log = None
        self.process.kill()
        self.process.wait()

    def answer(self) -> Answer:
        """Any failure becomes a PconvEdgeError. After any but a plain refusal, the process's output is kept."""
        kind, value = self._next_answer()
        if kind == "result":
            return cast(Answer, value)
        if kind == "refusal":
            raise value
        self._output.seek(0)
        printed = self._output.read()
        if kind == "unexplained" and (last_words := " ".join(printed.decode(errors="replace").split())[-QUOTED:]):
            value = f"{value.rstrip('.')}. Its last output: {last_words}"
        if self._log:
            self._log.parent.mkdir(parents=True, exist_ok=True)
            self._log.write_bytes(printed)
        raise PconvEdgeError(f"{value} (details in {self._log})" if self._log else value)

    def _next_answer(self) -> tuple[str, Any]:
        while True:
            try:
                kind, value = self._messages.get(timeout=self._silence_limit_s)
            except queue.Empty:
                return "failure", f"its process made no progress for {self._silence_limit_s:.0f} s and was stopped"
            if kind in ("update", "note"):
                getattr(self._progress, kind)(*value)
            elif kind == "closed":
                code = self.process.wait()
                return (
                    "unexplained",
                    f"its process died: {signal.strsignal(-code) if code < 0 else f'exit code {code}'}",
                )
            else:
                return kind, value


def _send_to(process: "subprocess.Popen[bytes]", message: object) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):  # `answer` reports its death
        _send(process.stdin, message)


def _receive(pipe: IO[bytes], messages: "queue.Queue[tuple[str, Any]]") -> None:
    try:
        with suppress(EOFError, ValueError, pickle.UnpicklingError):  # the pipe closed, perhaps in mid-message
            while True:
                messages.put(pickle.load(pipe))
    finally:
        messages.put(("closed", None))


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class _ForwardedProgress(Progress):
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def update(self, task: str, done: int = 0, total: int | None = None) -> None:
        _send(self._pipe, ("update", (task, done, total)))

    def note(self, text: str) -> None:
        _send(self._pipe, ("note", (text,)))


def serve() -> None:
    """The worker's side."""
    if sys.platform == "linux":  # a suspended worker could not notice its caller's death by itself
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print goes to the log, not into the messages
    try:
        job = pickle.load(sys.stdin.buffer)
        inbox: queue.Queue[object] = queue.Queue()
        threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
        answers = job(_ForwardedProgress(pipe))
        _send(pipe, ("result", next(answers)))
        while True:
            _send(pipe, ("result", answers.send(inbox.get())))
    except Exception as error:
        # A library's error that was only put into words still has a traceback worth keeping.
        wraps_another = type(error) is PconvEdgeError and error.__cause__ is not None
        if isinstance(error, VendorError):
            sys.stdout.flush()
            _send(pipe, ("unexplained", str(error)))
        elif isinstance(error, PconvEdgeError) and not wraps_another:
            _send(pipe, ("refusal", error))
        else:
            traceback.print_exc()
            sys.stdout.flush()
            _send(pipe, ("failure", summarise(error)))
    os._exit(0)  # a normal exit would wait for the lock that the listener holds


def _listen(inbox: "queue.Queue[object]") -> None:
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:  # the caller's end of the pipe closed, perhaps because it was killed
        os._exit(1)

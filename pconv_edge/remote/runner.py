"""`bench` or `compare` on the board, started by the agent. It answers in the agent's messages."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pconv_edge.artifacts.output_folder import LOGS, OutputFolder
from pconv_edge.benchmarks.pipeline import bench
from pconv_edge.data.dataset import load_dataset
from pconv_edge.decisions.gate.live import compare_folders
from pconv_edge.errors import PconvEdgeError
from pconv_edge.progress import Progress
from pconv_edge.remote.agent import send
from pconv_edge.remote.task import Task
from pconv_edge.storage import Document

LONGEST_LOG = 1 << 20


class _SentProgress(Progress):
    def update(self, task: str, done: int = 0, total: int | None = None) -> None:
        send("update", task, done, total)

    def note(self, text: str) -> None:
        send("note", text)


@contextmanager
def _sending_logs(out: OutputFolder) -> Iterator[None]:
    """A log is written only after a failure, whose cause a vendor's library may give nowhere else."""
    shutil.rmtree(out.root / LOGS, ignore_errors=True)
    try:
        yield
    finally:
        for log in (out.root / LOGS).glob("*.log"):
            send("log", log.stem, log.read_bytes()[-LONGEST_LOG:].decode(errors="replace"))


def main(task: Task) -> None:
    try:
        dataset = load_dataset(Path(task.data)) if task.data else None
        outs = [OutputFolder(Path(folder).absolute(), task.beside) for folder in task.folders]
        answer: Document
        if task.compare:
            answer = compare_folders(outs[0], outs[1], dataset, task.compare, _SentProgress())
        else:
            assert task.bench
            with _sending_logs(outs[0]):
                answer = bench(outs[0], dataset, task.bench, _SentProgress(), task.fresh)
        send("results", answer.model_dump_json())
    except (PconvEdgeError, OSError) as error:
        send("refusal", str(error))


if __name__ == "__main__":
    main(Task.model_validate_json(sys.argv[1]))

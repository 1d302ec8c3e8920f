"""`bench` or `compare` on the board, started by the agent. It answers in the agent's messages."""

import json
import sys
from pathlib import Path

from pconv_edge.benchmarks.pipeline import bench
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import load_dataset
from pconv_edge.decisions.gate.comparison import GateSettings
from pconv_edge.decisions.gate.live import compare_folders
from pconv_edge.errors import PconvEdgeError
from pconv_edge.progress import Progress
from pconv_edge.remote.agent import send
from pconv_edge.runtimes.output_folder import OutputFolder
from pconv_edge.storage import Document


class _SentProgress(Progress):
    def update(self, task: str, done: int = 0, total: int | None = None) -> None:
        send("update", task, done, total)

    def note(self, text: str) -> None:
        send("note", text)


def main(job: str, folders: list[str], data: str | None, settings: str, fresh: bool = False) -> None:
    try:
        dataset = load_dataset(Path(data)) if data else None
        outs = [OutputFolder(Path(folder).absolute()) for folder in folders]
        answer: Document
        if job == "bench":
            answer = bench(outs[0], dataset, BenchSettings.model_validate_json(settings), _SentProgress(), fresh)
        else:
            gate = GateSettings.model_validate_json(settings)
            answer = compare_folders(outs[0], outs[1], dataset, gate, _SentProgress())
        send("results", answer.model_dump_json())
    except (PconvEdgeError, OSError) as error:
        send("refusal", str(error))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))

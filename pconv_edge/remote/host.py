"""Measure on a board through the user's own OpenSSH, with their keys, their config and their known hosts.

One connection carries everything. Paths travel inside it as JSON, so no shell ever sees one.
"""

import json
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from pconv_edge import packages
from pconv_edge.artifacts.output_folder import LOGS, MEASUREMENTS, OutputFolder
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import Dataset
from pconv_edge.decisions.gate.comparison import Comparison, GateSettings
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.progress import Progress
from pconv_edge.remote.payload import (
    Files,
    below,
    content_of,
    dataset_files,
    hashes_of,
    output_files,
    runner_files,
)
from pconv_edge.remote.task import Task
from pconv_edge.storage import hash_values, write_atomically

DEFAULT_FOLDER = ".pconv-edge"
AGENT = Path(__file__).with_name("agent.py")  # not imported: it is for Linux, and this end may be on Windows
MARK = b"pconv-edge: "
HEARTBEAT_S = 5
KEEP_ALIVE = ("-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=4")


@dataclass(frozen=True)
class Host:
    name: str  # as `ssh` takes it
    folder: str = DEFAULT_FOLDER


def bench_on_host(
    host: Host, out: OutputFolder, dataset: Dataset | None, settings: BenchSettings, progress: Progress, fresh: bool
) -> Results:
    task = Task(bench=settings, fresh=fresh, beside=out.beside)
    job_folder = f"jobs/{hash_values(str(out.root.resolve()))[:12]}"
    packed = _pack(job_folder, {"out": out}, dataset, task)
    results = Results.model_validate_json(_run(host, *packed, progress, logs_to=out))
    results.over_ssh, results.folder = True, out.root
    if dataset:  # the board saw a copy, with YOLO labels
        scored = dataset.for_model(results.model.classes) if results.model else dataset
        results.frames.dataset, results.frames.found = str(dataset.path), scored.found
    return results


def compare_on_host(
    host: Host,
    baseline: OutputFolder,
    candidate: OutputFolder,
    dataset: Dataset | None,
    settings: GateSettings,
    progress: Progress,
) -> Comparison:
    task = Task(compare=settings)
    packed = _pack("jobs/compare", {"baseline": baseline, "candidate": candidate}, dataset, task)
    return Comparison.model_validate_json(_run(host, *packed, progress))


def _run(
    board: Host, files: Files, job: dict[str, Any], progress: Progress, logs_to: OutputFolder | None = None
) -> str:
    """The runner's answer, as JSON."""
    if not shutil.which("ssh"):
        raise InputError("--host needs OpenSSH's `ssh` command. Install it, or use `pconv-edge bundle`.")
    host = board.name
    agent = AGENT.read_bytes()
    start = f"python3 -c 'import sys; exec(sys.stdin.buffer.read({len(agent)}))'"
    progress.note(f"{host}: connecting")
    progress.pause()  # ssh may ask for a password, or about the host's key
    with tempfile.TemporaryFile() as log:
        command = ["ssh", "-T", *KEEP_ALIVE, "--", host, start]
        link = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        assert link.stdin
        try:
            with suppress(BrokenPipeError):  # ssh's own words say why, below
                link.stdin.write(agent + json.dumps(job | {"folder": board.folder}).encode() + b"\n")
                link.stdin.flush()
            answer = _converse(link, host, files, progress, logs_to)
        finally:
            with suppress(BrokenPipeError):
                link.stdin.close()  # the agent's sign to end
            with suppress(subprocess.TimeoutExpired):
                link.wait(5)
            link.kill()
        if answer is None:
            log.seek(0)
            said = " ".join(log.read().decode(errors="replace").split())[-400:] or "the link closed"
            raise PconvEdgeError(
                f"{host}: {said.rstrip('.')}. Check that `ssh {host} python3 -V` works; "
                "the same command then carries on from what is finished."
            )
    return answer


def _pack(
    job_folder: str, folders: dict[str, OutputFolder], dataset: Dataset | None, task: Task
) -> tuple[Files, dict[str, Any]]:
    frames, data = dataset_files(dataset) if dataset else ({}, None)
    files = below("runner", runner_files()) | below(f"{job_folder}/data", frames)
    places = {role: f"{job_folder}/{role}/{out.root.resolve().name}" for role, out in folders.items()}
    engines = []
    for role, out in folders.items():
        outputs, needed = output_files(out)
        files |= below(places[role], outputs)
        engines += needed
    task = task.model_copy(update={"folders": list(places.values()), "data": data and f"{job_folder}/data/{data}"})
    return files, {
        "files": hashes_of(files),
        "mirrored": ["runner", job_folder],
        "kept": [f"{place}/{name}" for place in places.values() for name in (MEASUREMENTS, LOGS)],
        "environment": packages.NO_TELEMETRY,
        "requirements": packages.requirements(),
        "engines": [{"modules": one.from_pip, "requirements": packages.requirements(one.extra)} for one in engines],
        "task": task.model_dump_json(),
    }


def _converse(
    link: "subprocess.Popen[bytes]", host: str, files: Files, progress: Progress, logs_to: OutputFolder | None
) -> str | None:
    assert link.stdin
    assert link.stdout
    for line in link.stdout:
        if not (line.startswith(MARK) and line.endswith(b"\n")):
            continue
        kind, *values = json.loads(line.removeprefix(MARK))
        if kind == "wanted":
            progress.note(f"{host}: sending {len(values[0])} of {len(files)} files")
            with suppress(BrokenPipeError):  # its last message may say why
                for name in progress.track(f"{host}: sending", values[0]):
                    content = content_of(files[name])
                    link.stdin.write(b"%d\n" % len(content) + content)
            threading.Thread(target=_beat, args=(link.stdin,), daemon=True).start()
        elif kind == "update":
            progress.update(f"{host}: {values[0]}", *values[1:])
        elif kind == "note":
            progress.note(f"{host}: {values[0]}")
        elif kind == "log" and logs_to:
            kept = logs_to.log(quote(f"{host}-{values[0]}", safe="@"))
            write_atomically(kept, values[1].encode())
            progress.note(f"{host}: the log of a failure was copied to {kept}")
        elif kind == "refusal":
            raise InputError(f"{host}: {values[0].rstrip('.')}.")
        elif kind == "ended":
            raise PconvEdgeError(f"{host}: the runner ended early, with {values[0]}. The same command carries on.")
        else:
            return str(values[0])
    return None


def _beat(pipe: IO[bytes]) -> None:
    with suppress(OSError, ValueError):  # until the pipe is closed
        while True:
            pipe.write(b"\n")
            pipe.flush()
            threading.Event().wait(HEARTBEAT_S)

"""The board's end of `--host`. It arrives over SSH, and needs nothing but the system's Python.

It must parse on Pythons as old as JetPack 4's, to be able to say that they are too old.
"""

import ctypes
import fcntl
import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

MARK = "pconv-edge: "  # starts each message, as a login script may print things too
SILENCE_LIMIT_S = 60  # a cut cable closes nothing, so the other end sends a heartbeat
OWNED = ".pconv-edge-runner"


def send(kind: str, *values: object) -> None:
    print("\n" + MARK + json.dumps([kind, *values]), flush=True)


class RefusalError(Exception):
    pass


def main() -> None:
    if os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    signal.signal(signal.SIGALRM, lambda *_: end())
    try:
        job = json.loads(listen())
        check_board()
        with enter(Path.home() / Path(job["folder"]).expanduser()):
            receive(job["files"], job["mirrored"], job["kept"])
            threading.Thread(target=work, args=(job,), daemon=True).start()
            while True:
                listen()
    except (RefusalError, OSError) as error:
        send("refusal", str(error))
    finally:
        end()


def end() -> None:
    """With everything that was started from here."""
    os.killpg(0, signal.SIGKILL)


def listen(size: int = 0) -> bytes:
    """A line, or so many bytes. If the other end is gone, this is the end."""
    signal.alarm(SILENCE_LIMIT_S)
    heard = sys.stdin.buffer.read(size) if size else sys.stdin.buffer.readline()
    signal.alarm(0)
    if not heard:
        end()
    return heard


def check_board() -> None:
    if sys.version_info[:2] < (3, 10):  # noqa: UP036
        version = sys.version.split()[0]
        raise RefusalError(
            f"its python3 is {version}, and the runner needs 3.10. For JetPack 5, see --target jetson-jp5"
        )
    if sys.maxsize < 2**32:
        raise RefusalError("it runs a 32-bit system, for which the engines have no packages. Install the 64-bit one")


def enter(folder: Path) -> IO[str]:
    """Gives the lock that keeps a second measurement off the board."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / OWNED).exists():
        raise RefusalError(f"{folder} holds other files. Give --host-folder an empty or new folder")
    os.chdir(folder)
    lock = Path(OWNED).open("a")  # noqa: SIM115
    for _ in range(SILENCE_LIMIT_S + 10):  # long enough for a run whose link was cut to notice
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        except BlockingIOError:
            send("update", "waiting for another run to end", 0, None)
            time.sleep(1)
    raise RefusalError("another measurement is running there. Wait for it")


def receive(hashes: "dict[str, str]", mirrored: "list[str]", kept: "list[str]") -> None:
    for folder in mirrored:
        for path in list(Path(folder).rglob("*")):
            is_kept = "__pycache__" in path.parts or any(Path(one) in path.parents for one in kept)
            if path.is_file() and str(path) not in hashes and not is_kept:
                path.unlink()
    wanted = [name for name, sha256 in hashes.items() if hash_of(Path(name)) != sha256]
    send("wanted", wanted)
    for path in map(Path, wanted):
        path.parent.mkdir(parents=True, exist_ok=True)
        left = int(listen())
        with path.open("wb") as file:  # one that is cut short has the wrong hash, and is sent again
            while left:
                left -= file.write(listen(min(left, 1 << 16)))


def hash_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def work(job: "dict[str, Any]") -> None:
    here = Path.cwd()
    (here / "tmp").mkdir(exist_ok=True)
    places = {"XDG_CACHE_HOME": "cache", "TMPDIR": "tmp", "PYTHONPATH": "runner"}
    os.environ.update({name: str(here / place) for name, place in places.items()}, PIP_NO_CACHE_DIR="1")
    os.environ.update(job["environment"])
    python = str(here / "venv" / "bin" / "python")
    try:
        install(python, job["requirements"], job["engines"])
        command = [python, "-m", "pconv_edge.remote.runner", job["task"]]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
        send("ended", f"status {done.returncode} {last_line(done.stderr)}".strip())
    except (RefusalError, OSError) as error:
        send("refusal", str(error))


def install(python: str, requirements: "list[str]", engines: "list[dict[str, Any]]") -> None:
    # The system's tflite_runtime goes with the board's delegate. If it was built for NumPy 1, it fails beside 2.
    if not complaint(sys.executable, "-c", "import tflite_runtime, numpy; assert numpy.__version__.startswith('1.')"):
        requirements = [*requirements, "numpy<2"]
    done, wanted = Path("venv/installed.json"), json.dumps([sys.version, requirements])
    if not done.is_file() or done.read_text() != wanted:
        send("update", "installing the runner's packages, once", 0, None)
        # A Jetson's TensorRT is a system package. Debian has no ensurepip, but may have a pip of its own.
        complaint(sys.executable, "-m", "venv", "--clear", "--system-site-packages", "--without-pip", "venv")
        complaint(python, "-m", "ensurepip")
        problem = complaint(python, "-m", "pip", "install", *requirements)
        if problem:
            raise RefusalError(
                f"pip failed ({problem}). It needs python3-venv and a network; or use `pconv-edge bundle`"
            )
        done.write_text(wanted)
    for engine in engines:
        # One that is there, such as onnxruntime-gpu, is left as it is.
        if all(complaint(python, "-c", f"import {module}") for module in engine["modules"]):
            send("update", f"installing {engine['requirements'][0]}", 0, None)
            problem = complaint(python, "-m", "pip", "install", *engine["requirements"], *cuda_pin(engine["modules"]))
            if problem:
                send("note", f"{engine['requirements'][0]} could not be installed: {problem}")


def cuda_pin(modules: "list[str]") -> "list[str]":
    """CUDA's Python package must not be of a later major version than the driver."""
    version = ctypes.c_int()
    if "cuda.bindings" in modules:
        with suppress(OSError):
            ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    return [f"cuda-python<{version.value // 1000 + 1}"] if version.value else []


def complaint(*command: str) -> str:
    """The last thing that a command said, if it failed."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return (last_line(done.stdout) or "it failed") if done.returncode else ""


def last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]


if __name__ == "__main__":
    main()

"""`--host` against a real sshd on loopback, whose user gets a Python with no packages at all."""

import getpass
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from pconv_edge.artifacts.manifest import MANIFEST, read_manifest
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.frames import write_png
from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.remote.payload import dataset_files
from tests.cli.output import failures, names
from tests.support import BRIEF, cli, spot_frame, wait_for, write_sky, write_spot_artifact, write_spot_dataset

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
needs_sshd = pytest.mark.skipif(not SSHD, reason="OpenSSH's server is not installed")


class Board:
    def __init__(self, folder):
        self.folder, self.own = folder, folder / """the runner's "own" $(folder)"""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        for key in "host", "user":
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "bare"], check=True)
        passed_on = {
            name: value for name, value in os.environ.items() if name.startswith(("PIP_", "SSL_", "REQUESTS_"))
        }
        variables = shlex.join(
            f"{k}={v}" for k, v in (passed_on | {"PATH": f"{folder}/bare/bin:/usr/bin:/bin"}).items()
        )
        (folder / "login").write_text(f'echo Welcome; exec env {variables} sh -c "$SSH_ORIGINAL_COMMAND"')
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
            f"StrictModes no\nPasswordAuthentication no\nPidFile none\nForceCommand sh {folder}/login\n"
        )
        (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        (folder / "config").write_text(
            f"Host board\n UserKnownHostsFile {folder}/known\nHost board stranger\n HostName 127.0.0.1\n Port {port}\n"
            f" User {getpass.getuser()}\n IdentityFile {folder}/user\n BatchMode yes\n UserKnownHostsFile /dev/null\n"
        )
        (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"')
        (folder / "ssh").chmod(0o755)
        self.env = {"PATH": f"{folder}:{os.environ['PATH']}"}
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.server = subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "log"])
        wait_for(lambda: (folder / "log").is_file() and "listening" in (folder / "log").read_text())

    def arguments(self, out, *more):
        return ["bench", out, "--host", "board", "--host-folder", self.own, *BRIEF, *more]

    def processes(self):
        return [one for one in psutil.process_iter(["cwd"]) if str(one.info["cwd"]).startswith(str(self.own))]


def files_sent(done):
    """From the board's line with two counts: the files that it lacked, and all of them."""
    return int(re.search(r"^board: [^\d\n]*(\d+)[^\d\n.]+\d+[^\d\n]*$", done.stderr, re.MULTILINE)[1])


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    board = Board(tmp_path_factory.mktemp("board"))
    yield board
    board.server.terminate()
    board.server.wait()


@pytest.fixture
def out(tmp_path):
    return write_spot_artifact(tmp_path / 'it\'s a "run"; 演示' / "artifacts" / "onnx-fp32").parents[1]


@needs_sshd
@pytest.mark.long
def test_a_first_run_installs_and_later_ones_send_only_what_changed(board, out, tmp_path):
    data = write_spot_dataset(tmp_path / "my data")
    (out / "artifacts" / "onnx-fp32" / "private.txt").write_text("not for the board")
    first = cli(*board.arguments(out, "--data", data), env=board.env)
    results = Results.read(out / "results-board.json")
    assert (results.measurements[0].accuracy.detection_probability, results.frames.sha256) == (
        0.5,
        load_dataset(data).key,
    )
    assert "board: timing" in first.stderr
    assert not list(board.own.glob("venv/lib/*/site-packages/torch*")) + list(board.own.rglob("private.txt"))

    assert files_sent(cli(*board.arguments(out, "--data", data), env=board.env)) == 0
    assert Results.read(out / "results-board.json").measurements[0].reused
    write_png(data.parent / "images" / "val" / "missed.png", spot_frame((1, 1)))
    shutil.move(out / "artifacts" / "onnx-fp32", out / "artifacts" / "renamed")
    assert files_sent(cli(*board.arguments(out, "--data", data), env=board.env)) == 3
    [measurement] = Results.read(out / "results-board.json").measurements
    assert (measurement.artifact, measurement.accuracy.detection_probability) == ("renamed", 1)
    wait_for(lambda: not board.processes())


@needs_sshd
@pytest.mark.long
def test_a_cut_link_leaves_no_process_and_loses_no_finished_work(board, out):
    def finished():
        return set(board.own.glob(f"jobs/*/out/{out.name}/cells/*.json")) - earlier

    earlier = set(board.own.glob("jobs/*/out/*/cells/*.json"))
    command = [Path(sys.executable).with_name("pconv-edge"), *board.arguments(out, "--duration", "1h")]
    with psutil.Popen(command, env=os.environ | board.env, stderr=subprocess.PIPE, text=True) as client:
        wait_for(lambda: len(finished()) == 2 and len(board.processes()) >= 3)  # scored and timed; an hour to go
        client.children()[0].kill()
        assert names(client.stderr.read(), "Error", "board:")
        assert client.wait() == 1
    wait_for(lambda: not board.processes())
    assert not (out / "results-board.json").exists()

    cli(*board.arguments(out, "--duration", "1s"), env=board.env)
    [measurement] = Results.read(out / "results-board.json").measurements
    assert (measurement.reused, measurement.camera_run.whole.frames, len(finished())) == (True, 30, 3)


@needs_sshd
@pytest.mark.long
def test_an_unknown_host_key_is_refused_and_the_other_host_is_measured(board, out):
    done = cli("bench", out, "--host", "stranger", *board.arguments(out)[2:], env=board.env, expect=1)
    assert "stranger: Host key verification failed" in done.stderr
    assert [path.name for path in out.glob("results*")] == ["results-board.json"]


@needs_sshd
@pytest.mark.long
def test_two_artifacts_are_compared_on_the_board(board, out, tmp_path):
    data = write_sky(tmp_path / "sky")
    slow = write_spot_artifact(tmp_path / "other" / "onnx-fp32", ballast=400)
    options = "--host", "board", "--host-folder", board.own, "--data", data, "--threads", "1"
    done = cli(
        "compare", out / "artifacts" / "onnx-fp32", slow, *options, "--out", tmp_path / "gate", env=board.env, expect=1
    )
    assert "board: onnx-fp32:" in done.stderr  # the board's progress is passed on
    comparison = Comparison.read(tmp_path / "gate" / "compare.json")
    assert ("onnx-fp32", "p50_ms") in failures(comparison)
    [found] = [check for check in comparison.checks if check.criterion == "detection_probability"]
    assert (found.verdict, found.baseline, found.candidate) == ("pass", 0.8, 0.8)
    wait_for(lambda: not board.processes())


@needs_sshd
def test_a_folder_with_other_files_is_left_alone(board, out, tmp_path):
    (tmp_path / "mine" / "runner").mkdir(parents=True)
    (tmp_path / "mine" / "runner" / "notes.txt").touch()
    done = cli("bench", out, "--host", "board", "--host-folder", tmp_path / "mine", env=board.env, expect=2)
    assert names(done.stderr, tmp_path / "mine", "--host-folder")
    assert [path.name for path in (tmp_path / "mine").rglob("*.*")] == ["notes.txt"]


@pytest.mark.parametrize("val", ["images/val", "../data/images/val", "[images/val, ../images/val]"])
def test_the_frames_arrive_as_the_same_dataset(spot_dataset, tmp_path, val):
    write_png(tmp_path / "images" / "val" / "found.png", spot_frame((4, 4)))
    (tmp_path / "labels" / "val").mkdir(parents=True)
    spot_dataset.write_text(f"val: {val}\nnames: ['no']")
    dataset = load_dataset(spot_dataset)
    files, entry = dataset_files(dataset)
    for name, content in files.items():
        (path := tmp_path / "there" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.read_bytes() if isinstance(content, Path) else content)
    arrived = load_dataset(tmp_path / "there" / entry)
    assert (arrived.key, arrived.classes) == (dataset.key, ["no"])


@needs_sshd
@pytest.mark.long
def test_the_log_of_a_failure_comes_back(board, out):
    artifact = out / "artifacts" / "onnx-fp32"
    (artifact / "model.onnx").write_bytes(b"no model")
    manifest = read_manifest(artifact)
    (artifact / MANIFEST).unlink()
    manifest.seal(artifact, None)
    done = cli(*board.arguments(out), env=board.env, expect=1)
    [log] = out.glob("logs/board-*.log")
    assert (log.name in done.stderr, "onnxruntime" in log.read_text()) == (True, True)


def test_the_progress_bar_leaves_sshs_questions_on_the_screen(out, tmp_path):
    (tmp_path / "ssh").write_text(
        "#!/bin/sh\nprintf 'Password: ' >/dev/tty; sleep 1.5; printf typed >/dev/tty; exit 255"
    )
    (tmp_path / "ssh").chmod(0o755)
    spawn = "import pty, sys; pty.spawn(sys.argv[1:])"
    command = [sys.executable, "-c", spawn, sys.executable, "-m", "pconv_edge", "bench", out, "--host", "board"]
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TERM": "xterm"}
    assert b"Password: typed" in subprocess.check_output(command, env=environment, stdin=subprocess.DEVNULL)

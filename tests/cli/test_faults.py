"""Runs that go wrong, and folders that are not ours."""

import errno
import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import psutil
import pytest

from pconv_edge.artifacts.manifest import MANIFEST, read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks import pipeline
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.benchmarks.timing import stopwatch
from pconv_edge.errors import InputError
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.progress import Progress
from pconv_edge.storage import hash_file, locked
from tests.cli.output import names
from tests.support import BRIEF, RELEASED, cli, wait_for, write_spot_artifact

PROGRAM = Path(sys.executable).with_name("pconv-edge")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def limited(kind, limit, *arguments):
    done = subprocess.run(
        [PROGRAM, *arguments],
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    "name", ["results.json", "export.json", "report.md", "reference/notes.txt", "artifacts/onnx-fp32/model.onnx"]
)
def test_a_users_file_in_one_of_our_places_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert names(cli("run", DEMO_CHECKPOINT, "--out", tmp_path, expect=2).stderr, tmp_path / name, "--out")
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


@pytest.mark.long
def test_ctrl_c_keeps_finished_work_and_meanwhile_a_second_run_is_refused(spot_artifact):
    out = spot_artifact.parents[1]
    (out / "results.csv").write_text("mine")
    command = [PROGRAM, "bench", out, *BRIEF, "--duration", "1h"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits that it is ignored
    with psutil.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed_ctrl_c
    ) as first:
        wait_for(lambda: len(list(out.glob("cells/*.json"))) == 2 and first.children())
        with pytest.raises(InputError) as in_use, locked(out):
            pass
        for second in ["bench", out], ["run", DEMO_CHECKPOINT, "--out", out], ["export", DEMO_CHECKPOINT, "--out", out]:
            assert str(in_use.value) in cli(*second, expect=2).stderr
        os.killpg(first.pid, signal.SIGINT)
        assert "Traceback" not in first.stderr.read()
        assert first.wait() == 130
    assert not (out / "results.json").exists()
    cli("bench", out, *BRIEF)
    assert (Results.read(out / "results.json").measurements[0].reused, (out / "results.csv").read_text()) == (
        True,
        "mine",
    )


@pytest.mark.long
def test_a_full_disk_leaves_the_earlier_results_whole(spot_artifact, spot_dataset):
    cli("bench", spot_artifact, *BRIEF, "--data", spot_dataset)
    before = contents(spot_artifact)
    done = limited(resource.RLIMIT_FSIZE, 4000, "bench", spot_artifact, *BRIEF, "--data", spot_dataset)
    assert (done.returncode, os.strerror(errno.EFBIG) in done.stderr) == (2, True)
    assert contents(spot_artifact) == before


@pytest.mark.slow
def test_a_disk_that_fills_during_export_publishes_nothing(tmp_path):
    export = "export", DEMO_CHECKPOINT, "--out", tmp_path, "--formats", "onnx"
    assert limited(resource.RLIMIT_FSIZE, 1_000_000, *export).returncode in (1, 2)
    assert [path.name for path in tmp_path.rglob("m*.*")] == []
    cli(*export)


@pytest.mark.long
def test_an_engine_that_hangs_fails_alone(spot_artifact, tmp_path, monkeypatch):
    write_spot_artifact(spot_artifact.with_name("hanging"), format="openvino")
    (tmp_path / "openvino.py").write_text("import time; time.sleep(600)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(stopwatch, "SILENCE_LIMIT_S", 8)
    settings = BenchSettings(threads=1, processes=1, samples=12)
    hanging, other = pipeline.bench(OutputFolder(spot_artifact.parents[1]), None, settings, Progress()).measurements
    assert (hanging.status, names(hanging.reason, "8 s"), other.status) == ("failed", True, "ok")


def test_files_from_a_newer_version_say_so(spot_artifact, spot_dataset, tmp_path):
    for path in spot_artifact / MANIFEST, tmp_path / "results.json":
        path.write_text(json.dumps({"format_version": 99}))
    for command in ["predict", spot_artifact, spot_dataset.parent / "images"], ["report", tmp_path, "--out", tmp_path]:
        assert names(cli(*command, expect=2).stderr.lower(), ".json", 99, "upgrade")


@pytest.mark.parametrize("field", ["ir_version", "opset"])
def test_an_onnx_file_that_is_too_new_gets_its_remedy(spot_artifact, spot_dataset, field):
    model = onnx.load(spot_artifact / "model.onnx")
    setattr(*((model, field) if field == "ir_version" else (model.opset_import[0], "version")), 99)
    onnx.save(model, spot_artifact / "model.onnx")
    files = {"model.onnx": hash_file(spot_artifact / "model.onnx")}
    read_manifest(spot_artifact).model_copy(update={"files": files}).write(spot_artifact / MANIFEST)
    [line] = cli("predict", spot_artifact, spot_dataset.parent / "images", expect=1).stderr.splitlines()
    assert "pip install --upgrade onnxruntime" in line


@pytest.mark.skipif(np.__version__.startswith("1."), reason="NumPy 2 is not installed")
def test_tflite_runtime_beside_numpy_2_gets_its_remedy(spot_dataset, tmp_path):
    (tmp_path / "tflite_runtime.py").touch()
    (installed := tmp_path / "tflite_runtime-2.14.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: tflite-runtime\nVersion: 2.14.0\n")
    artifact = write_spot_artifact(tmp_path / "tflite-fp32", format="tflite")
    there = {"hide": ["ai_edge_litert"], "env": {"PYTHONPATH": str(tmp_path)}}
    [line] = cli("predict", artifact, spot_dataset.parent / "images", expect=2, **there).stderr.splitlines()
    assert 'pip install "numpy<2"' in line


def test_a_checkpoint_past_the_limit_is_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "large.pt").open("wb") as file:
        file.truncate(8 << 30)
    with zipfile.ZipFile(tmp_path / "packed.pt", "w") as archive:
        archive.writestr("best/data.pkl", "")
        archive.filelist[0].file_size = 8 << 30
    for name in "large.pt", "packed.pt":
        done = limited(resource.RLIMIT_AS, 4 << 30, "run", tmp_path / name, "--out", tmp_path / "out")
        assert (done.returncode, names(done.stderr, name, "1024 MiB")) == (2, True)


@pytest.mark.slow
def test_twenty_kills_at_random_moments_end_as_an_undisturbed_run_does(tmp_path):
    options = "--data", RELEASED / "data" / "scenes.yaml", "--formats", "onnx", "--threads", "1", *BRIEF

    def outcome(name, kill_after_s=None):
        command = [PROGRAM, "run", RELEASED / "tiny.pt", "--out", (out := tmp_path / name), *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            time.sleep(kill_after_s or 0)
            was_running = kill_after_s is not None and run.poll() is None
            run.kill()
        cli(*command[1:])
        assert not list(out.rglob("*.partial"))
        files = {path.relative_to(out): hash_file(path) for path in out.glob("artifacts/*/*")}
        measurements = Results.read(out / "results.json").measurements
        return was_running, files, [(one.artifact, one.accuracy) for one in measurements]

    with ThreadPoolExecutor(2) as pool:
        start = time.monotonic()
        (_, *expected), _ = pool.map(outcome, ["undisturbed", "beside it"])
        took_s, moments = time.monotonic() - start, random.Random(0)
        assert len(expected[1]) == 3
        kills = tries = 0
        while kills < 20:  # a moment past the end of a quicker run is no kill
            folders = [f"killed-{tries + number}" for number in range(20 - kills)]
            for was_running, *found in pool.map(outcome, folders, [moments.uniform(0, took_s) for _ in folders]):
                assert found == expected
                kills, tries = kills + was_running, tries + 1

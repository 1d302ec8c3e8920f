"""The project as users install it: outside the checkout, in environments of its own."""

import json
import shutil
import subprocess
import sys

import pytest

from pconv_edge.benchmarks.results import Results
from tests.support import BRIEF, ROOT, cli

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(tmp_path):
    """Installs requirements into a new environment, and gives its pconv-edge command."""
    environment = tmp_path / "venv"

    def install(*requirements):
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", *requirements], check=True)
        return environment / "bin" / "pconv-edge"

    yield install
    shutil.rmtree(environment)  # gigabytes, where it has torch


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_after_a_full_install(install, wheel, source, tmp_path):
    program = install(f"{wheel}[all]" if source == "wheel" else f"pconv-edge[all] @ git+file://localhost{ROOT}")
    cli("demo", program=program, cwd=tmp_path)
    measurements = Results.read(tmp_path / "pconv-edge-demo" / "results.json").measurements
    assert [measurement.status for measurement in measurements] == ["ok"] * 4
    assert (tmp_path / "pconv-edge-demo" / "report.html").is_file()


@pytest.mark.parametrize(
    ("extra", "others", "artifact", "engine"),
    [
        ("[onnxruntime]", [], "onnx-fp32", "onnxruntime"),
        ("[openvino]", [], "openvino-fp32", "openvino"),
        ("[litert]", [], "tflite-fp32", "ai-edge-litert"),
        pytest.param(
            *("", ["tflite-runtime", "numpy<2"], "tflite-fp32", "tflite-runtime"),
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="tflite-runtime ends at Python 3.11"),
        ),
    ],
)
def test_a_board_needs_one_engine_and_no_torch(install, wheel, demo_copy, extra, others, artifact, engine):
    program = install(f"{wheel}{extra}", *others)
    assert not list(program.parents[1].glob("lib/*/site-packages/torch*"))

    cli("bench", demo_copy, "--data", demo_copy / "scenes" / "scenes.yaml", *BRIEF, program=program)
    [measurement] = [
        measurement
        for measurement in Results.read(demo_copy / "results.json").measurements
        if measurement.status != "skipped"
    ]
    assert (measurement.artifact, measurement.engine.name, measurement.drift.detections.lost) == (artifact, engine, 0)
    assert measurement.accuracy.map50 >= 0.8

    done = cli("predict", demo_copy / "artifacts" / artifact, demo_copy / "scenes" / "images", program=program)
    found = sum(len(json.loads(line)["detections"]) for line in done.stdout.splitlines())
    assert found == measurement.drift.detections.reference_detections
    assert 'pip install "' in cli("demo", program=program, cwd=demo_copy, expect=2).stderr

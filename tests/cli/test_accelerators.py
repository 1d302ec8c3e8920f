"""Both PConv families in the accelerators' own toolchains, none of which needs its hardware."""

import subprocess
import sys

import onnx
import pytest
from ai_edge_litert.interpreter import Interpreter

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.benchmarks.results import Results
from tests.cli.output import shows_caveat
from tests.support import BRIEF, FIXTURES, ROOT, cli, needs_fixtures

pytestmark = [needs_fixtures, pytest.mark.slow]

CASES = {"yolo26n-masked": ("sirst", "320"), "yolov8n-p2-padded": ("hit-uav", "256x320")}
# Our own builder, on the edition of TensorRT that can build for a GPU that is not there.
BUILD = """
import sys, pathlib, tensorrt_rtx as trt
from pconv_edge.runtimes.engines.tensorrt_build import build_plan

def for_ada(config):
    assert not config.get_flag(trt.BuilderFlag.TF32)
    config.num_compute_capabilities = 1
    config.set_compute_capability(trt.ComputeCapability.SM89, 0)

print(len(build_plan(trt, trt.Logger(), pathlib.Path(sys.argv[1]), None, pathlib.Path(sys.argv[2]), for_ada)))
"""


@pytest.fixture(scope="module", params=CASES)
def case(request, tmp_path_factory):
    """The output folder, and the arguments that fill it. The loose budget ends each search at its first step."""
    (dataset, size), folder = CASES[request.param], tmp_path_factory.mktemp(request.param)
    options = "--data", FIXTURES / dataset / "data.yaml", "--imgsz", size, "--out", folder, "--max-drop", "0.3"
    return folder, (FIXTURES / "checkpoints" / f"{request.param}.pt", *options)


@pytest.fixture(scope="module")
def tensorrt_rtx(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tensorrt")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", "tensorrt-rtx", ROOT], check=True)
    return folder / "bin" / "python"


def test_tensorrt_parses_and_builds_every_precision(case, tensorrt_rtx, tmp_path):
    folder, arguments = case
    assert "trtexec --onnx=model.onnx" in cli("export", *arguments, "--target", "jetson-jp5", "--drop-in").stderr
    models = sorted(folder.glob("artifacts/tensorrt-*/**/*.onnx"))
    assert len(models) == 9  # in each precision: our own, the drop-in, and DeepStream's
    for model in models:
        built = subprocess.check_output([tensorrt_rtx, "-c", BUILD, model, tmp_path / "timings"])
        assert int(built.split()[-1]) > 1e6

    artifact = folder / "artifacts" / "tensorrt-int8"
    assert read_manifest(artifact).output.box_branch is None
    graph = onnx.load(artifact / "model.onnx").graph
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in graph.initializer}
    zeros = [stored[node.input[2]] for node in graph.node if node.op_type.endswith("uantizeLinear")]
    assert {(zero.dtype.name, bool(zero.any())) for zero in zeros} == {("int8", False)}
    assert "Clip" not in {node.op_type for node in graph.node}


def test_vela_places_every_operator_on_the_npu(case):
    folder, arguments = case
    cli("export", *arguments, "--target", "ethos-u65")
    artifact = folder / "artifacts" / "ethos-u-int8"
    compiled = read_manifest(artifact).compiled
    assert compiled.placement["CPU"] == 0 < compiled.placement["NPU"]
    assert compiled.estimated_ms > 1
    assert "Ethos_U65_High_End" in compiled.assumes

    source, model = (Interpreter(str(artifact / name)) for name in ("source.tflite", "model.tflite"))
    assert [op["op_name"] for op in model._get_ops_details()] == ["ethos-u"]
    assert [one["name"] for one in model.get_output_details()] == [one["name"] for one in source.get_output_details()]


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="RKNN-Toolkit2 ends at Python 3.12")
def test_rknns_simulator_reports_drift(case, tmp_path_factory):
    folder, arguments = case
    env = {"XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache")}
    cli("setup-rknn", env=env)
    done = cli("run", *arguments, "--target", "rk3588", *BRIEF, env=env)
    results = Results.read(folder / "results.json")
    [measurement] = [one for one in results.measurements if one.artifact == "rknn-int8"]
    assert (measurement.status, measurement.simulated) == ("skipped", True)
    assert (measurement.engine.name, measurement.latency) == ("rknn simulator", None)
    assert measurement.drift.output_error.mean > 0
    assert measurement.drift.metric_changes["map50"].loss < 0.1
    assert (folder / "artifacts" / "rknn-int8" / "model.rknn").stat().st_size > 1e6
    assert shows_caveat(done.stdout, results, measurement.name, measurement.engine.name)

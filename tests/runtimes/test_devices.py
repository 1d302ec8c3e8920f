"""Devices that are absent, faked, or, on the rare machine that has one, real."""

import gc
import logging
import sys
import time
from types import SimpleNamespace
from unittest import mock

import pytest

from pconv_edge import Detector, PconvEdgeError
from pconv_edge.api.parsing import parse_devices
from pconv_edge.artifacts.manifest import MANIFEST, CpuSimulation, Verification, read_manifest
from pconv_edge.artifacts.tensorrt_files import ENGINE_HEADER
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.benchmarks.accuracy.evaluation import evaluate
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import load_dataset
from pconv_edge.errors import DeviceAbsentError, InputError
from pconv_edge.progress import Progress
from pconv_edge.runtimes.drop_in_engine import write_drop_in_engine
from pconv_edge.runtimes.engines import Setup, rknn_engine, tensorrt_build
from pconv_edge.runtimes.engines.litert_engine import placement_of
from pconv_edge.runtimes.reference import Probe, write_detections, write_probe
from tests.cli.output import names, shows_caveat
from tests.runtimes import fake_cuda
from tests.support import BRIEF, cli, shifted, spot_frame, write_spot_artifact

FAKE_RKNN = """
import logging
logging.addLevelName(logging.INFO, "I")

class RKNNLite:
    NPU_CORE_0, NPU_CORE_0_1_2 = 1, 7
    def load_rknn(self, path): return 0
    def init_runtime(self, core_mask): self.mask = core_mask
    def inference(self, inputs): return [] if self.mask == 1 else None
    def release(self): pass
"""


@pytest.fixture
def artifact(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    simulation = CpuSimulation(format="onnx", model_file="model.onnx")
    return write_spot_artifact(
        tmp_path / "out" / "artifacts" / "tensorrt-fp16", precision="fp16", format="tensorrt", simulation=simulation
    )


@pytest.fixture
def fake():
    cuda = fake_cuda.Cuda()
    layers = [
        {"LayerType": "CaskConvolution", "Inputs": [{"Format/Datatype": "Channel major FP16 format where c % 8 == 0"}]},
        {"LayerType": "CaskGemmConvolution", "Inputs": [{"Format": "Linear", "Datatype": "Int8"}]},
        {"LayerType": "Reformat", "Inputs": []},
    ]

    def deserialize(plan):
        return None if plan == b"damaged" else fake_cuda.Engine(plan, cuda, layers)

    trt = mock.MagicMock(__version__="10.3.0", nptype=lambda dtype: dtype, __spec__=mock.Mock())
    trt.Runtime.return_value.configure_mock(deserialize_cuda_engine=deserialize, num_DLA_cores=1)
    modules = {
        "tensorrt": trt,
        "cuda": mock.Mock(__spec__=mock.Mock(), __path__=[]),
        "cuda.bindings": SimpleNamespace(runtime=cuda, __spec__=mock.Mock()),
    }
    build = mock.Mock(side_effect=lambda trt, logger, model, *rest: model.read_bytes())
    with mock.patch.dict(sys.modules, modules), mock.patch.object(tensorrt_build, "build_plan", build):
        yield SimpleNamespace(cuda=cuda, trt=trt, build=build, layers=layers)


def assert_follows_the_frames(detector):
    for row, column in (1, 2), (6, 3):
        assert detector(spot_frame((row, column))).boxes[:, :2].tolist() == [[8 * column, 8 * row]]


def test_tensorrt_waits_for_its_stream_replays_a_graph_and_frees_its_memory(artifact, fake):
    detector = Detector.load(artifact)
    assert_follows_the_frames(detector)
    facts = detector.engine.describe()
    assert (fake.cuda.launches, facts.convolutions, facts.placement) == (2, {"fp16": 1, "int8": 1}, {"GPU": 3})
    del detector
    gc.collect()
    assert fake.cuda.memory == {}


def test_an_engine_is_built_again_for_another_gpu_or_tensorrt_or_if_damaged(artifact, fake, tmp_path):
    def builds():
        Detector.load(artifact)
        return fake.build.call_count

    assert [builds(), builds()] == [1, 1]
    next(tmp_path.rglob("*.engine")).write_bytes(b"damaged")
    assert builds() == 2
    fake.trt.__version__ = "10.7.0"
    assert builds() == 3
    fake.cuda.gpu = b"Thor"
    assert [builds(), builds()] == [4, 4]


def test_the_engines_that_were_used_longest_ago_are_evicted(artifact, fake, tmp_path, monkeypatch):
    monkeypatch.setattr(tensorrt_build, "KEPT_ENGINES", 2)
    for version in "10.1", "10.2", "10.1", "10.3", "10.1":
        fake.trt.__version__ = version
        Detector.load(artifact)
        time.sleep(0.02)  # files' times are coarse
    assert (fake.build.call_count, len(list(tmp_path.rglob("*.engine")))) == (3, 2)


def test_a_drop_ins_engine_is_its_header_and_its_plan_and_loads_again(artifact, fake, monkeypatch):
    plan, manifest = (artifact / "model.onnx").read_bytes(), read_manifest(artifact)
    with pytest.raises(InputError, match="--drop-in"):
        write_drop_in_engine(artifact, manifest, False, Progress())
    monkeypatch.setattr(fake_cuda.Engine, "serialize", lambda self: plan, raising=False)
    (artifact / ENGINE_HEADER).write_bytes(header := UltralyticsMetadata.of(manifest).as_engine_header())
    (artifact / MANIFEST).unlink()
    assert (
        write_drop_in_engine(artifact, manifest.seal(artifact, None), False, Progress()).read_bytes() == header + plan
    )
    assert_follows_the_frames(Detector(artifact, manifest.model_copy(update={"model_file": "model.engine"})))


def test_rknn_names_its_missing_library_falls_back_to_one_core_and_leaves_logging_alone(tmp_path, monkeypatch):
    (tmp_path / "rknnlite").mkdir()
    (tmp_path / "rknnlite" / "api.py").write_text(FAKE_RKNN)
    (tmp_path / "compatible").write_text("rockchip,rk3588")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(rknn_engine, "COMPATIBLE", tmp_path / "compatible")
    monkeypatch.setattr(rknn_engine, "RUNTIME", tmp_path / "librknnrt.so")
    monkeypatch.setattr(rknn_engine.packages, "versions", lambda name: {name: "2.5.0"})
    with pytest.raises(DeviceAbsentError, match=r"librknnrt\.so"):
        rknn_engine.RknnEngine(tmp_path, {}, [], Setup(1))
    rknn_engine.RUNTIME.touch()
    with mock.patch.dict(sys.modules):
        assert "1 core" in rknn_engine.RknnEngine(tmp_path, {}, [], Setup(1)).describe().device
    assert logging.getLevelName(logging.INFO) == "INFO"


def test_a_dla_that_is_absent_or_got_nothing_is_not_passed_off_as_one(artifact, fake):
    with pytest.raises(DeviceAbsentError, match=r"\b1 DLA"):
        Detector.load(artifact, device="dla1")
    with pytest.raises(PconvEdgeError, match="DLA") as unused:
        Detector.load(artifact, device="dla0")
    assert not isinstance(unused.value, DeviceAbsentError)
    fake.layers.append({"LayerType": "DLA", "Inputs": [{"Format/Datatype": "FP16"}]})
    facts = Detector.load(artifact, device="dla0").engine.describe
    assert facts().placement == {"GPU": 3, "DLA (as whole subgraphs)": 1}
    fake.layers[-1]["Metadata"] = "\x1f".join(f"[ONNX Layer: conv_{index}]" for index in range(40))
    assert facts().placement == {"GPU": 3, "DLA": 40}
    fake.cuda.gpu = b""
    with pytest.raises(DeviceAbsentError, match="CUDA"):
        Detector.load(artifact)


def test_what_was_verified_on_a_stand_in_fails_if_the_device_answers_otherwise(artifact, fake, spot_dataset):
    reference, manifest = write_spot_artifact(artifact.with_name("reference")), read_manifest(artifact)
    manifest.verification = Verification(engine="", frames=1, statistic="largest", error=0, tolerance=0.01)
    manifest.write(artifact / MANIFEST)
    write_detections(reference, {"": Detector.load(reference)(spot_frame())})
    write_probe(reference, 0, Probe(spot_frame(), shifted(Detector.load(reference).head_outputs(spot_frame()), 0.1)))
    read_manifest(reference).model_copy(update={"files": {"probe-0.npz": ""}}).write(reference / MANIFEST)
    with pytest.raises(PconvEdgeError, match=r"device.*\b0\.1\b.*\b0\.01\b"):
        evaluate(artifact, None, reference, reference, load_dataset(spot_dataset), BenchSettings(), Progress())


@pytest.mark.parametrize(("name", "device"), [("tensorrt", "cuda"), ("tensorrt", "dla0"), ("onnx", "cuda")])
def test_on_a_real_gpu(artifact, name, device):
    folder = artifact if name == "tensorrt" else write_spot_artifact(artifact.with_name("onnx-fp32"))
    try:
        detector = Detector.load(folder, device=device)
    except (DeviceAbsentError, InputError) as absent:
        pytest.skip(str(absent))
    assert_follows_the_frames(detector)
    assert set(detector.engine.describe().placement) & {"GPU", "DLA", "CUDA"}


def test_an_absent_device_is_skipped_and_simulated_unless_it_was_named(artifact, spot_dataset):
    out = write_spot_artifact(artifact.with_name("onnx-fp32")).parents[1]
    hidden = {"hide": ["tensorrt"], "env": {"CUDA_VISIBLE_DEVICES": ""}}
    done = cli("bench", out, "--data", spot_dataset, *BRIEF, **hidden)
    results = Results.read(out / "results.json")
    _, measurement = results.measurements
    assert (measurement.status, measurement.simulated, measurement.latency) == ("skipped", True, None)
    assert measurement.accuracy.detection_probability == 0.5
    assert shows_caveat(done.stdout, results, measurement.name, measurement.engine.name)

    cli("bench", out, "--device", "cpu,cuda", *BRIEF, **hidden, expect=1)
    states = {measurement.name: measurement.status for measurement in Results.read(out / "results.json").measurements}
    assert states == {"onnx-fp32@cpu": "ok", "onnx-fp32@cuda": "failed", "tensorrt-fp16@cuda": "failed"}
    assert names(cli("bench", out, "--device", "npu", expect=2).stderr, out, "npu")


def test_device_names():
    assert parse_devices(["CUDA, dla", "cuda", "/opt/My,Lib/libvx.so.1"]) == ("cuda", "dla0", "/opt/My,Lib/libvx.so.1")
    with pytest.raises(InputError, match="tpu"):
        parse_devices(["tpu"])


def test_what_a_delegate_declines_is_counted_on_the_cpu():
    chain = [("CONV_2D", 0, 1), ("LOGISTIC", 1, 2), ("SOFTMAX", 2, 3), ("CONV_2D", 3, 4)]
    listed = [*chain, ("DELEGATE", 0, 2), ("DELEGATE", 3, 4)]
    operators = [{"index": i, "op_name": name, "inputs": [a], "outputs": [b]} for i, (name, a, b) in enumerate(listed)]
    assert placement_of(operators, [4]) == {"delegate": 3, "CPU": 1}
    assert placement_of(operators[:4], [4]) == {"CPU": 4}

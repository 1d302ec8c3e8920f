"""Drop-in artifacts in stock Ultralytics and in other programs, and NCNN, on the released checkpoint."""

import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
import openvino
import pytest
import torch
from torch import nn
from torchvision.ops import batched_nms
from ultralytics import YOLO
from ultralytics.nn.backends.base import BaseBackend

from pconv_edge import Detector, PconvEdgeError, api
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.frames import find_images, write_png
from tests.checkpoints import narrow_model, save
from tests.cli.output import names
from tests.stock import in_stock_ultralytics
from tests.support import RELEASED, ROOT, assert_same_detections, detections

pytestmark = pytest.mark.long

CHECKPOINT, DATA = RELEASED / "tiny.pt", RELEASED / "data" / "scenes.yaml"
IMAGES = find_images(RELEASED / "data" / "images")[:4]
CPU_FORMATS = "onnx", "openvino", "tflite", "ncnn"
EXACT = [f"{name}-fp32-dropin" for name in CPU_FORMATS]
REDUCED = [f"{name}-{precision}-dropin" for precision in ("fp16", "int8") for name in CPU_FORMATS][:-1]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    out, options = tmp_path_factory.mktemp("drop-in"), {"formats": [*CPU_FORMATS, "tensorrt"], "max_drop": 0.2}
    return api.export(CHECKPOINT, out=out, calib=IMAGES[0].parent, precisions="fp32,fp16,int8", drop_in=True, **options)


@pytest.fixture(scope="module")
def expected():
    """The checkpoint's own detections in Ultralytics."""
    found = [YOLO(CHECKPOINT).predict(image, rect=False, verbose=False)[0].boxes.data.tolist() for image in IMAGES]
    assert found[0]
    return [detections(*rows) for rows in found]


@pytest.fixture(scope="module")
def stock(made, tmp_path_factory):
    data = shutil.copytree(DATA.parent, tmp_path_factory.mktemp("stock") / "data") / DATA.name
    return in_stock_ultralytics([made.artifacts[name] for name in EXACT + REDUCED], IMAGES, data=data)


@pytest.mark.parametrize("name", EXACT)
def test_stock_ultralytics_gives_the_checkpoints_detections(stock, expected, name):
    assert stock[name]["names"] == ["target"]
    for found, own in zip(stock[name]["detections"], expected, strict=True):
        assert_same_detections(found, own, 0.25, pixels=0.005, score=1e-4)  # too close for bf16 or FP16


@pytest.mark.parametrize("name", EXACT + REDUCED)
def test_val_and_track_work_as_before(stock, name):
    assert stock[name]["map50"] >= 0.9 * stock[EXACT[0]]["map50"] > 0.3
    first, second = stock[name]["tracks"]
    assert first == second != []


@pytest.mark.parametrize("name", [*EXACT, "ncnn-fp32", "ncnn-fp16"])
def test_detector_runs_them_like_any_other(made, expected, name):
    with Detector.load(made.artifacts[name]) as detector:
        for image, own in zip(IMAGES, expected, strict=True):
            assert_same_detections(detector(cv2.imread(str(image))), own, 0.25, pixels=0.05, score=0.005)


def test_bench_scores_and_ranks_them_and_the_report_names_the_fastest(made, tmp_path):
    kept = "onnx-fp32", "openvino-fp32-dropin", "ncnn-fp32"
    shutil.copytree(made.folder / "reference", tmp_path / "reference")
    for name in kept:
        shutil.copytree(made.artifacts[name], tmp_path / "artifacts" / name)
    results = api.bench(tmp_path, data=DATA, processes=1, samples=12)
    measured = {one.artifact: one for one in results.measurements if one.status == "ok"}
    assert measured.keys() == {*kept, "reference"}
    assert {round(one.accuracy.map50, 3) for one in measured.values()} == {
        round(measured["reference"].accuracy.map50, 3)
    }
    assert all(one.drift.output_error.max < 1e-3 for one in measured.values())
    assert measured["ncnn-fp32"].engine.precision == "fp32"
    text = api.report(results, out=tmp_path).markdown.read_text()
    assert names(text, "Ship", "openvino-fp32-dropin") or names(text, "YOLO(", "openvino-fp32-dropin")


@pytest.mark.parametrize("precision", ["fp16", "int8"])
def test_boxes_are_decoded_in_fp32(made, precision):
    model = onnx.shape_inference.infer_shapes(onnx.load(made.artifacts[f"onnx-{precision}-dropin"] / "model.onnx"))
    types = {one.name: one.type.tensor_type.elem_type for one in (*model.graph.value_info, *model.graph.output)}
    kinds = [node.op_type for node in model.graph.node]
    decoding = model.graph.node[kinds.index("MatMul") :]
    assert {types[node.output[0]] for node in decoding if node.op_type in ("MatMul", "Add", "Concat")} == {1}
    assert "QuantizeLinear" not in {node.op_type for node in decoding}


def test_ncnns_files_say_which_layers_may_not_use_fp16(made):
    def forced(name):
        folder = made.artifacts[name]
        lines = (folder / read_manifest(folder).graph_file).read_text().splitlines()[2:]
        return [{line.split()[0] for line in lines if line.endswith(" 31=7") == flag} for flag in (True, False)]

    assert forced("ncnn-fp32")[1] == forced("ncnn-fp16")[0] == set()
    in_fp32, in_fp16 = forced("ncnn-fp16-dropin")
    assert "Sigmoid" in in_fp32
    assert "Convolution" in in_fp16 - in_fp32


def test_tensorrts_int8_computes_its_float_layers_in_fp16(made):
    graph = onnx.shape_inference.infer_shapes(onnx.load(made.artifacts["tensorrt-int8"] / "model.onnx")).graph
    types = {one.name: one.type.tensor_type.elem_type for one in graph.value_info}
    dequantized = {node.output[0] for node in graph.node if node.op_type == "DequantizeLinear"}
    in_float = [node for node in graph.node if node.op_type == "Conv" and node.input[1] not in dequantized]
    assert {types[node.output[0]] for node in in_float} == {onnx.TensorProto.FLOAT16}


def test_ultralytics_reads_the_header_of_a_tensorrt_engine(made, tmp_path):
    header = (made.artifacts["tensorrt-fp16-dropin"] / "engine-header.bin").read_bytes()
    (tmp_path / "model.engine").write_bytes(header + b"the plan")
    offset, metadata = BaseBackend.engine_header(tmp_path / "model.engine")
    assert (offset, metadata["imgsz"], metadata["channels"], metadata["names"]) == (
        len(header),
        [96, 96],
        1,
        {"0": "target"},
    )


def test_deepstreams_rows_and_config_give_the_detectors_detections(made):
    artifact, config = made.artifacts["tensorrt-fp32-dropin"], configparser.ConfigParser()
    config.read(artifact / "deepstream" / "config_infer_primary.txt")
    settings, limits = config["property"], config["class-attrs-all"]
    assert (settings["model-color-format"], settings["cluster-mode"]) == ("2", "2")  # gray, with NMS
    assert (artifact / "deepstream" / settings["labelfile-path"]).read_text() == "target\n"

    frame = cv2.resize(cv2.imread(str(IMAGES[0]), cv2.IMREAD_GRAYSCALE), (96, 96))
    planes = frame[None, None].astype(np.float32) * settings.getfloat("net-scale-factor")
    session = onnxruntime.InferenceSession(artifact / "deepstream" / settings["onnx-file"])
    rows = torch.from_numpy(session.run(None, {"images": planes})[0][0])
    rows = rows[rows[:, 4] >= limits.getfloat("pre-cluster-threshold")]
    rows = rows[batched_nms(rows[:, :4], rows[:, 4], rows[:, 5], limits.getfloat("nms-iou-threshold"))]
    assert len(rows)
    assert_same_detections(detections(*rows.tolist()), Detector.load(made.artifacts["onnx-fp32"])(frame), 0.25, 0.01)


def printed_by(*command):
    return detections(*(list(map(float, line.split())) for line in subprocess.check_output(command).splitlines()))


def test_the_example_for_opencvs_dnn_module(made, expected):
    found = printed_by(sys.executable, ROOT / "examples" / "opencv_dnn.py", made.artifacts[EXACT[0]], IMAGES[0])
    assert_same_detections(found, expected[0], 0.25, pixels=0.05)


@pytest.mark.skipif(not shutil.which("c++") or sys.platform != "linux", reason="needs Linux with a C++ compiler")
def test_the_example_in_cpp(made, tmp_path):
    wheel, program = Path(openvino.__file__).parent, tmp_path / "detect"
    linked = *wheel.glob("libs/libopenvino.so.*"), f"-Wl,-rpath,{wheel / 'libs'}"
    source = ROOT / "examples" / "detect.cpp"
    subprocess.run(["c++", "-std=c++20", source, "-o", program, f"-I{wheel / 'include'}", *linked], check=True)
    frame = cv2.resize(cv2.imread(str(IMAGES[0]), cv2.IMREAD_GRAYSCALE), None, fx=1.5, fy=1.25)
    cv2.imwrite(str(tmp_path / "frame.pgm"), frame)
    artifact = made.artifacts["openvino-fp32-dropin"]
    found = printed_by(program, artifact / read_manifest(artifact).graph_file, tmp_path / "frame.pgm")
    assert len(found)
    assert_same_detections(found, Detector.load(artifact)(frame), 0.25, score=0.02)


def test_an_engine_of_an_earlier_model_is_removed_with_it(made, tmp_path):
    shutil.copytree(made.artifacts["tensorrt-fp32"], folder := tmp_path / "artifacts" / "tensorrt-fp32")
    for name in "model.engine", "notes.txt":
        (folder / name).touch()
    api.export(CHECKPOINT, out=tmp_path, formats="tensorrt", imgsz=64)
    assert {path.name for path in folder.iterdir()} == {"manifest.json", "model.onnx", "notes.txt"}


def test_a_format_without_drop_ins_is_refused(tmp_path):
    with pytest.raises(PconvEdgeError, match="--drop-in"):
        api.export(CHECKPOINT, out=tmp_path, target="hailo", data=DATA, drop_in=True)


@pytest.mark.parametrize(
    ("config", "options", "formats"),
    [
        ("yolo26n.yaml", {"nms_free": True}, ["onnx"]),
        pytest.param("yolo26n.yaml", {"nms_free": True}, [*CPU_FORMATS[1:], "tensorrt"], marks=pytest.mark.slow),
        pytest.param("yolo11n.yaml", {}, CPU_FORMATS, marks=pytest.mark.slow),
        pytest.param("yolov8n.yaml", {"gray": True}, CPU_FORMATS, marks=pytest.mark.slow),
    ],
)
def test_colour_several_classes_and_other_heads(tmp_path, config, options, formats):
    model = narrow_model(config)
    head = model.model[-1]
    for branch in head.one2one_cv3 if "nms_free" in options else head.cv3:
        nn.init.normal_(branch[-1].weight, std=1)
        nn.init.constant_(branch[-1].bias, -1)
    made = api.export(
        save(model, tmp_path / "best.pt"), out=tmp_path, imgsz="64x96", formats=formats, drop_in=True, **options
    )
    assert list(made.skipped) == (["ncnn-fp32-dropin"] if "nms_free" in options and "ncnn" in formats else [])

    frame = np.random.default_rng(0).integers(0, 256, (57, 96, 1 if "gray" in options else 3), np.uint8)
    write_png(tmp_path / "frame.png", frame)
    expected = Detector.load(tmp_path / "reference", conf=0.3)(frame)
    assert (1 < len(expected) < 300, set(expected.classes)) == (True, {0, 1})
    drop_ins = [folder for name, folder in made.artifacts.items() if name in EXACT]
    for folder, answer in zip(
        drop_ins, in_stock_ultralytics(drop_ins, [tmp_path / "frame.png"], 0.3).values(), strict=True
    ):
        for found in answer["detections"][0], Detector.load(folder, conf=0.3)(frame):
            assert_same_detections(found, expected, 0.3, pixels=0.05, score=1e-3)

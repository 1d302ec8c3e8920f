"""What a TensorRT drop-in has beside its ONNX: Ultralytics' header, and the files for DeepStream."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.tensorrt_files import DEEPSTREAM_MODEL, ENGINE_HEADER
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.data.dataset import Sample
from pconv_edge.data.detections import Detections
from pconv_edge.errors import PconvEdgeError
from pconv_edge.export.formats.onnx_format import IR_VERSION, OPSET
from pconv_edge.metrics.drift import output_error
from pconv_edge.runtimes.detector import DEFAULT_CONF, DEFAULT_IOU, Detector
from pconv_edge.runtimes.postprocess import MAX_DETECTIONS
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.reference import Probe

TOLERANCE = 0.01  # in pixels and in score
# From centres, sizes and every class's score to the rows that DeepStream-Yolo's parser reads.
TO_ROWS = """
<ir_version: {ir}, opset_import: ["" : {opset}]>
to_rows (float[1, {values}, {cells}] table) => (float[1, {cells}, 6] rows)
<int64[3] parts = {{2, 2, {classes}}}, float half = {{0.5}}> {{
    centres, sizes, class_scores = Split <axis = 1> (table, parts)
    halves = Mul (sizes, half)
    first_corners = Sub (centres, halves)
    last_corners = Add (centres, halves)
    best_scores = ReduceMax <axes = [1]> (class_scores)
    best_indices = ArgMax <axis = 1> (class_scores)
    best_classes = Cast <to = 1> (best_indices)
    columns = Concat <axis = 1> (first_corners, last_corners, best_scores, best_classes)
    rows = Transpose <perm = [0, 2, 1]> (columns)
}}"""
NETWORK_MODES = {Precision.fp32: 0, Precision.int8: 1, Precision.fp16: 2}
NMS, NO_CLUSTERING = 2, 4
RGB, GRAY = 0, 2
CONFIG = """\
# For nvinfer, with the parser of https://github.com/marcoslucianops/DeepStream-Yolo. Set custom-lib-path to your build.
# Build deepstream.engine with `pconv-edge build-engine --deepstream`, which keeps the ONNX's own precisions.
[property]
onnx-file=deepstream.onnx
model-engine-file=deepstream.engine
labelfile-path=labels.txt
num-detected-classes={classes}
batch-size=1
network-mode={network_mode}
net-scale-factor={scale}
model-color-format={colour}
maintain-aspect-ratio=1
symmetric-padding=1
cluster-mode={clustering}
gie-unique-id=1
parse-bbox-func-name=NvDsInferParseYolo
custom-lib-path=libnvdsinfer_custom_impl_Yolo.so

[class-attrs-all]
pre-cluster-threshold={conf}
nms-iou-threshold={iou}
topk={most}
"""


def add_files(folder: Path, detector: Detector, probes: list[Probe], with_targets: list[Sample]) -> None:
    manifest = detector.manifest
    if manifest.interface != "dropin":
        return
    (folder / ENGINE_HEADER).write_bytes(UltralyticsMetadata.of(manifest).as_engine_header())
    (deepstream := (folder / DEEPSTREAM_MODEL).parent).mkdir()
    onnx.save(_with_rows(onnx.load(folder / manifest.model_file), manifest), folder / DEEPSTREAM_MODEL)
    _check_rows(folder / DEEPSTREAM_MODEL, detector, probes)
    labels = "".join(" ".join(name.replace(";", ",").split()) + "\n" for name in manifest.classes)  # ; divides labels
    (deepstream / "labels.txt").write_text(labels, "utf-8")
    config = CONFIG.format(
        classes=len(manifest.classes),
        network_mode=NETWORK_MODES[manifest.precision],
        scale=1 / 255,
        colour=GRAY if manifest.input.channels == 1 else RGB,
        clustering=NO_CLUSTERING if manifest.output.nms_free else NMS,
        conf=DEFAULT_CONF,
        iou=DEFAULT_IOU,
        most=MAX_DETECTIONS,
    )
    (deepstream / "config_infer_primary.txt").write_text(config)


def _with_rows(model: onnx.ModelProto, manifest: Manifest) -> onnx.ModelProto:
    del model.metadata_props[:]  # Ultralytics would misread the rows
    if manifest.output.nms_free:  # it has them already
        return model
    [table] = model.graph.output
    _, values, cells = (side.dim_value for side in table.type.tensor_type.shape.dim)
    rows = onnx.parser.parse_model(
        TO_ROWS.format(ir=IR_VERSION, opset=OPSET, values=values, cells=cells, classes=values - 4)
    )
    # The rows take over the output's name, so that one manifest describes both files.
    [last] = (node for node in model.graph.node if table.name in node.output)
    rows.graph.node[-1].output[0] = rows.graph.output[0].name = table.name
    last.output[0] = table.name = "decoded"
    return onnx.compose.merge_models(model, rows, [(table.name, "table")])


def _check_rows(model: Path, detector: Detector, probes: list[Probe]) -> None:
    """Each row must hold its grid cell's box and its class's score, and no class may score higher there."""
    manifest, letterbox = detector.manifest, Letterbox(detector.manifest.input)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = detector.engine.describe().threads
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    for probe in probes:
        letterbox.fill(probe.frame)
        [[rows]], own = session.run(None, {manifest.input.name: letterbox.tensor}), detector.head_outputs(probe.frame)
        assert isinstance(own, Detections)
        per_row = len(own) // len(rows)
        best = np.arange(len(rows)) * per_row + own.scores.reshape(-1, per_row).argmax(axis=1)
        expected = np.column_stack([own.boxes[best], own.scores[best], own.classes[best]])
        if (error := output_error([(rows, expected.astype(np.float32))]).max) > TOLERANCE:
            raise PconvEdgeError(f"the ONNX for DeepStream differs from the drop-in's own by {error:.2g}")

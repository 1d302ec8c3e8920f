"""OpenVINO's IR, converted from the ONNX graph."""

from pathlib import Path

import openvino
import openvino.passes
from torch import Tensor, nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.export.formats.onnx_format import to_onnx
from pconv_edge.export.formats.openvino_types import forbid_coarser_types, use_plugins_operators


def write(
    network: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    precision: Precision,
    drop_in: UltralyticsMetadata | None = None,
) -> None:
    model = openvino.Core().read_model(to_onnx(network, inputs, outputs).SerializeToString())
    for node in model.get_ops():
        if node.get_type_name() == "Convert" and node.get_input_element_type(0) == openvino.Type.i8:
            node.get_rt_info()["DisableConstantFolding_0"] = ""  # integer weights stay integers
    folding = openvino.passes.Manager()  # the reader leaves int64 shape arithmetic around every bias
    folding.register_pass(openvino.passes.ConstantFolding())
    folding.run_passes(model)
    if drop_in:
        use_plugins_operators(model)
    openvino.save_model(model, path, compress_to_fp16=precision is Precision.fp16)  # its default is FP16
    if drop_in:
        forbid_coarser_types(path, precision)
        openvino.Core().compile_model(path, "CPU")  # with the defaults, as Ultralytics will; our engine sets its own
        drop_in.write_beside(path)

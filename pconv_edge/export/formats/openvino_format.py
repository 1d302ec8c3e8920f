"""OpenVINO's IR, converted from the ONNX graph."""

from pathlib import Path

import openvino
import openvino.passes
from torch import Tensor
from torch.fx import GraphModule

from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.formats.onnx_format import to_onnx


def write(
    network: GraphModule, inputs: dict[str, Tensor], outputs: list[str], path: Path, precision: Precision
) -> None:
    model = openvino.Core().read_model(to_onnx(network, inputs, outputs).SerializeToString())
    for node in model.get_ops():
        if node.get_type_name() == "Convert" and node.get_input_element_type(0) == openvino.Type.i8:
            node.get_rt_info()["DisableConstantFolding_0"] = ""  # integer weights stay integers
    folding = openvino.passes.Manager()  # the reader leaves int64 shape arithmetic around every bias
    folding.register_pass(openvino.passes.ConstantFolding())
    folding.run_passes(model)
    openvino.save_model(model, path, compress_to_fp16=precision is Precision.fp16)  # its default is FP16

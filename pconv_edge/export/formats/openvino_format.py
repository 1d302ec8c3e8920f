"""OpenVINO's IR, converted from the ONNX graph."""

from pathlib import Path

import openvino
import openvino.passes
from torch import Tensor, nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.export.formats.decoding_steps import decoding_steps
from pconv_edge.export.formats.onnx_format import to_onnx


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
        # Ultralytics leaves OpenVINO at its default, which is bf16 on recent x86. So the file itself must forbid that.
        for node in _decoding(model) if precision in (Precision.fp16, Precision.bf16) else model.get_ops():
            node.get_rt_info()["precise_0"] = ""
        drop_in.write_beside(path)
    openvino.save_model(model, path, compress_to_fp16=precision is Precision.fp16)  # its default is FP16


def _decoding(model: openvino.Model) -> list[openvino.Node]:
    nodes = {node.get_name(): node for node in model.get_ops()}
    names = decoding_steps(
        model.get_result().get_name(),
        lambda name: [value.get_node().get_name() for value in nodes[name].input_values()],
        lambda name: nodes[name].get_type_name(),
    )
    return [nodes[name] for name in names]

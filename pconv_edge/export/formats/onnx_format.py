"""ONNX at opset 17 and IR 8, which every JetPack from 5 on and onnxruntime from 1.12 on can read."""

from pathlib import Path
from typing import Any

import onnx
import onnx_ir
import onnxsim
import torch
import torch.ao.quantization.fx._decomposed  # registers the operators
from onnx_ir.passes.common import ClearMetadataAndDocStringPass, LiftConstantsToInitializersPass
from onnxscript import opset18
from torch import Tensor, nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.export.formats.decoding_steps import decoding_steps
from pconv_edge.export.graph.capture import capture

OPSET = 17
IR_VERSION = 8
LOWEST_TORCH_OPSET = 18


def write(
    network: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    precision: Precision,
    drop_in: UltralyticsMetadata | None = None,
) -> None:
    model = to_onnx(network, inputs, outputs)
    if precision is Precision.fp16:
        from onnxruntime.transformers import float16, onnx_model  # OpenVINO's writer needs no onnxruntime

        model = float16.convert_float_to_float16(
            model, keep_io_types=True, node_block_list=_decoding(model) if drop_in else []
        )
        del model.graph.value_info[:]  # it marks constants that stay FP32 as FP16
        onnx_model.OnnxModel.graph_topological_sort(model.graph, is_deterministic=True)  # it appends its casts
        onnx.checker.check_model(model, full_check=True)
    if drop_in:
        onnx.helper.set_model_props(model, drop_in.as_texts())
    onnx.save(model, path)


def _decoding(model: onnx.ModelProto) -> list[str]:
    maker = {value: node for node in model.graph.node for value in node.output}
    values = decoding_steps(
        model.graph.output[0].name,
        lambda value: [one for one in maker[value].input if one in maker],
        lambda value: maker[value].op_type,
    )
    return sorted(maker[value].name for value in values)


def _quantize_filters(weights: Any, scales: Any, zeros: Any, axis: int, lowest: int, highest: int, dtype: int) -> Any:
    """Torch's own translation adds a Clip, and TensorRT fuses only a bare pair."""
    return opset18.QuantizeLinear(weights, scales, zeros, axis=axis)


def to_onnx(network: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    exported = torch.onnx.export(
        capture(network, *inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        opset_version=LOWEST_TORCH_OPSET,
        custom_translation_table={torch.ops.quantized_decomposed.quantize_per_channel.default: _quantize_filters},
        optimize=False,  # onnxsim does that
        verbose=False,
    )
    assert exported is not None
    ClearMetadataAndDocStringPass()(exported.model)  # IR 8 has no node metadata, and it holds local paths
    simplified, _ = onnxsim.simplify(exported.model_proto)
    lowered = onnx_ir.from_proto(onnx.version_converter.convert_version(simplified, OPSET))
    LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)(lowered)  # RKNN cannot read them all
    model = onnx_ir.to_proto(lowered)
    model.ir_version = IR_VERSION
    onnx.checker.check_model(model, full_check=True)
    return model

"""TFLite, through litert-torch."""

import zipfile
from copy import copy
from pathlib import Path

import litert_torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from ai_edge_quantizer import Quantizer
from litert_torch.quantize import pt2e_quantizer, quant_config
from torch import Tensor, nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.ultralytics_metadata import ZIP_ENTRY, UltralyticsMetadata
from pconv_edge.errors import PconvEdgeError


class NamedOutputs(nn.Module):
    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names
        self.training = False  # a captured graph refuses eval()

    def forward(self, **inputs: Tensor) -> dict[str, Tensor]:
        return dict(zip(self.names, self.network(*inputs.values()), strict=True))


def write(
    network: nn.Module,
    inputs: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    precision: Precision,
    drop_in: UltralyticsMetadata | None = None,
) -> None:
    # The keyword and the dictionary's keys become the tensor names in the file's signature.
    litert_torch.convert(
        NamedOutputs(network, outputs),
        sample_kwargs=inputs,
        enable_x64=False,
        quant_config=_fusing_pairs() if precision.is_integer else None,
    ).export(str(path))
    if precision is Precision.fp16:
        quantizer = Quantizer(bytearray(path.read_bytes()))
        quantizer.add_weight_only_config(".*", "*", num_bits=16, algorithm_key="float_casting")
        path.write_bytes(quantizer.quantize().quantized_model)
    elif precision.is_integer:
        model = flatbuffer_utils.read_model_from_bytearray(bytearray(path.read_bytes()))
        (_take_frame_as_floats if drop_in else _take_frame_as_integers)(model)
        if precision is Precision.int8_full and not drop_in:  # whose input and decoding are in float
            _refuse_floats(model)
        flatbuffer_utils.write_model(model, path)
    if drop_in:
        with zipfile.ZipFile(path, "a") as appended:
            appended.writestr(zipfile.ZipInfo(ZIP_ENTRY), drop_in.as_json())  # with no date, so that the bytes repeat


def _fusing_pairs() -> quant_config.QuantConfig:
    """This quantizes nothing. Without it, the graph's quantize and dequantize pairs stay around float operators."""
    static = pt2e_quantizer.get_symmetric_quantization_config(is_per_channel=True)
    return quant_config.QuantConfig(pt2e_quantizer=pt2e_quantizer.PT2EQuantizer().set_global(static))


def _operators(model: schema.ModelT, name: str) -> list[schema.OperatorT]:
    return [op for op in model.subgraphs[0].operators if flatbuffer_utils.opcode_to_name(model, op.opcodeIndex) == name]


def _take_frame_as_integers(model: schema.ModelT) -> None:
    """The converter goes from uint8 to int8 by way of float. Given a scale of 1, the frame can go there directly."""
    graph = model.subgraphs[0]
    [frame] = graph.inputs
    for cast in _operators(model, "CAST"):
        readers = [op for op in graph.operators if cast.outputs[0] in op.inputs]
        if cast.inputs[0] == frame and all(op in _operators(model, "QUANTIZE") for op in readers):
            graph.tensors[frame].quantization = schema.QuantizationParametersT(scale=[1.0], zeroPoint=[0])
            for op in readers:
                op.inputs = [frame]
            graph.operators.remove(cast)


def _take_frame_as_floats(model: schema.ModelT) -> None:
    """Where the graph starts by quantizing its input, the converter leaves that to the caller. This puts it back."""
    graph = model.subgraphs[0]
    [frame] = graph.inputs
    if graph.tensors[frame].type == schema.TensorType.FLOAT32:
        return
    integers = len(graph.tensors)
    graph.tensors.append(copy(graph.tensors[frame]))
    graph.tensors[integers].name += b"_quantized"
    graph.tensors[frame].type, graph.tensors[frame].quantization = schema.TensorType.FLOAT32, None
    for op in graph.operators:
        op.inputs = [integers if index == frame else index for index in op.inputs]
    quantize = schema.BuiltinOperator.QUANTIZE
    model.operatorCodes.append(schema.OperatorCodeT(deprecatedBuiltinCode=quantize, builtinCode=quantize))
    graph.operators.insert(
        0, schema.OperatorT(opcodeIndex=len(model.operatorCodes) - 1, inputs=[frame], outputs=[integers])
    )


def _refuse_floats(model: schema.ModelT) -> None:
    graph = model.subgraphs[0]
    in_float = {
        flatbuffer_utils.opcode_to_name(model, op.opcodeIndex)
        for op in graph.operators
        if any(graph.tensors[index].type == schema.TensorType.FLOAT32 for index in op.outputs)
    }
    if in_float:
        names = ", ".join(sorted(in_float - {"DEQUANTIZE"} or in_float))
        raise PconvEdgeError(f"TFLite would compute {names} of this model in float. Use --precisions int8.")

"""Write a calibration into a copy of the graph as quantize and dequantize pairs, which every converter takes."""

from collections.abc import Collection
from typing import Any

import torch
import torch.ao.quantization.fx._decomposed  # registers the operators
from torch import Tensor
from torch.fx import Graph, GraphModule, Node

from pconv_edge.export.graph.nodes import ACTIVATIONS, aten, source_of
from pconv_edge.export.quantization.calibration import Calibration

operators = torch.ops.quantized_decomposed


def with_integers(calibration: Calibration, in_float: Collection[str]) -> GraphModule:
    """The layers in `in_float` keep their float weights and arithmetic."""
    annotation = calibration.annotation
    writer, outputs = _Writer(calibration), annotation.outputs
    for node in annotation.network.graph.nodes:
        if (
            node in outputs
            and annotation.scheme.outputs != "floats"
            and annotation.is_quantized(source_of(node), in_float)
        ):
            writer.copy_integer_output(node)
        elif node in calibration.weights and annotation.layer_of[node] not in in_float:
            writer.copy_integer_conv(node)
        elif annotation.scheme.floats_in_half and (node in calibration.weights or writer.activates_half(node)):
            writer.copy_in_half(node)
        else:
            writer.copy(node)
        if node in annotation.layer_of and node not in outputs and annotation.is_quantized(node, in_float):
            writer.round(node)
    return writer.finish()


class _Writer:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self._scheme = calibration, calibration.annotation.scheme
        network = calibration.annotation.network
        self._stored: dict[str, Tensor] = dict(network.named_parameters()) | dict(network.named_buffers())
        self._graph = Graph()
        self._copies: dict[Node, Node] = {}
        self._integers: dict[Node, Node] = {}
        self._halves: dict[Node, Node] = {}

    def copy(self, node: Node) -> None:
        self._copies[node] = self._graph.node_copy(node, self._read)

    def copy_in_half(self, node: Node) -> None:
        """Between casts, since a quantize operator of opset 17 takes only FP32."""

        def read(one: Node) -> Node:
            return self._halves.get(one) or self._graph.call_function(aten.to.dtype, (self._read(one), torch.float16))

        self._halves[node] = self._graph.node_copy(node, read)
        self._copies[node] = self._graph.call_function(aten.to.dtype, (self._halves[node], torch.float32))

    def activates_half(self, node: Node) -> bool:
        return node.target in ACTIVATIONS and source_of(node) in self._halves

    def copy_integer_conv(self, node: Node) -> None:
        weights = self._calibration.weights[node]
        weight = self._per_channel(weights.values, weights.scales, torch.int8, self._scheme.stores_weights)
        if self._scheme.stores_biases:
            scales = weights.scales * self._calibration.params[source_of(node)].scale
            bias = self._per_channel(weights.bias, scales, torch.int32, as_integers=True)
        else:
            bias = self._store(weights.bias)
        self.copy(node)
        copy = self._copies[node]
        copy.args = (copy.args[0], weight, bias, *copy.args[3:])

    def copy_integer_output(self, node: Node) -> None:
        """The move to channels last costs nothing only where the converter sees that it undoes its own."""
        if self._scheme.outputs == "integers":
            self._copies[node] = self._graph.node_copy(node, self._integers.__getitem__)
        else:
            self._copies[node] = self._graph.node_copy(node, self._copies.__getitem__)
            self.round(node)

    def round(self, node: Node) -> None:
        annotation = self._calibration.annotation
        if node is annotation.frame and annotation.takes_uint8 and not self._scheme.signed:
            self._integers[node] = self._copies[source_of(node)]
        else:
            self._integers[node] = self._call(operators.quantize_per_tensor, self._copies[node], *self._params_of(node))

    def finish(self) -> GraphModule:
        network = GraphModule(self._stored, self._graph)
        self._graph.eliminate_dead_code()
        network.recompile()
        return network

    def _read(self, node: Node) -> Node:
        """Each reader gets a dequantization of its own, as converters expect."""
        if node in self._integers:
            return self._call(operators.dequantize_per_tensor, self._integers[node], *self._params_of(node))
        return self._copies[node]

    def _params_of(self, node: Node) -> tuple[Any, ...]:
        params = self._calibration.params[node]
        return params.scale, params.zero_point, *params.limits, torch.int8 if self._scheme.signed else torch.uint8

    def _per_channel(self, values: Tensor, scales: Tensor, dtype: torch.dtype, as_integers: bool) -> Node:
        limit = torch.iinfo(dtype).max
        params = self._store(scales), self._store(torch.zeros(len(scales), dtype=dtype)), 0, -limit, limit, dtype
        if as_integers:
            integers = self._store((values.double() / scales.view(-1, *[1] * (values.ndim - 1))).round().to(dtype))
        else:
            integers = self._call(operators.quantize_per_channel, self._store(values), *params)
        return self._call(operators.dequantize_per_channel, integers, *params)

    def _call(self, operator: Any, *arguments: Any) -> Node:
        return self._graph.call_function(operator.default, arguments)

    def _store(self, tensor: Tensor) -> Node:
        name = f"quantized_{len(self._stored)}"
        self._stored[name] = tensor
        return self._graph.get_attr(name)

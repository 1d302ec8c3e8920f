"""Which tensors of a graph are quantized, and which layers must be kept in float to spare each of them that."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from torch import Tensor
from torch.fx import GraphModule, Node

from pconv_edge.artifacts.head import Head
from pconv_edge.export.formats.scheme import Scheme
from pconv_edge.export.graph.cost import multiply_adds
from pconv_edge.export.graph.nodes import (
    ACTIVATIONS,
    aten,
    calls,
    location_of,
    outputs_of,
    rebuilding,
    shape_of,
    source_of,
)

# These only move or pick values, so their results keep the scale and zero point of their inputs.
DATA_MOVERS = {
    aten.cat.default,
    aten.slice.Tensor,
    aten.pad.default,
    aten.max_pool2d.default,
    aten.upsample_nearest2d.vec,
    aten.permute.default,
    aten.transpose.int,
    aten.reshape.default,
    aten.view.default,
}
# What every engine computes in integers. Any other operator stays in float, between its integer neighbours.
INTEGER_OPERATORS = {aten.conv2d.default, aten.add.Tensor, aten.mul.Tensor, *ACTIVATIONS}


@dataclass(frozen=True)
class Annotation:
    network: GraphModule
    scheme: Scheme
    head: Head
    frame: Node  # the input as floats
    layer_of: dict[Node, str]  # every computed tensor in order. A layer is a convolution and what follows it
    quantized_for: dict[Node, frozenset[str]]  # a tensor is quantized while any of these layers is an integer one
    always_float: frozenset[str]
    movers: frozenset[Node]  # see DATA_MOVERS

    @classmethod
    def of(cls, network: GraphModule, scheme: Scheme, head: Head) -> "Annotation":
        """Also spells out the graph's activations as the engine will compute them."""
        _spell_out(network, scheme)
        frame = calls(network, aten.to.dtype)[0]
        layer_of = {frame: ""}
        for node in network.graph.nodes:
            if node.op == "call_function" and (inputs := [one for one in node.all_input_nodes if one in layer_of]):
                is_conv = node.target is aten.conv2d.default
                layer_of[node] = _layer_name(node) if is_conv else layer_of[max(inputs)]

        floats = {node for node in layer_of if is_float_tensor(node)}
        movers = {node for node in floats if node.target in DATA_MOVERS and floats.issuperset(node.all_input_nodes)}
        before_convs: set[Node] = set()  # what follows the last ones is a head's own decoding
        for node in reversed(layer_of):
            if node.target is aten.conv2d.default or before_convs & node.users.keys():
                before_convs.add(node)

        def takes_integers(node: Node) -> bool:
            if scheme.fused:
                return node.target is aten.conv2d.default
            if scheme.complete or node in movers:
                return node in floats and node is not frame
            is_arithmetic = node.target in (aten.add.Tensor, aten.mul.Tensor)
            reads_constants = is_arithmetic and not all(isinstance(one, Node) and one in floats for one in node.args)
            return node.target in INTEGER_OPERATORS and node in before_convs and not reads_constants

        quantized_for: dict[Node, frozenset[str]] = {}
        for node in reversed(layer_of):
            layers: set[str] = set()
            for reader in node.users.keys() & layer_of.keys():
                if reader in movers:
                    layers |= quantized_for[reader]
                elif takes_integers(reader):
                    layers.add(layer_of[reader])
            if not scheme.fused and takes_integers(node) and (scheme.complete or node not in movers):
                layers.add(layer_of[node])
            quantized_for[node] = frozenset(layers if node in floats else ())
        annotation = cls(network, scheme, head, frame, layer_of, quantized_for, frozenset(), frozenset(movers))
        return replace(annotation, always_float=frozenset(_layers_always_in_float(annotation, before_convs)))

    @property
    def takes_uint8(self) -> bool:
        """Otherwise the frame comes as floats from 0 to 1."""
        return not source_of(self.frame).meta["val"].is_floating_point()

    @property
    def convs(self) -> list[Node]:
        """Those whose weights are stored, and so can be quantized."""
        return [node for node in self.layer_of if _has_stored_weights(node)]

    @property
    def outputs(self) -> list[Node]:
        return outputs_of(self.network)

    @property
    def class_logits(self) -> list[Node]:
        """Of each level, before their move to channels last."""
        return [source_of(level.scores) for level in self.head.by_level(self.outputs)]

    def is_quantized(self, node: Node, in_float: Collection[str]) -> bool:
        return bool(self.quantized_for[node].difference(in_float))

    def integer_share(self, in_float: Collection[str]) -> float:
        """Of all multiply-adds."""
        work = {node: multiply_adds(node) for node in self.layer_of}
        integer = [node for node in self.convs if self.layer_of[node] not in in_float]
        return 1.0 if self.scheme.complete else sum(work[node] for node in integer) / sum(work.values())


def _layers_always_in_float(annotation: Annotation, before_convs: set[Node]) -> Iterator[str]:
    layer_of, quantized_for = annotation.layer_of, annotation.quantized_for
    convs = calls(annotation.network, aten.conv2d.default)
    if not annotation.scheme.rounds_frame:
        yield from quantized_for[annotation.frame]
    # Such as a mask's product, where --skip-pass left that in the graph.
    yield from (layer_of[conv] for conv in convs if conv in layer_of and not _has_stored_weights(conv))
    if annotation.scheme.complete:  # it has no float to fall back on
        return
    if annotation.head.decoded:  # 8 bits are too few for the box of a target of a few pixels
        yield from (layer_of[level.boxes] for level in annotation.head.by_level(annotation.outputs))
    # A spatial gate, as in CBAM, convolves the channels' mean and maximum. That is next to no work, and in integers
    # OpenVINO gives it several times the error that rounding explains.
    yield from (layer_of[one] for one in convs if layer_of.get(source_of(one)) and shape_of(source_of(one))[1] <= 2)
    # A head that goes on after its last convolutions may have its boxes and its scores in one map, at one scale.
    unrounded = {one for one in map(source_of, annotation.outputs) if not quantized_for[one]}
    for node in reversed(layer_of):
        if (unrounded - before_convs) & node.users.keys():
            unrounded.add(node)
            yield from quantized_for[node]


def is_float_tensor(node: Node) -> bool:
    """Other operators give several results at once, indices or truth values."""
    value = node.meta.get("val")
    return isinstance(value, Tensor) and value.is_floating_point()


def is_attention(node: Node) -> bool:
    """Little work, for which engines have no fast integer kernels."""
    is_scaling = node.target is aten.mul.Tensor and len(node.all_input_nodes) == 1
    return is_scaling or node.target in (aten.matmul.default, aten.softmax.int)


def _has_stored_weights(node: Node) -> bool:
    return node.target is aten.conv2d.default and all(one.op == "get_attr" for one in node.all_input_nodes[1:])


def _layer_name(conv: Node) -> str:
    return re.sub(r"\.(bn|conv)$", "", location_of(conv)) or "input"


def _spell_out(network: GraphModule, scheme: Scheme) -> None:
    for node in [] if scheme.fused else calls(network, aten.silu.default):
        with rebuilding(network, node) as builder:
            gate = builder.call(aten.sigmoid.default, source_of(node))
            builder.replace(builder.call(aten.mul.Tensor, source_of(node), gate))
    network.recompile()

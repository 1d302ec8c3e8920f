"""Compute YOLO's attention with channels last.

As written, one 1×1 convolution gives queries, keys and values for all heads, which are then sliced apart and
transposed. Giving each its own filters, with the scale folded into the queries', leaves
softmax(Q·Kᵀ)·V on pixels × channels matrices. That is how TFLite stores a feature map already.
"""

from dataclasses import dataclass, replace

from torch.fx import GraphModule, Node

from pconv_edge.export.graph.conv import Conv
from pconv_edge.export.graph.nodes import Builder, arguments, aten, calls, rebuilding, shape_of, source_of
from pconv_edge.export.passes.options import PassOptions

RESHAPES = (aten.view.default, aten.reshape.default)


@dataclass(frozen=True)
class _Attention:
    packed: Conv
    heads: int
    scale: float
    queries: range  # channels within a head
    keys: range
    values: range
    output: Node  # the weighted values as a feature map
    value_maps: list[Node]  # the values as a feature map, for the position encoding


def unpack_attention(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    unpacked = 0
    for softmax in calls(network, aten.softmax.int):
        if attention := _match(network, softmax):
            _rewrite(network, attention)
            unpacked += 1
    return (
        unpacked,
        "computed each attention head with channels last" if unpacked else "there is no attention of YOLO's kind",
    )


def _match(network: GraphModule, softmax: Node) -> _Attention | None:
    """view(v @ softmax((q · scale)ᵀ @ k)ᵀ), where q, k and v are slices of one view of a 1×1 convolution."""
    scores, weights = source_of(softmax), _only_user(softmax)
    if not (scores.target is aten.matmul.default and arguments(softmax)["dim"] in (-1, 3) and _is_transpose(weights)):
        return None
    weighted = _only_user(weights)
    output = _only_user(weighted)
    if weighted.target is not aten.matmul.default or weighted.args[1] is not weights or output.target not in RESHAPES:
        return None
    turned, keys, values = source_of(scores), scores.all_input_nodes[-1], source_of(weighted)
    scaled = source_of(turned)
    if not (_is_transpose(turned) and scaled.target is aten.mul.Tensor and isinstance(scaled.args[1], float)):
        return None
    slices, view = (source_of(scaled), keys, values), source_of(values)
    if not all(s.target is aten.slice.Tensor and s.args[:2] == (view, 2) and len(s.args) == 4 for s in slices):
        return None
    packed = Conv.of(network, source_of(view)) if view.target in RESHAPES else None
    if not (packed and packed.is_pointwise and shape_of(view)[::3] == (1, packed.size[0] * packed.size[1])):
        return None
    if shape_of(output)[2:] != packed.size:
        return None
    q, k, v = (range(arguments(s)["start"], arguments(s)["end"]) for s in slices)
    value_maps = [user for user in values.users if user.target in RESHAPES and shape_of(user) == shape_of(output)]
    return _Attention(packed, shape_of(view)[1], scaled.args[1], q, k, v, output, value_maps)


def _only_user(node: Node) -> Node:
    return next(iter(node.users)) if len(node.users) == 1 else node


def _is_transpose(node: Node) -> bool:
    return node.target is aten.transpose.int and set(node.args[1:]) in ({-2, -1}, {2, 3})


def _rewrite(network: GraphModule, attention: _Attention) -> None:
    packed, (height, width) = attention.packed, attention.packed.size

    def feature_map(builder: Builder, head: int, channels: range, scale: float = 1) -> Node:
        filters = [head * len(packed.weight) // attention.heads + channel for channel in channels]
        return replace(packed, weight=packed.weight[filters] * scale, bias=packed.bias[filters] * scale).build(builder)

    def as_matrices(builder: Builder, maps: list[Node]) -> Node:
        """HeadChoice × pixel × channel."""
        channels_last = [builder.call(aten.permute.default, one, [0, 2, 3, 1]) for one in maps]
        matrices = [builder.call(aten.reshape.default, one, [1, height * width, -1]) for one in channels_last]
        return builder.concat(matrices, 0)

    with rebuilding(network, min([attention.output, *attention.value_maps])) as builder:
        heads = range(attention.heads)
        queries = as_matrices(builder, [feature_map(builder, h, attention.queries, attention.scale) for h in heads])
        keys = as_matrices(builder, [feature_map(builder, h, attention.keys) for h in heads])
        values = [feature_map(builder, h, attention.values) for h in heads]
        scores = builder.call(aten.matmul.default, queries, builder.call(aten.transpose.int, keys, 1, 2))
        weights = builder.call(aten.softmax.int, scores, -1)
        weighted = builder.call(aten.matmul.default, weights, as_matrices(builder, values))
        by_pixel = builder.call(aten.transpose.int, weighted, 0, 1)  # the one transpose that moves data
        channels_last = builder.call(aten.reshape.default, by_pixel, [1, height, width, -1])
        output = builder.call(aten.permute.default, channels_last, [0, 3, 1, 2])
        all_values = builder.concat(values)
    for value_map in attention.value_maps:
        builder.replace(all_values, value_map)
    builder.replace(output, attention.output)

"""Follow each channel through the graph, to learn which channels can only be removed together."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor
from torch.fx import GraphModule, Node

from pconv_edge.export.graph.conv import zero_padding
from pconv_edge.export.graph.nodes import ACTIVATIONS, arguments, aten, channel_parts, shape_of, source_of
from pconv_edge.export.slimming.student import has_own_weights, is_dense, is_depthwise

Ids = NDArray[np.intp]

RESAMPLERS = (aten.max_pool2d.default, aten.upsample_nearest2d.vec)


@dataclass(frozen=True)
class Channels:
    """Channels with one id meet in a sum, or are the same channel further on."""

    ids: dict[Node, Ids]  # of each feature map's channels
    groups: list[Ids]  # those that may be removed, by the convolutions that make them
    count: int

    @classmethod
    def of(cls, network: GraphModule) -> "Channels":
        numbers, same, pinned = count(), DisjointSet(), set[int]()
        ids: dict[Node, list[int]] = {}
        for node in network.graph.nodes:
            inputs = node.all_input_nodes[:1] if has_own_weights(node) else node.all_input_nodes
            sources = [ids[one] for one in inputs if one in ids]
            if channel_parts(node):
                ids[node] = [number for part in channel_parts(node) for number in ids[part]]
            elif _keeps_channels_apart(node) and sources:
                ids[node] = sources[0]
                for other in sources[1:]:
                    for pair in zip(ids[node], other, strict=True):
                        same.merge(*pair)
            else:
                if _is_feature_map(node):
                    ids[node] = [next(numbers) for _ in range(shape_of(node)[1])]
                    for number in ids[node]:
                        same.add(number)
                if not is_dense(node):  # what it does with channels is unknown, as in attention, so they all stay
                    pinned.update(*sources, ids.get(node, []))

        roots = {node: np.array([same[number] for number in own], np.intp) for node, own in ids.items()}
        makers: dict[int, list[Node]] = {}
        for conv in filter(is_dense, roots):
            for root in roots[conv].tolist():
                makers.setdefault(root, []).append(conv)
        groups: dict[tuple[Node, ...], list[int]] = {}
        for root in sorted(makers.keys() - {same[number] for number in pinned}):
            groups.setdefault(tuple(makers[root]), []).append(root)
        return cls(roots, [np.array(group, np.intp) for group in groups.values()], next(numbers))


def _is_feature_map(node: Node) -> bool:
    value = node.meta.get("val")
    return isinstance(value, Tensor) and value.ndim == 4


def _keeps_channels_apart(node: Node) -> bool:
    """Whether each channel of its result depends only on the same channel of its inputs."""
    if not (node.op == "call_function" and _is_feature_map(node)):
        return False
    if node.target is aten.add.Tensor:
        return all(shape_of(one) == shape_of(node) for one in node.all_input_nodes)
    if node.target in (aten.slice.Tensor, aten.cat.default):
        return arguments(node)["dim"] in (2, 3) and _is_feature_map(source_of(node))
    return node.target in ACTIVATIONS or node.target in RESAMPLERS or bool(zero_padding(node)) or is_depthwise(node)

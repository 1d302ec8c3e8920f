"""The scale and zero point of each quantized tensor.

Targets are the outliers of every activation, so nothing that was seen is clipped for being rare. A range is cut
only where the values beyond the cut all mean the same.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.fx import Node

from pconv_edge.export.formats.scheme import Scheme
from pconv_edge.export.graph.nodes import aten
from pconv_edge.export.quantization.annotation import Annotation

Range = tuple[float, float]

# From here down an activation gives zero; SiLU to within 0.007.
FLOORS: dict[object, float] = {
    aten.silu.default: -7.0,
    aten.hardswish.default: -3.0,
    aten.relu.default: 0.0,
    aten.relu6.default: 0.0,
}
LOGIT_RANGE = (-8.0, 4.0)  # scores from 0.0003, which is below any threshold, to at least 0.98


@dataclass(frozen=True)
class QuantParams:
    scale: float
    zero_point: int
    limits: tuple[int, int]

    @classmethod
    def covering(cls, low: float, high: float, scheme: Scheme) -> "QuantParams":
        first, last = scheme.limits
        low, high = min(low, 0), max(high, 1e-3)  # padding needs an exact zero, and a dead tensor a scale
        if scheme.symmetric:
            return cls(max(-low, high) / last, 0, scheme.limits)
        scale = (high - low) / (last - first)
        return cls(scale, first + round(-low / scale), scheme.limits)

    def round(self, values: Tensor) -> Tensor:
        first, last = self.limits
        return torch.round(values / self.scale).clamp_(first - self.zero_point, last - self.zero_point).mul_(self.scale)


def choose_params(annotation: Annotation, seen: Mapping[Node, Range]) -> dict[Node, QuantParams]:
    """`seen` has the lowest and highest value of each tensor that is computed and not merely moved."""
    scheme = annotation.scheme
    ranges = {node: (max(low, floor_of(annotation, node)), high) for node, (low, high) in seen.items()}
    ranges[annotation.frame] = (0, 255 if annotation.takes_uint8 else 1)
    for logits in annotation.class_logits:
        ranges[logits] = LOGIT_RANGE[0], max(LOGIT_RANGE[1], seen.get(logits, LOGIT_RANGE)[1])

    params: dict[Node, QuantParams] = {}
    for group in _sharing_params(annotation):
        lows, highs = zip(*(ranges[node] for node in group if node in ranges), strict=True)
        shared = QuantParams.covering(min(lows), max(highs), scheme)
        if not scheme.symmetric and any(node.target in (aten.sigmoid.default, aten.softmax.int) for node in group):
            shared = QuantParams(1 / 256, scheme.limits[0], scheme.limits)  # TFLite takes no other
        params |= dict.fromkeys(group, shared)
    return params


def floor_of(annotation: Annotation, node: Node) -> float:
    """The value below which a tensor's readers tell no difference."""
    if node in annotation.class_logits:
        return LOGIT_RANGE[0]
    gates = {user for user in node.users if user.target is aten.sigmoid.default}
    products = {user for gate in gates for user in gate.users if user.target is aten.mul.Tensor}
    if products and node.users.keys() == gates | products:
        return FLOORS[aten.silu.default]
    return min((FLOORS.get(user.target, -math.inf) for user in node.users), default=-math.inf)


def _sharing_params(annotation: Annotation) -> set[frozenset[Node]]:
    """Engines concatenate integers without converting them only if all parts have the same scale and zero point."""
    group_of = {node: frozenset([node]) for node in annotation.layer_of}
    for node in annotation.layer_of:
        if node in annotation.movers:
            joined = group_of[node].union(*(group_of[source] for source in node.all_input_nodes))
            group_of |= dict.fromkeys(joined, joined)
    return {group for group in group_of.values() if any(annotation.quantized_for[node] for node in group)}

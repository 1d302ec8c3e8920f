"""What an operator costs a CPU engine. Time falls much more slowly than the multiply-adds do."""

from math import prod
from typing import NamedTuple

from torch.fx import Node

from pconv_edge.export.graph.cost import multiply_adds
from pconv_edge.export.graph.nodes import ACTIVATIONS, arguments, aten, shape_of


class Work(NamedTuple):
    multiply_adds: float = 0
    depthwise_multiply_adds: float = 0
    convolved_values: float = 0  # each is written and activated
    other_values: float = 0
    operators: float = 0


# The time of one of each, in that of a multiply-add. scripts/speed/costs.py measures them; see docs/slimming.md.
COSTS = Work(1, 2, 30, 12, 340_000)


def work_of(node: Node) -> Work:
    if node.op != "call_function" or node.target in ACTIVATIONS or not hasattr(node.meta.get("val"), "shape"):
        return Work()
    values, products = prod(shape_of(node)), multiply_adds(node)
    if node.target is aten.conv2d.default and 1 < arguments(node)["groups"] == shape_of(node)[1]:
        return Work(depthwise_multiply_adds=products, convolved_values=values, operators=1)
    return Work(products, convolved_values=values, operators=1) if products else Work(other_values=values, operators=1)


def time_of(node: Node) -> Work:
    """Of each part of its work."""
    return Work(*(count * cost for count, cost in zip(work_of(node), COSTS, strict=True)))

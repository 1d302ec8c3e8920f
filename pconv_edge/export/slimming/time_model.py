"""An estimate of the time that a CPU engine takes for a graph, with or without some cuts.

Time falls much more slowly than the multiply-adds do, so each operator also pays for the values that it writes and
for being started. The unit is the time of one multiply-add of a dense convolution.
"""

from math import prod

from torch.fx import Node

from pconv_edge.export.graph.cost import multiply_adds
from pconv_edge.export.graph.nodes import ACTIVATIONS, outputs_of, shape_of, source_of
from pconv_edge.export.slimming.channels import Channels
from pconv_edge.export.slimming.cuts import Cuts
from pconv_edge.export.slimming.student import Student, is_dense, is_depthwise

PER_DEPTHWISE_MULTIPLY_ADD = 6
PER_CONVOLVED_VALUE = 50  # with its activation
PER_OTHER_VALUE = 20
PER_OPERATOR = 300_000
BOX_BRANCH_SHARE = 0.1  # a sparse head runs it only around the targets, but in NumPy


class TimeModel:
    def __init__(self, student: Student, channels: Channels) -> None:
        self._channels = channels
        self._nodes = [node for node in student.network.graph.nodes if node.op == "call_function"]
        self._outputs = outputs_of(student.network)
        levels = student.head.by_level(self._outputs)
        self._for_scores = self._needed([level.scores for level in levels], Cuts())
        self._dense = set(filter(is_dense, self._nodes))
        self._costs = {node: _full_costs(node) for node in self._nodes if node.users}

    def time(self, cuts: Cuts) -> float:
        kept, ids = cuts.kept_channels(self._channels), self._channels.ids
        needed, total = self._needed(self._outputs, cuts), 0.0
        left: dict[Node, float] = {}  # the share of each feature map's channels
        for node in self._nodes:
            if node not in needed:
                continue
            left[node] = float(kept[ids[node]].mean()) if node in ids else 1.0
            if node not in cuts.branches:
                arithmetic, writing, start = self._costs[node]
                arithmetic *= left[source_of(node)] if node in self._dense else 1
                share = 1 if node in self._for_scores else BOX_BRANCH_SHARE
                total += share * ((arithmetic + writing) * left[node] + start)
        return total

    def _needed(self, outputs: list[Node], cuts: Cuts) -> set[Node]:
        needed = set(outputs)
        for node in reversed(self._nodes):
            if node in needed:
                needed.update(cuts.inputs_of(node))
        return needed


def _full_costs(node: Node) -> tuple[float, float, float]:
    """Of its arithmetic, of writing its result, and of starting it."""
    if node.target in ACTIVATIONS or not hasattr(node.meta.get("val"), "shape"):
        return 0, 0, 0
    values, work = prod(shape_of(node)), multiply_adds(node)
    if is_depthwise(node):
        work *= PER_DEPTHWISE_MULTIPLY_ADD
    return work, values * (PER_CONVOLVED_VALUE if work else PER_OTHER_VALUE), PER_OPERATOR

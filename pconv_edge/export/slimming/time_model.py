"""An estimate of the time that a CPU engine takes for a graph, with or without some cuts."""

from torch.fx import Node

from pconv_edge.export.graph.engine_time import time_of
from pconv_edge.export.graph.nodes import outputs_of, source_of
from pconv_edge.export.slimming.channels import Channels
from pconv_edge.export.slimming.cuts import Cuts
from pconv_edge.export.slimming.student import Student, is_dense

BOX_BRANCH_SHARE = 0.1  # a sparse head runs it only around the targets, but in NumPy


class TimeModel:
    def __init__(self, student: Student, channels: Channels) -> None:
        self._channels = channels
        self._nodes = [node for node in student.network.graph.nodes if node.op == "call_function"]
        self._outputs = outputs_of(student.network)
        levels = student.head.by_level(self._outputs)
        self._for_scores = self._needed([level.scores for level in levels], Cuts())
        self._dense = set(filter(is_dense, self._nodes))
        self._costs = {node: time_of(node) for node in self._nodes if node.users}

    def time(self, cuts: Cuts) -> float:
        kept, ids = cuts.kept_channels(self._channels), self._channels.ids
        needed, total = self._needed(self._outputs, cuts), 0.0
        left: dict[Node, float] = {}  # the share of each feature map's channels
        for node in self._nodes:
            if node not in needed:
                continue
            left[node] = float(kept[ids[node]].mean()) if node in ids else 1.0
            if node not in cuts.branches:
                full = self._costs[node]
                arithmetic = full.multiply_adds * (left[source_of(node)] if node in self._dense else 1)
                rest = full.depthwise_multiply_adds + full.convolved_values + full.other_values
                share = 1 if node in self._for_scores else BOX_BRANCH_SHARE
                total += share * ((arithmetic + rest) * left[node] + full.operators)
        return total

    def _needed(self, outputs: list[Node], cuts: Cuts) -> set[Node]:
        needed = set(outputs)
        for node in reversed(self._nodes):
            if node in needed:
                needed.update(cuts.inputs_of(node))
        return needed

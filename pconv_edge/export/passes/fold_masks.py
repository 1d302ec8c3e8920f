"""conv(x, W ⊙ M) → conv(x, W'), where W' = W ⊙ M is computed once.

An author's own layer may spell that otherwise, as in W ⊙ (float(M) + ε). So whatever the stored tensors alone
determine is computed here.
"""

from typing import Any

import torch
from torch.fx import GraphModule, Node, map_arg

from pconv_edge.export.graph.nodes import arguments, aten, calls, constant, rebuilding
from pconv_edge.export.passes.options import PassOptions


def fold_masks(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    known: dict[Node, Any] = {}
    for node in network.graph.nodes:
        if node.op == "get_attr":
            known[node] = constant(network, node)
        elif _is_pure(node) and all(source in known for source in node.all_input_nodes):
            known[node] = node.target(*map_arg(node.args, known.get), **map_arg(node.kwargs, known.get))

    weights = {arguments(conv)["weight"] for conv in calls(network, aten.conv2d.default)}
    folded = 0
    for node, value in reversed(known.items()):
        if node.op == "get_attr":
            continue
        if not node.users:
            network.graph.erase_node(node)
        elif isinstance(value, torch.Tensor) and value.dtype == torch.float32:
            folded += node in weights
            with rebuilding(network, node) as builder:
                builder.replace(builder.store(value))
    return folded, "multiplied each mask into its weights" if folded else "no convolution has a mask"


def _is_pure(node: Node) -> bool:
    operator = node.target
    if not isinstance(operator, torch._ops.OpOverload):
        return False
    return torch.Tag.nondeterministic_seeded not in operator.tags

"""conv(x, W ⊙ M) → conv(x, W'), where W' = W ⊙ M is computed once.

An author's own layer may spell that otherwise, as in W ⊙ (float(M) + ε). So whatever the stored tensors alone
determine is computed here.
"""

from typing import Any

import torch
from torch.fx import GraphModule, Node, map_arg

from pconv_edge.export.graph.nodes import arguments, aten, calls, constant, rebuilding, shape_of
from pconv_edge.export.passes.options import PassOptions

TEMPLATE_ARGUMENTS = {
    **dict.fromkeys((aten.new_full, aten.new_ones, aten.new_zeros, aten.full_like, aten.ones_like, aten.zeros_like), 0),
    **dict.fromkeys((aten.type_as, aten.expand_as, aten.view_as), 1),
}


def fold_masks(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    known: dict[Node, Any] = {}
    for node in network.graph.nodes:
        if node.op == "get_attr":
            known[node] = constant(network, node)
        elif _is_pure(node):
            given = _template(node) | {source: known[source] for source in node.all_input_nodes if source in known}
            if len(given) == len(node.all_input_nodes):
                known[node] = node.target(*map_arg(node.args, given.get), **map_arg(node.kwargs, given.get))

    weights = {arguments(conv)["weight"] for conv in calls(network, aten.conv2d.default)}
    folded = 0
    for node, value in reversed(known.items()):
        if node.op == "get_attr":
            continue
        if not node.users:
            network.graph.erase_node(node)
        elif isinstance(value, int | float):  # read with `item`, as a head does with its strides
            for user in list(node.users):
                _write_in(user, node, value)
            network.graph.erase_node(node)
        elif isinstance(value, torch.Tensor) and value.dtype == torch.float32:
            folded += node in weights
            with rebuilding(network, node) as builder:
                builder.replace(builder.store(value))
    return folded, "multiplied each mask into its weights" if folded else "no convolution has a mask"


def _template(node: Node) -> dict[Node, Any]:
    """A stand-in for an input that gives the operator only a shape or a type."""
    operator: Any = node.target
    index = TEMPLATE_ARGUMENTS.get(operator.overloadpacket)
    if index is None or node.args.count(template := node.args[index]) > 1:
        return {}
    assert isinstance(template, Node)
    return {template: torch.zeros(shape_of(template), dtype=template.meta["val"].dtype)}


def _write_in(user: Node, node: Node, number: float) -> None:
    user.args, user.kwargs = map_arg((user.args, user.kwargs), lambda one: number if one is node else one)


def _is_pure(node: Node) -> bool:
    operator = node.target
    if not isinstance(operator, torch._ops.OpOverload):
        return False
    return torch.Tag.nondeterministic_seeded not in operator.tags

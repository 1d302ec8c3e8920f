"""Reading and editing a captured graph: what all passes share."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor
from torch.export import ExportedProgram
from torch.fx import Graph, GraphModule, Node, map_arg

aten = torch.ops.aten

# Operators that treat every element alike and on its own, so they commute with slicing and concatenation.
ACTIVATIONS = {
    getattr(aten, name).default
    for name in ("silu", "relu", "relu6", "leaky_relu", "hardtanh", "hardswish", "mish", "gelu", "elu", "sigmoid")
}


def editable(program: ExportedProgram) -> GraphModule:
    return program.module(check_guards=False)


def calls(network: GraphModule, *operators: object) -> list[Node]:
    return [node for node in network.graph.nodes if node.op == "call_function" and node.target in operators]


def arguments(node: Node) -> dict[str, Any]:
    """An operator's arguments by name, with the defaults filled in."""
    schema = node.target._schema.arguments  # type: ignore[union-attr]
    given = dict(zip((argument.name for argument in schema), node.args, strict=False)) | dict(node.kwargs)
    return {argument.name: given.get(argument.name, argument.default_value) for argument in schema}


def source_of(node: Node) -> Node:
    return node.all_input_nodes[0]


def shape_of(node: Node) -> tuple[int, ...]:
    return tuple(node.meta["val"].shape)


def location_of(node: Node) -> str:
    """The module of the checkpoint that a node came from, such as "16.cv2.bn"."""
    paths = [str(path) for path, _ in node.meta.get("nn_module_stack", {}).values()] or [""]
    return re.sub(r"^(network\.)?(model\.)*", "", paths[-1])


def outputs_of(network: GraphModule) -> list[Node]:
    return network.graph.output_node().all_input_nodes


def ending_in(network: GraphModule, outputs: list[Node]) -> GraphModule:
    """A copy with these outputs, and without any node that they do not need."""
    graph, copies = Graph(), dict[Node, Node]()
    graph.graph_copy(network.graph, copies)
    graph.output(tuple(copies[output] for output in outputs))
    graph.eliminate_dead_code()
    return GraphModule(network, graph)


def channel_parts(node: Node) -> list[Node]:
    """What a concatenation of feature maps along their channels joins; nothing for any other node."""
    if node.target is aten.cat.default and len(shape_of(node)) == 4 and arguments(node)["dim"] in (1, -3):
        return list(arguments(node)["tensors"])
    return []


def channel_range(node: Node) -> range:
    """The channels that a slice of a feature map takes; none for any other node."""
    if node.target is aten.slice.Tensor and len(shape_of(node)) == 4 and (given := arguments(node))["dim"] in (1, -3):
        return range(shape_of(source_of(node))[1])[given["start"] : given["end"] : given["step"]]
    return range(0)


def constant(network: GraphModule, value: object) -> Tensor | None:
    """The stored tensor that a node stands for, if it stands for one."""
    if isinstance(value, Node) and value.op == "get_attr":
        tensor: Tensor = attrgetter(str(value.target))(network)
        return tensor.detach()
    return None


class Builder:
    """Adds nodes that know their shapes, and count as part of the node that they are made for."""

    def __init__(self, network: GraphModule, old: Node) -> None:
        self._network = network
        self._old = old

    def store(self, tensor: Tensor) -> Node:
        """Passes never edit a stored tensor in place, as several layers may share it."""
        taken = self._network._buffers
        name = next(name for number in count(len(taken)) if (name := f"stored_{number}") not in taken)
        self._network.register_buffer(name, tensor.to(torch.float32).contiguous())
        node = self._network.graph.get_attr(name)
        node.meta["val"] = torch.empty(tensor.shape, device="meta")
        return node

    def call(self, operator: Any, *args: Any, **kwargs: Any) -> Node:
        node = self._network.graph.call_function(operator, args, kwargs)
        node.meta["val"] = operator(*map_arg(args, lambda arg: torch.empty(shape_of(arg), device="meta")), **kwargs)
        node.meta["nn_module_stack"] = self._old.meta.get("nn_module_stack", {})
        return node

    def repeat(self, like: Node, source: Node) -> Node:
        """The same one-input operation as `like`, on another input."""
        return self.call(like.target, source, *like.args[1:], **like.kwargs)

    def slice(self, source: Node, dim: int, start: int, end: int) -> Node:
        return (
            source
            if (start, end) == (0, shape_of(source)[dim])
            else self.call(aten.slice.Tensor, source, dim, start, end)
        )

    def concat(self, parts: Sequence[Node], dim: int = 1) -> Node:
        return parts[0] if len(parts) == 1 else self.call(aten.cat.default, list(parts), dim)

    def replace(self, new: Node, old: Node | None = None) -> None:
        old = old or self._old
        assert shape_of(new) == shape_of(old), f"{old.name} would change its shape"
        old.replace_all_uses_with(new)
        self._network.graph.erase_node(old)


@contextmanager
def rebuilding(network: GraphModule, old: Node) -> Iterator[Builder]:
    with network.graph.inserting_before(old):
        yield Builder(network, old)

"""Rid a captured graph of operators that write in place. Passes move and share tensors, which is exact only then."""

from typing import Any

import torch
from torch import Tensor
from torch.export import ExportedProgram
from torch.fx import Node

from pconv_edge.export.graph.nodes import ACTIVATIONS, aten

# Their results share memory with nothing else.
FRESH = {aten.conv2d.default, aten.batch_norm.default, aten.group_norm.default, aten.add.Tensor, *ACTIVATIONS}
IN_PLACE = {getattr(aten, f"{one.overloadpacket.__name__}_").default: one for one in ACTIVATIONS}


def functionalised(program: ExportedProgram) -> ExportedProgram:
    """Most graphs only activate in place, which is quickly undone. Torch's general way takes seconds."""
    for node in program.graph.nodes:
        if node.target in IN_PLACE and (source := node.args[0]).target in FRESH and len(source.users) == 1:
            node.target = IN_PLACE[node.target]
    if any(
        isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable
        for node in program.graph.nodes
    ):
        program = program.run_decompositions(
            {aten.slice_scatter.default: _with_slice, aten.select_scatter.default: _with_row, aten.copy.default: _copy}
        )
        for node in program.graph.nodes:
            _restore_usual_operator(node)
    # These checks would keep alive what nothing else reads, such as a head's own decoding.
    for node in program.graph.find_nodes(op="call_function", target=aten._assert_tensor_metadata.default):
        program.graph.erase_node(node)
    program.graph.eliminate_dead_code()
    program.graph_module.recompile()
    return program


def _with_slice(whole: Tensor, part: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Any:
    if step != 1:
        return NotImplemented
    length = whole.shape[dim]
    start, end, _ = slice(start, end).indices(length)
    parts = whole.narrow(dim, 0, start), part, whole.narrow(dim, end, length - end)
    return torch.cat([one for one in parts if one.shape[dim]], dim)


def _with_row(whole: Tensor, row: Tensor, dim: int, index: int) -> Any:
    index %= whole.shape[dim]
    return _with_slice(whole, row.unsqueeze(dim), dim, index, index + 1)


def _copy(old: Tensor, new: Tensor, non_blocking: bool = False) -> Tensor:
    return new.to(old.dtype).expand_as(old).clone()


def _restore_usual_operator(node: Node) -> None:
    """Functionalising spells these otherwise than the passes know them."""
    if node.target is aten._to_copy.default and "dtype" in node.kwargs:
        node.target, node.args, node.kwargs = aten.to.dtype, (node.args[0], node.kwargs["dtype"]), {}
    elif node.target is aten.view.default:
        node.target = aten.reshape.default
    elif node.target is aten._native_batch_norm_legit_no_training.default:
        *tensors, momentum, epsilon = node.args
        for result in list(node.users):
            result.target, result.args = aten.batch_norm.default, (*tensors, False, momentum, epsilon, False)

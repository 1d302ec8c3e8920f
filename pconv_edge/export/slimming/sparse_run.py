"""Run a network for training, with its boxes computed only at chosen grid cells.

The loss looks at boxes only where there is a target, yet the box branch can be most of a slim network's work.
"""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.func import functional_call
from torch.fx import Node
from torch.fx.node import map_aggregate

from pconv_edge.artifacts.head import LevelOutputs
from pconv_edge.export.graph.nodes import ending_in, outputs_of, source_of
from pconv_edge.export.passes.detach_boxes import box_branch_of
from pconv_edge.export.slimming.student import Student, weight_names


class SparseRun:
    def __init__(self, student: Student, device: torch.device) -> None:
        self._student = student
        stored = dict(student.network.named_buffers()) | dict(student.network.named_parameters())
        self.weights = {name: tensor.detach().to(device) for name, tensor in stored.items()}  # training replaces them
        self._branches: list[list[tuple[Node, bool]]] = []  # each convolution, and whether SiLU follows it
        outputs = []
        for level in student.head.by_level(outputs_of(student.network)):
            branch = box_branch_of(student.network, source_of(level.boxes))  # empty if it is no plain chain
            self._branches.append([(conv.made_from, silu) for conv, silu in branch if conv.made_from])
            outputs += [level.scores, branch[0][0].input if branch else source_of(level.boxes)]
        self._trunk = ending_in(student.network, outputs)
        for node in self._trunk.graph.nodes:  # capturing wrote the CPU into the operators that name a device
            node.args, node.kwargs = map_aggregate(
                (node.args, node.kwargs), lambda value: device if isinstance(value, torch.device) else value
            )
        self._trunk.recompile()
        self._in_trunk = [str(node.target) for node in self._trunk.graph.find_nodes(op="get_attr")]

    def levels(self, batch: Tensor) -> list[LevelOutputs[Tensor]]:
        """Each level's class logits, and what `boxes_at` needs."""
        own = {name: self.weights[name] for name in self._in_trunk}
        return self._student.head.by_level(functional_call(self._trunk, own, (batch,), tie_weights=False))

    def boxes_at(self, level: int, features: Tensor, cells: Tensor) -> Tensor:
        """`cells` has a row of frame, y and x for each."""
        layers = []
        for conv, silu in self._branches[level]:
            weight, bias = (self.weights[name] for name in weight_names(conv))
            layers.append((weight, bias, silu))
        reach = [sum(weight.shape[axis] // 2 for weight, _, _ in layers) for axis in (2, 3)]
        rows = (cells[:, 1, None] + torch.arange(-reach[0], reach[0] + 1, device=cells.device))[:, :, None]
        columns = (cells[:, 2, None] + torch.arange(-reach[1], reach[1] + 1, device=cells.device))[:, None, :]
        _, _, height, width = features.shape
        is_inside = ((rows >= 0) & (rows < height) & (columns >= 0) & (columns < width))[:, None]
        places = (cells[:, 0, None, None] * height + rows.clamp(0, height - 1)) * width + columns.clamp(0, width - 1)
        # index_select, since the gradient of plain indexing is summed in no fixed order.
        values = features.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, places.flatten())
        values = values.unflatten(0, places.shape).permute(0, 3, 1, 2)
        for weight, bias, silu in layers:
            values = F.conv2d(values * is_inside, weight, bias)
            values = F.silu(values) if silu else values
            top, left = weight.shape[2] // 2, weight.shape[3] // 2
            is_inside = is_inside[..., top : top + values.shape[2], left : left + values.shape[3]]
        return values.flatten(1)

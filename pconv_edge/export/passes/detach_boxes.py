"""Take the box branch out of the graph, to be run only around the grid cells that pass the threshold.

The graph then ends at each level's class logits and the features that the box branch reads. This changes the
artifact's outputs, so it runs after the other passes and hands back the branch.
"""

from torch.fx import GraphModule, Node

from pconv_edge.artifacts.head import Head
from pconv_edge.errors import InputError
from pconv_edge.export.graph.conv import Conv, convs
from pconv_edge.export.graph.cost import multiply_adds
from pconv_edge.export.graph.nodes import aten, outputs_of, rebuilding, shape_of, source_of
from pconv_edge.export.passes.options import HeadChoice, PassOptions
from pconv_edge.runtimes.box_branch import BoxLayer

LEAST_SAVING = 64e6  # multiply-adds; fewer take less time than handing over the features and gathering patches


def detach_boxes(network: GraphModule, head: Head, options: PassOptions) -> tuple[list[list[BoxLayer]], str]:
    """Each level's layers, or none if the head stays dense; and a sentence that says why."""
    if options.head is HeadChoice.dense:
        return [], "kept the dense head, as --head is dense"
    outputs = [level.boxes for level in head.by_level(outputs_of(network))]
    branches = [box_branch_of(network, source_of(output)) for output in outputs]  # behind the move to channels last
    if not all(branches):
        reason = "the box branch is not a plain chain of convolutions and SiLU"
        if options.head is HeadChoice.sparse:
            raise InputError(f"{reason}, so it cannot be sparse. Use --head auto.")
        return [], f"kept the dense head, as {reason}"

    in_branches = sum(multiply_adds(conv) for branch in branches for conv, _ in branch)
    share = in_branches / sum(multiply_adds(conv) for _, conv in convs(network))
    size = f"the box branch has {in_branches / 1e6:.0f} million multiply-adds ({share:.0%} of all)"
    if options.head is HeadChoice.auto and in_branches < LEAST_SAVING and not options.integers:
        return [], f"kept the dense head, as {size}: too little to gain"

    for output, branch in zip(outputs, branches, strict=True):
        with rebuilding(network, output) as builder:  # not builder.replace: the shape does change
            output.replace_all_uses_with(builder.repeat(output, branch[0][0].input))
    layers = [[_as_layer(conv, silu) for conv, silu in branch] for branch in branches]
    return layers, f"boxes are computed only at targets; {size}"


def box_branch_of(network: GraphModule, node: Node) -> list[tuple[Conv, bool]]:
    """Back from a level's boxes to the features that others read too: each convolution, and whether SiLU follows."""
    layers: list[tuple[Conv, bool]] = []
    while len(node.users) == 1:
        silu = node.target is aten.silu.default
        conv = Conv.of(network, source_of(node) if silu else node)
        if conv is None or not _keeps_each_cell_in_place(conv):
            return []
        layers.insert(0, (conv, silu))
        node = conv.input
    return layers


def _keeps_each_cell_in_place(conv: Conv) -> bool:
    centred = conv.kernel == tuple(1 - 2 * start for start in conv.origin) and conv.size == shape_of(conv.input)[2:]
    return centred and (conv.stride, conv.dilation, conv.groups) == ((1, 1), (1, 1), 1)


def _as_layer(conv: Conv, silu: bool) -> BoxLayer:
    return BoxLayer(conv.weight.permute(2, 3, 1, 0).float().contiguous().numpy(), conv.bias.float().numpy(), silu)

"""Where a convolution's output is only ever sliced by channel, compute each slice with its own filters.

C2f and its kin halve a convolution's output. The halves are copies, and they force an engine out of its
blocked memory layout and back.
"""

from dataclasses import replace

from torch.fx import GraphModule

from pconv_edge.export.graph.conv import activated_conv
from pconv_edge.export.graph.nodes import ACTIVATIONS, calls, channel_range, rebuilding
from pconv_edge.export.passes.options import PassOptions


def split_filters(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    split = 0
    for activation in calls(network, *ACTIVATIONS):
        conv = activated_conv(network, activation)
        pieces = {user: channel_range(user) for user in activation.users}
        if not (conv and conv.groups == 1 and all(pieces.values())):
            continue
        if sum(map(len, pieces.values())) > len(conv.weight):  # overlapping slices would be computed twice
            continue
        for piece, channels in pieces.items():
            with rebuilding(network, piece) as builder:
                filters = replace(conv, weight=conv.weight[list(channels)], bias=conv.bias[list(channels)])
                builder.replace(builder.repeat(activation, filters.build(builder)))
        split += 1
    return (
        split,
        "computed each channel slice with a convolution of its own"
        if split
        else "no convolution's output is only sliced",
    )

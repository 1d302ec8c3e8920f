"""A kernel whose taps form a cross is a row plus a column: h + w taps in place of h·w.

The two results must be added, which costs a pass over the output. So a cross is split only where that saves
enough multiply-adds for each output value.
"""

from dataclasses import replace

import torch
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import Conv, convs
from pconv_edge.export.graph.nodes import aten, rebuilding
from pconv_edge.export.passes.options import PassOptions

LEAST_SAVING = 128  # a 3×3 over 32 channels saves 96, and measured no faster for it
MOST_DEPTHWISE_TAPS = 25  # XNNPACK has no fast kernel for more, and takes ten times as long


def split_crosses(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    split = 0
    for node, conv in convs(network):
        if arms := arms_of(conv):
            with rebuilding(network, node) as builder:
                builder.replace(builder.call(aten.add.Tensor, *(arm.build(builder) for arm in arms)))
            split += 1
    return (
        split,
        "split each cross-shaped kernel into a row and a column"
        if split
        else "no kernel is a cross with enough channels to gain",
    )


def arms_of(conv: Conv) -> list[Conv]:
    """The row and the column that sum to this convolution; nothing if it is no cross, or would not gain."""
    live = conv.live_taps
    in_row = torch.arange(len(live)) == live.sum(dim=1).argmax()
    if live[in_row].sum() < 2 or live[~in_row].any(dim=0).sum() != 1:
        return []
    across = replace(conv, weight=conv.weight * in_row[:, None]).cropped()
    down = replace(conv, weight=conv.weight * ~in_row[:, None], bias=torch.zeros_like(conv.bias)).cropped()
    saving = conv.weight[0].numel() - across.weight[0].numel() - down.weight[0].numel()
    is_slow_depthwise = conv.weight.shape[1] == 1 and conv.groups > 1 and live.numel() > MOST_DEPTHWISE_TAPS
    return [across, down] if saving >= LEAST_SAVING or is_slow_depthwise else []

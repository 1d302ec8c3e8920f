"""Fold the frame's scaling and channel order into the first convolutions.

The captured graph starts by mixing each pixel's channels with a matrix A: 1/255, BGR to RGB, or gray to three
channels. A has no offset, so zero padding stays zero, and conv(A·x, W) = conv(x, W·A) on the border too.
"""

from dataclasses import replace

import torch
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import rebuilding
from pconv_edge.export.passes.options import PassOptions


def fold_input(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    mixer_node, mixer = next(convs(network), (None, None))
    if not (mixer and mixer.is_pointwise and mixer.weight.shape[1] <= len(mixer.weight) <= 3 and not mixer.bias.any()):
        return 0, "the graph does not start by scaling its input"
    folded = 0
    for node, conv in convs(network):
        if conv.input is mixer_node and conv.groups == 1:
            weight = torch.einsum("omyx,mi->oiyx", conv.weight, mixer.weight[:, :, 0, 0])
            with rebuilding(network, node) as builder:
                builder.replace(replace(conv, input=mixer.input, weight=weight).build(builder))
            folded += 1
    if not folded:
        return 0, "the first layer is no plain convolution, so scaling stays a step of its own"
    return folded, "folded the input's scaling and channel order into the first convolution"

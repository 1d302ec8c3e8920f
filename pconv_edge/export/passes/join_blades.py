"""Compute a padded PConv's blades together.

The blades are thin convolutions of one input, each with its own padding, which are activated and concatenated.
Placed at their own offsets in a kernel that covers them all, they are one convolution, with no concatenation
after it. That kernel is mostly zeros, so it pays only where the blades are too thin to fill a vector register.
"""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch.fx import GraphModule, Node

from pconv_edge.export.graph.conv import COLUMNS, ROWS, Conv, activated_conv
from pconv_edge.export.graph.nodes import aten, calls, channel_parts, rebuilding
from pconv_edge.export.passes.options import PassOptions

VECTOR = 16  # floats in an AVX-512 register; blades with this many filters are efficient already
MOST_TAPS = 200  # for each output value of a joint kernel: the largest that measured faster


def join_blades(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    joined = left = 0
    for concat in calls(network, aten.cat.default):
        parts = channel_parts(concat)
        blades = blades_of(network, parts)
        if len(blades) != 4:
            continue
        chosen = _choose(blades)
        if not chosen:
            left += 1
            continue
        with rebuilding(network, concat) as builder:
            builder.replace(builder.concat([builder.repeat(parts[0], conv.build(builder)) for conv in chosen]))
        joined += 1
    if not joined + left:
        return 0, "there is no padded PConv"
    return joined, f"joined the four blades of {joined} padded PConvs; left {left} where a joint kernel would cost more"


def _choose(blades: list[Conv]) -> list[Conv]:
    """All four as one, or else the opposite ones in pairs, or else nothing."""
    filters = len(blades[0].weight)
    for count in 4, 2:
        candidates = [_joined(blades[start : start + count]) for start in range(0, 4, count)]
        if filters * count // 2 < VECTOR and all(conv.weight[0].numel() <= MOST_TAPS for conv in candidates):
            return candidates
    return []


def blades_of(network: GraphModule, parts: list[Node]) -> list[Conv]:
    """The convolutions behind these parts, if they differ in nothing but weights and window."""
    blades = [conv for part in parts if len(part.users) == 1 and (conv := activated_conv(network, part))]
    if len(parts) < 2 or len(blades) < len(parts):
        return []
    kinds = {
        (conv.input, conv.stride, conv.dilation, conv.groups, part.target, part.args[1:], tuple(part.kwargs.items()))
        for conv, part in zip(blades, parts, strict=True)
    }
    return blades if len(kinds) == 1 and (blades[0].dilation, blades[0].groups) == ((1, 1), 1) else []


def _joined(blades: list[Conv]) -> Conv:
    top, left = (min(blade.origin[axis] for blade in blades) for axis in (ROWS, COLUMNS))
    bottom, right = (max(blade.origin[axis] + blade.kernel[axis] for blade in blades) for axis in (ROWS, COLUMNS))
    weights = []
    for blade in blades:
        (y, x), (height, width) = blade.origin, blade.kernel
        weights.append(F.pad(blade.weight, (x - left, right - x - width, y - top, bottom - y - height)))
    bias = torch.cat([blade.bias for blade in blades])
    return replace(blades[0], weight=torch.cat(weights), bias=bias, origin=(top, left))

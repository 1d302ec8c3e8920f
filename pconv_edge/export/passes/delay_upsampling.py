"""conv(cat(upsample(a), b)) → upsample(conv_a(a)) + conv_b(b), for a 1×1 convolution.

Nearest-neighbour upsampling only repeats pixels, so it commutes with anything that works pixel by pixel. Done
first, a's share of the convolution runs on a quarter of the pixels, and the large concatenation is never made.
"""

from dataclasses import replace

import torch
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import aten, channel_parts, rebuilding, shape_of, source_of
from pconv_edge.export.passes.options import PassOptions


def delay_upsampling(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    delayed = 0
    for node, conv in convs(network):
        parts = channel_parts(conv.input)
        if not (conv.is_pointwise and len(parts) > 1 and parts[0].target is aten.upsample_nearest2d.vec):
            continue
        coarse = source_of(parts[0])
        _, channels, *size = shape_of(coarse)
        with rebuilding(network, node) as builder:
            early = replace(conv, input=coarse, weight=conv.weight[:, :channels], size=tuple(size))
            late = replace(
                conv,
                input=builder.concat(parts[1:]),
                weight=conv.weight[:, channels:],
                bias=torch.zeros_like(conv.bias),
            )
            upsampled = builder.repeat(parts[0], early.build(builder))
            builder.replace(builder.call(aten.add.Tensor, late.build(builder), upsampled))
        delayed += 1
    return delayed, "ran 1×1 convolutions before upsampling" if delayed else "no 1×1 convolution reads an upsampled map"

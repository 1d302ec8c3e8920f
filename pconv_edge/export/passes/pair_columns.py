"""Read a gray frame as half as many columns of two channels, where the first convolution strides over two.

That is the same bytes in the same order, so it costs nothing. Engines vectorise along channels, and are slow
with only one; TFLite even turns such a convolution into a depthwise one.
"""

from dataclasses import replace

import torch.nn.functional as F
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import COLUMNS, ROWS, convs
from pconv_edge.export.graph.nodes import aten, rebuilding, shape_of, source_of
from pconv_edge.export.passes.options import PassOptions


def pair_columns(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    paired, pairs = 0, {}
    for node, conv in convs(network):
        _, channels, height, width = shape_of(conv.input)
        is_moved = conv.input.target is aten.permute.default and conv.input.args[1] == [0, 3, 1, 2]
        is_frame = is_moved or conv.input.target is aten.to.dtype  # one channel has the same bytes in either layout
        if not (is_frame and channels == 1 and width % 2 == 0 and (conv.stride[COLUMNS], conv.dilation) == (2, (1, 1))):
            continue
        start, before = divmod(conv.origin[COLUMNS], 2)
        weight = F.pad(conv.weight[:, 0], (before, (before + conv.kernel[COLUMNS]) % 2))
        weight = weight.unflatten(2, (-1, 2)).permute(0, 3, 1, 2)
        with rebuilding(network, node) as builder:
            if conv.input not in pairs:
                frame = source_of(conv.input) if is_moved else conv.input
                reshaped = builder.call(aten.reshape.default, frame, [1, height, width // 2, 2])
                pairs[conv.input] = builder.call(aten.permute.default, reshaped, [0, 3, 1, 2])
            origin, stride = (conv.origin[ROWS], start), (conv.stride[ROWS], 1)
            builder.replace(
                replace(conv, input=pairs[conv.input], weight=weight, origin=origin, stride=stride).build(builder)
            )
        paired += 1
    return paired, "read the gray frame two columns at a time" if paired else "no stride-2 convolution reads gray"

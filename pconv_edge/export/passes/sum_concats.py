"""conv(cat(a, b)) → conv_a(a) + conv_b(b), for a 1×1 convolution.

An engine that adds a convolution's result onto its output in place then never copies the parts together.
"""

from dataclasses import replace

import torch
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import convs
from pconv_edge.export.graph.nodes import aten, channel_parts, rebuilding, shape_of
from pconv_edge.export.passes.options import PassOptions


def sum_concats(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    summed = 0
    for node, conv in convs(network):
        parts = channel_parts(conv.input)
        if not (parts and conv.is_pointwise and len(conv.input.users) == 1):
            continue
        first, *others = zip(parts, conv.weight.split([shape_of(part)[1] for part in parts], dim=1), strict=True)
        with rebuilding(network, node) as builder:
            total = replace(conv, input=first[0], weight=first[1]).build(builder)
            for part, weight in others:
                term = replace(conv, input=part, weight=weight, bias=torch.zeros_like(conv.bias))
                total = builder.call(aten.add.Tensor, term.build(builder), total)
            builder.replace(total)
        summed += 1
    return (
        summed,
        "replaced each concatenation and 1×1 convolution with a sum of convolutions"
        if summed
        else "no 1×1 convolution reads a concatenation",
    )

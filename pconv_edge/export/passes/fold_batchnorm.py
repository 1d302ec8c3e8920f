"""Fold BatchNorm into the convolution before it.

With stored statistics, BatchNorm is y = s·x + t for each channel, where s = weight / √(variance + ε) and
t = bias - s·mean. So conv(x, W, b) followed by it is conv(x, s·W, s·b + t). Where no convolution can take
it, as after a concatenation, it becomes a depthwise 1×1 convolution of its own.
"""

from dataclasses import replace

import torch
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import Conv
from pconv_edge.export.graph.nodes import arguments, aten, calls, constant, rebuilding, shape_of
from pconv_edge.export.passes.options import PassOptions


def fold_batchnorm(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    folded = alone = declined = flat = 0
    for norm in calls(network, aten.batch_norm.default):
        given = arguments(norm)
        weight, bias, mean, variance = (
            constant(network, given[name]) for name in ("weight", "bias", "running_mean", "running_var")
        )
        if len(shape_of(norm)) != 4:
            flat += 1
            continue
        if given["training"] or mean is None or variance is None:
            declined += 1
            continue
        scale = (1 if weight is None else weight.double()) / torch.sqrt(variance.double() + given["eps"])
        shift = (0 if bias is None else bias.double()) - scale * mean.double()

        source = given["input"]
        conv = Conv.of(network, source) if len(source.users) == 1 else None
        if conv:
            folded += 1
        else:
            ones = torch.ones(len(scale), 1, 1, 1)
            conv = Conv(source, ones, torch.zeros(len(scale)), shape_of(source)[2:], groups=len(scale))
            alone += 1
        scaled = replace(conv, weight=conv.weight * scale.view(-1, 1, 1, 1), bias=conv.bias * scale + shift)
        with rebuilding(network, norm) as builder:
            builder.replace(scaled.build(builder))

    counts = {
        "folded into the convolution before them": folded,
        "made depthwise convolutions, having none to fold into": alone,
        "left, as they use each frame's own statistics": declined,
        "left, as they act on no feature map": flat,
    }
    note = "; ".join(f"{count} {what}" for what, count in counts.items() if count)
    return folded + alone, note or "there is no BatchNorm"

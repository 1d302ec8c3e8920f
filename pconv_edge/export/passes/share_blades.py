"""Compute two blades with the same weights once.

Opposite blades of a padded PConv share their weights and differ only in padding. Where their windows are a whole
number of strides apart, as they always are at stride 1, both are slices of one slightly larger result.
"""

from dataclasses import replace

import torch
from torch.fx import GraphModule

from pconv_edge.export.graph.conv import COLUMNS, ROWS, Conv
from pconv_edge.export.graph.nodes import aten, calls, channel_parts, rebuilding
from pconv_edge.export.passes.join_blades import blades_of
from pconv_edge.export.passes.options import PassOptions


def share_blades(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    shared = out_of_step = 0
    for concat in calls(network, aten.cat.default):
        parts = channel_parts(concat)
        blades = blades_of(network, parts)
        for index in range(0, len(blades) - 1, 2):
            one, other = blades[index : index + 2]
            if not (torch.equal(one.weight, other.weight) and torch.equal(one.bias, other.bias)):
                continue
            both = _covering(one, other)
            if both is None:
                out_of_step += 1
                continue
            with rebuilding(network, concat) as builder:
                result = builder.repeat(parts[index], both.build(builder))
                for part, blade in zip(parts[index : index + 2], (one, other), strict=True):
                    window = result
                    for axis in ROWS, COLUMNS:
                        start = (blade.origin[axis] - both.origin[axis]) // both.stride[axis]
                        window = builder.slice(window, axis + 2, start, start + blade.size[axis])
                    builder.replace(window, part)
            shared += 1
    if not shared + out_of_step:
        return 0, "no two blades share their weights"
    return (
        shared,
        f"computed {shared} pairs of blades once; left {out_of_step} that their stride puts on different pixels",
    )


def _covering(one: Conv, other: Conv) -> Conv | None:
    gaps = [divmod(abs(a - b), step) for a, b, step in zip(one.origin, other.origin, one.stride, strict=True)]
    if any(remainder for _, remainder in gaps):
        return None
    size = tuple(length + steps for length, (steps, _) in zip(one.size, gaps, strict=True))
    return replace(one, origin=tuple(map(min, one.origin, other.origin)), size=size)

"""Merge two 3×3 convolutions in a row into one: a 5×5, or a 7×7 if the first has stride 2.

With no activation between them, the second's tap (a, b) applies the first's kernel at an offset of
stride · (a, b), so the merged kernel is the sum of those shifted kernels.

That is wrong on the border. The second convolution pads the first one's output with zeros, where the merged one
sees the first one's bias and its view of the input's edge. So the merged convolution computes only the
interior, and the original pair computes the four strips around it, from as little of the input as they need.
"""

import math
from dataclasses import replace

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

from pconv_edge.export.graph.conv import COLUMNS, ROWS, Conv, activated_conv, convs
from pconv_edge.export.graph.cost import multiply_adds
from pconv_edge.export.graph.nodes import Builder, location_of, rebuilding
from pconv_edge.export.passes.options import PassOptions, Reparam
from pconv_edge.export.passes.split_crosses import arms_of

BREAK_EVEN = 0.7  # below 1, because the strips and their assembly are not free; measured in docs/speed.md


def merge_pairs(network: GraphModule, options: PassOptions) -> tuple[int, str]:
    merged, with_activation, decisions = 0, 0, []
    for node, second in convs(network):
        if not _is_3x3(second):
            continue
        first = Conv.of(network, second.input)
        if not (first and _is_3x3(first)):
            with_activation += _is_3x3(activated_conv(network, second.input))
            continue
        merge, reason = _decide(first, second, options.reparam)
        decisions.append(
            f"layer {location_of(node).removesuffix('.bn')}: {'merged' if merge else 'kept apart'}, {reason}"
        )
        if merge:
            with rebuilding(network, node) as builder:
                builder.replace(_build(builder, first, second))
            merged += 1
    if with_activation:
        decisions.append(f"{with_activation} pairs have an activation between them, so no one kernel equals them")
    return merged, "; ".join(decisions) or "no 3×3 follows another"


def _is_3x3(conv: Conv | None) -> bool:
    return conv is not None and conv.kernel == (3, 3) and conv.dilation == (1, 1)


def _decide(first: Conv, second: Conv, reparam: Reparam) -> tuple[bool, str]:
    if reparam is Reparam.never:
        return False, "as --reparam is never"
    if len(second.input.users) > 1:
        return False, "as another layer reads the first one's output"
    if not all(_interior(first, second, axis) for axis in (ROWS, COLUMNS)):
        return False, "as its map is all border"
    ratio = _least_work(_merged(first, second)) / (_least_work(first) + _least_work(second))
    cost = f"one kernel takes {ratio:.2f} times the pair's multiply-adds"
    if reparam is Reparam.always:
        return True, f"as --reparam is always ({cost})"
    return ratio <= BREAK_EVEN, f"as {cost}, and merging pays up to {BREAK_EVEN}"


def _least_work(conv: Conv) -> int:
    """Multiply-adds after the passes that follow. A masked 3×3 may split into six taps; the merged diamond cannot."""
    cropped = conv.cropped()
    return sum(multiply_adds(part) for part in arms_of(cropped) or [cropped])


def _interior(first: Conv, second: Conv, axis: int) -> range:
    """The outputs for which the second convolution reads no padding."""
    origin, stride = second.origin[axis], second.stride[axis]
    return range(
        max(math.ceil(-origin / stride), 0), min((first.size[axis] - 3 - origin) // stride + 1, second.size[axis])
    )


def _merged(first: Conv, second: Conv) -> Conv:
    groups = math.gcd(first.groups, second.groups)
    inner, outer = _regrouped(first, groups), _regrouped(second, groups)
    down, across = first.stride
    weight = inner.new_zeros(groups, outer.shape[1], inner.shape[2], 3 + 2 * down, 3 + 2 * across)
    for a in range(3):
        for b in range(3):
            shifted = weight[..., a * down : a * down + 3, b * across : b * across + 3]
            shifted += torch.einsum("gom,gmiyx->goiyx", outer[..., a, b], inner)
    bias = second.bias + torch.einsum("gomyx,gm->go", outer, first.bias.view(groups, -1)).flatten()
    stride = down * second.stride[ROWS], across * second.stride[COLUMNS]
    window = first.part(second.origin, second.size)
    return replace(window, weight=weight.flatten(0, 1), bias=bias, stride=stride, groups=groups)


def _regrouped(conv: Conv, groups: int) -> Tensor:
    """The weights as group × output × input × 3 × 3 for fewer, larger groups, with zeros between the old ones."""
    joined = conv.groups // groups
    blocks = conv.weight.view(groups, joined, -1, *conv.weight.shape[1:])
    diagonal = torch.einsum("gjoiyx,jk->gjokiyx", blocks, torch.eye(joined, dtype=blocks.dtype))
    return diagonal.flatten(3, 4).flatten(1, 2)


def _build(builder: Builder, first: Conv, second: Conv) -> Node:
    rows, columns = _interior(first, second, ROWS), _interior(first, second, COLUMNS)
    height, width = second.size

    def strip(down: range, across: range) -> list[Node]:
        if not (down and across):
            return []
        wanted = second.part((down.start, across.start), (len(down), len(across)))
        start = tuple(min(max(origin, 0), size - 1) for origin, size in zip(wanted.origin, first.size, strict=True))
        needed = tuple(max(min(wanted.end(axis), first.size[axis]) - start[axis], 1) for axis in (ROWS, COLUMNS))
        origin = wanted.origin[ROWS] - start[ROWS], wanted.origin[COLUMNS] - start[COLUMNS]
        return [replace(wanted, input=first.part(start, needed).build(builder), origin=origin).build(builder)]

    interior = _merged(first, second).part((rows.start, columns.start), (len(rows), len(columns))).build(builder)
    middle = builder.concat([*strip(rows, range(columns.start)), interior, *strip(rows, range(columns.stop, width))], 3)
    top, bottom = strip(range(rows.start), range(width)), strip(range(rows.stop, height), range(width))
    return builder.concat([*top, middle, *bottom], 2)

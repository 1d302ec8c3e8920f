"""A convolution as passes see it: its input, stored weights and all of its zero padding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

from pconv_edge.export.graph.nodes import ACTIVATIONS, Builder, arguments, aten, calls, constant, shape_of, source_of

ROWS, COLUMNS = 0, 1  # spatial axes; a tensor's are these plus 2


@dataclass(frozen=True, eq=False)
class Conv:
    """Output (i, j) reads the input from `origin + stride · (i, j)` on, and zeros outside it.

    The origin and output size say all about padding and cropping, so a pass moves a kernel's window by
    changing two numbers. Weights are float64, and are rounded once, when they are stored.
    """

    input: Node
    weight: Tensor
    bias: Tensor
    size: tuple[int, ...]  # of the output
    origin: tuple[int, ...] = (0, 0)
    stride: tuple[int, ...] = (1, 1)
    dilation: tuple[int, ...] = (1, 1)
    groups: int = 1
    made_from: Node | None = None  # whose place in the checkpoint it keeps, wherever a pass builds it

    @classmethod
    def of(cls, network: GraphModule, node: Node) -> "Conv | None":
        if node.target is not aten.conv2d.default:
            return None
        given = arguments(node)
        weight = constant(network, given["weight"])
        if weight is None:
            return None
        bias = torch.zeros(len(weight)) if given["bias"] is None else constant(network, given["bias"])
        if bias is None:
            return None
        source, (top, left) = given["input"], given["padding"]
        if padding := zero_padding(source):
            source, top, left = arguments(source)["self"], top + padding[2], left + padding[0]
        geometry = shape_of(node)[2:], (-top, -left), tuple(given["stride"]), tuple(given["dilation"])
        return cls(source, weight.double(), bias.double(), *geometry, given["groups"], node)

    @property
    def kernel(self) -> tuple[int, ...]:
        return tuple(self.weight.shape[2:])

    @property
    def live_taps(self) -> Tensor:
        """Where any filter has a weight."""
        return (self.weight != 0).flatten(0, 1).any(dim=0)

    @property
    def is_pointwise(self) -> bool:
        geometry = self.kernel, self.stride, self.origin, self.groups, self.size
        return geometry == ((1, 1), (1, 1), (0, 0), 1, shape_of(self.input)[2:])

    def end(self, axis: int) -> int:
        """One past the last input position that is read."""
        span = self.dilation[axis] * (self.kernel[axis] - 1) + 1
        return self.origin[axis] + self.stride[axis] * (self.size[axis] - 1) + span

    def cropped(self) -> "Conv":
        """The same convolution without the rows and columns of zeros at its kernel's edges."""
        live = self.live_taps.nonzero()
        if not len(live):
            live = torch.tensor([self.kernel]) // 2
        (top, left), (bottom, right) = live.amin(dim=0).tolist(), live.amax(dim=0).tolist()
        origin = self.origin[ROWS] + top * self.dilation[ROWS], self.origin[COLUMNS] + left * self.dilation[COLUMNS]
        return replace(self, weight=self.weight[..., top : bottom + 1, left : right + 1], origin=origin)

    def part(self, start: tuple[int, ...], size: tuple[int, ...]) -> "Conv":
        """The convolution that gives only this window of the output."""
        origin = tuple(first + step * skip for first, step, skip in zip(self.origin, self.stride, start, strict=True))
        return replace(self, origin=origin, size=size)

    def build(self, builder: Builder) -> Node:
        source = self.input
        padding = []
        for axis in ROWS, COLUMNS:
            source, before, after = self._fit(builder, source, axis)
            padding.append((before, after))
        (top, bottom), (left, right) = padding
        if (top, left) != (bottom, right):  # torch has no one-sided padding; ONNX and XNNPACK fold this back in
            source, top, left = builder.call(aten.pad.default, source, [left, right, top, bottom]), 0, 0
        geometry = list(self.stride), [top, left], list(self.dilation), self.groups
        node = builder.call(
            aten.conv2d.default, source, builder.store(self.weight), builder.store(self.bias), *geometry
        )
        node.meta["nn_module_stack"] = (self.made_from or node).meta.get("nn_module_stack", {})
        return node

    def _fit(self, builder: Builder, source: Node, axis: int) -> tuple[Node, int, int]:
        """Cut off what is never read, and say how many zeros go before and after."""
        length, start, stride = shape_of(source)[axis + 2], self.origin[axis], self.stride[axis]
        end = self.end(axis)
        if end <= 0 or start >= length:  # it reads only padding, and engines take no empty tensor
            zeros = builder.call(aten.mul.Tensor, builder.slice(source, axis + 2, 0, 1), 0.0)
            return zeros, 0, end - start - 1
        # Up to stride - 1 unread cells at the end change nothing, which often spares a slice or uneven padding.
        before, after = max(-start, 0), max(end - length, 0)
        source = builder.slice(source, axis + 2, max(start, 0), end if length - end >= stride else length)
        return source, before, before if 0 <= length + before - end < stride else after


def convs(network: GraphModule) -> Iterator[tuple[Node, Conv]]:
    """Each convolution that is in use, as it is when its turn comes, so a pass may rewrite as it goes."""
    for node in calls(network, aten.conv2d.default):
        if node.users and (conv := Conv.of(network, node)):
            yield node, conv


def activated_conv(network: GraphModule, node: Node) -> Conv | None:
    """The convolution, if `node` is an activation and the only reader of one."""
    if node.target in ACTIVATIONS and len(source_of(node).users) == 1:
        return Conv.of(network, source_of(node))
    return None


def zero_padding(node: Node) -> list[int] | None:
    """Left, right, top and bottom, if the node only adds zeros around a feature map."""
    if node.target is not aten.pad.default:
        return None
    given = arguments(node)
    is_plain = given["mode"] == "constant" and not given["value"] and len(given["pad"]) == 4 and min(given["pad"]) >= 0
    return list(given["pad"]) if is_plain else None

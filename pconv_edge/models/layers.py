"""Both families of pinwheel convolution, for training and inference.

The names of children and attributes are those of the published layers. That is what `recognise`
matches on, and it keeps state dicts interchangeable with them.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def pinwheel_mask(kernel: int, ratio: float) -> Tensor:
    """The kernel×kernel taps that a pinwheel keeps; a larger ratio keeps more.

    A tap at angle θ and distance r from the centre stays where cos²(2θ) · exp(-2r / kernel) > 1 - ratio.
    """
    if kernel < 1 or kernel % 2 == 0:
        raise ValueError(f"A pinwheel needs a centre tap, so its kernel must be odd, not {kernel}.")
    if not 0 < ratio < 1:
        raise ValueError(f"A pinwheel's ratio must lie between 0 and 1, not {ratio}.")

    def strength(y: int, x: int) -> float:
        return math.cos(2 * math.atan2(y, x)) ** 2 * math.exp(-2 * math.hypot(y, x) / kernel)

    offsets = range(-(kernel // 2), kernel // 2 + 1)
    return torch.tensor([[strength(y, x) > 1 - ratio for x in offsets] for y in offsets])


class MaskedConv2d(nn.Module):
    """A convolution whose weights are multiplied by a fixed pinwheel mask."""

    mask: Tensor
    floor = 0.0  # the ε that was added to every tap of a checkpoint's mask

    def __init__(
        self, in_channels: int, out_channels: int, kernel: int, stride: int = 1, ratio: float = 0.5, groups: int = 1
    ) -> None:
        super().__init__()
        self.kernel_size = kernel
        self.ratio = ratio
        self.register_buffer("mask", pinwheel_mask(kernel, ratio))
        self.conv = nn.Conv2d(in_channels, out_channels, kernel, stride, padding=kernel // 2, groups=groups)

    def forward(self, x: Tensor) -> Tensor:
        conv = self.conv
        return F.conv2d(x, conv.weight * self.mask, conv.bias, conv.stride, conv.padding, conv.dilation, conv.groups)


class PConv(nn.Module):
    """Masked convolution, BatchNorm and SiLU: a drop-in replacement for Ultralytics' Conv."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel: int = 5,
        stride: int = 1,
        ratio: float = 0.5,
        activation: bool = True,
    ) -> None:
        super().__init__()
        self.pconv = MaskedConv2d(in_channels, out_channels, kernel, stride, ratio)
        self.bn = nn.BatchNorm2d(out_channels)
        self.act = nn.SiLU() if activation else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return _apply_in_order(x, self.pconv, self.bn, self.act)


class PConvBlock(nn.Module):
    """A depthwise masked convolution, then a 1×1 convolution, BatchNorm and SiLU."""

    def __init__(self, in_channels: int, out_channels: int, kernel: int = 7, ratio: float = 0.5) -> None:
        super().__init__()
        self.dw_pconv = MaskedConv2d(in_channels, in_channels, kernel, ratio=ratio, groups=in_channels)
        self.pw = nn.Conv2d(in_channels, out_channels, kernel_size=1)
        self.bn = nn.BatchNorm2d(out_channels)
        self.act = nn.SiLU()

    def forward(self, x: Tensor) -> Tensor:
        return _apply_in_order(x, self.dw_pconv, self.pw, self.bn, self.act)


def pconv_cascade(in_channels: int, out_channels: int, stride: int = 1, ratio: float = 0.5) -> nn.Sequential:
    """Two masked 3×3 with no activation between them, so that together they are one linear 5×5.

    It is a plain Sequential of two PConv, so opening a checkpoint needs no rule to recognise it.
    """
    return nn.Sequential(
        PConv(in_channels, out_channels, 3, 1, ratio, activation=False),
        PConv(out_channels, out_channels, 3, stride, ratio),
    )


class ConvBlock(nn.Module):
    """Convolution, BatchNorm and SiLU inside a layer of the padded family."""

    def __init__(
        self, in_channels: int, out_channels: int, kernel: tuple[int, int], stride: int = 1, padding: int = 0
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(in_channels, out_channels, kernel, stride, padding, bias=False)
        self.bn = nn.BatchNorm2d(out_channels)
        self.act = nn.SiLU()

    def forward(self, x: Tensor) -> Tensor:
        return _apply_in_order(x, self.conv, self.bn, self.act)


class PaddedPConv(nn.Module):
    """The PConv of Yang et al. (AAAI 2025): four one-sided blades, joined by a 2×2 convolution.

    The left and right blades share a 1×k convolution, and the upper and lower ones a k×1.
    """

    def __init__(self, in_channels: int, out_channels: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        if out_channels % 4:
            raise ValueError(f"Four blades share the output channels, so {out_channels} must be a multiple of 4.")
        left, right = nn.ZeroPad2d((kernel, 0, 1, 0)), nn.ZeroPad2d((0, kernel, 0, 1))
        up, down = nn.ZeroPad2d((0, 1, kernel, 0)), nn.ZeroPad2d((1, 0, 0, kernel))
        self.pad = [left, right, up, down]
        self.cw = ConvBlock(in_channels, out_channels // 4, (1, kernel), stride)
        self.ch = ConvBlock(in_channels, out_channels // 4, (kernel, 1), stride)
        self.cat = ConvBlock(out_channels, out_channels, (2, 2), 1)

    def forward(self, x: Tensor) -> Tensor:
        left, right, up, down = (pad(x) for pad in self.pad)
        blades = torch.cat([self.cw(left), self.cw(right), self.ch(up), self.ch(down)], dim=1)
        return _apply_in_order(blades, self.cat)


class APBottleneck(nn.Module):
    """Yang et al.'s bottleneck: one 3×3 shifted to each of the four corners, then a 3×3 over all of them."""

    def __init__(self, channels: int, shortcut: bool = True) -> None:
        super().__init__()
        self.pad = [nn.ZeroPad2d(sides) for sides in ((2, 0, 2, 0), (0, 2, 0, 2), (0, 2, 2, 0), (2, 0, 0, 2))]
        self.cv1 = ConvBlock(channels, channels // 4, (3, 3))
        self.cv2 = ConvBlock(channels, channels, (3, 3), padding=1)
        self.add = shortcut

    def forward(self, x: Tensor) -> Tensor:
        mixed = _apply_in_order(torch.cat([self.cv1(pad(x)) for pad in self.pad], dim=1), self.cv2)
        return x + mixed if self.add else mixed


class APC2f(nn.Module):
    """YOLOv8's C2f block around those bottlenecks: half of the channels go through them, and every stage is kept."""

    def __init__(self, in_channels: int, out_channels: int, repeats: int = 1, shortcut: bool = False) -> None:
        super().__init__()
        self.c = out_channels // 2
        self.cv1 = ConvBlock(in_channels, 2 * self.c, (1, 1))
        self.cv2 = ConvBlock((2 + repeats) * self.c, out_channels, (1, 1))
        self.m = nn.ModuleList(APBottleneck(self.c, shortcut) for _ in range(repeats))

    def forward(self, x: Tensor) -> Tensor:
        stages = [*self.cv1(x).split(self.c, dim=1)]
        for bottleneck in self.m:
            stages.append(bottleneck(stages[-1]))
        return _apply_in_order(torch.cat(stages, dim=1), self.cv2)


def _apply_in_order(x: Tensor, *layers: nn.Module) -> Tensor:
    for layer in layers:
        x = layer(x)
    return x

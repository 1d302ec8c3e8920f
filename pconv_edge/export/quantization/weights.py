"""Round a convolution's weights so that its output changes least.

Rounding each weight to the nearest integer unbalances filters that sum to zero, which then answer to a bright
background as if it were a dim target. So weights are rounded one tap at a time, and each error is compensated by
the taps that remain, as far as their inputs are correlated (as in GPTQ; Frantar et al., arXiv 2210.17323). The bias
takes up what is left on average.
"""

from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from pconv_edge.export.graph.conv import COLUMNS, ROWS, Conv

MOST_TAPS = 600  # of a filter whose correlations are kept. They take taps² values, and larger filters average out
DAMPING = 0.01  # of the mean variance; keeps rare inputs from being trusted too far
LARGEST_BIAS = 2**30
FRAMES_AT_ONCE = 8  # whose patches are multiplied together, since adding up the products takes longer than making them

Pair = tuple[int, ...]  # for rows and columns


@dataclass(frozen=True, eq=False)
class RoundedWeights:
    integers: Tensor
    scales: Tensor  # per output channel
    bias: Tensor

    @property
    def values(self) -> Tensor:
        return self.integers * self.scales.view(-1, 1, 1, 1)


class InputStatistics:
    """The mean and covariance of what a convolution's filters see."""

    def __init__(self, conv: Conv) -> None:
        self.conv = conv
        taps = conv.weight[0].numel()
        self._count = 0
        self._waiting: list[Tensor] = []
        self._sums = torch.zeros(conv.groups, taps, dtype=torch.float64)
        self._products = torch.zeros(conv.groups, taps, taps, dtype=torch.float64) if taps <= MOST_TAPS else None

    def add(self, features: Tensor, places: Tensor) -> None:
        """At `places`: rows of y and x, as fractions of the map."""
        conv = self.conv
        cells, is_inside = _taps_at(
            places, features.shape[2:], conv.size, conv.kernel, conv.origin, conv.stride, conv.dilation
        )
        patches = (
            features[0].permute(1, 2, 0).flatten(0, 1).index_select(0, cells).view(len(places), -1, len(features[0]))
        )
        patches = (patches * is_inside).mT.reshape(len(places), conv.groups, -1).transpose(0, 1)
        self._count += len(places)
        self._sums += patches.sum(dim=1)
        if self._products is not None:
            self._waiting.append(patches)
            if len(self._waiting) == FRAMES_AT_ONCE:
                self._multiply_waiting()

    def _multiply_waiting(self) -> None:
        if self._products is not None and self._waiting:
            patches, self._waiting = torch.cat(self._waiting, dim=1), []
            self._products += patches.mT @ patches

    def round(self, largest: int, input_scale: float) -> RoundedWeights:
        conv = self.conv
        self._multiply_waiting()
        if conv.weight.shape[1] == 1 and conv.groups > 1:
            largest = 127  # depthwise kernels do not add pairs in 16 bits
        scales = conv.weight.abs().amax(dim=(1, 2, 3)) / largest
        scales = torch.maximum(scales, conv.bias.abs() / (input_scale * LARGEST_BIAS)).clamp(min=1e-9).float()
        exact = (conv.weight / scales.view(-1, 1, 1, 1)).reshape(conv.groups, -1, self._sums.shape[1])
        mean = self._sums / self._count
        if self._products is None:
            integers = exact.round()
        else:
            covariance = self._products / self._count - mean[:, :, None] * mean[:, None, :]
            integers = _round_with_compensation(exact, covariance, largest)
        bias = conv.bias + ((exact - integers) @ mean[:, :, None]).flatten() * scales
        return RoundedWeights(integers.reshape(conv.weight.shape).to(torch.int8), scales, bias.float())


@lru_cache(maxsize=32)  # most layers of a frame have one of a few geometries
def _taps_at(
    places: Tensor, lengths: Pair, size: Pair, kernel: Pair, origin: Pair, stride: Pair, dilation: Pair
) -> tuple[Tensor, Tensor]:
    """The input's cell under each tap at each place, numbered row by row, and whether it lies inside the map."""
    indices, inside = [], []
    for axis in ROWS, COLUMNS:
        starts = origin[axis] + stride[axis] * (places[:, axis] * size[axis]).long()
        taps = starts[:, None] + dilation[axis] * torch.arange(kernel[axis])
        indices.append(taps.clamp(0, lengths[axis] - 1))
        inside.append(taps == indices[-1])
    cells = indices[ROWS][:, :, None] * lengths[COLUMNS] + indices[COLUMNS][:, None, :]
    return cells.flatten(), (inside[ROWS][:, :, None] & inside[COLUMNS][:, None, :]).flatten(1)[..., None]


def _round_with_compensation(exact: Tensor, covariance: Tensor, largest: int) -> Tensor:
    """`exact` is group × filter × tap, in units of the scale."""
    damping = DAMPING * covariance.diagonal(dim1=1, dim2=2).mean(dim=1).clamp(min=1e-6)
    damped = covariance + damping[:, None, None] * torch.eye(covariance.shape[1])
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True)
    weights = exact.clone()
    for tap in range(weights.shape[2]):
        rounded = weights[..., tap].round().clamp(-largest, largest)
        error = (weights[..., tap] - rounded) / spread[:, tap, tap, None]
        weights[..., tap + 1 :] -= error[..., None] * spread[:, None, tap, tap + 1 :]
        weights[..., tap] = rounded
    return weights

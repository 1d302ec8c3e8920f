"""SOAP (Vyas et al., arXiv 2409.11321): Adam, in the axes in which a layer's gradients are uncorrelated.

With BatchNorm folded in, nothing evens out a layer's inputs, and plain Adam needs about twice the steps.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM, MEMORY = 0.9, 0.98  # how much of the running means is kept: of the gradient, and of its squares
STEPS_PER_UPDATE = 10  # of the axes


class Soap:
    """For one convolution's weights. Its filters, its taps and its input channels each have their own axes."""

    def __init__(self, weight: Tensor) -> None:
        self.weight = weight
        self._mean, self._square = (torch.zeros_like(_by_taps(weight.detach())) for _ in range(2))
        self._covariances = [weight.new_zeros(length, length) for length in self._mean.shape]
        self._axes: list[Tensor] = []
        self._steps = 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Uses up the weight's gradient. The first only finds the axes."""
        if self.weight.grad is None:  # a box branch's, in a batch without targets
            return
        gradient, self.weight.grad = _by_taps(self.weight.grad), None
        for side, covariance in enumerate(self._covariances):
            rows = gradient.movedim(side, 0).flatten(1)
            covariance.addmm_(rows, rows.T, beta=MEMORY)
        if not self._axes:
            self._axes = [torch.linalg.eigh(one.double())[1].flip(1).float() for one in self._covariances]
            return

        self._steps += 1
        self._mean.lerp_(gradient, 1 - MOMENTUM)
        self._square.lerp_(_rotated(gradient, self._axes).square(), 1 - MEMORY)
        change = _rotated(self._mean, self._axes) / (self._square.sqrt() + 1e-12)
        change = _rotated(change, [axes.T for axes in self._axes])
        unbiased = rate * (1 - MEMORY**self._steps) ** 0.5 / (1 - MOMENTUM**self._steps)
        self.weight.sub_(change.mT.unflatten(2, self.weight.shape[2:]), alpha=unbiased)
        if self._steps < 4 or self._steps % STEPS_PER_UPDATE == 0:
            self._update_axes()

    def _update_axes(self) -> None:
        """One step of power iteration. The axes stay in the order of their variance, and the squares follow them."""
        for side, (covariance, axes) in enumerate(zip(self._covariances, self._axes, strict=True)):
            stretched = covariance @ axes
            order = (axes * stretched).sum(dim=0).argsort(descending=True, stable=True)
            self._square = self._square.index_select(side, order)
            self._axes[side] = torch.linalg.qr(stretched[:, order])[0]


def _by_taps(weight: Tensor) -> Tensor:
    """As filter × tap × input channel."""
    return weight.flatten(2).mT.contiguous()


def _rotated(values: Tensor, axes: Sequence[Tensor]) -> Tensor:
    filters, taps, inputs = axes
    values = (filters.T @ values.flatten(1)).view(values.shape) @ inputs
    return taps.T @ values if len(taps) > 1 else values * taps

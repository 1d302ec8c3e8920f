"""The input size nearest to the wanted one at which a model runs."""

import math
from typing import Any

import torch
from torch import nn

from pconv_edge.errors import InputError, summarise
from pconv_edge.models.own_forward import tensors_in

Size = tuple[int, int]
STEPS = 32, 64, 128  # how far backbones shrink a frame, whichever of their levels the head reads


def fit_size(
    model: nn.Module, layers: list[nn.Module], channels: int, stride: int, wanted: Size, trained: Size
) -> Size:
    """Each side is rounded up to a whole number of the coarsest feature map's cells. `stride` is the head's largest."""
    errors = []
    for step in dict.fromkeys(max(step, stride) for step in STEPS):
        try:
            coarsest = _coarsest_stride(model, layers, channels, _rounded(wanted, step))
            return _rounded(wanted, min(max(coarsest, stride), step))
        except Exception as error:  # layers fail in ways of their own
            errors.append(error)
    if wanted == trained:
        raise errors[0]
    height, width = fit_size(model, layers, channels, stride, trained, trained)
    raise InputError(
        f"it runs at its training size, but not at {wanted[0]}×{wanted[1]} ({summarise(errors[0])}), so a layer is "
        f"bound to that size. Use --imgsz {height}x{width}."
    )


def _rounded(size: Size, step: int) -> Size:
    return math.ceil(size[0] / step) * step, math.ceil(size[1] / step) * step


def _coarsest_stride(model: nn.Module, layers: list[nn.Module], channels: int, size: Size) -> int:
    heights = [size[0]]

    def watch(layer: nn.Module, inputs: Any, output: object) -> None:
        heights.extend(one.shape[2] for one in tensors_in(output) if one.ndim == 4)

    hooks = [layer.register_forward_hook(watch) for layer in layers]
    try:
        model(torch.full((1, channels, *size), 0.5))
    finally:
        for hook in hooks:
            hook.remove()
    return int(2 ** math.ceil(math.log2(size[0] / min(heights))))

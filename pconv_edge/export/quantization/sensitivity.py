"""What each rounding does: to its own tensor, and to the targets' scores and boxes.

The second is a first-order estimate. One backward pass gives the gradient g of a randomly signed sum of those
scores and box edges, and a rounding error e then moves that sum by g·e. Its square, averaged over frames, is that
rounding's part of their mean squared error. So one pass rates every layer, where trying each would take hundreds.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.fx import Node

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.precision import LayerDrift
from pconv_edge.export.graph.nodes import arguments, source_of
from pconv_edge.export.quantization.annotation import is_attention
from pconv_edge.export.quantization.calibration import Calibration, Example, Watcher
from pconv_edge.export.quantization.params import floor_of
from pconv_edge.models.boxes import box_edges, box_sizes
from pconv_edge.runtimes.box_branch import BoxLayer

LEAST_LOGIT = -2.2  # cells with a score from 0.1 count as targets
EDGE_WEIGHT = 10  # an edge that moves by 1 % of its box counts as much as a logit that moves by 0.1


@dataclass(eq=False)
class Rounding:
    """Of one tensor, or of one convolution's weights."""

    layer: str
    happens_for: frozenset[str]  # it is spared once all these layers are in float
    harm: float = 0.0  # mean squared error in the targets' logits and weighted edges
    # Squared error and squared value, each summed at targets and on background.
    energy: np.ndarray = field(default_factory=lambda: np.zeros((2, 2)))


def measure_roundings(
    calibration: Calibration, examples: Iterable[Example], branches: list[list[BoxLayer]]
) -> list[Rounding]:
    """`branches` are those of a sparse head, whose graph ends before them."""
    annotation = calibration.annotation
    of_tensors = {
        node: Rounding(layer, annotation.quantized_for[node])
        for node, layer in annotation.layer_of.items()
        if annotation.quantized_for[node] and node not in annotation.movers and node is not annotation.frame
    }
    of_weights = {
        node: Rounding(annotation.layer_of[node], frozenset([annotation.layer_of[node]])) for node in annotation.convs
    }
    floors = {node: floor_of(annotation, node) for node in of_tensors}
    values: dict[Node, Tensor] = {}

    def watch(node: Node, result: Tensor) -> None:
        values[node] = result.requires_grad_() if node is annotation.frame else result

    random, frames = torch.Generator().manual_seed(0), 0
    for example in examples:
        outputs = Watcher(annotation.network, watch).run(example.tensor)
        watched = list(of_tensors | of_weights)
        total = _signed_sum(outputs, annotation.head, branches, random)
        found = torch.autograd.grad(total, [values[node] for node in watched], materialize_grads=True)
        gradients, masks = dict(zip(watched, found, strict=True)), _Masks(example.boxes)
        frames += 1
        with torch.no_grad():
            for node, rounding in of_tensors.items():
                exact = values[node].clamp(min=floors[node])
                error = calibration.params[node].round(exact).sub_(exact)
                _add(rounding, error, exact, gradients[node], None if is_attention(node) else masks)
            for node, rounding in of_weights.items():
                weights, given = calibration.weights[node], arguments(node)
                geometry = given["stride"], given["padding"], given["dilation"], given["groups"]
                rounded = torch.conv2d(values[source_of(node)], weights.values, weights.bias, *geometry)
                _add(rounding, rounded.sub_(values[node]), values[node], gradients[node], masks)
    roundings = [*of_weights.values(), *of_tensors.values()]
    for rounding in roundings:
        rounding.harm /= frames
    return roundings


def drift_by_layer(roundings: list[Rounding], in_float: frozenset[str]) -> list[LayerDrift]:
    """Of the roundings that are left, the worst layer first."""
    left: dict[str, list[Rounding]] = {}
    for rounding in roundings:
        if not rounding.happens_for <= in_float:
            left.setdefault(rounding.layer, []).append(rounding)
    total = sum(one.harm for own in left.values() for one in own) or 1.0
    layers = [
        LayerDrift(
            layer=layer,
            share=sum(one.harm for one in own) / total,
            at_targets=_relative_error(own, 0),
            on_background=_relative_error(own, 1),
        )
        for layer, own in left.items()
    ]
    return sorted(layers, key=lambda layer: -layer.share)


def _relative_error(roundings: list[Rounding], where: int) -> float | None:
    """Separate roundings are independent, so their squares add up."""
    shares = [error / value for one in roundings for error, value in [one.energy[:, where]] if value]
    return float(sum(shares) ** 0.5) if shares else None


def _signed_sum(outputs: list[Tensor], head: Head, branches: list[list[BoxLayer]], random: torch.Generator) -> Tensor:
    levels, bins = head.by_level(outputs), head.box_bins
    logits = [level.scores[0].amax(dim=2) for level in levels]
    least = min(LEAST_LOGIT, max(float(level.detach().max()) for level in logits))  # an empty frame's best cell
    terms = []
    for index, (level, boxes) in enumerate(zip(logits, (one.boxes for one in levels), strict=True)):
        if not (chosen := level >= least).any():
            continue
        edges = box_edges((_run_branch(branches[index], boxes) if branches else boxes)[0][chosen], bins)
        terms.append(torch.column_stack([level[chosen], EDGE_WEIGHT * edges / box_sizes(edges) / 2]))
    cells = torch.cat(terms)
    return (cells * torch.randn(cells.shape, generator=random).sign()).sum() / math.sqrt(len(cells))


def _run_branch(layers: list[BoxLayer], features: Tensor) -> Tensor:
    values = features.permute(0, 3, 1, 2)
    for layer in layers:
        weight = torch.from_numpy(layer.weight).permute(3, 2, 0, 1)
        values = F.conv2d(values, weight, torch.from_numpy(layer.bias), padding="same")
        values = F.silu(values) if layer.silu else values
    return values.permute(0, 2, 3, 1)


class _Masks(dict[tuple[int, int], Tensor]):
    """For each size of map, which cells touch a target and which do not."""

    def __init__(self, boxes: Tensor) -> None:
        self._boxes = boxes

    def __missing__(self, size: tuple[int, int]) -> Tensor:
        mask = torch.zeros(size)
        for x1, y1, x2, y2 in (self._boxes.clamp(0, 1) * torch.tensor(size[::-1] * 2)).long().tolist():
            mask[y1 : y2 + 1, x1 : x2 + 1] = 1
        self[size] = torch.stack([mask, 1 - mask]).flatten(1)
        return self[size]


def _add(rounding: Rounding, error: Tensor, exact: Tensor, gradient: Tensor, masks: _Masks | None) -> None:
    """`masks` is None for a tensor that is no feature map."""
    rounding.harm += float((gradient * error).sum()) ** 2
    if masks is not None and error.ndim == 4:
        squares = torch.stack([torch.linalg.vector_norm(one[0], dim=0).flatten() for one in (error, exact)]) ** 2
        rounding.energy += (squares @ masks[error.shape[2], error.shape[3]].T).numpy()

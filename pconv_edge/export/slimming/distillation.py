"""Train the student to give the reference's scores and boxes. It needs no labels."""

import math
from collections.abc import Iterable

import torch
import torch.nn.functional as F
from torch import Tensor

from pconv_edge.export.slimming.sparse_run import SparseRun, Weights
from pconv_edge.export.slimming.student import Student, weight_names

LEARNING_RATE = 0.004  # as a share of each filter's own size, since BatchNorm is folded in and no longer evens them out
WARM_UP_SHARE = 0.08
TEMPERATURE = 2.0  # above 1, low scores count for more; mAP depends on their order too
BOX_WEIGHT = 2.0
LEAST_BOX_SCORE = 0.02  # below it, a box is next to never used


def box_edges(boxes: Tensor, bins: int) -> Tensor:
    """The four distances from a grid cell's centre, in grid cells."""
    return boxes if bins == 1 else boxes.unflatten(-1, (4, bins)).softmax(dim=-1) @ torch.arange(float(bins))


def box_sizes(edges: Tensor) -> Tensor:
    """The box's side along each edge's axis."""
    return (edges[..., :2] + edges[..., 2:]).detach().clamp(min=0.25).tile(2)


def distil(student: Student, teacher: Student, steps: Iterable[list[Tensor]], count: int) -> None:
    """Each of the `count` steps is a list of batches. Both networks have the same head."""
    trained, sizes = {}, {}
    for conv in student.convs:
        (weight, bias), (weight_name, bias_name) = student.weights_of(conv), weight_names(conv)
        size = weight.square().mean(dim=(1, 2, 3), keepdim=True).sqrt().clamp(min=1e-12)
        is_live = (weight != 0).any(dim=1, keepdim=True).any(dim=0, keepdim=True)  # a mask's zeros stay zeros
        trained[weight_name] = (weight / size).contiguous(memory_format=torch.channels_last).requires_grad_()
        trained[bias_name] = bias.clone().requires_grad_()
        sizes[weight_name] = size * is_live

    def weights() -> dict[str, Tensor]:
        return {name: value * sizes[name] if name in sizes else value for name, value in trained.items()}

    ours, theirs = SparseRun(student), SparseRun(teacher)
    optimizer = torch.optim.Adam(trained.values(), betas=(0.9, 0.99), fused=True)
    for step, batches in enumerate(steps):
        warmed = min((step + 1) / (WARM_UP_SHARE * count), 1)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * warmed * (1 + math.cos(math.pi * step / count)) / 2
        optimizer.zero_grad()
        current = weights()
        torch.stack([_loss(ours, current, theirs, batch, student.head.box_bins) for batch in batches]).sum().backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)  # a crowded frame then counts no more than another
        optimizer.step()
    final = weights()
    for conv in student.convs:
        student.set_weights(conv, *(final[name] for name in weight_names(conv)))


def _loss(student: SparseRun, weights: Weights, teacher: SparseRun, batch: Tensor, bins: int) -> Tensor:
    total = torch.zeros(())
    for level, (ours, theirs) in enumerate(zip(student.levels(batch, weights), teacher.levels(batch, {}), strict=True)):
        scores = theirs.scores.sigmoid()
        softened = ours.scores / TEMPERATURE, (theirs.scores / TEMPERATURE).sigmoid()
        total = total + TEMPERATURE * F.binary_cross_entropy_with_logits(*softened, reduction="sum")
        best = scores.amax(dim=-1)
        if len(cells := (best > LEAST_BOX_SCORE).nonzero()):
            edges = box_edges(student.boxes_at(level, ours.boxes, cells, weights), bins)
            wanted = box_edges(teacher.boxes_at(level, theirs.boxes, cells, {}), bins)
            errors = ((edges - wanted).abs() / box_sizes(wanted)).mean(dim=1)
            total = total + BOX_WEIGHT * (best[cells.unbind(1)] * errors).sum()
    return total

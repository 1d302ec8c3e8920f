"""A head's box values as distances, in torch, so that they have gradients."""

import torch
from torch import Tensor


def box_edges(boxes: Tensor, bins: int) -> Tensor:
    """The four distances from a grid cell's centre, in grid cells."""
    if bins == 1:
        return boxes
    return torch.unflatten(boxes, -1, (4, bins)).softmax(dim=-1) @ torch.arange(float(bins), device=boxes.device)


def box_sizes(edges: Tensor) -> Tensor:
    """The box's side along each edge's axis."""
    return (edges[..., :2] + edges[..., 2:]).detach().clamp(min=0.25).tile(2)

"""The two ways to make a network smaller, and how they are carried out."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.fx import Node

from pconv_edge.export.graph.nodes import aten, calls, shape_of, source_of
from pconv_edge.export.slimming.channels import Channels
from pconv_edge.export.slimming.student import Student, is_dense, is_depthwise

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Cuts:
    channels: frozenset[int] = frozenset()  # by id
    branches: frozenset[Node] = frozenset()  # residual sums that keep only their shortcut

    def __or__(self, other: "Cuts") -> "Cuts":
        return Cuts(self.channels | other.channels, self.branches | other.branches)

    def kept_channels(self, channels: Channels) -> Mask:
        kept = np.ones(channels.count, bool)
        kept[list(self.channels)] = False
        return kept

    def inputs_of(self, node: Node) -> list[Node]:
        return [shortcut_and_branch(node)[0]] if node in self.branches else node.all_input_nodes


def residual_sums(student: Student) -> list[Node]:
    """Those of the form x + f(x), such as a bottleneck or an attention block ends in."""
    sums = (node for node in calls(student.network, aten.add.Tensor) if len(node.all_input_nodes) == 2)
    return [node for node in sums if _is_residual(node)]


def shortcut_and_branch(node: Node) -> tuple[Node, Node]:
    shortcut, branch = sorted(node.all_input_nodes)
    return shortcut, branch


def _is_residual(node: Node) -> bool:
    shortcut, branch = shortcut_and_branch(node)
    seen, waiting = set[Node](), [branch]
    while waiting:
        sources = [one for one in waiting.pop().all_input_nodes if one not in seen and not one < shortcut]
        seen.update(sources)
        waiting += sources
    return shortcut in seen and shape_of(shortcut) == shape_of(node) and len(shape_of(node)) == 4


@dataclass(frozen=True, eq=False)
class InputMoments:
    """Of the channels that a convolution reads."""

    mean: NDArray[np.float64]
    covariance: NDArray[np.float64]


def apply_cuts(student: Student, channels: Channels, cuts: Cuts, moments: dict[Node, InputMoments]) -> Student:
    """The result's nodes no longer know their shapes, until it is saved and loaded."""
    kept = cuts.kept_channels(channels)
    for conv in student.convs:
        weight, bias = (tensor.double().numpy() for tensor in student.weights_of(conv))
        filters = kept[channels.ids[conv]]
        if is_dense(conv):
            inputs = kept[channels.ids[source_of(conv)]]
            weight, bias = _refit(weight, bias, inputs, moments[conv])
        elif is_depthwise(conv):
            conv.update_arg(6, int(filters.sum()))
        student.set_weights(conv, torch.from_numpy(weight[filters]), torch.from_numpy(bias[filters]))
    for node in sorted(cuts.branches, reverse=True):
        node.replace_all_uses_with(shortcut_and_branch(node)[0])
    return student.with_levels(student.head.strides)


def _refit(
    weight: NDArray[np.float64], bias: NDArray[np.float64], kept: Mask, moments: InputMoments
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Put in each removed channel's place its least-squares prediction from the channels that stay."""
    if kept.all():
        return weight, bias
    covariance, removed = moments.covariance, ~kept
    slopes = np.linalg.solve(covariance[np.ix_(kept, kept)], covariance[np.ix_(kept, removed)])
    offsets = moments.mean[removed] - moments.mean[kept] @ slopes
    refitted = weight[:, kept] + np.einsum("oryx,kr->okyx", weight[:, removed], slopes, optimize=True)
    return refitted, bias + weight[:, removed].sum(axis=(2, 3)) @ offsets

"""How much the detections depend on each channel that a convolution reads, and on each residual branch.

This is the Fisher information. One backward pass gives the gradient g of a randomly signed sum of the scores and box
edges. Replacing a value a with its mean μ moves that sum by g·(a - μ), and the mean square of that is the harm.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.fx import Interpreter, Node

from pconv_edge.export.slimming.cuts import InputMoments, residual_sums, shortcut_and_branch
from pconv_edge.export.slimming.distillation import BOX_WEIGHT
from pconv_edge.export.slimming.student import Student, is_dense
from pconv_edge.models.boxes import box_edges, box_sizes

SAMPLED_PLACES = 256  # of each batch, for the covariance of a convolution's input
DAMPING = 1e-3  # of the mean variance; keeps a refit from leaning on channels that barely differ


@dataclass(frozen=True, eq=False)
class Importance:
    moments: dict[Node, InputMoments]  # by dense convolution
    harm_per_variance: dict[Node, NDArray[np.float64]]  # of each of its input channels
    branch_harm: dict[Node, float]  # by residual sum


class _Tapped(Interpreter):
    """Gives each convolution its own view of its input, and so its own share of that input's gradient."""

    def __init__(self, student: Student) -> None:
        super().__init__(student.network)
        self._convs, self._sums = set(filter(is_dense, student.convs)), set(residual_sums(student))
        self.inputs: dict[Node, Tensor] = {}
        self.sums: dict[Node, tuple[Tensor, Tensor]] = {}  # each with its branch

    def run_node(self, n: Node) -> Any:
        if n in self._convs:
            (features, *others), keywords = self.fetch_args_kwargs_from_env(n)
            self.inputs[n] = (
                features.view_as(features) if features.requires_grad else features.detach().requires_grad_()
            )
            return torch.conv2d(self.inputs[n], *others, **keywords)
        result = super().run_node(n)
        if n in self._sums:
            self.sums[n] = result, self.env[shortcut_and_branch(n)[1]]
        return result


class _InputTally:
    def __init__(self) -> None:
        self._samples: list[Tensor] = []
        self._gradient_sums: list[Tensor] = []
        self._products: list[Tensor] = []

    def add(self, values: Tensor, gradient: Tensor, random: torch.Generator) -> None:
        self._gradient_sums.append(gradient.sum(dim=(2, 3)))
        self._products.append((gradient * values).sum(dim=(2, 3)))
        # Targets cover a thousandth of a frame, so most places are drawn where the gradient is.
        reach = torch.linalg.vector_norm(gradient, dim=1).flatten()
        places = torch.multinomial(reach + reach.mean() / 4 + 1e-20, SAMPLED_PLACES, replacement=True, generator=random)
        self._samples.append(values.permute(0, 2, 3, 1).flatten(0, 2)[places])

    def result(self) -> tuple[InputMoments, NDArray[np.float64]]:
        samples = torch.cat(self._samples).double()
        mean, covariance = samples.mean(dim=0), torch.atleast_2d(samples.T.cov())
        covariance += (DAMPING * covariance.diagonal().mean() + 1e-12) * torch.eye(len(mean))
        harm = (torch.cat(self._products) - mean * torch.cat(self._gradient_sums)).square().sum(dim=0)
        return InputMoments(mean.numpy(), covariance.numpy()), (harm / covariance.diagonal()).numpy()


def measure_importance(student: Student, batches: Iterable[Tensor], seed: int) -> Importance:
    run, random = _Tapped(student), torch.Generator().manual_seed(seed)
    tallies = {conv: _InputTally() for conv in student.convs if is_dense(conv)}
    branch_harm = dict.fromkeys(residual_sums(student), 0.0)
    for batch in batches:
        total = _signed_sum(run.run(batch), student, random)
        watched = [*run.inputs.values(), *(result for result, _ in run.sums.values())]
        gradients = iter(torch.autograd.grad(total, watched, materialize_grads=True))
        with torch.no_grad():
            for conv, values in run.inputs.items():
                tallies[conv].add(values, next(gradients), random)
            for node, (_, branch) in run.sums.items():
                branch_harm[node] += float((next(gradients) * branch).sum(dim=(2, 3)).square().sum())
    results = {conv: tally.result() for conv, tally in tallies.items()}
    moments = {conv: moment for conv, (moment, _) in results.items()}
    return Importance(moments, {conv: harm for conv, (_, harm) in results.items()}, branch_harm)


def _signed_sum(outputs: list[Tensor], student: Student, random: torch.Generator) -> Tensor:
    """Each output is weighted as the distillation loss weighs a small error in it."""
    terms = []
    for level in student.head.by_level(outputs):
        scores, edges = level.scores.detach().sigmoid(), box_edges(level.boxes, student.head.box_bins)
        terms.append(level.scores * (scores * (1 - scores)).sqrt())
        terms.append(BOX_WEIGHT * edges * scores.amax(dim=-1, keepdim=True).sqrt() / box_sizes(edges))
    values = torch.cat([term.flatten() for term in terms])
    return (values * torch.randn(values.shape, generator=random).sign()).sum()

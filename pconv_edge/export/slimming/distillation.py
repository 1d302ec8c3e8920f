"""Train the student to give the reference's scores and boxes. It needs no labels."""

import math
import os
from collections.abc import Iterable

import torch
import torch.nn.functional as F
from torch import Tensor

from pconv_edge.export.slimming.soap import Soap
from pconv_edge.export.slimming.sparse_run import SparseRun
from pconv_edge.export.slimming.student import Student, weight_names
from pconv_edge.models.boxes import box_edges, box_sizes

LEARNING_RATE = 0.008  # as a share of each filter's own size, since BatchNorm is folded in and no longer evens them out
BIAS_LEARNING_RATE = 0.001
WARM_UP_SHARE = 0.08
TEMPERATURE = 2  # above 1, low scores count for more; mAP depends on their order too
BOX_WEIGHT = 2
LEAST_BOX_SCORE = 0.02  # below it, a box is next to never used


def training_device() -> torch.device:
    """A CUDA GPU if there is one, set up so that a repeated run gives the same weights."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.backends.cudnn.allow_tf32 = False  # it keeps only 10 bits
    return torch.device("cuda")


def distil(student: Student, teacher: Student, steps: Iterable[list[Tensor]], count: int, device: torch.device) -> None:
    """Each of the `count` steps is a list of batches. Both networks have the same head, and stay on the CPU."""
    ours, theirs = SparseRun(student, device), SparseRun(teacher, device)
    kernels, sizes, biases = {}, {}, {}
    for kernel_name, bias_name in map(weight_names, student.convs):
        kernel = ours.weights[kernel_name]
        size = kernel.square().mean(dim=(1, 2, 3), keepdim=True).sqrt().clamp(min=1e-12)
        is_live = (kernel != 0).any(dim=1, keepdim=True).any(dim=0, keepdim=True)  # a mask's zeros stay zeros
        kernels[kernel_name] = (kernel / size).contiguous(memory_format=torch.channels_last).requires_grad_()
        sizes[kernel_name] = size * is_live
        biases[bias_name] = ours.weights[bias_name].clone().requires_grad_()

    def update_weights() -> None:
        ours.weights |= biases | {name: kernel * sizes[name] for name, kernel in kernels.items()}

    of_kernels = [Soap(kernel) for kernel in kernels.values()]
    of_biases = torch.optim.Adam(biases.values(), betas=(0.9, 0.99), foreach=True)
    for step, batches in enumerate(steps):
        update_weights()
        torch.stack([_loss(ours, theirs, one.to(device), student.head.box_bins) for one in batches]).sum().backward()
        # A crowded frame then counts no more than another.
        torch.nn.utils.clip_grad_norm_([*kernels.values(), *biases.values()], 1.0)
        share = min((step + 1) / (WARM_UP_SHARE * count), 1) * (1 + math.cos(math.pi * step / count)) / 2
        for optimizer in of_kernels:
            optimizer.step(share * LEARNING_RATE)
        of_biases.param_groups[0]["lr"] = share * BIAS_LEARNING_RATE
        of_biases.step()
        of_biases.zero_grad()
    update_weights()
    for conv in student.convs:
        student.set_weights(conv, *(ours.weights[name].cpu() for name in weight_names(conv)))


def _loss(student: SparseRun, teacher: SparseRun, batch: Tensor, bins: int) -> Tensor:
    total = torch.zeros((), device=batch.device)
    for level, (ours, theirs) in enumerate(zip(student.levels(batch), teacher.levels(batch), strict=True)):
        scores = theirs.scores.sigmoid()
        softened = ours.scores / TEMPERATURE, (theirs.scores / TEMPERATURE).sigmoid()
        total = total + TEMPERATURE * F.binary_cross_entropy_with_logits(*softened, reduction="sum")
        best = scores.amax(dim=-1)
        if len(cells := (best > LEAST_BOX_SCORE).nonzero()):
            edges = box_edges(student.boxes_at(level, ours.boxes, cells), bins)
            wanted = box_edges(teacher.boxes_at(level, theirs.boxes, cells), bins)
            errors = ((edges - wanted).abs() / box_sizes(wanted)).mean(dim=1)
            total = total + BOX_WEIGHT * (best[cells.unbind(1)] * errors).sum()
    return total

"""Build each distinct PConv shape as a model of one layer, with the same passes as a whole network gets."""

import pkgutil
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from pconv_edge.artifacts.spec import Precision
from pconv_edge.artifacts.sweep_folder import (
    LAYER_INPUT,
    LAYER_OUTPUT,
    SWEPT_LAYERS,
    LayerShape,
    SweptLayer,
    SweptLayers,
)
from pconv_edge.errors import PconvEdgeError
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.graph.capture import capture
from pconv_edge.export.graph.cost import cost_of
from pconv_edge.export.graph.nodes import editable
from pconv_edge.export.jobs import SweepJob
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.passes.options import PassOptions, Reparam
from pconv_edge.metrics.drift import output_error
from pconv_edge.models.layers import PaddedPConv, PConv, PConvBlock, pconv_cascade, pinwheel_mask
from pconv_edge.progress import Progress
from pconv_edge.runtimes.engines import ENGINES, Setup
from pconv_edge.runtimes.verification import tolerance_for
from pconv_edge.storage import hash_file, staged

KERNELS = range(3, 12)
RATIOS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)

Candidate = tuple[str, str, str, nn.Module, Reparam]  # kind, taps, settings, the layer, how to treat a pair


class ChannelsLast(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, image: Tensor) -> tuple[Tensor]:
        return (self.layer(image.permute(0, 3, 1, 2)).permute(0, 2, 3, 1),)


def build_sweep(job: SweepJob, progress: Progress) -> SweptLayers:
    name, shape = job.format, job.shape
    torch.manual_seed(0)
    entry, example = FORMATS[name], torch.randn(shape.input)
    candidates = [candidate for candidate in _candidates(shape) if candidate[0].split()[0] in ("plain", *job.kinds)]
    layers: list[SweptLayer] = []
    with staged(job.folder, SWEPT_LAYERS) as scratch:
        for kind, taps, settings, layer, reparam in progress.track(f"{name}: building layers", candidates):
            module = ChannelsLast(layer).eval().requires_grad_(False)
            graph = editable(capture(module, example))
            apply_passes(graph, PassOptions(reparam=reparam, without=entry.without))
            path = scratch / f"{len(layers):02}-{entry.model_file}"
            pkgutil.resolve_name(entry.writer)(graph, {LAYER_INPUT: example}, [LAYER_OUTPUT], path, Precision.fp32)

            engine = ENGINES[name].load()(path, {LAYER_INPUT: example.numpy()}, [LAYER_OUTPUT], Setup(threads=1))
            expected = np.asarray(module(example)[0])
            if output_error([(engine.run()[LAYER_OUTPUT], expected)]).max > tolerance_for(np.abs(expected).max()):
                raise PconvEdgeError(
                    f"the {kind} layer ({settings}) does not match torch's in {engine.describe().name}"
                )
            flops = cost_of(graph).flops
            layers.append(SweptLayer(kind=kind, taps=taps, settings=settings, flops=flops, model_file=path.name))
        built = SweptLayers(
            key=job.key, layers=layers, files={path.name: hash_file(path) for path in scratch.iterdir()}
        )
        built.write(scratch / SWEPT_LAYERS)
    return built


def _candidates(shape: LayerShape) -> Iterator[Candidate]:
    widths, stride = (shape.in_channels, shape.out_channels), shape.stride
    plain = nn.Sequential(nn.Conv2d(*widths, 3, stride, 1), nn.BatchNorm2d(shape.out_channels), nn.SiLU())
    yield "plain Conv", "9 in 3×3", "k3", plain, Reparam.never
    masks = distinct_masks([kernel for kernel in KERNELS if kernel % 2])
    for taps, settings, kernel, ratio in masks:
        yield "masked", taps, settings, PConv(*widths, kernel, stride, ratio), Reparam.never
    for taps, settings, kernel, ratio in masks if stride == 1 else []:  # the block has no stride
        yield "depthwise", taps, settings, PConvBlock(*widths, kernel, ratio), Reparam.never
    for taps, settings, _, ratio in distinct_masks([3]):
        pair = pconv_cascade(*widths, stride, ratio)
        yield "two-3x3 apart", taps, settings, pair, Reparam.never
        if pinwheel_mask(3, ratio).sum() > 1:
            yield "two-3x3 merged", taps, settings, pair, Reparam.always
    for kernel in KERNELS:
        yield "padded", f"4 × {kernel}", f"k{kernel}", PaddedPConv(*widths, kernel, stride), Reparam.never


def distinct_masks(kernels: list[int]) -> list[tuple[str, str, int, float]]:
    """For each mask that differs after cropping: its taps, all settings that give it, and one of those."""
    groups: dict[frozenset[tuple[int, ...]], dict[int, list[float]]] = {}
    for kernel in kernels:
        for ratio in RATIOS:
            offsets = frozenset(map(tuple, (pinwheel_mask(kernel, ratio).nonzero() - kernel // 2).tolist()))
            groups.setdefault(offsets, {}).setdefault(kernel, []).append(ratio)
    masks = []
    for offsets, ratios_of in sorted(groups.items(), key=lambda group: len(group[0])):
        side = 2 * max(row for row, _ in offsets) + 1
        settings = ", ".join(f"k{k} {r[0]}" + (f"–{r[-1]}" if r[1:] else "") for k, r in ratios_of.items())
        kernel = min(ratios_of)
        masks.append((f"{len(offsets)} in {side}×{side}", settings, kernel, ratios_of[kernel][0]))
    return masks

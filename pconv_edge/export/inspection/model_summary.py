"""A model's masks, and its feature maps on one frame."""

from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.fx import GraphModule

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.artifacts.model_summary import HeatMap, ModelSummary, Pinwheel
from pconv_edge.data.dataset import Dataset
from pconv_edge.data.frames import Frame, as_gray, read_frame, to_base64
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.export.graph.capture import CameraNetwork
from pconv_edge.export.graph.cost import cost_of
from pconv_edge.models.checkpoint import Checkpoint
from pconv_edge.models.layers import APBottleneck, MaskedConv2d, PaddedPConv
from pconv_edge.runtimes.preprocess import Letterbox

LONGEST_SIDE = 320  # pixels, of each stored picture
COARSEST_STRIDE = 8  # beyond it, a small target is less than a cell

PinwheelLayer = MaskedConv2d | PaddedPConv | APBottleneck


def summarise_model(
    camera: CameraNetwork, checkpoint: Checkpoint, graph: GraphModule, spec: InputSpec, frames: Dataset
) -> ModelSummary:
    sample = frames.showcase
    frame = spec.in_8_bits(read_frame(sample.image))
    cost = cost_of(graph)
    return ModelSummary(
        parameters=cost.parameters,
        flops=cost.flops,
        pinwheels=[describe_pinwheel(*found) for found in pinwheels_of(checkpoint.network).items()],
        frame=frames.name_of(sample),
        png=to_base64(_shrunk(as_gray(frame))),
        targets=[] if sample.labels is None else targets_in_pixels(sample.labels, 1, 1).boxes.tolist(),
        heat_maps=_heat_maps(camera, checkpoint.layers, spec, frame),
    )


def pinwheels_of(network: nn.Module) -> dict[str, PinwheelLayer]:
    return {
        location.removeprefix("model.").removeprefix("model."): module
        for location, module in network.named_modules()
        if isinstance(module, PinwheelLayer)
    }


def describe_pinwheel(location: str, layer: PinwheelLayer) -> Pinwheel:
    if isinstance(layer, APBottleneck):
        description = f"padded bottleneck, one kernel at four corners, {layer.cv1.conv.in_channels} channels"
        return Pinwheel(location=location, description=description, mask=_blade_taps(layer.pad, [layer.cv1.conv] * 4))
    if isinstance(layer, PaddedPConv):
        blade, join = layer.cw.conv, layer.cat.conv
        shape = f"{blade.in_channels}→{join.out_channels} channels, stride {blade.stride[0]}"
        mask = _blade_taps(layer.pad, [blade, blade, layer.ch.conv, layer.ch.conv])
        return Pinwheel(location=location, description=f"padded, blades of {blade.kernel_size[1]}, {shape}", mask=mask)
    conv = layer.conv
    live = (layer.mask != layer.floor).reshape(-1, *conv.kernel_size).any(dim=0)
    kind = "depthwise masked" if conv.groups == conv.in_channels > 1 else "masked"
    shape = f"{conv.in_channels}→{conv.out_channels} channels, stride {conv.stride[0]}"
    taps = live.nonzero()
    support = "×".join(map(str, (taps.amax(dim=0) - taps.amin(dim=0) + 1).tolist())) if len(taps) else "nothing"
    description = f"{kind} {conv.kernel_size[0]}×{conv.kernel_size[1]}, {len(taps)} live taps within {support}, {shape}"
    if layer.floor:
        description += f"; ε = {layer.floor:g} keeps the other taps too"
    return Pinwheel(location=location, description=description, mask=live.tolist())


def _blade_taps(pads: list[nn.ZeroPad2d], convs: list[nn.Conv2d]) -> list[list[bool]]:
    taps = {
        (row - pad.padding[2], column - pad.padding[0])
        for pad, conv in zip(pads, convs, strict=True)
        for row, column in np.ndindex(*conv.kernel_size)
    }
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*taps, strict=True))
    return [[(row, column) in taps for column in columns] for row in rows]


def _heat_maps(camera: CameraNetwork, layers: list[Any], spec: InputSpec, frame: Frame) -> list[HeatMap]:
    """Of the first layer at each fine stride, where PConv goes, and of the head's finest input."""
    letterbox = Letterbox(spec)
    place = letterbox.fill(frame)
    maps: dict[int, HeatMap] = {}
    indices = {layer: index for index, layer in enumerate(layers[:-1])}

    def watch(layer: Any, _: Any, output: object) -> None:
        if not (isinstance(output, Tensor) and output.dim() == 4):
            return
        index, stride = indices[layer], round(spec.height / output.shape[2])
        is_first = 1 <= stride <= COARSEST_STRIDE and all(one.stride != stride for one in maps.values())
        if is_first or layer.i == layers[-1].f[0]:
            rows = slice(place.top // stride, -(-(place.top + place.height) // stride))
            columns = slice(place.left // stride, -(-(place.left + place.width) // stride))
            png = to_base64(_shrunk(_departure(output[0, :, rows, columns])))
            maps[index] = HeatMap(layer=index, kind=type(layer).__name__, stride=stride, png=png)

    hooks = [layer.register_forward_hook(watch) for layer in indices]
    camera(torch.from_numpy(letterbox.tensor))
    for hook in hooks:
        hook.remove()
    return list(maps.values())


def _departure(features: Tensor) -> Frame:
    """How far each cell is from the frame's usual features. Border cells see the padding, and do not set the scale."""
    usual = features.flatten(1).median(dim=1).values[:, None, None]
    distance = (features - usual).square().mean(dim=0).sqrt()
    inner = distance[1:-1, 1:-1] if min(distance.shape) > 2 else distance
    return np.asarray((255 * distance / inner.max().clamp(min=1e-12)).clamp(max=255).round().numpy(), np.uint8)


def _shrunk(picture: Frame) -> Frame:
    zoom = min(LONGEST_SIDE / max(picture.shape), 1)
    size = [max(round(side * zoom), 1) for side in picture.shape[::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)

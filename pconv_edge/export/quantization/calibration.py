"""Watch the float graph on real frames, and choose every tensor's scale and every integer weight."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule, Interpreter, Node

from pconv_edge.errors import PconvEdgeError
from pconv_edge.export.graph.conv import Conv
from pconv_edge.export.quantization.annotation import Annotation, is_float_tensor
from pconv_edge.export.quantization.params import QuantParams, Range, choose_params
from pconv_edge.export.quantization.weights import InputStatistics, RoundedWeights

PLACES = 48  # in each frame, at which the convolutions' inputs are sampled: so many on targets, and so many anywhere


@dataclass(frozen=True, eq=False)
class Example:
    """A frame as the network takes it, and what the reference finds there."""

    name: str
    tensor: Tensor
    boxes: Tensor  # x1, y1, x2, y2 as fractions of the input


@dataclass(frozen=True)
class Calibration:
    annotation: Annotation
    params: dict[Node, QuantParams]
    weights: dict[Node, RoundedWeights]


class Watcher(Interpreter):
    """Runs a graph, and shows each result to a function."""

    def __init__(self, network: GraphModule, watch: Callable[[Node, Tensor], None]) -> None:
        super().__init__(network)
        self.extra_traceback = False  # it would rewrite the message of an error
        self._watch = watch

    def run_node(self, n: Node) -> Any:
        result = super().run_node(n)
        self._watch(n, result)
        return result


def calibrate(annotation: Annotation, examples: Iterable[Example]) -> Calibration:
    patches = {node: InputStatistics(conv) for node in annotation.convs if (conv := Conv.of(annotation.network, node))}
    readers: dict[Node, list[InputStatistics]] = {}
    for one in patches.values():
        readers.setdefault(one.conv.input, []).append(one)
    seen: dict[Node, Range] = {}

    def watch(node: Node, values: Tensor) -> None:
        for reader in readers.get(node, []):
            reader.add(values, places)
        if node in annotation.layer_of and node not in annotation.movers and is_float_tensor(node):
            low, high = values.amin().item(), values.amax().item()
            if not abs(high - low) < torch.inf:
                raise PconvEdgeError(f"layer {annotation.layer_of[node]} gives NaN or infinity on {example.name}")
            earlier = seen.get(node, (low, high))
            seen[node] = min(low, earlier[0]), max(high, earlier[1])

    random = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for example in examples:
            places = _places(example.boxes, random)
            Watcher(annotation.network, watch).run(example.tensor)
    params = choose_params(annotation, seen)
    largest = annotation.scheme.largest_weight
    weights = {node: one.round(largest, params[one.conv.input].scale) for node, one in patches.items()}
    return Calibration(annotation, params, weights)


def _places(boxes: Tensor, random: torch.Generator) -> Tensor:
    """Targets cover a thousandth of a frame, so an even sample would hold none."""
    places = torch.rand(2 * PLACES, 2, generator=random)
    if len(boxes):
        corners = boxes[torch.randint(len(boxes), (PLACES,), generator=random)][:, [1, 0, 3, 2]]
        places[:PLACES] = torch.lerp(corners[:, :2], corners[:, 2:], 2 * places[:PLACES] - 0.5)  # and around them
    return places.clamp(0, 0.9999)

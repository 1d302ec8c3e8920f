"""Run a model's own `forward`, and find its raw head by what it computes.

Whatever a head looks like, Ultralytics needs it to end in a table of boxes and scores. A feature map holds a level's
logits if its sigmoid equals that table's scores, and its distances if they decode to that table's boxes.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from pconv_edge.errors import InputError
from pconv_edge.models.boxes import box_edges

LEAST_SCORE = 3e-4  # below any threshold. Nearer to 0 or 1, an engine's sigmoid no longer tells its logit


class Step(NamedTuple):
    """One result within a forward pass, named so that it is found again in the next."""

    function: str
    channels: int
    stride: float
    number: int  # among the results that are alike in the above


@dataclass(frozen=True)
class Tap:
    step: Step
    channels: range
    is_overwritten: bool  # later in the forward pass


class _Watching(TorchFunctionMode):
    """Shows each feature map that is computed to a function."""

    def __init__(self, image: Tensor, see: Callable[[Step, Tensor], None]) -> None:
        super().__init__()
        self._height, self._see, self._counts = image.shape[2], see, Counter[object]()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and result.ndim == 4 and result.is_floating_point() and result.numel():
            kind = getattr(func, "__name__", ""), result.shape[1], self._height / result.shape[2]
            self._see(Step(*kind, self._counts[kind]), result)
            self._counts[kind] += 1
        return result


class OwnForwardNetwork(nn.Module):
    """Gives what a RawHeadNetwork does. Where it has no taps, it turns the decoded table back into that."""

    def __init__(self, model: nn.Module, strides: list[int], class_count: int, example: Tensor) -> None:
        super().__init__()
        self.model, self._strides, self._class_count = model, strides, class_count
        self.taps = self._find_taps(example)
        self.box_bins = len(self.taps[1].channels) // 4 if self.taps else 1

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        if not self.taps:
            levels = self._levels(self.model(image), image)
            return tuple(one for scores, distances in levels for one in (_logits(scores), distances))
        wanted, taken = {tap.step: tap for tap in self.taps}, {}

        def see(step: Step, result: Tensor) -> None:
            if step in wanted:
                taken[step] = result.clone() if wanted[step].is_overwritten else result

        with _Watching(image, see):
            self.model(image)
        return tuple(_window(taken[tap.step], tap.channels) for tap in self.taps)

    def _find_taps(self, example: Tensor) -> list[Tap]:
        self.model(example)  # a head may compute more on its first run, such as its anchors
        seen: dict[Step, tuple[Tensor, Tensor]] = {}

        def see(step: Step, result: Tensor) -> None:
            if step.stride in self._strides:
                seen[step] = result.clone(), result

        with _Watching(example, see):
            output = self.model(example)
        taps = []
        for scores, distances in self._levels(output, example):
            fitting = {step: maps for step, maps in seen.items() if maps[0].shape[2:] == scores.shape[2:]}
            for wanted, is_score in (scores, True), (distances, False):
                taps.append(next(self._taps_for(fitting, wanted, is_score), None))
        found = list(filter(None, taps))
        return found if len(found) == len(taps) and len({len(tap.channels) for tap in found[1::2]}) == 1 else []

    def _taps_for(self, maps: dict[Step, tuple[Tensor, Tensor]], wanted: Tensor, is_score: bool) -> Iterator[Tap]:
        """The earliest first. A map may hold a level's scores and its boxes, in either order."""
        classes = self._class_count
        for step, (values, at_the_end) in maps.items():
            count = step.channels
            windows = [range(classes), range(count - classes, count)]
            if not is_score:
                windows = [range(count), range(count - classes), range(classes, count)]
            for channels in (one for one in windows if one and one.start >= 0 and one.stop <= count):
                if (_gives_scores if is_score else _gives_distances)(_window(values, channels), wanted):
                    yield Tap(step, channels, not torch.equal(values, at_the_end))

    def _levels(self, output: object, image: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Each level's scores, and its distances in grid cells, from the decoded table."""
        sizes = [(image.shape[2] // stride, image.shape[3] // stride) for stride in self._strides]
        shape = 1, 4 + self._class_count, sum(rows * columns for rows, columns in sizes)
        table = next((one for one in tensors_in(output) if one.shape == shape), None)
        if table is None:
            raise InputError(
                f"its `forward` gives no table of the shape {list(shape)}, with a box and each class's score for "
                "every grid cell. Only detection heads that give Ultralytics' usual output can be exported."
            )
        levels, start = [], 0
        for stride, (rows, columns) in zip(self._strides, sizes, strict=True):
            part = table[:, :, start : start + rows * columns].reshape(1, -1, rows, columns)
            start += rows * columns
            cells = torch.stack(torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy"))[None] + 0.5
            shifts, halves = part[:, :2] / stride - cells, part[:, 2:4] / (2 * stride)
            levels.append((part[:, 4:], torch.cat([halves - shifts, halves + shifts], dim=1)))
        return levels


def tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, dict | Sequence) and not isinstance(value, str):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item)


def _window(values: Tensor, channels: range) -> Tensor:
    return values if len(channels) == values.shape[1] else values[:, channels.start : channels.stop]


def _logits(scores: Tensor) -> Tensor:
    inside = scores.clamp(LEAST_SCORE, 1 - LEAST_SCORE)
    return (inside / (1 - inside)).log()


def _gives_scores(values: Tensor, scores: Tensor) -> bool:
    return torch.allclose(values.sigmoid(), scores, rtol=1e-5, atol=1e-9)


def _gives_distances(values: Tensor, distances: Tensor) -> bool:
    if values.shape[1] % 4:
        return False
    edges = box_edges(values.permute(0, 2, 3, 1), values.shape[1] // 4)
    return torch.allclose(edges, distances.permute(0, 2, 3, 1), rtol=0, atol=1e-3)

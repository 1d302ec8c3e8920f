"""A sparse artifact's box branch, run only at the cells that passed the threshold.

Each layer is computed once at every cell that a later layer reads, and taps outside the map read zeros. So
the result is the dense branch's, at the border too, and a crowded frame never needs more arithmetic than it.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float32]
Cells = NDArray[np.intp]  # row · width + column
Convert = Callable[[NDArray[Any]], Floats]

BATCH = 512  # cells at a time, which bounds memory and keeps the patches in cache

_blas_lock = threading.Lock()  # the BLAS thread count belongs to the whole process


@dataclass(frozen=True, eq=False)
class BoxLayer:
    weight: Floats  # height × width × inputs × outputs, centred on the cell
    bias: Floats
    silu: bool


def boxes_at(layers: list[BoxLayer], features: Floats, cells: Cells, as_floats: Convert = np.asarray) -> Floats:
    """The branch's output at these cells of an H×W×C feature map, of which only what is read is converted."""
    height, width, channels = features.shape
    # Backwards first: for each layer, the row of its input that each tap of each of its cells reads.
    reads = []
    for layer in layers[:0:-1]:
        taps, inside = _taps(cells, layer, height, width)
        cells = np.unique(taps[inside])
        reads.append((np.searchsorted(cells, taps), inside))
    reads.append(_taps(cells, layers[0], height, width))

    values = features.reshape(-1, channels)
    # BLAS threads would fight the engine's, which spin while they wait for the next frame.
    with _blas_lock, _blas().limit(limits=1):
        for layer, (rows, inside) in zip(layers, reversed(reads), strict=True):
            values = _apply(layer, values, rows, inside, as_floats if layer is layers[0] else np.asarray)
    return values


def _taps(cells: Cells, layer: BoxLayer, height: int, width: int) -> tuple[Cells, NDArray[np.bool_]]:
    """For each cell, the cells under the kernel, and which of them lie inside the map."""
    down, across = _offsets(*layer.weight.shape[:2])
    rows, columns = cells[:, None] // width + down, cells[:, None] % width + across
    return rows * width + columns, (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)


@cache
def _offsets(height: int, width: int) -> tuple[Cells, Cells]:
    rows, columns = np.divmod(np.arange(height * width), width)
    return rows - height // 2, columns - width // 2


def _apply(layer: BoxLayer, values: Floats, rows: Cells, inside: NDArray[np.bool_], as_floats: Convert) -> Floats:
    weight = layer.weight.reshape(-1, len(layer.bias))
    result = np.empty((len(rows), len(layer.bias)), np.float32)
    for start in range(0, len(rows), BATCH):
        batch = slice(start, start + BATCH)
        patches = as_floats(_take(values, rows[batch]))
        patches[~inside[batch]] = 0
        sums = np.matmul(patches.reshape(len(patches), -1), weight, out=result[batch])
        sums += layer.bias
        if layer.silu:
            sums /= 1 + np.exp(np.minimum(-sums, 80))  # exp overflows at 89
    return result


def _take(values: Floats, rows: Cells) -> Floats:
    """`take` is the faster, but would first copy the whole of a map that has its channels first."""
    return (
        values.take(rows, axis=0, mode="clip") if values.flags.c_contiguous else values[rows.clip(0, len(values) - 1)]
    )


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def write_box_branches(path: Path, levels: list[list[BoxLayer]]) -> None:
    arrays = {
        f"{level}.{index}.{name}": np.asarray(value)
        for level, layers in enumerate(levels)
        for index, layer in enumerate(layers)
        for name, value in vars(layer).items()
    }
    np.savez(path, allow_pickle=False, **arrays)


def read_box_branches(path: Path) -> list[list[BoxLayer]]:
    levels: dict[str, list[BoxLayer]] = {}
    with np.load(path) as stored:
        for layer in (name.removesuffix(".weight") for name in stored if name.endswith(".weight")):
            parts = stored[f"{layer}.weight"], stored[f"{layer}.bias"], bool(stored[f"{layer}.silu"])
            levels.setdefault(layer.partition(".")[0], []).append(BoxLayer(*parts))
    return list(levels.values())

"""Where a frame's tiles lie."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

LEAST_OVERLAP = 64  # pixels, or a quarter of a smaller tile: a small target and its surround lie whole in some tile
COARSEST_STRIDE = 32  # on multiples of it, a target meets the same grid cells in every tile as in the whole frame


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Layout:
    tiles: list[Tile]
    overlapping: list[tuple[int, int]]  # pairs of tiles, each once
    height: int  # of the frame
    width: int
    overlap: tuple[int, int]  # the least, in x and in y


@lru_cache(maxsize=16)
def lay_out(frame_size: tuple[int, int], input_size: tuple[int, int]) -> Layout:
    """Sizes are height and width. A frame that fits the input is one tile."""
    rows, columns = map(_spans, frame_size, input_size)
    tiles = [Tile(left, top, right, bottom) for top, bottom in rows for left, right in columns]
    pairs = [
        (row * len(columns) + column, other_row * len(columns) + other_column)
        for row, other_row in _overlapping(rows)
        for column, other_column in _overlapping(columns)
        if (row, column) < (other_row, other_column)
    ]
    return Layout(tiles, pairs, *frame_size, overlap=(_overlap(input_size[1]), _overlap(input_size[0])))


def _overlap(side: int) -> int:
    return min(LEAST_OVERLAP, side // 4)


def _spans(length: int, side: int) -> list[tuple[int, int]]:
    """The fewest tiles along one axis, spread evenly."""
    if length <= side:
        return [(0, length)]
    last, longest_step = length - side, side - _overlap(side)
    steps, unit = math.ceil(last / longest_step), math.gcd(longest_step, COARSEST_STRIDE)
    starts = {min(math.ceil(index * last / (steps * unit)) * unit, last) for index in range(steps + 1)}
    return [(start, start + side) for start in sorted(starts)]


def _overlapping(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    numbered = list(enumerate(spans))
    return [(a, b) for a, first in numbered for b, second in numbered if first[0] < second[1] and second[0] < first[1]]

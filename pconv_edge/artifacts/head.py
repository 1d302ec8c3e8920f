"""What a network's outputs mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

T = TypeVar("T")


class HeadKind(Enum):
    raw_dense = "raw dense"  # class logits and box values, at every grid cell
    raw_sparse = "raw sparse"  # class logits, and the features from which the host computes boxes at the targets
    decoded = "decoded"  # boxes and scores in one table, as Ultralytics' exports give them


class Level(BaseModel):
    """The names of the two outputs that have one grid cell for every `stride` pixels."""

    stride: int
    scores: str  # a logit for each class
    boxes: str  # left, top, right and bottom distances from the cell's centre; if sparse, the box branch's input


@dataclass(frozen=True, eq=False)
class LevelOutputs(Generic[T]):
    """One level's outputs by role: as arrays, as tensors or as nodes of a graph."""

    scores: T
    boxes: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.scores, self.boxes))


class OutputScale(BaseModel):
    """An integer q stands for (q - zero_point) · scale."""

    scale: float
    zero_point: int


class DecodedOutput(BaseModel):
    """1 × (4 + classes) × N: centre, size and scores. If NMS-free, 1 × N × 6: corners, score and class."""

    name: str = "output0"
    box_unit: Literal["pixels", "fractions"] = "pixels"  # of the input
    has_nms: bool = False  # an imported file may do NMS itself, with a threshold of its own


class Head(BaseModel):
    levels: list[Level]  # of a decoded head, what it was decoded from, where that is known
    box_bins: int  # 1: a distance is given in grid cells; more: as logits over 0, 1, 2, … cells
    nms_free: bool
    box_branch: str | None = None  # a sparse artifact's file with that branch's weights
    layout: Literal["NHWC", "NCHW"] = "NHWC"  # of raw outputs
    integers: dict[str, OutputScale] = {}  # the outputs that are 8-bit integers, by name; all others are float32
    lowest_logit: float | None = None  # where lower class logits are cut off
    decoded: DecodedOutput | None = None

    @classmethod
    def dense(cls, strides: Sequence[int], box_bins: int = 1, nms_free: bool = False) -> "Head":
        levels = [Level(stride=stride, scores=f"scores_{i}", boxes=f"boxes_{i}") for i, stride in enumerate(strides)]
        return cls(levels=levels, box_bins=box_bins, nms_free=nms_free)

    @property
    def kind(self) -> HeadKind:
        if self.decoded:
            return HeadKind.decoded
        return HeadKind.raw_sparse if self.box_branch else HeadKind.raw_dense

    @property
    def strides(self) -> list[int]:
        return [level.stride for level in self.levels]

    @property
    def names(self) -> list[str]:
        """In the order in which the artifact gives its outputs."""
        return [self.decoded.name] if self.decoded else self.raw_names

    @property
    def raw_names(self) -> list[str]:
        return [name for level in self.levels for name in (level.scores, level.boxes)]

    def by_level(self, outputs: Sequence[T]) -> list[LevelOutputs[T]]:
        """Give each of a graph's raw outputs its role."""
        by_name = dict(zip(self.raw_names, outputs, strict=True))
        return [LevelOutputs(by_name[level.scores], by_name[level.boxes]) for level in self.levels]

    def as_floats(self, name: str, values: NDArray[Any]) -> NDArray[np.float32]:
        params = self.integers.get(name)
        if params is None:
            return values
        return (values.astype(np.float32) - params.zero_point) * np.float32(params.scale)

    def made_sparse(self, box_branch: str) -> "Head":
        levels = [level.model_copy(update={"boxes": f"features_{i}"}) for i, level in enumerate(self.levels)]
        return self.model_copy(update={"levels": levels, "box_branch": box_branch})

    def describe(self) -> str:
        return "NMS-free head" if self.nms_free else "NMS after the model"

"""How an engine does integer arithmetic."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Scheme:
    signed: bool = False  # activations are int8, not uint8
    symmetric: bool = False  # every zero point is 0
    # x86 without VNNI adds pairs of products in 16 bits, which weights of 7 bits cannot overflow.
    largest_weight: int = 127
    fused: bool = False  # activations and sums run inside the convolution, before its result is rounded
    stores_weights: bool = False  # as integers; otherwise as floats that the converter or the engine rounds
    stores_biases: bool = False
    # How an output that is rounded anyway leaves the graph. The converter makes integers of a "pair".
    outputs: Literal["floats", "integers", "pair"] = "floats"
    rounds_frame: bool = True  # otherwise the first layer stays in float
    least_integer_share: float = 0.81  # of the multiply-adds, when layers are kept in float
    floats_in_half: bool = False  # the layers kept in float compute in FP16
    complete: bool = False  # nothing may stay in float
    without: tuple[str, ...] = ()  # passes that pay in float on this format, but not with these integers

    @property
    def is_for_accelerators(self) -> bool:
        return self.symmetric or self.complete

    @property
    def limits(self) -> tuple[int, int]:
        return (-128, 127) if self.signed else (0, 255)

"""Which artifact this is. Its name follows from this description, and is never taken apart again."""

from enum import Enum
from typing import Literal

from pydantic import BaseModel, Field, PositiveInt

REFERENCE_FORMAT = "torch"
FORMAT_NAME = r"^[a-z][a-z0-9-]*$"  # it becomes part of a folder's name

# Whose input and outputs it has: our own; or those of Ultralytics' exports, in a file of ours or of theirs.
Interface = Literal["native", "dropin", "ultralytics"]


class Precision(str, Enum):
    fp32 = "fp32"
    fp16 = "fp16"
    bf16 = "bf16"
    int8 = "int8"
    int8_symmetric = "int8-symmetric"
    int8_full = "int8-full"

    def __str__(self) -> str:
        return self.value

    @property
    def arithmetic(self) -> "Precision":
        """What an engine computes in. The kinds of INT8 differ only in how they are quantized."""
        return Precision.int8 if self in (Precision.int8_symmetric, Precision.int8_full) else self

    @property
    def is_integer(self) -> bool:
        return self.arithmetic is Precision.int8

    @property
    def is_reduced(self) -> bool:
        """Whether it rounds more coarsely than the trained model does."""
        return self is not Precision.fp32


class ArtifactSpec(BaseModel, frozen=True, extra="forbid"):
    format: str = Field(pattern=FORMAT_NAME)
    precision: Precision = Precision.fp32
    slim: bool = False  # parts of the network were removed
    interface: Interface = "native"
    input_size: tuple[PositiveInt, PositiveInt]  # height and width

    @property
    def name(self) -> str:
        parts = [self.format, self.precision.value]
        if self.slim:
            parts.append("slim")
        if self.interface != "native":
            parts.append(self.interface)
        return "-".join(parts)

    @property
    def is_exact(self) -> bool:
        """Whether it was shown to give the trained model's detections. Any other is held to an accuracy budget."""
        return not (self.precision.is_reduced or self.slim or self.is_imported)

    @property
    def is_imported(self) -> bool:
        return self.interface == "ultralytics"

    @property
    def is_reference(self) -> bool:
        return self.format == REFERENCE_FORMAT

    def in_fp32(self) -> "ArtifactSpec":
        return self.model_copy(update={"precision": Precision.fp32})

"""What `inspect` shows of a checkpoint."""

from dataclasses import dataclass

from pconv_edge.artifacts.head import Head
from pconv_edge.artifacts.manifest import InputSpec, PassRecord, Source
from pconv_edge.artifacts.model_summary import Pinwheel


@dataclass(frozen=True)
class Cost:
    parameters: int
    flops: int  # two for each multiply-add of a convolution or matrix product


@dataclass(frozen=True)
class Findings:
    source: Source
    classes: list[str]
    input: InputSpec
    output: Head
    layers: list[tuple[str, str, int]]  # where its input comes from, class, parameters
    pinwheels: list[Pinwheel]
    passes: list[PassRecord]
    costs: dict[str, tuple[Cost, Cost]]  # before and after, for each layer with a PConv and for the whole

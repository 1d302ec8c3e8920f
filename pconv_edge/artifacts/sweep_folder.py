"""The single layers that `sweep` has built, described so that a machine without torch can time them."""

from typing import ClassVar

from pydantic import BaseModel

from pconv_edge.storage import Document

SWEPT_LAYERS = "layers.json"
LAYER_INPUT, LAYER_OUTPUT = "image", "output"


class LayerShape(BaseModel):
    """Where in a network the layer would sit."""

    in_channels: int
    out_channels: int
    height: int
    width: int
    stride: int

    @property
    def input(self) -> tuple[int, int, int, int]:
        return 1, self.height, self.width, self.in_channels


class SweptLayer(BaseModel):
    kind: str
    taps: str  # what is left of the kernel
    settings: str  # each kernel size and ratio that gives this shape
    flops: int
    model_file: str


class SweptLayers(Document):
    description: ClassVar[str] = "the list of a sweep's layers"

    key: str
    layers: list[SweptLayer]
    files: dict[str, str]  # name -> SHA-256

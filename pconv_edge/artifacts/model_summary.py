"""What only torch can tell about a model, stored beside the reference for the report."""

from typing import ClassVar

from pydantic import BaseModel

from pconv_edge.sharing import MayHoldPaths, Picture
from pconv_edge.storage import Document

MODEL_SUMMARY = "portrait.json"


class Pinwheel(BaseModel):
    location: str
    description: str
    mask: list[list[bool]]  # the taps that any filter uses; in the padded family, those that any blade reads


class HeatMap(BaseModel):
    layer: int
    kind: str
    stride: int
    png: Picture  # gray, over the whole frame


class ModelSummary(Document):
    description: ClassVar[str] = "a model summary"

    parameters: int  # both as trained
    flops: int
    pinwheels: list[Pinwheel]
    key: str | None = None  # of the frame, if it comes from a dataset
    frame: MayHoldPaths
    png: Picture
    targets: list[list[float]]  # x1, y1, x2, y2 as fractions of the frame
    heat_maps: list[HeatMap]

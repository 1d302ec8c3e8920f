"""What a manifest says of an artifact with reduced precision: how it was tuned, and what that cost."""

from typing import Annotated

from pydantic import BaseModel

from pconv_edge.sharing import MayHoldPaths
from pconv_edge.storage import Stored, stored_as


class BudgetLine(BaseModel):
    """One metric on the calibration frames. Both losses are shares of the reference's value."""

    metric: str
    allowed_loss: float
    loss: float

    @property
    def held(self) -> bool:
        return self.loss <= self.allowed_loss + 1e-9


class Budget(BaseModel):
    max_drop: float
    origin: MayHoldPaths  # of the calibration frames, in words
    frames: list[str]  # their SHA-256, so that they are never scored
    labelled: bool  # if not, the reference's detections were taken as labels
    lines: list[BudgetLine]
    held: bool


class LayerDrift(BaseModel):
    """The error that a layer itself adds, given exact inputs."""

    layer: str
    share: float  # of the squared error in the targets' scores and boxes
    at_targets: float | None  # root mean square, over that of its values there
    on_background: float | None


class Quantization(Stored):
    steps: int  # artifacts that the search built and scored
    float_layers: Annotated[list[str], stored_as("raised_layers")]  # kept in float, to hold the budget
    integer_share: float  # of the graph's multiply-adds
    integer_share_without_fallback: Annotated[float, stored_as("integer_share_unraised")]
    layers: list[LayerDrift]  # the worst first

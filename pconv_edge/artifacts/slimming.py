"""What a manifest says of a slim artifact: what was removed, and what it was checked on."""

from pydantic import BaseModel


class Slimming(BaseModel):
    key: str  # of the slim torch model that it was made from
    multiply_adds_kept: float  # as a share of the trained model's
    dropped_strides: list[int]  # the head levels that are gone
    trained_on: list[str]  # each frame's SHA-256, so that it is never scored
    # The rest is of the slim torch model, on the held-out frames. A loss is a share of the trained model's mAP50.
    target_sizes_px: tuple[float, float]  # the smallest and the largest longest side, in the network's input
    condition_losses: dict[str, float]  # as they are, zoomed, dimmed and noisier
    class_losses: dict[str, float | None]  # None for a class that has no target in them

    def describe_sizes(self) -> str:
        return "{:.0f} to {:.0f} px".format(*self.target_sizes_px)

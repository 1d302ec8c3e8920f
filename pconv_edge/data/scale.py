"""Scale a thermal camera's raw pixel values (counts) to the 8 bits that a model was trained on."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pconv_edge.errors import InputError

USUAL_PERCENTILES = "1", "99"
SAMPLED = np.s_[::7, ::7]  # enough to tell a share; an odd step meets every phase of a sensor's stripes
NEEDS_SCALE = (
    "Export or predict with --scale LO:HI, minmax or percentile, whichever was used to convert the training frames "
    "to 8 bits. Any other scaling would lose dim targets"
)


class Scale(BaseModel, frozen=True):
    """The low count becomes 0 and the high one 255, linearly, rounded to the nearest and clipped."""

    method: Literal["fixed", "minmax", "percentile"]
    low: float  # `low` and `high` are counts if the method is fixed, and otherwise percentiles of each frame
    high: float

    @classmethod
    def parse(cls, text: str) -> "Scale":
        first, *rest = parts = text.lower().replace(":", " ").replace(",", " ").split() or [""]
        if parts == ["minmax"]:
            return cls(method="minmax", low=0, high=100)
        is_percentile = first == "percentile"
        try:
            low, high = map(float, (rest or USUAL_PERCENTILES) if is_percentile else parts)
        except ValueError:
            low = high = 0
        if not (0 <= low < high <= 100 if is_percentile else -np.inf < low < high < np.inf):
            raise InputError(
                f"--scale cannot be {text!r}. Give the raw pixel values for black and white, as in 7000:7400, "
                f"or give minmax, percentile or percentile:LO:HI. Plain percentile means {':'.join(USUAL_PERCENTILES)}."
            )
        return cls(method="percentile" if is_percentile else "fixed", low=low, high=high)

    def describe(self) -> str:
        span = f"{self.low:g}:{self.high:g}"
        return {"fixed": span, "minmax": "minmax", "percentile": f"percentile:{span}"}[self.method]

    def apply(self, frame: NDArray[Any]) -> NDArray[np.uint8]:
        if frame.dtype.kind == "f" and not np.isfinite(frame).all():
            raise InputError("The frame contains NaN or infinity, so it cannot be scaled. Replace those pixels.")
        low, high = self.low, self.high
        if self.method == "minmax":
            low, high = float(frame.min()), float(frame.max())
        elif self.method == "percentile":
            low, high = np.percentile(frame, [low, high]).tolist()
        if frame.dtype == np.uint16:  # a lookup table is several times as fast
            return np.asarray(_table(low, high).take(frame))
        return _levels(frame.astype(np.float64), low, high)

    def clips_most_of(self, frame: NDArray[Any]) -> bool:
        """Only a fixed scale can: the others follow the scene. 8-bit frames are never scaled."""
        if self.method != "fixed" or frame.dtype == np.uint8:
            return False
        counts = frame[SAMPLED]
        return bool(2 * np.count_nonzero((counts < self.low) | (counts >= self.high)) > counts.size)


@lru_cache(maxsize=8)
def _table(low: float, high: float) -> NDArray[np.uint8]:
    return _levels(np.arange(1 << 16), low, high)


def _levels(counts: NDArray[Any], low: float, high: float) -> NDArray[np.uint8]:
    return np.asarray(np.rint(((counts - low) / max(high - low, 1e-9) * 255).clip(0, 255)), np.uint8)

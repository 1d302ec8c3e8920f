"""Say that a fixed scale no longer suits the scene. A clipped frame would otherwise pass for one without targets."""

import math
import time
from collections.abc import Callable

import numpy as np

from pconv_edge.data.frames import Frame
from pconv_edge.data.scale import Scale

QUIET_S = 60  # between two warnings


class ClippingWarning:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn, self._warned_at = warn, -math.inf

    def __call__(self, frame: Frame, scale: Scale, source: str | None = None) -> None:
        if time.monotonic() - self._warned_at < QUIET_S:
            return
        self._warned_at = time.monotonic()
        low, high = np.percentile(frame, [1, 99])
        self._warn(
            f"{f'A frame of {source}' if source else 'The frame'} is mostly clipped, so its targets may be missed: "
            f"its counts run from {low:g} to {high:g}, and the scale is {scale.describe()}. "
            "Give a scale of the same width that covers them."
        )

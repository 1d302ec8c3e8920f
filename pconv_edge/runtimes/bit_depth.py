"""Refuse a frame that lost its bit depth on the way to the Detector. It would look like one without targets."""

from collections.abc import Sequence

import numpy as np

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.data.frames import Frame
from pconv_edge.data.scale import NEEDS_SCALE, Scale
from pconv_edge.errors import InputError

NO_SCALE = "none"
FEWEST_LEVELS = 16  # the high byte of a thermal scene's counts spans fewer gray levels than this
PASS_COUNTS = (
    "Pass the camera's counts: cv2.imread drops their low bits unless it is given cv2.IMREAD_UNCHANGED. "
    f'For uint8 frames that are already scaled as in training, load the Detector with scale="{NO_SCALE}".'
)


def with_scale(spec: InputSpec, scale: str | Sequence[float] | None) -> InputSpec:
    """With the user's scale in place of the artifact's own."""
    if scale is None:
        return spec
    text = ":".join(map(str, np.atleast_1d(scale)))
    return spec.model_copy(update={"scale": None if text.lower() == NO_SCALE else Scale.parse(text)})


class DepthCheck:
    def __init__(self, scale: Scale | None, exported_with: Scale | None) -> None:
        self._scale = scale
        # An artifact that was made for uint8 frames still takes them when it is given a scale that suits any depth.
        self._takes_both = exported_with is None and scale is not None and scale.method != "fixed"
        self._has_seen_whole_uint8 = False

    def __call__(self, frame: Frame) -> None:
        scale = self._scale
        if scale is None:
            if frame.dtype != np.uint8:
                raise InputError(
                    f"The frame is {frame.dtype}, and this Detector takes only uint8, as it has no scale. "
                    "Pass an 8-bit frame as it is, without dividing by 255. For a camera with more bits: "
                    f"{NEEDS_SCALE}. Detector.load takes the same text as `scale`."
                )
        elif frame.dtype == np.uint8:
            if not (self._takes_both and self._is_whole(frame)):
                raise InputError(
                    f"The frame is uint8, but the scale {scale.describe()} is for deeper ones. {PASS_COUNTS}"
                )
        elif scale.method == "fixed" and frame.dtype != np.uint16 and frame.flat[0] <= 255:  # spares most frames a pass
            _check_counts(frame, scale)

    def _is_whole(self, frame: Frame) -> bool:
        """A program that drops the low byte does so from its first frame on, so a later flat frame is only flat."""
        self._has_seen_whole_uint8 = self._has_seen_whole_uint8 or int(np.ptp(frame)) >= FEWEST_LEVELS
        return self._has_seen_whole_uint8


def _check_counts(frame: Frame, scale: Scale) -> None:
    lowest, highest = float(frame.min()), float(frame.max())
    is_fractions = frame.dtype.kind == "f" and highest <= 1 and not (scale.low < 1 and scale.high <= 2)
    is_8_bit = highest <= 255 < scale.low
    if lowest >= 0 and highest > 0 and (is_fractions or is_8_bit):
        raise InputError(
            f"The frame's values, {lowest:g} to {highest:g}, are not counts for the scale {scale.describe()}. "
            + PASS_COUNTS
        )

"""From a frame of any size to the network's input, as Ultralytics does it with rect=False."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.data.frames import Frame
from pconv_edge.errors import InputError


@dataclass(frozen=True)
class Placement:
    """Where a frame lies in the network's input."""

    frame_height: int
    frame_width: int
    top: int
    left: int
    height: int
    width: int

    @classmethod
    def fit(cls, frame_height: int, frame_width: int, spec: InputSpec) -> "Placement":
        zoom = min(spec.height / frame_height, spec.width / frame_width)
        height, width = max(round(frame_height * zoom), 1), max(round(frame_width * zoom), 1)
        return cls(frame_height, frame_width, (spec.height - height) // 2, (spec.width - width) // 2, height, width)

    def to_frame(self, boxes: NDArray[np.float32]) -> NDArray[np.float32]:
        corner, zoom, frame_size = self._geometry
        return np.minimum(np.maximum((boxes - corner) / zoom, 0), frame_size, dtype=np.float32)

    def to_input(self, boxes: NDArray[np.float32]) -> NDArray[np.float32]:
        corner, zoom, _ = self._geometry
        return np.asarray(boxes * zoom + corner, np.float32)

    @cached_property
    def _geometry(self) -> tuple[NDArray[np.float32], ...]:
        corner = np.array([self.left, self.top] * 2, np.float32)
        frame_size = np.array([self.frame_width, self.frame_height] * 2, np.float32)
        return corner, np.array([self.width, self.height] * 2, np.float32) / frame_size, frame_size


class Letterbox:
    """Writes frames into one buffer, which the engine reads. The padding is written only when the size changes."""

    def __init__(self, spec: InputSpec) -> None:
        self.tensor = np.zeros(spec.shape, spec.dtype)
        self._spec = spec.as_from_camera()
        self._pixels = self.tensor if spec.dtype == "uint8" else np.empty(self._spec.shape, np.uint8)
        self._planes = self.tensor[0] if spec.layout == "NCHW" else self.tensor[0].transpose(2, 0, 1)
        self._placement: Placement | None = None

    def fill(self, frame: Frame) -> Placement:
        place = self._placement
        if place is None or (place.frame_height, place.frame_width) != frame.shape[:2]:
            place = self._placement = Placement.fit(frame.shape[0], frame.shape[1], self._spec)
            self._pixels.fill(self._spec.padding)
        window = self._pixels[0, place.top : place.top + place.height, place.left : place.left + place.width]

        pixels = self._spec.in_8_bits(frame)
        is_colour = frame.shape[2:] == (3,)
        if is_colour and self._spec.colour == "gray":
            pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        if frame.shape[:2] != window.shape[:2]:
            pixels = cv2.resize(pixels, (place.width, place.height), interpolation=cv2.INTER_LINEAR)
        if not is_colour and self._spec.colour == "BGR":
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        window[:] = pixels.reshape(window.shape)
        if self._pixels is not self.tensor:
            self._write_floats()
        return place

    def _write_floats(self) -> None:
        """From BGR to RGB, or from gray to every plane."""
        np.multiply(cv2.split(self._pixels[0])[::-1], np.float32(1 / 255), out=self._planes)


def checked_frame(frame: object) -> Frame:
    """What a user gave as a frame, without its alpha channel."""
    if not isinstance(frame, np.ndarray):
        remedy = "Did reading the image fail?" if frame is None else "Read a file with cv2.imread first."
        raise InputError(f"A frame must be a NumPy array, not {type(frame).__name__}. {remedy}")
    if frame.dtype.kind not in "uif":
        raise InputError(f"A frame must hold numbers, not {frame.dtype}.")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or not frame.size:
        raise InputError(f"A frame must be H×W, H×W×3 in BGR order or H×W×4 in BGRA, not of shape {frame.shape}.")
    return frame[..., :3] if frame.shape[2:] == (4,) else frame

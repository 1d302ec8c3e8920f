"""The same frame seen differently: flipped, shifted, closer, dimmer or noisier."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pconv_edge.data.frames import Frame

Boxes = NDArray[np.float32]

LARGEST_ZOOM = 2.0
LOWEST_CONTRAST = 0.6
MOST_NOISE = 4.0  # its standard deviation, in gray levels


@dataclass(frozen=True)
class View:
    size: tuple[int, int]  # height and width
    centre: tuple[float, float]  # the x and y of the frame that it shows in its middle
    zoom: float = 1
    is_flipped: bool = False  # left to right
    contrast: float = 1
    noise: float = 0

    def of_frame(self, frame: Frame, padding: int, random: np.random.Generator) -> Frame:
        """Of an H×W×C frame."""
        scale, shift = self._mapping()
        shift = shift + (scale - 1) / 2  # from the pixels' corners, by which boxes go, to their centres
        matrix = np.column_stack([np.diag(scale), shift])
        seen = cv2.warpAffine(frame, matrix, self.size[::-1], borderValue=[padding] * 3).reshape(*self.size, -1)
        if (self.contrast, self.noise) == (1, 0):
            return np.asarray(seen, np.uint8)
        mean, noise = np.float32(seen.mean()), random.standard_normal((*self.size, 1), np.float32)
        levels = mean + (seen - mean) * np.float32(self.contrast) + noise * np.float32(self.noise)
        return np.asarray(levels.round().clip(0, 255), np.uint8)

    def of_boxes(self, boxes: Boxes) -> Boxes:
        scale, shift = self._mapping()
        return _sorted(boxes.reshape(-1, 2, 2) * scale + shift)

    def to_frame(self, boxes: Boxes) -> Boxes:
        scale, shift = self._mapping()
        return _sorted((boxes.reshape(-1, 2, 2) - shift) / scale)

    def _mapping(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The shift is in whole pixels, so that a view without zoom does not blur."""
        scale = self.zoom * np.array([-1.0 if self.is_flipped else 1.0, 1.0])
        return scale, np.round(np.array(self.size[::-1]) / 2 - scale * self.centre)


def _sorted(corners: NDArray[np.floating]) -> Boxes:
    return np.sort(corners, axis=1).reshape(-1, 4).astype(np.float32)

"""Boxes in a frame: labelled targets, and detections."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Targets:
    boxes: NDArray[np.float32]  # N×4: x1, y1, x2, y2 in the frame's pixels
    classes: NDArray[np.int64]
    ignored: NDArray[np.float32] | None = field(default=None, kw_only=True, repr=False)  # don't-care regions

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def centres(self) -> NDArray[np.floating]:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def sizes(self) -> NDArray[np.float32]:
        """Width and height."""
        return self.boxes[:, 2:] - self.boxes[:, :2]


@dataclass(frozen=True, eq=False)
class Detections(Targets):
    """Best score first."""

    scores: NDArray[np.float32]
    clipped: bool = field(
        default=False, kw_only=True
    )  # most of the frame lay outside the scale, so targets may be missed

    def above(self, conf: float) -> "Detections":
        """The same as detecting with this threshold, since in NMS a lower score never removes a higher one."""
        kept = self.scores > conf
        return Detections(self.boxes[kept], self.classes[kept], self.scores[kept], clipped=self.clipped)

"""Random views of the training frames, most of them with a target."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.data.detections import Targets
from pconv_edge.data.frames import Frame
from pconv_edge.export.slimming.student import Student
from pconv_edge.export.slimming.views import LARGEST_ZOOM, LOWEST_CONTRAST, MOST_NOISE, View

CROP, CROPS_PER_STEP = 192, 6
WHOLE_FRAMES_PER_STEP = 3  # for a graph that is bound to its input size, as attention is
SHARE_ON_TARGETS, SHARE_ZOOMED, SHARE_DEGRADED = 0.75, 0.35, 0.3


@dataclass(frozen=True)
class Batches:
    frames: list[tuple[Frame, Targets]]  # as the network takes them, each with the reference's detections
    spec: InputSpec
    takes_crops: bool

    @cached_property
    def _targets_by_class(self) -> list[list[tuple[Frame, NDArray[np.float32]]]]:
        """Each target's frame and centre. Classes are drawn equally often, since mAP counts a rare one in full."""
        by_class: dict[int, list[tuple[Frame, NDArray[np.float32]]]] = {}
        for frame, targets in self.frames:
            for label, centre in zip(targets.classes.tolist(), targets.centres, strict=True):
                by_class.setdefault(label, []).append((frame, centre))
        return list(by_class.values())

    def steps(self, count: int, seed: int) -> Iterator[list[Tensor]]:
        """The batches of each training step."""
        random = np.random.default_rng(seed)
        for _ in range(count):
            if self.takes_crops:
                yield [torch.stack([self._draw((CROP, CROP), random) for _ in range(CROPS_PER_STEP)])]
            else:
                yield [
                    self._draw((self.spec.height, self.spec.width), random)[None] for _ in range(WHOLE_FRAMES_PER_STEP)
                ]

    def _draw(self, size: tuple[int, int], random: np.random.Generator) -> Tensor:
        frame, _ = self.frames[random.integers(len(self.frames))]
        zoom = random.uniform(0.8, LARGEST_ZOOM) if random.random() < SHARE_ZOOMED else 1
        whole, reach = np.array(frame.shape[1::-1]), np.array(size[::-1]) / zoom / 2
        centre = random.random(2) * whole
        if self._targets_by_class and random.random() < SHARE_ON_TARGETS:
            of_class = self._targets_by_class[random.integers(len(self._targets_by_class))]
            frame, target = of_class[random.integers(len(of_class))]
            centre = target + random.uniform(-0.9, 0.9, 2) * reach
        slack = np.maximum(whole / 2 - reach, 0) + random.uniform(0, 24, 2)  # it shows little beyond the frame
        centre = centre.clip(whole / 2 - slack, whole / 2 + slack)
        contrast = random.uniform(LOWEST_CONTRAST, 1.2) if random.random() < SHARE_DEGRADED else 1
        noise = random.uniform(0, 1.25 * MOST_NOISE) if random.random() < SHARE_DEGRADED else 0
        view = View(size, tuple(centre), zoom, random.random() < 0.5, contrast, noise)
        return torch.from_numpy(view.of_frame(frame, self.spec.padding, random))


def takes_crops(teacher: Student, spec: InputSpec) -> bool:
    """Whether the graph also runs on a batch of smaller frames. On those, training sees more targets a second."""
    if min(spec.height, spec.width) <= CROP:
        return False
    try:
        outputs = teacher.network(torch.zeros(CROPS_PER_STEP, CROP, CROP, spec.shape[3], dtype=torch.uint8))
    except RuntimeError:
        return False
    levels = zip(teacher.head.strides, teacher.head.by_level(outputs), strict=True)
    return all(level.scores.shape[:3] == (CROPS_PER_STEP, CROP // stride, CROP // stride) for stride, level in levels)

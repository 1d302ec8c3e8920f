"""An artifact, ready to find targets in frames."""

import logging
import math
import os
import threading
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconv_edge.artifacts.head import HeadKind, LevelOutputs
from pconv_edge.artifacts.manifest import Manifest, read_manifest
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.data.scale import Scale
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.bit_depth import NO_SCALE, DepthCheck
from pconv_edge.runtimes.box_branch import boxes_at, read_box_branches
from pconv_edge.runtimes.engines import Engine, Tensors, open_engine
from pconv_edge.runtimes.postprocess import decode
from pconv_edge.runtimes.preprocess import Letterbox, Placement

DEFAULT_CONF = 0.25  # Ultralytics' defaults
DEFAULT_IOU = 0.7
ZERO_SCORE_LOGIT = -104  # below it, a float32 score is exactly 0


RawHead = list[LevelOutputs[NDArray[np.float32]]]  # H×W×C maps


class Detector:
    """Call it with a frame. Threads may share it and then take turns; to run side by side, give each its own.

    It is a context manager, which frees the engine and its memory at the end of the block.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        threads: int | None = None,
        conf: float = DEFAULT_CONF,
        iou: float = DEFAULT_IOU,
        device: str | None = None,
        *,
        scale: str | None = None,
        check_depth: bool = False,
    ) -> None:
        if not (0 <= conf <= 1 and 0 <= iou <= 1):
            raise InputError(f"conf and iou must lie between 0 and 1, not {conf} and {iou}.")
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}.")
        self.manifest = manifest
        self.conf = conf
        self.iou = iou
        spec = manifest.input
        if scale is not None:
            spec = spec.model_copy(update={"scale": None if scale.lower() == NO_SCALE else Scale.parse(scale)})
        self._letterbox = Letterbox(spec)
        self._depth_check = DepthCheck(spec.scale, manifest.input.scale) if check_depth else None
        self._buffers_lock = threading.Lock()  # the input and the outputs are the same arrays in every call
        self._must_check_shapes = True
        self._must_mention_gray = manifest.input.from_colour_model
        inputs = {manifest.input.name: self._letterbox.tensor}
        self._engine: Engine | None = open_engine(folder, manifest, inputs, threads or default_threads(), device)
        box_branch = manifest.output.box_branch
        self._box_branches = read_box_branches(folder / box_branch) if box_branch else []

    @classmethod
    def load(
        cls,
        artifact: str | os.PathLike[str],
        threads: int | None = None,
        conf: float = DEFAULT_CONF,
        iou: float = DEFAULT_IOU,
        device: str | None = None,
        scale: str | None = None,
    ) -> "Detector":
        """Open an artifact's folder, after checking its files against their hashes.

        `scale` replaces the artifact's own, and is written as for --scale. With "none", frames are uint8.
        """
        folder = Path(artifact)
        return cls(folder, _checked_manifest(folder), threads, conf, iou, device, scale=scale, check_depth=True)

    @classmethod
    def for_files(
        cls,
        artifact: str | os.PathLike[str],
        threads: int | None = None,
        conf: float = DEFAULT_CONF,
        iou: float = DEFAULT_IOU,
        device: str | None = None,
    ) -> "Detector":
        """For frames read from files at their true depth: 8-bit ones are left as they are, and deeper ones scaled."""
        folder = Path(artifact)
        return cls(folder, _checked_manifest(folder), threads, conf, iou, device)

    def __enter__(self) -> "Detector":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the engine, once a call in another thread has ended."""
        with self._buffers_lock:
            self._engine = None

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            raise InputError("This Detector is closed. Use it inside its `with` block, or load it again.")
        return self._engine

    @property
    def class_names(self) -> list[str]:
        return self.manifest.classes

    def __call__(self, frame: Frame) -> Detections:
        """Find targets in a frame of any size: H×W, BGR or BGRA; uint8, or the camera's counts if it has a scale."""
        with self._buffers_lock:
            placement = self.preprocess(frame)
            return self.postprocess(self.engine.run(), placement)

    def preprocess(self, frame: Frame) -> Placement:
        placement = self._letterbox.fill(frame, self._depth_check)
        if self._must_mention_gray and frame.shape[2:] in ((3,), (4,)):
            self._must_mention_gray = False
            logging.getLogger("pconv_edge").warning("This artifact was made with --gray: colour frames are converted.")
        return placement

    def postprocess(self, outputs: Tensors, placement: Placement) -> Detections:
        if self._must_check_shapes:
            self._check_shapes(outputs)
        head = self.manifest.output
        scores = [head.as_floats(level.scores, outputs[level.scores][0]) for level in head.levels]
        _check_scores(scores, [outputs[level.scores] for level in head.levels])
        found = decode(scores, partial(self._boxes_at, outputs), head, self.conf, self.iou)
        if not np.isfinite(found.boxes).all():
            raise PconvEdgeError("the artifact's boxes hold NaN or infinity")
        return Detections(placement.to_frame(found.boxes), found.classes, found.scores)

    def raw_head(self, frame: Frame) -> RawHead:
        """Each level's class logits and box values as H×W×C maps, at every grid cell even if the artifact is sparse."""
        with self._buffers_lock:
            self.preprocess(frame)
            return self._head_maps(self.engine.run())

    def _head_maps(self, outputs: Tensors) -> RawHead:
        if self._must_check_shapes:
            self._check_shapes(outputs)
        head, maps = self.manifest.output, []
        for index, level in enumerate(head.levels):
            _, height, width, _ = outputs[level.scores].shape
            boxes = self._boxes_at(outputs, index, np.arange(height * width))
            scores = head.as_floats(level.scores, outputs[level.scores][0].copy())
            maps.append(LevelOutputs(scores, boxes.reshape(height, width, -1)))
        return maps

    def _check_shapes(self, outputs: Tensors) -> None:
        """A wrong stride, class count or number of bins would move or misname boxes without any error."""
        size, head = self.manifest.input, self.manifest.output
        for index, level in enumerate(head.levels):
            _, rows, columns, classes = outputs[level.scores].shape
            box_values = outputs[level.boxes].shape[3]
            if head.kind is HeadKind.raw_sparse:
                box_values = len(self._box_branches[index][-1].bias)
            if (rows * level.stride, columns * level.stride) != (size.height, size.width):
                raise _misfit(
                    f"a stride of {level.stride}", f"{rows}×{columns} grid cells for {size.height}×{size.width}"
                )
            if classes != len(self.class_names):
                raise _misfit(f"{len(self.class_names)} classes", f"scores for {classes}")
            if box_values != 4 * head.box_bins:
                raise _misfit(f"`box_bins` of {head.box_bins}", f"{box_values} values for a box's four sides")
        self._must_check_shapes = False

    def _boxes_at(self, outputs: Tensors, level: int, cells: NDArray[np.intp]) -> NDArray[np.float32]:
        head = self.manifest.output
        name = head.levels[level].boxes
        values = outputs[name][0]
        if head.kind is HeadKind.raw_sparse:
            return boxes_at(self._box_branches[level], values, cells, partial(head.as_floats, name))
        return head.as_floats(name, values[np.divmod(cells, values.shape[1])])


def _checked_manifest(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    manifest.check_files(folder)
    return manifest


def _misfit(stated: str, real: str) -> InputError:
    return InputError(
        f"The artifact's manifest states {stated}, but its model gives {real}. Restore the manifest, or export again."
    )


def _check_scores(levels: list[NDArray[np.float32]], buffers: list[NDArray[Any]]) -> None:
    """Broken scores would otherwise look like a frame without targets."""
    ends = [float(end) for logits in levels for end in (logits.min(), logits.max())]
    if not all(map(math.isfinite, ends)):
        raise PconvEdgeError("the artifact's scores hold NaN or infinity")
    is_flat = ends[::2] == ends[1::2]
    if (is_flat and not any(buffer.any() for buffer in buffers)) or max(ends) < ZERO_SCORE_LOGIT:
        raise PconvEdgeError("the artifact's scores are all zero")

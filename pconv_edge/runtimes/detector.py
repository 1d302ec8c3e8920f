"""An artifact, ready to find targets in frames."""

import logging
import os
import threading
from pathlib import Path

import numpy as np

from pconv_edge.artifacts.manifest import Manifest, read_manifest
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.data.scale import Scale
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.bit_depth import NO_SCALE, DepthCheck
from pconv_edge.runtimes.engines import Engine, Tensors, open_engine
from pconv_edge.runtimes.heads import DecodedReader, HeadOutputs, RawReader
from pconv_edge.runtimes.preprocess import Letterbox, Placement

DEFAULT_CONF = 0.25  # Ultralytics' defaults
DEFAULT_IOU = 0.7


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
        self._reader = DecodedReader(manifest) if manifest.output.decoded else RawReader(folder, manifest)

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
        found = self._reader.detections(self._checked(outputs), self.conf, self.iou)
        if not np.isfinite(found.boxes).all():
            raise PconvEdgeError("the artifact's boxes hold NaN or infinity")
        return Detections(placement.to_frame(found.boxes), found.classes, found.scores)

    def head_outputs(self, frame: Frame) -> HeadOutputs:
        """All that the model gives for a frame, before any threshold."""
        with self._buffers_lock:
            self.preprocess(frame)
            return self._reader.everything(self._checked(self.engine.run()))

    def _checked(self, outputs: Tensors) -> Tensors:
        if self._must_check_shapes:
            self._reader.check_shapes(outputs)
            self._must_check_shapes = False
        return outputs


def _checked_manifest(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    manifest.check_files(folder)
    return manifest

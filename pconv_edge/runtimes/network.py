"""One engine with its input buffer and the reader of its outputs. It serves one thread at a time."""

from pathlib import Path

import numpy as np

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import Frame
from pconv_edge.errors import PconvEdgeError
from pconv_edge.runtimes.engines import Tensors, open_engine
from pconv_edge.runtimes.heads import DecodedReader, HeadOutputs, RawReader
from pconv_edge.runtimes.preprocess import Letterbox, Placement


class Network:
    def __init__(self, folder: Path, manifest: Manifest, threads: int, device: str | None) -> None:
        self.letterbox = Letterbox(manifest.input)
        self.engine = open_engine(folder, manifest, {manifest.input.name: self.letterbox.tensor}, threads, device)
        self._reader = DecodedReader(manifest) if manifest.output.decoded else RawReader(folder, manifest)
        self._must_check_shapes = True

    def detections(self, outputs: Tensors, placement: Placement, conf: float, iou: float) -> Detections:
        found = self._reader.detections(self._checked(outputs), conf, iou)
        if not np.isfinite(found.boxes).all():
            raise PconvEdgeError("the artifact's boxes hold NaN or infinity")
        return Detections(placement.to_frame(found.boxes), found.classes, found.scores)

    def head_outputs(self, frame: Frame) -> HeadOutputs:
        self.letterbox.fill(frame)
        return self._reader.everything(self._checked(self.engine.run()))

    def _checked(self, outputs: Tensors) -> Tensors:
        if self._must_check_shapes:
            self._reader.check_shapes(outputs)
            self._must_check_shapes = False
        return outputs

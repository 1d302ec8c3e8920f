"""Turn a rewritten graph into an artifact's model file, and see what each does on the probe frames."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.fx import GraphModule

from pconv_edge.artifacts.head import HeadKind
from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.graph.capture import blank_frame
from pconv_edge.runtimes.box_branch import BoxLayer, boxes_at
from pconv_edge.runtimes.detector import Detector, RawHead
from pconv_edge.runtimes.engines import SIMULATION
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.reference import LOWEST_CONF, Probe


@dataclass(frozen=True)
class Conversion:
    folder: Path
    box_branches: list[list[BoxLayer]]  # of a sparse head
    probes: list[Probe]

    def convert(self, network: GraphModule, manifest: Manifest) -> Detector:
        """Replaces the file, which engines map into memory: an earlier Detector must not be used again."""
        entry = FORMATS[manifest.format]
        write, scheme = pkgutil.resolve_name(entry.writer), entry.schemes.get(manifest.precision)
        precision = Precision.int8_full if scheme and scheme.complete else manifest.precision
        inputs = {manifest.input.name: blank_frame(manifest.input)}
        write(network, inputs, manifest.output.names, self.model_file(manifest), precision)
        return self.open(manifest)

    def model_file(self, manifest: Manifest) -> Path:
        """What `convert` writes. An accelerator's compiler makes the artifact's own file from it."""
        return self.folder / manifest.as_simulated().model_file

    def open(self, manifest: Manifest) -> Detector:
        device = SIMULATION if manifest.simulation else None
        return Detector(self.folder, manifest, torch.get_num_threads(), conf=LOWEST_CONF, device=device)

    def in_torch(self, run: Callable[[Tensor], Sequence[Tensor]], manifest: Manifest) -> RawHead:
        """The outputs that an exact engine would give on the probes."""
        letterbox, head = Letterbox(manifest.input), manifest.output
        levels: RawHead = []
        for probe in self.probes:
            letterbox.fill(probe.frame)
            with torch.no_grad():
                outputs = [output[0].contiguous().numpy() for output in run(torch.from_numpy(letterbox.tensor))]
            # A graph may end in floats that its converter turns into integers.
            outputs = [
                one if one.dtype == np.float32 else head.as_floats(name, one)
                for name, one in zip(head.names, outputs, strict=True)
            ]
            for index, level in enumerate(head.by_level(outputs)):
                if head.kind is HeadKind.raw_sparse:
                    height, width, _ = level.boxes.shape
                    boxes = boxes_at(self.box_branches[index], level.boxes, np.arange(height * width))
                    level = replace(level, boxes=boxes.reshape(height, width, -1))
                levels.append(level)
        return levels

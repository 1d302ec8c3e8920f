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
from pconv_edge.artifacts.ultralytics_metadata import UltralyticsMetadata
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.graph.capture import blank_frame
from pconv_edge.export.graph.decoding import DecodedNetwork
from pconv_edge.export.graph.planar import with_channels_first
from pconv_edge.runtimes.box_branch import BoxLayer, boxes_at
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.engines import SIMULATION
from pconv_edge.runtimes.heads import RawHead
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
        write, scheme = pkgutil.resolve_name(entry.writer), entry.scheme_for(manifest.spec)
        precision = Precision.int8_full if scheme and scheme.complete else manifest.precision
        inputs, head, path = (
            {manifest.input.name: blank_frame(manifest.input)},
            manifest.output,
            self.model_file(manifest),
        )
        path.parent.mkdir(exist_ok=True)
        if head.decoded:
            decoding = DecodedNetwork(network, manifest, entry.computes_channels_last)
            write(decoding, inputs, head.names, path, precision, UltralyticsMetadata.of(manifest))
        else:
            write(
                with_channels_first(network) if head.layout == "NCHW" else network, inputs, head.names, path, precision
            )
        return self.open(manifest)

    def model_file(self, manifest: Manifest) -> Path:
        """What `convert` writes. An accelerator's compiler makes the artifact's own file from it."""
        return self.folder / manifest.as_simulated().graph_file

    def open(self, manifest: Manifest) -> Detector:
        device = SIMULATION if manifest.simulation else None
        return Detector(self.folder, manifest, torch.get_num_threads(), conf=LOWEST_CONF, device=device)

    def in_torch(self, run: Callable[[Tensor], Sequence[Tensor]], manifest: Manifest) -> list[RawHead]:
        """The raw outputs that an exact engine would give on the probes."""
        letterbox, head = Letterbox(manifest.input), manifest.output
        answers = []
        for probe in self.probes:
            letterbox.fill(probe.frame)
            with torch.no_grad():
                outputs = [output[0].contiguous().numpy() for output in run(torch.from_numpy(letterbox.tensor))]
            # A graph may end in floats that its converter turns into integers.
            outputs = [
                one if one.dtype == np.float32 else head.as_floats(name, one)
                for name, one in zip(head.raw_names, outputs, strict=True)
            ]
            levels = []
            for index, level in enumerate(head.by_level(outputs)):
                if head.kind is HeadKind.raw_sparse:
                    height, width, _ = level.boxes.shape
                    boxes = boxes_at(self.box_branches[index], level.boxes, np.arange(height * width))
                    level = replace(level, boxes=boxes.reshape(height, width, -1))
                levels.append(level)
            answers.append(levels)
        return answers

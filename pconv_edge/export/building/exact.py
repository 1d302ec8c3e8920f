"""Run the passes on the reference's graph, and prove the result in FP32.

Every artifact starts this way, since in FP32 a fault in a pass or a converter cannot hide behind rounding.
"""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch.fx import GraphModule

from pconv_edge.artifacts.manifest import Manifest, read_manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.conversion import Conversion
from pconv_edge.export.graph.nodes import editable
from pconv_edge.export.graph.planar import take_planar_floats
from pconv_edge.export.passes.fold_input import fold_input
from pconv_edge.export.passes.manager import apply_passes
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.runtimes.box_branch import write_box_branches
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.heads import RawHead
from pconv_edge.runtimes.reference import read_probes

BOX_BRANCH = "model.npz"


@dataclass(frozen=True)
class ExactGraph:
    network: GraphModule
    manifest: Manifest
    conversion: Conversion

    @classmethod
    def of(cls, source: Path, planned: Manifest, options: PassOptions, folder: Path) -> "ExactGraph":
        network = editable(torch.export.load(source / read_manifest(source).model_file))
        if planned.input.layout == "NCHW":
            take_planar_floats(network, planned.input)
            fold_input(network, options)
        rewritten = apply_passes(network, options, planned.output)
        manifest = planned.model_copy(update={"passes": rewritten.records})
        if rewritten.box_branches:
            write_box_branches(folder / BOX_BRANCH, rewritten.box_branches)
            manifest.output = manifest.output.made_sparse(BOX_BRANCH)
        return cls(network, manifest, Conversion(folder, rewritten.box_branches, read_probes(source)))

    def in_torch(self) -> list[RawHead]:
        return self.conversion.in_torch(self.network, self.manifest)

    def convert(self) -> Detector:
        return self.conversion.convert(self.network, self.manifest.model_copy(update={"precision": Precision.fp32}))

"""FP16, which each format's writer makes from the FP32 graph."""

from typing import Any

import torch
from torch.fx import GraphModule, Interpreter, Node

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.export.conversion import Conversion
from pconv_edge.export.quantization.calibration_set import CalibrationSet
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector, RawHead


class _InHalf(Interpreter):
    """Rounds every weight and every result to FP16."""

    def run_node(self, n: Node) -> Any:
        result = super().run_node(n)
        return result.half().float() if torch.is_tensor(result) and result.is_floating_point() else result


def reduce_to_half(
    network: GraphModule,
    manifest: Manifest,
    conversion: Conversion,
    frames: CalibrationSet | None,
    progress: Progress,
) -> tuple[Detector, RawHead]:
    """The artifact, and what its arithmetic gives on the probes in torch."""
    detector = conversion.convert(network, manifest)
    if frames:
        detector.manifest.budget = frames.judge(f"{manifest.name}: checking the budget", detector).budget
    return detector, conversion.in_torch(_InHalf(network).run, manifest)

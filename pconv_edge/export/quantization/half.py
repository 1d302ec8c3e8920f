"""FP16 and bf16, which a format's writer or its engine makes from the FP32 graph."""

from typing import Any

import torch
from torch.fx import GraphModule, Interpreter, Node

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.export.conversion import Conversion
from pconv_edge.export.quantization.calibration_set import CalibrationSet
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.heads import RawHead


class _InHalf(Interpreter):
    """Rounds every weight and every result to 16 bits."""

    def __init__(self, network: GraphModule, precision: Precision) -> None:
        super().__init__(network)
        self._type = torch.bfloat16 if precision is Precision.bf16 else torch.float16

    def run_node(self, n: Node) -> Any:
        result = super().run_node(n)
        return result.to(self._type).float() if torch.is_tensor(result) and result.is_floating_point() else result


def reduce_to_half(
    network: GraphModule,
    manifest: Manifest,
    conversion: Conversion,
    frames: CalibrationSet | None,
    progress: Progress,
) -> tuple[Detector, list[RawHead]]:
    """The artifact, and what its arithmetic gives on the probes in torch."""
    detector = conversion.convert(network, manifest)
    if frames:
        detector.manifest.budget = frames.judge(f"{manifest.name}: checking the budget", detector).budget
    return detector, conversion.in_torch(_InHalf(network, manifest.precision).run, manifest)

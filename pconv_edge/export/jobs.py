"""What export asks of its workers. Each job imports its code only when it runs, so the caller never loads torch."""

import gc
from dataclasses import dataclass
from pathlib import Path

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.sweep_folder import LayerShape, SweptLayers
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.data.slimming_frames import SlimmingFrames
from pconv_edge.export.inspection.findings import Findings
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.request import ExportRequest
from pconv_edge.progress import Progress


def _collect_garbage_rarely() -> None:
    """Importing torch and tracing a graph make millions of objects, which Python would go over again and again."""
    gc.set_threshold(100_000, 20, 100)


@dataclass(frozen=True)
class ReferenceJob:
    request: ExportRequest
    dataset: Dataset | None
    samples: list[Sample]  # whose detections are stored: the dataset's frames and the calibration frames
    folder: Path

    def __call__(self, progress: Progress) -> Manifest:
        _collect_garbage_rarely()
        from pconv_edge.export.building.reference import build_reference

        return build_reference(self, progress)


@dataclass(frozen=True)
class ArtifactJob:
    planned: Manifest
    passes: PassOptions
    frames: CalibrationFrames | None
    max_drop: float
    reference: Path
    source: Path  # the torch model that it is made from: the reference, or the slim one
    folder: Path
    threads: int = 1

    def __call__(self, progress: Progress) -> Manifest:
        _collect_garbage_rarely()
        from pconv_edge.export.building.artifact import build_artifact

        return build_artifact(self, progress)


@dataclass(frozen=True)
class SlimmingJob:
    frames: SlimmingFrames
    passes: PassOptions
    max_drop: float
    key: str
    reference: Path
    folder: Path

    def __call__(self, progress: Progress) -> Manifest | str:
        """The slim torch model's manifest, or why none was made."""
        _collect_garbage_rarely()
        from pconv_edge.export.building.slim_model import build_slim_model

        return build_slim_model(self, progress)


@dataclass(frozen=True)
class InspectionJob:
    request: ExportRequest

    def __call__(self, progress: Progress) -> Findings:
        from pconv_edge.export.inspection.checkpoint import inspect_checkpoint

        return inspect_checkpoint(self.request, progress)


@dataclass(frozen=True)
class SweepJob:
    format: str
    shape: LayerShape
    kinds: tuple[str, ...]
    key: str
    folder: Path

    def __call__(self, progress: Progress) -> SweptLayers:
        from pconv_edge.export.sweep.layers import build_sweep

        return build_sweep(self, progress)

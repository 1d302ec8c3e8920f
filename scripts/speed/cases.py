"""One checkpoint and dataset in a race: both sides' exports, and the runners for them."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from entrants import ENVIRONMENT, Entrant

from pconv_edge.artifacts.manifest import InputSpec, Manifest, read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.artifacts.spec import Precision
from pconv_edge.data.dataset import Dataset
from pconv_edge.data.detections import Detections
from pconv_edge.data.frames import read_frame
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.pipeline import export, prepare
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.accuracy import AccuracyMeter
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import DEFAULT_CONF
from pconv_edge.runtimes.reference import LOWEST_CONF

TIMED_FRAMES = 24
PEER_FORMATS = {"onnx": "onnx", "openvino": "openvino", "tflite": "litert", "ncnn": "ncnn"}
PEER_EXPORT = """
import pathlib, runpy, sys
setup, checkpoint, name, height, width, data, record = sys.argv[1:]
if setup:
    sys.path.insert(0, str(pathlib.Path(setup).parent))
    runpy.run_path(setup)
from ultralytics import YOLO
int8 = {"quantize": 8, "data": data} if data else {}
model = YOLO(checkpoint).export(format=name, imgsz=(int(height), int(width)), **int8)
pathlib.Path(record).write_text(pathlib.Path(model).name)
"""


@dataclass(frozen=True)
class Case:
    request: ExportRequest
    dataset: Dataset
    folder: Path

    def export(
        self, label: str, passes: PassOptions, precisions: tuple[Precision, ...] = (Precision.fp32,), slim: bool = False
    ) -> OutputFolder:
        out = OutputFolder(self.folder / label)
        request = replace(self.request, passes=passes, precisions=precisions, precisions_named=False, slim=slim)
        dataset = self.dataset if slim or any(one.is_reduced for one in precisions) else None
        record = export(request, dataset, prepare(request, dataset), out, Progress())
        if record.failed:
            sys.exit(f"Export failed: {record.outcomes}")
        return out

    def ours(self, artifact: Path) -> Entrant:
        spec = read_manifest(artifact).input
        colour = "gray" if spec.colour == "gray" else "colour"
        return Entrant("ours", artifact, spec.height, spec.width, colour, "", DEFAULT_CONF, self._timed_frames())

    def in_yolo(self, artifact: Path) -> Entrant:
        """A drop-in inside stock Ultralytics, which gets none of the author's code."""
        manifest = read_manifest(artifact)
        spec, model = manifest.input, artifact / manifest.model_file
        return Entrant(
            "peer-stock", model, spec.height, spec.width, _peer_colour(spec), "", DEFAULT_CONF, self._timed_frames()
        )

    def peer(self, side: str, name: str, like: Manifest, setup: str) -> Entrant:
        precision = Precision.int8 if like.precision.is_integer else Precision.fp32  # bf16 is chosen when it loads
        folder, spec = self.folder / f"peer-{name}-{precision}-{like.reference_id[:12]}", like.input
        record = folder / "exported.txt"
        if not record.exists():
            folder.mkdir(exist_ok=True)
            checkpoint = shutil.copyfile(self.request.checkpoint, folder / "model.pt")
            data = self._copy_of_dataset() if precision.is_integer else ""
            arguments = map(str, (setup, checkpoint, PEER_FORMATS[name], spec.height, spec.width, data, record))
            command = [sys.executable, "-c", PEER_EXPORT, *arguments]
            subprocess.run(command, env=ENVIRONMENT, stdout=sys.stderr, check=True)
        model = folder / record.read_text()
        return Entrant(
            side, model, spec.height, spec.width, _peer_colour(spec), setup, DEFAULT_CONF, self._timed_frames()
        )

    def accuracy(self, entrant: Entrant) -> dict[str, float]:
        """On the whole dataset, by one measure for both sides."""
        samples, meter = self.dataset.samples, AccuracyMeter(DEFAULT_CONF)
        thorough = replace(entrant, conf=LOWEST_CONF, frames=[sample.image for sample in samples])
        for sample, rows in zip(samples, thorough.run_solo().detections, strict=True):
            assert sample.labels is not None
            table = np.array(rows, np.float32).reshape(-1, 6)
            found = Detections(table[:, :4], table[:, 5].astype(np.int64), table[:, 4])
            meter.add(found, targets_in_pixels(sample.labels, *read_frame(sample.image).shape[:2]))
        accuracy = meter.result()
        assert accuracy
        return {name: value or np.nan for name, value in accuracy.figures().items()}

    def _timed_frames(self) -> list[Path]:
        return [sample.image for sample in self.dataset.spread(TIMED_FRAMES)]

    def _copy_of_dataset(self) -> Path:
        """The peer writes caches beside the labels, and rewrites JPEGs that it takes to be damaged."""
        folder = self.folder / "dataset"
        if not folder.exists():
            shutil.copytree(self.dataset.path.parent, folder, copy_function=shutil.copyfile)
        return folder.resolve() / self.dataset.path.name


def _peer_colour(spec: InputSpec) -> str:
    return "gray3" if spec.from_colour_model else "gray" if spec.colour == "gray" else "colour"

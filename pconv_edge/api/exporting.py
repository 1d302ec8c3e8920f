"""`export`: from a checkpoint to verified artifacts."""

from dataclasses import dataclass
from pathlib import Path

from typing_extensions import Unpack

from pconv_edge.api.keywords import command_line, out_folder, resolve
from pconv_edge.api.options import ExportOptions, FilePath
from pconv_edge.api.parsing import as_path
from pconv_edge.api.requests import dataset_of, export_requests
from pconv_edge.artifacts.output_folder import OutputFolder, readable_manifest
from pconv_edge.benchmarks.accuracy.evaluation import reference_accuracy
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.data.dataset import Dataset
from pconv_edge.decisions.evidence import has_enough_labels
from pconv_edge.decisions.rebuild import Rebuild, judge_rebuild
from pconv_edge.errors import IncompleteError, PconvEdgeError, explaining_os_errors
from pconv_edge.export import pipeline
from pconv_edge.export.request import ExportRequest
from pconv_edge.progress import Progress
from pconv_edge.reports.deployment import withdraw_report


@dataclass(frozen=True)
class Export:
    """What one export made. Each dictionary is by the artifact's name, such as "onnx-fp32".

    With several input sizes, the size comes first, as in "320x320/onnx-fp32".
    """

    folder: Path
    artifacts: dict[str, Path]  # each one's folder, for Detector.load
    skipped: dict[str, str]  # why it cannot be made here
    failed: dict[str, str]
    rebuild: Rebuild  # whether the model is known to be the one that was trained

    def __fspath__(self) -> str:
        """So that it can be given to `bench` and `compare` in place of its folder."""
        return str(self.folder)

    @property
    def failures(self) -> list[PconvEdgeError]:
        return [PconvEdgeError(f"{name} failed: {reason.rstrip('.')}.") for name, reason in self.failed.items()]


@explaining_os_errors()
def export(checkpoint: FilePath, *, progress: Progress | None = None, **keywords: Unpack[ExportOptions]) -> Export:
    """Turn a checkpoint into verified artifacts, in the folder `out`.

    If an artifact fails, the others are still made, and an IncompleteError holds them.
    """
    options, path = resolve(ExportOptions, keywords), as_path(checkpoint)
    folder = OutputFolder(out_folder(options))
    requests = export_requests(path, options, command_line("export", [path], keywords))
    dataset = dataset_of(options)
    frames = pipeline.prepare(requests[0], dataset)  # they do not depend on the size
    exports = []
    for request, own in folders_by_size(folder, requests):
        with own.claimed():
            exports.append(export_into(own, request, dataset, frames, progress or Progress(), folder.root))
    made = exports[0] if len(exports) == 1 else _joined(folder, exports)
    if made.failed:
        raise IncompleteError(made.failures, made)
    return made


def folders_by_size(folder: OutputFolder, requests: list[ExportRequest]) -> list[tuple[ExportRequest, OutputFolder]]:
    """From here on, only these count as the folder's content."""
    folders = [folder.of_size(one.size) if one.size and len(requests) > 1 else folder for one in requests]
    if folder.record_sizes(folders):
        withdraw_report(folder.root)
    return list(zip(requests, folders, strict=True))


def _joined(folder: OutputFolder, sizes: list[Export]) -> Export:
    """The model is as it was trained if it reaches its training accuracy at any size."""
    return Export(
        folder.root,
        artifacts={f"{one.folder.name}/{name}": path for one in sizes for name, path in one.artifacts.items()},
        skipped={f"{one.folder.name}/{name}": reason for one in sizes for name, reason in one.skipped.items()},
        failed={f"{one.folder.name}/{name}": reason for one in sizes for name, reason in one.failed.items()},
        rebuild=min(
            (one.rebuild for one in sizes), key=lambda rebuild: (not rebuild.is_confirmed, rebuild.falls_short)
        ),
    )


def export_into(
    folder: OutputFolder,
    request: ExportRequest,
    dataset: Dataset | None,
    frames: CalibrationFrames | None,
    progress: Progress,
    out: Path,
) -> Export:
    """A report in the folder, or above it in `out`, goes once an artifact that it may recommend has been replaced."""
    before = _contents(folder)
    try:
        outcomes = pipeline.export(request, dataset, frames, folder, progress).outcomes
    finally:
        if not before <= _contents(folder):
            for place in filter(withdraw_report, [folder.root, out]):
                progress.note(f"The report in {place} was of the earlier artifacts, and has been removed.")
    return Export(
        folder.root,
        artifacts={one.artifact: folder.artifact(one.artifact) for one in outcomes if one.status == "ok"},
        skipped={one.artifact: one.reason or "" for one in outcomes if one.status == "skipped"},
        failed={one.artifact: one.reason or "" for one in outcomes if one.status == "failed"},
        rebuild=_rebuild(folder, dataset),
    )


def _contents(folder: OutputFolder) -> set[str]:
    artifacts = filter(None, map(readable_manifest, folder.artifacts(may_be_none=True)))
    reference = readable_manifest(folder.reference)
    return {manifest.fingerprint for manifest in artifacts} | ({reference.reference_id} if reference else set())


def _rebuild(folder: OutputFolder, dataset: Dataset | None) -> Rebuild:
    reference = folder.read_reference()
    assert reference
    scored = dataset and dataset.for_model(reference.classes)
    if scored and has_enough_labels(scored):
        is_shrunk = 2 * len(scored.shrunk_by(reference.input.size)) > len(scored.samples)
        return judge_rebuild(reference.source, reference_accuracy(folder.reference, scored), is_shrunk)
    return judge_rebuild(reference.source, None)

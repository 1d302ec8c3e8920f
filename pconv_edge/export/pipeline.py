"""The export stage. Each step runs in a process of its own, and only if its result is not there yet."""

from dataclasses import replace

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.model_summary import MODEL_SUMMARY, ModelSummary
from pconv_edge.artifacts.output_folder import (
    ExportRecord,
    OutputFolder,
    readable_manifest,
    whole_manifest,
)
from pconv_edge.data.calibration import CalibrationFrames, choose_calibration_frames
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.data.slimming_frames import SlimmingFrames, choose_slimming_frames
from pconv_edge.errors import InputError
from pconv_edge.export.jobs import ReferenceJob
from pconv_edge.export.request import ExportRequest
from pconv_edge.export.schedule import NO_FRAMES, Schedule
from pconv_edge.export.slim_schedule import build_slim
from pconv_edge.progress import Progress
from pconv_edge.runtimes.reference import StoredDetections, with_targets
from pconv_edge.sharing import Sharing
from pconv_edge.worker import run_isolated

ENOUGH_WITH_TARGETS, WIDER_SEARCH = 48, 2048  # frames
MOST_PROBLEMS = 3


def prepare(request: ExportRequest, dataset: Dataset | None) -> CalibrationFrames | None:
    """Refuse what can be refused before a folder is made, and choose the calibration frames."""
    formats = [entry for entry, _ in request.pairs()]
    if all(entry.why_missing() for entry in formats):
        raise InputError(f"Cannot export {formats[0].name}: {formats[0].why_missing()}")
    precisions = [precision for _, precision in request.pairs()]
    wants_integers = any(precision.is_integer for precision in precisions)
    only_integers = all(precision.is_integer or entry.needs_frames for entry, precision in request.pairs())
    frames = None
    wants_integers |= any(entry.needs_frames for entry in formats)
    if wants_integers or any(precision.is_reduced for precision in precisions):
        frames = choose_calibration_frames(dataset, request.calib, may_divide=wants_integers)
    if wants_integers and (request.precisions_named or only_integers) and not frames:
        raise InputError(f"Cannot export for INT8: {NO_FRAMES}")
    for used in filter(None, (dataset, frames.dataset if frames else None)):
        used.check_depth(request.scale)
    return frames


def export(
    request: ExportRequest,
    dataset: Dataset | None,
    frames: CalibrationFrames | None,
    out: OutputFolder,
    progress: Progress,
) -> ExportRecord:
    slimming = choose_slimming_frames(dataset, request.calib) if request.slim else None
    reference = _reference(request, dataset, frames, slimming, out, progress)
    if frames and _targets_are_scarce(frames, out):
        frames = choose_calibration_frames(dataset, request.calib, may_divide=False, most=WIDER_SEARCH) or frames
        reference = _reference(request, dataset, frames, slimming, out, progress)
        frames = frames.narrowed(_with_targets(frames, out))
    dataset, frames = dataset and dataset.for_model(reference.classes), frames and frames.for_model(reference.classes)
    slimming = slimming and replace(slimming, held_out=slimming.held_out.for_model(reference.classes))
    out.export_record.unlink(missing_ok=True)
    if dataset:
        progress.note(f"{dataset.path}: {dataset.found}")
    _introduce(reference, request, frames, progress)
    schedule = Schedule(request, frames, reference, out, progress)
    specs = request.artifacts(reference.spec.input_size)
    outcomes = schedule.build_all([spec for spec in specs if not spec.slim])
    if request.slim:  # last, so that the others are there while it takes its minutes
        outcomes += build_slim(schedule, slimming, [spec for spec in specs if spec.slim])
    record = ExportRecord(
        outcomes=outcomes, command=request.command, target=request.preset.device if request.preset else None
    )
    record.write(out.export_record, Sharing())
    _note_left_over(reference, out, progress)
    return record


def _note_left_over(reference: Manifest, out: OutputFolder, progress: Progress) -> None:
    for folder in out.artifacts(may_be_none=True):
        if (manifest := readable_manifest(folder)) and (reason := manifest.why_left_over(reference)):
            progress.note(f"{folder} is not measured: {reason}. Export it again, or delete it.")


def _with_targets(frames: CalibrationFrames, out: OutputFolder) -> list[Sample]:
    return with_targets(frames.dataset.samples, StoredDetections(out.reference))


def _targets_are_scarce(frames: CalibrationFrames, out: OutputFolder) -> bool:
    """Without labels only the reference can tell which frames have targets, and in a recording few do."""
    is_unlabelled_sample = frames.dataset.classes is None and not frames.is_divided
    return is_unlabelled_sample and len(_with_targets(frames, out)) < ENOUGH_WITH_TARGETS


def _reference(
    request: ExportRequest,
    dataset: Dataset | None,
    frames: CalibrationFrames | None,
    slimming: SlimmingFrames | None,
    out: OutputFolder,
    progress: Progress,
) -> Manifest:
    samples = (dataset.samples if dataset else []) + (frames.dataset.samples if frames else [])
    if slimming:
        slimming.training.check_depth(request.scale)
        samples += slimming.samples
    manifest = whole_manifest(out.reference)
    if manifest and manifest.key == request.reference_key():
        shows_these = ModelSummary.read(out.reference / MODEL_SUMMARY).key == (
            dataset.showcase_key if dataset else None
        )
        if shows_these and {sample.sha256 for sample in samples} <= StoredDetections(out.reference).keys():
            return manifest
    progress.update("Loading torch")
    return run_isolated(ReferenceJob(request, dataset, samples, out.reference), progress, out.log("reference"))


def _introduce(
    reference: Manifest, request: ExportRequest, frames: CalibrationFrames | None, progress: Progress
) -> None:
    spec = reference.input
    progress.note(f"{reference.source.name}: {spec.describe()} input, {reference.output.describe()}")
    if request.size not in (None, (spec.height, spec.width)):
        progress.note("  --imgsz was rounded up to a multiple of the model's stride")
    if spec.from_colour_model:
        progress.note("  --gray: colour frames are converted to gray, and the reference gets that gray three times")
    for line in reference.source.describe_rebuilt():
        progress.note(f"  {line}")
    if frames:
        progress.note(f"  calibrating on {frames.describe()}")
        for problem in frames.problems[:MOST_PROBLEMS]:
            progress.note(f"    passed over: {problem}")

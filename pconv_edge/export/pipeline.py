"""The export stage. Each step runs in a process of its own, and only if its result is not there yet."""

from dataclasses import dataclass

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.model_summary import MODEL_SUMMARY, ModelSummary
from pconv_edge.artifacts.output_folder import (
    ExportOutcome,
    ExportRecord,
    OutputFolder,
    readable_manifest,
    whole_manifest,
)
from pconv_edge.artifacts.spec import ArtifactSpec
from pconv_edge.data.calibration import CalibrationFrames, choose_calibration_frames
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.jobs import ArtifactJob, ReferenceJob
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.budget import describe_miss
from pconv_edge.progress import Progress
from pconv_edge.runtimes.reference import StoredDetections, with_targets
from pconv_edge.sharing import Sharing
from pconv_edge.storage import hash_values
from pconv_edge.worker import run_isolated

ENOUGH_WITH_TARGETS, WIDER_SEARCH = 48, 2048  # frames
MOST_PROBLEMS = 3
NO_FRAMES = "there are no frames to calibrate on, apart from those to be scored. Give --calib a folder of frames."
NO_TARGETS = (
    "the model finds no target in the calibration frames, and ranges taken from background would clip every target "
    "away. Give --calib a folder of frames with targets."
)


def prepare(request: ExportRequest, dataset: Dataset | None) -> CalibrationFrames | None:
    """Refuse what can be refused before a folder is made, and choose the calibration frames."""
    formats = [entry for entry, _ in request.pairs()]
    if all(entry.why_missing() for entry in formats):
        raise InputError(f"Cannot export {formats[0].name}: {formats[0].why_missing()}")
    precisions = [precision for _, precision in request.pairs()]
    wants_integers = any(precision.is_integer for precision in precisions)
    only_integers = all(precision.is_integer for precision in precisions)
    frames = None
    if any(precision.is_reduced for precision in precisions):
        frames = choose_calibration_frames(dataset, request.calib, may_divide=wants_integers)
    if wants_integers and (request.precisions_named or only_integers) and not frames:
        raise InputError(f"Cannot export INT8: {NO_FRAMES}")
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
    reference = _reference(request, dataset, frames, out, progress)
    if frames and _targets_are_scarce(frames, out):
        frames = choose_calibration_frames(dataset, request.calib, may_divide=False, most=WIDER_SEARCH) or frames
        reference = _reference(request, dataset, frames, out, progress)
        frames = frames.narrowed(_with_targets(frames, out))
    out.export_record.unlink(missing_ok=True)
    if dataset:
        progress.note(f"{dataset.path}: {dataset.found}")
    _introduce(reference, request, frames, progress)
    builder = _Builder(request, frames, reference, out, progress)
    outcomes = []
    for spec in request.artifacts(reference.spec.input_size):
        outcome = builder.artifact(spec)
        if outcome.status == "skipped":
            progress.note(f"{outcome.artifact}: skipped: {outcome.reason}")
        elif outcome.status == "failed":  # the reason follows when all have been tried
            progress.note(f"{outcome.artifact}: failed")
        outcomes.append(outcome)
    record = ExportRecord(outcomes=outcomes, command=request.command, target=request.target)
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
    out: OutputFolder,
    progress: Progress,
) -> Manifest:
    samples = (dataset.samples if dataset else []) + (frames.dataset.samples if frames else [])
    manifest = whole_manifest(out.reference)
    if manifest and manifest.key == request.reference_key():
        if dataset:
            dataset.check_classes(manifest.classes)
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


@dataclass(frozen=True)
class _Builder:
    request: ExportRequest
    frames: CalibrationFrames | None
    reference: Manifest
    out: OutputFolder
    progress: Progress

    def artifact(self, spec: ArtifactSpec) -> ExportOutcome:
        """What cannot be made here is skipped, unless the user asked for it by name."""
        planned, request, entry = self._plan(spec), self.request, FORMATS[spec.format]
        name, folder = spec.name, self.out.artifact(spec.name)
        if missing := entry.why_missing():
            return ExportOutcome(artifact=name, status="failed" if request.formats else "skipped", reason=missing)
        if spec.precision.is_integer and (reason := self._why_no_integers()):
            return ExportOutcome(
                artifact=name, status="failed" if request.precisions_named else "skipped", reason=reason
            )

        manifest = whole_manifest(folder)
        if manifest and manifest.key == planned.key:
            self.progress.note(f"{name}: up to date")
        else:
            self.progress.update(f"{name}: loading torch")
            passes = request.pass_options_for(spec)
            job = ArtifactJob(planned, passes, self.frames, request.max_drop, self.out.reference, folder)
            try:
                manifest = run_isolated(job, self.progress, self.out.log(f"export-{name}"))
            except PconvEdgeError as error:
                return ExportOutcome(artifact=name, status="failed", reason=str(error))
            check = manifest.verification
            assert check
            where = f"by CPU simulation in {check.engine}" if manifest.simulation else f"in {check.engine}"
            self.progress.note(f"{name}: verified {where} against the trained model")
        _note_precision(manifest, self.progress)
        if command := request.commands.get(spec.precision) if spec.format == "tensorrt" else None:
            self.progress.note(f"  on the board, in this artifact's folder, run: {command}")
        return ExportOutcome(artifact=name, status="ok")

    def _why_no_integers(self) -> str | None:
        if not self.frames:
            return NO_FRAMES
        return None if _with_targets(self.frames, self.out) else NO_TARGETS

    def _plan(self, spec: ArtifactSpec) -> Manifest:
        reference, frames, entry = self.reference, self.frames, FORMATS[spec.format]
        budget = (frames.dataset.key, frames.origin, self.request.max_drop) if frames and not spec.is_exact else None
        tools = reference.tools | entry.versions()
        return Manifest(
            **spec.model_dump(exclude={"input_size"}),
            source=reference.source,
            classes=reference.classes,
            input=reference.input,
            output=reference.output,
            tools=tools,
            key=hash_values(reference.key, spec, self.request.pass_options_for(spec), budget, tools),
            model_file=entry.model_file,
            simulation=entry.source,
        )


def _note_precision(manifest: Manifest, progress: Progress) -> None:
    if done := manifest.quantization:
        in_float = f"; layers kept in float: {len(done.float_layers)}" if done.float_layers else ""
        progress.note(f"  {done.integer_share:.0%} of its multiply-adds are integer{in_float}")
    if budget := manifest.budget:
        misses = [describe_miss(line.metric, line.loss, line.allowed_loss) for line in budget.lines if not line.held]
        verdict = f"OVER BUDGET: it {', and '.join(misses)}" if misses else "it holds its accuracy budget"
        progress.note(f"  {verdict} on the calibration frames")

"""The export stage. Each step runs in a process of its own, and only if its result is not there yet."""

from dataclasses import dataclass

from pconv_edge.data.calibration import CalibrationFrames, choose_calibration_frames
from pconv_edge.data.dataset import Dataset, Sample
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.export.formats import Format
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.budget import describe_miss
from pconv_edge.progress import Progress
from pconv_edge.runtimes.manifest import Manifest
from pconv_edge.runtimes.output_folder import ExportOutcome, ExportRecord, OutputFolder, whole_manifest
from pconv_edge.runtimes.portrait import PORTRAIT, Portrait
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
    formats = [entry for entry, _ in request.artifacts()]
    if all(entry.why_missing() for entry in formats):
        raise InputError(f"Cannot export {formats[0].name}: {formats[0].why_missing()}")
    wants_integers = any(precision in entry.schemes for entry, precision in request.artifacts())
    frames = None
    if request.precisions != ("fp32",):
        frames = choose_calibration_frames(dataset, request.calib, may_divide=wants_integers)
    only_integers = all(precision in entry.schemes for entry, precision in request.artifacts())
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
    for entry, precision in request.artifacts():
        outcome = builder.artifact(entry, precision)
        if outcome.reason:
            progress.note(f"{outcome.artifact}: {outcome.status}: {outcome.reason}")
        outcomes.append(outcome)
    record = ExportRecord(outcomes=outcomes, command=request.command, target=request.target)
    record.write(out.export_record, Sharing())
    _note_left_over(reference, out, progress)
    return record


def _note_left_over(reference: Manifest, out: OutputFolder, progress: Progress) -> None:
    for folder in out.artifacts(may_be_none=True):
        if (manifest := whole_manifest(folder)) and manifest.model_id != reference.model_id:
            progress.note(
                f"{folder} is left from another checkpoint, size or head ({manifest.source.name}, "
                f"{manifest.input.describe()}), and is not measured. Export it again, or delete it."
            )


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
        shows_these = Portrait.read(out.reference / PORTRAIT).key == (dataset.showcase_key if dataset else None)
        if shows_these and {sample.sha256 for sample in samples} <= StoredDetections(out.reference).keys():
            return manifest
    progress.update("Loading torch")
    job = "pconv_edge.export.build_reference:build_reference"
    built: Manifest = run_isolated(
        job, request, dataset, samples, out.reference, progress=progress, log=out.log("reference")
    )
    return built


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

    def artifact(self, entry: Format, precision: str) -> ExportOutcome:
        """What cannot be made here is skipped, unless the user asked for it by name."""
        planned, request = self._plan(entry, precision), self.request
        name, folder = planned.name, self.out.artifact(planned.name)
        if missing := entry.why_missing():
            return ExportOutcome(artifact=name, status="failed" if request.formats else "skipped", reason=missing)
        if precision in entry.schemes and (reason := self._why_no_integers()):
            return ExportOutcome(
                artifact=name, status="failed" if request.precisions_named else "skipped", reason=reason
            )

        manifest = whole_manifest(folder)
        if manifest and manifest.key == planned.key:
            self.progress.note(f"{name}: up to date")
        else:
            self.progress.update(f"{name}: loading torch")
            job = "pconv_edge.export.build_artifact:build_artifact", planned, request.rewrites_for(entry, precision)
            arguments = self.frames, request.max_drop, self.out.reference, folder
            try:
                manifest = run_isolated(*job, *arguments, progress=self.progress, log=self.out.log(f"export-{name}"))
            except PconvEdgeError as error:
                return ExportOutcome(artifact=name, status="failed", reason=str(error))
            assert manifest
            check = manifest.verification
            assert check
            where = f"its source graph in {check.engine}" if manifest.stand_in else f"in {check.engine}"
            self.progress.note(f"{name}: verified {where}, {check.statistic} output error {check.error:.1e}")
        _note_precision(manifest, self.progress)
        if command := request.commands.get(precision) if entry.name == "tensorrt" else None:
            self.progress.note(f"  on the board, in this artifact's folder, run: {command}")
        return ExportOutcome(artifact=name, status="ok")

    def _why_no_integers(self) -> str | None:
        if not self.frames:
            return NO_FRAMES
        return None if _with_targets(self.frames, self.out) else NO_TARGETS

    def _plan(self, entry: Format, precision: str) -> Manifest:
        reference, frames = self.reference, self.frames
        tuning = (frames.dataset.key, frames.origin, self.request.max_drop) if frames and precision != "fp32" else None
        tools = reference.tools | entry.versions()
        rewrites = self.request.rewrites_for(entry, precision)
        return Manifest(
            format=entry.name,
            precision=precision,
            source=reference.source,
            classes=reference.classes,
            input=reference.input,
            output=reference.output,
            tools=tools,
            key=hash_values(reference.key, entry.name, precision, rewrites, tuning, tools),
            model_file=entry.model_file,
            stand_in=entry.source,
        )


def _note_precision(manifest: Manifest, progress: Progress) -> None:
    if done := manifest.quantization:
        raised = f"; layers left in float: {len(done.raised_layers)}" if done.raised_layers else ""
        progress.note(f"  {done.integer_share:.0%} of its multiply-adds are integer{raised}")
    if budget := manifest.budget:
        misses = [describe_miss(line.metric, line.loss, line.allowed_loss) for line in budget.lines if not line.held]
        verdict = f"OVER BUDGET: it {', and '.join(misses)}" if misses else "it holds its accuracy budget"
        progress.note(f"  {verdict} on the calibration frames")

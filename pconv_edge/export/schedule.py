"""Work out which artifacts must be built, and build them side by side."""

from collections.abc import Callable
from dataclasses import dataclass

from pconv_edge.artifacts.manifest import CpuSimulation, Manifest
from pconv_edge.artifacts.output_folder import ExportOutcome, OutputFolder, whole_manifest
from pconv_edge.artifacts.spec import ArtifactSpec
from pconv_edge.data.calibration import CalibrationFrames
from pconv_edge.errors import DeviceAbsentError, PconvEdgeError
from pconv_edge.export.formats import FORMATS
from pconv_edge.export.jobs import ArtifactJob
from pconv_edge.export.next_steps import next_steps
from pconv_edge.export.request import ExportRequest
from pconv_edge.metrics.budget import describe_miss
from pconv_edge.parallel import running
from pconv_edge.progress import Progress
from pconv_edge.resources import default_threads, free_memory_mb
from pconv_edge.runtimes.engines import ENGINES
from pconv_edge.runtimes.reference import StoredDetections, with_targets
from pconv_edge.storage import hash_values

NO_FRAMES = "there are no frames to calibrate on, apart from those to be scored. Give --calib a folder of frames."
NO_TARGETS = (
    "the model finds no target in the calibration frames, and ranges taken from background would clip every target "
    "away. Give --calib a folder of frames with targets."
)
NO_TOP_K = "NCNN has no top-k layer, which an NMS-free drop-in needs. Export it without --nms-free."

MOST_AT_ONCE = 3  # the slowest artifact takes a third of all the time
# What one worker may need: its libraries, and every activation of a frame with its gradient.
WORKER_MB, MB_PER_INPUT_PIXEL = 1500, 0.005


@dataclass(frozen=True)
class Schedule:
    request: ExportRequest
    frames: CalibrationFrames | None
    source: Manifest  # of the torch model that the artifacts are made from: the reference, or the slim one
    out: OutputFolder
    progress: Progress

    def build_all(self, specs: list[ArtifactSpec]) -> list[ExportOutcome]:
        """Converters run on one core, so several workers run at once where cores and memory allow."""
        outcomes = {spec: self._without_building(spec) for spec in specs}
        # FP32 comes first, as it is quick. Starting the slowest of the rest early ends the whole soonest.
        missing = [spec for spec in specs if outcomes[spec] is None]
        missing.sort(key=lambda spec: (spec.precision.is_reduced, not FORMATS[spec.format].converts_slowly))
        jobs = [(self._job(spec), self.out.log(f"export-{spec.name}")) for spec in missing]
        with running(jobs, self._at_once(), self.progress) as waits:
            for spec, wait in zip(missing, waits, strict=True):
                outcomes[spec] = self._finish(spec, wait)
        return [outcome for outcome in outcomes.values() if outcome]

    def _at_once(self) -> int:
        height, width = self.source.spec.input_size
        fit = int(free_memory_mb() / (WORKER_MB + MB_PER_INPUT_PIXEL * height * width))
        return max(min(default_threads(), fit, MOST_AT_ONCE), 1)

    def _without_building(self, spec: ArtifactSpec) -> ExportOutcome | None:
        """For one that is up to date or cannot be made here. The second is a failure if the user asked for it."""
        entry = FORMATS[spec.format]
        if missing := entry.why_missing():
            return self.not_made(spec, missing, is_failure=bool(self.request.formats))
        if (spec.format, spec.interface) == ("ncnn", "dropin") and self.source.output.nms_free:
            return self.not_made(spec, NO_TOP_K, is_failure=False)
        if (spec.precision.is_integer or entry.needs_frames) and (reason := self._why_no_integers()):
            return self.not_made(spec, reason, is_failure=self.request.precisions_named or entry.needs_frames)
        manifest = whole_manifest(self.out.artifact(spec.name))
        return self._made(manifest, "up to date") if manifest and manifest.key == self._plan(spec).key else None

    def _job(self, spec: ArtifactSpec) -> ArtifactJob:
        passes, folder = self.request.pass_options_for(spec), self.out.artifact(spec.name)
        source = self.out.slim if spec.slim else self.out.reference
        # The same however many run at once, since the order of a sum, and so the bytes, may depend on it.
        threads = max(default_threads() // MOST_AT_ONCE, 1)
        return ArtifactJob(
            self._plan(spec), passes, self.frames, self.request.max_drop, self.out.reference, source, folder, threads
        )

    def _finish(self, spec: ArtifactSpec, wait: Callable[[], Manifest]) -> ExportOutcome:
        self.progress.update(f"{spec.name}: loading torch")
        try:
            manifest = wait()
        except DeviceAbsentError as error:
            reason = f"it cannot be verified here, as {error}. Export it on the machine that will run it."
            return self.not_made(spec, reason, is_failure=self.request.precisions_named)
        except PconvEdgeError as error:
            return self.not_made(spec, str(error), is_failure=True)
        assert manifest.verification
        how = "by CPU simulation in" if manifest.simulation else "in"
        model = "slim" if spec.slim else "trained"
        return self._made(manifest, f"verified {how} {manifest.verification.engine} against the {model} model")

    def _made(self, manifest: Manifest, how: str) -> ExportOutcome:
        self.progress.note(f"{manifest.name}: {how}")
        _note_precision(manifest, self.progress)
        for line in next_steps(manifest, self.request.preset):
            self.progress.note(f"  {line}")
        return ExportOutcome(artifact=manifest.name, status="ok")

    def not_made(self, spec: ArtifactSpec, reason: str, is_failure: bool) -> ExportOutcome:
        # A failure's reason follows when all have been tried.
        self.progress.note(f"{spec.name}: failed" if is_failure else f"{spec.name}: skipped: {reason}")
        return ExportOutcome(artifact=spec.name, status="failed" if is_failure else "skipped", reason=reason)

    def _why_no_integers(self) -> str | None:
        if not self.frames:
            return NO_FRAMES
        return None if with_targets(self.frames.dataset.samples, StoredDetections(self.out.reference)) else NO_TARGETS

    def _plan(self, spec: ArtifactSpec) -> Manifest:
        source, frames, entry = self.source, self.frames, FORMATS[spec.format]
        reads_frames = entry.needs_frames or not spec.is_exact
        taken, head, model_file = entry.ends_for(spec, source)
        budget = (frames.dataset.key, frames.origin, self.request.max_drop) if frames and reads_frames else None
        device = self._preset_device(spec)
        on_cpu = CpuSimulation(format=spec.format, model_file=model_file) if device else None
        tools = source.tools | entry.versions()
        return Manifest(
            **spec.model_dump(exclude={"input_size"}),
            source=source.source,
            classes=source.classes,
            input=taken,
            output=head,
            tools=tools,
            key=hash_values(source.key, spec, self.request.pass_options_for(spec), budget, tools, device),
            model_file=model_file,
            device=device,
            simulation=entry.source or on_cpu,
            budget=source.budget,
            slimming=source.slimming,
        )

    def _preset_device(self, spec: ArtifactSpec) -> str | None:
        """The one that --target names, such as Intel's NPU, where the engine would otherwise take the CPU."""
        device, engine = self.request.preset and self.request.preset.device.device, ENGINES[spec.format]
        return device if device and device != engine.devices[0] and engine.reaches(device, spec.precision) else None


def _note_precision(manifest: Manifest, progress: Progress) -> None:
    if done := manifest.quantization:
        in_float = f"; layers kept in float: {len(done.float_layers)}" if done.float_layers else ""
        progress.note(f"  {done.integer_share:.0%} of its multiply-adds are integer{in_float}")
    if manifest.precision.is_reduced and (budget := manifest.budget):
        misses = [describe_miss(line.metric, line.loss, line.allowed_loss) for line in budget.lines if not line.held]
        verdict = f"OVER BUDGET: it {', and '.join(misses)}" if misses else "it holds its accuracy budget"
        progress.note(f"  {verdict} on the calibration frames")

"""The bench stage. Every measurement runs in a process of its own, and is kept under a hash of its inputs."""

import math
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, RootModel, ValidationError

from pconv_edge import packages
from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.model_summary import MODEL_SUMMARY, ModelSummary
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks.accuracy.evaluation import Evaluation, evaluate, store_detections
from pconv_edge.benchmarks.accuracy.shrinking import Shrinking, measure_shrinking
from pconv_edge.benchmarks.machine import Machine, describe_machine
from pconv_edge.benchmarks.plan import Plan, can_simulate, generated_frames, make_plan, unseen
from pconv_edge.benchmarks.results import Frames, Measurement, Results
from pconv_edge.benchmarks.settings import BenchSettings, Camera, Cameras
from pconv_edge.benchmarks.telemetry.monitor import PERIOD_S, during, monitoring
from pconv_edge.benchmarks.telemetry.readings import Telemetry
from pconv_edge.benchmarks.timing.camera_rate import CameraRun, run_artifact_at_camera_rate
from pconv_edge.benchmarks.timing.interleaved import Schedule, time_interleaved
from pconv_edge.benchmarks.timing.latency import Latency
from pconv_edge.benchmarks.timing.samples import ProcessTiming
from pconv_edge.benchmarks.timing.stopwatch import TIMED_FRAMES, TimedArtifact, patience_for
from pconv_edge.benchmarks.timing.streams import StreamsRun, run_artifact_on_streams
from pconv_edge.data.dataset import Dataset
from pconv_edge.data.frames import shrinking
from pconv_edge.progress import Progress
from pconv_edge.resources import default_threads
from pconv_edge.runtimes.engines import SIMULATION, engine_for
from pconv_edge.runtimes.reference import StoredDetections
from pconv_edge.storage import hash_own_code, hash_values, write_atomically
from pconv_edge.worker import Job, run_isolated

MOST_READINGS, LONGEST_PERIOD_S = 240, 60  # of a long run; energy counters wrap within the hour

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Timings = RootModel[dict[str, ProcessTiming]]  # of one trial, by measurement


def bench(
    out: OutputFolder, dataset: Dataset | None, settings: BenchSettings, progress: Progress, fresh: bool = False
) -> Results:
    settings = settings.model_copy(update={"threads": settings.threads or default_threads()})
    with tempfile.TemporaryDirectory() as scratch:
        plan = make_plan(out, settings.devices)
        offered = (dataset or generated_frames(out, plan, Path(scratch))).for_model(plan.model.classes)
        offered.check_depth(plan.model.input.scale)
        frames = unseen(
            offered, (measurement for measurement in plan.measurements if measurement.artifact in plan.runnable)
        )
        session = _Session(out, plan, frames, settings, describe_machine(), progress, fresh)
        session.evaluate_all()
        shrunk = session.check_shrinking()
        tiled_reference = None
        if settings.tile or (shrunk and shrunk.costs_targets):
            tiled_reference = session.evaluate_in_tiles(Path(scratch, "tiled"))
        session.time_all()
        if settings.cameras:
            session.run_all_on_streams(settings.cameras)
        if settings.camera:
            session.run_all_at_camera_rate(settings.camera)
        answered = StoredDetections(out.reference) if plan.reference else ()
        model_summary = ModelSummary.read(out.reference / MODEL_SUMMARY) if plan.reference else None
        record = out.whole.read_record()

    return Results(
        name=out.root.resolve().name,
        created=datetime.now(timezone.utc),
        pconv_edge=packages.own_version(),
        machine=session.machine,
        settings=settings,
        frames=Frames(
            dataset=str(dataset.path) if dataset else None,
            sha256=frames.key,
            count=len(frames.samples),
            left_out=len(offered.samples) - len(frames.samples),
            labelled=frames.classes is not None,
            found=frames.found,
            with_reference=sum(sample.sha256 in answered for sample in frames.samples),
            timed=len(frames.spread(TIMED_FRAMES)),
        ),
        measurements=plan.measurements,
        model_summary=model_summary,
        shrinking=shrunk,
        tiled_reference=tiled_reference,
        commands=[record.command] if record.command else [],
        target=record.target,
        folder=out.root,
    )


@dataclass
class _Session:
    """Fills in the plan's measurements."""

    out: OutputFolder
    plan: Plan
    frames: Dataset
    settings: BenchSettings
    machine: Machine
    progress: Progress
    fresh: bool

    def evaluate_all(self) -> None:
        def answers() -> Path | None:
            return self.out.reference if self.plan.reference else None

        for measurement in self.plan.measurements:
            if measurement.status == "ok":
                self._score(measurement, answers, self.plan.reference)
            if can_simulate(measurement, self.plan.reference):
                measurement.simulated = True
                self._score(measurement, answers, self.plan.reference)

    def check_shrinking(self) -> Shrinking | None:
        """On an exact artifact if there is one, and not on the reference, which is slow, unless nothing else runs."""
        tried = min(self._live_measurements(), key=lambda one: (one.is_reference, not one.is_exact), default=None)
        if tried is None or not (shrunk := self.frames.shrunk_by(self._manifest(tried).input.size)):
            return None
        path = self._path(tried.artifact, [tried], "shrinking", self.frames.key, self.settings.conf)
        job = partial(measure_shrinking, self._folder(tried), tried.device, shrunk, self.settings)
        with tried.noting_failure():
            return self._stored(path, Shrinking) or _store(path, self._run(tried, job))
        return None

    def evaluate_in_tiles(self, scratch: Path) -> str | None:
        """Export stored no tiled detections, so they come from the reference or, without torch, an exact artifact.

        Gives the name of that one.
        """
        if all(shrinking(sample.size, self.plan.model.input.size) <= 1 for sample in self.frames.samples):
            return None
        exact = [one for one in self._live_measurements() if one.is_exact]
        standard = max(exact, key=lambda one: one.is_reference, default=None)

        @cache
        def answers() -> Path | None:
            if standard is None:
                return None
            scratch.mkdir(exist_ok=True)
            settings = self.settings.model_copy(update={"tile": True})
            folder = self._folder(standard)
            self._run(standard, partial(store_detections, folder, standard.device, self.frames, settings, scratch))
            return scratch

        twins = self.plan.add_tiled()
        for twin in twins:
            self._score(twin, answers, standard.manifest if standard else None)
        return standard.name if standard and twins else None

    def _score(
        self, measurement: Measurement, answers: Callable[[], Path | None], answered_by: Manifest | None
    ) -> None:
        self.progress.update(f"{measurement.name}: scoring")
        names = [self.frames.name_of(sample) for sample in self.frames.samples]
        inputs = self.frames.key, names, answered_by, self.settings.threads, self.settings.conf
        path = self._path(measurement.artifact, [measurement], "scoring", inputs)
        with measurement.noting_failure():
            if (evaluation := self._stored(path, Evaluation)) is None:
                folder, device = self._folder(measurement), _device(measurement)
                source, settings = self.out.source_of(self._manifest(measurement)), self._settings(measurement)
                job = partial(evaluate, folder, device, source, answers(), self.frames, settings)
                evaluation = _store(path, self._run(measurement, job))
            measurement.add_scores(evaluation)

    def time_all(self) -> None:
        """A trial is kept and reused only as a whole, since its processes are compared with each other."""
        settings = self.settings
        schedule = Schedule(math.ceil(settings.samples / settings.processes), settings.max_seconds, reads_power=True)
        inputs = self._timed_hashes(), settings.model_dump(exclude={"camera", "cameras", "devices", "tile"})
        trials = []
        for number in range(settings.processes):
            self.progress.update("timing the artifacts, interleaved", number, settings.processes)
            if timings := self._stored(self._path("turns", self._live_measurements(), number, inputs), Timings):
                for measurement in self._live_measurements():
                    measurement.reused = True
            else:
                measurements = {measurement.name: measurement for measurement in self._live_measurements()}
                entrants = {name: self._entrant(measurement) for name, measurement in measurements.items()}
                trial = time_interleaved(entrants, schedule, self.progress, self.out.log("bench-interleaved"))
                for name, error in trial.failures.items():
                    measurements[name].note_failure(error)
                timings = _store(self._path("turns", self._live_measurements(), number, inputs), Timings(trial.timings))
            trials.append(timings.root)
        for measurement in self._live_measurements():
            measurement.latency = Latency.of([trial[measurement.name] for trial in trials])

    def run_all_on_streams(self, cameras: Cameras) -> None:
        inputs = self._timed_hashes(), self.settings.threads, self.settings.conf, cameras
        for measurement in self._live_measurements():
            if measurement.is_reference:
                continue
            path = self._path(measurement.artifact, [measurement], "on streams", inputs)
            with measurement.noting_failure():
                run = self._stored(path, StreamsRun)
                measurement.reused |= run is not None
                job = partial(run_artifact_on_streams, self._entrant(measurement), cameras)
                measurement.streams_run = run or _store(path, self._run(measurement, job, is_timed=True))

    def run_all_at_camera_rate(self, camera: Camera) -> None:
        inputs = self._timed_hashes(), self.settings.threads, self.settings.conf, camera
        period_s = min(max(camera.duration_s / MOST_READINGS, PERIOD_S), LONGEST_PERIOD_S)
        for measurement in self._live_measurements():
            if measurement.manifest == self.plan.reference:
                continue
            path = self._path(measurement.artifact, [measurement], "at camera rate", inputs)
            with measurement.noting_failure():
                run = self._stored(path, CameraRun)
                measurement.reused |= run is not None
                if run is None:
                    job = partial(run_artifact_at_camera_rate, self._entrant(measurement), camera)
                    with monitoring(period_s) as readings:
                        run = self._run(measurement, job, is_timed=True)
                    run.readings = during(readings, run.busy_s[0], run.busy_s[1], period_s)
                    _store(path, run)
                run.telemetry = Telemetry.of(run.readings, (run.whole.frames - run.whole.dropped) / camera.duration_s)
                measurement.camera_run = run

    def _live_measurements(self) -> list[Measurement]:
        return [measurement for measurement in self.plan.measurements if measurement.status == "ok"]

    def _timed_hashes(self) -> list[str]:
        return [sample.sha256 for sample in self.frames.spread(TIMED_FRAMES)]

    def _folder(self, measurement: Measurement) -> Path:
        return self.plan.runnable[measurement.artifact][0]

    def _manifest(self, measurement: Measurement) -> Manifest:
        return self.plan.runnable[measurement.artifact][1]

    def _settings(self, measurement: Measurement) -> BenchSettings:
        return self.settings.model_copy(update={"tile": measurement.tiled})

    def _entrant(self, measurement: Measurement) -> TimedArtifact:
        images = [sample.image for sample in self.frames.spread(TIMED_FRAMES)]
        return TimedArtifact(
            self._folder(measurement),
            measurement.device,
            images,
            self._settings(measurement),
            patience_for(self._manifest(measurement)),
        )

    def _run(self, measurement: Measurement, job: Job[T], is_timed: bool = False) -> T:
        return run_isolated(
            job,
            progress=self.progress,
            log=self.out.log(f"bench-{measurement.artifact}"),
            silence_limit_s=patience_for(self._manifest(measurement), len(self.frames.samples)),
            is_timed=is_timed,
        )

    def _path(self, name: str, measurements: list[Measurement], *inputs: object) -> Path:
        """Where the result of measuring these measurements on these inputs is kept."""
        measured = []
        for measurement in measurements:
            manifest = self._manifest(measurement)
            engine = engine_for(manifest.as_simulated() if measurement.simulated else manifest)
            measured.append(
                [measurement.name, _device(measurement), measurement.delegate_sha256, manifest, engine.versions()]
            )
        software = packages.versions("numpy", "opencv-python-headless"), hash_own_code()
        key = hash_values(measured, inputs, self.machine, os.environ.get("CUDA_VISIBLE_DEVICES"), software)
        return self.out.measurements / f"{name}-{key[:24]}.json"

    def _stored(self, path: Path, kind: type[M]) -> M | None:
        if path.is_file() and not self.fresh:
            with suppress(ValidationError):  # a damaged file is measured again
                return kind.model_validate_json(path.read_bytes())
        return None


def _store(path: Path, result: M) -> M:
    write_atomically(path, result.model_dump_json().encode())
    return result


def _device(measurement: Measurement) -> str | None:
    return SIMULATION if measurement.simulated else measurement.device

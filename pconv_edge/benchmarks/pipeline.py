"""The bench stage. Every measurement runs in a process of its own, and is kept under a hash of its inputs."""

import math
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, RootModel, ValidationError

from pconv_edge import packages
from pconv_edge.benchmarks.endurance import Endurance
from pconv_edge.benchmarks.evaluation import Evaluation
from pconv_edge.benchmarks.machine import Machine, describe_machine
from pconv_edge.benchmarks.plan import Plan, can_simulate, generated_frames, make_plan, unseen
from pconv_edge.benchmarks.results import Cell, Frames, Results
from pconv_edge.benchmarks.settings import BenchSettings, Camera
from pconv_edge.benchmarks.telemetry.monitor import PERIOD_S, during, monitoring
from pconv_edge.benchmarks.telemetry.readings import Telemetry
from pconv_edge.benchmarks.timing.latency import Latency
from pconv_edge.benchmarks.timing.samples import ProcessTiming
from pconv_edge.benchmarks.timing.stopwatch import TIMED_FRAMES, TimedArtifact, patience_for
from pconv_edge.benchmarks.timing.turns import Schedule, take_turns
from pconv_edge.data.dataset import Dataset
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import default_threads
from pconv_edge.runtimes.engines import STAND_IN, engine_for
from pconv_edge.runtimes.manifest import Manifest
from pconv_edge.runtimes.output_folder import OutputFolder
from pconv_edge.runtimes.portrait import PORTRAIT, Portrait
from pconv_edge.runtimes.reference import StoredDetections
from pconv_edge.storage import hash_own_code, hash_values, write_atomically
from pconv_edge.worker import run_isolated

MOST_READINGS, LONGEST_PERIOD_S = 240, 60  # of a long run; energy counters wrap within the hour

M = TypeVar("M", bound=BaseModel)
Timings = RootModel[dict[str, ProcessTiming]]  # of one sitting, by cell


def bench(
    out: OutputFolder, dataset: Dataset | None, settings: BenchSettings, progress: Progress, fresh: bool = False
) -> Results:
    settings = settings.model_copy(update={"threads": settings.threads or default_threads()})
    with tempfile.TemporaryDirectory() as scratch:
        plan = make_plan(out, settings.devices)
        offered = dataset or generated_frames(out, plan, Path(scratch))
        offered.check_classes(plan.model.classes)
        offered.check_depth(plan.model.input.scale)
        frames = unseen(offered, (cell for cell in plan.cells if cell.artifact in plan.runnable))
        session = _Session(out, plan, frames, settings, describe_machine(), progress, fresh)
        session.evaluate_all()
        session.time_all()
        if settings.camera:
            session.endure_all(settings.camera)
        answered = StoredDetections(out.reference) if plan.reference else ()
        portrait = Portrait.read(out.reference / PORTRAIT) if plan.reference else None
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
        cells=plan.cells,
        portrait=portrait,
        commands=[record.command] if record.command else [],
        target=record.target,
        folder=out.root,
    )


@dataclass
class _Session:
    """Fills in the plan's cells."""

    out: OutputFolder
    plan: Plan
    frames: Dataset
    settings: BenchSettings
    machine: Machine
    progress: Progress
    fresh: bool

    def evaluate_all(self) -> None:
        reference = self.out.reference if self.plan.reference else None
        names = [self.frames.name_of(sample) for sample in self.frames.samples]
        inputs = self.frames.key, names, self.plan.reference, self.settings.threads, self.settings.conf

        def evaluate(cell: Cell) -> None:
            self.progress.update(f"{cell.name}: scoring")
            path = self._path(cell.artifact, [cell], "scoring", inputs)
            job = "pconv_edge.benchmarks.evaluation:evaluate", self._folder(cell), _device(cell), reference, reference
            with cell.noting_failure():
                evaluation = self._stored(path, Evaluation)
                if evaluation is None:
                    evaluation = _store(path, self._run(cell, *job, self.frames, self.settings))
                for name, value in evaluation:
                    setattr(cell, name, value)

        for cell in self.plan.cells:
            if cell.status == "ok":
                evaluate(cell)
            if can_simulate(cell, self.plan.reference):
                cell.simulated = True
                evaluate(cell)

    def time_all(self) -> None:
        """A sitting is kept and reused only as a whole, since its processes are compared with each other."""
        settings = self.settings
        schedule = Schedule(math.ceil(settings.samples / settings.processes), settings.max_seconds, reads_power=True)
        inputs = self._timed_hashes(), settings.model_dump(exclude={"camera", "devices"})
        sittings = []
        for number in range(settings.processes):
            self.progress.update("timing in turns", number, settings.processes)
            if timings := self._stored(self._path("turns", self._live_cells(), number, inputs), Timings):
                for cell in self._live_cells():
                    cell.reused = True
            else:
                cells = {cell.name: cell for cell in self._live_cells()}
                entrants = {name: self._entrant(cell) for name, cell in cells.items()}
                sitting = take_turns(entrants, schedule, self.progress, self.out.log("bench-in-turns"))
                for name, error in sitting.failures.items():
                    cells[name].note_failure(error)
                timings = _store(self._path("turns", self._live_cells(), number, inputs), Timings(sitting.timings))
            sittings.append(timings.root)
        for cell in self._live_cells():
            cell.latency = Latency.of([sitting[cell.name] for sitting in sittings])

    def endure_all(self, camera: Camera) -> None:
        inputs = self._timed_hashes(), self.settings.threads, self.settings.conf, camera
        period_s = min(max(camera.duration_s / MOST_READINGS, PERIOD_S), LONGEST_PERIOD_S)
        for cell in self._live_cells():
            if cell.manifest == self.plan.reference:
                continue
            path = self._path(cell.artifact, [cell], "at camera rate", inputs)
            with cell.noting_failure():
                run = self._stored(path, Endurance)
                cell.reused |= run is not None
                if run is None:
                    job = "pconv_edge.benchmarks.endurance:endure_artifact", self._entrant(cell), camera
                    with monitoring(period_s) as readings:
                        run = self._run(cell, *job, is_timed=True)
                    run.readings = during(readings, run.busy_s[0], run.busy_s[1], period_s)
                    _store(path, run)
                run.telemetry = Telemetry.of(run.readings, (run.whole.frames - run.whole.dropped) / camera.duration_s)
                cell.endurance = run

    def _live_cells(self) -> list[Cell]:
        return [cell for cell in self.plan.cells if cell.status == "ok"]

    def _timed_hashes(self) -> list[str]:
        return [sample.sha256 for sample in self.frames.spread(TIMED_FRAMES)]

    def _folder(self, cell: Cell) -> Path:
        return self.plan.runnable[cell.artifact][0]

    def _manifest(self, cell: Cell) -> Manifest:
        return self.plan.runnable[cell.artifact][1]

    def _entrant(self, cell: Cell) -> TimedArtifact:
        images = [sample.image for sample in self.frames.spread(TIMED_FRAMES)]
        return TimedArtifact(self._folder(cell), cell.device, images, self.settings, patience_for(self._manifest(cell)))

    def _run(self, cell: Cell, job: str, *arguments: object, is_timed: bool = False) -> Any:
        return run_isolated(
            job,
            *arguments,
            progress=self.progress,
            log=self.out.log(f"bench-{cell.artifact}"),
            silence_limit_s=patience_for(self._manifest(cell), len(self.frames.samples)),
            is_timed=is_timed,
        )

    def _path(self, name: str, cells: list[Cell], *inputs: object) -> Path:
        """Where the result of measuring these cells on these inputs is kept."""
        measured = []
        for cell in cells:
            manifest = self._manifest(cell)
            engine = engine_for(manifest.as_stand_in() if cell.simulated else manifest)
            measured.append([cell.name, _device(cell), cell.delegate_sha256, manifest, engine.versions()])
        software = packages.versions("numpy", "opencv-python-headless"), hash_own_code()
        key = hash_values(measured, inputs, self.machine, os.environ.get("CUDA_VISIBLE_DEVICES"), software)
        return self.out.cells / f"{name}-{key[:24]}.json"

    def _stored(self, path: Path, kind: type[M]) -> M | None:
        if path.is_file() and not self.fresh:
            with suppress(ValidationError):  # a damaged file is measured again
                return kind.model_validate_json(path.read_bytes())
        return None


def _store(path: Path, result: M) -> M:
    write_atomically(path, result.model_dump_json().encode())
    return result


def _device(cell: Cell) -> str | None:
    return STAND_IN if cell.simulated else cell.device

"""Compare two folders by running them: score each once, then time them in turns until every verdict is clear."""

import math
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.benchmarks.accuracy.evaluation import Evaluation, evaluate, store_detections
from pconv_edge.benchmarks.machine import Machine, describe_machine
from pconv_edge.benchmarks.plan import find_measurements, unseen
from pconv_edge.benchmarks.results import Measurement
from pconv_edge.benchmarks.timing.interleaved import Schedule, time_interleaved
from pconv_edge.benchmarks.timing.intervals import LEAST_PAIRS, LOOKS, MOST_PAIRS
from pconv_edge.benchmarks.timing.latency import SAMPLES_NEEDED, Latency
from pconv_edge.benchmarks.timing.stopwatch import TIMED_FRAMES, TimedArtifact, patience_for
from pconv_edge.data.classes import match_classes
from pconv_edge.data.dataset import Dataset
from pconv_edge.data.scenes import write_unlabelled_scenes
from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.gate.comparability import check_comparable
from pconv_edge.decisions.gate.comparison import Comparison, GateSettings, Pair, pair_measurements
from pconv_edge.decisions.gate.judge import judge, risk_for
from pconv_edge.decisions.speed import are_identical
from pconv_edge.errors import InputError
from pconv_edge.progress import Progress
from pconv_edge.resources import default_threads
from pconv_edge.worker import Job, run_isolated

T = TypeVar("T")

SECONDS_PER_ARTIFACT = 100
# Processes differ more than the frames of one do, so many short trials tell more than a few long ones.
SHORT = Schedule(frames=300, seconds=0.4, warm_up_ms=100)
FOR_P99 = Schedule(frames=math.ceil(SAMPLES_NEEDED[99] / LEAST_PAIRS), seconds=3)


def compare_folders(
    baseline: OutputFolder, candidate: OutputFolder, dataset: Dataset | None, settings: GateSettings, progress: Progress
) -> Comparison:
    bench = settings.bench.model_copy(update={"threads": settings.bench.threads or default_threads()})
    settings = settings.model_copy(update={"bench": bench})
    pairs = _pair(baseline, candidate, bench.devices)
    risk = risk_for(pairs, settings) / LOOKS
    session = _Session(baseline, candidate, pairs, settings, risk, describe_machine(), progress)
    groups = {*settings.groups, *(CRITERIA[name].group for name in settings.budgets | settings.tolerances)}
    for measurement in (measurement for pair in pairs for measurement in (pair.baseline, pair.candidate)):
        if dataset and measurement and measurement.manifest and measurement.status == "ok":
            dataset.check_depth(measurement.manifest.input.scale)
    left_out = session.score_all(dataset) if dataset and "accuracy" in groups else 0
    if groups & {"latency", "memory"}:
        session.time_all(dataset)
    for pair in pairs:
        old = pair.baseline
        if old and old.status == "failed" and baseline.folder_of(old.artifact).is_dir():
            pair.broken_baseline = f"the baseline fails: {old.reason}"
    return Comparison(
        baseline=str(baseline.root),
        candidate=str(candidate.root),
        interleaved=True,
        machine=session.machine,
        settings=settings,
        checks=[check for pair in pairs for check in judge(pair, settings, risk)],
        pairs=pairs,
        left_out=left_out,
    )


def _pair(baseline: OutputFolder, candidate: OutputFolder, devices: tuple[str, ...]) -> list[Pair]:
    """Two output folders pair by name. A single baseline meets every candidate."""
    old, new = ([measurement for _, measurement in find_measurements(out, devices)] for out in (baseline, candidate))
    if baseline.is_one_artifact:
        alike = {measurement.device: measurement for measurement in old}
        met = [measurement for measurement in new if measurement.status != "skipped" or candidate.is_one_artifact]
        pairs = [
            Pair(baseline=alike.get(measurement.device, old[0]).model_copy(), candidate=measurement)
            for measurement in met
        ]
        return pairs + [Pair(baseline=None, candidate=measurement) for measurement in new if measurement not in met]
    return [pair for pair in pair_measurements(old, new) if pair.candidate or not candidate.is_one_artifact]


@dataclass(frozen=True)
class _Session:
    """Fills in the pairs."""

    baseline: OutputFolder
    candidate: OutputFolder
    pairs: list[Pair]
    settings: GateSettings
    risk: float
    machine: Machine
    progress: Progress

    def score_all(self, dataset: Dataset) -> int:
        """Gives the number of frames that were left out. Without labels, the baseline's detections take their place."""
        frames = unseen(dataset, (measurement for pair in self.pairs for _, measurement in self._entrants(pair)))
        with tempfile.TemporaryDirectory() as scratch:

            @cache
            def answers_of(folder: Path, device: str | None) -> Path:
                kept = Path(tempfile.mkdtemp(dir=scratch))
                self._run(partial(store_detections, folder, device, frames, self.settings.bench, kept), folder, frames)
                return kept

            @cache
            def score(folder: Path, device: str | None, source: Path | None, answers: Path | None) -> Evaluation:
                labelled = frames.for_model(read_manifest(folder).classes)
                job = partial(evaluate, folder, device, source, answers, labelled, self.settings.bench)
                return self._run(job, folder, frames)

            for pair in self.pairs:
                self._check_classes(pair, frames)
                answers = None
                for out, measurement in self._entrants(pair):
                    assert measurement.manifest
                    folder, source = out.folder_of(measurement.artifact), out.source_of(measurement.manifest)
                    with measurement.noting_failure():
                        if frames.classes is None and measurement is pair.baseline:
                            answers = answers_of(folder, measurement.device)
                        measurement.add_scores(score(folder, measurement.device, source, answers))
                        measurement.drift = None  # it may hold crops of the frames, and the gate has no use for it
        return len(dataset.samples) - len(frames.samples)

    def _check_classes(self, pair: Pair, frames: Dataset) -> None:
        """A model that lacks a class is scored without it, which would flatter it."""
        classes = [one.manifest.classes for _, one in self._entrants(pair) if one.manifest]
        matched = (match_classes(frames.classes or [], own) for own in classes)
        if len({frozenset(numbers) for numbers in matched if numbers}) > 1:
            raise InputError(
                f"For {pair.name}, the baseline has the classes {classes[0]}, and the candidate has {classes[1]}. "
                "Their accuracy cannot be compared, so leave it out with --only."
            )

    def _run(self, job: Job[T], artifact: Path, frames: Dataset) -> T:
        patience_s = patience_for(read_manifest(artifact), len(frames.samples))
        return run_isolated(job, self.progress, silence_limit_s=patience_s)

    def time_all(self, dataset: Dataset | None) -> None:
        """The pairs take turns too, so that each gets its share of the time."""
        waiting = [(pair, 0.0) for pair in self.pairs if self._entrants(pair)]
        deadline = time.monotonic() + (self.settings.time_limit_s or SECONDS_PER_ARTIFACT * len(waiting))
        with tempfile.TemporaryDirectory() as scratch:
            scenes = cache(lambda *size: write_unlabelled_scenes(Path(scratch, "{}x{}".format(*size)), *size))
            while waiting:
                pair, took_s = waiting.pop(0)
                start = time.monotonic()
                if took_s and start + took_s > deadline:
                    continue
                self._time_once(pair, dataset, scenes)
                if self._needs_more(pair):
                    waiting.append((pair, time.monotonic() - start))

    def _time_once(self, pair: Pair, dataset: Dataset | None, scenes: Callable[[int, int], Dataset]) -> None:
        self.progress.update(f"{pair.name}: timing both sides, interleaved")
        sides = [
            (out, measurement)
            for out, measurement in self._entrants(pair)
            if measurement is pair.candidate or not pair.is_new
        ]
        model = sides[0][1].manifest
        assert model
        frames = dataset or scenes(model.input.height, model.input.width)
        images = [sample.image for sample in frames.spread(TIMED_FRAMES)]
        measurements, entrants = {}, {}
        for out, measurement in sides[
            :: -1 if len(pair.process_ratios) % 2 else 1
        ]:  # neither is always the first to start
            assert measurement.manifest
            role, folder = (
                "candidate" if measurement is pair.candidate else "baseline",
                out.folder_of(measurement.artifact),
            )
            measurements[role] = measurement
            entrants[role] = TimedArtifact(
                folder, measurement.device, images, self.settings.bench, patience_for(measurement.manifest)
            )
        trial = time_interleaved(entrants, FOR_P99 if "p99_ms" in self.settings.budgets else SHORT, self.progress)
        for role, error in trial.failures.items():
            measurements[role].note_failure(error)
        for role, timing in trial.timings.items():
            earlier = measurements[role].latency
            measurements[role].latency = Latency.of([*(earlier.processes if earlier else []), timing])
        times = {role: timing.relative_time or 1 for role, timing in trial.timings.items()}
        if len(times) == 2:
            pair.process_ratios.append(times["candidate"] / times["baseline"])
        check_comparable(pair, self.machine, self.machine)

    def _needs_more(self, pair: Pair) -> bool:
        if not (pair.candidate and self._entrants(pair)):
            return False
        done = len(pair.candidate.latency.processes) if pair.candidate.latency else 0
        has_budget = any(CRITERIA[name].group == "latency" for name in self.settings.budgets)
        if not has_budget and (pair.is_new or (pair.baseline and are_identical(pair.baseline, pair.candidate))):
            return False  # one trial has shown that it runs
        if done < LEAST_PAIRS:
            return True
        return done < MOST_PAIRS and any(
            check.verdict == "inconclusive"
            and CRITERIA[check.criterion].group == "latency"
            and not (pair.not_comparable.get("latency") if check.budget is None else pair.unreliable)
            for check in judge(pair, self.settings, self.risk)
            if check.criterion
        )

    def _entrants(self, pair: Pair) -> list[tuple[OutputFolder, Measurement]]:
        """Those that still run. A baseline alone has nothing to show."""
        sides = (self.baseline, pair.baseline), (self.candidate, pair.candidate)
        live = [(out, measurement) for out, measurement in sides if measurement and measurement.status == "ok"]
        return live if pair.candidate and pair.candidate.status == "ok" else []

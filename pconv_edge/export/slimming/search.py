"""Cut and distil in rounds, and find the smallest model that holds the accuracy budget."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import ClassVar, NamedTuple

import torch

from pconv_edge.artifacts.manifest import Manifest
from pconv_edge.artifacts.precision import Budget
from pconv_edge.errors import PconvEdgeError, summarise
from pconv_edge.export.slimming.batches import Batches
from pconv_edge.export.slimming.channels import Channels
from pconv_edge.export.slimming.check import SlimCheck
from pconv_edge.export.slimming.cuts import Cuts, apply_cuts
from pconv_edge.export.slimming.distillation import distil, training_device
from pconv_edge.export.slimming.importance import measure_importance
from pconv_edge.export.slimming.selection import choose_cuts
from pconv_edge.export.slimming.student import Student
from pconv_edge.export.slimming.time_model import TimeModel
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector
from pconv_edge.runtimes.reference import LOWEST_CONF
from pconv_edge.storage import Document

MOST_ROUNDS = 6
STEP = 0.75  # the share of the estimated time that a round keeps, until one misses the budget
CLOSE_ENOUGH = 0.93  # the search ends once a model that missed has this share of the time of one that did not
STEPS = 500  # of distillation, in each round
RATING_STEPS = 24
LEVEL_STEPS = 100  # in which a head level must never fire, to be dropped
FIRING_LOGIT = -1.1  # a score of 0.25


class Round(Document):
    """Written when the round's model is saved and judged, so that a killed run carries on after it."""

    description: ClassVar[str] = "a round of slimming"

    number: int
    time: float  # estimated
    strides: list[int]
    budget: Budget
    # Its mAP holds with a margin, and it has no clear loss in any condition. Small targets are often so few that one
    # of them is 1 % of their recall, so a miss there may be chance, and a margin could never be shown.
    may_shrink: bool
    condition_losses: dict[str, float]

    @property
    def holds(self) -> bool:
        return self.may_shrink and self.budget.held

    @property
    def model_file(self) -> str:
        return model_file_of(self.number)


class _Model(NamedTuple):
    number: int  # of its round
    time: float


def model_file_of(number: int) -> str:
    return f"round-{number}.pt2"


@dataclass(frozen=True)
class Search:
    whole: Student
    reference: Manifest
    batches: Batches
    check: SlimCheck
    folder: Path
    progress: Progress

    def rounds(self) -> Iterator[Round]:
        """Each round cuts the smallest model that may shrink: by a fixed step, and after a miss halfway to that."""
        teacher = self.whole.with_levels(self._firing_strides())
        teacher.save(self.folder / model_file_of(0), self.reference.input)
        best = origin = _Model(0, _time_of(teacher))
        missed_time, took_s = 0.0, None
        for number in range(1, MOST_ROUNDS + 1):
            record = self.folder / f"round-{number}.json"
            if not record.is_file():
                start, task = time.monotonic(), _task(number, took_s)
                goal = (origin.time * missed_time) ** 0.5 or STEP * origin.time
                if not (student := self._cut(teacher, origin.number, number, origin.time - goal, missed_time, task)):
                    break
                self._judge(student, number, task).write(record)
                took_s = time.monotonic() - start
            yield (done := Round.read(record))
            if done.holds:
                best = origin = _Model(number, done.time)
            elif not done.may_shrink:
                missed_time = max(missed_time, done.time)
            elif origin == best:
                origin = _Model(number, done.time)
            else:  # twice in a row is no chance
                missed_time, origin = origin.time, best
            if missed_time > CLOSE_ENOUGH * origin.time and origin != best:
                missed_time, origin = origin.time, best
            if missed_time > CLOSE_ENOUGH * best.time:
                break
        if not best.number and teacher.head.strides != self.whole.head.strides:
            yield self._judge(teacher, 0, "Slimming, with only head levels removed")

    def detector(self, student: Student, number: int) -> Detector:
        manifest = self.reference.model_copy(update={"output": student.head, "model_file": model_file_of(number)})
        return Detector(self.folder, manifest, conf=LOWEST_CONF)

    def _firing_strides(self) -> list[int]:
        """The views are zoomed too, so a level that a closer target needs is kept."""
        self.progress.update("Slimming: finding the head levels that never fire")
        head, firing = self.whole.head, set()
        with torch.no_grad():
            for batch in chain.from_iterable(self.batches.steps(LEVEL_STEPS, seed=0)):
                levels = zip(head.strides, head.by_level(self.whole.network(batch)), strict=True)
                firing |= {stride for stride, level in levels if level.scores.max() > FIRING_LOGIT}
        return [stride for stride in head.strides if stride in firing] or head.strides

    def _cut(
        self, teacher: Student, origin: int, number: int, saving: float, missed_time: float, task: str
    ) -> Student | None:
        """Make and save a round's model from an earlier round's. None if no cut gives a size that is still untried."""
        self.progress.update(f"{task}: choosing what to remove")
        student = Student.load(self.folder / model_file_of(origin), teacher.head)
        channels = Channels.of(student.network)
        rated = chain.from_iterable(self.batches.steps(RATING_STEPS, seed=2 * number))
        importance = measure_importance(student, rated, seed=number)
        cuts = choose_cuts(student, channels, importance, saving)
        if cuts == Cuts() or TimeModel(student, channels).time(cuts) <= 1.01 * missed_time:
            return None
        student = apply_cuts(student, channels, cuts, importance.moments)
        steps = zip(
            self.progress.track(f"{task}: training", range(STEPS)),
            self.batches.steps(STEPS, 2 * number + 1),
            strict=True,
        )
        device = training_device()
        try:
            distil(student, teacher, (batches for _, batches in steps), STEPS, device)
        except RuntimeError as error:
            if device.type == "cpu":
                raise
            raise PconvEdgeError(
                f'the GPU failed ({summarise(error)}). To use the CPU, set CUDA_VISIBLE_DEVICES=""'
            ) from error
        student.save(file := self.folder / model_file_of(number), self.reference.input)
        return Student.load(file, teacher.head)

    def _judge(self, student: Student, number: int, task: str) -> Round:
        found = self.check.detect_all(f"{task}: checking the budget", self.detector(student, number))
        changes = self.check.changes(found)
        losses = {condition: own["map50"].loss for condition, own in changes.items() if "map50" in own}
        return Round(
            number=number,
            time=_time_of(student),
            strides=student.head.strides,
            budget=self.check.verdict(changes).budget,
            may_shrink=self.check.verdict(changes, ignoring="small_target_recall").is_sure,
            condition_losses=losses,
        )


def _time_of(student: Student) -> float:
    return TimeModel(student, Channels.of(student.network)).time(Cuts())


def _task(number: int, last_round_s: float | None) -> str:
    task = f"Slimming, round {number} of up to {MOST_ROUNDS}"
    if last_round_s is None:
        return task
    return f"{task} (up to {max(round((MOST_ROUNDS + 1 - number) * last_round_s / 60), 1)} min left)"

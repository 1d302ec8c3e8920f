"""The frames that quantization is calibrated and tuned on. They are never among the frames that are scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pconv_edge.data.dataset import Dataset, Sample, load_folder, load_training_split, spread_preferring

MOST_FRAMES = 256
RUNS = 12


@dataclass(frozen=True)
class CalibrationFrames:
    dataset: Dataset
    origin: str  # where they came from, for the manifest
    is_divided: bool = False  # whether they were held out of the frames to be scored
    problems: tuple[str, ...] = ()  # why frames were skipped. These hold local paths, so they are for the terminal only

    def describe(self) -> str:
        return f"{len(self.dataset.samples)} frames {self.origin}"

    def for_model(self, classes: Sequence[str]) -> "CalibrationFrames":
        return replace(self, dataset=self.dataset.for_model(classes))

    def narrowed(self, with_targets: list[Sample]) -> "CalibrationFrames":
        """At most MOST_FRAMES of them, mostly ones with targets."""
        samples = spread_preferring(with_targets, self.dataset.samples, MOST_FRAMES)
        return replace(self, dataset=replace(self.dataset, samples=samples))


def choose_calibration_frames(
    scored: Dataset | None, folder: Path | None, may_divide: bool, most: int = MOST_FRAMES
) -> CalibrationFrames | None:
    """From --calib, else from the training split, else (if `may_divide`) held out of the frames to be scored."""
    taken = {sample.sha256 for sample in scored.samples} if scored else set()
    for candidate, origin, problems in _candidates(scored, folder, most):
        if (unseen := candidate.without(taken)).samples:
            return CalibrationFrames(unseen, origin, problems=tuple(problems))
    return _hold_out(scored) if scored and may_divide else None


def _candidates(scored: Dataset | None, folder: Path | None, most: int) -> Iterator[tuple[Dataset, str, list[str]]]:
    if folder:
        yield load_folder(folder, "--calib", most), "from --calib", []
    if scored and scored.classes is not None:
        training, problems = load_training_split(scored.path, most)
        skipped = f" (skipping {len(problems)} that could not be used)" if problems else ""
        yield training, f"of the training split{skipped}", problems


def every_nth_run(samples: list[Sample], runs: int, nth: int) -> list[Sample]:
    """Frames to hold out. They come in consecutive runs, since neighbouring frames of a video are almost the same."""
    return [sample for index, sample in enumerate(samples) if index * runs // len(samples) % nth == 1]


def _hold_out(scored: Dataset) -> CalibrationFrames | None:
    count = len(scored.samples)
    third = every_nth_run(scored.samples, min(RUNS, count), 3)
    taken = spread_preferring([sample for sample in third if sample.has_targets], third, MOST_FRAMES)
    if not taken or not scored.without({sample.sha256 for sample in taken}).samples:
        return None
    origin = f"taken out of the {count} to be scored, as no training frames were found; they will not be scored"
    return CalibrationFrames(replace(scored, samples=taken), origin, is_divided=True)

"""The frames that slimming trains on, and those that it is judged on. Neither are among the frames that are scored."""

from dataclasses import dataclass, replace
from pathlib import Path

from pconv_edge.data.calibration import CalibrationFrames, choose_calibration_frames, every_nth_run
from pconv_edge.data.dataset import Dataset, Sample, spread

FEWEST_FRAMES, MOST_FRAMES = 100, 512
MOST_HELD_OUT = 96
RUNS = 24


@dataclass(frozen=True)
class SlimmingFrames:
    training: Dataset
    held_out: CalibrationFrames

    @property
    def samples(self) -> list[Sample]:
        return self.training.samples + self.held_out.dataset.samples


def choose_slimming_frames(scored: Dataset | None, folder: Path | None) -> SlimmingFrames | None:
    """From --calib, or else from the training split. A quarter is held out."""
    frames = choose_calibration_frames(scored, folder, may_divide=False, most=MOST_FRAMES)
    if frames is None:
        return None
    samples = sorted({one.sha256: one for one in frames.dataset.samples}.values(), key=lambda one: one.image)
    quarter = every_nth_run(samples, RUNS, 4)
    training = [sample for sample in samples if sample not in quarter]
    held_out = replace(frames.dataset, samples=spread(quarter, MOST_HELD_OUT))
    origin = f"{frames.origin}, which slimming did not train on"
    return SlimmingFrames(replace(frames.dataset, samples=training), replace(frames, dataset=held_out, origin=origin))

"""Whether shrinking large frames to the input size costs targets: one artifact, run with tiles and without."""

import math
from pathlib import Path

from pydantic import BaseModel

from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import Sample, spread
from pconv_edge.data.detections import Detections, Targets
from pconv_edge.data.frames import read_frame, shrinking
from pconv_edge.data.labels.rows import targets_in_pixels
from pconv_edge.errors import naming
from pconv_edge.metrics.lost_targets import scores_on
from pconv_edge.metrics.matching import best_scores_on
from pconv_edge.progress import Progress
from pconv_edge.runtimes.detector import Detector

MOST_FRAMES = 64
# Of what tiles find. Without labels some of the gain may be false alarms, so more is asked for.
LEAST_GAIN, LEAST_GAIN_WITHOUT_LABELS = 0.05, 0.2


class Shrinking(BaseModel):
    """On frames that are notably shrunk. Without labels, whatever is detected counts as a target."""

    frame_size: tuple[int, int]  # the median one's height and width
    times: float  # by which that one is shrunk
    frames: int = 0
    targets: int | None = None  # None without labels
    found_shrunk: int = 0
    found_in_tiles: int = 0
    only_shrunk: int = 0
    only_in_tiles: int = 0

    @property
    def costs_targets(self) -> bool:
        """By enough to matter, and by two standard deviations of a sign test."""
        gain = min(self.only_in_tiles - self.only_shrunk, self.found_in_tiles - self.found_shrunk)
        least = LEAST_GAIN_WITHOUT_LABELS if self.targets is None else LEAST_GAIN
        return gain > max(least * self.found_in_tiles, 2 * math.sqrt(self.only_in_tiles + self.only_shrunk))

    def add(self, shrunk: Detections, tiled: Detections, labels: Targets | None, conf: float) -> None:
        self.frames += 1
        if labels is None:  # a score that only slips below the threshold is no difference
            kept, kept_in_tiles = shrunk.above(conf), tiled.above(conf)
            found = len(kept), len(kept_in_tiles)
            only = best_scores_on(kept, tiled) <= conf / 2, best_scores_on(kept_in_tiles, shrunk) <= conf / 2
        else:
            self.targets = (self.targets or 0) + len(labels)
            hit, hit_in_tiles = scores_on(labels, shrunk) > conf, scores_on(labels, tiled) > conf
            found = int(hit.sum()), int(hit_in_tiles.sum())
            only = hit & ~hit_in_tiles, hit_in_tiles & ~hit
        self.found_shrunk += found[0]
        self.found_in_tiles += found[1]
        self.only_shrunk += int(only[0].sum())
        self.only_in_tiles += int(only[1].sum())


def measure_shrinking(
    artifact: Path, device: str | None, shrunk: list[Sample], settings: BenchSettings, progress: Progress
) -> Shrinking:
    whole, in_tiles = (
        Detector.for_files(artifact, settings.threads, settings.conf / 2, device=device, tile=tile)
        for tile in (False, True)
    )
    size = sorted((sample.size for sample in shrunk), key=math.prod)[len(shrunk) // 2]
    result = Shrinking(frame_size=size, times=shrinking(size, whole.input.size))
    telling = [sample for sample in shrunk if sample.has_targets] or shrunk
    for sample in progress.track("checking whether shrinking the frames costs targets", spread(telling, MOST_FRAMES)):
        frame = read_frame(sample.image)
        labels = None if sample.labels is None else targets_in_pixels(sample.labels, *frame.shape[:2])
        with naming(sample.image):
            result.add(whole(frame), in_tiles(frame), labels, settings.conf)
    return result

"""How many cameras each artifact carries, from `bench --streams`."""

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.streams import MOST_DROPPED, Split, StreamsRun, dropped_share
from pconv_edge.data.streams import MOST_STREAMS
from pconv_edge.reports.content.numbers import number, significant
from pconv_edge.reports.content.tables import Table
from pconv_edge.wording import plural


def cameras_carried(results: Results) -> Table:
    if (cameras := results.settings.cameras) is None:
        return Table("", [], [])
    rows = [
        [
            name,
            f"{split.detectors} × {split.threads}{' (best)' * (split is run.best and len(run.splits) > 1)}",
            _most(split),
            f"{split.frames_per_second:.1f}",
            f"{dropped_share(split.streams):.1%}",
            f"{split.worst_median_ms:.1f}",
        ]
        for name, run in _runs(results)
        for split in run.splits
    ]
    asked = plural(cameras.count, "camera")
    header = ["Artifact", "Detectors × threads", "Cameras carried", "Most frames a second"]
    header += [f"Dropped with {asked}", "Slowest one's median, ms"]
    caption = (
        f"Cameras are carried if at most {MOST_DROPPED:.0%} of their frames are dropped. The best split is the one "
        f"that carries {asked} with the lowest latency, or else drops the least; `predict --detectors` sets it. "
        "Decoding a camera's video is not included, and any other load on the machine lowers these figures."
    )
    return Table(f"Cameras at --fps {significant(cameras.fps)}", header, rows, caption, text_columns=2)


def each_stream(results: Results) -> Table:
    rows = [
        [
            name,
            *map(str, (index + 1, one.frames, one.dropped)),
            *(number(value, ".1f") for value in (one.latency_ms.p50, one.latency_ms.p90, one.worst_ms)),
        ]
        for name, run in _runs(results)
        for index, one in enumerate(run.best.streams)
    ]
    header = ["Artifact", "Camera", "Frames", "Dropped", "Median, ms", "p90, ms", "Worst, ms"]
    caption = "Latency includes waiting for a detector. All cameras give their frames at once, which is the worst case."
    return Table("Each camera, with the best split", header, rows, caption)


def about_cameras(results: Results, measurement: Measurement) -> tuple[list[str], list[str]]:
    """For the first screen: what it carries, and a warning if that is less than was asked for."""
    run, cameras = measurement.streams_run, results.settings.cameras
    if not (run and cameras):
        return [], []
    most, asked, best = run.roomiest, plural(cameras.count, "camera"), run.best
    carried = (
        f"It carries {_most(most)} camera{'s' * (most.most_cameras != 1)} at {significant(cameras.fps)} frames a second"
    )
    carried += f", with --detectors {most.detectors}" if most.detectors != best.detectors else ""
    if best.carries_all:
        return [f"{carried}. For {asked}, run predict with --detectors {best.detectors}."], []
    warning = (
        f"It does not keep up with {asked}. With the best split of the cores (--detectors {best.detectors}), it "
        f"answers at most {best.frames_per_second:.1f} frames a second, and dropped {dropped_share(best.streams):.1%}."
    )
    return [f"{carried}."], [warning]


def _most(split: Split) -> str:
    return f"{split.most_cameras} or more" if split.most_cameras == MOST_STREAMS else str(split.most_cameras)


def _runs(results: Results) -> list[tuple[str, StreamsRun]]:
    return [(one.name, one.streams_run) for one in results.measurements if one.streams_run]

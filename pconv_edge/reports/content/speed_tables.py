"""Tables of latency."""

from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.timing.latency import SAMPLES_NEEDED
from pconv_edge.reports.content.numbers import number
from pconv_edge.reports.content.tables import FRAMES_A_SECOND, MEMORY, Table


def latency(results: Results) -> Table:
    timed = [(measurement, measurement.latency) for measurement in results.measurements if measurement.latency]
    rows = [
        [
            measurement.name,
            *(number(value, ".2f") for value in (timing.total.p50, timing.total.p90, timing.total.p99)),
            f"{timing.frames_per_second:.1f}",
            f"{min(timing.process_medians_ms):.2f}–{max(timing.process_medians_ms):.2f}",
            number(timing.peak_memory_mb, ".0f"),
        ]
        for measurement, timing in timed
    ]
    caption = (
        "One frame in 10 takes longer than p90, and one in 100 longer than p99. Frames a second comes from the mean, "
        f"so slow frames lower it. The timing was repeated in fresh processes "
        f"(--processes {results.settings.processes}), and the range is that of their medians."
    )
    if any(timing.total.p99 is None for _, timing in timed):
        caption += (
            f" A dash means that too few frames were timed: p90 needs {SAMPLES_NEEDED[90]}, and p99 needs "
            f"{SAMPLES_NEEDED[99]} (see --samples and --max-seconds)."
        )
    header = ["Artifact", "Median", "p90", "p99", FRAMES_A_SECOND, "Range of medians", MEMORY]
    return Table("Latency from frame to detections, ms", header, rows, caption)


def stages(results: Results) -> Table:
    rows = [
        [
            measurement.name,
            *(
                number(stage.p50, ".2f")
                for stage in (timing.preprocess, timing.inference, timing.compute, timing.postprocess)
            ),
            f"{timing.load_ms:.0f}",
            f"{timing.first_frame_ms:.1f}",
            str(timing.samples),
        ]
        for measurement in results.measurements
        if (timing := measurement.latency)
    ]
    header = [
        "Artifact",
        "Preprocess",
        "Inference",
        "GPU part of inference",
        "Postprocess",
        "Loading",
        "First frame",
        "Frames timed",
    ]
    caption = "Loading happens once, and includes importing the engine, which is the library that runs the model."
    return Table("Where the time goes, median ms", header, rows, caption).without_empty_columns()

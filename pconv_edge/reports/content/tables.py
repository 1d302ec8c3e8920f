"""Results as tables of text, which the terminal and the HTML page both show."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.benchmarks.timing.latency import SAMPLES_NEEDED
from pconv_edge.metrics.accuracy import METRIC_TITLES, Accuracy, Recall

ABSENT = "–"
HEADLINE_METRICS = ("map50", "map50_95", "detection_probability", "false_alarms_per_frame", "centre_error_px")


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    last_is_text: bool = False  # its last column is prose, which may wrap
    text_columns: int = 1  # how many of the first hold names, not figures

    def is_text(self, column: int) -> bool:
        return column < self.text_columns or (self.last_is_text and column == len(self.header) - 1)


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey and XML forbids."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", text)


def number(value: float | None, pattern: str) -> str:
    return ABSENT if value is None else format(value, pattern)


def describe_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or ABSENT


def metric_title(metric: str) -> str:
    title = METRIC_TITLES.get(metric, metric)
    return title if title.startswith("mAP") else title.capitalize()


def latency(results: Results) -> Table:
    timed = [(measurement, measurement.latency) for measurement in results.measurements if measurement.latency]
    rows = [
        [
            measurement.name,
            *(number(value, ".2f") for value in (timing.total.p50, timing.total.p90, timing.total.p99)),
            f"{timing.frames_per_second:.1f}",
            f"{min(timing.process_medians_ms):.1f}–{max(timing.process_medians_ms):.1f}",
            number(timing.peak_memory_mb, ".0f"),
        ]
        for measurement, timing in timed
    ]
    caption = f"Spread: the lowest and highest median of a process ({results.settings.processes} for each artifact)."
    if any(timing.total.p99 is None for _, timing in timed):
        caption += (
            f" A dash means too few samples: p90 needs {SAMPLES_NEEDED[90]}, and p99 needs {SAMPLES_NEEDED[99]}"
            " (see --samples and --max-seconds)."
        )
    header = ["Artifact", "p50", "p90", "p99", "Frames/s", "Spread", "Peak MB"]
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
        "Of it, GPU compute",
        "Postprocess",
        "Load",
        "First frame",
        "Samples",
    ]
    return Table("Where the time goes, median ms", header, rows, "Load includes importing the engine.")


def accuracy(results: Results) -> Table:
    rows = [
        [name, *(number(scored.figures()[metric], ".3f") for metric in HEADLINE_METRICS)]
        for name, scored in _scored(results)
    ]
    caption = (
        "Pd (probability of detection), false alarms and centre error pair detections with targets "
        f"by centre distance, at confidence {results.settings.conf:g}."
    )
    return Table("Accuracy", ["Artifact", *map(metric_title, HEADLINE_METRICS)], rows, caption)


def agreement(results: Results) -> Table:
    rows = [
        [
            measurement.name,
            *(number(value, ".1%") for value in (one.artifact.map50, one.artifact.found / one.reference.found)),
        ]
        for measurement in artifacts(results)
        if (one := measurement.agreement) and one.reference.found and results.frames.dataset
    ]
    caption = "The frames have no labels, so the reference's detections take their place."
    return Table("Agreement with the reference", ["Artifact", "mAP50", "Detections, of the reference's"], rows, caption)


def recall_by_size(results: Results) -> Table:
    return _recall("Targets found, by longest side", results, lambda scored: scored.recall_by_size)


def recall_by_density(results: Results) -> Table:
    return _recall("Targets found, by targets per frame", results, lambda scored: scored.recall_by_density)


def drift(results: Results) -> Table:
    rows = []
    for measurement in artifacts(results):
        if measurement.drift:
            found = measurement.drift.detections
            counts = [f"{found.lost} of {found.reference_detections}", str(found.gained)] if found else [ABSENT] * 2
            shifts = [found.score_shift, found.box_shift_px] if found else [None] * 2
            largest = [
                number(shift.max if shift else None, ".1e") for shift in (*shifts, measurement.drift.output_error)
            ]
            theirs = measurement.drift.reference_accuracy
            real = f"{len(measurement.drift.lost_targets)} of {theirs.found}" if theirs else ABSENT
            rows.append([measurement.name, real, *counts, *largest])
    header = ["Artifact", "Targets lost", "Boxes lost", "Gained", "Score shift", "Box shift, px", "Output error"]
    caption = (
        "Against the unfused torch model. Targets are the labelled ones that it finds; boxes include false alarms. "
        "Shifts and errors are the largest seen."
    )
    return Table("Drift from the reference", header, rows, caption)


def engines(results: Results) -> Table:
    rows = [
        [
            measurement.name,
            f"{measurement.engine.name} {measurement.engine.version}",
            measurement.engine.device,
            describe_counts(measurement.engine.placement),
            describe_counts(measurement.engine.convolutions),
            str(measurement.engine.threads),
            number(measurement.model_bytes and measurement.model_bytes / 1e6, ".1f"),
            measurement.manifest.files[measurement.manifest.model_file][:12],
        ]
        for measurement in results.measurements
        if measurement.engine and measurement.manifest
    ]
    return Table(
        "What ran", ["Artifact", "Engine", "Device", "Operators", "Convolutions", "Threads", "File MB", "SHA-256"], rows
    )


def build(results: Results, builders: Iterable[Callable[[Results], Table]]) -> list[Table]:
    """Those tables that have something to show."""
    return [table for builder in builders if (table := builder(results)).rows]


def artifacts(results: Results) -> list[Measurement]:
    return [
        measurement for measurement in results.measurements if measurement.manifest and not measurement.is_reference
    ]


def _scored(results: Results) -> list[tuple[str, Accuracy]]:
    scored = {measurement.name: measurement.accuracy for measurement in results.measurements if measurement.accuracy}
    # Where torch is absent, the reference's stored detections still give its accuracy.
    for measurement in results.measurements:
        if (
            measurement.drift
            and (stored := measurement.drift.reference_accuracy)
            and stored.frames == results.frames.count
        ):
            scored.setdefault("reference", stored)
    return list(scored.items())


def _recall(title: str, results: Results, groups_of: Callable[[Accuracy], list[Recall]]) -> Table:
    groups = {name: groups_of(scored) for name, scored in _scored(results)}
    header = ["Artifact", *(group.group for group in next(iter(groups.values()), []))]
    rows = [
        [name, *(f"{one.found}/{one.targets} ({one.recall:.0%})" if one.targets else ABSENT for one in row)]
        for name, row in groups.items()
    ]
    return Table(title, header, rows)

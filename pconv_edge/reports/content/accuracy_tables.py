"""Tables of how many targets each artifact finds."""

from collections.abc import Callable

from pconv_edge.benchmarks.results import TILED, Results
from pconv_edge.metrics.accuracy import Accuracy, Recall
from pconv_edge.metrics.matching import MIN_RADIUS
from pconv_edge.reports.content.numbers import ABSENT, number, significant
from pconv_edge.reports.content.tables import FALSE_ALARMS, TARGETS_FOUND, Table, artifacts, metric_title

REFERENCE = "reference"
METRICS = ("map50", "map50_95", "small_target_recall", "centre_error_px")


def accuracy(results: Results) -> Table:
    rows = [
        [
            name,
            f"{scored.found} of {scored.targets}",
            f"{scored.false_alarms_per_frame:.3f}",
            *(number(scored.figures()[metric], ".3f") for metric in METRICS),
        ]
        for name, scored in accuracies(results).items()
    ]
    caption = (
        f"A target is found when a detection scores above --conf {significant(results.settings.conf)} and its centre "
        f"is on the target or within {MIN_RADIUS:g} px of its centre. The centre error is the mean distance "
        "between the two. mAP counts every score."
    )
    return Table("Accuracy", ["Artifact", TARGETS_FOUND, FALSE_ALARMS, *map(metric_title, METRICS)], rows, caption)


def agreement(results: Results) -> Table:
    rows = [
        [
            measurement.name,
            *(number(value, ".1%") for value in (one.artifact.map50, one.artifact.found / one.reference.found)),
        ]
        for measurement in artifacts(results)
        if (one := measurement.agreement) and one.reference.found and results.frames.dataset
    ]
    caption = "The frames have no labels, so the reference's own detections serve as labels."
    return Table(
        "Agreement with the reference",
        ["Artifact", "mAP50", "Detections, as a share of the reference's"],
        rows,
        caption,
    )


def recall_by_size(results: Results) -> Table:
    return _recall("Targets found, by their longest side", results, lambda scored: scored.recall_by_size)


def recall_by_density(results: Results) -> Table:
    return _recall(
        "Targets found, by the number of targets in the frame", results, lambda scored: scored.recall_by_density
    )


def accuracies(results: Results) -> dict[str, Accuracy]:
    """By measurement. Where torch is absent, the reference's stored detections still give its accuracy."""
    scored = {one.name: one.accuracy for one in results.measurements if one.accuracy}
    for measurement in results.measurements:
        stored = measurement.drift.reference_accuracy if measurement.drift else None
        if stored and stored.frames == results.frames.count:
            scored.setdefault(REFERENCE + TILED * measurement.tiled, stored)
    return scored


def _recall(title: str, results: Results, groups_of: Callable[[Accuracy], list[Recall]]) -> Table:
    return recall_table(title, "Artifact", {name: groups_of(scored) for name, scored in accuracies(results).items()})


def recall_table(title: str, first_column: str, groups: dict[str, list[Recall]]) -> Table:
    header = [first_column, *(group.group for group in next(iter(groups.values()), []))]
    rows = [
        [name, *(f"{one.found}/{one.targets} ({one.recall:.0%})" if one.targets else ABSENT for one in row)]
        for name, row in groups.items()
    ]
    return Table(title, header, rows)

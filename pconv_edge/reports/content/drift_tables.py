"""Tables of drift: how an artifact differs from the reference, and where that comes from."""

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.metrics.budget import allowed_drops
from pconv_edge.metrics.changes import CONFIDENCE, Change
from pconv_edge.reports.content.numbers import ABSENT, difference, number, significant
from pconv_edge.reports.content.tables import Table, artifacts, metric_title

WORST_LAYERS = 5
MOST_LOST = 20  # rows for each artifact
BUDGETED = tuple(allowed_drops(0))  # the metrics that the accuracy budget limits
INTERVALS = (
    f"The brackets give the {CONFIDENCE:.0%} interval: what to expect on other frames of the same kind. "
    "Only a change marked * is larger than chance would explain."
)


def drift(results: Results) -> Table:
    rows = []
    for measurement in artifacts(results):
        if measurement.drift:
            found = measurement.drift.detections
            counts = [f"{found.lost} of {found.reference_detections}", str(found.gained)] if found else [ABSENT] * 2
            shifts = [found.score_shift, found.box_shift_px] if found else [None] * 2
            largest = [difference(shift.max if shift else None) for shift in (*shifts, measurement.drift.output_error)]
            theirs = measurement.drift.reference_accuracy
            real = f"{len(measurement.drift.lost_targets)} of {theirs.found}" if theirs else ABSENT
            rows.append([measurement.name, real, *counts, *largest])
    header = [
        "Artifact",
        "Targets lost",
        "Boxes lost",
        "Boxes added",
        "Score change",
        "Box shift, px",
        "Raw output change",
    ]
    caption = (
        "Drift is how an artifact's results differ from the reference's. Targets are the labelled ones that the "
        "reference finds. Boxes are all its detections, including false alarms. The last three columns give the "
        "largest difference seen."
    )
    return Table("Drift from the reference", header, rows, caption)


def accuracy_kept(results: Results) -> Table:
    rows = [
        [measurement.name, *(_kept(measurement.drift.metric_changes.get(metric)) for metric in BUDGETED)]
        for measurement in artifacts(results)
        if measurement.drift and measurement.drift.metric_changes
        if not measurement.is_exact or _has_changed(measurement)
    ]
    return Table("Share of the reference's accuracy, %", ["Artifact", *map(metric_title, BUDGETED)], rows, INTERVALS)


def metric_changes(results: Results) -> Table:
    """Of the metrics that `accuracy_kept` does not show."""
    changed = {one.name: one.drift.metric_changes for one in artifacts(results) if one.drift and _has_changed(one)}
    rows = [
        [metric_title(metric), *(_change(changes.get(metric)) for changes in changed.values())]
        for metric in dict.fromkeys(metric for changes in changed.values() for metric in changes)
        if metric not in BUDGETED
    ]
    caption = f"Each is the artifact's value minus the reference's. Artifacts with no change are left out. {INTERVALS}"
    return Table("Change in the other metrics", ["Metric", *changed], rows, caption)


def drift_sources(results: Results) -> Table:
    rows = [
        [measurement.name, *map(difference, sources.model_dump().values())]
        for measurement in _each_file_once(results)
        if measurement.manifest and (sources := measurement.manifest.drift_sources)
    ]
    caption = (
        "Each is the mean difference in the network's raw outputs that one step of export adds: our graph "
        "optimizations (passes), the conversion to the format, and the rounding to 16 or 8 bits."
    )
    return Table("Where drift comes from", ["Artifact", "Passes", "Conversion", "Precision"], rows, caption)


def quantization(results: Results) -> Table:
    rows = [
        [measurement.name, f"{done.integer_share:.0%}", str(done.steps), ", ".join(done.float_layers) or "none"]
        for measurement in _each_file_once(results)
        if measurement.manifest and (done := measurement.manifest.quantization)
    ]
    header = ["Artifact", "Multiply-adds in INT8", "Versions tried", "Layers kept in float"]
    caption = "To meet the accuracy budget, export tries versions that keep more of the sensitive layers in float."
    return Table("Quantization", header, rows, caption, last_is_text=True)


def worst_layers(results: Results) -> Table:
    rows = [
        [
            measurement.name,
            one.layer,
            f"{one.share:.0%}",
            number(one.at_targets, ".1%"),
            number(one.on_background, ".1%"),
        ]
        for measurement in _each_file_once(results)
        if measurement.manifest and measurement.manifest.quantization
        for one in measurement.manifest.quantization.layers[:WORST_LAYERS]
    ]
    header = ["Artifact", "Layer", "Share of the error", "Own error at targets", "Own error on background"]
    caption = (
        "These are the layers whose rounding to INT8 changes the targets' scores and boxes most. The artifact's "
        "manifest.json lists them all. A layer's own error is its rounding error, as a share of its values there."
    )
    return Table("Drift by layer", header, rows, caption, text_columns=2)


def lost_targets(results: Results) -> Table:
    lost = {measurement.name: measurement.drift.lost_targets for measurement in artifacts(results) if measurement.drift}
    rows = [
        [
            artifact,
            one.frame,
            ", ".join(f"{edge:.0f}" for edge in one.box),
            f"{one.size_px:.0f}",
            f"{one.contrast:+.0f}",
            f"{one.score_before:.3f}",
            f"{one.score_after:.3f}",
        ]
        for artifact, targets in lost.items()
        for one in sorted(targets, key=lambda one: one.score_after - one.score_before)[:MOST_LOST]
    ]
    caption = (
        f"The reference finds these at --conf {significant(results.settings.conf)}, and the artifact does not. "
        "Contrast is the difference from the surroundings, in gray levels."
    )
    if any(len(targets) > MOST_LOST for targets in lost.values()):
        caption += f" These are the {MOST_LOST} of each artifact whose score fell most; results.json has them all."
    header = [
        "Artifact",
        "Frame",
        "Box: x1, y1, x2, y2",
        "Size, px",
        "Contrast",
        "Reference's score",
        "Artifact's score",
    ]
    return Table("Lost targets", header, rows, caption)


def _each_file_once(results: Results) -> list[Measurement]:
    return [measurement for measurement in artifacts(results) if not measurement.tiled]


def _has_changed(measurement: Measurement) -> bool:
    changes = measurement.drift.metric_changes if measurement.drift else {}
    return any(round(one.change, 3) for one in changes.values())


def _star(one: Change) -> str:
    return "*" if one.is_clear else ""


def _kept(one: Change | None) -> str:
    if one is None or not one.reference:
        return ABSENT
    kept, low, high = (100 * (1 + change / one.reference) for change in (one.change, one.low, one.high))
    return f"{kept:.1f}{_star(one)} ({low:.1f}–{high:.1f})"


def _change(one: Change | None) -> str:
    if one is None:
        return ABSENT
    if not any(round(value, 3) for value in (one.change, one.low, one.high)):
        return "0"
    return f"{one.change:+.3f}{_star(one)} ({one.low:+.3f} to {one.high:+.3f})"

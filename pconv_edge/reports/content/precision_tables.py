"""Tables that say what drift is, where it comes from, and how sure it is."""

from pconv_edge.benchmarks.results import Results
from pconv_edge.metrics.budget import allowed_drops
from pconv_edge.metrics.changes import CONFIDENCE, Change
from pconv_edge.reports.content.tables import ABSENT, Table, artifacts, metric_title, number

WORST_LAYERS = 5
MOST_LOST = 20  # rows for each artifact
INTERVALS = f"In brackets, a {CONFIDENCE:.0%} interval over frames. Only a change marked * is more than chance."


def accuracy_kept(results: Results) -> Table:
    metrics = list(allowed_drops(0))
    rows = [
        [measurement.name, *(_kept(measurement.drift.metric_changes.get(metric)) for metric in metrics)]
        for measurement in artifacts(results)
        if measurement.drift and measurement.drift.metric_changes and measurement.manifest and not measurement.is_exact
    ]
    return Table("Share of the reference's accuracy, %", ["Artifact", *map(metric_title, metrics)], rows, INTERVALS)


def metric_changes(results: Results) -> Table:
    changed = {
        measurement.name: measurement.drift.metric_changes
        for measurement in artifacts(results)
        if measurement.drift and any(round(one.change, 3) for one in measurement.drift.metric_changes.values())
    }
    rows = [
        [metric_title(metric), *(_change(of_measurement.get(metric)) for of_measurement in changed.values())]
        for metric in dict.fromkeys(metric for of_measurement in changed.values() for metric in of_measurement)
    ]
    caption = f"The artifact's value minus the reference's, for those artifacts that changed any. {INTERVALS}"
    return Table("Change in each metric", ["Metric", *changed], rows, caption)


def drift_sources(results: Results) -> Table:
    rows = [
        [measurement.name, *(f"{error:.1e}" if error else "0" for error in sources.model_dump().values())]
        for measurement in artifacts(results)
        if measurement.manifest and (sources := measurement.manifest.drift_sources)
    ]
    caption = "The mean difference in the raw outputs that each stage adds, measured at export on the probe frames."
    return Table("Where drift comes from", ["Artifact", "Rewrites", "Conversion", "Precision"], rows, caption)


def quantization(results: Results) -> Table:
    rows = [
        [measurement.name, f"{done.integer_share:.0%}", str(done.steps), ", ".join(done.float_layers) or "none"]
        for measurement in artifacts(results)
        if measurement.manifest and (done := measurement.manifest.quantization)
    ]
    header = ["Artifact", "Integer multiply-adds", "Search steps", "Layers left in float"]
    return Table("Quantization", header, rows, last_is_text=True)


def worst_layers(results: Results) -> Table:
    rows = [
        [
            measurement.name,
            one.layer,
            f"{one.share:.0%}",
            number(one.at_targets, ".1%"),
            number(one.on_background, ".1%"),
        ]
        for measurement in artifacts(results)
        if measurement.manifest and measurement.manifest.quantization
        for one in measurement.manifest.quantization.layers[:WORST_LAYERS]
    ]
    header = ["Artifact", "Layer", "Share of the error", "Own error at targets", "On background"]
    caption = (
        "The layers whose rounding moves the targets' scores and boxes most; the manifest has them all. "
        "A layer's own error is relative to its values at those places."
    )
    return Table("Drift by layer", header, rows, caption)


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
    caption = f"Found by the reference at confidence {results.settings.conf:g}. Contrast is in gray levels."
    if any(len(targets) > MOST_LOST for targets in lost.values()):
        caption += f" These are the {MOST_LOST} of each artifact whose score fell most; results.json has them all."
    header = ["Artifact", "Frame", "Box", "Size, px", "Contrast", "Score before", "After"]
    return Table("Lost targets", header, rows, caption)


def _kept(one: Change | None) -> str:
    if one is None or not one.reference:
        return ABSENT
    kept, low, high = (100 * (1 + change / one.reference) for change in (one.change, one.low, one.high))
    return f"{kept:.1f}{'*' * one.is_clear} ({low:.1f}–{high:.1f})"


def _change(one: Change | None) -> str:
    if one is None:
        return ABSENT
    if not any(round(value, 3) for value in (one.change, one.low, one.high)):
        return "0"
    return f"{one.change:+.3f}{'*' * one.is_clear} ({one.low:+.3f} to {one.high:+.3f})"

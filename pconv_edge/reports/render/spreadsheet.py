"""Every measurement as one row of CSV."""

import csv
import io
from collections.abc import Sequence

from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.decisions.recommendation import Decision, Option
from pconv_edge.reports.content.numbers import significant
from pconv_edge.reports.content.tables import printable


def as_csv(decisions: Sequence[Decision]) -> bytes:
    rows = [_row(decision, option) for decision in decisions for option in decision.options]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else ["device", "pconv_edge"])
    writer.writeheader()
    writer.writerows({name: _as_text(value) for name, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for another encoding


def _row(decision: Decision, option: Option) -> dict[str, object]:
    run, measurement = option.run, option.measurement
    manifest, latency = measurement.manifest, measurement.latency
    point = option.operating_point(decision.false_alarm_rate)
    return {
        "device": decision.device,
        "run": run.name,
        "checkpoint": manifest and manifest.source.name,
        "classes": manifest and ", ".join(manifest.classes),
        "artifact": measurement.name,
        "status": measurement.status,
        "ship": option is decision.chosen,
        "qualifies": option.qualifies,
        **{name: criterion.read(measurement) for name, criterion in CRITERIA.items()},
        "targets_lost": measurement.drift and len(measurement.drift.lost_targets),
        "parameters": run.model_summary and run.model_summary.parameters,
        "flops": run.model_summary and run.model_summary.flops,
        "engine": measurement.engine and f"{measurement.engine.name} {measurement.engine.version}",
        "threads": run.settings.threads,
        "simulated": measurement.simulated,
        "emulated": run.machine.emulated,
        "throttled": latency and latency.telemetry.throttled,
        "unsteady": latency and latency.unsteady,
        "over_budget": ", and ".join(measurement.over_budget),
        "reason": measurement.reason,
        "checkpoint_sha256": manifest and manifest.source.sha256,
        "model_sha256": manifest and manifest.files.get(manifest.graph_file),
        "pconv_edge": run.pconv_edge,
        "input_height": manifest and manifest.input.height,
        "input_width": manifest and manifest.input.width,
        "conf": point and point.conf,
        "targets_found_at_conf": point and point.found,
        "targets": point and point.targets,
        "false_alarms_per_frame_at_conf": point and point.false_alarms_per_frame,
        "tiled": measurement.tiled,
        "cameras_carried": measurement.streams_run and measurement.streams_run.roomiest.most_cameras,
    }


def _as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, float):
        return significant(value)
    if not isinstance(value, str):
        return value
    is_like_a_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{printable(value)}" if is_like_a_formula else printable(value)

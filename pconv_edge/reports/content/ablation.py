"""An ablation table: one row for each checkpoint at each input size, with its measured latency."""

from collections.abc import Sequence

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.decisions.recommendation import Decision, Option, model_names
from pconv_edge.metrics.accuracy import Accuracy
from pconv_edge.reports.content.accuracy_tables import recall_table
from pconv_edge.reports.content.numbers import ABSENT, number
from pconv_edge.reports.content.tables import Table

HEADER = ["Model", "Input size", "mAP50", "95% interval", "Recall up to 16 px", "Parameters, millions", "GFLOP"]
CAPTION = (
    "Accuracy, parameters and GFLOP are those of the trained model. A multiply-add counts as two operations. "
    '"Tie" marks a value that is within noise of the best in its column, and "unclear" means too few runs to tell.'
)
MOST_TIMED = 2  # columns in the first table; further devices get tables of their own
DEVICES_PER_TABLE = 4


def ablation(all_results: Sequence[Results], decisions: Sequence[Decision]) -> list[Table]:
    """One set of tables for each set of frames that several checkpoints were measured on."""
    all_results = [run for run in all_results if run.model]
    names = model_names(all_results)
    by_frames: dict[str | None, dict[str | None, list[Results]]] = {}
    for run in all_results:
        frames = run.frames.sha256 if run.frames.labelled else None
        by_frames.setdefault(frames, {}).setdefault(run.reference_id, []).append(run)
    if all(len(models) == 1 for models in by_frames.values()) and len(names) > 1:
        merged = {model: runs for models in by_frames.values() for model, runs in models.items()}
        note = " They were scored on different frames, so their accuracy cannot be compared."
        return _tables({names[model]: runs for model, runs in merged.items()}, decisions, note)
    groups = [{names[model]: runs for model, runs in models.items()} for models in by_frames.values() if len(names) > 1]
    return [table for models in groups for table in [*_tables(models, decisions, ""), _recall_by_size(models)]]


def _recall_by_size(models: dict[str, list[Results]]) -> Table:
    """A smaller input loses the smallest targets first."""
    groups = {name: scored.recall_by_size for name, runs in models.items() if (scored := _trained_accuracy(runs))}
    return recall_table("Targets found by each trained model, by their longest side in the frame", HEADER[0], groups)


def _trained_accuracy(runs: list[Results]) -> Accuracy | None:
    stored = (one.drift.reference_accuracy for run in runs for one in run.measurements if one.drift and not one.tiled)
    return measurement.accuracy if (measurement := _as_trained(runs)) else next(stored, None)


def _tables(models: dict[str, list[Results]], decisions: Sequence[Decision], note: str) -> list[Table]:
    measurements = [_as_trained(runs) for runs in models.values()]
    best = max(
        (measurement.accuracy.map50 or 0 for measurement in measurements if measurement and measurement.accuracy),
        default=0,
    )
    rows = [
        [name, *_columns(runs, measurement, None if note else best)]
        for (name, runs), measurement in zip(models.items(), measurements, strict=True)
    ]
    columns = _latency_columns(list(models.values()), decisions)
    caption = "Latency is the median of each model's fastest artifact that meets its accuracy budget."
    if len(columns) <= MOST_TIMED:
        rows = [[*row, *(column[index] for column in columns.values())] for index, row in enumerate(rows)]
        header = [*HEADER, *(f"ms on {device}" for device in columns)]
        return [Table("Models side by side", header, rows, f"{CAPTION} {caption}{note}")]
    tables = [Table("Models side by side", HEADER, rows, CAPTION + note)]
    for first in range(0, len(columns), DEVICES_PER_TABLE):
        devices = list(columns)[first : first + DEVICES_PER_TABLE]
        timed = [[name, *(columns[device][index] for device in devices)] for index, name in enumerate(models)]
        tables.append(Table("Latency of the models, ms", [HEADER[0], *devices], timed, caption))
    return tables


def _as_trained(runs: list[Results]) -> Measurement | None:
    """The reference; or, where a board has no torch, an FP32 artifact, which gives the same detections."""
    scored = [
        measurement for run in runs for measurement in run.measurements if measurement.accuracy and measurement.manifest
    ]
    exact = [measurement for measurement in scored if measurement.is_exact and not measurement.tiled]
    return max(exact, key=lambda measurement: measurement.is_reference, default=None)


def _columns(runs: list[Results], measurement: Measurement | None, best: float | None) -> list[str]:
    accuracy = _trained_accuracy(runs)
    map50, interval = accuracy.map50 if accuracy else None, measurement.map50_interval if measurement else None
    is_tie = best is not None and interval is not None and map50 != best and best <= interval[1]
    model_summary = next((run.model_summary for run in runs if run.model_summary), None)
    model = runs[0].model
    return [
        f"{model.input.height}×{model.input.width}" if model else ABSENT,
        f"tie {map50:.3f}" if is_tie else number(map50, ".3f"),
        "{:.3f}–{:.3f}".format(*interval) if interval else ABSENT,
        number(accuracy.small_target_recall if accuracy else None, ".3f"),
        number(model_summary.parameters / 1e6 if model_summary else None, ".2f"),
        number(model_summary.flops / 1e9 if model_summary else None, ".2f"),
    ]


def _latency_columns(models: list[list[Results]], decisions: Sequence[Decision]) -> dict[str, list[str]]:
    by_machine: dict[tuple[str, str, str | None, int | None], list[Option]] = {}
    for option in (option for decision in decisions for option in decision.options):
        machine = option.run.machine
        if option.is_ranked and not (option.measurement.over_budget or option.measurement.tiled):
            key = machine.host, machine.hardware, machine.power_mode, option.run.settings.threads
            by_machine.setdefault(key, []).append(option)
    columns = {}
    for key, options in by_machine.items():
        options.sort(key=lambda option: option.ranking_ms)
        fastest = [next((one for one in options if _subject(one.run) in map(_subject, runs)), None) for runs in models]
        if best := next((one for one in options if one in fastest), None):
            is_plain = [other[0] for other in by_machine].count(key[0]) == 1
            title = key[0] if is_plain else ", ".join(filter(None, key[:3])) + f", threads {key[3]}"
            columns[title] = [_latency(one, best) if one else ABSENT for one in fastest]
    return columns


def _subject(run: Results) -> tuple[str | None, str]:
    return run.reference_id, run.frames.sha256


def _latency(option: Option, best: Option) -> str:
    mark = "" if option is best else {"tie": "tie ", "unclear": "unclear "}.get(option.speed_against(best), "")
    return f"{mark}{option.p50_ms:.2f} ({option.measurement.name})"

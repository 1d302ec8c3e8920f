"""What a report says, in the order in which it says it. HTML and Markdown both show this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.recommendation import Decision, decide
from pconv_edge.reports.content import advice, board_tables, context, precision_tables, tables
from pconv_edge.reports.content.ablation import ablation
from pconv_edge.reports.content.tables import Table

DETAILS = [
    tables.latency,
    tables.stages,
    board_tables.at_camera_rate,
    board_tables.over_time,
    board_tables.heat_and_power,
    board_tables.compiler_estimates,
    tables.accuracy,
    tables.agreement,
    precision_tables.accuracy_kept,
    tables.recall_by_size,
    tables.recall_by_density,
    tables.drift,
    precision_tables.metric_changes,
    precision_tables.lost_targets,
    precision_tables.drift_sources,
    precision_tables.quantization,
    precision_tables.worst_layers,
    tables.engines,
]


@dataclass(frozen=True)
class DeviceSection:
    decision: Decision
    advice: advice.Advice
    overview: Table
    thresholds: Table
    details: dict[str, list[Table]]  # by run


@dataclass(frozen=True)
class Contents:
    all_results: Sequence[Results]
    subject: str
    summary: str
    budgets: str
    devices: list[DeviceSection]
    caveats: dict[str, list[str]]  # by where they apply
    ablation: list[Table]
    provenance: dict[str, dict[str, str]]  # by run
    commands: dict[str, str]

    @property
    def decisions(self) -> list[Decision]:
        return [section.decision for section in self.devices]


def gather(all_results: Sequence[Results], budgets: Mapping[str, float], false_alarm_rate: float | None) -> Contents:
    decisions = decide(all_results, budgets)
    runs = {f"{name} on {one.device}": run for one in decisions for name, run in one.runs.items()}
    names = list(dict.fromkeys(name for one in decisions for name in one.runs))
    names = names or [all_results[0].name]
    if len(names) == 1 and (model := next((run.model for run in runs.values()), None)):
        names = [f"{model.source.name} ({names[0]})"]
    counted = [run for run in all_results if run.measurements]
    frames = dict.fromkeys(context.facts(run)["Frames"] for run in counted or all_results)
    return Contents(
        all_results=counted,
        subject=", ".join(names) if len(names) <= 3 else f"{len(names)} checkpoints",
        summary=f"Last measured on {max(run.created for run in all_results):%Y-%m-%d}. Frames: {'; '.join(frames)}.",
        budgets=advice.describe_budgets(budgets, decisions),
        devices=[
            DeviceSection(
                one,
                advice.advise(one),
                advice.overview(one),
                advice.thresholds(one, false_alarm_rate),
                {name: tables.build(run, DETAILS) for name, run in one.runs.items()},
            )
            for one in decisions
        ],
        caveats=_caveats(runs),
        ablation=ablation(counted, decisions),
        provenance={place: context.provenance(run) for place, run in runs.items()},
        commands={place: "\n".join(run.commands) for place, run in runs.items()},
    )


def _caveats(runs: Mapping[str, Results]) -> dict[str, list[str]]:
    """What holds for every run is said once, under an empty name."""
    lines = {place: context.caveats(run) for place, run in runs.items()}
    shared = [line for line in next(iter(lines.values()), []) if all(line in own for own in lines.values())]
    grouped = {"": shared} | {place: [line for line in own if line not in shared] for place, own in lines.items()}
    return {place: own for place, own in grouped.items() if own}

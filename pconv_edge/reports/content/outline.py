"""The whole report, in order: a first screen for each device, then the rest under the questions that it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.recommendation import ACCURACY_KEPT, Decision, checkpoint_names, decide
from pconv_edge.reports.content import (
    accuracy_tables,
    board_tables,
    drift_tables,
    provenance,
    slim_tables,
    speed_tables,
    stream_tables,
)
from pconv_edge.reports.content.ablation import ablation
from pconv_edge.reports.content.budgets import describe_budgets
from pconv_edge.reports.content.caveats import caveats
from pconv_edge.reports.content.first_screen import FirstScreen, all_devices, first_screen
from pconv_edge.reports.content.ranking import ranking, rivals
from pconv_edge.reports.content.tables import REFERENCE_MEANS, Table, build
from pconv_edge.reports.content.thresholds import thresholds
from pconv_edge.wording import plural

QUESTIONS = {
    "artifacts": "How do the other artifacts compare?",
    "checkpoints": "How do the checkpoints and input sizes compare?",
    "speed": "How fast is it, and how steady?",
    "cameras": "How many cameras does it carry?",
    "misses": "Which targets does it miss?",
    "threshold": "Which threshold should I use?",
    "drift": "How much accuracy did export and INT8 cost?",
    "caveats": "What was skipped or could not be checked?",
    "model": "What do the model's layers respond to?",
    "repeat": "How do I repeat this?",
}
TABLES: dict[str, list[Callable[[Results], Table]]] = {
    "speed": [
        speed_tables.latency,
        speed_tables.stages,
        board_tables.at_camera_rate,
        board_tables.over_time,
        board_tables.heat_and_power,
        board_tables.compiler_estimates,
    ],
    "cameras": [stream_tables.cameras_carried, stream_tables.each_stream],
    "misses": [accuracy_tables.recall_by_size, accuracy_tables.recall_by_density, accuracy_tables.accuracy],
    "drift": [
        drift_tables.drift,
        drift_tables.accuracy_kept,
        slim_tables.slimming,
        drift_tables.metric_changes,
        drift_tables.lost_targets,
        drift_tables.drift_sources,
        drift_tables.quantization,
        drift_tables.worst_layers,
    ],
}
OVERLAP_THE_RANKING = (speed_tables.latency, accuracy_tables.accuracy)
MOST_DEVICES_ON_A_SCREEN = 2
MOST_CHECKPOINTS_NAMED = 3


@dataclass(frozen=True)
class Answer:
    """The part of an answer that concerns one device or run, or all of them."""

    place: str = ""  # its heading; empty where there is only one place
    decision: Decision | None = None  # whose charts and crops belong here
    sentences: Sequence[str] = ()
    points: Sequence[str] = ()  # shown as a list
    facts: Mapping[str, str] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    commands: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.sentences or self.points or self.facts or self.tables)


@dataclass(frozen=True)
class Question:
    key: str  # in QUESTIONS; also its id in the HTML page
    title: str
    answers: list[Answer]  # may be empty


@dataclass(frozen=True)
class Outline:
    all_results: Sequence[Results]
    decisions: list[Decision]
    subject: str
    summary: str
    terms: str  # what the report's words mean
    all_devices: Table | None
    screens: list[FirstScreen]
    questions: list[Question]


def outline(all_results: Sequence[Results], budgets: Mapping[str, float], false_alarm_rate: float | None) -> Outline:
    decisions = decide(all_results, budgets, false_alarm_rate)
    counted = [run for run in all_results if run.measurements]
    screens = [first_screen(decision) for decision in decisions]
    runs = {f"{name} on {one.device}": run for one in decisions for name, run in one.runs.items()}
    answers = {
        "artifacts": [Answer(sentences=[describe_budgets(budgets, decisions)])] if runs else [],
        "checkpoints": [Answer(tables=ablation(counted, decisions))],
        "caveats": _caveats(runs),
        "repeat": [_how_to_repeat(place if len(runs) > 1 else "", run) for place, run in runs.items()],
    }
    for decision in decisions:
        for key, answer in _about_a_device(decision).items():
            place = decision.device if len(decisions) > 1 else ""
            answers.setdefault(key, []).append(replace(answer, place=place, decision=decision))
    return Outline(
        all_results=counted,
        decisions=decisions,
        subject=_subject(counted) or all_results[0].name,
        summary=_summary(counted or all_results),
        terms=_terms(decisions),
        all_devices=all_devices(screens) if len(screens) > MOST_DEVICES_ON_A_SCREEN else None,
        screens=screens,
        questions=[
            Question(key, title, [answer for answer in answers.get(key, []) if not answer.is_empty])
            for key, title in QUESTIONS.items()
        ],
    )


def _subject(all_results: Sequence[Results]) -> str:
    names = list(checkpoint_names(all_results).values())
    if len(names) == 1:
        return next(f"{run.model.source.name} (folder: {names[0]})" for run in all_results if run.model)
    return ", ".join(names) if len(names) <= MOST_CHECKPOINTS_NAMED else f"{len(names)} checkpoints"


def _summary(all_results: Sequence[Results]) -> str:
    frames = dict.fromkeys(
        f"{plural(run.frames.count, 'frame')} from {run.frames.dataset}"
        if run.frames.dataset
        else plural(run.frames.count, "generated frame")
        for run in all_results
    )
    return f"Last measured on {max(run.created for run in all_results):%Y-%m-%d}, with {' and '.join(frames)}."


def _terms(decisions: Sequence[Decision]) -> str:
    lines = ["An artifact is your model, exported in one format and precision."]
    if any(decision.floors for decision in decisions):
        lines.append(
            f"To be accurate enough, it must keep {ACCURACY_KEPT['map50']:.0%} of the mAP50 and "
            f"{ACCURACY_KEPT['detection_probability']:.0%} of the recall of the most accurate model measured, "
            "and must not be over the accuracy budget of its export (--max-drop)."
        )
    return " ".join([*lines, REFERENCE_MEANS])


def _about_a_device(decision: Decision) -> dict[str, Answer]:
    ranked = ranking(decision)

    def tables(builders: Sequence[Callable[[Results], Table]]) -> list[Table]:
        found = []
        for name, run in decision.runs.items():
            for builder in builders:
                table = builder(run).without(ranked.header) if builder in OVERLAP_THE_RANKING else builder(run)
                found.append(replace(table, title=f"{name}: {table.title}") if len(decision.runs) > 1 else table)
        return _filled(*found)

    answers = {key: Answer(tables=tables(builders)) for key, builders in TABLES.items()}
    compared = [*_filled(ranked), *tables([accuracy_tables.agreement])]
    return answers | {
        "artifacts": Answer(sentences=rivals(decision), tables=compared),
        "threshold": Answer(tables=_filled(thresholds(decision))),
    }


def _filled(*tables: Table) -> list[Table]:
    return [table for table in tables if table.rows]


def _caveats(runs: Mapping[str, Results]) -> list[Answer]:
    """What holds for every run is said once, with no heading."""
    lines = {place: caveats(run) for place, run in runs.items()}
    shared = [line for line in next(iter(lines.values()), []) if all(line in own for own in lines.values())]
    grouped = {"": shared} | {place: [line for line in own if line not in shared] for place, own in lines.items()}
    return [Answer(place, points=own) for place, own in grouped.items()]


def _how_to_repeat(place: str, run: Results) -> Answer:
    tables = build(run, [provenance.engines])
    return Answer(place, facts=provenance.provenance(run), tables=tables, commands="\n".join(run.commands))

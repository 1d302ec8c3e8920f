"""The report and the gate's comparison as GitHub's Markdown, in which users' names stay text."""

import re
from collections.abc import Iterable

from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.reports.content import gate
from pconv_edge.reports.content.first_screen import FirstScreen
from pconv_edge.reports.content.outline import Answer, Outline
from pconv_edge.reports.content.tables import Table, printable


def report_as_markdown(report: Outline) -> str:
    parts = [f"# pconv-edge report: {escape(report.subject)}", escape(report.summary)]
    if report.all_devices:
        parts.append(table(report.all_devices, level=2))
    parts += [part for screen in report.screens for part in _first_screen(screen)]
    parts.append(escape(report.terms))
    for question in report.questions:
        if question.answers:
            parts += [f"## {question.title}", *(part for answer in question.answers for part in _answer(answer))]
    return "\n\n".join(filter(None, parts)) + "\n"


def comparison_as_markdown(comparison: Comparison) -> str:
    parts = [
        f"## pconv-edge {escape(gate.headline(comparison))}",
        bullets(gate.reasons(comparison)),
        *map(table, gate.tables(comparison)),
        bullets(gate.introduction(comparison)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def escape(text: str) -> str:
    """For one line, or a table's cell."""
    line = " ".join(printable(text).split())
    # An underscore inside a word is no emphasis, and a leading number or dash would start a list.
    line = re.sub(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", line)
    line = re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?<!\w)@(?=\w)", "@&#8203;", line)  # or GitHub would notify that user


def code_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text)}\n{fence}"


def table(one: Table, level: int = 3) -> str:
    rule = ["---" if one.is_text(column) else "--:" for column in range(len(one.header))]
    rows = [list(map(escape, one.header)), rule, *(list(map(escape, row)) for row in one.rows)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"{'#' * level} {escape(one.title)}", grid, escape(one.caption)]))


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _first_screen(screen: FirstScreen) -> list[str]:
    facts = screen.shipment.facts if screen.shipment else []
    return [
        f"## On {escape(screen.device)}",
        *map(escape, screen.notices),
        f"**{escape(screen.headline)}**",
        "\n".join(f"- {escape(fact.label)}: **{escape(fact.value)}** ({escape(fact.note)})" for fact in facts),
        escape(" ".join(screen.why)),
        *map(escape, screen.warnings),
    ]


def _answer(answer: Answer) -> list[str]:
    return [
        f"### {escape(answer.place)}" if answer.place else "",
        escape(" ".join(answer.sentences)),
        bullets([*answer.points, *(f"{name}: {value}" for name, value in answer.facts.items())]),
        code_block(answer.commands) if answer.commands else "",
        *(table(one, level=4 if answer.place else 3) for one in answer.tables),
    ]

"""Text and tables as GitHub's Markdown, in which users' names stay text."""

import re

from pconv_edge.reports.content.tables import Table, printable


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


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)

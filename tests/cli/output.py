"""Check a command's output by its facts and its files, so that its wording is free to change."""

import html
import re

from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.reports.content.caveats import caveats
from tests.support import cli


def names(text, *facts):
    """Whether one line holds every fact. An int counts only as a number of its own."""
    patterns = [rf"(?<![\w.]){fact}(?!\w|\.\d)" if isinstance(fact, int) else re.escape(str(fact)) for fact in facts]
    return any(all(re.search(pattern, line) for pattern in patterns) for line in text.splitlines())


def shows_caveat(text, results, *facts):
    """Whether the terminal's text, or a page, has a caveat about these results that holds every fact."""
    return any(names(line, *facts) and line in html.unescape(text) for line in caveats(results))


def shows_table(text, table):
    return bool(table.rows) and table.title in html.unescape(text)


def compared(out, *arguments, **options):
    """Run `compare`, and give its compare.json and its standard output, which must name each failure."""
    text = cli("compare", *arguments, "--out", out, **options).stdout
    comparison = Comparison.read(out / "compare.json")
    assert text.count(f"{comparison.verdict.upper()}:") == 1, text
    for check in comparison.checks:
        if check.verdict == "fail":
            assert names(text, "Fail", check.measurement, check.title if check.criterion else ""), text
    return comparison, text


def failures(comparison):
    """By artifact and criterion. The criterion is None if the artifact itself is gone or does not run."""
    return {(check.measurement, check.criterion): check for check in comparison.checks if check.verdict == "fail"}

"""A table of text, which the terminal, the HTML page and Markdown all show."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.metrics.accuracy import METRIC_TITLES
from pconv_edge.reports.content.numbers import ABSENT

# The terminal's tables and the report's ranking share these columns. The report shows each only once.
FRAMES_A_SECOND = "Frames a second"
MEMORY = "Peak memory, MB"
TARGETS_FOUND = "Targets found"
FALSE_ALARMS = "False alarms a frame"

REFERENCE_MEANS = "Below, the reference means your trained model, running in PyTorch."
PLAIN_TITLES = {"false_alarms_per_frame": "false alarms a frame"}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    last_is_text: bool = False  # its last column is prose, which may wrap
    text_columns: int = 1  # how many of the first hold names, not numbers
    highlighted: int | None = None  # the row of the artifact to ship

    def is_text(self, column: int) -> bool:
        return column < self.text_columns or (self.last_is_text and column == len(self.header) - 1)

    def without(self, titles: Sequence[str]) -> "Table":
        """Without the columns that have these titles. The first column names the rows, and always stays."""
        kept = [index for index, title in enumerate(self.header) if index == 0 or title not in titles]
        rows = [[row[index] for index in kept] for row in self.rows]
        return replace(self, header=[self.header[index] for index in kept], rows=rows)

    def without_empty_columns(self) -> "Table":
        return self.without(
            [title for index, title in enumerate(self.header) if all(row[index] == ABSENT for row in self.rows)]
        )


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey and XML forbids."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", text)


def describe_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or ABSENT


def metric_title(metric: str) -> str:
    title = (METRIC_TITLES | PLAIN_TITLES).get(metric, metric)
    return title if title.startswith("mAP") else title.capitalize()


def build(results: Results, builders: Iterable[Callable[[Results], Table]]) -> list[Table]:
    """Those tables that have something to show."""
    return [table for builder in builders if (table := builder(results)).rows]


def artifacts(results: Results) -> list[Measurement]:
    return [
        measurement for measurement in results.measurements if measurement.manifest and not measurement.is_reference
    ]

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from pconv_edge.benchmarks.results import Measurement, Results
from pconv_edge.decisions.gate.comparison import GateSettings
from pconv_edge.decisions.gate.stored import compare_results
from pconv_edge.reports.content.tables import Table
from pconv_edge.reports.deployment import write_report
from pconv_edge.reports.render import markdown
from pconv_edge.reports.render.junit import as_junit
from pconv_edge.reports.render.terminal import print_results
from tests.results import named_everywhere

NAMES = ["<script>alert(1)</script>", "=1+1", "a|b", "$^$ *目标* [x](y) `z` \\"]
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def texts_of(source):
    """Each paragraph and table cell as Markdown shows it. None may hold anything but text and bold."""
    tokens = GITHUB.parse(source)
    assert "html_block" not in {token.type for token in tokens}
    parts = [token.children for token in tokens if token.type == "inline"]
    assert {one.type for part in parts for one in part} <= {"text", "strong_open", "strong_close"}
    return ["".join(one.content for one in part) for part in parts]


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text_in_markdown_csv_and_xml(spot_results, tmp_path, name):
    results = named_everywhere(spot_results, name)
    write_report([results], tmp_path, {})
    assert {name, f"Ship {name}", f"Classes: {name}"} <= set(texts_of((tmp_path / "report.md").read_text()))
    with (tmp_path / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert {row[key] for key in ("run", "checkpoint", "classes", "artifact")} == {"'=1+1" if name == "=1+1" else name}
    assert (row["ship"], float(row["detection_probability"])) == ("True", 0.8)

    results.write(tmp_path / "before.json")
    results.measurements.append(Measurement(artifact=f"{name}\x1b", status="failed", reason=name))
    results.write(tmp_path / "results.json")
    comparison = compare_results(
        Results.load(tmp_path / "before.json"), Results.load(tmp_path / "results.json"), GateSettings()
    )
    assert name in texts_of(markdown.comparison_as_markdown(comparison))
    junit = ElementTree.fromstring(as_junit(comparison))
    assert junit.find(".//testcase").get("classname") == name
    assert name in junit.find(".//failure").get("message")


@given(st.text("ab1_*|\\`<>&[]()!#-+=~.:; \n", min_size=1).filter(str.strip))
def test_any_text_survives_markdown(text):
    shown = " ".join(text.split())
    assert (
        texts_of(markdown.table(Table(text, [text], [[text]], text)) + "\n\n" + markdown.bullets([text])) == [shown] * 5
    )


def test_the_terminal_shows_results_and_what_is_missing(spot_results):
    results = spot_results.model_copy(deep=True)
    results.measurements[0].manifest.source.name = "<script>[bold]x\x1b[2J"
    results.measurements.append(Measurement(artifact="tflite-fp32", status="failed", reason="the converter crashed"))
    console = Console(file=io.StringIO(), width=80)
    print_results(console, results)
    text = console.file.getvalue()
    assert re.search(r"onnx-fp32 +[\d.]+ +– +– ", text)
    assert all(fact in text for fact in ("--samples", "32 of 40", "40 of 40"))  # for p90; found; with no reference
    assert re.search("tflite-fp32.*the converter crashed", text)
    assert "<script>[bold]x" in text
    assert "\x1b" not in text

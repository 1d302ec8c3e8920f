"""The five facts are true, belong together, and are the same in every format."""

import csv
import io
import re

import pytest
from rich.console import Console

from pconv_edge.benchmarks.accuracy.evaluation import Agreement
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.recommendation import OperatingPoint, decide
from pconv_edge.reports.content.first_screen import first_screen
from pconv_edge.reports.content.numbers import difference, significant
from pconv_edge.reports.content.outline import outline
from pconv_edge.reports.render.markdown import report_as_markdown
from pconv_edge.reports.render.spreadsheet import as_csv
from pconv_edge.reports.render.terminal import print_first_screen, print_results
from tests.results import EXPONENT, results_like, snapshots_of
from tests.support import RELEASED, cli


@pytest.fixture
def results():
    return Results.load(RELEASED / "out" / "results.json")


def test_the_facts_are_the_measured_ones_in_every_format(results):
    report = outline([results], {}, None)
    shipment = report.screens[0].shipment
    assert (shipment.artifact, shipment.input_size) == ("tflite-fp32", (96, 96))
    assert shipment.frames_per_second == pytest.approx(3128.3, abs=0.05)
    assert shipment.point == OperatingPoint(conf=0.25, found=43, targets=49, false_alarms_per_frame=2 / 24)

    console = Console(file=io.StringIO())
    print_first_screen(console, report.screens[0])
    for text in console.file.getvalue(), report_as_markdown(report).split("\n## ")[1]:
        assert all(fact in text for fact in ("Ship tflite-fp32", "3128.3", "96×96", "--conf 0.25", "43 of 49"))
    row = next(csv.DictReader(io.StringIO(as_csv(report.decisions).decode("utf-8-sig"))))
    assert [row[name] for name in ("ship", "conf", "targets_found_at_conf", "targets")] == ["True", "0.25", "43", "49"]


def test_a_fitted_threshold_finds_what_it_promises(released):
    text = cli("report", "out", "--out", "out", "--false-alarm-rate", "0.05", cwd=released).stdout
    point = decide([Results.load(released / "out" / "results.json")], {})[0].chosen.operating_point(0.05)
    assert (point.found, point.false_alarms_per_frame, point.fitted_to) == (41, 1 / 24, 0.05)
    for shown in text, (released / "out" / "report.md").read_text().split("\n## ")[1]:
        assert (f"--conf {point.conf}" in shown, "41 of 49" in shown, "43 of 49" in shown) == (True, True, False)
    detections = (released / "detections" / "tflite-fp32.jsonl").read_text()
    scores = map(float, re.findall(r'"score": ?([\d.]+)', detections))
    assert sum(score > point.conf for score in scores) == 41 + 1  # the targets, and the one false alarm


def test_a_false_alarm_budget_leaves_the_threshold_as_it_was_measured(results):
    assert outline([results], {"false_alarms_per_frame": 1}, None).screens[0].shipment.point.conf == 0.25


def test_without_labels_the_count_is_of_the_trained_models_detections(spot_results):
    results = results_like(spot_results, spot_results.measurements[0])
    [one] = results.measurements
    one.agreement, one.accuracy, one.curve = Agreement(artifact=one.accuracy, reference=one.accuracy), None, None
    one.drift = snapshots_of(0)  # it loses 20 of the reference's 32 detections, and adds 30 in 40 frames
    shipment = first_screen(decide([results], {}, false_alarm_rate=0.1)[0]).shipment
    assert shipment.point == OperatingPoint(0.25, found=12, targets=32, false_alarms_per_frame=0.75, is_labelled=False)
    assert shipment.facts[-1].label != first_screen(decide([spot_results], {})[0]).shipment.facts[-1].label


def test_no_number_has_an_exponent(results):
    report = outline([results], {"memory_mb": 1e7, "false_alarms_per_frame": 1e-5}, 1e-6)
    console = Console(file=io.StringIO(), width=200)
    print_results(console, results)
    for text in report_as_markdown(report), as_csv(report.decisions).decode(), console.file.getvalue():
        assert not EXPONENT.findall(text)
    assert list(map(difference, [0, 3e-6, 0.99, 123.4])) == ["0", "<0.001", "0.99", "123"]
    assert list(map(significant, [1e-5, 2e7])) == ["0.00001", "20000000"]


def test_no_column_of_results_stands_in_two_tables(results):
    questions = outline([results], {}, None).questions
    columns = [
        (title, *sorted(row[index] for row in table.rows))
        for question in questions
        for answer in question.answers
        for table in answer.tables
        for index, title in enumerate(table.header)
        if not table.is_text(index)
    ]
    assert len(set(columns)) == len(columns) > 40

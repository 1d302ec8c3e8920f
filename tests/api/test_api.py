"""The Python functions, called as a notebook would: with strings, from the current folder."""

import re
import shlex
import shutil
import subprocess
import sys

import cv2
import pytest
import typer

from pconv_edge import Detector, PconvEdgeError, api
from pconv_edge.api.keywords import command_line, resolve
from pconv_edge.api.options import BenchOptions, CompareOptions, ExportOptions, ReportOptions, RunOptions
from pconv_edge.api.requests import export_requests
from pconv_edge.cli.app import app
from pconv_edge.errors import InputError
from pconv_edge.models import DEMO_CHECKPOINT
from tests.support import RELEASED, ROOT, WORSE, write_sky, write_spot_artifact

BRIEF = {"processes": 1, "samples": 12, "threads": 1}
KINDS = {
    "export": ExportOptions,
    "bench": BenchOptions,
    "compare": CompareOptions,
    "report": ReportOptions,
    "run": RunOptions,
}


@pytest.fixture
def here(spot_artifact, tmp_path, monkeypatch):
    write_sky(tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", KINDS)
def test_the_keywords_are_the_commands_options(name):
    command = typer.main.get_command(app).commands[name]
    assert {one.name for one in command.params if one.param_type_name == "option"} == set(KINDS[name].__annotations__)


def test_bench_report_and_compare_return_results_and_print_nothing(here, capfd):
    results = api.bench("out", data="data/data.yaml", **BRIEF)
    [measured] = results.measurements
    assert (measured.name, measured.accuracy.found, measured.latency.samples) == ("onnx-fp32", 32, 12)
    assert len(repr(results)) < 300
    assert api.Results.load(results.file).created == results.created

    for source in results, "out", here / "out" / "results.json", [results]:
        written = api.report(source, out="page")
        assert list(written.recommended.values()) == ["onnx-fp32"]
    assert all(path.is_file() for path in (written.html, written.markdown, written.csv))
    assert list(api.report(results, out="page", budget={"map50": 0.9}).recommended.values()) == [None]

    assert api.compare(results, "out/results.json").verdict == "pass"
    write_spot_artifact(here / "worse" / "artifacts" / "onnx-fp32", **WORSE)
    comparison = api.compare("out", "worse", data="data/data.yaml", only=["accuracy"], out="gate")
    assert (comparison.verdict, [path.is_file() for path in comparison.files]) == ("fail", [True] * 3)
    assert capfd.readouterr() == ("", "")

    shutil.rmtree("out/artifacts")
    shutil.copytree("worse/artifacts", "out/artifacts")
    assert list(api.report(results, out="page").recommended.values()) == [None]  # those figures are now stale
    assert len(results.measurements) == 1


def test_a_failure_of_one_part_raises_and_keeps_the_rest(here):
    broken = write_spot_artifact(here / "out" / "artifacts" / "broken")
    (broken / "model.onnx").write_bytes(b"")
    with pytest.raises(api.IncompleteError, match="broken") as caught:
        api.bench("out", **BRIEF)
    assert {one.name: one.status for one in caught.value.result.measurements} == {"broken": "failed", "onnx-fp32": "ok"}


@pytest.mark.parametrize(
    ("call", "facts"),
    [
        (lambda: api.export("nowhere.pt", out="new"), ["nowhere.pt"]),
        (lambda: api.export(DEMO_CHECKPOINT), ["--out"]),
        (lambda: api.export(None, out="new"), ["NoneType"]),
        (lambda: api.export(DEMO_CHECKPOINT, out="new", format="onnx"), ["'format'", "formats?"]),
        (lambda: api.export(DEMO_CHECKPOINT, out="new", formats=[]), ["--formats"]),
        (lambda: api.export(DEMO_CHECKPOINT, out="new", head="thin"), ["--head", "'thin'", "sparse"]),
        (lambda: api.export(DEMO_CHECKPOINT, out="new", skip_pass="fold"), ["--skip-pass", "fold_masks"]),
        (lambda: api.export(DEMO_CHECKPOINT, out="new", skip_pass="detach_boxes", head="sparse"), ["--head"]),
        (lambda: api.export(DEMO_CHECKPOINT, out="data/data.yaml/new"), ["data.yaml"]),
        (lambda: api.bench("out", processes=0), ["--processes", "0"]),
        (lambda: api.bench("out", conf=float("nan")), ["--conf"]),
        (lambda: api.bench("data"), ["data"]),
        (lambda: api.report([], out="new"), ["bench"]),
        (lambda: api.compare("out", "nowhere"), ["nowhere"]),
        (lambda: api.run([], out="new"), ["checkpoint"]),
    ],
)
def test_bad_input_raises_our_own_error_and_makes_nothing(here, call, facts):
    with pytest.raises(InputError) as caught:
        call()
    assert all(fact in str(caught.value) for fact in facts), caught.value
    assert not (here / "new").exists()


def test_python_values_and_the_recorded_command_ask_for_the_same():
    given = {"imgsz": (96, 128), "formats": ["onnx", "tflite"], "skip_pass": ["crop_kernels", "fold_input"]}
    given |= {"scale": (7000, 7400), "gray": True, "nms_free": False, "data": None, "out": "my folder"}
    _, name, *words = shlex.split(command_line("export", [DEMO_CHECKPOINT], given))
    typed = typer.main.get_command(app).commands[name].make_context(name, words).params
    del typed["checkpoint"]
    first, second = (export_requests(DEMO_CHECKPOINT, resolve(ExportOptions, one), "")[0] for one in (given, typed))
    assert first == second
    assert (first.size, first.passes.skipped, first.scale.low) == ((96, 128), ("crop_kernels", "fold_input"), 7000)


def test_importing_stays_light():
    program = "import sys, pconv_edge; print(*sys.modules); from pconv_edge import api; print(*sys.modules)"
    lines = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    package, with_api = (set(line.split()) for line in lines)
    assert not package & {"pconv_edge.api", "pconv_edge.benchmarks", "rich", "scipy"}
    assert not with_api & {"torch", "onnxruntime", "matplotlib", "typer"}


@pytest.mark.long
def test_the_example_in_the_manual_runs(tmp_path, monkeypatch, capfd):
    shutil.copytree(RELEASED / "data", tmp_path, dirs_exist_ok=True)
    shutil.copy(RELEASED / "tiny.pt", tmp_path / "best.pt")
    (tmp_path / "scenes.yaml").rename(tmp_path / "data.yaml")
    shutil.copy(tmp_path / "images/test/scene-0000.png", tmp_path / "frame.png")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], names)
    assert capfd.readouterr() == ("", "")
    assert list(names["report"].recommended.values()) == ["onnx-fp32"]
    expected = Detector.load(RELEASED / "out/artifacts/onnx-fp32")(cv2.imread("frame.png", cv2.IMREAD_UNCHANGED))
    assert len(expected) > 0
    assert names["found"].boxes == pytest.approx(expected.boxes, abs=0.01)
    with pytest.raises(PconvEdgeError):
        names["detector"](cv2.imread("frame.png"))

    assert api.bench(names["made"], **BRIEF).name == "out"
    done = api.run("best.pt", out="out", data="data.yaml", formats="onnx", precisions="fp32", **BRIEF)
    assert (done.exports[0].artifacts, len(done.results)) == (names["made"].artifacts, 1)
    assert done.report.recommended == names["report"].recommended

"""Files that Ultralytics exported, measured beside our artifacts."""

import shutil
from unittest import mock

import onnx
import pytest
from ultralytics import YOLO

from pconv_edge import PconvEdgeError, api
from pconv_edge.benchmarks.results import Results
from tests.cli.output import names, shows_caveat
from tests.support import BRIEF, RELEASED, cli

pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore:::torch", "ignore:::ultralytics")]

DATA, QUICK = RELEASED / "data" / "scenes.yaml", {"processes": 1, "samples": 12}


def exported(folder, **options):
    folder.mkdir(exist_ok=True)
    checkpoint = shutil.copyfile(RELEASED / "tiny.pt", folder / "my best.pt")
    options |= {"simplify": False} if options["format"] == "onnx" else {}  # which needs one more package
    with mock.patch("ultralytics.engine.exporter.file_size", return_value=1):  # it takes so small a file for damaged
        return folder / YOLO(checkpoint).export(**options)


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("theirs"), format="onnx")


@pytest.fixture
def out(released):
    for folder in (released / "out" / "artifacts").iterdir():
        if folder.name != "onnx-fp32":
            shutil.rmtree(folder)
    return released / "out"


def test_one_report_ranks_it_beside_ours_and_a_later_bench_leaves_it_out(theirs, out):
    done = cli("bench", out, theirs, "--data", DATA, *BRIEF)
    results = Results.load(out / "results.json")
    ours, imported = (one for one in results.measurements if not one.is_reference)
    assert (imported.artifact, imported.drift.detections.lost) == ("onnx-fp32-ultralytics", 0)
    assert imported.accuracy.map50 == pytest.approx(ours.accuracy.map50, abs=1e-4)
    assert shows_caveat(done.stdout, results, imported.artifact, theirs.name)
    [decision] = api.report(out / "results.json", out=out).decisions
    assert {one.name for one in decision.options if one.qualifies} == {"onnx-fp32", "onnx-fp32-ultralytics"}
    later = api.bench(out, data=DATA, **QUICK)
    assert imported.artifact not in [one.artifact for one in later.measurements]
    assert api.compare(results, later, only="accuracy").verdict == "pass"


def test_it_is_a_baseline_for_compare_and_nothing_is_written_beside_it(theirs, out):
    before = set(theirs.parent.iterdir())
    comparison = api.compare(theirs, out, data=DATA, only="accuracy")
    assert (comparison.verdict, comparison.baseline, set(theirs.parent.iterdir())) == ("pass", str(theirs), before)
    with pytest.raises(PconvEdgeError, match="baseline"):  # it would pair with nothing, and pass untimed
        api.compare(out, theirs)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "onnx", "dynamic": True},
        {"format": "openvino", "dynamic": True},
        {"format": "ncnn"},
        pytest.param({"format": "onnx", "nms": True, "conf": 0.001}, marks=pytest.mark.slow),
        pytest.param({"format": "onnx", "quantize": 16}, marks=pytest.mark.slow),
        pytest.param({"format": "openvino"}, marks=pytest.mark.slow),
        pytest.param({"format": "litert"}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_each_kind_is_measured_alone(tmp_path, options, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = api.bench(exported(tmp_path, **options), data=DATA, **QUICK)
    [measurement], released = results.measurements, Results.load(RELEASED / "out" / "results.json")
    assert measurement.accuracy.map50 == pytest.approx(released.measurements[0].accuracy.map50, abs=0.03)  # in bf16
    assert measurement.manifest.precision == ("fp16" if "quantize" in options else "fp32")
    assert list(api.report(results.file, out=tmp_path / "report").recommended.values()) == [measurement.artifact]


@pytest.mark.parametrize(
    ("changed", "facts"),
    [
        ({"task": "segment"}, ["segment"]),
        ({"batch": "8"}, ["batch=1"]),
        ({"names": "{0: 'car'}"}, ["car", "target"]),
        ({"names": "__import__('os')"}, ["metadata"]),
        (None, ["metadata"]),
    ],
)
def test_what_cannot_be_measured_is_refused_with_the_cause(theirs, out, tmp_path, changed, facts):
    model = onnx.load(theirs)
    onnx.helper.set_model_props(
        model, {one.key: one.value for one in model.metadata_props} | changed if changed else {}
    )
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(PconvEdgeError) as refusal:
        api.bench([out, tmp_path / "other.onnx"], **QUICK)
    assert (refusal.value.exit_code, names(str(refusal.value), "other.onnx", *facts)) == (2, True)


@pytest.mark.parametrize("name", ["cut.onnx", "cut.tflite", "cut.engine", "cut.xml"])
def test_a_damaged_file_is_refused(theirs, tmp_path, name):
    (tmp_path / name).write_bytes(theirs.read_bytes()[:500])
    with pytest.raises(PconvEdgeError, match=f"{name} is damaged"):
        api.bench(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]

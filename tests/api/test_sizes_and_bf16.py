"""Several input sizes in one report, and bf16, on the released checkpoint."""

import shutil

import pytest

from pconv_edge import PconvEdgeError, api
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.spec import Precision
from pconv_edge.benchmarks.machine import describe_machine
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.scenes import write_scenes
from pconv_edge.errors import DeviceAbsentError
from pconv_edge.reports.content.ablation import ablation
from pconv_edge.runtimes.engines import ENGINES, Setup
from tests.cli.output import shows_table
from tests.support import BRIEF, RELEASED, cli

pytestmark = pytest.mark.long

CHECKPOINT, DATA = RELEASED / "tiny.pt", RELEASED / "data" / "scenes.yaml"
TRAINED_AT = read_manifest(RELEASED / "out" / "reference").spec.input_size
SIZES = "32x32", "{}x{}".format(*TRAINED_AT)
OPTIONS = {"data": DATA, "formats": "onnx", "precisions": "fp32"}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    out = tmp_path_factory.mktemp("sizes")
    return api.run(CHECKPOINT, out=out, imgsz=",".join(SIZES), processes=1, samples=12, **OPTIONS)


def test_one_report_ranks_every_size_and_passes_over_one_that_loses_targets(done):
    [decision], text = done.report.decisions, done.report.markdown.read_text()
    names = [f"{done.report.html.parent.name}/{size}" for size in SIZES]
    ranked = {one.name for one in decision.options if one.is_ranked}
    assert ranked == {f"{name} / onnx-fp32" for name in names} | {f"{names[0]} / onnx-fp32+tiles"}
    assert decision.chosen.name == f"{names[1]} / onnx-fp32"
    by_target_size = ablation(done.results, [decision])[-1]
    assert [row[0] for row in by_target_size.rows] == names
    assert by_target_size.rows[0][1:] != by_target_size.rows[1][1:]
    assert shows_table(text, by_target_size)
    assert "every artifact is wrong" not in text.partition("\n## ")[0]  # it falls short only at the small size


def test_export_bench_and_report_take_the_sizes_one_after_the_other(done, tmp_path):
    out = shutil.copytree(done.report.html.parent, tmp_path / done.report.html.parent.name)
    made = api.export(CHECKPOINT, out=out, imgsz=list(SIZES), **OPTIONS)
    assert made.artifacts == {f"{size}/onnx-fp32": out / size / "artifacts" / "onnx-fp32" for size in SIZES}
    measured = api.bench(made, data=DATA, processes=1, samples=12)
    assert sorted(one.model.spec.input_size for one in measured) == [(32, 32), TRAINED_AT]
    assert api.report(out, out=out).recommended == done.report.recommended
    with pytest.raises(PconvEdgeError, match="--out"):
        api.bench(out, out=tmp_path / "results.json")
    with pytest.raises(PconvEdgeError, match=SIZES[0]):
        api.compare(out, out)


def test_sizes_of_an_earlier_export_do_not_count(done, tmp_path):
    out = shutil.copytree(done.report.html.parent, tmp_path / "out")
    shutil.copytree(out / SIZES[1], out, dirs_exist_ok=True)  # as a still earlier export at one size leaves it
    assert len(api.report(out, out=out).decisions[0].runs) == 2
    api.export(CHECKPOINT, out=out, imgsz=SIZES[1], **OPTIONS)
    assert not (out / "report.html").exists()
    assert api.bench(out, data=DATA, processes=1, samples=12).name == "out"
    assert list(api.report(out, out=out).recommended.values()) == ["onnx-fp32"]


@pytest.mark.skipif("avx512_bf16" not in describe_machine().cpu_features, reason="this CPU has no bf16")
def test_bf16_really_runs_and_is_held_to_the_budget(tmp_path):
    options = "--data", DATA, "--out", tmp_path, "--formats", "openvino", "--precisions", "bf16", "--max-drop", "0.1"
    write_scenes(tmp_path / "frames", "train", 24, *TRAINED_AT)
    cli("run", CHECKPOINT, *options, "--calib", tmp_path / "frames" / "images", *BRIEF)
    bf16, _ = Results.read(tmp_path / "results.json").measurements
    assert (bf16.name, bf16.engine.precision, bf16.manifest.budget.held) == ("openvino-bf16", "bf16", True)
    assert 1e-3 < bf16.manifest.drift_sources.precision < 0.2


def test_bf16_is_never_silently_computed_in_fp32(monkeypatch):
    monkeypatch.setattr("openvino.Core.get_property", lambda *given: ["FP32", "INT8"])  # as a CPU without bf16 answers
    with pytest.raises(DeviceAbsentError, match="bf16"):
        ENGINES["openvino"].load()(RELEASED / "out/artifacts/openvino-fp32/model.xml", {}, [], Setup(1, Precision.bf16))

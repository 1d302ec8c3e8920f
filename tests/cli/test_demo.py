"""The whole job on the bundled checkpoint, and what can be done with its output folder."""

import shutil
import signal

import numpy as np
import openvino
import pytest
import torch

from pconv_edge import Detector, PconvEdgeError
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.artifacts.output_folder import ExportRecord
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import from_base64
from pconv_edge.export.schedule import NO_TARGETS
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.reports.content import drift_tables
from pconv_edge.runtimes.reference import read_probes
from pconv_edge.runtimes.verification import verify
from pconv_edge.storage import hash_file
from tests.browser import needs_chromium, opened
from tests.cli.output import compared, failures, names, shows_caveat, shows_table
from tests.graphs import assert_clean_data_path
from tests.support import BRIEF, FORMATS, FP32, ROOT, cli

pytestmark = pytest.mark.long


def measurements(folder):
    return {measurement.artifact: measurement for measurement in Results.read(folder / "results.json").measurements}


def test_demo_finds_unseen_targets_with_every_artifact(demo):
    _, folder = demo
    measured = measurements(folder)
    assert list(measured) == ["onnx-fp32", "openvino-fp32", "tflite-fp32", "reference"]
    for measurement in measured.values():
        assert (measurement.status, measurement.engine.precision) == ("ok", "fp32")
        assert measurement.accuracy.map50 >= 0.8
        assert (measurement.drift.detections.lost, measurement.drift.detections.gained) == (0, 0)
        assert measurement.drift.detections.box_shift_px.max < 0.01
        assert abs(measurement.drift.metric_changes["map50"].change) < 1e-3
    assert shows_table((folder / "report.html").read_text(), drift_tables.drift(Results.read(folder / "results.json")))
    assert_clean_data_path(folder / "artifacts")


def test_our_own_gate_holds_the_demo_to_its_accuracy_and_size(demo, tmp_path):
    _, folder = demo
    gate = tmp_path, folder / "reference", folder, "--config", ROOT / ".ci" / "gate.toml"
    comparison, _ = compared(*gate, "--data", folder / "scenes" / "scenes.yaml")
    assert [check.verdict for check in comparison.checks] == ["pass"] * 30
    comparison, _ = compared(*gate, "--budget", "size_mb=1", expect=1)
    assert ("size_mb", 1) in {(check.criterion, check.budget) for check in failures(comparison).values()}


@needs_chromium
def test_the_report_opens_with_the_decision_and_shows_the_model(demo):
    done, folder = demo
    with opened(folder / "report.html") as page:
        assert page.locator(".headline").inner_text() in done.stdout
        assert page.locator(".headline").inner_text().startswith("Ship ")
        assert page.locator(".masks svg").first.locator(".live").count() == 5
        assert (page.locator(".masks svg").count(), page.locator(".heat img").count()) == (4, 5)
        assert page.locator("pre").text_content().startswith("pconv-edge run …/demo.pt --out pconv-edge-demo")


def test_the_heads_heat_map_is_hottest_on_a_target(demo):
    summary = Results.load(demo[1] / "results.json").model_summary
    heat = from_base64(summary.heat_maps[-1].png)[1:-1, 1:-1]
    peak = (np.array(np.unravel_index(heat.argmax(), heat.shape))[::-1] + 1.5) / (len(heat) + 2)
    centres = np.reshape(summary.targets, (-1, 2, 2)).mean(axis=1)
    assert np.abs(centres - peak).max(axis=1).min() < 2 / len(heat)


def test_libraries_stay_quiet(demo):
    done, folder = demo
    rebuilt = [f"  {line}" for line in read_manifest(folder / "reference").source.describe_rebuilt()]
    ours = ("…", "demo.pt", "pconv-edge-demo/scenes", *rebuilt, *FORMATS)
    [introduction] = [line for line in done.stderr.splitlines() if not line.startswith(ours)]
    assert "PConv" in introduction


@pytest.mark.parametrize("name", FORMATS)
def test_manifest_records_the_artifact(demo, name):
    folder = demo[1] / "artifacts" / f"{name}-fp32"
    manifest = read_manifest(folder)
    assert (manifest.source.sha256, manifest.classes) == (hash_file(DEMO_CHECKPOINT), ["target"])
    assert manifest.files == {path.name: hash_file(path) for path in folder.glob("model.*")}
    assert {record.name: record.rewrites for record in manifest.passes}["fold_masks"] == 4
    assert {"pconv-edge", "torch"} < manifest.tools.keys()
    assert manifest.verification.error < manifest.verification.tolerance
    assert not [path for path in folder.iterdir() if str(ROOT).encode() in path.read_bytes()]


def test_verification_tells_fp16_weights_from_fp32(demo_copy, tmp_path):
    folder, reference = demo_copy / "artifacts" / "openvino-fp32", demo_copy / "reference"
    openvino.save_model(openvino.Core().read_model(folder / "model.xml"), tmp_path / "model.xml", compress_to_fp16=True)
    with pytest.raises(PconvEdgeError, match="openvino"):
        verify(Detector(tmp_path, read_manifest(folder)), read_probes(reference))


def test_export_reuses_whole_artifacts_and_remakes_a_damaged_one_identically(demo_copy):
    model = demo_copy / "artifacts" / "onnx-fp32" / "model.onnx"
    before = hash_file(model)
    model.write_bytes(model.read_bytes()[:1000])
    whole = [demo_copy / "reference", *(demo_copy / "artifacts" / f"{name}-fp32" for name in FORMATS[1:])]
    written = {path: path.stat().st_mtime_ns for folder in whole for path in folder.glob("model.*")}
    assert {path.parent for path in written} == set(whole)
    cli("export", DEMO_CHECKPOINT, "--out", demo_copy, "--data", demo_copy / "scenes" / "scenes.yaml", *FP32)
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert [one.status for one in ExportRecord.read(demo_copy / "export.json").outcomes] == ["ok"] * 3
    assert hash_file(model) == before


def test_a_changed_checkpoint_is_never_served_from_an_earlier_run(demo_copy, tmp_path):
    content = torch.load(DEMO_CHECKPOINT, weights_only=False)
    for branch in content["model"].model[-1].cv3:
        branch[-1].bias.data -= 30
    torch.save(content, tmp_path / "demo.pt")
    data = demo_copy / "scenes" / "scenes.yaml"
    cli("run", tmp_path / "demo.pt", "--out", demo_copy, "--formats", "onnx", "--data", data, *BRIEF)
    measured = measurements(demo_copy)
    assert measured["onnx-fp32"].accuracy.detection_probability == 0
    assert (measured["onnx-int8"].status, NO_TARGETS in measured["onnx-int8"].reason) == ("skipped", True)
    assert measured["tflite-fp32"].status == "skipped"
    assert "demo.pt" in measured["tflite-fp32"].reason  # the checkpoint that it is left from


def test_one_failing_format_does_not_stop_the_others(demo_copy, tmp_path):
    (tmp_path / "litert_torch.py").write_text("import os; os.abort()")
    for name in "tflite-fp32", "onnx-fp32":
        shutil.rmtree(demo_copy / "artifacts" / name)
    arguments = "run", DEMO_CHECKPOINT, "--out", demo_copy, "--formats", "tflite,onnx", *BRIEF
    done = cli(*arguments, expect=1, env={"PYTHONPATH": str(tmp_path)})
    measured = measurements(demo_copy)
    assert (measured["tflite-fp32"].status, measured["onnx-fp32"].status) == ("failed", "ok")
    aborted = signal.strsignal(signal.SIGABRT)
    [outcome] = [one for one in ExportRecord.read(demo_copy / "export.json").outcomes if one.status == "failed"]
    assert (outcome.artifact, aborted in outcome.reason) == ("tflite-fp32", True)
    for text in done.stdout, (demo_copy / "report.html").read_text():
        assert names(text, "tflite-fp32", "failed", aborted)
    assert not (demo_copy / "artifacts" / "tflite-fp32").exists()


def test_drift_needs_neither_torch_nor_labels_and_skips_unknown_frames(demo_copy, spot_dataset):
    frames = shutil.copytree(spot_dataset.parent / "images", demo_copy / "frames")
    for index in range(5):
        shutil.copy(demo_copy / "scenes" / "images" / "test" / f"scene-000{index}.png", frames / f"renamed{index}.png")
    done = cli("bench", demo_copy, "--data", frames, *BRIEF, hide=["torch", "openvino", "ai_edge_litert"])
    measured = measurements(demo_copy)
    assert [measurement.status for measurement in measured.values()] == ["ok", "skipped", "skipped", "skipped"]
    assert (measured["onnx-fp32"].drift.detections.frames, measured["onnx-fp32"].accuracy) == (5, None)
    results = Results.read(demo_copy / "results.json")
    assert (results.frames.count, results.frames.with_reference) == (8, 5)
    assert shows_caveat(done.stdout, results, 3, 8, "--data")

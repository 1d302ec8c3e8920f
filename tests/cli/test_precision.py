"""INT8 and FP16 of the bundled checkpoint, on the real engines."""

import shutil

import numpy as np
import onnx
import pytest

from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import write_png
from pconv_edge.data.scenes import generate_scene, write_dataset_yaml, write_scenes
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.reports.content import drift_tables
from pconv_edge.storage import hash_file
from tests.cli.output import shows_caveat, shows_table
from tests.graphs import integer_share_in_file
from tests.support import BRIEF, FORMATS, cli

pytestmark = pytest.mark.long

LOOSE = ("--max-drop", "0.2")  # so that the search ends at its first step


def measurements(folder):
    return {measurement.artifact: measurement for measurement in Results.read(folder / "results.json").measurements}


@pytest.fixture(scope="module")
def run(demo, tmp_path_factory):
    """With --data and no --precisions. The demo's FP32 artifacts are reused."""
    folder = shutil.copytree(demo[1], tmp_path_factory.mktemp("int8") / "out")
    write_scenes(folder / "scenes", "train", 40, 256, 256)
    data = write_dataset_yaml(folder / "scenes", train="train", val="test")
    return cli("run", DEMO_CHECKPOINT, "--data", data, "--out", folder, *LOOSE, *BRIEF), folder


@pytest.mark.parametrize("name", FORMATS)
def test_int8_is_made_by_default_is_really_integer_and_finds_the_targets(run, name):
    measurement = measurements(run[1])[f"{name}-int8"]
    assert measurement.engine.precision == "int8"
    assert measurement.engine.convolutions.get("fp32", 0) == len(measurement.manifest.quantization.float_layers) <= 1
    assert integer_share_in_file(run[1] / "artifacts" / measurement.artifact) > 0.9
    assert measurement.drift.metric_changes["map50"].loss < 0.03
    assert measurement.drift.metric_changes["small_target_recall"].loss < 0.03
    assert (
        measurement.latency.relative_times.keys() == measurements(run[1])[f"{name}-fp32"].latency.relative_times.keys()
    )
    assert (measurement.manifest.budget.held, measurement.manifest.quantization.steps) == (True, 1)

    sources, exact = measurement.manifest.drift_sources, measurements(run[1])[f"{name}-fp32"].manifest.drift_sources
    assert 0 < max(sources.rewrites, sources.conversion) < 1e-4 < 0.01 < sources.precision
    assert exact.precision == 0


def test_only_training_frames_calibrate_and_the_report_explains_the_drift(run):
    done, folder = run
    training = {hash_file(image) for image in (folder / "scenes" / "images" / "train").iterdir()}
    assert set(measurements(folder)["onnx-int8"].manifest.budget.frames) == training
    results = Results.read(folder / "results.json")
    assert results.frames.count == 100
    assert shows_table(done.stdout, drift_tables.accuracy_kept(results))
    page = (folder / "report.html").read_text()
    for table in drift_tables.drift_sources, drift_tables.worst_layers, drift_tables.metric_changes:
        assert shows_table(page, table(results))


def test_x86_without_vnni_cannot_saturate(run, tmp_path):
    model = onnx.load(run[1] / "artifacts" / "onnx-int8" / "model.onnx")
    stored = [onnx.numpy_helper.to_array(one) for one in model.graph.initializer]
    assert max(np.abs(one).max() for one in stored if one.dtype == np.int8 and one.ndim == 4 and one.shape[1] > 1) == 63

    artifact, data = run[1] / "artifacts" / "openvino-int8", run[1] / "scenes" / "scenes.yaml"
    cli(
        "bench",
        artifact,
        "--data",
        data,
        "--out",
        tmp_path / "results.json",
        *BRIEF,
        env={"ONEDNN_MAX_CPU_ISA": "AVX2"},
    )
    limited, native = (measurements(folder)["openvino-int8"].accuracy for folder in (tmp_path, run[1]))
    assert limited.map50_95 == pytest.approx(native.map50_95, abs=0.015)


@pytest.mark.slow
def test_a_budget_that_cannot_hold_keeps_layers_in_float_and_is_marked(demo_copy):
    options = "--formats", "onnx", "--precisions", "int8", "--max-drop", "0", "--head", "dense"
    done = cli("run", DEMO_CHECKPOINT, "--data", demo_copy / "scenes" / "images", "--out", demo_copy, *options, *BRIEF)
    results, measurement = Results.read(demo_copy / "results.json"), measurements(demo_copy)["onnx-int8"]
    budget, search = measurement.manifest.budget, measurement.manifest.quantization
    assert (budget.labelled, budget.held, search.steps) == (False, False, 3)
    assert 0.8 < search.integer_share < search.integer_share_without_fallback
    assert integer_share_in_file(demo_copy / "artifacts" / "onnx-int8") == pytest.approx(search.integer_share, abs=0.02)
    assert (results.frames.left_out, results.frames.count) == (len(budget.frames), 100 - len(budget.frames))
    assert budget.origin in done.stderr
    assert measurement.over_budget
    assert shows_caveat(done.stdout, results, "onnx-int8", *measurement.over_budget)


@pytest.mark.parametrize("name", ["onnx", *(pytest.param(name, marks=pytest.mark.slow) for name in FORMATS[1:])])
def test_fp16_halves_the_file_and_says_what_really_ran(demo_copy, name):
    cli("export", DEMO_CHECKPOINT, "--out", demo_copy, "--formats", name, "--precisions", "fp16")
    artifact = demo_copy / "artifacts" / f"{name}-fp16"
    done = cli("bench", artifact, "--data", demo_copy / "scenes" / "scenes.yaml", *BRIEF)
    half, full = measurements(artifact)[artifact.name], measurements(demo_copy)[f"{name}-fp32"]
    assert half.model_bytes < 0.7 * full.model_bytes
    assert half.accuracy.map50 == pytest.approx(full.accuracy.map50, abs=0.01)
    warned = shows_caveat(done.stdout, Results.read(artifact / "results.json"), half.name, " fp32")
    assert warned == (half.engine.precision == "fp32")
    assert 1e-5 < read_manifest(artifact).drift_sources.precision < 0.02


@pytest.mark.slow
def test_the_few_targets_of_a_long_recording_are_found_to_calibrate_on(demo_copy, tmp_path):
    for index in range(512):
        write_png(tmp_path / "recording" / f"{index:03}.png", np.full((64, 64 + index // 64), index % 64, np.uint8))
    rare = [tmp_path / "recording" / f"{index}.png" for index in (101, 203, 305)]  # every second frame would miss them
    for index, path in enumerate(rare):
        write_png(path, generate_scene("train", index, 256, 256)[0])
    cli("export", DEMO_CHECKPOINT, "--calib", tmp_path / "recording", "--out", demo_copy, "--formats", "onnx", *LOOSE)
    frames = read_manifest(demo_copy / "artifacts" / "onnx-int8").budget.frames
    assert (len(frames), hash_file(rare[0]) in frames) == (256, True)

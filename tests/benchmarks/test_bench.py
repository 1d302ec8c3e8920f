import math
import re
import shutil

import pytest

from pconv_edge.artifacts.manifest import MANIFEST, read_manifest
from pconv_edge.artifacts.output_folder import OutputFolder
from pconv_edge.artifacts.precision import Budget, BudgetLine
from pconv_edge.benchmarks.accuracy.evaluation import Drift
from pconv_edge.benchmarks.pipeline import bench
from pconv_edge.benchmarks.plan import find_measurements
from pconv_edge.benchmarks.results import Results
from pconv_edge.benchmarks.settings import BenchSettings
from pconv_edge.data.dataset import load_dataset
from pconv_edge.decisions.gate.comparison import pair_measurements
from pconv_edge.decisions.precision_flags import flag_precisions
from pconv_edge.decisions.speed import are_identical
from pconv_edge.errors import InputError
from pconv_edge.metrics.changes import Change
from pconv_edge.progress import Progress
from pconv_edge.storage import hash_file
from tests.data.refusal import refused
from tests.support import write_spot_artifact


def measure(artifact, data=None, fresh=False, **changes):
    settings = BenchSettings(**{"threads": 1, "processes": 1, "samples": 12} | changes)
    return bench(OutputFolder(artifact.parents[1]), data and load_dataset(data), settings, Progress(), fresh)


def test_a_measurement_has_its_samples_accuracy_and_engine(spot_artifact, spot_dataset, tmp_path):
    results = measure(spot_artifact, spot_dataset, processes=2, samples=70)
    [measurement] = results.measurements
    assert [len(process.samples.total_ms) for process in measurement.latency.processes] == [35, 35]
    assert measurement.latency.total.p50 <= measurement.latency.total.p90
    assert measurement.latency.total.p99 is None
    assert 20 < measurement.latency.peak_memory_mb < 300  # the worker's own, not that of this process with torch in it
    assert (measurement.accuracy.detection_probability, measurement.accuracy.false_alarms_per_frame) == (0.5, 1 / 3)
    assert (measurement.engine.name, measurement.engine.threads, measurement.drift) == ("onnxruntime", 1, None)
    results.write(tmp_path / "results.json")
    assert Results.read(tmp_path / "results.json").model_dump() == results.model_dump()


@pytest.mark.long
def test_finished_work_is_reused_only_for_the_same_inputs(spot_artifact, spot_dataset):
    def measurement(**options):
        return measure(spot_artifact, spot_dataset, **options).measurements[0]

    first, second = measurement(), measurement()
    assert (first.reused, second.reused, second.latency) == (False, True, first.latency)
    assert not measurement(fresh=True).reused
    assert not measurement(threads=2).reused
    (spot_dataset.parent / "labels" / "val" / "missed.txt").unlink()
    assert measurement().accuracy.detection_probability == 1


@pytest.mark.long
def test_timings_are_reused_only_with_all_that_took_turns(spot_artifact):
    measure(spot_artifact)
    add_int8(spot_artifact)
    old, new = measure(spot_artifact).measurements
    assert (old.reused, old.latency.relative_times.keys()) == (False, new.latency.relative_times.keys())


def test_two_delegates_of_one_file_name_are_two_devices(tmp_path):
    write_spot_artifact(tmp_path / "artifacts" / "tflite-fp32", format="tflite")
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "libnpu.so").write_text(name)
    one, other = (
        measurement
        for _, measurement in find_measurements(OutputFolder(tmp_path), tuple(map(str, tmp_path.glob("?/*.so"))))
    )
    assert (one.name != other.name, are_identical(one, other)) == (True, False)
    assert [pair.candidate for pair in pair_measurements([one, other], [other, one])] == [one, other]


def test_broken_artifacts_fail_alone(spot_artifact):
    for name in "altered", "unloadable":
        broken = shutil.copytree(spot_artifact, spot_artifact.with_name(name))
        (broken / "model.onnx").write_bytes(b"not a model")
    files = {"model.onnx": hash_file(broken / "model.onnx")}
    read_manifest(broken).model_copy(update={"files": files}).write(broken / MANIFEST)

    results = measure(spot_artifact)
    altered, whole, unloadable = results.measurements
    assert (altered.status, whole.status, unloadable.status) == ("failed", "ok", "failed")
    assert "hash" in altered.reason
    assert "pconv-edge doctor" in unloadable.reason
    assert results.failed


def test_a_bad_frame_is_the_inputs_fault_not_the_artifacts(spot_artifact, spot_dataset):
    (spot_dataset.parent / "images" / "val" / "found.png").write_bytes(b"broken")
    with pytest.raises(InputError, match=r"found\.png"):
        measure(spot_artifact, spot_dataset)


@pytest.mark.parametrize(
    ("gain", "offset", "reason"),
    [
        (math.nan, 0, r"NaN.*alarm\.png"),
        (3e38, -30, r"NaN.*alarm\.png"),
        (0.1, 0, r"zero.*missed\.png"),  # the only black frame
        (0, -200, r"zero.*alarm\.png"),
    ],
)
def test_broken_scores_fail_the_measurement_and_name_the_frame(tmp_path, spot_dataset, gain, offset, reason):
    artifact = write_spot_artifact(tmp_path / "artifacts" / "onnx-fp32", gain=gain, offset=offset)
    [measurement] = measure(artifact, spot_dataset).measurements
    assert measurement.status == "failed"
    assert re.search(reason, measurement.reason)


def add_int8(spot_artifact, calibrated_on=(), loss=0.0):
    line = BudgetLine(metric="map50", allowed_loss=0.01, loss=loss)
    frames = [hash_file(image) for image in calibrated_on]
    budget = Budget(max_drop=0.01, origin="", frames=frames, labelled=True, lines=[line], held=line.held)
    write_spot_artifact(spot_artifact.with_name("onnx-int8"), precision="int8", budget=budget)


def test_no_artifact_is_scored_on_calibration_frames(spot_artifact, spot_dataset):
    add_int8(spot_artifact, [spot_dataset.parent / "images" / "val" / "missed.png"])
    results = measure(spot_artifact, spot_dataset)
    assert (results.frames.count, results.frames.left_out) == (2, 1)
    assert [measurement.accuracy.detection_probability for measurement in results.measurements] == [1, 1]


def test_calibration_frames_alone_are_refused(spot_artifact, spot_dataset):
    add_int8(spot_artifact, (spot_dataset.parent / "images" / "val").iterdir())
    with refused(spot_dataset, "calibrate", "--data"):
        measure(spot_artifact, spot_dataset)


@pytest.mark.long
def test_marks_for_costing_too_much_and_for_gaining_nothing(spot_artifact):
    add_int8(spot_artifact, loss=0.05)
    flag_precisions(results := measure(spot_artifact, processes=4))
    fp32, int8 = results.measurements
    [miss] = int8.over_budget
    assert re.search(r"5\.0%.*mAP50.*1\.0%.*calibration", miss)
    assert (fp32.over_budget, fp32.no_faster_than_fp32) == ([], None)

    for ratios, flagged in ([0.7, 0.8, 0.75, 0.7], False), ([0.55, 1, 0.6, 0.5], None), ([1, 1.01, 1, 0.99], True):
        for ours, theirs, ratio in zip(int8.latency.processes, fp32.latency.processes, ratios, strict=True):
            ours.relative_time = ratio * theirs.relative_time
        flag_precisions(results)
        assert int8.no_faster_than_fp32 is flagged

    for high, misses in (0.0, 1), (-0.01, 2):  # by chance, and clearly
        int8.drift = Drift.model_construct(
            metric_changes={"map50": Change(reference=0.8, change=-0.04, low=-0.1, high=high)}
        )
        flag_precisions(results)
        assert len(int8.over_budget) == misses

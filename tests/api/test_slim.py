"""--slim from end to end, with few steps and a loose budget. Slimming runs in this process, so that they can be set."""

import shutil

import pytest

from pconv_edge import Detector, api
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.frames import read_frame
from pconv_edge.data.scenes import write_dataset_yaml, write_scenes
from pconv_edge.data.slimming_frames import choose_slimming_frames
from pconv_edge.export import slim_schedule
from pconv_edge.export.jobs import SlimmingJob
from pconv_edge.export.passes.options import PassOptions
from pconv_edge.export.slimming import search
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.runtimes.reference import LOWEST_CONF, write_detections
from pconv_edge.storage import hash_file

pytestmark = pytest.mark.slow

OPTIONS = {"imgsz": 96, "formats": "onnx", "precisions": "fp32", "slim": True, "max_drop": 0.25}
BRIEF = {"processes": 1, "samples": 12, "threads": 1}


@pytest.fixture(scope="module", autouse=True)
def briefly():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slim_schedule, "run_isolated", lambda job, progress, log: job(progress))
        for name, value in {"MOST_ROUNDS": 2, "STEP": 0.87, "STEPS": 30, "RATING_STEPS": 6, "LEVEL_STEPS": 10}.items():
            patch.setattr(search, name, value)
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    for split, count in ("train", 112), ("test", 30):
        write_scenes(folder, split, count, 96, 96)
    return write_dataset_yaml(folder, train="train", val="test")


@pytest.fixture(scope="module")
def done(data, tmp_path_factory):
    options = OPTIONS | {"precisions": "fp32,int8"}
    return api.run(DEMO_CHECKPOINT, out=tmp_path_factory.mktemp("out"), data=data, **options, **BRIEF)


@pytest.fixture
def out(done, tmp_path):
    """With the reference and the exact artifacts made already."""
    return shutil.copytree(done.exports[0].folder, tmp_path / "out", ignore=shutil.ignore_patterns("*slim"))


def test_slim_artifacts_are_smaller_extra_ones_whose_drift_counts_from_the_trained_model(done, data):
    measured = {one.name: one for one in done.results[0].measurements}
    assert list(done.exports[0].artifacts) == ["onnx-fp32", "onnx-int8", "onnx-fp32-slim", "onnx-int8-slim"]
    exact, slim, integer = (measured[name] for name in ("onnx-fp32", "onnx-fp32-slim", "onnx-int8-slim"))
    assert slim.model_bytes < 0.9 * exact.model_bytes
    assert slim.accuracy.map50 > 0.8 * exact.accuracy.map50
    assert slim.drift.reference_accuracy == exact.drift.reference_accuracy
    assert slim.drift.output_error.max < 0.001 < slim.drift.detections.score_shift.max
    assert (integer.engine.precision, integer.manifest.budget.held) == ("int8", True)
    assert len({one.layer for one in integer.manifest.quantization.layers}) > 10

    record, judged = slim.manifest.slimming, set(slim.manifest.budget.frames)
    training = {hash_file(image) for image in (data.parent / "images" / "train").iterdir()}
    assert (judged | set(record.trained_on), judged & set(record.trained_on)) == (training, set())
    assert set(integer.manifest.budget.frames) == judged
    assert (list(record.class_losses), len(record.condition_losses)) == (["target"], 4)
    assert record.describe_sizes() in done.report.markdown.read_text()


def test_frames_that_were_trained_on_are_never_scored(done, data, tmp_path):
    artifact = done.exports[0].artifacts["onnx-fp32-slim"]
    results = api.bench(artifact, data=data.parent / "images", out=tmp_path / "results.json", **BRIEF)
    assert (results.frames.count, results.frames.left_out) == (30, 112)


def test_an_interrupted_run_carries_on_and_gives_the_same_bytes(done, data, out, monkeypatch):
    trained = []

    def distil(*arguments, real=search.distil):
        trained.append(1)
        if len(trained) == 2:
            raise KeyboardInterrupt
        real(*arguments)

    monkeypatch.setattr(search, "distil", distil)
    with pytest.raises(KeyboardInterrupt):
        api.export(DEMO_CHECKPOINT, out=out, data=data, **OPTIONS)
    again = api.export(DEMO_CHECKPOINT, out=out, data=data, **OPTIONS).artifacts["onnx-fp32-slim"]
    assert len(trained) == 3  # two rounds, and the one that was cut off
    assert Detector.load(again).manifest.files == read_manifest(done.exports[0].artifacts["onnx-fp32-slim"]).files


def test_a_model_that_goes_blind_is_not_published_even_if_the_labels_could_not_show_it(data, out, monkeypatch):
    def blind(student, *arguments):
        for conv in student.convs:
            student.set_weights(conv, *(tensor / 2 for tensor in student.weights_of(conv)))

    monkeypatch.setattr(search, "distil", blind)
    monkeypatch.setattr(search.Search, "_firing_strides", lambda self: self.whole.head.strides)
    wrong = shutil.copytree(data.parent, out.with_name("wrong"))
    for file in (wrong / "labels" / "train").iterdir():
        file.write_text("0 0.02 0.02 0.02 0.02")
    made = api.export(DEMO_CHECKPOINT, out=out, data=wrong / data.name, **OPTIONS)
    assert list(made.artifacts) == ["onnx-fp32"]
    assert "--max-drop" in made.skipped["onnx-fp32-slim"]
    assert not (out / "slim").exists()


def test_a_slim_model_slimmed_again_on_a_tight_budget_stops_early_and_holds_it(done, data, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MOST_ROUNDS", 6)
    monkeypatch.setattr(search, "STEP", 0.75)
    frames = choose_slimming_frames(load_dataset(data), None)
    reference = shutil.copytree(done.exports[0].folder / "slim", tmp_path / "reference")
    detector = Detector.load(reference, conf=LOWEST_CONF)
    write_detections(reference, {one.sha256: detector(read_frame(one.image)) for one in frames.samples})
    judged, judge = [], search.Search._judge
    monkeypatch.setattr(search.Search, "_judge", lambda *given: judged.append(judge(*given)) or judged[-1])
    made = SlimmingJob(frames, PassOptions(), 0.001, "again", reference, tmp_path / "slim")(api.Progress())
    assert len(judged) < 6
    assert not judged[0].holds
    assert "--max-drop" in made if isinstance(made, str) else made.budget.held


def test_slim_serves_fp16_the_accelerators_and_the_gate(done, data, tmp_path):
    out = shutil.copytree(done.exports[0].folder, tmp_path / "out")
    options = OPTIONS | {"formats": "tensorrt,ethos-u", "precisions": "fp16,int8"}
    made = api.export(DEMO_CHECKPOINT, out=out, data=data, **options).artifacts
    for name in "tensorrt-fp16", "tensorrt-int8", "ethos-u-int8":
        exact, slim = (read_manifest(made[one]) for one in (name, f"{name}-slim"))
        assert slim.budget.held
        assert (made[slim.name] / slim.model_file).stat().st_size < (made[name] / exact.model_file).stat().st_size
    sides = (out / "artifacts" / name for name in ("onnx-fp32", "onnx-fp32-slim"))
    comparison = api.compare(*sides, data=data, only="accuracy,size", tolerance={"map50": 0.5})
    assert {check.verdict for check in comparison.checks if check.criterion in ("map50", "size_mb")} == {"pass"}


def test_too_few_frames_make_none(data, out):
    made = api.export(DEMO_CHECKPOINT, out=out, calib=data.parent / "images" / "test", **OPTIONS)
    assert list(made.artifacts) == ["onnx-fp32"]
    assert all(fact in made.skipped["onnx-fp32-slim"] for fact in ("100", "30", "--calib"))

"""Architectures and options that neither the demo nor the fixtures cover, against Ultralytics' own predictions."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from torch import nn
from ultralytics import YOLO

from pconv_edge import Detector
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import find_images, read_frame, write_png
from pconv_edge.data.scenes import generate_scene, write_dataset_yaml, write_scenes
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.models.layers import APC2f, pinwheel_mask
from pconv_edge.models.recognise import AUTHORS
from tests.checkpoints import enliven, narrow_model, put_first, save, with_names
from tests.cli.output import names
from tests.models import authors
from tests.support import BRIEF, FORMATS, assert_same_detections, cli, detections

pytestmark = pytest.mark.long


def eager_model(config):
    """Untrained, but with scores high enough to give detections."""
    model = narrow_model(config)
    for branch in model.model[-1].cv3:
        nn.init.normal_(branch[-1].weight, std=1)
        nn.init.constant_(branch[-1].bias, -1)
    return model


def assert_matches_ultralytics(artifact, checkpoint, frame, conf, **options):
    predicted = YOLO(checkpoint).predict(frame, conf=conf, rect=False, verbose=False, **options)
    expected = detections(*predicted[0].boxes.data.tolist())
    assert 0 < len(expected) < 300
    assert_same_detections(Detector.load(artifact, conf=conf)(frame), expected, conf, pixels=0.05, score=1e-3)


@pytest.mark.slow
def test_baselines_without_pconv_run_together_and_a_bad_checkpoint_fails_alone(tmp_path):
    checkpoints = {}
    for config in "yolo11n.yaml", "yolo26n-p2.yaml":
        (tmp_path / config).mkdir()
        checkpoints[f"{config}-best"] = save(eager_model(config), tmp_path / config / "best.pt")
    (tmp_path / "empty.pt").touch()
    out = tmp_path / "out"
    options = "--out", out, "--formats", "onnx", "--imgsz", "50x90", *BRIEF
    done = cli("run", tmp_path / "empty.pt", *checkpoints.values(), *options, expect=2)
    assert names(done.stderr, "empty.pt")
    assert "--imgsz" in done.stderr  # it was rounded up

    frame = np.random.default_rng(0).integers(0, 256, (57, 96, 3), np.uint8)
    for name, checkpoint in checkpoints.items():
        results = Results.read(out / name / "results.json")
        assert (results.failed, results.model.source.rebuilt) == (False, [])
        assert results.model.source.describe_rebuilt()[0] in done.stderr
        assert f"| {name} | 64×96 | – |" in (out / "report.md").read_text()
        assert_matches_ultralytics(out / name / "artifacts" / "onnx-fp32", checkpoint, frame, 0.4, imgsz=(64, 96))


def test_gray_gives_what_the_colour_model_gives_for_the_gray_frame(tmp_path, caplog):
    checkpoint = save(eager_model("yolov8n.yaml"), tmp_path / "best.pt")
    cli("export", checkpoint, "--out", tmp_path, "--formats", "onnx", "--gray", "--head", "sparse")
    artifact = tmp_path / "artifacts" / "onnx-fp32"
    colour = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    gray = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    assert_matches_ultralytics(artifact, checkpoint, cv2.merge([gray] * 3), 0.4, imgsz=64)

    caplog.clear()
    detector = Detector.load(artifact, conf=0.4)
    assert detector.manifest.input.shape == (1, 64, 64, 1)
    for _ in range(2):
        assert np.array_equal(detector(colour).boxes, detector(gray).boxes)
    assert caplog.text.count("--gray") == 1


def test_the_nms_free_head(tmp_path):
    cli("export", DEMO_CHECKPOINT, "--out", tmp_path, "--formats", "openvino", "--nms-free", "--head", "sparse")
    frame = generate_scene("train", 0, 256, 256)[0][..., None]
    assert_matches_ultralytics(tmp_path / "artifacts" / "openvino-fp32", DEMO_CHECKPOINT, frame, 0.01, nms=False)


@pytest.mark.slow
def test_group_norm_ap_blocks_and_the_authors_code_reach_every_format(tmp_path):
    first = authors.KConv(authors.SecretivePinwheel(3, 8, pinwheel_mask(5, 0.5)), "gn")
    model = enliven(put_first(narrow_model(), nn.Sequential(first, APC2f(8, 8, shortcut=True))))
    checkpoint = with_names(save(model, tmp_path / "best.pt"), {"tests.models.authors": "__main__"})
    code = Path(shutil.copy(authors.__file__, tmp_path / "layers.py"))
    export = "export", checkpoint, "--code", code, "--out", tmp_path / "out"
    assert names(cli(*export).stderr, "SecretivePinwheel", AUTHORS)
    artifact = tmp_path / "out" / "artifacts" / "onnx-fp32"
    first_key = read_manifest(artifact).key

    frame = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    expected = model(torch.from_numpy(frame[None, ..., ::-1] / 255).float().permute(0, 3, 1, 2))[1]["scores"][0, :, :64]
    for name in FORMATS:
        scores = Detector.load(tmp_path / "out" / "artifacts" / f"{name}-fp32").head_outputs(frame)[0].scores
        np.testing.assert_allclose(scores.reshape(64, -1).T, expected.detach(), atol=1e-4)

    code.write_text(code.read_text().replace("0.25", "0.5"))
    cli(*export, "--formats", "onnx")
    assert read_manifest(artifact).key != first_key


@pytest.mark.slow
def test_sixteen_bit_frames_score_as_their_8_bit_originals(tmp_path):
    for split in "train", "test":
        write_scenes(tmp_path, split, 12, 96, 96)
    data = write_dataset_yaml(tmp_path, train="train", val="test")
    run = "run", DEMO_CHECKPOINT, "--data", data, "--imgsz", "96", "--formats", "onnx", *BRIEF
    cli(*run, "--out", tmp_path / "plain", "--precisions", "fp32")
    for image in find_images(tmp_path / "images"):
        write_png(image, (7000 + read_frame(image) * (400 / 255)).round().astype(np.uint16))
    cli(*run, "--out", tmp_path / "deep", "--scale", "7000:7400")
    (plain, _), (deep, int8, _) = (
        Results.read(tmp_path / name / "results.json").measurements for name in ("plain", "deep")
    )
    assert (deep.accuracy, deep.manifest.input.scale.high) == (plain.accuracy, 7400)
    assert min(deep.accuracy.map50, int8.accuracy.map50) > 0.5

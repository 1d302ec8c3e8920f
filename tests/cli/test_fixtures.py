"""Real checkpoints on real infrared data, against what Ultralytics found with their author's code."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import pytest

from pconv_edge import Detector
from pconv_edge.artifacts.manifest import read_manifest
from pconv_edge.benchmarks.results import Results
from tests.graphs import assert_clean_data_path, assert_no_stray_copies_in_tflite
from tests.support import BRIEF, FIXTURES, FORMATS, FP32, assert_same_detections, cli, detections, needs_fixtures

pytestmark = [needs_fixtures, pytest.mark.long]


@dataclass
class Run:
    name: str
    dataset: Path
    folder: Path
    map50: float
    map50_95: float


@pytest.fixture(
    scope="module",
    params=["yolo26n-masked", pytest.param("yolo26n-cascade", marks=pytest.mark.slow), "yolov8n-p2-padded"],
)
def run(request, tmp_path_factory):
    checkpoint = f"checkpoints/{request.param}.pt"
    [row] = [line for line in (FIXTURES / "README.md").read_text().splitlines() if line.startswith(f"| `{checkpoint}`")]
    *_, dataset, size, map50, map50_95 = (field.strip(" `") for field in row.strip("|").split("|"))
    folder = tmp_path_factory.mktemp(request.param)
    options = "--data", FIXTURES / dataset / "data.yaml", "--imgsz", size, "--out", folder
    # Between them, these cover both heads and the merged pairs.
    rewrites = ("--reparam", "always", "--head", "sparse") if "cascade" in checkpoint else ()
    cli("run", FIXTURES / checkpoint, *options, *rewrites, *FP32, *BRIEF)
    return Run(request.param, FIXTURES / dataset, folder, float(map50), float(map50_95))


@pytest.mark.parametrize("name", FORMATS)
def test_detections_are_the_expected_ones(run, name):
    detector = Detector.load(run.folder / "artifacts" / f"{name}-fp32")
    expected = json.loads((FIXTURES / "expected" / f"{run.name}.json").read_text())["detections"]
    assert len(expected) > 80
    for image, rows in expected.items():
        frame = cv2.imread(str(run.dataset / "images" / "val" / image))
        assert_same_detections(detector(frame), detections(*rows), conf=0.25)


def test_map_is_the_published_one(run):
    measurements = Results.read(run.folder / "results.json").measurements
    assert [measurement.status for measurement in measurements] == ["ok"] * 4
    for measurement in measurements:
        assert (measurement.accuracy.map50, measurement.accuracy.map50_95) == pytest.approx(
            (run.map50, run.map50_95), abs=0.005
        )
    assert "**Ship " in (run.folder / "report.md").read_text()


def test_nothing_that_accelerators_refuse_is_left(run):
    assert_clean_data_path(run.folder / "artifacts")
    if "cascade" not in run.name:  # a merged pair slices its border strips
        assert_no_stray_copies_in_tflite(run.folder / "artifacts")


@pytest.mark.parametrize("name", FORMATS)
def test_the_rewrites_for_each_family_fire(run, name):
    expected = {
        "yolo26n-masked": {"crop_kernels": 4, "split_crosses": 2, "detach_boxes": 0},
        "yolo26n-cascade": {"merge_pairs": 2, "detach_boxes": 3},
        "yolov8n-p2-padded": {"join_blades": 2, "detach_boxes": 4},
    }[run.name]
    passes = read_manifest(run.folder / "artifacts" / f"{name}-fp32").passes
    assert {record.name: record.rewrites for record in passes if record.name in expected} == expected

"""What commit 88ab8cc stored still opens whole. README.md beside this file says how it was made."""

import json

import cv2
import pytest

from pconv_edge import Detector, PconvEdgeError
from pconv_edge.benchmarks.results import Results
from pconv_edge.decisions.gate.comparison import Comparison
from pconv_edge.reports.render.markdown import comparison_as_markdown
from tests.support import BRIEF, FORMATS, RELEASED, assert_same_detections, cli, detections

ARTIFACTS = [f"{name}-{precision}" for name in FORMATS for precision in ("fp32", "int8")]


def is_within(stored, loaded):
    if isinstance(stored, dict):
        return all(name in loaded and is_within(value, loaded[name]) for name, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(loaded) and all(map(is_within, stored, loaded))
    return stored == loaded


@pytest.mark.parametrize("name", ARTIFACTS)
def test_each_artifact_gives_the_same_detections(name):
    detector = Detector.load(RELEASED / "out" / "artifacts" / name)
    lines = list(map(json.loads, (RELEASED / "detections" / f"{name}.jsonl").read_text().splitlines()))
    assert sum(len(line["detections"]) for line in lines) > 40
    # Another CPU's integer kernels round differently.
    limits = {"pixels": 0.5, "score": 0.05} if name.endswith("int8") else {"pixels": 0.01, "score": 2e-4}
    for line in lines:
        expected = detections(*([*one["box"], one["score"], one["class"]] for one in line["detections"]))
        frame = cv2.imread(str(RELEASED / line["source"]), cv2.IMREAD_UNCHANGED)
        assert_same_detections(detector(frame), expected, 0.25, **limits)


@pytest.mark.parametrize(("kind", "name"), [(Results, "out/results.json"), (Comparison, "gate/compare.json")])
def test_every_stored_value_is_read(kind, name):
    assert is_within(
        json.loads((RELEASED / name).read_bytes()), json.loads(kind.read(RELEASED / name).model_dump_json())
    )


def test_the_results_give_the_same_recommendation_and_their_pictures(released):
    assert "Ship tflite-fp32 on workstation" in cli("report", "out", "--out", "out", cwd=released).stdout
    page = (released / "out" / "report.html").read_text()
    assert min(page.count("data:image/png"), page.count("data:image/jpeg")) > 0
    assert comparison_as_markdown(Comparison.read(released / "gate" / "compare.json")).startswith("## pconv-edge FAIL")


@pytest.mark.long
def test_the_folder_is_measured_and_compared_again(released):
    old = (released / "out" / "results.json").rename(released / "baseline.json")
    cli("bench", "out", "--data", "data/scenes.yaml", "--threads", "1", *BRIEF, cwd=released)
    for before, after in zip(
        Results.read(old).measurements, Results.read(released / "out/results.json").measurements, strict=True
    ):
        if not (after.is_reference and after.status == "skipped"):  # it needs the torch that saved it
            assert after.accuracy.map50 == pytest.approx(before.accuracy.map50, abs=0.02)
    cli("compare", old, "out/results.json", "--only", "accuracy,size", cwd=released)
    cli("compare", old, old, "--out", "gate", cwd=released)
    cli("compare", RELEASED / "out", "out", cwd=released)


def test_an_edited_stride_is_caught_without_a_checksum(released):
    folder = released / "out" / "artifacts" / "onnx-fp32"
    (folder / "manifest.json").write_text((folder / "manifest.json").read_text().replace('"stride": 8', '"stride": 16'))
    with pytest.raises(PconvEdgeError, match=r"stride\D+16\b"):
        Detector.load(folder)(cv2.imread(str(released / "data/images/test/scene-0000.png")))

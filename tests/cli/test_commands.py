import errno
import json
import os
import re
from pathlib import Path

import cv2
import pytest

from pconv_edge.api.parsing import parse_sizes
from pconv_edge.api.requests import export_requests
from pconv_edge.api.running import folder_names
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import read_frame
from pconv_edge.decisions.evidence import missing_to_ship
from pconv_edge.errors import InputError
from pconv_edge.export.passes.options import HeadChoice
from pconv_edge.export.targets import targets
from pconv_edge.models import DEMO_CHECKPOINT
from tests.cli.output import names, shows_caveat
from tests.support import BRIEF, cli, spot_frame


def the_error(*arguments, **options):
    """The one message that a refused command prints."""
    done = cli(*arguments, expect=2, **options)
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("…")]
    assert done.stdout == ""
    return line


def test_a_missing_checkpoint(tmp_path):
    assert "nowhere.pt" in the_error("run", "nowhere.pt", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_truncated_checkpoint(tmp_path):
    (tmp_path / "cut.pt").write_bytes(DEMO_CHECKPOINT.read_bytes()[:100_000])
    assert names(the_error("run", tmp_path / "cut.pt", "--out", tmp_path / "out"), "cut.pt", "100,000")


def test_a_wrong_dataset_path(tmp_path):
    assert names(the_error("run", DEMO_CHECKPOINT, "--data", "no.yaml", "--out", tmp_path), "no.yaml", "--data")


def test_a_missing_engine(spot_artifact, spot_dataset, tmp_path):
    remedy = 'pip install "onnxruntime'
    hidden = {"hide": ["onnxruntime"]}
    assert remedy in the_error("predict", spot_artifact, spot_dataset.parent / "images", **hidden)
    assert remedy in the_error("export", DEMO_CHECKPOINT, "--formats", "onnx", "--out", tmp_path, **hidden)
    assert remedy in cli("bench", spot_artifact.parents[1], expect=2, **hidden).stderr


def test_an_unknown_format_or_an_unwritable_folder(tmp_path):
    assert "onnx,openvino,tflite" in the_error("export", DEMO_CHECKPOINT, "--formats", "coreml", "--out", tmp_path)
    (tmp_path / "file").touch()
    message = the_error("export", DEMO_CHECKPOINT, "--out", tmp_path / "file" / "out")
    assert names(message, tmp_path / "file", os.strerror(errno.ENOTDIR))


@pytest.mark.parametrize(
    ("options", "facts"),
    [
        (["--precisions", "int8"], ["INT8", "--calib"]),
        (["--calib", "nowhere"], ["nowhere", "--calib"]),
        (["--precisions", "int8-full", "--formats", "onnx"], ["tflite", "int8-full", "--formats"]),
        (["--target", "ethos-u65"], ["INT8", "--calib"]),
        (["--target", "jetson"], ["jetson-jp5", "jetson-jp6"]),
        (["--max-drop", "1"], ["--max-drop", "0.01"]),
        (["--max-drop", "nan"], ["--max-drop", "0.01", "nan"]),
    ],
)
def test_precisions_that_cannot_be_made_are_refused_at_once(tmp_path, options, facts):
    assert names(the_error("export", DEMO_CHECKPOINT, "--out", tmp_path / "out", *options), *facts)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ("320", [(320, 320)]),
        ("512 × 640", [(512, 640)]),
        ("256, 320,512x640,320x320", [(256, 256), (320, 320), (512, 640)]),
        ((512, 640), [(512, 640)]),
        (["256", "320"], [(256, 256), (320, 320)]),
        ([320, (512, 640)], [(320, 320), (512, 640)]),
    ],
)
def test_sizes(given, sizes):
    assert parse_sizes(given) == sizes


@pytest.mark.parametrize("text", ["", "0", "-32", "512x", "1x2x3", "99999", "320,,512", []])
def test_bad_sizes(text):
    with pytest.raises(InputError, match="--imgsz"):
        parse_sizes(text)


def test_checkpoints_of_the_same_name_get_folders_of_their_own():
    paths = ["runs/pconv/weights/best.pt", "runs/plain/weights/best.pt", "other.pt"]
    assert folder_names([Path(path) for path in paths]) == ["pconv-best", "plain-best", "other"]
    with pytest.raises(InputError):
        folder_names([Path("a.pt"), Path("./a.pt")])


def test_bench_without_data_says_that_accuracy_was_not_measured(spot_artifact, tmp_path):
    done = cli("bench", spot_artifact, *BRIEF, "--out", tmp_path / "mine.json", env={"PYTHONIOENCODING": "ascii"})
    results = Results.read(tmp_path / "mine.json")
    missing = missing_to_ship(results, results.measurements[0])
    assert (results.frames.dataset, "--data" in missing, missing in done.stdout) == (None, True, True)
    assert json.loads((tmp_path / "mine.json").read_text())["cells"][0]["accuracy"] is None
    cli("report", tmp_path / "mine.json", "--out", tmp_path / "page")
    assert shows_caveat((tmp_path / "page" / "report.html").read_text(), results, missing)
    message = the_error("report", spot_artifact / "manifest.json", "--out", tmp_path)
    assert names(message, spot_artifact / "manifest.json", "results.json", "pconv-edge bench")


def test_predict_prints_json_lines_and_draws(spot_artifact, spot_dataset, tmp_path):
    done = cli("predict", spot_artifact, spot_dataset.parent / "images", "--draw", tmp_path / "drawn")
    alarm, found, missed = map(json.loads, done.stdout.splitlines())
    assert alarm["source"].endswith("alarm.png")
    assert found["detections"] == [{"box": [8, 8, 16, 16], "score": 1, "class": 0, "name": "spot"}]
    assert missed["detections"] == []
    assert read_frame(tmp_path / "drawn" / "found.png.boxes.png")[12, 5].any()
    assert not read_frame(tmp_path / "drawn" / "missed.png.boxes.png").any()


def test_predict_reads_video(spot_artifact, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 64), isColor=False)
    for column in range(3):
        video.write(cv2.dilate(spot_frame((2, column)), None))
    video.release()
    lines = map(json.loads, cli("predict", spot_artifact, tmp_path / "clip.avi").stdout.splitlines())
    assert [(line["frame"], line["detections"][0]["box"][0]) for line in lines] == [(0, 0), (1, 8), (2, 16)]


@pytest.mark.long
def test_doctor_says_what_runs_and_how_to_add_the_rest():
    text = cli("doctor", hide=["openvino"]).stdout
    assert re.search(r"yes +run onnx +onnxruntime \d", text)
    assert re.search(r"yes +export tflite", text)
    assert re.search(r'no +run openvino .*pip install .*"openvino>=', text)


@pytest.mark.long
def test_inspect_shows_masks_passes_and_cost():
    text = cli("inspect", DEMO_CHECKPOINT).stdout
    assert re.search(r"\b3\b.*pconv_edge\.models\.layers\.PConv\b.*\bPConv\b", text)
    assert re.search(r"5×5\D+5\D+3×3", text)  # the kernel, its live taps, and the box around them
    assert "· ■ ■ ■ ·" in text
    assert re.search(r"fold_masks +4", text)
    # A 5×5 from 1 to 8 channels on 128×128 grid cells; cropped and with its columns paired, 3×2 on 2 channels.
    assert re.search(r"layer 0 +224 +104 +6\.6 +3\.1", text)


@pytest.mark.parametrize("name", targets())
def test_every_preset_makes_all_that_it_names_and_only_cpus_get_a_sparse_head(name):
    request = export_requests(DEMO_CHECKPOINT, {"target": name}, "")[0]
    formats, precisions = zip(*request.pairs(), strict=True)
    assert ({one.name for one in formats}, set(precisions)) == (
        set(targets()[name].formats),
        set(targets()[name].precisions),
    )
    heads = {request.pass_options_for(spec).head for spec in request.artifacts((64, 64))}
    assert heads == {HeadChoice.auto if name in ("raspberry-pi", "x86") else HeadChoice.dense}


def test_an_option_comes_before_its_preset():
    request = export_requests(DEMO_CHECKPOINT, {"formats": "onnx", "precisions": "fp32", "target": "jetson-jp6"}, "")[0]
    assert [spec.name for spec in request.artifacts((64, 64))] == ["onnx-fp32"]

import json
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pconv_edge import Detector
from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.benchmarks.results import Results
from pconv_edge.data.frames import find_images, read_frame, write_png
from pconv_edge.data.scale import Scale
from pconv_edge.data.video import read_video
from pconv_edge.models import DEMO_CHECKPOINT
from pconv_edge.runtimes.preprocess import Letterbox
from tests.data.refusal import refused
from tests.support import BRIEF, cli, spot_frame, write_spot_artifact

KINDS = [(mode, "PNG") for mode in ("L", "LA", "RGB", "RGBA", "P")] + [("L", "JPG"), ("RGB", "JPEG")]
KINDS += [(mode, ending) for mode in ("L", "RGB", "RGBA", "P") for ending in ("BMP", "TIF")]


@pytest.mark.parametrize(("mode", "ending"), KINDS)
@pytest.mark.parametrize("colour", ["gray", "BGR"])
def test_every_kind_of_image_gives_the_same_input(tmp_path, mode, ending, colour):
    gray = np.add.outer(np.arange(40), np.arange(0, 200, 4)).astype(np.uint8)
    (tmp_path / "红外 帧").mkdir()
    Image.fromarray(gray).convert(mode).save(tmp_path / "红外 帧" / f"第 1.{ending}", quality=100)
    ours, clean = (Letterbox(InputSpec(height=64, width=64, colour=colour)) for _ in range(2))
    ours.fill(read_frame(*find_images(tmp_path)))
    clean.fill(gray)
    assert np.abs(ours.tensor.astype(int) - clean.tensor).max() <= ending.startswith("JP")


def thermal(*cells):
    """Counts from 7000 to 7400: all in one or two steps of the high byte."""
    return (7000 + spot_frame(*cells) * (400 / 255)).round().astype(np.uint16)


def scaled_artifact(folder, scale):
    spec = InputSpec(height=64, width=64, colour="gray", scale=Scale.parse(scale))
    return write_spot_artifact(folder, input=spec)


@given(st.integers(0, 60000), st.integers(1, 5000), st.sampled_from([np.uint16, np.int32, np.float32]))
def test_each_scale_is_the_linear_map_that_it_names(low, span, kind):
    frame = np.random.default_rng(0).integers(low, low + span + 1, (20, 30)).astype(kind)
    ends = {
        f"{low + 0.25 * span}:{low + span}": (low + 0.25 * span, low + span),
        "minmax": (frame.min(), frame.max()),
        "percentile": np.percentile(frame, [1, 99]),
        "Percentile:0.5:90": np.percentile(frame, [0.5, 90]),
    }
    for text, counts in ends.items():
        assert np.abs(Scale.parse(text).apply(frame) - np.interp(frame, counts, [0, 255])).max() <= 0.5001


@pytest.mark.parametrize("text", ["", "7000", "7400:7000", "1:inf", "nan:1", "percentile:1:101", "auto", "minmax:3"])
def test_a_bad_scale_is_refused(text):
    with refused("--scale", repr(text), "minmax", "percentile"):
        Scale.parse(text)


@pytest.mark.parametrize("ending", ["png", "tif", "pgm"])
def test_sixteen_bit_frames_are_refused_until_their_scale_is_stated(spot_artifact, tmp_path, ending):
    cv2.imwrite(str(frame := tmp_path / f"frames.{ending}"), thermal((2, 3)))
    error = cli("predict", spot_artifact, frame, expect=2).stderr
    assert [fact for fact in (str(frame), "uint16", "--scale") if fact not in error] == []
    scaled = scaled_artifact(tmp_path / "scaled", "7000:7400")
    [found] = json.loads(cli("predict", scaled, frame, "--draw", tmp_path / "drawn").stdout)["detections"]
    assert found["box"] == [24, 16, 32, 24]


def test_a_detector_for_files_scales_deep_frames_and_leaves_8_bit_ones(spot_artifact, tmp_path):
    with refused("uint16", "--scale"):
        Detector.load(spot_artifact)(thermal((2, 3)))
    detector = Detector.for_files(scaled_artifact(tmp_path / "scaled", "minmax"))
    assert [len(detector(frame)) for frame in (thermal((2, 3)), thermal(), spot_frame((2, 3)) // 2)] == [1, 0, 0]


def test_a_deep_dataset_is_refused_before_any_work_and_scored_once_scaled(spot_artifact, spot_dataset, tmp_path):
    write_png(spot_dataset.parent / "images" / "val" / "found.png", thermal((1, 1)))
    for command in ["export", DEMO_CHECKPOINT, "--out", tmp_path / "new"], ["bench", spot_artifact]:
        error = cli(*command, "--data", spot_dataset, expect=2).stderr
        assert [fact for fact in ("found.png", "--scale") if fact not in error] == []
    assert not (tmp_path / "new").exists()
    cli("bench", scaled_artifact(tmp_path / "scaled", "7000:7400"), "--data", spot_dataset, *BRIEF)
    assert Results.read(tmp_path / "scaled" / "results.json").measurements[0].accuracy.detection_probability == 0.5


def test_sixteen_bit_video_keeps_its_depth(tmp_path):
    deep = [cv2.VIDEOWRITER_PROP_DEPTH, cv2.CV_16U, cv2.VIDEOWRITER_PROP_IS_COLOR, 0]
    video = cv2.VideoWriter(
        str(tmp_path / "clip.mkv"), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"FFV1"), 10, (64, 64), deep
    )
    video.write(thermal((2, 3)))
    video.release()
    [frame] = read_video(tmp_path / "clip.mkv")
    assert np.array_equal(frame, thermal((2, 3)))


@pytest.mark.parametrize("side", [8193, 60_000])
def test_an_image_past_the_limit_is_refused_by_its_header(tmp_path, side):
    content = bytearray(cv2.imencode(".png", spot_frame())[1])
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    with refused(tmp_path / "huge.png", "8192×8192"):
        read_frame(tmp_path / "huge.png")


@pytest.mark.parametrize("ending", [".png", ".jpg", ".tif", ".bmp"])
@pytest.mark.parametrize("kept", [0, 20, 200])
def test_a_broken_image_is_named(tmp_path, ending, kept):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    (tmp_path / f"cut{ending}").write_bytes(cv2.imencode(ending, noise)[1][:kept])
    with refused(tmp_path / f"cut{ending}", without=["8192×8192"]):
        read_frame(tmp_path / f"cut{ending}")

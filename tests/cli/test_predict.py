import json

import cv2
import numpy as np
import pytest
from PIL import Image

from pconv_edge import PconvEdgeError, api
from pconv_edge.data.video import read_video, stated_fps
from tests.cli.output import names
from tests.support import cli, spot_frame


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_every_page_and_image_is_read_and_other_files_are_counted(spot_artifact, tmp_path):
    (folder := tmp_path / "frames").mkdir()
    first, *others = (Image.fromarray(spot_frame((2, column))) for column in range(3))
    first.save(folder / "a.tif", save_all=True, append_images=others)
    for name in "b.jfif", "c.ppm", "d.jp2":
        first.save(folder / name, quality=100)
    for name in "e.mp4", "f.raw", "g.raw":
        (folder / name).touch()
    done = cli("predict", spot_artifact, folder)
    found = [(line["frame"], line["detections"][0]["box"][0]) for line in lines_of(done)]
    assert found == [(0, 0), (1, 8), (2, 16), (0, 0), (0, 0), (0, 0)]
    assert done.stderr.count("2 .raw, 1 .mp4") == 1


def test_a_cut_video_gives_its_frames_and_then_fails(spot_artifact, tmp_path):
    path = tmp_path / "clip.avi"
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 64), isColor=False)
    for _ in range(100):
        video.write(spot_frame((2, 3)))
    video.release()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    done = cli("predict", spot_artifact, path, expect=2)
    assert 0 < len(lines_of(done)) < 100
    assert names(done.stderr, path, len(lines_of(done)))


def test_shrinking_is_said_once_and_tiles_keep_the_targets(spot_artifact, tmp_path):
    for name in "ab":
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.tile(spot_frame((2, 3)), (4, 4)))
    done = cli("predict", spot_artifact, tmp_path / "a.png", tmp_path / "b.png")
    assert (done.stderr.count("4.0 times"), done.stderr.count("--tile")) == (1, 1)
    done = cli("predict", spot_artifact, tmp_path / "a.png", "--tile")
    assert (len(lines_of(done)[0]["detections"]), done.stderr) == (16, "")


def test_a_drawn_video_has_every_frame_and_replaces_only_its_own_kind(spot_artifact, tmp_path):
    clip, out = tmp_path / "clip.mp4", tmp_path / "out.mp4"
    video = cv2.VideoWriter(str(clip), cv2.VideoWriter.fourcc(*"mp4v"), 12, (64, 64), isColor=False)
    for _ in range(20):
        video.write(cv2.dilate(spot_frame((2, 3)), None))
    video.release()
    cv2.imwrite(str(tmp_path / "odd.png"), np.zeros((31, 45), np.uint8))
    for _ in range(2):
        assert len(list(api.predict(spot_artifact, [clip, tmp_path / "odd.png"], draw=out))) == 21
    frames = list(read_video(out))
    assert (len(frames), stated_fps(out)) == (21, 12)
    assert [np.ptp(frame.astype(int), axis=2).max() > 100 for frame in frames] == [True] * 20 + [
        False
    ]  # a box's colour

    before = clip.read_bytes(), out.read_bytes()
    for source, drawn in (out, clip), (out, out), (clip, tmp_path / "out.avi"):
        with pytest.raises(PconvEdgeError, match="--draw"):
            list(api.predict(spot_artifact, source, draw=drawn))
    assert (clip.read_bytes(), out.read_bytes()) == before
    assert not list(tmp_path.glob(".*"))

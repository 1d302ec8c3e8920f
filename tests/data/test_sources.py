import re

import cv2
import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from pconv_edge.data import frames
from pconv_edge.data.dataset import load_dataset
from pconv_edge.data.streams.files import frames_of
from tests.data.refusal import refused

VIDEOS = [("avi", "MJPG"), ("mp4", "mp4v"), ("mkv", "FFV1"), ("wmv", "WMV2")]


def write_pages(path, levels, kind=np.uint8):
    first, *others = (Image.fromarray(np.full((32, 32), level, kind)) for level in levels)
    first.save(path, save_all=True, append_images=others, lossless=True)
    return path


def write_video(path, codec):
    video, random = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, (64, 64)), np.random.default_rng(0)
    for _ in range(40):
        video.write(random.integers(0, 256, (64, 64, 3), np.uint8))
    video.release()
    return path


def read_until_error(path):
    """How many frames were read, and the numbers that the error states."""
    read = []
    with refused(path) as caught:
        read.extend(number for number, _ in frames_of(path))
    return len(read), [int(number) for number in re.findall(r"\b\d+\b", str(caught.value).replace(str(path), ""))]


@pytest.mark.parametrize("ending", ["tif", "gif", "png", "webp", "mpo"])
def test_every_page_is_read_and_a_dataset_refuses_the_file(tmp_path, ending):
    path = write_pages(tmp_path / f"pages.{ending}", [10, 100, 200])
    assert [(number, frame.max()) for number, frame in frames_of(path)] == [(0, 10), (1, 100), (2, 200)]
    with refused(path, "`predict`"):
        load_dataset(tmp_path)


def test_pages_keep_their_depth_and_order_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "PIXELS_AT_A_TIME", 3 * 32 * 32)
    path = write_pages(tmp_path / "deep.tif", range(7000, 7010), np.uint16)
    assert [frame.max() for _, frame in frames_of(path)] == list(range(7000, 7010))


@pytest.mark.parametrize("sides", [(8, 32), (32, 8)])
def test_a_tiffs_thumbnail_is_not_a_page(tmp_path, sides):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "frame.tif", new=True) as file:
        for side in sides:
            Image.new("L", (side, side)).save(file, "TIFF", tiffinfo={254: int(side == 8)})
            file.newFrame()
    assert [(number, frame.shape) for number, frame in frames_of(tmp_path / "frame.tif")] == [(None, (32, 32))]


def test_a_cameras_preview_is_not_a_page(tmp_path):
    Image.new("L", (32, 32)).save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[Image.new("L", (8, 8))])
    assert [(number, frame.shape) for number, frame in frames_of(tmp_path / "a.jpg")] == [(None, (32, 32))]


def test_a_cut_tiff_gives_its_pages_and_then_an_error(tmp_path):
    path = write_pages(tmp_path / "cut.tif", range(10))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert read_until_error(path) == (5, [6])  # it names the first damaged page


@pytest.mark.parametrize(("ending", "codec"), VIDEOS)
def test_a_whole_video_is_read_and_a_cut_one_ends_in_an_error(tmp_path, ending, codec):
    path = write_video(tmp_path / f"clip.{ending}", codec)
    assert len(list(frames_of(path))) == 40
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    count, stated = read_until_error(path)
    if ending == "mp4":  # its index is at its end
        assert (count, stated) == (0, [])
    else:
        assert 0 < count < 40
        assert stated == [count]


@pytest.mark.parametrize(("ending", "codec"), VIDEOS[:3])
def test_a_video_with_a_hole_ends_in_an_error(tmp_path, ending, codec):
    path = write_video(tmp_path / f"clip.{ending}", codec)
    content = path.read_bytes()
    fifth = len(content) // 5
    path.write_bytes(content[: 2 * fifth] + bytes(fifth) + content[3 * fifth :])
    count, stated = read_until_error(path)
    assert 0 < count < 40
    assert stated == [count]


def test_a_stated_length_that_is_too_long_is_no_damage(tmp_path):
    """A variable frame rate and a longer sound track look like this."""
    path = write_video(tmp_path / "clip.mkv", "FFV1")
    stated, longer = (b"\x44\x89\x88" + np.array(ms, ">f8").tobytes() for ms in (1600, 9000))
    assert stated in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(stated, longer))
    assert len(list(frames_of(path))) == 40

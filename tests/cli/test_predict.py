import json

import cv2
from PIL import Image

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

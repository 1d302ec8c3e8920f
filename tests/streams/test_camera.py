"""With a fake of OpenCV's V4L2 capture, since no camera can be had here."""

from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest

from pconv_edge import PconvEdgeError, api
from tests.support import spot_frame


def plug_in(monkeypatch, formats, as_bytes=False):
    """Like OpenCV, it starts in its first format, ignores one that it lacks, and converts unless told not to."""

    class Capture:
        def __init__(self, address, backend):
            self.codes = [cv2.VideoWriter.fourcc(*name) for name in formats]
            self.properties = {cv2.CAP_PROP_FOURCC: self.codes[0], cv2.CAP_PROP_CONVERT_RGB: 1}
            self.frames_left = 3  # and then it is unplugged

        def set(self, name, value):
            if name == cv2.CAP_PROP_CONVERT_RGB or (name == cv2.CAP_PROP_FOURCC and value in self.codes):
                self.properties[name] = value

        def get(self, name):
            return self.properties.get(name, 64)

        def isOpened(self):
            return True

        def release(self):
            pass

        def read(self):
            self.frames_left -= 1
            frame = spot_frame((1, 2))
            if self.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"Y16 "):
                frame = frame.astype(np.uint16) + 7000
                if not self.get(cv2.CAP_PROP_CONVERT_RGB):
                    return self.frames_left >= 0, frame.view(np.uint8).reshape(1, -1) if as_bytes else frame
                frame = (frame >> 8).astype(np.uint8)
            return self.frames_left >= 0, cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)

    monkeypatch.setattr(cv2, "VideoCapture", Capture)


@pytest.mark.parametrize(
    ("source", "as_bytes", "scale", "dtype"),
    [(0, False, "7000:7255", np.uint16), ("/dev/video77", True, "minmax", np.uint16), ("1", False, None, np.uint8)],
)
def test_a_scale_asks_for_counts_and_a_lost_camera_is_opened_again(
    monkeypatch, spot_artifact, source, as_bytes, scale, dtype
):
    plug_in(monkeypatch, ["YU12", "Y16 "], as_bytes)
    with closing(api.predict(spot_artifact, source, scale=scale)) as predictions:
        *_, last = islice(predictions, 4)
    assert (last.image.dtype, last.detections.boxes.tolist()) == (dtype, [[16, 8, 24, 16]])


def test_counts_are_never_cut_to_their_high_byte_and_a_size_is_never_replaced(monkeypatch, spot_artifact):
    plug_in(monkeypatch, ["Y16 "])
    with pytest.raises(PconvEdgeError, match="--scale"):
        next(api.predict(spot_artifact, 0))
    with pytest.raises(PconvEdgeError, match="64x64"):
        next(api.predict(spot_artifact, 0, frame_size=(512, 640)))


def test_a_folder_with_a_cameras_number_is_a_folder(monkeypatch, spot_artifact, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "0").mkdir()
    cv2.imwrite("0/a.png", spot_frame())
    assert [one.source for one in api.predict(spot_artifact, "0")] == ["0/a.png"]


@pytest.mark.skipif(cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER), reason="this OpenCV has GStreamer")
def test_a_pipeline_without_gstreamer_says_so(spot_artifact):
    with pytest.raises(PconvEdgeError, match="no GStreamer"):
        next(api.predict(spot_artifact, "videotestsrc ! appsink"))

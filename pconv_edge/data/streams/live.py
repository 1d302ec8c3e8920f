"""Cameras, URLs and GStreamer pipelines, read through OpenCV and opened again whenever they are lost."""

import os
import sys
import threading
from abc import abstractmethod
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field

import cv2
import numpy as np

from pconv_edge.data.frames import Frame
from pconv_edge.data.streams import Capture, Stream, describe_source
from pconv_edge.data.video import prepare_video
from pconv_edge.errors import InputError

# FFmpeg's messages quote an address with its password. OpenCV reads this once, when it first opens any video.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"

TRYING_AGAIN = "Trying again until it is back."
SILENCE_MS = 10_000  # after which a URL counts as lost
FIRST_RETRY_S, SLOWEST_RETRY_S = 0.25, 2.0
WHOLE = 0.95  # of a recording's stated frames, which may be only an estimate
Y16 = cv2.VideoWriter.fourcc(*"Y16 ")
IN_TWO_BYTES = {cv2.VideoWriter.fourcc(*f"Y{bits} ") for bits in (10, 12, 14, 16)}


@dataclass
class Group:
    """The live sources of one run."""

    note: Callable[[str], None]
    hopeful: set[str] = field(default_factory=set)  # those that have given a frame, or are at their first try


class LiveSource(Stream):
    is_live = True
    remedy: str  # for when it gives no first frame

    def __init__(self, address: str, name: str, group: Group) -> None:
        self._address, self._name, self._group = address, name, group
        self._title, self._stated_frames = describe_source(name), 0
        group.hopeful.add(name)

    def captures(self, stop: threading.Event) -> Generator[Capture, None, None]:
        _silence_opencv()
        note, number, wait_s, is_lost = self._group.note, 0, FIRST_RETRY_S, False
        while True:
            first = number
            for frame in self._frames_until_lost():
                if is_lost:
                    note(f"{self._title} is back.")
                    self._group.hopeful.add(self._name)
                wait_s, is_lost = FIRST_RETRY_S, False
                yield Capture(frame, self._name, number)
                number += 1
            if number and self._stated_frames:
                return self._check_is_whole(number)
            if not is_lost and number - first != 1:  # a URL of a snapshot gives one frame each time
                note(f"{self._title} was lost. {TRYING_AGAIN}" if number else self._about_no_first_frame())
                is_lost = True
            if stop.wait(wait_s):
                return
            wait_s = min(2 * wait_s, SLOWEST_RETRY_S)

    def _about_no_first_frame(self) -> str:
        """It may be mistyped or only not up yet. That is an error unless another source works."""
        text = f"{self._title} gives no frames. {self.remedy}"
        self._group.hopeful.discard(self._name)
        if not self._group.hopeful:
            raise InputError(text)
        return f"{text} {TRYING_AGAIN}"

    def _check_is_whole(self, frames: int) -> None:
        text = f"{self._title} ended after {frames} of the {self._stated_frames} frames that it states."
        if frames < WHOLE * self._stated_frames:
            raise InputError(f"{text} It is cut short, or the connection broke. Copy it, and name the copy.")
        if frames < self._stated_frames:
            self._group.note(text)

    def _frames_until_lost(self) -> Generator[Frame, None, None]:
        with suppress(cv2.error):  # its text may hold the address
            video = self._open()
            try:
                self.fps = video.get(cv2.CAP_PROP_FPS)
                while (read := video.read())[0]:
                    yield self._as_frame(read[1], video)
            finally:
                video.release()

    def _check_for_an_end(self, video: cv2.VideoCapture) -> None:
        """A source that states its length is a recording: it waits for the detector, and is read once."""
        if (frames := int(video.get(cv2.CAP_PROP_FRAME_COUNT))) > 1:
            self._stated_frames, self.is_live = frames, False

    @abstractmethod
    def _open(self) -> cv2.VideoCapture: ...

    def _as_frame(self, read: Frame, video: cv2.VideoCapture) -> Frame:
        return read


class Url(LiveSource):
    remedy = (
        "Check the address, that the server is running, and the user name and password, in which / ? # must be "
        "written as %2F %3F %23. An MP4 file needs a server that lets it seek."
    )

    def _open(self) -> cv2.VideoCapture:
        # Without this, a camera that does not answer holds up the others' opening.
        os.environ["OPENCV_FFMPEG_IS_THREAD_SAFE"] = "1"
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, SILENCE_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, SILENCE_MS]
        # Each further thread of the decoder would hold one frame back.
        video = cv2.VideoCapture(self._address, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
        prepare_video(video, self._title)
        if self._address.lower().startswith(("http", "file")):
            self._check_for_an_end(video)
        return video


class Pipeline(LiveSource):
    remedy = "It must end in `! appsink`. To see its errors, run it with gst-launch-1.0, and fakesink in that place."

    def _open(self) -> cv2.VideoCapture:
        if not cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER):
            raise InputError(
                "This OpenCV has no GStreamer, as no build on PyPI has. Use the system's OpenCV, or end the pipeline "
                "in `! fdsink`, run it with gst-launch-1.0 -q, and pipe its frames into the source -."
            )
        video = cv2.VideoCapture(self._address, cv2.CAP_GSTREAMER)
        self._check_for_an_end(video)
        return video


class Camera(LiveSource):
    remedy = "Check that the camera is connected, that no other program uses it, and that you are in the group `video`."

    def __init__(self, address: str, name: str, group: Group, size: tuple[int, int] | None, wants_counts: bool) -> None:
        super().__init__(address, name, group)
        self._size, self._wants_counts = size, wants_counts
        self._gives_counts = False

    def _open(self) -> cv2.VideoCapture:
        backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
        video = cv2.VideoCapture(int(self._address) if self._address.isdecimal() else self._address, backend)
        if self._wants_counts:
            video.set(cv2.CAP_PROP_FOURCC, Y16)
        if self._size:
            video.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[1])
            video.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[0])
            if video.isOpened() and _size_of(video) != self._size:
                offered = "{}x{}".format(*_size_of(video))
                raise InputError(f"{self._title} does not offer that --frame-size. Its nearest is {offered}.")
        self._gives_counts = int(video.get(cv2.CAP_PROP_FOURCC)) in IN_TWO_BYTES
        if self._gives_counts:  # OpenCV would keep only the high byte
            video.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        return video

    def _as_frame(self, read: Frame, video: cv2.VideoCapture) -> Frame:
        """Newer versions of OpenCV give the driver's buffer as one row of bytes."""
        if not self._gives_counts:
            return read
        height, width = _size_of(video)
        counts = read.reshape(-1).view(np.uint16)
        return counts[: len(counts) // height * height].reshape(height, -1)[:, :width]


def _size_of(video: cv2.VideoCapture) -> tuple[int, int]:
    return int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)), int(video.get(cv2.CAP_PROP_FRAME_WIDTH))


def _silence_opencv() -> None:
    """Its messages too may quote the address, and would come with every retry."""
    set_level = getattr(cv2, "setLogLevel", None) or cv2.utils.logging.setLogLevel  # in OpenCV 4, and in 5
    set_level(0)

"""Read a video, and raise an error if frames are missing."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from pconv_edge.data.containers import ends_in_zeros, is_broken
from pconv_edge.data.frames import Frame
from pconv_edge.data.headers import MOST_PIXELS, too_large
from pconv_edge.errors import InputError

VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"}
DEEP_RGB = b"RGB0", b"BGR0", b"RBA@", b"BRA@"  # their last bytes are 48 and 64
MOST_RETRIES = 10_000


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()


def read_video(path: Path) -> Iterator[Frame]:
    """A truncated or damaged video yields its readable frames, and then raises."""
    video = cv2.VideoCapture(str(path.resolve()))
    try:
        prepare_video(video, path)
        count = 0
        has_frame, frame = video.read()
        while has_frame:
            yield frame
            count += 1
            has_frame, frame = video.read()
        if not count:
            raise InputError(
                f"{path} is not a readable video. If it is cut short, copy it again; "
                "otherwise convert it to MP4 or to a folder of images."
            )
        if _has_lost_frames(video, path, count):
            raise InputError(
                f"{path} is cut short or damaged: only {count} of its frames could be read. "
                "Copy it again, or save what is left of it as a new video."
            )
    finally:
        video.release()


def _has_lost_frames(video: cv2.VideoCapture, path: Path, count: int) -> bool:
    """The header's frame count is no proof: a variable frame rate, a longer audio track or an edit list inflates it."""
    missing = int(video.get(cv2.CAP_PROP_FRAME_COUNT)) - count
    # OpenCV reports an undecodable frame just like the end of the file, so try whether more frames follow.
    goes_on = any(video.grab() for _ in range(min(max(missing, 0) + 1, MOST_RETRIES)))
    return goes_on or is_broken(path) or (missing > 0 and ends_in_zeros(path))


def stated_fps(path: Path) -> float:
    return cv2.VideoCapture(str(path.resolve())).get(cv2.CAP_PROP_FPS)


def prepare_video(video: cv2.VideoCapture, path: Path | str) -> None:
    """Refuse huge frames, and stop OpenCV from reducing deep ones to 8 bits."""
    if video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT) > MOST_PIXELS:
        raise too_large(path)
    # FFmpeg's pixel format tag has the depth at one of its ends.
    tag = (int(video.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)) & 0xFFFFFFFF).to_bytes(4, "little")
    if tag == b"Y1\0\x10":
        video.set(cv2.CAP_PROP_CONVERT_RGB, 0)
    elif any(
        (one[:2] in (b"Y1", b"Y2", b"Y3", b"Y4", b"G3", b"G4") and 8 < one[3] <= 16) or one in DEEP_RGB
        for one in (tag, tag[::-1])
    ):
        raise InputError(
            f"{path} has over 8 bits a pixel, in a pixel format that OpenCV would reduce to 8 bits. "
            "Save its frames as 16-bit PNGs."
        )

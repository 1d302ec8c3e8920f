"""Frames on standard input, one after the other, with no header."""

import os
import stat
import threading
from collections.abc import Generator
from io import FileIO
from itertools import count

import cv2
import numpy as np

from pconv_edge.data.frames import Frame
from pconv_edge.data.streams import STANDARD_INPUT, Capture, Stream
from pconv_edge.errors import InputError
from pconv_edge.wording import plural

# Each format's type and channels, under the names that V4L2 and FFmpeg give it.
PIXEL_FORMATS = {
    "y16": ("<u2", 1),
    "gray16le": ("<u2", 1),
    "gray": ("u1", 1),
    "bgr24": ("u1", 3),
    "rgb24": ("u1", 3),
}
SMOOTHER = 0.6  # how much less neighbouring rows differ in the right shape than in the swapped one, at the least


class RawFrames(Stream):
    def __init__(self, size: tuple[int, int] | None, pixel_format: str | None) -> None:
        if size is None or pixel_format is None:
            raise InputError(
                "Raw frames on standard input have no header, so give their height, width and format, "
                "as in --frame-size 512x640 --pixel-format y16."
            )
        if os.isatty(0):
            raise InputError("Standard input is the terminal. Pipe the frames in, or redirect a file with <.")
        self._size, self._format = size, pixel_format
        self.is_live = not stat.S_ISREG(os.fstat(0).st_mode)

    def captures(self, stop: threading.Event) -> Generator[Capture, None, None]:
        dtype, channels = PIXEL_FORMATS[self._format]
        # Unbuffered, since Python cannot exit while a thread waits inside a buffered file.
        with FileIO(0, closefd=False) as source:
            for number in count():
                frame = np.empty(self._size if channels == 1 else (*self._size, channels), dtype)
                if (filled := _fill(frame, source)) < frame.nbytes:
                    return self._check_end(number, filled, frame.nbytes)
                if number == 0:
                    _check_not_two_bytes(frame)
                    _check_not_swapped(frame)
                frame = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR) if self._format == "rgb24" else frame
                yield Capture(frame, STANDARD_INPUT, number)

    def _check_end(self, frames: int, left_over: int, frame_bytes: int) -> None:
        if left_over:
            raise InputError(
                f"Standard input ended in the middle of a frame: after {plural(frames, 'frame')} of {frame_bytes} "
                f"bytes came {left_over} more. Check --frame-size and --pixel-format."
            )
        if not frames:
            raise InputError("Standard input ended before its first frame. Check the program that should write them.")


def _fill(frame: Frame, source: FileIO) -> int:
    buffer, filled = frame.data.cast("B"), 0
    while filled < len(buffer) and (count := source.readinto(buffer[filled:])):
        filled += count
    return filled


def _check_not_two_bytes(frame: Frame) -> None:
    """Counts that are read as 8-bit pixels give columns of low bytes and of high bytes in turn."""
    if frame.dtype != np.uint8 or frame.ndim != 2 or frame.shape[1] < 3:
        return
    beside, next_but_one = (cv2.absdiff(frame[:, step:], frame[:, :-step]).mean() for step in (1, 2))
    if 4 * next_but_one < beside:
        raise InputError("The frames on standard input have two bytes for each pixel. Give --pixel-format y16.")


def _check_not_swapped(frame: Frame) -> None:
    """Camera tools put the width first. Swapped, the frame has as many bytes, but is shredded and shows no target."""
    height, width = frame.shape[:2]
    if min(height, width) == 1:
        return
    as_given, swapped = (
        np.abs(np.diff(frame.reshape(rows, -1).astype(np.float32), axis=0)).mean() for rows in (height, width)
    )
    # Of a smooth sky, shorter rows differ less merely because they step less far down it.
    if swapped < SMOOTHER * min(height / width, 1) * as_given:
        raise InputError(
            f"The frames on standard input are {height} pixels wide and {width} high. "
            f"--frame-size has the height first, so give {width}x{height}."
        )

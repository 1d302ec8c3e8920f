"""--draw: each frame with its boxes, as PNG files or as videos."""

import mmap
import os
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from pconv_edge.artifacts.manifest import InputSpec
from pconv_edge.data.frames import Frame, write_png
from pconv_edge.data.streams import Stream
from pconv_edge.data.streams.files import Files
from pconv_edge.data.video import VIDEO_SUFFIXES
from pconv_edge.errors import InputError, PconvEdgeError
from pconv_edge.runtimes.preprocess import Letterbox
from pconv_edge.runtimes.scheduler import Answer

USUAL_FPS, HIGHEST_FPS = 30, 1000  # an RTSP stream that states none gives its clock's rate, 90,000
LONGEST_GAP_S = 2  # an outage does not slow the whole video down
MARK = b"\0\0\0\x18freepconv-edge video"  # an MP4 box that players skip; it tells our videos from the user's


class Recorder(Protocol):
    def add(self, answer: Answer, picture: Frame) -> None: ...


@contextmanager
def recording(path: Path, streams: Sequence[Stream]) -> Iterator[Recorder]:
    if re.match(r"\w{2,}:/", str(path)):
        raise InputError("--draw takes a folder or an .mp4 file, and not a URL.")
    if path.is_dir() or path.suffix.lower() not in VIDEO_SUFFIXES:
        yield _Pictures(path, streams)
        return
    if path.suffix.lower() != ".mp4":
        raise InputError(f"--draw writes videos only as MP4. Give {path.with_suffix('.mp4')}.")
    paths = [path.with_stem(f"{path.stem}-{index + 1}") for index in range(len(streams))] if streams[1:] else [path]
    read = {file.resolve() for stream in streams if isinstance(stream, Files) for file in stream.files}
    for one in paths:
        if one.exists() and (one.resolve() in read or not _is_ours(one)):
            raise InputError(
                f"--draw would replace {one}, which is a source or was not written by it. Give another name."
            )
    with ExitStack() as stack:
        yield _Videos(paths, streams, stack)


class _Pictures:
    def __init__(self, folder: Path, streams: Sequence[Stream]) -> None:
        self._folder, self._streams = folder, streams
        files = [file for stream in streams if isinstance(stream, Files) for file in stream.files]
        self._shared_folder = os.path.commonpath([file.resolve().parent for file in files]) if files else ""

    def add(self, answer: Answer, picture: Frame) -> None:
        name, number = f"stream-{answer.stream + 1}", answer.capture.number
        if isinstance(self._streams[answer.stream], Files):
            name = str(Path(answer.capture.source).resolve().relative_to(self._shared_folder))
        ending = ".boxes.png" if number is None else f".{number:06}.boxes.png"
        write_png(self._folder / f"{name}{ending}", picture)


class _Videos:
    """One for each stream, begun with its first frame, whose size it keeps."""

    def __init__(self, paths: Sequence[Path], streams: Sequence[Stream], stack: ExitStack) -> None:
        self._paths, self._streams, self._stack = paths, streams, stack
        self._videos: dict[int, _Video] = {}

    def add(self, answer: Answer, picture: Frame) -> None:
        if (index := answer.stream) not in self._videos:
            self._videos[index] = _Video(self._paths[index], self._streams[index], *picture.shape[:2])
            self._stack.callback(self._videos[index].finish)
        self._videos[index].add(picture, answer.capture.clock_s)


class _Video:
    def __init__(self, path: Path, stream: Stream, height: int, width: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._partial = path, path.absolute().with_name(f".{path.stem}.{os.getpid()}.partial.mp4")
        height, width = height + height % 2, width + width % 2  # as the codec needs
        self._letterbox = Letterbox(InputSpec(height=height, width=width, colour="BGR", padding=0))
        self._is_live = stream.is_live
        self._fps = fps = round(stream.fps, 2) if stream.fps and 1 <= stream.fps <= HIGHEST_FPS else USUAL_FPS
        # MPEG-4 part 2, since OpenCV's builds on PyPI cannot write H.264.
        self._writer = cv2.VideoWriter(str(self._partial), cv2.VideoWriter.fourcc(*"mp4v"), fps, (width, height))
        self._frames, self._seconds, self._latest_s = 0, 0.0, 0.0
        if not self._writer.isOpened():
            raise InputError(f"Cannot write a {height}×{width} video at {path}. Check the folder's permissions.")

    def add(self, picture: Frame, clock_s: float) -> None:
        self._seconds += min(clock_s - self._latest_s, LONGEST_GAP_S) if self._frames else 0
        self._latest_s = clock_s
        self._letterbox.fill(picture)
        self._writer.write(np.asarray(self._letterbox.tensor[0]))
        self._frames += 1

    def finish(self) -> None:
        """OpenCV reports no error in writing, so the file is read back."""
        self._writer.release()
        try:
            if cv2.VideoCapture(str(self._partial)).get(cv2.CAP_PROP_FRAME_COUNT) < self._frames:
                raise PconvEdgeError(f"{self._path} could not be written whole. Check the free disk space.")
            if self._is_live and self._seconds >= 1:  # it may state a wrong rate, and has dropped frames
                _change_speed(self._partial, (self._frames - 1) / self._seconds / self._fps)
            with self._partial.open("ab") as file:
                file.write(MARK)
            self._partial.replace(self._path)
        finally:
            self._partial.unlink(missing_ok=True)


def _change_speed(video: Path, factor: float) -> None:
    """An MP4 counts time in ticks. The headers of its movie and its track, at its end, say how many make a second."""
    with video.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        for header in b"mvhd", b"mdhd":
            start = content.find(header, content.rfind(b"moov"))
            place = start + (24 if content[start + 4] else 16)  # after two dates, whose size depends on its version
            struct.pack_into(">I", content, place, max(round(struct.unpack_from(">I", content, place)[0] * factor), 1))


def _is_ours(video: Path) -> bool:
    with video.open("rb") as file:
        file.seek(max(video.stat().st_size - len(MARK), 0))
        return file.read() in (MARK, b"")

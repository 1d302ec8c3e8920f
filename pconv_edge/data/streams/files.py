"""Images, folders and videos, one after the other."""

import threading
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from pconv_edge.data.frames import (
    Frame,
    count_by_ending,
    find_files,
    has_several_pages,
    is_image,
    read_frame,
    read_pages,
)
from pconv_edge.data.streams import Capture, Stream
from pconv_edge.data.video import is_video, read_video, stated_fps
from pconv_edge.errors import InputError
from pconv_edge.progress import Progress
from pconv_edge.sharing import without_passwords

MANY_IMAGES = 32  # from here on, a second engine gains more time than loading it takes


class Files(Stream):
    is_live = False

    def __init__(self, paths: Sequence[Path], progress: Progress) -> None:
        self.files, passed_over = _find(paths)
        self._progress = progress
        videos = list(filter(is_video, self.files))
        self.fps = stated_fps(videos[0]) if videos else None
        self.is_long = bool(videos) or len(self.files) >= MANY_IMAGES
        if passed_over:
            progress.note(
                f"Passing over files that are not images: {count_by_ending(passed_over)}. "
                "A video is read only if it is named itself."
            )

    def captures(self, stop: threading.Event) -> Generator[Capture, None, None]:
        for file in self._progress.track("Predicting", self.files):
            for number, frame in frames_of(file):
                yield Capture(frame, str(file), number)


def _find(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, with each folder expanded to its images; and the other files in those folders."""
    files, others = [], []
    for path in paths:
        if not path.exists():
            raise InputError(
                f"There is no image, folder or video at {without_passwords(str(path))}. Check the path. "
                "A URL starts with its scheme, as in rtsp://."
            )
        if not path.is_dir():
            files.append(path)
            continue
        inside = find_files(path)
        if not any(map(is_image, inside)):
            raise InputError(f"There are no images in {path}. Give a folder of frames, or the path of a video file.")
        files += filter(is_image, inside)
        others += [file for file in inside if not is_image(file)]
    named = {path.resolve() for path in paths}
    return files, [file for file in dict.fromkeys(others) if file.resolve() not in named]


def frames_of(file: Path) -> Iterator[tuple[int | None, Frame]]:
    """Each frame of a video or multi-page image, with its index. For a single image, the index is None."""
    if is_video(file):
        yield from enumerate(read_video(file))
    elif has_several_pages(file):
        yield from enumerate(read_pages(file))
    else:
        yield None, read_frame(file)

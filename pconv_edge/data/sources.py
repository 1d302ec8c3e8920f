"""Frames to predict on, from images, folders and videos."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pconv_edge.data.frames import Frame, find_files, has_several_pages, is_image, read_frame, read_pages
from pconv_edge.data.video import is_video, read_video
from pconv_edge.errors import InputError


def find_sources(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, with each folder expanded to its images; and the other files in those folders."""
    files, others = [], []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no image, folder or video at {path}. Check the path.")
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

"""Reading and writing frames."""

import base64
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pconv_edge.data.headers import MOST_PIXELS, Header, open_image, page_headers, unreadable
from pconv_edge.errors import InputError
from pconv_edge.storage import write_atomically

Frame = NDArray[Any]  # H×W gray, or H×W×3 in BGR order; uint8, or deeper as a thermal camera gives it

IMAGE_SUFFIXES = {
    *(".apng", ".avif", ".bmp", ".gif", ".png", ".ras", ".tif", ".tiff", ".webp"),
    *(".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"),
    *(".j2c", ".j2k", ".jp2", ".jpf", ".jpx"),
    *(".pbm", ".pfm", ".pgm", ".pnm", ".ppm"),
}
# ANYDEPTH stops OpenCV from dropping the low byte of a 16-bit frame, and its dim targets with it.
AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
PIXELS_AT_A_TIME = MOST_PIXELS // 8  # of a TIFF's pages


def find_files(folder: Path) -> list[Path]:
    """The files in and below a folder, without hidden ones such as macOS's ._ companions."""
    files, seen = [], set()
    for here, below, names in os.walk(folder, followlinks=True):
        is_new = (real := os.path.realpath(here)) not in seen  # a link may lead in a circle
        seen.add(real)
        below[:] = sorted(name for name in below if is_new and not name.startswith("."))
        files += [Path(here, name) for name in names if is_new and not name.startswith(".")]
    return sorted(files)


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def find_images(folder: Path) -> list[Path]:
    return list(filter(is_image, find_files(folder)))


def count_by_ending(files: Iterable[Path]) -> str:
    counts = Counter(file.suffix.lower() or "without an ending" for file in files)
    return ", ".join(f"{count} {ending}" for ending, count in counts.most_common())


def read_header(path: Path) -> Header:
    """Of a file that must hold one frame."""
    first, *others = islice(page_headers(path), 2)
    if others:
        raise InputError(
            f"{path} holds several frames, and only `predict` reads such a file. Save each frame as a file of its own."
        )
    return first


def read_frame(path: Path) -> Frame:
    header = read_header(path)
    if header.index:  # it comes after its thumbnail
        return next(_tiff_pages(path, [header]))
    try:
        frame = cv2.imdecode(np.fromfile(path, np.uint8), AS_STORED)
    except cv2.error:
        frame = None
    if frame is None:
        raise unreadable(path)
    return frame


def has_several_pages(path: Path) -> bool:
    """One that is damaged after its first page counts, so that this page can still be read."""
    pages = page_headers(path)
    next(pages)
    try:
        return next(pages, None) is not None
    except InputError:
        return True


def read_pages(path: Path) -> Iterator[Frame]:
    """Every page of a TIFF, or frame of an animation. A damaged file gives those before the damage, then an error."""
    headers, problem = [], None
    try:
        for header in page_headers(path):
            headers.append(header)
    except InputError as error:
        problem = error
    if headers:
        yield from (_tiff_pages if headers[0].is_tiff else _animation_frames)(path, headers)
    if problem:
        raise problem


def _tiff_pages(path: Path, headers: list[Header]) -> Iterator[Frame]:
    """In batches of neighbours, since OpenCV passes all the pages before the first that it is asked for."""
    batches: list[list[int]] = []
    most = PIXELS_AT_A_TIME // max(header.height * header.width for header in headers)
    for header in headers:
        if not batches or len(batches[-1]) >= most or batches[-1][-1] + 1 != header.index:
            batches.append([])
        batches[-1].append(header.index)
    for batch in batches:
        try:
            pages = cv2.imreadmulti(str(path), batch[0], len(batch), flags=AS_STORED)[1]
        except cv2.error:
            pages = ()
        yield from pages
        if len(pages) < len(batch):
            raise unreadable(path, batch[len(pages)])


def _animation_frames(path: Path, headers: list[Header]) -> Iterator[Frame]:
    """By Pillow, which unlike OpenCV holds one frame at a time."""
    with open_image(path) as image:
        if image.mode in ("RGB", "RGBA") and any(";16" in str(tile[3]) for tile in image.tile):
            raise InputError(f"{path} is a 16-bit colour animation, which cannot be read whole. Save it as PNGs.")
        for header in headers:
            try:
                image.seek(header.index)
                frame = np.array(image if header.is_deep or image.mode == "L" else image.convert("RGB"))
            except Exception:  # each of its readers has types of its own
                raise unreadable(path, header.index) from None
            yield frame if frame.ndim == 2 else cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)


def write_png(path: Path, frame: Frame) -> None:
    write_atomically(path, cv2.imencode(".png", frame)[1].tobytes())


def as_gray(frame: Frame) -> Frame:
    return frame if frame.ndim == 2 else cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def to_base64(picture: Frame, ending: str = ".png") -> str:
    """For a picture that travels inside JSON or HTML."""
    return base64.b64encode(cv2.imencode(ending, picture)[1].tobytes()).decode()


def from_base64(text: str) -> Frame:
    try:
        picture = cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_GRAYSCALE)
    except (ValueError, cv2.error):
        picture = None
    if picture is None:
        raise InputError("A picture in a results file is damaged. Run `pconv-edge bench` again.")
    return picture

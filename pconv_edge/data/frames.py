"""Reading and writing frames."""

import base64
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pconv_edge.data.headers import MOST_PIXELS, Header, open_image, page_headers, unreadable
from pconv_edge.errors import InputError
from pconv_edge.storage import write_atomically

Frame = NDArray[Any]  # H×W gray, or H×W×3 in BGR order; uint8, or a wider type for raw thermal frames

IMAGE_SUFFIXES = {
    *(".apng", ".avif", ".bmp", ".gif", ".png", ".ras", ".tif", ".tiff", ".webp"),
    *(".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"),
    *(".j2c", ".j2k", ".jp2", ".jpf", ".jpx"),
    *(".pbm", ".pfm", ".pgm", ".pnm", ".ppm"),
}
# ANYDEPTH stops OpenCV from dropping the low byte of a 16-bit frame, and its dim targets with it.
AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"
NOTABLE_SHRINKING = 1.2  # frames that are shrunk by less keep their targets
PIXELS_AT_A_TIME = MOST_PIXELS // 8  # how much of a multi-page TIFF is decoded in one batch


def find_files(folder: Path) -> list[Path]:
    """The files in and below a folder, without hidden ones such as macOS's ._ metadata files."""
    files, seen = [], set()
    for here, below, names in os.walk(folder, followlinks=True):
        is_new = (real := os.path.realpath(here)) not in seen  # symlinks may form a loop
        seen.add(real)
        below[:] = sorted(name for name in below if is_new and not name.startswith("."))
        files += [Path(here, name) for name in names if is_new and not name.startswith(".")]
    return sorted(files)


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def find_images(folder: Path) -> list[Path]:
    return list(filter(is_image, find_files(folder)))


def count_by_ending(files: Iterable[Path]) -> str:
    counts = Counter(file.suffix.lower() or "without an extension" for file in files)
    return ", ".join(f"{count} {ending}" for ending, count in counts.most_common())


def read_header(path: Path) -> Header:
    """The header of a single-frame image, with the size that `read_frame` gives. A multi-page file is an error."""
    header = _stored_header(path)
    if header.may_be_turned:
        height, width = read_frame(path).shape[:2]
        return replace(header, height=height, width=width)
    return header


def _stored_header(path: Path) -> Header:
    first, *others = islice(page_headers(path), 2)
    if others:
        raise InputError(
            f"{path} holds several frames, and only `predict` reads such a file. Save each frame as a file of its own."
        )
    return first


def read_frame(path: Path) -> Frame:
    header = _stored_header(path)
    if header.index:  # a TIFF whose thumbnail comes first
        return next(_tiff_pages(path, [header]))
    content = path.read_bytes()
    frame = _decode(content)
    if frame is None and content.startswith(JPEG_START):
        frame = _decode_without_end_marker(content)
    if frame is None:
        raise unreadable(path)
    return frame


def _decode(content: bytes) -> Frame | None:
    try:
        return cv2.imdecode(np.frombuffer(content, np.uint8), AS_STORED)
    except cv2.error:
        return None


def _decode_without_end_marker(content: bytes) -> Frame | None:
    """Some cameras leave it out. If the pixels depend on what follows the file, more than the marker is missing."""
    plain, padded = (_decode(content + filler + JPEG_END) for filler in (b"", b"\xaa" * 256))
    return plain if plain is not None and padded is not None and np.array_equal(plain, padded) else None


def has_several_pages(path: Path) -> bool:
    """Also true of a file that is damaged after its first page, so that `read_pages` can still yield that page."""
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
    """Decode consecutive pages in batches, since every call to OpenCV walks the file from its first page."""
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
    """Decode with Pillow, which unlike OpenCV holds only one frame in memory."""
    with open_image(path) as image:
        if image.mode in ("RGB", "RGBA") and any(";16" in str(tile[3]) for tile in image.tile):
            raise InputError(
                f"{path} is a 16-bit colour animation, which cannot be read without losing bit depth. "
                "Save each frame as a 16-bit PNG."
            )
        for header in headers:
            try:
                image.seek(header.index)
                frame = np.array(image if header.is_deep or image.mode == "L" else image.convert("RGB"))
            except Exception:  # each Pillow decoder raises its own exception types
                raise unreadable(path, header.index) from None
            yield frame if frame.ndim == 2 else cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)


def write_png(path: Path, frame: Frame) -> None:
    write_atomically(path, cv2.imencode(".png", frame)[1].tobytes())


def shrinking(frame_size: tuple[int, ...], input_size: tuple[int, int]) -> float:
    """How many times smaller a frame's targets become in the input. At 1 or below, the frame fits as it is."""
    return max(frame_size[0] / input_size[0], frame_size[1] / input_size[1])


def as_gray(frame: Frame) -> Frame:
    return frame if frame.ndim == 2 else cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def to_base64(picture: Frame, ending: str = ".png") -> str:
    """Encode a picture for embedding in JSON or HTML."""
    return base64.b64encode(cv2.imencode(ending, picture)[1].tobytes()).decode()


def from_base64(text: str) -> Frame:
    try:
        picture = cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_GRAYSCALE)
    except (ValueError, cv2.error):
        picture = None
    if picture is None:
        raise InputError("A picture in a results file is damaged. Run `pconv-edge bench` again.")
    return picture

"""Read an image's size and depth without decoding it, since a small file can decompress to more than fits in memory."""

import mmap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from pconv_edge.errors import InputError
from pconv_edge.storage import check_size

MOST_PIXELS, LARGEST_IMAGE_FILE = 8192 * 8192, 512 << 20
FORMATS = "PNG", "JPEG", "BMP", "TIFF", "PPM", "WEBP", "JPEG2000", "GIF", "SUN", "AVIF"  # old Pillows lack the last
EXIF_ORIENTATION, ROTATED_BY_90 = 274, (5, 6, 7, 8)
TIFF_SUBFILE_TYPE, THUMBNAIL_OR_MASK = 254, 0b101
MPO_ENTRIES = 0xB002


@dataclass(frozen=True)
class Header:
    height: int
    width: int
    is_deep: bool  # more than 8 bits a pixel. For colour images, that shows only after decoding
    index: int = 0  # among the file's pictures, thumbnails included
    is_tiff: bool = False
    may_be_turned: bool = False  # by its EXIF, which decoders obey in some formats and releases only


def page_headers(path: Path) -> Iterator[Header]:
    """One header for each page, and always at least one. Embedded thumbnails are not pages."""
    with open_image(path) as image:
        with _reading(path):
            first = _header(image, 0)
        has_page = False
        for index in count():
            with _reading(path, index):
                if index and not _seek(image, index):
                    break
                header = _header(image, index) if index else first
                is_page = _is_page(image, header, first)
            if is_page:
                has_page = True
                yield _within_limit(header, path)
        if not has_page:
            yield _within_limit(first, path)


@contextmanager
def open_image(path: Path) -> Iterator[Any]:
    from PIL import Image  # a Detector never needs it

    check_size(path, LARGEST_IMAGE_FILE, "an image")
    with path.open("rb") as file:
        with _reading(path):
            image = Image.open(file, formats=FORMATS)
        yield image


def too_large(path: Path | str) -> InputError:
    return InputError(f"{path} is over the limit of {MOST_PIXELS:,} pixels (8192×8192). Cut it into tiles.")


def unreadable(path: Path, index: int = 0) -> InputError:
    where = f" from page {index + 1} on, so it is cut short or damaged" if index else ""
    return InputError(f"{path} is not a readable image{where}. Replace or remove it.")


@contextmanager
def _reading(path: Path, index: int = 0) -> Iterator[None]:
    from PIL import Image

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except Image.DecompressionBombError:
            raise too_large(path) from None
        except Exception:  # each Pillow decoder raises its own exception types
            raise unreadable(path, index) from None


def _seek(image: Any, index: int) -> bool:
    """Move to the picture at `index`, and return whether it exists."""
    if image.format not in ("TIFF", "MPO"):  # an animation's frames have one size, and seeking would decode them
        return bool(index < getattr(image, "n_frames", 1))
    if image.format == "MPO" and index < image.n_frames and _is_mpo_thumbnail(image, index):
        return True  # editors often drop its bytes and keep its entry
    try:
        image.seek(index)
    except EOFError:
        return False
    return True


def _header(image: Any, index: int) -> Header:
    width, height = image.size
    return Header(
        height, width, image.mode[0] in "IF", index, image.format == "TIFF", not index and _may_be_turned(image)
    )


def _may_be_turned(image: Any) -> bool:
    if image.format == "PNG":  # its EXIF may follow the pixels, which Pillow would decode to get there
        with mmap.mmap(image.fp.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(b"eXIf") >= 0
    return image.getexif().get(EXIF_ORIENTATION) in ROTATED_BY_90


def _is_page(image: Any, header: Header, first: Header) -> bool:
    if image.format == "TIFF":
        return not image.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & THUMBNAIL_OR_MASK
    if image.format == "MPO" and header.index:  # previews and gain maps have no type, but are smaller
        is_full_size = header.height * header.width == first.height * first.width
        return is_full_size and not _is_mpo_thumbnail(image, header.index)
    return True


def _is_mpo_thumbnail(image: Any, index: int) -> bool:
    return "Thumbnail" in image.mpinfo[MPO_ENTRIES][index]["Attribute"]["MPType"]


def _within_limit(header: Header, path: Path) -> Header:
    if header.height * header.width > MOST_PIXELS:
        raise too_large(path)
    return header

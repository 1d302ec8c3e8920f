"""Detect a truncated or damaged video container. FFmpeg skips what is missing, and OpenCV does not report it.

Each of these containers is a chain of chunks that state their sizes. Truncation or a gap breaks the chain.
"""

import os
from pathlib import Path
from typing import BinaryIO

MATROSKA, SEGMENT, CLUSTER = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
ASF = b"\x30\x26\xb2\x75"
MP4_STARTS = b"ftyp", b"moov", b"mdat", b"free", b"wide", b"skip"
UNKNOWN_AVI_SIZES = 0, 0xFFFFFFFF  # written by a streaming recorder, which cannot seek back to fill in the size
UNWRITTEN_BYTES = 1024


def is_broken(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(8)
        if start[4:] in MP4_STARTS:
            return _mp4_is_broken(file, size)
        check = {b"RIFF": _avi_is_broken, MATROSKA: _matroska_is_broken, ASF: _asf_is_broken}.get(start[:4])
        return check(file, size) if check else False


def ends_in_zeros(path: Path) -> bool:
    """The sign of an interrupted download whose file was preallocated."""
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - UNWRITTEN_BYTES, 0))
        return not any(file.read())


def _read(file: BinaryIO, position: int, length: int) -> bytes:
    file.seek(position)
    return file.read(length)


def _avi_is_broken(file: BinaryIO, size: int) -> bool:
    position = frames_end = 0  # only the `movi` lists matter, as they hold the frames
    while position < size:
        head = _read(file, position, 12)
        length = int.from_bytes(head[4:8], "little")
        end = position + 8 + length
        if head[:4] in (b"RIFF", b"LIST"):
            if head[8:] == b"movi":
                frames_end = size if length in UNKNOWN_AVI_SIZES else end
            position += 12
        elif end <= size and head[:4].replace(b" ", b"").isalnum():
            position = end + length % 2
        else:
            break
    return position < frames_end


def _mp4_is_broken(file: BinaryIO, size: int) -> bool:
    position = 0
    while position + 8 <= size:
        head = _read(file, position, 16)
        length = int.from_bytes(head[:4], "big")
        if length == 1:
            length = int.from_bytes(head[8:], "big")
        if length < 8:  # 0 stands for the rest of the file
            return False
        position += length
        if position > size:
            return head[4:8] in (b"mdat", b"moof", b"moov")  # cameras append data of their own
    return False


def _matroska_is_broken(file: BinaryIO, size: int) -> bool:
    position, segment_end = 0, size
    while position < segment_end:
        head = _read(file, position, 12).ljust(13, b"\0")
        # The leading zero bits of an element's name, and then of its size, give the width of each.
        name_width = 9 - head[0].bit_length()
        size_width = 9 - head[name_width].bit_length()
        if name_width > 4 or size_width > 8:
            return True
        unknown = (1 << 7 * size_width) - 1
        length = int.from_bytes(head[name_width : name_width + size_width], "big") & unknown
        position += name_width + size_width
        if length != unknown and position + length > size:
            return True
        if head[:4] == SEGMENT and length not in (0, unknown):
            segment_end = position + length
        if head[:4] not in (SEGMENT, CLUSTER):
            position += length
    return False


def _asf_is_broken(file: BinaryIO, size: int) -> bool:
    header_length = int.from_bytes(_read(file, 16, 8), "little")
    return header_length > size or header_length + int.from_bytes(_read(file, header_length + 16, 8), "little") > size

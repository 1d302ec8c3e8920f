"""From the sources that a user named to streams."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pconv_edge.data.streams import MOST_STREAMS, STANDARD_INPUT, Stream
from pconv_edge.data.streams.files import Files
from pconv_edge.data.streams.live import Camera, Group, Pipeline, Url
from pconv_edge.data.streams.raw import RawFrames
from pconv_edge.errors import InputError
from pconv_edge.progress import Progress
from pconv_edge.sharing import without_passwords
from pconv_edge.wording import distinct

URL = re.compile(r"[a-zA-Z][\w+.-]+://")
CAMERA = re.compile(r"[0-9]{1,3}|/dev/(video[0-9]+|v4l/.+)")


@dataclass(frozen=True)
class FrameFormat:
    """Of standard input, or to ask a camera for."""

    size: tuple[int, int] | None
    pixel_format: str | None
    wants_counts: bool


def find_streams(sources: Sequence[str], frames: FrameFormat, progress: Progress) -> list[Stream]:
    """All files are one stream, and come first. Each other source is a stream of its own."""
    sources = [source.strip().replace(" ", "%20") if URL.match(source.strip()) else source for source in sources]
    live = [source for source in sources if not _is_file(source)]
    if not sources or len(live) > MOST_STREAMS:
        raise InputError(f"Give at least one source, and at most {MOST_STREAMS} live ones.")
    if live.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input can be read only once. Give - once.")
    names = distinct(map(without_passwords, live))
    group = Group(progress.note)
    streams = [_live(source, name, frames, group) for source, name in zip(live, names, strict=True)]
    if frames.pixel_format and STANDARD_INPUT not in live:
        raise InputError(
            "--pixel-format is for the source -, which reads a raw file as in `- < frames.raw`. "
            "A camera is asked for Y16 whenever there is a --scale."
        )
    if frames.size and not any(isinstance(stream, Camera | RawFrames) for stream in streams):
        raise InputError("--frame-size is for a camera or the source -. Other sources state their own size.")
    paths = [
        Path(source).expanduser() if source.startswith("~/") else Path(source)
        for source in sources
        if source not in live
    ]
    return [Files(paths, progress), *streams] if paths else streams


def _is_file(source: str) -> bool:
    """Anything that is there, such as a folder named 0; and anything that looks like nothing else."""
    if source == STANDARD_INPUT or URL.match(source):
        return False
    if os.path.exists(source):  # noqa: PTH110  (Path's raises on a long name)
        return not Path(source).is_char_device()
    return not (CAMERA.fullmatch(source) or _is_pipeline(source))


def _is_pipeline(source: str) -> bool:
    return " ! " in source or ("!" in source and "appsink" in source)


def _live(source: str, name: str, frames: FrameFormat, group: Group) -> Stream:
    if source == STANDARD_INPUT:
        return RawFrames(frames.size, frames.pixel_format)
    if URL.match(source):
        return Url(source, name, group)
    if _is_pipeline(source):
        return Pipeline(source, name, group)
    return Camera(source, name, group, frames.size, frames.wants_counts)

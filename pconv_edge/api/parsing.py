"""Read the values that users type."""

import math
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from pconv_edge.api.options import FilePath, Names, Sizes, Time
from pconv_edge.benchmarks.settings import Camera, Cameras
from pconv_edge.errors import InputError
from pconv_edge.runtimes.engines import DELEGATE, ENGINES, is_delegate

LARGEST_SIDE = 8192
USUAL_FPS, HIGHEST_FPS = 30, 10_000
SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
LONGEST_HOURS = 168


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give a path, as a string or a Path; not this {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path's raises for a name such as ~old)


def optional_path(path: FilePath | None) -> Path | None:
    return None if path is None else as_path(path)


def one_or_many(given: object) -> list[Any]:
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def as_list(names: Names | None) -> list[str]:
    return [] if names is None else one_or_many(names)


def as_text(value: str | float | Sequence[str | float]) -> str:
    """As it would be typed on the command line."""
    return ",".join(map(str, one_or_many(value)))


def parse_number(value: object) -> float:
    """NaN for anything that is not one."""
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def parse_share(value: object, what: str) -> float:
    text = str(value).strip()
    share = parse_number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not (0 <= share < 1 or (text.endswith("%") and 0 <= share < math.inf)):
        raise InputError(f"{what} takes a share, as 0.05 or 5%; not {text!r}.")
    return share


def parse_devices(given: Names | None) -> tuple[str, ...]:
    known = {device for entry in ENGINES.values() for device in entry.devices if not is_delegate(device)} - {DELEGATE}
    devices = []
    for text in as_list(given):
        names = [text] if is_delegate(text) else text.lower().replace(",", " ").split() or [text]
        devices += ["dla0" if name == "dla" else name for name in names]
    for device in devices:
        if device not in known and not is_delegate(device):
            raise InputError(f"--device takes {', '.join(sorted(known))} or a delegate's .so file; not {device!r}.")
    return tuple(dict.fromkeys(devices))


def parse_cameras(
    duration: Time | None, fps: float | None, streams: int | None
) -> tuple[Camera | None, Cameras | None]:
    """The run that --duration asks for, and the one that --streams does."""
    if fps is not None and duration is None and streams is None:
        raise InputError("--fps needs --duration or --streams, as in --duration 10m.")
    if fps is not None and not 0.1 <= fps <= HIGHEST_FPS:
        raise InputError(f"--fps takes a rate from 0.1 to {HIGHEST_FPS}; not {fps:g}.")
    fps, duration_s = fps or USUAL_FPS, None if duration is None else parse_time("--duration", duration)
    return (
        Camera(fps=fps, duration_s=duration_s) if duration_s else None,
        Cameras(count=streams, fps=fps, duration_s=duration_s) if streams else None,
    )


def parse_time(option: str, time: Time) -> float:
    text = as_text(time)
    found = re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*(s|min|m|h|)\s*", text.lower())
    seconds = float(found[1]) * SECONDS[found[2]] if found else 0
    if not 1 <= seconds <= LONGEST_HOURS * 3600:
        raise InputError(f"{option} takes a time from 1s to {LONGEST_HOURS}h, as in 90s or 10m; not {text!r}.")
    return seconds


def parse_sizes(given: Sizes) -> list[tuple[int, int]]:
    return list(dict.fromkeys(map(parse_size, sizes_as_text(given).split(","))))


def sizes_as_text(given: Sizes) -> str:
    """In Python and TOML, a list of exactly two numbers is one size, as it is for Ultralytics."""
    sizes = one_or_many(given)
    if len(sizes) == 2 and all(isinstance(side, int) for side in sizes):
        sizes = [sizes]
    return ",".join("x".join(map(str, one_or_many(size))) for size in sizes)


def parse_size(text: str, option: str = "--imgsz") -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×]\s*(\d{1,9})\s*)?", text)
    size = (int(sides[1]), int(sides[2] or sides[1])) if sides else (0, 0)
    if not all(1 <= side <= LARGEST_SIDE for side in size):
        raise InputError(f"{option} takes height x width, as in 512x640, each from 1 to {LARGEST_SIDE}; not {text!r}.")
    return size


def parse_choices(option: str, given: Names, choices: Collection[str]) -> tuple[str, ...]:
    text = as_text(given)
    chosen = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    if not chosen or not all(name in choices for name in chosen):
        raise InputError(f"{option} takes any of {','.join(choices)}; not {text!r}.")
    return chosen

"""Where a path in a dataset's YAML or lists may lead, if the dataset has moved since it was written."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pconv_edge.data.labels.folders import is_layout_name


class Place(NamedTuple):
    path: Path
    is_moved: bool


def is_absolute(text: str) -> bool:
    """In POSIX or Windows form, since the path may have been written on another machine."""
    return _as_path(text).is_absolute() or ":" in text[:2]


def as_written(text: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder / _as_path(text)))


def moved_roots(text: str, here: Path) -> list[Path]:
    """Folders that match the end of the YAML's `path`: the YAML's own folder, one below or beside it, or its parent."""
    parts = _parts(text)
    tails = [parts[start:] for start in range(len(parts)) if not start or not is_layout_name(parts[start])]
    candidates = (place for tail in tails for place in _near(tail, here))
    return [place for place in dict.fromkeys(candidates) if os.path.isdir(place)]  # noqa: PTH112


def places_of(text: str, folders: list[Path]) -> Iterator[Place]:
    """The paths to try, in order: as written, then with a prefix removed.

    That prefix is a stray `..`, the name of the dataset's own folder, or the start of another machine's path.
    """
    path, parts = _as_path(text), _parts(text)
    for folder in [Path()] if path.is_absolute() else folders:
        yield Place(as_written(text, folder), is_moved=False)
    if path.parts != tuple(parts):
        yield from (Place(folder.joinpath(*parts), is_moved=True) for folder in folders)
    if is_absolute(text):
        # What is kept must still name the dataset: every dataset has an images/val.
        for start in range(len(parts) - 1):
            if not is_layout_name(parts[start]):
                yield from (Place(place, is_moved=True) for one in folders for place in _near(parts[start:], one))
    elif len(parts) > 1:
        yield from (Place(one.parent.joinpath(*parts), is_moved=True) for one in folders if parts[0] == one.name)


def _near(tail: list[str], folder: Path) -> Iterator[Path]:
    yield folder.joinpath(*tail)
    yield folder.parent.joinpath(*tail)
    if folder.parent.name == tail[0]:
        yield folder.parent.joinpath(*tail[1:])


def _as_path(text: str) -> Path:
    return Path(os.path.expanduser(text.strip().replace("\\", "/")))  # noqa: PTH111  (Path's raises on an unknown ~user)


def _parts(text: str) -> list[str]:
    path = _as_path(text)
    return [part for part in path.parts if part not in ("..", path.anchor) and not part.endswith(":")]

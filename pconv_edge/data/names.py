"""Relative names for folders of frames. Results are shared, so they must not reveal local paths."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pconv_edge.data.labels.folders import is_layout_name

MOST_NAMED = 3


def name_folders(folders: Iterable[Path], home: Path, roots: list[Path]) -> dict[Path, str]:
    """A distinct name for each: its path relative to `home`, else to one of the roots, else its last components."""
    home = _absolute(home)
    absolute = {folder: _absolute(folder) for folder in dict.fromkeys(folders)}
    names = {
        folder: path.relative_to(home).as_posix() for folder, path in absolute.items() if path.is_relative_to(home)
    }
    taken, repeats = set(names.values()), Counter[str]()
    for folder, path in absolute.items():
        if folder not in names:
            own_top = path.parents[1] if is_layout_name(path.parent.name) else path.parent
            name = plain = path.relative_to(next(filter(path.is_relative_to, roots), own_top)).as_posix()
            while name in taken:
                repeats[plain] += 1
                name = Path(str(repeats[plain] + 1), plain).as_posix()
            names[folder] = name
            taken.add(name)
    return names


def common_folder(names: Iterable[str]) -> str:
    """Their common parent folder or, if they have none, a list of the first few."""
    folders = list(names)
    more = f" and {len(folders) - MOST_NAMED} more folders" if len(folders) > MOST_NAMED else ""
    return posixpath.commonpath(folders) or ", ".join(folders[:MOST_NAMED]) + more


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))

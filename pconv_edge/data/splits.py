"""A dataset's YAML file, and the frames of each split. The working directory never matters."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from pconv_edge.data.frames import IMAGE_SUFFIXES, find_files
from pconv_edge.data.labels.coco import CocoFile
from pconv_edge.data.labels.finding import COCO, FORMS
from pconv_edge.data.labels.folders import FRAMES_FOLDER, find_frames
from pconv_edge.data.labels.split import Split
from pconv_edge.data.places import Place, as_written, is_absolute, moved_roots, places_of
from pconv_edge.data.yaml_file import read_yaml
from pconv_edge.errors import InputError
from pconv_edge.storage import read_text

LARGEST_LIST = 64 << 20
LONGEST_PATH = 4096
LARGEST_OFFSET = 16
SPLITS = "train", "val", "test"
ABSOLUTE_PATH_REMEDY = (
    "If it is on a drive that is not mounted, mount it. "
    "If the dataset has moved, write the path relative to the dataset's folder."
)


@dataclass(frozen=True)
class DatasetFile:
    path: Path
    fields: dict[str, Any]
    moved: set[str] = field(default_factory=set)  # the keys whose files were found elsewhere than they state

    @classmethod
    def read(cls, path: Path) -> "DatasetFile":
        if path.suffix.lower() in (".json", ".txt", ".xml"):
            raise InputError(
                f"{path} is not a dataset YAML. Write a YAML file that points to it, as docs/datasets.md shows."
            )
        # Every scalar stays text: a class called `no` or a folder called `007` is not a boolean or a number.
        fields = read_yaml(path, yaml.BaseLoader)
        if isinstance(fields, dict):
            fields = {name: value for name, value in fields.items() if value not in ("", "~", "null")}
            fields["val"] = fields.get("val") or fields.get("valid") or fields.get("validation")
        if not isinstance(fields, dict) or not fields["val"]:
            raise InputError(
                f"{path} has no `val` entry. Add one that names the frames to score, as in `val: images/val`."
            )
        if "kpt_shape" in fields:
            raise InputError(f"{path} is a pose dataset, as it has `kpt_shape`. Use a detection dataset.")
        return cls(path, fields)

    @property
    def classes(self) -> list[str]:
        names, count = self.fields.get("names"), str(self.fields.get("nc", ""))
        if isinstance(names, dict):
            names = [names.get(str(index)) for index in range(len(names))]
        elif names is None and count.isdecimal() and len(count) < 6:
            names = [str(index) for index in range(int(count))]
        if not (isinstance(names, list) and names and all(name and isinstance(name, str) for name in names)):
            raise InputError(f"{self.path} must give its classes in `names`, as a list or as a map numbered from 0.")
        if count not in ("", str(len(names))):
            raise InputError(f"{self.path} has {len(names)} `names`, but `nc` is {count[:20]}. Correct one of them.")
        return names

    @property
    def label_form(self) -> str | None:
        given, known = str(self.fields.get("label_form", "")), {form.lower(): form for form in (*FORMS, COCO)}
        form = known.get(given.lower().removesuffix("s"))
        if given and not form:
            raise InputError(f"In {self.path}, `label_form` cannot be {given[:40]!r}. Use one of {', '.join(known)}.")
        return form

    @property
    def label_offset(self) -> tuple[float, float]:
        """Pixels to add to every label's x and y."""
        given = self.fields.get("label_offset", "0")
        try:
            x, y = map(float, given if isinstance(given, list) else [given, given])
        except (TypeError, ValueError):
            x = y = math.nan
        if not (abs(x) <= LARGEST_OFFSET and abs(y) <= LARGEST_OFFSET):
            raise InputError(
                f"In {self.path}, `label_offset` must be a number of pixels up to {LARGEST_OFFSET}, such as -1; "
                "or one for x and one for y, such as [-1, 0]."
            )
        return x, y

    def frames(self, split: str) -> tuple[list[Path], list[str]]:
        """The split's frames, and a message for each folder or frame that is missing."""
        images, problems = [], []
        for entry in self._entries(split, self.fields.get(split)):
            try:
                place = self._find(split, entry)
            except InputError as error:
                problems.append(str(error))
                continue
            if place.is_dir() or place.suffix.lower() in IMAGE_SUFFIXES:
                images += find_frames(place) if place.is_dir() else [place]
                continue
            for line in _lines_of(place):
                if image := self._listed(line, place, split):
                    images.append(image)
                else:
                    tried = ", ".join(str(one.path) for one in self._places_of_listed(line[:200], place))
                    remedy = ABSOLUTE_PATH_REMEDY if is_absolute(line) else "Correct the list."
                    problems.append(f"{place} lists {line[:200]!r}, which was not found at {tried}. {remedy}")
        return list(dict.fromkeys(images)), problems

    def split(self, name: str, images: list[Path]) -> Split:
        entries = self._entries(name, self.fields.get(name))
        return Split(name, entries, images, self.labels(name), self.label_form, lambda: self._other_folders(name))

    def files_in_folders(self, split: str) -> list[Path]:
        """Every file in the folders that the split names, whether it is a frame or not."""
        places = (self._find(split, entry) for entry in self._entries(split, self.fields.get(split)))
        return list(dict.fromkeys(file for place in places if place.is_dir() for file in find_files(place)))

    def _other_folders(self, split: str) -> list[Path]:
        """The other splits' folders of frames, except for splits whose labels the YAML puts elsewhere."""
        folders: list[Path] = []
        others = DatasetFile(self.path, self.fields)  # a copy, so that other splits do not add to `self.moved`
        for other in SPLITS:
            with suppress(InputError):  # a split that cannot be read claims no labels
                if other != split and others.labels(other) == others.labels(split):
                    folders += dict.fromkeys(image.parent for image in others.frames(other)[0])
        return folders

    def labels(self, split: str) -> Path | None:
        """The folder or COCO file that the YAML names for the split's labels, if it names one."""
        given = self.fields.get("labels")
        entries = self._entries("labels", given.get(split) if isinstance(given, dict) else given)
        if len(entries) > 1:
            raise InputError(
                f"In {self.path}, `labels` lists several paths. Give one folder or file, "
                "or one for each split, as in `labels: {train: FOLDER, val: FOLDER}`."
            )
        if entries:
            return self._find("labels", entries[0])
        entries = self._entries(split, self.fields.get(split))
        listed = [entry for entry in entries if entry.lower().endswith(".json")]
        if listed and len(entries) > 1:
            raise InputError(f"In {self.path}, a COCO file must be the only entry of `{split}`. Merge the files.")
        return self._find(split, listed[0]) if listed else None

    def _entries(self, key: str, value: object) -> list[str]:
        entries: list[Any] = value if isinstance(value, list) else [value] if value else []
        if not all(isinstance(entry, str) and len(entry) < LONGEST_PATH and "\0" not in entry for entry in entries):
            raise InputError(f"In {self.path}, `{key}` must be a path, or a list of paths.")
        return entries

    @cached_property
    def roots(self) -> list[Path]:
        """The folders that relative paths start from. Empty if `path` is missing and no moved copy is found nearby."""
        here = as_written(".", self.path.absolute().parent)
        stated = [root for root in self._entries("path", self.fields.get("path")) if root.strip("./\\") or ".." in root]
        if not stated:
            return [here]
        if there := [root for root in (as_written(text, here) for text in stated) if os.path.isdir(root)]:  # noqa: PTH112
            return there
        if found := [root for text in stated for root in moved_roots(text, here)]:
            self.moved.add("path")
        return found

    def _find(self, key: str, entry: str) -> Path:
        tried = list(dict.fromkeys(places_of(entry, self.roots)))
        for place in tried:
            if os.path.exists(place.path):  # noqa: PTH110  (Path's raises on a long name)
                return self._note_if_moved(place, key)
        if not self.roots:
            raise InputError(
                f"In {self.path}, `path` is {self.fields['path']}, which does not exist. No folder of that name "
                "contains the YAML or is next to it, either. If it is on a drive that is not mounted, mount it. "
                "Otherwise correct `path`, or remove it if the dataset is in the YAML's folder."
            )
        places = " or ".join(dict.fromkeys(str(place.path) for place in tried))
        remedy = ABSOLUTE_PATH_REMEDY if is_absolute(entry) else f"Correct its `path` or `{key}`."
        raise InputError(f"The `{key}` entry of {self.path} was not found at {places}. {remedy}")

    def _note_if_moved(self, place: Place, key: str) -> Path:
        if place.is_moved:
            self.moved.add(key)
        return place.path

    def _listed(self, line: str, listing: Path, split: str) -> Path | None:
        if len(line) >= LONGEST_PATH:
            return None
        if PurePosixPath(line).suffix.lower() in IMAGE_SUFFIXES:
            for place in self._places_of_listed(line, listing):
                if os.path.isfile(place.path):  # noqa: PTH113
                    return self._note_if_moved(place, split)
        named = self._by_name.get(line, [])
        if len(named) > 1:
            raise InputError(
                f"{listing} lists {line!r}, which could be {named[0]} or {named[1]}. List paths instead of bare names."
            )
        return named[0] if named else None

    def _places_of_listed(self, line: str, listing: Path) -> Iterator[Place]:
        folders = [listing.parent, *self.roots, *([] if is_absolute(line) else self._frames_folders)]
        if listing.suffix.lower() == ".json" and not is_absolute(line):  # annotations/instances_val.json lists val/
            top, name = listing.parent.parent, listing.stem.removeprefix("instances_")
            folders[1:1] = filter(Path.is_dir, [top / name, top / "images" / name])
        return places_of(line, list(dict.fromkeys(folders)))

    @cached_property
    def _frames_folders(self) -> list[Path]:
        if named := self._entries("images", self.fields.get("images")):
            return [self._find("images", entry) for entry in named]
        found = ([one for one in sorted(root.iterdir()) if FRAMES_FOLDER.fullmatch(one.name)] for root in self.roots)
        return next(filter(None, found), [])

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Published splits list bare names, mostly without an extension."""
        images: dict[str, list[Path]] = {}
        for image in (image for folder in self._frames_folders for image in find_frames(folder)):
            for name in image.name, image.stem:
                images.setdefault(name, []).append(image)
        return images


def _lines_of(listing: Path) -> list[str]:
    if listing.suffix.lower() == ".json":
        return CocoFile(listing).names
    lines = (line.strip().strip('"') for line in read_text(listing, LARGEST_LIST).splitlines())
    return [line for line in lines if line and not line.startswith("#")]

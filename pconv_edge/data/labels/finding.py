"""Find a split's labels, in whichever form they are. Each folder of frames has its own, from one place."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from pconv_edge.data.labels.coco import CocoFile
from pconv_edge.data.labels.folders import splits_named
from pconv_edge.data.labels.masks import read_mask
from pconv_edge.data.labels.ownership import Ownership
from pconv_edge.data.labels.pairing import holds_targets
from pconv_edge.data.labels.rows import Rows, as_rows
from pconv_edge.data.labels.split import Split
from pconv_edge.data.labels.voc import read_voc
from pconv_edge.data.labels.yolo import label_file, read_yolo
from pconv_edge.errors import InputError

# Those with a file for each frame, in the order in which they are tried. COCO comes last.
FORMS = {"YOLO": read_yolo, "mask": read_mask, "VOC": read_voc}
COCO = "COCO"


@dataclass
class Labels:
    frames: list[Path]  # those that they speak for
    forms: list[str] = field(default_factory=list)  # none if no frame has a label file
    readers: dict[Path, Callable[[Sequence[str]], Rows]] = field(default_factory=dict)  # of those with any content
    doubts: dict[Path, str] = field(default_factory=dict)  # why a frame without labels may not be background
    places_tried: str = ""  # if there are no labels at all
    unlisted: int = 0  # frames that a COCO file does not list
    without_frame: int = 0  # label files and COCO entries

    def read(self, image: Path, classes: Sequence[str]) -> Rows:
        return self.readers[image](classes) if image in self.readers else as_rows([])

    def describe(self) -> str:
        return f"{' and '.join(dict.fromkeys(self.forms))} labels"

    def left_out(self) -> list[str]:
        counts = {
            "frames that the COCO file does not list": self.unlisted,
            "labelled frames that are not there": self.without_frame,
        }
        return [f"{what} ({count})" for what, count in counts.items() if count]


def find_labels(split: Split) -> Labels:
    return _Search(split).run()


class _Search:
    def __init__(self, split: Split) -> None:
        self._split = split
        self._owners = Ownership(split)
        self._groups = self._owners.groups
        self._labels = Labels(split.images)
        self._files: dict[Path, Path] = {}  # each frame's label file
        self._frame_of: dict[Path, Path] = {}
        self._takers: dict[tuple[Path, str], list[Path]] = {}  # the folders that take labels from a place, in a form
        self._refused: dict[Path, str] = {}  # why a folder did not take labels that fit by name
        self._json_files = cache(self._list_json_files)

    def run(self) -> Labels:
        named, labels = self._split.labels, self._labels
        if named and named.is_file():
            self._add_coco(named, list(self._groups), [])
        else:
            left = [frames for frames in self._groups if not self._add_files(frames)]
            if self._split.form in (None, COCO):
                left = self._add_coco_nearby(left)
            self._doubt_folders(left)
            self._doubt_orphans()
            self._doubt_misplaced()
        if not labels.forms:
            labels.places_tried = self._places_tried(self._split.images[0])
        return labels

    def _add_files(self, frames: Path) -> bool:
        """Whether the folder has labels, if only for frames that are not in this split."""
        usable = []
        for form in (name for name in FORMS if self._split.form in (None, name)):
            for place in self._owners.places(frames):
                if not (pairs := self._owners.pairing.pairs(frames, place, form)):
                    continue
                if rival := self._owners.rival(frames, place, form):
                    self._refused[frames] = (
                        f"{rival[0]} is not taken, as it could be for a frame of {rival[1]}; "
                        f"if it is not, write `labels: {{{self._split.name}: FOLDER}}`"
                    )
                elif files := {image: pairs[image] for image in self._groups[frames] if image in pairs}:
                    self._takers.setdefault((place, form), []).append(frames)
                    self._take(files, form)
                    return True
                else:
                    usable.append((place, form))
        if not usable or self._coco_files(frames):
            return False
        self._takers.setdefault(usable[0], []).append(frames)
        return True

    def _take(self, files: dict[Path, Path], form: str) -> None:
        self._labels.forms.append(form)
        self._files |= files
        for image, file in files.items():
            if (other := self._frame_of.setdefault(file, image)).parent != image.parent:
                raise InputError(f"{file} could be for {other} or for {image}. Give each folder its own labels.")
            if form != "YOLO" or file.stat().st_size:
                self._labels.readers[image] = partial(FORMS[form], file, image)

    def _add_coco_nearby(self, folders: list[Path]) -> list[Path]:
        """Gives the folders that are still without labels."""
        by_file: dict[Path, list[Path]] = {}
        for frames in folders:
            offered = self._coco_files(frames)
            if len(offered) > 1 and not self._labels.forms and not self._owners.is_background(frames):
                raise InputError(
                    f"The labels could be any of {', '.join(map(str, offered[:5]))}. Name one in `labels`."
                )
            if len(offered) == 1:
                by_file.setdefault(offered[0], []).append(frames)
        done: set[Path] = set()
        for file, takers in by_file.items():
            if self._add_coco(file, takers, self._coco_rivals(file, takers)):
                done.update(takers)
        return [frames for frames in folders if frames not in done]

    def _coco_rivals(self, file: Path, takers: list[Path]) -> list[Path]:
        """Other splits' frames, if the file is named neither for a split nor for these folders."""
        owners, place = self._owners, file.parent
        if splits_named(file.stem) or all(owners.places(frames).get(place) for frames in takers):
            return []
        others = (one for one in owners.known_folders if one not in self._groups and not owners.is_background(one))
        rivals = (one for one in others if self._coco_files(one) == [file])
        return [
            image
            for one in rivals
            if not owners.has_labels_elsewhere(one, place)
            for image in owners.folders.frames(one)
        ]

    def _add_coco(self, path: Path, folders: list[Path], rivals: list[Path]) -> bool:
        """It lists its background frames too, so any other frame belongs to another split."""
        file, labels = CocoFile(path), self._labels
        background = [image for one in folders if self._owners.is_background(one) for image in self._groups[one]]
        own = {image for one in folders for image in self._groups[one]}
        foreground = sorted(own.difference(background))
        matched = file.match([*foreground, *rivals])
        taken = set(matched.values())
        matched |= {image: entry for image, entry in file.match(background).items() if entry not in taken}
        entries = {image: entry for image, entry in matched.items() if image in own}
        if entries:
            unlisted = set(foreground) - entries.keys()
            labels.frames = [image for image in labels.frames if image not in unlisted]
            labels.readers |= {image: partial(file.read, entry, image) for image, entry in entries.items()}
            labels.forms.append(COCO)
            labels.unlisted += len(unlisted)
            labels.without_frame += len(file.names) - len(matched)
        return bool(entries)

    def _coco_files(self, frames: Path) -> list[Path]:
        """Those named for the frames' folder, or else for the split; and of boxes, where COCO has captions too."""
        if self._split.form not in (None, COCO):
            return []
        own = self._splits_of(frames)
        files = []
        for file in (file for place in self._owners.places(frames) for file in self._json_files(place)):
            named_for = splits_named(file.stem)
            if named_for and not named_for & own and file.parent != frames:
                self._refused.setdefault(frames, f"{file} is not taken, as it is named for another split")
            else:
                files.append(file)
        for word in frames.name, frames.parent.name, self._split.name, "instances":
            whole = re.compile(rf"(?<![a-z]){re.escape(word)}(?![a-z])", re.IGNORECASE)
            files = [file for file in files if whole.search(file.stem)] or files
        return files

    def _splits_of(self, frames: Path) -> set[str]:
        """The splits for which their labels may be named: `val: images/test` has test.json, and not val.json."""
        entries = self._split.entries
        lists = [Path(entry).name for entry in entries if entry.lower().endswith(".txt")]
        by_folder = splits_named(frames.name) or splits_named(frames.parent.name) & splits_named(*entries)
        return (by_folder or {self._split.name}) | splits_named(*lists)

    def _list_json_files(self, place: Path) -> list[Path]:
        by_stem = self._owners.folders.files(place)
        return [file for files in by_stem.values() for file in files if file.suffix.lower() == ".json"]

    def _doubt_folders(self, unlabelled: list[Path]) -> None:
        for frames in unlabelled:
            if not self._owners.is_background(frames):
                doubt = (
                    f"No frame of {frames} has a label file {self._places_tried(self._groups[frames][0])}. "
                    "Add their labels, or take the folder out of the split. If its frames hold no targets, "
                    "name the folder `background`, or give it an empty folder of labels or empty label files."
                )
                self._labels.doubts |= dict.fromkeys(self._groups[frames], doubt)

    def _doubt_orphans(self) -> None:
        """A label without a frame, beside a frame without a label, is most likely that frame's."""
        for (place, form), takers in self._takers.items():
            orphans = self._owners.orphans(place, form, takers)
            self._labels.without_frame += len(orphans)
            bare = [image for frames in takers for image in self._groups[frames] if image not in self._files]
            if orphans and bare:
                doubt = (
                    f"{len(orphans)} of the label files in {place} match no frame, such as {orphans[0].name}, "
                    f"while {len(bare)} of the frames have no {form} labels, such as {bare[0].name}. "
                    "Name each label file as its frame is named, in one form, or remove those whose frames are gone."
                )
                self._labels.doubts |= dict.fromkeys(bare, doubt)

    def _doubt_misplaced(self) -> None:
        """A frame is not background if its label lies in another of its places, or in a subfolder of its own."""
        owners = self._owners
        of_frames = {folder.name for folder in owners.known_folders}
        for (place, form), takers in self._takers.items():
            below = [
                one for one in owners.folders.below(place) if not (one.name in of_frames or splits_named(one.name))
            ]
            for frames in takers:
                others = [one for one, is_own in owners.places(frames).items() if is_own and one != place]
                stray = {
                    image: file
                    for one in others + below
                    for image, file in owners.pairing.pairs(frames, one, form).items()
                }
                for image in (one for one in self._groups[frames] if one in stray and one not in self._files):
                    if stray[image] not in self._frame_of and holds_targets(stray[image], form):
                        doubt = f"{stray[image]} seems to label {image.name}, but its folder's labels are in {place}."
                        self._labels.doubts[image] = f"{doubt} Move it there, or remove it."

    def _places_tried(self, image: Path) -> str:
        frames, places = image.parent, self._owners.places(image.parent)
        if self._split.labels:
            tried = f"in {self._split.labels}"
        else:
            others = ", ".join(map(str, places))
            tried = f"such as {label_file(image)}; nor a mask, VOC XML or an entry of COCO JSON in {others}"
        if frames in self._refused:
            return f"{tried} ({self._refused[frames]})"
        listings = (self._owners.folders.files(place) for place in places if place != frames)
        example = next((file for listing in listings for files in listing.values() for file in files), None)
        return f"{tried} (the files there, such as {example.name}, match none of these frames)" if example else tried

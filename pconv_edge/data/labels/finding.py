"""Find a split's labels, in any supported format. Each folder of frames takes its labels from one place."""

import re
from collections.abc import Callable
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

# The formats with one file for each frame, in the order in which they are tried. COCO comes last.
FORMS = {"YOLO": read_yolo, "mask": read_mask, "VOC": read_voc}
COCO = "COCO"


@dataclass
class Labels:
    frames: list[Path]  # the split's frames, without any that its COCO file does not list
    forms: list[str] = field(default_factory=list)  # none if no frame has a label file
    readers: dict[Path, Callable[[list[str]], Rows]] = field(default_factory=dict)  # empty YOLO files have none
    problems: dict[Path, str] = field(default_factory=dict)  # why an unlabelled frame cannot count as background
    places_tried: str = ""  # sentences for the error message, set only if no labels were found
    unlisted: int = 0  # frames that a COCO file does not list
    without_frame: int = 0  # label files and COCO entries whose frame is missing

    def read(self, image: Path, classes: list[str]) -> Rows:
        return self.readers[image](classes) if image in self.readers else as_rows([])

    def describe(self) -> str:
        return f"{' and '.join(dict.fromkeys(self.forms))} labels"

    def left_out(self) -> list[str]:
        counts = {
            "frames that the COCO file does not list": self.unlisted,
            "labels whose frame is missing": self.without_frame,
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
        self._served: dict[tuple[Path, str], list[Path]] = {}  # (labels folder, format) -> frames folders
        self._refused: dict[Path, str] = {}  # why labels with matching names were not used for a folder
        self._json_files = cache(self._list_json_files)

    def run(self) -> Labels:
        named, labels = self._split.labels, self._labels
        if named and named.is_file():
            self._add_coco(named, list(self._groups), [])
        else:
            left = [frames for frames in self._groups if not self._add_files(frames)]
            if self._split.form in (None, COCO):
                left = self._add_coco_nearby(left)
            self._check_unlabelled_folders(left)
            self._check_orphans()
            self._check_misplaced()
        if not labels.forms:
            labels.places_tried = self._places_tried(self._split.images[0])
        return labels

    def _add_files(self, frames: Path) -> bool:
        """Add the folder's label files. Return whether it has any, even if only for frames outside this split."""
        usable = []
        for form in (name for name in FORMS if self._split.form in (None, name)):
            for place in self._owners.places(frames):
                if not (pairs := self._owners.pairing.pairs(frames, place, form)):
                    continue
                if conflict := self._owners.conflict(frames, place, form):
                    self._refused[frames] = (
                        f"{conflict[0]} was not used, because it could also belong to a frame in {conflict[1]}. "
                        f"If it belongs to this split, write `labels: {{{self._split.name}: FOLDER}}` in the YAML."
                    )
                elif files := {image: pairs[image] for image in self._groups[frames] if image in pairs}:
                    self._served.setdefault((place, form), []).append(frames)
                    self._take(files, form)
                    return True
                else:
                    usable.append((place, form))
        if not usable or self._coco_files(frames):
            return False
        self._served.setdefault(usable[0], []).append(frames)
        return True

    def _take(self, files: dict[Path, Path], form: str) -> None:
        self._labels.forms.append(form)
        self._files |= files
        for image, file in files.items():
            if (other := self._frame_of.setdefault(file, image)).parent != image.parent:
                raise InputError(
                    f"{file} could belong to {other} or to {image}. Give each folder of frames its own labels folder."
                )
            if form != "YOLO" or file.stat().st_size:
                self._labels.readers[image] = partial(FORMS[form], file, image)

    def _add_coco_nearby(self, folders: list[Path]) -> list[Path]:
        """Add labels from COCO files near these folders. Return the folders that still have none."""
        by_file: dict[Path, list[Path]] = {}
        for frames in folders:
            candidates = self._coco_files(frames)
            if len(candidates) > 1 and not self._labels.forms and not self._owners.is_background(frames):
                raise InputError(
                    f"Several COCO files could hold the labels for {frames}: {', '.join(map(str, candidates[:5]))}. "
                    "Set `labels` in the dataset's YAML to the right one."
                )
            if len(candidates) == 1:
                by_file.setdefault(candidates[0], []).append(frames)
        done: set[Path] = set()
        for file, served in by_file.items():
            if self._add_coco(file, served, self._competing_frames(file, served)):
                done.update(served)
        return [frames for frames in folders if frames not in done]

    def _competing_frames(self, file: Path, served: list[Path]) -> list[Path]:
        """Other splits' frames that the file may also label. There are none if it is named for a split or folder."""
        owners, place = self._owners, file.parent
        if splits_named(file.stem) or all(owners.places(frames).get(place) for frames in served):
            return []
        others = (one for one in owners.known_folders if one not in self._groups and not owners.is_background(one))
        competing = (one for one in others if self._coco_files(one) == [file])
        return [
            image
            for one in competing
            if not owners.has_labels_elsewhere(one, place)
            for image in owners.folders.frames(one)
        ]

    def _add_coco(self, path: Path, folders: list[Path], competing: list[Path]) -> bool:
        """A COCO file lists its background frames too, so a frame that it does not list is in another split."""
        file, labels = CocoFile(path), self._labels
        background = [image for one in folders if self._owners.is_background(one) for image in self._groups[one]]
        own = {image for one in folders for image in self._groups[one]}
        foreground = sorted(own.difference(background))
        matched = file.match([*foreground, *competing])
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
        """The candidates, preferring those named for the folder, then for the split, then `instances` (boxes)."""
        if self._split.form not in (None, COCO):
            return []
        own = self._splits_of(frames)
        files = []
        for file in (file for place in self._owners.places(frames) for file in self._json_files(place)):
            named_for = splits_named(file.stem)
            if named_for and not named_for & own and file.parent != frames:
                self._refused.setdefault(frames, f"{file} was not used, because it is named for another split.")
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

    def _check_unlabelled_folders(self, unlabelled: list[Path]) -> None:
        for frames in unlabelled:
            if not self._owners.is_background(frames):
                problem = (
                    f"No labels were found for the frames in {frames}. {self._places_tried(self._groups[frames][0])} "
                    "Add their labels, or take the folder out of the split. If its frames hold no targets, "
                    "name the folder `background`, or give it an empty folder of labels or empty label files."
                )
                self._labels.problems |= dict.fromkeys(self._groups[frames], problem)

    def _check_orphans(self) -> None:
        """If a label file has no frame while a frame has no label file, one of them is probably misnamed."""
        for (place, form), served in self._served.items():
            orphans = self._owners.orphans(place, form, served)
            self._labels.without_frame += len(orphans)
            unlabelled = [image for frames in served for image in self._groups[frames] if image not in self._files]
            if orphans and unlabelled:
                problem = (
                    f"{len(orphans)} of the label files in {place} match no frame, such as {orphans[0].name}, "
                    f"while {len(unlabelled)} of the frames have no {form} labels, such as {unlabelled[0].name}. "
                    "Give each label file its frame's name and use one label format, "
                    "or remove the label files whose frames are gone."
                )
                self._labels.problems |= dict.fromkeys(unlabelled, problem)

    def _check_misplaced(self) -> None:
        """A frame is not background if its label file is in another candidate folder, or in a subfolder."""
        owners = self._owners
        of_frames = {folder.name for folder in owners.known_folders}
        for (place, form), served in self._served.items():
            below = [
                one for one in owners.folders.below(place) if not (one.name in of_frames or splits_named(one.name))
            ]
            for frames in served:
                others = [one for one, is_own in owners.places(frames).items() if is_own and one != place]
                stray = {
                    image: file
                    for one in others + below
                    for image, file in owners.pairing.pairs(frames, one, form).items()
                }
                for image in (one for one in self._groups[frames] if one in stray and one not in self._files):
                    if stray[image] not in self._frame_of and holds_targets(stray[image], form):
                        self._labels.problems[image] = (
                            f"{stray[image]} seems to label {image.name}, but the other labels for that folder "
                            f"are in {place}. Move it there, or remove it."
                        )

    def _places_tried(self, image: Path) -> str:
        frames, places = image.parent, self._owners.places(image.parent)
        if self._split.labels:
            tried = f"They were looked for in {self._split.labels}."
        else:
            others = ", ".join(map(str, places))
            tried = (
                f"There is no YOLO label file such as {label_file(image)}, "
                f"and no mask, VOC XML file or COCO JSON entry in {others}."
            )
        if frames in self._refused:
            return f"{tried} {self._refused[frames]}"
        listings = (self._owners.folders.files(place) for place in places if place != frames)
        example = next((file for listing in listings for files in listing.values() for file in files), None)
        return f"{tried} The files there, such as {example.name}, match none of these frames." if example else tried

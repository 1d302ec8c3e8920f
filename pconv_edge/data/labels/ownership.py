"""Which folder of frames a label file belongs to. Frames are often numbered alike in every folder."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from pconv_edge.data.labels.folders import LABELS_FOLDER, Folders, is_background_name, is_layout_name
from pconv_edge.data.labels.pairing import SUFFIXES, Pairing, normalised_name
from pconv_edge.data.labels.split import Split


class Ownership:
    def __init__(self, split: Split) -> None:
        self._split = split
        self.folders = Folders()
        self.groups: dict[Path, list[Path]] = {}  # the split's frames, by their folders
        for image in split.images:
            self.groups.setdefault(image.parent, []).append(image)
        self.pairing = Pairing(self.folders, self.groups)
        levels = zip(*(folder.parts for folder in self.groups), strict=False)
        self._shared_depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        self.places: Callable[[Path], dict[Path, bool]] = cache(self._places)
        self._claims = cache(self._find_claims)

    def is_background(self, frames: Path) -> bool:
        """Whether the folder is marked as having no targets, by its name or by an empty labels folder."""
        names = frames.parts[min(self._shared_depth, len(frames.parts) - 1) :]
        own = (place for place, is_own in self.places(frames).items() if is_own)
        return any(map(is_background_name, names)) or any(one.is_dir() and not self.folders.files(one) for one in own)

    def conflict(self, frames: Path, place: Path, form: str) -> tuple[Path, Path] | None:
        """A label file in a shared folder that matches both these frames and another folder's, with that folder."""
        if not self.places(frames)[place]:
            for file in self.pairing.pairs(frames, place, form).values():
                if other := next((one for one in self._claims(place, form).get(file, []) if one != frames), None):
                    return file, other
        return None

    def orphans(self, place: Path, form: str, served: list[Path]) -> list[Path]:
        """The label files in `place` that belong to no frame, of this split or any other."""
        claimed = {
            normalised_name(file) for frames in served for file in self.pairing.pairs(frames, place, form).values()
        }
        if form == "mask" and place in served:  # the other images there are frames
            claimed |= {normalised_name(image) for image in self.folders.frames(place)}
        unclaimed = self.pairing.unclaimed(place, form, self._split.form is not None, claimed)
        if unclaimed:
            others = {frames for frames in self.known_folders if place in self.places(frames)}
            for parent in {frames.parent for frames in served if not self.places(frames)[place]}:
                others.update(self.folders.below(parent))
            others -= {place, *served}
            claimed = {normalised_name(image) for frames in others for image in self.folders.frames(frames)}
        return [file for file in unclaimed if normalised_name(file) not in claimed]

    @cached_property
    def known_folders(self) -> list[Path]:
        """Every split's frames folders; and, unless the YAML sets `labels`, nearby ones such as train or images."""
        known = [*self.groups, *self._split.other_folders()]
        if self._split.labels is None:
            parents = dict.fromkeys(folder.parent for folder in self.groups)
            nearby = (one for parent in parents for one in (parent, *self.folders.below(parent)))
            known += [one for one in nearby if is_layout_name(one.name) and not LABELS_FOLDER.fullmatch(one.name)]
        by_target: dict[Path, Path] = {}
        for folder in known:  # a link to a folder is not another folder
            by_target.setdefault(folder.resolve(), folder)
        return list(by_target.values())

    def has_labels_elsewhere(self, frames: Path, place: Path) -> bool:
        own = [one for one, is_own in self.places(frames).items() if is_own]
        return place not in own and any(self.pairing.pairs(frames, one, form) for one in own for form in SUFFIXES)

    def _places(self, frames: Path) -> dict[Path, bool]:
        """The folders that may hold these frames' labels, in order, and whether each serves these frames alone."""
        usual, named = self.folders.usual(frames), self._split.labels
        if named is None:
            return usual
        within = (named.joinpath(*frames.parts[-depth:]) for depth in (2, 1) if depth < len(frames.parts))
        return dict.fromkeys(within, True) | {named: usual.get(named, False)}

    def _find_claims(self, place: Path, form: str) -> dict[Path, list[Path]]:
        claims: dict[Path, list[Path]] = {}
        for frames in self.known_folders:
            looks_there = place in self.places(frames) and not self.is_background(frames)
            if looks_there and not self.has_labels_elsewhere(frames, place):
                for file in self.pairing.pairs(frames, place, form).values():
                    claims.setdefault(file, []).append(frames)
        return claims

"""Pair frames with their label files by name, in the formats that have one file for each frame."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Mapping
from functools import cache
from pathlib import Path

from pconv_edge.data.frames import IMAGE_SUFFIXES, is_image
from pconv_edge.data.labels.folders import MASK_ENDINGS, Folders

SUFFIXES = {"YOLO": {".txt"}, "mask": IMAGE_SUFFIXES, "VOC": {".xml"}}
ADDED_TO_NAME = re.compile(
    rf"(?:{'|'.join(map(re.escape, sorted(IMAGE_SUFFIXES)))}|\.txt|\.xml|[_.-](?:pixels0|masks?|labels?|gt))+$"
)
LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
YOLO_ROW = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*\d[\d.]*(?:[ \t]+[-+.,\de]+){4}")
SNIFFED_BYTES = 8192


class Pairing:
    """Pairs all frames of a folder, even those outside the split, so that their labels do not look orphaned."""

    def __init__(self, folders: Folders, listed: Mapping[Path, list[Path]]) -> None:
        self._listed = listed  # the split lists these, so they are frames even if named like masks
        self._folders = folders
        self.pairs: Callable[[Path, Path, str], dict[Path, Path]] = cache(self._pairs)
        self._by_normalised_name = cache(self._index)

    def unclaimed(self, place: Path, form: str, is_chosen: bool, claimed: Container[str]) -> list[Path]:
        """The files in `place` that hold targets, and whose normalised names are not in `claimed`."""
        other_forms = {suffix for name in SUFFIXES if name != form and is_chosen for suffix in SUFFIXES[name]}
        files = (
            file for name, files in self._by_normalised_name(place).items() if name not in claimed for file in files
        )
        return [file for file in files if file.suffix.lower() not in other_forms and holds_targets(file, form)]

    def _pairs(self, frames: Path, place: Path, form: str) -> dict[Path, Path]:
        listing = self._folders.files(place)
        if not listing:
            return {}
        images, pairs = dict.fromkeys([*self._listed.get(frames, []), *self._folders.frames(frames)]), {}
        for image in images:
            endings = ("", image.suffix, *(MASK_ENDINGS if form == "mask" else ()))
            candidates = (file for ending in endings for file in listing.get(image.stem + ending, []))
            usable = (file for file in candidates if file.suffix.lower() in SUFFIXES[form])
            # Beside a frame, an image of the same name is that frame.
            if file := next((one for one in usable if form != "mask" or one != image.with_suffix(one.suffix)), None):
                pairs[image] = file
        if form == "mask" and place == frames:  # there, an image with a similar name is another frame, not a mask
            return pairs
        left = {image: normalised_name(image) for image in images if image not in pairs}
        taken, namesakes = set(pairs.values()), Counter(left.values())
        for image, name in left.items():
            alike = self._by_normalised_name(place).get(name, [])
            free = [file for file in alike if file.suffix.lower() in SUFFIXES[form] and file not in taken]
            if len(free) == namesakes[name] == 1:
                pairs[image] = free[0]
        return pairs

    def _index(self, place: Path) -> dict[str, list[Path]]:
        index: dict[str, list[Path]] = {}
        for file in (file for files in self._folders.files(place).values() for file in files):
            index.setdefault(normalised_name(file), []).append(file)
        return index


def normalised_name(file: Path) -> str:
    """The stem without letter case, leading zeros, and the suffixes that labelling tools add."""
    name = unicodedata.normalize("NFC", file.stem).casefold().strip()
    return LEADING_ZEROS.sub("", ADDED_TO_NAME.sub("", name))


def holds_targets(file: Path, form: str) -> bool:
    """Judge by the content, to tell a label file from classes.txt, a list of frames or a cache."""
    if is_image(file):
        return form == "mask"
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        start = opened.read(SNIFFED_BYTES).replace(b"\0", b"")  # as in UTF-16
    return bool(YOLO_ROW.match(start)) or b"<bndbox" in start

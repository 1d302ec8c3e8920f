"""Where published datasets keep labels, as seen from a folder of frames."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pconv_edge.data.frames import find_images, is_image
from pconv_edge.data.labels.yolo import label_file

# As in images, JPEGImages and IRSTD1k_Img; and labels, masks, Annotations and IRSTD1k_Label.
FRAMES_FOLDER = re.compile(r"(?:(.*)[_-]|jpeg|png)?(?:images?|imgs?)", re.IGNORECASE)
LABELS_FOLDER = re.compile(r"(?:(.*)[_-])?(?:label|mask|annotation|xml)s?", re.IGNORECASE)
MASK_ENDINGS = ("_pixels0", "_mask", "_label")  # after the frame's own name
SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
LAYOUT_WORDS = {*SPLIT_WORDS, "frames", "image", "images", "img", "imgs", "jpegimages", "pngimages"}
BACKGROUND = re.compile(r"(?:background|bg|neg|negative|empty|notarget|noobject)s?(?:only|samples)?")


class Folders:
    """Each folder is listed once, however many frames ask."""

    def __init__(self) -> None:
        self.files: Callable[[Path], dict[str, list[Path]]] = cache(_files_by_stem)
        self.frames: Callable[[Path], list[Path]] = cache(self._frames)
        self.below: Callable[[Path], list[Path]] = cache(_subfolders)
        self._label_folders = cache(_label_folders)

    def usual(self, frames: Path) -> dict[Path, bool]:
        """The folders that may hold these frames' labels, in the order in which to try them.

        First YOLO's `labels` folder; then label folders next to the frames, or next to an `images` folder above them;
        then the frames' own folder. Each maps to whether it serves these frames alone: `labels` does so for `images`,
        but `images/val` shares it with other splits.
        """
        above = next((one for one in frames.parents if FRAMES_FOLDER.fullmatch(one.name)), frames)
        places = {label_file(frames / "frame").parent: True}
        for top in dict.fromkeys([frames, frames if FRAMES_FOLDER.fullmatch(frames.name) else above]):
            beside = self.beside(top)
            for folder in beside:
                places.setdefault(folder / frames.relative_to(top), folder in self._named_for(top))
            for folder in beside:
                places.setdefault(folder, False)
        places.pop(frames, None)
        return places | {frames: True}

    def beside(self, frames: Path) -> list[Path]:
        """The label folders next to these frames: for val_images, val_labels or labels, but never train_labels."""
        return list(dict.fromkeys([*self._named_for(frames), *self._label_folders(frames.parent).get("", [])]))

    def _named_for(self, frames: Path) -> list[Path]:
        named = FRAMES_FOLDER.fullmatch(frames.name)
        return self._label_folders(frames.parent).get((named[1] or "" if named else frames.name).lower(), [])

    def _frames(self, folder: Path) -> list[Path]:
        """The frames directly in the folder, of any split, without their masks."""
        by_stem = self.files(folder)
        images = {stem: list(filter(is_image, files)) for stem, files in by_stem.items()}
        masks = {stem + ending for stem, found in images.items() if found for ending in MASK_ENDINGS}
        return [image for stem, found in images.items() if stem not in masks for image in found]


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


def splits_named(*names: str) -> set[str]:
    """The splits that these names mention: instances_train2017 gives `train`."""
    return {SPLIT_WORDS[word] for name in names for word in words_of(name) if word in SPLIT_WORDS}


def is_layout_name(name: str) -> bool:
    """Whether it is a generic folder name that any dataset may have, such as images or val2017."""
    words = words_of(name)
    return bool(words) and (set(words) <= LAYOUT_WORDS or name.lower() in ("labels", "masks", "annotations"))


def is_background_name(name: str) -> bool:
    """Whether the name means "no targets", as negatives and val_background do, but cloud_background does not."""
    return bool(BACKGROUND.fullmatch("".join(word for word in words_of(name) if word not in LAYOUT_WORDS)))


def find_frames(folder: Path) -> list[Path]:
    """The images in and below a folder, without those that are masks of the others."""
    images, folders = find_images(folder), Folders()
    parents = {parent for one in {image.parent for image in images} for parent in (one, *one.parents)}
    inside = (one for one in parents if folder in one.parents and FRAMES_FOLDER.fullmatch(one.name))
    of_labels = {labels for frames in inside for labels in folders.beside(frames)}
    stems = {image.with_suffix("") for image in images}

    def is_mask(image: Path) -> bool:
        bare = (image.stem.removesuffix(ending) for ending in MASK_ENDINGS)
        return any(one != image.stem and image.parent / one in stems for one in bare)

    return [image for image in images if not (is_mask(image) or (of_labels and of_labels & set(image.parents)))]


def _label_folders(parent: Path) -> dict[str, list[Path]]:
    """The label folders in `parent`, by prefix: val_labels is under "val", and labels under the empty string."""
    folders: dict[str, list[Path]] = {}
    for path in sorted(parent.iterdir()):
        if (named := LABELS_FOLDER.fullmatch(path.name)) and path.is_dir():
            folders.setdefault((named[1] or "").lower(), []).append(path)
    return folders


def _subfolders(parent: Path) -> list[Path]:
    return [path for path in sorted(parent.iterdir()) if path.is_dir()]


def _files_by_stem(folder: Path) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not path.name.startswith("."):
            files.setdefault(path.stem, []).append(path)
    return files

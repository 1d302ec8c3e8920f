"""Frames and their labels: a split of a dataset, or a folder of unlabelled frames."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from pconv_edge.data.frames import count_by_ending, find_files, is_image, read_frame, read_header
from pconv_edge.data.labels.finding import find_labels
from pconv_edge.data.labels.folders import FRAMES_FOLDER, LABELS_FOLDER, find_frames
from pconv_edge.data.labels.rows import Rows
from pconv_edge.data.names import common_folder, name_folders
from pconv_edge.data.scale import NEEDS_SCALE, Scale
from pconv_edge.data.splits import DatasetFile
from pconv_edge.errors import InputError
from pconv_edge.storage import hash_file, hash_values
from pconv_edge.wording import plural

T = TypeVar("T")

METADATA_SUFFIXES = {".cache", ".json", ".txt", ".xml", ".yaml", ".yml"}  # not reported as skipped frames


@dataclass(frozen=True, eq=False)
class Sample:
    image: Path
    sha256: str  # of the file, which unlike decoded pixels is the same on every machine
    labels: Rows | None = None
    is_deep: bool = False  # more than 8 bits a pixel

    @property
    def has_targets(self) -> bool:
        return self.labels is not None and len(self.labels) > 0


@dataclass(frozen=True)
class Dataset:
    path: Path
    samples: list[Sample]
    classes: list[str] | None  # None where there are no labels
    origin: str = ""  # where the frames were found, and which labels
    left_out: tuple[str, ...] = ()
    folder_names: Mapping[Path, str] = field(default_factory=dict)

    @property
    def found(self) -> str:
        """A summary of the frames and labels. It holds no absolute path, since it goes into shared results."""
        if self.classes is None:
            counts = f"{plural(len(self.samples), 'frame')} without labels"
        else:
            labelled = sum(sample.has_targets for sample in self.samples)
            targets = sum(len(sample.labels) for sample in self.samples if sample.labels is not None)
            counts = (
                f"{plural(labelled, 'frame')} with labels, {len(self.samples) - labelled} taken as background, "
                f"{plural(targets, 'target')}"
            )
        left_out = f"; left out: {'; '.join(self.left_out)}" if self.left_out else ""
        return f"{self.origin}: {counts}{left_out}" if self.origin else counts + left_out

    @property
    def key(self) -> str:
        return hash_values([(s.sha256, None if s.labels is None else s.labels.tolist()) for s in self.samples])

    @property
    def showcase(self) -> Sample:
        """The report's example frame. It depends on the dataset alone, so it is the same for every model."""
        candidates = [sample for sample in self.samples if sample.has_targets] or self.samples
        return candidates[len(candidates) // 2]

    @property
    def showcase_key(self) -> str:
        return hash_values(replace(self, samples=[self.showcase]).key, self.name_of(self.showcase))

    def spread(self, count: int) -> list[Sample]:
        return spread(self.samples, count)

    def name_of(self, sample: Sample) -> str:
        """Its path from the dataset's folder, which is the same on every machine."""
        folder = sample.image.parent
        known = self.folder_names
        if folder not in known:
            known = name_folders([folder], self.path if self.path.is_dir() else self.path.parent, [])
        return Path(known[folder], sample.image.name).as_posix()

    def without(self, hashes: Container[str]) -> "Dataset":
        return replace(self, samples=[sample for sample in self.samples if sample.sha256 not in hashes])

    def check_depth(self, scale: Scale | None) -> None:
        if scale is None and (deep := next((sample for sample in self.samples if sample.is_deep), None)):
            raise InputError(f"{deep.image} has over 8 bits a pixel. {NEEDS_SCALE}.")

    def check_classes(self, model_classes: Sequence[str]) -> None:
        if self.classes is None:
            return
        # A single class cannot be confused with another, and classes called 0, 1, … have no real names to compare.
        names_matter = len(model_classes) > 1 and not all(name.isdigit() for name in model_classes)
        names_differ = [name.casefold() for name in self.classes] != [name.casefold() for name in model_classes]
        if len(self.classes) != len(model_classes) or (names_matter and names_differ):
            raise InputError(
                f"{self.path} has the classes {self.classes}, but the model has {list(model_classes)}. "
                "Use a dataset with the model's classes, in the same order."
            )


def spread(items: Sequence[T], count: int) -> list[T]:
    """Up to `count` of the items, evenly spaced."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def spread_preferring(preferred: Sequence[T], items: Sequence[T], count: int) -> list[T]:
    """Up to `count` of the items, evenly spaced. Seven in eight are from `preferred`, if it has enough."""
    known = set(preferred)
    others = spread([item for item in items if item not in known], max(count // 8, count - len(preferred)))
    return spread(preferred, count - len(others)) + others


def load_dataset(path: Path) -> Dataset:
    """Find every frame and check every label, so that a mistake shows before the long work starts."""
    if path.is_dir():
        return load_folder(path, "--data")
    if not path.is_file():
        raise InputError(f"There is no dataset at {path}. Give --data a YOLO dataset YAML, or a folder of frames.")
    file = DatasetFile.read(path)
    classes = file.classes
    images, problems = file.frames("val")
    if problems:
        raise InputError(problems[0])
    if not images:
        raise InputError(f"The `val` split of {path} has no images. Point `val` at a folder of frames.")
    labels = find_labels(file.split("val", images))
    if not labels.forms:
        raise InputError(
            f"No labels were found for the `val` frames of {path}. {labels.places_tried} "
            "Set `labels` in the YAML to their location, or give --data the folder of frames to measure without labels."
        )
    if labels.problems:
        raise InputError(next(iter(labels.problems.values())))
    samples = [_sample(image, labels.read(image, classes)) for image in labels.frames]
    names = name_folders((image.parent for image in labels.frames), path.parent, file.roots)
    moved = " and ".join(f"`{key}`" for key in sorted(file.moved))
    elsewhere = f" (found elsewhere than stated in {moved})" if moved else ""
    origin = f"in {common_folder(names.values())}{elsewhere}, with {labels.describe()}"
    left_out = *labels.left_out(), *_not_images(file.files_in_folders("val"))
    return Dataset(path, samples, classes, origin, left_out, names)


def load_training_split(path: Path, most: int) -> tuple[Dataset, list[str]]:
    """Up to `most` training frames, and a message for each problem. Bad frames are skipped, as in training."""
    file = DatasetFile.read(path)
    images, problems = file.frames("train")
    labels = None
    try:
        labels = find_labels(file.split("train", images)) if images else None
    except InputError as error:
        problems.append(str(error))
    if labels and labels.forms:
        problems += [f"{image}: {problem}" for image, problem in labels.problems.items()]
        images = [image for image in labels.frames if image not in labels.problems]
    with_targets = [image for image in images if image in labels.readers] if labels else []
    samples = []
    for image in spread_preferring(with_targets, images, most):
        try:
            read_frame(image)
            samples.append(_sample(image, labels.read(image, file.classes) if labels and with_targets else None))
        except InputError as error:
            problems.append(str(error))
    names = name_folders((image.parent for image in images), path.parent, file.roots)
    return Dataset(path, samples, file.classes if with_targets else None, folder_names=names), problems


def load_folder(folder: Path, option: str, most: int | None = None) -> Dataset:
    # Taking every image here would mix the splits, ignore the labels, and take masks for frames.
    inside = sorted(one.name for one in folder.glob("*/")) if folder.is_dir() else []
    frames, labels = (next(filter(kind.fullmatch, inside), None) for kind in (FRAMES_FOLDER, LABELS_FOLDER))
    if frames and labels:
        raise InputError(
            f"{folder} is a labelled dataset, not a folder of frames. "
            f"Give --data its YAML file, or give {option} its folder of frames. "
            f"A YAML needs only `val: {frames}` (or the list of its test frames) and `names: [target]`."
        )
    images = find_frames(folder)
    if not images:
        raise InputError(f"There are no images in {folder}. Give {option} a folder of frames.")
    samples = [_sample(image, None) for image in spread(images, most or len(images))]
    names = name_folders((image.parent for image in images), folder, [])
    return Dataset(folder, samples, None, left_out=_not_images(find_files(folder)), folder_names=names)


def _not_images(files: Iterable[Path]) -> tuple[str, ...]:
    others = [file for file in files if not is_image(file) and file.suffix.lower() not in METADATA_SUFFIXES]
    return (f"files that are not images ({count_by_ending(others)})",) if others else ()


def _sample(image: Path, labels: Rows | None) -> Sample:
    is_deep = read_header(image).is_deep
    return Sample(image, hash_file(image), labels, is_deep)

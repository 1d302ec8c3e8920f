"""Frames and their labels: a split of a dataset, or a folder of unlabelled frames."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from pconv_edge.data.classes import match_classes
from pconv_edge.data.frames import (
    NOTABLE_SHRINKING,
    count_by_ending,
    find_files,
    find_images,
    is_image,
    read_frame,
    read_header,
    shrinking,
)
from pconv_edge.data.labels.finding import find_labels
from pconv_edge.data.labels.folders import find_frames
from pconv_edge.data.labels.rows import DONT_CARE, Rows, as_rows
from pconv_edge.data.names import common_folder, name_folders
from pconv_edge.data.scale import NEEDS_SCALE, Scale
from pconv_edge.data.splits import DatasetFile
from pconv_edge.data.suggestion import advice_for, is_dataset_folder
from pconv_edge.data.video import is_video
from pconv_edge.data.video_frames import frames_folder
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
    size: tuple[int, int] = (0, 0)  # height and width, where the file was looked at

    @property
    def target_count(self) -> int:
        return 0 if self.labels is None else int((self.labels[:, 0] != DONT_CARE).sum())

    @property
    def has_targets(self) -> bool:
        return self.target_count > 0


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
            targets = sum(sample.target_count for sample in self.samples)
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

    def shrunk_by(self, input_size: tuple[int, int]) -> list[Sample]:
        """The frames that an input of this size shrinks notably."""
        return [one for one in self.samples if shrinking(one.size, input_size) >= NOTABLE_SHRINKING]

    def check_depth(self, scale: Scale | None) -> None:
        if scale is None and (deep := next((sample for sample in self.samples if sample.is_deep), None)):
            raise InputError(f"{deep.image} has over 8 bits a pixel. {NEEDS_SCALE}.")

    def for_model(self, model_classes: Sequence[str]) -> "Dataset":
        """With the labels numbered as the model numbers its classes, and without those of other classes."""
        if self.classes is None:
            return self
        numbers = match_classes(self.classes, model_classes)
        if numbers is None:
            raise InputError(
                f"{self.path} has the classes {self.classes}, but the model has {list(model_classes)}. Classes are "
                "matched by name, so write the model's names for the same classes in the YAML's `names`."
            )
        samples, counts = [], Counter[int]()
        for sample in self.samples:
            assert sample.labels is not None
            counts.update(int(label) for label in sample.labels[:, 0])
            rows = ((numbers[label], *box) for label, *box in sample.labels.tolist() if label in numbers)
            samples.append(replace(sample, labels=as_rows(rows)))
        others = [f"{count} {self.classes[label]}" for label, count in sorted(counts.items()) if label not in numbers]
        regions = sum(count for label, count in counts.items() if numbers.get(label) == DONT_CARE)
        notes = [f"labels of classes that the model lacks ({', '.join(others)})"] if others else []
        notes += [f"don't-care regions, which count neither way ({regions})"] if regions else []
        return replace(self, samples=samples, classes=list(model_classes), left_out=(*self.left_out, *notes))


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
    if path.is_dir() or is_video(path):
        return load_folder(path, "--data")
    if not path.is_file():
        raise InputError(f"There is no dataset at {path}. Give --data a dataset YAML, a folder of frames or a video.")
    file = DatasetFile.read(path)
    classes = list(file.classes)  # VOC and COCO labels may add others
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
    read = {image: labels.read(image, classes) for image in labels.frames}
    _check_names(file, classes, read)
    samples = [_sample(image, rows, file.label_offset) for image, rows in read.items()]
    empty = sum(map(len, read.values())) - sum(sample.target_count for sample in samples)
    names = name_folders((image.parent for image in labels.frames), path.parent, file.roots)
    moved = " and ".join(f"`{key}`" for key in sorted(file.moved))
    elsewhere = f" (found elsewhere than stated in {moved})" if moved else ""
    origin = f"in {common_folder(names.values())}{elsewhere}, with {labels.describe()}"
    left_out = *labels.left_out(), *_not_images(file.files_in_folders("val"))
    left_out += (f"boxes with no width or height ({empty})",) if empty else ()
    return Dataset(path, samples, classes, origin, left_out, names)


def _check_names(file: DatasetFile, classes: list[str], labels: Mapping[Path, Rows]) -> None:
    """If the labels have a name that the YAML lacks, while one of the YAML's is never used, one may be misspelt."""
    used = {int(label) for rows in labels.values() for label in rows[:, 0]}
    unused = [name for index, name in enumerate(file.classes) if index not in used]
    if unused and (unlisted := classes[len(file.classes) :]):
        example = next(image for image, rows in labels.items() if len(file.classes) in rows[:, 0])
        raise InputError(
            f"The labels have the classes {unlisted}, as for {example.name}, which `names` in {file.path} lacks. "
            f"They never have {unused}. "
            "Correct the spelling in `names`; or, if these are different classes, list them all."
        )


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
    samples, classes = [], list(file.classes)
    for image in spread_preferring(with_targets, images, most):
        try:
            read_frame(image)
            rows = labels.read(image, classes) if labels and with_targets else None
            samples.append(_sample(image, rows, file.label_offset))
        except InputError as error:
            problems.append(str(error))
    names = name_folders((image.parent for image in images), path.parent, file.roots)
    return Dataset(path, samples, classes if with_targets else None, folder_names=names), problems


def load_folder(folder: Path, option: str, most: int | None = None) -> Dataset:
    """The frames of a folder or of a video, without labels."""
    if is_video(folder):
        images = find_images(frames := frames_folder(folder))
        samples = [_sample(image, None) for image in spread(images, most or len(images))]
        return Dataset(folder, samples, None, folder_names={frames: folder.name})
    if is_dataset_folder(folder):
        remedy = advice_for(folder) if option == "--data" else f"Give {option} its folder of training frames."
        raise InputError(f"{folder} is a labelled dataset, not a folder of frames. {remedy}")
    images = find_frames(folder)
    if not images:
        raise InputError(f"There are no images in {folder}. Give {option} a folder of frames.")
    samples = [_sample(image, None) for image in spread(images, most or len(images))]
    names = name_folders((image.parent for image in images), folder, [])
    return Dataset(folder, samples, None, left_out=_not_images(find_files(folder)), folder_names=names)


def _not_images(files: Iterable[Path]) -> tuple[str, ...]:
    others = [file for file in files if not is_image(file) and file.suffix.lower() not in METADATA_SUFFIXES]
    return (f"files that are not images ({count_by_ending(others)})",) if others else ()


def _sample(image: Path, labels: Rows | None, offset: tuple[float, float] = (0, 0)) -> Sample:
    header = read_header(image)
    if labels is not None:
        labels = labels[labels[:, 3:].min(axis=1) > 0]
        labels[:, 1:3] += offset[0] / header.width, offset[1] / header.height
    return Sample(image, hash_file(image), labels, header.is_deep, (header.height, header.width))

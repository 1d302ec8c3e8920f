"""Given a dataset's own folder, work out a YAML that reads it and scores no training frames."""

import json
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path

from pconv_edge.data.frames import find_files, is_image
from pconv_edge.data.labels.finding import find_labels
from pconv_edge.data.labels.folders import FRAMES_FOLDER, LABELS_FOLDER, splits_named
from pconv_edge.data.splits import LARGEST_LIST, DatasetFile
from pconv_edge.errors import InputError
from pconv_edge.storage import read_text

MOST_TRIES = 60
DEEPEST = 3  # as in ImageSets/Main/val.txt
MOST_CLASSES = 1000


def is_dataset_folder(folder: Path) -> bool:
    """Taking every image in it would mix the splits, ignore the labels, and take masks for frames."""
    inside = [one for one in folder.glob("*/") if one.is_dir()]
    splits = [one for one in inside if splits_named(one.name)]
    has_frames = any(FRAMES_FOLDER.fullmatch(one.name) for one in inside) or splits
    below = (one for split in splits for one in split.glob("*/"))
    return bool(has_frames) and any(LABELS_FOLDER.fullmatch(one.name) for one in (*inside, *below))


def advice_for(root: Path) -> str:
    if own := sorted(path for path in root.iterdir() if path.suffix in (".yaml", ".yml")):
        return f"Give --data its YAML file, such as {own[0]}."
    for fields in islice(_candidates(root), MOST_TRIES):
        try:
            fields["names"] = json.dumps(_class_names(root, fields), ensure_ascii=False)
        except InputError:
            continue
        lines = "".join(f"\n  {key}: {_as_yaml(key, value)}" for key, value in fields.items())
        return f"Save these lines as {root / 'data.yaml'}, check the names, and give --data that file:{lines}"
    return (
        f"No list or folder of its test frames was found. List the frames that training did not see in "
        f"{root / 'test.txt'}, one name a line, and give --data a YAML beside it with `val: test.txt` and "
        "`names: [target]`."
    )


def _as_yaml(key: str, value: str) -> str:
    is_plain = key == "names" or all(one.isalnum() or one in "/._-" for one in value)
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _candidates(root: Path) -> Iterator[dict[str, str]]:
    """The plainest first."""
    files = find_files(root)
    with_images = dict.fromkeys(file.parent for file in files if is_image(file))
    of_frames = [one for one in with_images if not any(map(LABELS_FOLDER.fullmatch, one.relative_to(root).parts))]
    lists = [file for file in files if file.suffix in (".txt", ".json") and not file.with_suffix(".png").exists()]
    places = [one.relative_to(root) for one in (*of_frames, *lists) if len(one.relative_to(root).parts) <= DEEPEST]

    def named(split: str) -> list[str]:
        fitting = (
            one for one in places if splits_named(*(one.parts if root / one in with_images else [one.stem])) == {split}
        )
        return [one.as_posix() for one in fitting if "trainval" not in one.name]

    nested = dict.fromkeys(
        file.parent.relative_to(root).as_posix() for file in files if LABELS_FOLDER.fullmatch(file.parent.parent.name)
    )
    for labels, val in product(["", *nested], [*named("val"), *named("test")]):
        train = max(named("train"), key=lambda one: _likeness(one, val), default="")
        for images in "", *(one.relative_to(root).as_posix() for one in of_frames if val.endswith(".txt")):
            fields = {"train": train, "val": val, "images": images, "labels": labels}
            yield {key: value for key, value in fields.items() if value}


def _likeness(train: str, val: str) -> tuple[bool, int]:
    return Path(train).suffix == Path(val).suffix, len(set(train.split("_")) & set(val.split("_")))


def _class_names(root: Path, fields: dict[str, str]) -> list[str]:
    """Raises InputError unless such a YAML reads whole, and its two splits share no frame."""
    file = DatasetFile(root / "data.yaml", fields)
    images, problems = file.frames("val")
    labels = find_labels(file.split("val", images)) if images and not problems else None
    if not (labels and labels.forms) or labels.problems or set(images) & set(file.frames("train")[0]):
        raise InputError("it does not work")
    if "YOLO" in labels.forms:  # which has only numbers
        if listed := next(root.rglob("classes.txt"), None):
            return [line.strip() for line in read_text(listed, LARGEST_LIST).splitlines() if line.strip()]
        numbers = list(map(str, range(MOST_CLASSES)))
        count = 1 + int(max(labels.read(image, numbers)[:, 0].max(initial=0) for image in labels.frames))
        return ["target"] if count == 1 else [f"the name of class {number}" for number in numbers[:count]]
    names: list[str] = []
    for image in labels.frames:
        labels.read(image, names)
    return names or ["target"]

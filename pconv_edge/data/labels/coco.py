"""COCO JSON: one file with the labels of a whole split."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from pconv_edge.data.labels.folders import splits_named
from pconv_edge.data.labels.rows import Rows, as_rows, class_number, labelled_size, row_of
from pconv_edge.errors import InputError, summarise
from pconv_edge.storage import read_text

LARGEST_COCO_FILE = 256 << 20


class CocoFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            content = json.loads(read_text(path, LARGEST_COCO_FILE))
            self._categories = {one["id"]: str(one["name"]) for one in content["categories"]}
            self._frames: list[dict[str, Any]] = content["images"]
            # HIT-UAV is published with the keys `filename` and `annotation`.
            self.names = [(one.get("file_name") or one["filename"]).replace("\\", "/") for one in self._frames]
            self._targets: dict[object, list[Any]] = {frame["id"]: [] for frame in self._frames}
            for target in content["annotation" if "annotation" in content else "annotations"]:
                self._targets[target["image_id"]].append(target)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{path} is not COCO JSON ({summarise(error)}). It needs `images`, `annotations` and `categories`, "
                "and each annotation's `image_id` must be among the images."
            ) from None

    def match(self, images: Sequence[Path]) -> dict[Path, int]:
        """Each frame's index in `images`. Where file names repeat, as in sequences, the longest common tail wins."""
        by_tail: dict[tuple[str, ...], list[int]] = {}
        for entry, name in enumerate(self.names):
            for tail in _tails(PurePosixPath(name)):
                by_tail.setdefault(tail, []).append(entry)
        claims: dict[tuple[str, ...], list[Path]] = {}
        for image in images:
            longest = next((tail for tail in _tails(image) if tail in by_tail), None)
            if longest and not all(_of_other_split(self.names[entry], image) for entry in by_tail[longest]):
                claims.setdefault(longest, []).append(image)
        entries: dict[int, Path] = {}
        for tail in sorted(claims, key=len, reverse=True):
            free = [entry for entry in by_tail[tail] if entry not in entries]
            if free and len(free) + len(claims[tail]) > 2:
                raise InputError(
                    f"In {self.path}, the name {tail[-1]} could mean more than one frame. "
                    "Include the folder in each `file_name`."
                )
            entries.update(zip(free, claims[tail], strict=False))
        return {image: entry for entry, image in entries.items()}

    def read(self, entry: int, image: Path, classes: list[str]) -> Rows:
        frame, rows = self._frames[entry], []
        try:
            size = labelled_size(image, frame.get("height"), frame.get("width"))
            for target in self._targets[frame["id"]]:
                if not target.get("iscrowd"):
                    x, y, width, height = map(float, target["bbox"])
                    label = class_number(self._categories[target["category_id"]], classes)
                    rows.append(row_of(label, (x, y, x + width, y + height), size))
        except (ValueError, KeyError, TypeError) as error:
            problem = str(error)
            if isinstance(error, KeyError):
                problem = f"an annotation lacks the key {error}, or has it as an unknown `category_id`"
            raise InputError(f"{self.path}, {image.name}: {problem}. Correct the file or the dataset's YAML.") from None
        return as_rows(rows)


def _of_other_split(name: str, image: Path) -> bool:
    """train/0001.png is not val/0001.png."""
    listed, found = (splits_named(*path.parent.parts[-2:]) for path in (PurePosixPath(name), image))
    return bool(listed and found and not listed & found)


def _tails(path: PurePath) -> Iterator[tuple[str, ...]]:
    """The path's tails in lower case, longest first: a/b/c.png, b/c.png, c.png."""
    parts = tuple(part.lower() for part in path.parts)
    return (parts[start:] for start in range(len(parts)))

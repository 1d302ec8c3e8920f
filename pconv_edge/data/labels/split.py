"""What a dataset's YAML says of one split."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Split:
    name: str
    entries: list[str]  # the split's paths, as the YAML writes them
    images: list[Path]
    labels: Path | None  # a folder or a COCO file, where the user names one
    form: str | None  # the YAML's `label_form`, if it has one
    other_folders: Callable[[], list[Path]]  # the other splits' frames folders, listed only when needed

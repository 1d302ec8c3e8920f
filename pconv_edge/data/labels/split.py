"""What a dataset's YAML says of one split."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Split:
    name: str
    entries: list[str]  # as they are written
    images: list[Path]
    labels: Path | None  # a folder or a COCO file, where the user names one
    form: str | None  # where the user chooses one
    other_folders: Callable[[], list[Path]]  # of the other splits' frames, which are listed only if they are needed

"""The layout of an output folder, through which `export` hands its work to `bench`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import BaseModel

from pconv_edge.artifacts.manifest import MANIFEST, Manifest, read_manifest
from pconv_edge.errors import InputError, NewerFormatError
from pconv_edge.sharing import MayHoldPaths
from pconv_edge.storage import Document, locked, write_atomically

Status = Literal["ok", "failed", "skipped"]
MEASUREMENTS, LOGS, IMPORTED = "cells", "logs", "imported"
CLAIM = ".pconv-edge-output"
SIZES, SIZE_NAME = "pconv-edge-sizes.txt", re.compile(r"\d+x\d+")


class ExportOutcome(BaseModel):
    artifact: str
    status: Status
    reason: MayHoldPaths | None = None


class TargetDevice(BaseModel, extra="forbid"):
    """The hardware that --target names, and how a measurement on it is told from one on any other machine."""

    name: str
    architectures: list[str]
    board: str | None = None  # a part of its model's name
    device: str | None = None  # the --device that reaches it, where that is not the engine's first
    has_runner: bool = True


class ExportRecord(Document):
    """How the latest export ended, so that results can also show the artifacts that are not there."""

    description: ClassVar[str] = "an export record"

    outcomes: list[ExportOutcome]
    command: MayHoldPaths | None = None
    target: TargetDevice | None = None

    @property
    def failed(self) -> bool:
        return any(outcome.status == "failed" for outcome in self.outcomes)


@dataclass(frozen=True)
class OutputFolder:
    root: Path
    beside: tuple[str, ...] = field(default=(), compare=False)  # the imported files to measure with its artifacts

    @property
    def reference(self) -> Path:
        return self.root / "reference"

    @property
    def slim(self) -> Path:
        """The slim torch model, which slim artifacts are made from and verified against."""
        return self.root / "slim"

    def source_of(self, manifest: Manifest) -> Path | None:
        """The torch model that an artifact must reproduce, with its probe frames, if this folder has it."""
        if not manifest.slimming:
            return self.reference if self.read_reference() else None
        slim = readable_manifest(self.slim)
        return self.slim if slim and slim.key == manifest.slimming.key else None

    @property
    def export_record(self) -> Path:
        return self.root / "export.json"

    @property
    def results(self) -> Path:
        return self.root / "results.json"

    @property
    def measurements(self) -> Path:
        return self.root / MEASUREMENTS

    def artifact(self, name: str) -> Path:
        return self.root / "artifacts" / name

    def imported(self, name: str) -> Path:
        """A copy of a file that Ultralytics exported. It is measured only by the command that names that file."""
        return self.root / IMPORTED / name

    def of_size(self, size: tuple[int, int]) -> "OutputFolder":
        """An export at several input sizes gives each an output folder of its own, inside this one."""
        return OutputFolder(self.root / "{}x{}".format(*size))

    def record_sizes(self, folders: list["OutputFolder"]) -> bool:
        """Say which folders the latest export goes to, and whether those are others than before."""
        before = self.current()
        if folders != [self] or (self.root / SIZES).exists():
            self.root.mkdir(parents=True, exist_ok=True)
            write_atomically(
                self.root / SIZES, "".join(f"{one.root.name}\n" for one in folders if one != self).encode()
            )
        return folders != before

    def current(self) -> list["OutputFolder"]:
        """The folders of the latest export: those of its input sizes if it had several, or else this one."""
        names = (self.root / SIZES).read_text().split() if (self.root / SIZES).is_file() else []
        return [OutputFolder(self.root / name) for name in names if SIZE_NAME.fullmatch(name)] or [self]

    @property
    def is_one_of_several_sizes(self) -> bool:
        return bool(SIZE_NAME.fullmatch(self.root.name)) and (self.root.parent / SIZES).is_file()

    @property
    def is_left_over(self) -> bool:
        """A later export went to other folders, and may be of another checkpoint."""
        top = OutputFolder(self.root.parent) if self.is_one_of_several_sizes else self
        return self not in top.current()

    @property
    def whole(self) -> "OutputFolder":
        """The output folder that a single artifact lies in, if it does; or else this one."""
        above = self.root.resolve().parent
        return OutputFolder(above.parent) if self.is_one_artifact and above.name == "artifacts" else self

    def folder_of(self, artifact: str) -> Path:
        """By the name that results give it."""
        if (self.imported(artifact) / MANIFEST).is_file():
            return self.imported(artifact)
        if self.is_one_artifact:
            return self.root
        return self.reference if artifact == self.reference.name else self.artifact(artifact)

    @property
    def is_one_artifact(self) -> bool:
        return (self.root / MANIFEST).is_file()

    def artifacts(self, may_be_none: bool = False) -> list[Path]:
        """The root may also be a single artifact's folder."""
        imported = list(map(self.imported, self.beside))
        if self.is_one_artifact:
            return [self.root, *imported]
        if (sizes := self.current()) != [self] and not may_be_none:
            raise InputError(f"{self.root} has several input sizes. Give the folder of one, such as {sizes[0].root}.")
        found = sorted(path.parent for path in self.root.glob(f"artifacts/[!.]*/{MANIFEST}")) + imported
        if not (found or may_be_none):
            raise InputError(f"There are no artifacts in {self.root}. Give the folder that `pconv-edge export` wrote.")
        return found

    @property
    def holds_models(self) -> bool:
        return bool(self.artifacts(may_be_none=True)) or any(self.root.glob(f"{IMPORTED}/*/{MANIFEST}"))

    def read_record(self) -> ExportRecord:
        return ExportRecord.read(self.export_record) if self.export_record.is_file() else ExportRecord(outcomes=[])

    def read_reference(self) -> Manifest | None:
        return read_manifest(self.reference) if (self.reference / MANIFEST).is_file() else None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """For one run at a time, and never at the cost of files that were there before."""
        if not ((self.root / CLAIM).exists() or any(map(whole_manifest, self._manifest_folders()))):
            taken = [
                self.export_record,
                self.results,
                *self.reference.glob("*"),
                *self.slim.glob("*"),
                *self.root.glob("artifacts/*-*/m*.*"),
            ]
            taken += [
                self.log("reference"),
                *self.root.glob("logs/export-*-*.log"),
                *self.root.glob("logs/bench-*-*.log"),
            ]
            for path in filter(Path.exists, taken):
                raise InputError(f"{path} was not written by pconv-edge, which needs that place. Change --out.")
        with locked(self.root):
            (self.root / CLAIM).touch()
            for left_by_a_kill in (*self.root.glob(".*.[0-9]*.partial"), *self.measurements.glob(".*.partial")):
                left_by_a_kill.unlink()
            yield

    def _manifest_folders(self) -> list[Path]:
        return [self.root, self.reference, *self.root.glob("artifacts/*")]

    def log(self, name: str) -> Path:
        return self.root / LOGS / f"{name}.log"


def readable_manifest(folder: Path) -> Manifest | None:
    """The manifest in this folder, if there is a sound one. Its files are not read."""
    try:
        return read_manifest(folder)
    except NewerFormatError:
        raise
    except InputError:
        return None


def whole_manifest(folder: Path) -> Manifest | None:
    """The manifest of finished, undamaged work in this folder, if there is any."""
    if manifest := readable_manifest(folder):
        with suppress(InputError):
            manifest.check_files(folder)
            return manifest
    return None

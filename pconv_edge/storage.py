"""Hashes, atomic writes and the versioned JSON files in which the stages meet."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BufferedWriter
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pconv_edge.errors import InputError, NewerFormatError
from pconv_edge.sharing import Sharing

D = TypeVar("D", bound="Document")

LARGEST_DOCUMENT = 512 << 20


def hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_values(*values: object) -> str:
    """A key for work whose inputs are these JSON-like values and pydantic models."""
    return hash_bytes(json.dumps(values, sort_keys=True, default=BaseModel.model_dump).encode())


@cache
def hash_own_code() -> str:
    """Part of every key, because installs from different commits can share a version number."""
    return hash_values([hash_file(path) for path in sorted(Path(__file__).parent.rglob("*.py"))])


def check_size(path: Path, largest: int, kind: str) -> None:
    if path.stat().st_size > largest:
        limit = f"{largest >> 20} MiB" if largest >> 20 else f"{largest >> 10} KiB"
        raise InputError(f"{path} is over the limit of {limit} for {kind}. Is it the right file?")


def read_text(path: Path, largest: int) -> str:
    """A file that a user wrote."""
    check_size(path, largest, "such a file")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pconv-edge"


def files_below(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def check_hashes(folder: Path, sha256_by_name: dict[str, str]) -> None:
    for name, sha256 in sha256_by_name.items():
        path = folder / name
        if not path.is_file():
            raise InputError(f"{path} is missing. Copy the whole folder, or export again.")
        if hash_file(path) != sha256:
            raise InputError(f"{path} was altered or cut short: its hash is wrong. Copy or export it again.")


@contextmanager
def replacing(path: Path) -> Iterator[BufferedWriter]:
    """Give a file that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def staged(folder: Path, index: str) -> Iterator[Path]:
    """Give a scratch folder, and move its files into `folder` if the block succeeds.

    The file named `index` vouches for the others, so it is removed first and arrives last.
    Files are moved one by one, so that anything else a user keeps in `folder` stays.
    """
    scratch = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        folder.mkdir(exist_ok=True)
        (folder / index).unlink(missing_ok=True)
        for name in sorted(files_below(scratch), key=lambda name: name == index):
            (folder / name).parent.mkdir(exist_ok=True)
            (scratch / name).replace(folder / name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep a second run out of an output folder. The system frees the lock if this process dies."""
    from filelock import FileLock, Timeout  # slow to import, and a Detector never needs it

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".pconv-edge.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another pconv-edge is working in {folder}. Wait for it, or use another folder.") from None
    try:
        yield
    finally:
        lock.release()


def has_mark(path: Path, mark: bytes) -> bool:
    """A file of ours has `mark` near its start. Any other is the user's."""
    with path.open("rb") as file:
        return mark in file.read(400)


def check_replaceable(path: Path, is_ours: Callable[[Path], bool]) -> None:
    if path.exists() and path.stat().st_size and not is_ours(path):
        raise InputError(
            f"{path} was not written by pconv-edge as this output, and would be replaced. Move it, or change --out."
        )


class Stored(BaseModel):
    """A part of a stored file in which a field has a key of its own, given by `stored_as`."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


def stored_as(key: str) -> Any:
    """A released key is fixed for good, whatever the code calls the field."""
    return Field(validation_alias=key, serialization_alias=key)


class Document(Stored):
    """A JSON file with a format version."""

    description: ClassVar[str]
    format_version: int = 1

    def write(self, path: Path, sharing: Sharing | None = None) -> None:
        write_atomically(path, self.model_dump_json(indent=1, context=sharing).encode() + b"\n")

    @classmethod
    def is_at(cls, path: Path) -> bool:
        """Whether the file is a document of this very kind, of any version."""
        required = (
            field.serialization_alias or name for name, field in cls.model_fields.items() if field.is_required()
        )
        needed = {"format_version", *required}
        with suppress(ValueError, RecursionError):
            content = json.loads(path.read_bytes()) if path.stat().st_size <= LARGEST_DOCUMENT else None
            return isinstance(content, dict) and needed <= content.keys()
        return False

    @classmethod
    def read(cls: type[D], path: Path, sharing: Sharing | None = None) -> D:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Give the path of {cls.description}.")
        check_size(path, LARGEST_DOCUMENT, cls.description)
        content = path.read_bytes()
        try:
            version = Document.model_validate_json(content).format_version
            if version > cls.model_fields["format_version"].default:
                raise NewerFormatError(
                    f"{path} has format version {version}, from a newer pconv-edge. Upgrade to read it."
                )
            return cls.model_validate_json(content, context=sharing)
        except ValidationError as error:
            first = error.errors()[0]
            problem = " ".join([*map(str, first["loc"]), first["msg"]])
            raise InputError(f"{path} is damaged or is not {cls.description} ({problem}). Make it again.") from None

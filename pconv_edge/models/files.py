"""Checks of a checkpoint and its author's source that need no torch, so that mistakes are reported at once."""

import os
import zipfile
import zlib
from pathlib import Path

from pconv_edge.errors import InputError
from pconv_edge.storage import check_size

LARGEST_CHECKPOINT = 1 << 30  # applies to the file, and to its unzipped content
USE_WHAT_TRAINING_WROTE = "Use the best.pt or last.pt that training wrote."
SAVE_THE_MODEL = "save the model itself with torch.save(model, path), instead of its state dict."
ZIP, OLD_TORCH = b"PK\x03\x04", b"\x80\x02\x8a\nl\xfc\x9cF"


def check_exists(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no checkpoint file at {path}. Give the path of a trained .pt file.")


def check_is_checkpoint(path: Path) -> None:
    check_exists(path)
    check_size(path, LARGEST_CHECKPOINT, "a checkpoint")
    with path.open("rb") as file:
        start = file.read(200)
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is a Git LFS pointer, not the checkpoint itself. Run `git lfs pull`.")
    if start.startswith(OLD_TORCH):
        raise InputError(f"{path} has the format of torch before 1.6. Load it, and save it again with torch.save.")
    if not ZIP.startswith(start[:4]):
        raise InputError(f"{path} is {_kind_of(start)}not a PyTorch checkpoint. {USE_WHAT_TRAINING_WROTE}")
    try:
        with zipfile.ZipFile(path) as archive:
            names = {Path(name).name for name in archive.namelist()}
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_CHECKPOINT:
                raise InputError(
                    f"{path} unpacks to over the limit of {LARGEST_CHECKPOINT >> 20} MiB for a checkpoint. "
                    "Is it the right file?"
                )
            is_whole = archive.testzip() is None  # torch itself would load damaged weights silently
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        is_whole = False
    if not is_whole:
        raise InputError(f"{path} is truncated or damaged ({path.stat().st_size:,} bytes). Copy or download it again.")
    if "constants.pkl" in names or "data.pkl" not in names:
        kind = "TorchScript" if "constants.pkl" in names else "a zip archive"
        raise InputError(f"{path} is {kind}, not a PyTorch checkpoint. {USE_WHAT_TRAINING_WROTE}")


def import_root(code: Path) -> Path:
    """The folder to put on sys.path: the one above any package that `code` is part of."""
    folder = code.resolve() if code.is_dir() else code.resolve().parent
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return folder


def source_files(code: Path) -> list[Path]:
    """The files that --code may import. Hidden folders and virtual environments are skipped."""
    if not (code.is_dir() or (code.is_file() and code.suffix == ".py")):
        return []
    root = import_root(code)
    files = []
    for folder, below, names in os.walk(root):
        here = Path(folder)
        own = [here / name for name in names if name.endswith(".py") and (here / name).is_file()]
        # Search all of the given folder. Outside it, descend only through folders that hold Python files.
        is_searched = here == root or own or here.is_relative_to(code.resolve())
        is_environment = "pyvenv.cfg" in names or "conda-meta" in below
        below[:] = [name for name in below if is_searched and not is_environment and not name.startswith(".")]
        files += own
    return sorted(files)


def _kind_of(start: bytes) -> str:
    if start[:1] == b"\x08" and start[2:3] in (b"\x12", b"\x1a", b"\x22", b"\x28", b"\x3a"):  # its first two fields
        return "an ONNX model, "
    if start[4:8] == b"TFL3":
        return "a TFLite model, "
    return "a web page or XML, " if start.lstrip().startswith(b"<") else ""

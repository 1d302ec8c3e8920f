"""What must not leave the user's machine in a file that people commit or hand on: paths, pixels and passwords.

A field with one of these types is whole in memory, and is cut down only when it is dumped with a `Sharing`.
"""

import base64
import hashlib
import os
import re
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer, SerializationInfo, ValidationInfo

LONGEST_PATH = 4096
PATH_START = re.compile(r"""(?<![^\s'"`(\[=,])(?:/(?=\S)|~/|\.\.[/\\]|[A-Za-z]:[/\\])""")
SEPARATOR = re.compile(r"""[/\\](?=[^\s'"])""")

# A password may hold any character, so all up to a word's last @ goes. Path() leaves one slash after a scheme.
BEFORE_HOST = re.compile(r"(?:(?<=[a-zA-Z]{2}:/)(/?)|(?<![^\s/])[^\s/:]+:(?!/))\S*@")
SECRET_SETTING = re.compile(
    r"""((?:pass|passwd|password|passphrase|pwd?|pas|token|key|secret|auth|sig|signature|credentials?)\s?=\s?)"""
    r"""("[^"]*"|'[^']*'|[^&\s]+)""",
    re.IGNORECASE,
)


@dataclass
class Sharing:
    """The context in which a document is written to its file, or read from it."""

    pictures: dict[str, bytes] = field(default_factory=dict)  # PNG files by name, which lie beside it


def without_passwords(text: str) -> str:
    """Hide what a URL has before its host, and settings such as password=… in a URL or a GStreamer pipeline."""
    return SECRET_SETTING.sub(r"\1***", BEFORE_HOST.sub(r"\1***@", text))


def without_paths(text: str) -> str:
    """Cut each path that leads out of the working directory down to its last part, as in …/data.yaml."""
    kept, done = "", 0
    for start in (found.start() for found in PATH_START.finditer(text)):
        if start >= done and (end := _end_of_folders(text, start)) > start:
            kept, done = f"{kept}{text[done:start]}…/", end
    return kept + text[done:]


def _end_of_folders(text: str, start: int) -> int:
    """A space ends a path, unless the path is in quotes or a folder of that name exists."""
    end, is_quoted = start, text[start - 1 : start] == "'"
    for separator in SEPARATOR.finditer(text, start, start + LONGEST_PATH):
        has_ended = re.search("'" if is_quoted else r"\s", text[end : separator.start()])
        if has_ended and not os.path.isdir(text[start : separator.end()]):  # noqa: PTH112  (Path's raises on a long name)
            break
        end = separator.end()
    return end


def _store_text(text: str, info: SerializationInfo) -> str:
    return without_paths(text) if isinstance(info.context, Sharing) else text


def _store_picture(picture: str, info: SerializationInfo) -> str:
    if not (picture and isinstance(info.context, Sharing)):
        return picture
    png = base64.b64decode(picture)
    name = f"{hashlib.sha256(png).hexdigest()[:16]}.png"
    info.context.pictures[name] = png
    return name


def _fetch_picture(stored: str, info: ValidationInfo) -> str:
    if not stored.endswith(".png"):
        return stored
    pictures = info.context.pictures if isinstance(info.context, Sharing) else {}
    return base64.b64encode(pictures.get(stored, b"")).decode()


MayHoldPaths = Annotated[str, PlainSerializer(_store_text)]
Picture = Annotated[str, PlainSerializer(_store_picture), AfterValidator(_fetch_picture)]  # PNG in base64, or empty

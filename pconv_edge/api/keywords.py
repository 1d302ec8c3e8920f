"""From the keywords that a caller gave to checked options, and to the command line that says the same."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from pconv_edge import packages
from pconv_edge.api.config import options_in
from pconv_edge.api.options import CommonOptions
from pconv_edge.api.parsing import as_path, one_or_many, sizes_as_text
from pconv_edge.errors import InputError
from pconv_edge.wording import did_you_mean

Options = TypeVar("Options")

REPEATED = ("budget", "tolerance", "device", "host")  # on the command line; other lists have commas


def resolve(kind: type[Options], given: Mapping[str, Any], not_from_config: Iterable[str] = ()) -> Options:
    """The given options over those of the config file, checked. None means that an option was not given."""
    known = kind.__annotations__.keys()
    for name in given.keys() - known:
        raise InputError(f"There is no option {name!r} here.{did_you_mean(name, known)} They are: {', '.join(known)}.")
    config = given.get("config")
    stored = options_in(as_path(config)) if config else {}
    options = {name: value for name, value in stored.items() if name in known and name not in not_from_config}
    options |= {name: value for name, value in given.items() if value is not None}
    try:
        return TypeAdapter(kind).validate_python(options)
    except ValidationError as error:
        first = error.errors()[0]
        name, problem = str(first["loc"][0]), first["msg"].replace("Input", "It", 1)
        raise InputError(f"{flag(name)} cannot be {options[name]!r}. {problem}.") from None


def out_folder(options: CommonOptions) -> Path:
    if not (out := options.get("out")):
        raise InputError("Give --out the folder to write to, as in --out out.")
    return as_path(out)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def command_line(command: str, arguments: Iterable[Path], given: Mapping[str, Any]) -> str:
    """The report shows it, so that a reader can repeat the work."""
    words = [packages.PROJECT, command, *map(str, arguments)]
    for name, value in given.items():
        if name == "imgsz" and value is not None:
            value = sizes_as_text(value)
        if isinstance(value, Mapping):
            value = [f"{key}={limit}" for key, limit in value.items()]
        if value is True:
            words.append(flag(name))
        elif value is not None and value is not False:
            values = list(map(str, one_or_many(value)))
            for text in values if name in REPEATED or not values else [",".join(values)]:
                words += [flag(name), text]
    # A file's name may hold bytes that are not text, which JSON cannot store.
    return shlex.join(words).encode(errors="replace").decode()

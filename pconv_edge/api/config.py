"""--config: options, budgets and tolerances in one TOML file."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli

from pconv_edge.api.options import CompareOptions, FilePath, Limits, RunOptions
from pconv_edge.api.parsing import as_list, as_path, optional_path, parse_number, parse_share
from pconv_edge.decisions.criteria import CRITERIA
from pconv_edge.errors import InputError
from pconv_edge.storage import read_text
from pconv_edge.wording import did_you_mean

TABLES = ("budgets", "tolerances")
PATHS = ("data", "calib", "out", "model_yaml")
# --code is not among them: a file that comes with a checkpoint must not run anything.
SETTABLE = (RunOptions.__annotations__.keys() | CompareOptions.__annotations__.keys()) - {"config", "code"}
LARGEST_CONFIG = 256 << 10
LATENCY = "p50_ms"  # what a tolerance is for, if it does not say


@dataclass(frozen=True)
class Config:
    options: dict[str, Any]
    budgets: dict[str, float]
    tolerances: dict[str, float]


def read_config(path: Path | None) -> Config:
    if path is None:
        return Config({}, {}, {})
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give --config a TOML file; docs/ci.md has an example.")
    text = read_text(path, LARGEST_CONFIG).replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    try:
        fields = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        line = text.split("\n")[error.lineno - 1] if isinstance(error, tomli.TOMLDecodeError) else text
        raise InputError(
            f"{path} is not valid TOML: {error}, in {line.strip()[:60]!r}. Each line is `name = value`, "
            "with text in quotes, and a path with backslashes in single ones."
        ) from None
    tables = [fields.pop(name, {}) for name in TABLES]
    if not all(isinstance(table, dict) for table in tables):
        raise InputError(f"In {path}, budgets and tolerances are tables: write [budgets], and one on each line below.")
    try:
        budgets, tolerances = dict(map(_budget, tables[0].items())), dict(map(_tolerance, tables[1].items()))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Config({name.replace("-", "_"): value for name, value in fields.items()}, budgets, tolerances)


def options_in(path: Path) -> dict[str, Any]:
    """Those of any command, with paths taken from the file's own folder."""
    options = read_config(path).options
    if "fps" in options and not options.keys() & {"duration", "streams"}:
        raise InputError(
            f"{path}: `fps` up here is a camera's rate, and needs `duration` or `streams`. "
            "A budget goes below [budgets]."
        )
    for name, value in options.items():
        if name not in SETTABLE or isinstance(value, dict):
            hint = " Put it below [budgets]." if name in CRITERIA else did_you_mean(name, [*SETTABLE, *TABLES])
            raise InputError(f"{path}: {name!r} is not an option.{hint} Options come first, with no [table] above.")
    return options | {name: _from_config(path, str(options[name])) for name in PATHS if name in options}


def out_in_config(config: Path | None) -> Path | None:
    """Even if another of its options is wrong."""
    out = read_config(config).options.get("out")
    return _from_config(config, out) if config and isinstance(out, str) else None


def _from_config(config: Path, text: str) -> Path:
    return config.parent / as_path(text.replace("\\", "/"))


def budgets_from(config: FilePath | None, given: Limits | None) -> dict[str, float]:
    return read_config(optional_path(config)).budgets | dict(map(_budget, _entries(given)))


def tolerances_from(config: FilePath | None, given: Limits | float | None) -> dict[str, float]:
    entries = _entries(str(given) if isinstance(given, int | float) else given, unnamed=LATENCY)
    return read_config(optional_path(config)).tolerances | dict(map(_tolerance, entries))


def _entries(given: Limits | None, unnamed: str | None = None) -> Iterable[tuple[str, object]]:
    """`unnamed` is what a limit is for if its text has no name."""
    if isinstance(given, Mapping):
        return given.items()
    return [(unnamed, text) if unnamed and "=" not in text else text.partition("=")[::2] for text in as_list(given)]


def _budget(entry: tuple[str, object]) -> tuple[str, float]:
    name, value = _criterion(entry[0], CRITERIA, "budget"), entry[1]
    if CRITERIA[name].group == "accuracy" and CRITERIA[name].is_floor:
        return name, 1 if parse_number(value) == 1 else parse_share(value, f"The budget {name}")
    if not 0 <= parse_number(value) < math.inf:
        raise InputError(f"The budget {name} takes a number without a unit, as in {name}=33; not {value!r}.")
    return name, parse_number(value)


def _tolerance(entry: tuple[str, object]) -> tuple[str, float]:
    name = _criterion(
        entry[0], [name for name, criterion in CRITERIA.items() if criterion.tolerance is not None], "tolerance"
    )
    return name, parse_share(entry[1], f"The tolerance of {name}")


def _criterion(given: str, names: Collection[str], kind: str) -> str:
    name = given.strip().lower().replace("-", "_")
    if name not in names:
        raise InputError(f"There is no {kind} {given!r}.{did_you_mean(name, names)} They are: {', '.join(names)}.")
    return name

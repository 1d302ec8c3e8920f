"""--config: options, budgets and tolerances in one TOML file."""

import difflib
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli
import typer

from pconv_edge.decisions.criteria import FIGURES
from pconv_edge.errors import InputError
from pconv_edge.storage import read_text

TABLES = ("budgets", "tolerances")
PATHS = ("data", "calib", "out", "model_yaml")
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


def apply_config(context: typer.Context, path: Path | None) -> Path | None:
    """Make the file's options the defaults of this command. It passes over those of other commands."""
    if path is None:
        return None
    commands: Any = context.find_root().command
    known = {name for command in commands.commands.values() for name in _options_of(command)}
    own, defaults = _options_of(context.command), dict[str, object]()
    given = read_config(path).options
    if "fps" in given and "duration" not in given:
        raise InputError(
            f"{path}: `fps` up here is a camera's rate, and needs `duration`. A budget goes below [budgets]."
        )
    for name, value in given.items():
        if name not in known or isinstance(value, dict):
            hint = _hint(name, [*known, *TABLES]) if name not in FIGURES else " Put it below [budgets]."
            raise InputError(f"{path}: {name!r} is not an option.{hint} Options come first, with no [table] above.")
        if name in own and (name, context.command.name) != ("out", "bench"):  # whose --out is a file
            texts = [str(one) for one in (value if isinstance(value, list) else [value])]
            if name in PATHS:
                texts = [str(_from_config(path, text)) for text in texts]
            defaults[name] = texts if own[name].multiple else ",".join(texts)
    context.default_map = defaults
    return path


def out_in_config(config: Path | None) -> Path | None:
    out = read_config(config).options.get("out")
    return _from_config(config, out) if config and isinstance(out, str) else None


def _from_config(config: Path, text: str) -> Path:
    return config.parent / Path(text.replace("\\", "/")).expanduser()


def budgets_from(config: Path | None, given: Iterable[str] | None) -> dict[str, float]:
    return read_config(config).budgets | dict(_budget(text.partition("=")[::2]) for text in given or [])


def tolerances_from(config: Path | None, given: Iterable[str] | None) -> dict[str, float]:
    pairs = (text.partition("=")[::2] if "=" in text else (LATENCY, text) for text in given or [])
    return read_config(config).tolerances | dict(map(_tolerance, pairs))


def parse_share(value: object, what: str) -> float:
    text = str(value).strip()
    share = _number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not (0 <= share < 1 or (text.endswith("%") and 0 <= share < math.inf)):
        raise InputError(f"{what} takes a share, as 0.05 or 5%; not {text!r}.")
    return share


def _budget(entry: tuple[str, object]) -> tuple[str, float]:
    name, value = _figure(entry[0], FIGURES, "budget"), entry[1]
    if FIGURES[name].group == "accuracy" and FIGURES[name].is_floor:
        return name, 1 if _number(value) == 1 else parse_share(value, f"The budget {name}")
    if not 0 <= _number(value) < math.inf:
        raise InputError(f"The budget {name} takes a number without a unit, as in {name}=33; not {value!r}.")
    return name, _number(value)


def _tolerance(entry: tuple[str, object]) -> tuple[str, float]:
    name = _figure(entry[0], [name for name, figure in FIGURES.items() if figure.tolerance is not None], "tolerance")
    return name, parse_share(entry[1], f"The tolerance of {name}")


def _figure(given: str, names: Collection[str], kind: str) -> str:
    name = given.strip().lower().replace("-", "_")
    if name not in names:
        raise InputError(f"There is no {kind} {given!r}.{_hint(name, names)} They are: {', '.join(names)}.")
    return name


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name.lower(), list(known), 1))


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _options_of(command: Any) -> dict[str, Any]:
    """Those that a file may set. --code is not one: a file that comes with a checkpoint must not run anything."""
    options = {one.name: one for one in command.params if one.param_type_name == "option"}
    return {name: one for name, one in options.items() if name not in ("config", "code")} if "config" in options else {}

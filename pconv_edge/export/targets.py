"""The presets for boards, which are the data in targets.yaml."""

from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, TypeAdapter

from pconv_edge.artifacts.output_folder import TargetDevice
from pconv_edge.artifacts.spec import Precision
from pconv_edge.errors import InputError
from pconv_edge.export.passes.options import HeadChoice
from pconv_edge.packages import Board


class Target(BaseModel, extra="forbid"):
    device: TargetDevice
    formats: tuple[str, ...]
    precisions: tuple[Precision, ...]
    head: HeadChoice = HeadChoice.auto
    board: Board | None = None  # None where the runner cannot run
    commands: dict[Precision, str] = {}  # by precision: what builds an artifact's engine there instead
    without: dict[str, tuple[Precision, ...]] = {}  # by format: those that its engine would not really compute in


@cache
def targets() -> dict[str, Target]:
    return TypeAdapter(dict[str, Target]).validate_python(
        yaml.safe_load((files(__package__) / "targets.yaml").read_bytes())
    )


def find_target(name: str) -> Target:
    if (found := targets().get(name.strip().lower())) is None:
        raise InputError(f"--target takes one of {', '.join(targets())}; not {name!r}.")
    return found

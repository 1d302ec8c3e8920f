"""Which optional packages are installed, and the command that adds the others."""

from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import Requirement
from pydantic import BaseModel

from pconv_edge.errors import InputError

PROJECT = "pconv-edge"
# Both engines report their use unless these are set before they are imported.
NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "OPENVINO_TELEMETRY_OPTOUT": "1"}
MACHINES = [
    {"sys_platform": "linux", "platform_machine": machine, "platform_release": "", "python_version": "3.11"}
    for machine in ("x86_64", "aarch64")
]


class Board(BaseModel, extra="forbid"):
    """Another machine, as far as wheels care."""

    python: str
    machine: str
    glibc: int  # the minor version
    pins: list[str] = []


def versions(*distributions: str) -> dict[str, str]:
    """The versions of those that are installed. A venv's package hides the system's, which comes later."""
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in distributions}
    return {name: first.version for name, first in found.items() if first}


def own_version() -> str:
    return metadata.version(PROJECT)


def is_installed(module: str) -> bool:
    parent = module.rpartition(".")[0]
    return (not parent or is_installed(parent)) and find_spec(module) is not None


def requirements(extra: str | None = None) -> list[str]:
    """An extra's packages, or those of the base install."""
    declared = [Requirement(line) for line in metadata.requires(PROJECT) or []]
    return [
        f"{one.name}{one.specifier}"
        for one in declared
        if _belongs_to(one, extra or "") and not (extra and _belongs_to(one, ""))
    ]


def _belongs_to(requirement: Requirement, extra: str) -> bool:
    """On a workstation or on a board, since the list may be for another machine than this one."""
    marker = requirement.marker
    return marker is None or any(marker.evaluate(machine | {"extra": extra}) for machine in MACHINES)


def install_command(extra: str) -> str:
    """Names the extra's packages themselves: this project is not on PyPI, where its name could be a stranger's."""
    return "pip install " + " ".join(f'"{name}"' for name in requirements(extra))


def why_missing(modules: Iterable[str], extra: str) -> str | None:
    """A sentence with the remedy, or None if all the modules are there."""
    missing = [module for module in modules if not is_installed(module)]
    if not missing:
        return None
    return f"{', '.join(missing)} {'is' if len(missing) == 1 else 'are'} not installed. Run: {install_command(extra)}"


def require(job: str, missing: str | None) -> None:
    if missing:
        raise InputError(f"Cannot {job}: {missing}")

"""Read a checkpoint without running anything from it.

Torch's restricted loader builds the tensors and plain containers. Every other class or function that
the file names is replaced by a placeholder class, which only stores its arguments and state. Nothing
that the file names is imported or called.
"""

import re
import sys
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch

from pconv_edge.errors import InputError, summarise
from pconv_edge.models.files import USE_WHAT_TRAINING_WROTE, check_is_checkpoint

BOUND_METHOD = "builtins.getattr"  # how Ultralytics' fuse() leaves `forward` in a pickle
STANDARD_LIBRARY = {*sys.stdlib_module_names, "commands"}  # pickle protocol 2 writes subprocess as "commands"
# Pickle stores ordinary values, such as a path or a NumPy array, as calls of these.
VALUE_CONSTRUCTORS = re.compile(
    r"(collections|datetime|decimal|fractions|pathlib|numpy\.random|dill\._dill)\..*|numpy\.dtype|.*\._reconstruct(or)?"
    r"|builtins\.(getattr|slice|range|frozenset)|functools\.partial|logging\.getLogger|re\._compile"
)
REMEDIES = {
    "Unsupported operand": "Save it again with torch.save's default `pickle_protocol`.",
    "Can only": "It holds a custom subclass of list or dict. Run Ultralytics' `strip_optimizer` on it first.",
}


class Placeholder:
    """The base of all placeholder classes. An instance records an object in the file, and runs none of its code."""

    origin: ClassVar[str]  # module and class name, as the file gives them
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        # Pickle skips __init__ for plain objects, so arguments mean that the file asked for a call.
        if arguments and not _is_value(self.origin):
            raise _CallInPickleError(self.origin)
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    @property
    def is_layer(self) -> bool:
        return isinstance(self.state, dict) and isinstance(self.state.get("_modules"), dict)


class _CallInPickleError(Exception):
    pass


def unpickle(path: Path) -> Any:
    check_is_checkpoint(path)
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        with torch.serialization.safe_globals([(_placeholder_class(name), name) for name in names]):
            return torch.load(path, map_location="cpu", weights_only=True)
    except _CallInPickleError as call:
        raise InputError(
            f"{path} would call {call} when opened, which a checkpoint has no need to do. Nothing was run. "
            f"{USE_WHAT_TRAINING_WROTE}"
        ) from None
    except Exception as error:  # torch reports bad content with many types
        cause = error.__context__ or error  # torch's outer error advises the unsafe weights_only=False
        remedy = next((text for sign, text in REMEDIES.items() if sign in str(cause)), USE_WHAT_TRAINING_WROTE)
        raise InputError(f"{path} cannot be opened safely as a checkpoint ({summarise(cause)}). {remedy}") from None


def _is_value(origin: str) -> bool:
    """Whether calling it would only build a value. A third-party class, such as an enum in a fork's loss, counts."""
    package, name = origin.partition(".")[0], origin.rpartition(".")[2]
    return bool(VALUE_CONSTRUCTORS.fullmatch(origin)) or (package not in STANDARD_LIBRARY and name[:1].isupper())


def _placeholder_class(name: str) -> Any:
    """The placeholder class for a name, or a safe constructor for the few values that are really needed.

    Each name gets a new object, since torch tells its allowed globals apart by identity.
    """
    if re.fullmatch(r"numpy\._?core\.multiarray\.scalar", name):
        return lambda kind, content: _number(kind, content)
    if name == "collections.defaultdict":
        return lambda *_: {}
    if name == "collections.deque":
        return lambda *_: []
    if name == "dill._dill._load_type":  # Ultralytics 8.0 and 8.1 saved with dill, where it was installed
        return lambda kind: (
            set if kind == "set" else type("Placeholder", (Placeholder,), {"origin": f"dill._dill.{kind}"})
        )
    return type("Placeholder", (Placeholder,), {"origin": name})


def _number(kind: Placeholder, content: bytes) -> object:
    code = str(kind.arguments[0])
    return np.frombuffer(content, code)[0].item() if re.fullmatch(r"[biufU]\d{1,4}", code) and content else None

"""With --code: restore what an author's layer holds besides tensors and plain data, such as enums and functions."""

import inspect
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import nn

from pconv_edge.models.author_code import AuthorCode
from pconv_edge.models.structures import TORCH_LAYERS
from pconv_edge.models.unpickle import BOUND_METHOD, Placeholder


def restore(value: Any, code: AuthorCode, inner: Callable[[Any], Any]) -> Any:
    """The real value for a placeholder, if it is the author's, torch's or plain data. Otherwise the placeholder."""
    if isinstance(value, type) and issubclass(value, Placeholder):
        return _look_up(value.origin, code) or value
    if not isinstance(value, Placeholder):
        return value
    origin, arguments, state = value.origin, value.arguments, value.state
    if origin in ("builtins.slice", "builtins.range"):
        return (slice if origin.endswith("slice") else range)(*arguments)
    if origin == BOUND_METHOD and "_VariableFunctions" in getattr(arguments[0], "origin", ""):
        return _look_up(f"torch.nn.functional.{arguments[1]}", code) or value
    if origin == "functools.partial" and not holds_placeholders(parts := inner(state[:3])):
        return partial(parts[0], *parts[1], **(parts[2] or {}))
    if origin.endswith("multiarray._reconstruct") and isinstance(state[4], bytes):
        return np.frombuffer(state[4], state[2].arguments[0]).reshape(state[1], order="CF"[state[3]]).copy()  # type: ignore[call-overload]
    own = code.value(origin)
    if isinstance(own, type) and issubclass(own, Enum):
        return own(*arguments)
    if isinstance(own, type) and not arguments and not holds_placeholders(fields := inner(state or {})):
        restored: object = object.__new__(own)
        vars(restored).update(fields)
        return restored
    return value


def holds_placeholders(value: Any) -> bool:
    """Whether it holds a function or object that was not restored, and whose effect is therefore unknown."""
    if isinstance(value, dict | list | tuple):
        return any(map(holds_placeholders, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Placeholder) or (isinstance(value, type) and issubclass(value, Placeholder))


def _look_up(origin: str, code: AuthorCode) -> object:
    """Look up a class or function. From torch, allow only nn layers and nn.functional, since the file is untrusted."""
    name = origin.rpartition(".")[2]
    if origin.startswith(TORCH_LAYERS):
        return layer if isinstance(layer := getattr(nn, name, None), type) else None
    if origin.startswith(("torch.nn.functional.", "torch._C._nn.")):
        return function if inspect.isroutine(function := getattr(F, name, None)) and name[:1] != "_" else None
    return code.value(origin)

"""Decide what each layer of a checkpoint is, and rebuild it.

With --code, the author's own class comes first. Otherwise a PConv is recognised by its structure, and a stock layer
(one of torch or Ultralytics) by its name, as long as it holds nothing that the installed class would ignore.
Everything else is refused.
"""

import sys
from collections import Counter
from typing import Any, cast

from torch import nn

from pconv_edge.errors import InputError
from pconv_edge.models.author_code import AuthorCode, fits
from pconv_edge.models.layers import ConvBlock
from pconv_edge.models.structures import (
    BOOKKEEPING,
    HOOK,
    STRUCTURES,
    TORCH_LAYERS,
    Unknown,
    assign_pconv_class,
    parts_of,
)
from pconv_edge.models.unpickle import BOUND_METHOD, Placeholder
from pconv_edge.models.values import holds_placeholders, restore

ULTRALYTICS_LAYERS = "ultralytics.nn.modules."
# Recorded at import time, since a fork that --code imports takes their place in sys.modules.
STOCK_MODULES = {
    name: one for name, one in sys.modules.items() if f"{name}.".startswith((TORCH_LAYERS, ULTRALYTICS_LAYERS))
}
AUTHORS = "its author's class"

Rebuilt = Counter[tuple[str, str]]  # (class in the file, what it became) -> instances


def rebuild(layers: Placeholder, code: AuthorCode | None) -> tuple[nn.Module, Rebuilt]:
    """The working layers, and which of the file's classes became which of ours."""
    rebuilder = _Rebuilder(code)
    root = rebuilder.layer(layers)
    refused: dict[str, str] = {}
    rebuilt: Rebuilt = Counter()
    for location, module in root.named_modules():
        origin = rebuilder.origins.get(id(module), "")
        if isinstance(module, Unknown):
            unrestored = {
                name: " (which cannot be restored)" for name, one in vars(module).items() if holds_placeholders(one)
            }
            parts = ", ".join(name + unrestored.get(name, "") for name in sorted(parts_of(module))) or "nothing"
            if HOOK in parts_of(module):
                raise InputError(
                    f"layer {location} ({origin}) has a forward hook, whose code a checkpoint does not hold. "
                    "Remove the hook, and save the model again."
                )
            refused.setdefault(origin, f"{origin} (layer {location}, holding {parts})")
        elif type(module) in (*STRUCTURES, ConvBlock):
            rebuilt[origin, type(module).__name__] += 1
        elif id(module) in rebuilder.by_author:
            rebuilt[origin, AUTHORS] += 1
    if refused:
        remedy = "Give --code the Python file that defines it, or the Ultralytics fork that it was trained with."
        if code:
            remedy = (
                f"No class in {code.path} has both that name and those attributes. "
                "Give --code the version of the source that was used in training."
            )
        raise InputError(
            "it has layers that are neither stock torch or Ultralytics layers nor a known PConv: "
            f"{'; '.join(refused.values())}. "
            f"A checkpoint does not hold the code of such a layer, and pconv-edge does not guess it. {remedy}"
        )
    return root, rebuilt


class _Rebuilder:
    def __init__(self, code: AuthorCode | None) -> None:
        self.origins: dict[int, str] = {}
        self.by_author: set[int] = set()
        self._code = code
        self._built: dict[int, nn.Module] = {}  # layers can be shared, as activations usually are

    def layer(self, pickled: Placeholder) -> nn.Module:
        if id(pickled) in self._built:
            return self._built[id(pickled)]
        module = Unknown()
        self._built[id(pickled)], self.origins[id(module)] = module, pickled.origin
        methods = {name: value.arguments[1] for name, value in pickled.state.items() if _is_method(value, pickled)}
        vars(module).update(self._value(_with_pruning_applied(pickled.state) | methods))
        settings = [value for name, value in vars(module).items() if name not in BOOKKEEPING]
        if not holds_placeholders(settings) and HOOK not in parts_of(module):
            self._assign_class(module, pickled.origin, has_usual_forward=methods in ({}, {"forward": "forward_fuse"}))
        if not isinstance(module, (Unknown, *STRUCTURES)):
            vars(module).update({name: getattr(module, method) for name, method in methods.items()})
            cast(Any, module).__setstate__(vars(module))  # torch's layers fill in what older versions did not store
        return module

    def _assign_class(self, module: Any, origin: str, has_usual_forward: bool) -> None:
        stock = _stock_class(origin)
        # Forks edit Ultralytics' classes in place. The stock code would skip their additions and answer wrongly.
        is_stock = stock is not None and (
            origin.startswith(TORCH_LAYERS) or (has_usual_forward and fits(stock, parts_of(module)))
        )
        may_be_authors = not origin.startswith(TORCH_LAYERS)
        if self._code and may_be_authors and (own := self._code.find(origin, parts_of(module), is_stock)):
            module.__class__ = own
            self.by_author.update([] if is_stock else [id(module)])
        elif not (has_usual_forward and assign_pconv_class(module)) and is_stock:
            module.__class__ = stock

    def _value(self, value: Any) -> Any:
        if isinstance(value, Placeholder) and value.is_layer:
            return self.layer(value)
        if isinstance(value, dict):
            return type(value)({key: self._value(item) for key, item in value.items()})
        if type(value) in (list, tuple):
            return type(value)(self._value(item) for item in value)
        return restore(value, self._code, self._value) if self._code else value


def _with_pruning_applied(state: dict[str, Any]) -> dict[str, Any]:
    """torch.nn.utils.prune leaves a hook that multiplies a tensor by its mask. This does what `prune.remove` would."""
    state = state | {part: type(state[part])(state[part]) for part in ("_forward_pre_hooks", "_parameters", "_buffers")}
    for key, hook in list(state["_forward_pre_hooks"].items()):
        if isinstance(hook, Placeholder) and hook.origin.startswith("torch.nn.utils.prune."):
            name = hook.state["_tensor_name"]
            pruned = state["_parameters"].pop(f"{name}_orig") * state["_buffers"].pop(f"{name}_mask")
            state["_parameters"][name] = nn.Parameter(pruned.detach())
            state.pop(name, None)
            del state["_forward_pre_hooks"][key]
    return state


def _stock_class(origin: str) -> type[nn.Module] | None:
    module_name, _, class_name = origin.rpartition(".")  # looked up, never imported
    stock = getattr(STOCK_MODULES.get(module_name), class_name, None)
    return stock if isinstance(stock, type) and issubclass(stock, nn.Module) else None


def _is_method(value: Any, owner: Placeholder) -> bool:
    if not (isinstance(value, Placeholder) and value.origin == BOUND_METHOD and len(value.arguments) == 2):
        return False
    return value.arguments[0] is owner and isinstance(value.arguments[1], str) and value.arguments[1][:2] != "__"

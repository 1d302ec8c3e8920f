"""--code: find a checkpoint's classes in its author's source. Only here does a user's code run."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from torch import nn

from pconv_edge.errors import InputError, summarise
from pconv_edge.models.files import import_root, source_files

INDEXED_CONTAINERS = (nn.Sequential, nn.ModuleList)  # their children are named 0, 1, …


@contextmanager
def author_code(path: Path | None) -> Iterator["AuthorCode | None"]:
    """Within the block the author's modules can be imported, and a fork of Ultralytics replaces the installed one."""
    if path is None:
        yield None
        return
    root = import_root(path)
    is_fork = (root / "ultralytics" / "__init__.py").is_file()
    installed = {name: sys.modules.pop(name) for name in list(sys.modules) if is_fork and _is_ultralytics(name)}
    search_path, wrote_bytecode = list(sys.path), sys.dont_write_bytecode
    sys.path[:], sys.dont_write_bytecode = [str(root), *sys.path], True
    try:
        yield AuthorCode(path, root)
    finally:
        sys.path[:], sys.dont_write_bytecode = search_path, wrote_bytecode
        for name in [name for name in sys.modules if is_fork and _is_ultralytics(name)]:
            del sys.modules[name]
        sys.modules.update(installed)


class AuthorCode:
    """Imports the file that was given, and of any others only those that define a class that is needed."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path, self._root = path, root
        self._files = set(source_files(path))
        self._imported: dict[Path, ModuleType] = {}
        self._defining: dict[str, list[Path]] = {}
        for file in sorted(self._files):
            for name in set(re.findall(rb"^\s*class\s+(\w+)", file.read_bytes(), re.MULTILINE)):
                self._defining.setdefault(name.decode(), []).append(file)
        if path.is_file():
            self._import(path.resolve())

    def find(self, origin: str, parts: set[str], is_stock: bool) -> type[nn.Module] | None:
        """The author's class for a layer that holds `parts`.

        Look in the module that the checkpoint names. Failing that, and unless the stock class fits, search by name.
        """
        module_name, _, name = origin.rpartition(".")
        place = self._root.joinpath(*module_name.split("."))
        file = next(
            (one for one in (place.with_name(f"{place.name}.py"), place / "__init__.py") if one in self._files), None
        )
        has_it = file and (file in self._defining.get(name, []) or _is_ultralytics(module_name))
        stated = getattr(self._import(file) if file and has_it else sys.modules.get(module_name), name, None)
        if self._is_own_layer(stated) and fits(stated, parts):  # type: ignore[arg-type]
            return stated
        if is_stock:
            return None
        files = self._defining.get(name, [])
        for narrower in lambda one: one.is_relative_to(self.path.resolve()), lambda one: one.stem == place.name:
            files = list(filter(narrower, files)) or files
        found = {file: getattr(self._import(file), name, None) for file in files}
        fitting = {file: one for file, one in found.items() if one and self._is_own_layer(one) and fits(one, parts)}
        if len(fitting) > 1:
            raise InputError(
                f"the class {name} is defined in {' and '.join(map(str, fitting))}. "
                "Give --code only the file that was used in training."
            )
        return next(iter(fitting.values()), None)

    def value(self, origin: str) -> object:
        """A class or function that is defined in the source, such as an enumeration that a layer holds."""
        module_name, _, name = origin.rpartition(".")
        for file in self._defining.get(name, []):
            self._import(file)
        for module in sys.modules.get(module_name), *self._imported.values():
            found = getattr(module, name, None)
            home = getattr(sys.modules.get(getattr(found, "__module__", "")), "__file__", None)
            if home and Path(home).resolve() in self._files:
                return found
        return None

    def _is_own_layer(self, found: object) -> bool:
        if not (isinstance(found, type) and issubclass(found, nn.Module)):
            return False
        functions = [member for member in vars(found).values() if inspect.isfunction(member)]
        home = getattr(sys.modules.get(found.__module__), "__file__", None)
        return any(
            Path(file).resolve() in self._files
            for file in [home, *(one.__code__.co_filename for one in functions)]
            if file
        )

    def _import(self, file: Path) -> ModuleType:
        if file in self._imported:
            return self._imported[file]
        name = ".".join(file.relative_to(self._root).with_suffix("").parts).removesuffix(".__init__")
        try:
            if (file.parent / "__init__.py").is_file():
                module = importlib.import_module(name)
            else:
                module = _import_by_path(name, file)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"importing {file} fails ({summarise(error)}). Install what it needs, or give --code a file "
                "that holds only the layers."
            ) from None
        return self._imported.setdefault(file, module)


def fits(layer: type, parts: set[str]) -> bool:
    """Whether the class's code mentions every child, tensor and attribute that a saved instance holds."""
    return {
        name for name in parts if not name.isdigit() or not issubclass(layer, INDEXED_CONTAINERS)
    } <= _names_used_by(layer)


@cache
def _names_used_by(layer: type) -> set[str]:
    names = {"inplace", "forward", "backbone"}  # set from outside: on the head, by fusing, and by a fork's parser
    for base in layer.__mro__[: layer.__mro__.index(nn.Module)]:
        for name, member in vars(base).items():
            names.add(name)
            function = member.fset if isinstance(member, property) else member
            if inspect.isfunction(function):
                code = inspect.unwrap(function).__code__
                names.update(code.co_names, (one for one in code.co_consts if isinstance(one, str)))
    return names


def _import_by_path(name: str, file: Path) -> ModuleType:
    """Import a file by its path, since its module name may already be in use, or not be a valid identifier."""
    if Path(getattr(sys.modules.get(name), "__file__", None) or "").resolve() == file:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(f"author_{name}" if name in sys.modules else name, file)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _is_ultralytics(module_name: str) -> bool:
    return module_name.partition(".")[0] == "ultralytics"

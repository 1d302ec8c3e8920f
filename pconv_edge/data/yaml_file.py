"""Read a user's YAML file, with limits on its size and nesting."""

from pathlib import Path
from typing import Any

import yaml

from pconv_edge.errors import InputError
from pconv_edge.storage import check_size

LARGEST_YAML = 256 << 10
DEEPEST_NESTING, MOST_VALUES = 32, 200_000


def read_yaml(path: Path, loader: type[yaml.BaseLoader | yaml.SafeLoader]) -> Any:
    check_size(path, LARGEST_YAML, "a YAML file")
    content = path.read_bytes().replace("\N{NO-BREAK SPACE}".encode(), b" ")  # as pasted from a web page
    try:
        _check_limits(path, content)
        return yaml.load(content, loader)
    except yaml.reader.ReaderError:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line} is not valid YAML: {error.problem}. "
            "Indent with spaces, and do not put a path with backslashes in double quotes."
        ) from None


def _check_limits(path: Path, content: bytes) -> None:
    """Check before loading, since nested aliases can expand a few lines to billions of values."""
    values, unclosed, sizes = 0, [], dict[str | None, int]()
    for event in yaml.parse(content):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unclosed) > DEEPEST_NESTING or values > MOST_VALUES:
            raise InputError(
                f"{path} is over the limit of {DEEPEST_NESTING} levels of nesting or {MOST_VALUES:,} values. "
                "Is it the right file?"
            )

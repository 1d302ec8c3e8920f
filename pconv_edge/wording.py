"""Helpers for the sentences that users read."""

import difflib
from collections import Counter
from collections.abc import Iterable


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append, if a known name is close."""
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name.lower(), list(known), 1))


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"

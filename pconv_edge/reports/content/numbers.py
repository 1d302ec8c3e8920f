"""Numbers as people read them. None is ever written with an exponent."""

import numpy as np

ABSENT = "–"


def number(value: float | None, pattern: str) -> str:
    return ABSENT if value is None else format(value, pattern)


def significant(value: float, digits: int = 6) -> str:
    """Like the format `g`, but 1e-05 is 0.00001."""
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def difference(value: float | None) -> str:
    """For errors and shifts, where it is enough to know that a tiny one is tiny."""
    if value is None:
        return ABSENT
    if 0 < value < 0.001:
        return "<0.001"
    return significant(value, 2) if value < 10 else f"{value:.0f}"

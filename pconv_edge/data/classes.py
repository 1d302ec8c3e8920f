"""Match a dataset's classes to a model's."""

import re
from collections.abc import Sequence

from pconv_edge.data.labels.rows import DONT_CARE, SINGLE_CLASS, plain_name

DONT_CARE_NAME = re.compile(r"dontcare|donotcare|ignored?(regions?)?")


def match_classes(own: Sequence[str], model: Sequence[str]) -> dict[int, int] | None:
    """The model's number for each of the dataset's that it has, or DONT_CARE. None if they do not match."""
    plain, wanted = list(map(plain_name, own)), list(map(plain_name, model))
    if plain == wanted:
        return {index: index for index in range(len(own))}
    regions = {i: DONT_CARE for i, name in enumerate(plain) if DONT_CARE_NAME.fullmatch(name) and name not in wanted}
    real = [index for index in range(len(own)) if index not in regions]
    if set(wanted) <= set(plain) and len(set(wanted)) == len(wanted):
        return regions | {index: wanted.index(name) for index, name in enumerate(plain) if name in wanted}
    if list(model) == SINGLE_CLASS:
        return regions | dict.fromkeys(real, 0)
    # A single class cannot be confused with another, and classes called 0, 1, … have no real names to compare.
    if len(real) == len(model) and (len(model) == 1 or all(name.isdigit() for name in model)):
        return regions | {index: number for number, index in enumerate(real)}
    return None

"""Mixed precision: which layers to keep in float. Those that save the most error for the least time come first."""

from collections import defaultdict
from collections.abc import Iterator

from pconv_edge.export.graph.engine_time import time_of
from pconv_edge.export.quantization.annotation import Annotation
from pconv_edge.export.quantization.sensitivity import Rounding


def remaining_harm(roundings: list[Rounding], in_float: frozenset[str]) -> float:
    return sum(one.harm for one in roundings if not one.happens_for <= in_float)


def search_steps(annotation: Annotation, roundings: list[Rounding]) -> list[frozenset[str]]:
    """The sets of float layers that the search tries. There are at most three, since each costs a conversion.

    The first is the smallest and the last the largest. The middle one leaves the error that is nearest to the
    geometric mean of their errors.
    """
    order = list(fallback_order(annotation, roundings, annotation.scheme.least_integer_share))
    harms = [remaining_harm(roundings, in_float) for in_float in order]
    halfway = min(range(len(order)), key=lambda index: abs(harms[index] - (harms[0] * harms[-1]) ** 0.5))
    return list(dict.fromkeys([order[0], order[halfway], order[-1]]))


def fallback_order(annotation: Annotation, roundings: list[Rounding], least: float) -> Iterator[frozenset[str]]:
    """Ever larger sets of layers, starting with those that the scheme cannot quantize.

    The last still leaves the share `least` of the multiply-adds in INT8.
    """
    work: dict[str, float] = defaultdict(float)
    for conv in annotation.convs:
        work[annotation.layer_of[conv]] += sum(time_of(conv)._replace(operators=0))  # it starts in either precision
    in_float = annotation.always_float
    yield in_float
    while not annotation.scheme.complete:
        # A rounding is spared only if the layers on both sides of it are in float, so they are tried together.
        before = remaining_harm(roundings, in_float)
        gains = {
            layers: (before - remaining_harm(roundings, layers)) / (1 + sum(work[one] for one in layers - in_float))
            for layers in dict.fromkeys(in_float | one.happens_for for one in roundings)
        }
        best_first = sorted((layers for layers in gains if gains[layers] > 0), key=gains.__getitem__, reverse=True)
        best = next((layers for layers in best_first if annotation.integer_share(layers) >= least), None)
        if best is None:
            return
        in_float = best
        yield in_float

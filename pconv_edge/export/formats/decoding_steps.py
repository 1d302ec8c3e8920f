"""Find the decoding in a converted drop-in graph, to keep it in FP32: at x = 600, FP16 has steps of half a pixel."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Step = TypeVar("Step", bound=Hashable)


def decoding_steps(
    last: Step, inputs_of: Callable[[Step], Iterable[Step]], kind_of: Callable[[Step], str]
) -> set[Step]:
    """All that lies between the head's last convolutions and the output, with the constants that it reads."""
    found, waiting = set[Step](), [last]
    while waiting:
        step = waiting.pop()
        if step not in found and kind_of(step) not in ("Conv", "Convolution"):
            found.add(step)
            waiting.extend(inputs_of(step))
    return found

"""Where `predict` gets its frames: files, standard input, cameras and the network."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, field

from pconv_edge.data.frames import Frame

MOST_STREAMS = 64
STANDARD_INPUT = "-"


@dataclass(frozen=True, eq=False)
class Capture:
    """A frame, made at the moment that it was read."""

    image: Frame
    source: str  # without any password
    number: int | None  # within its source; None for a single image
    unix_time: float = field(default_factory=time.time)
    clock_s: float = field(default_factory=time.monotonic)


def describe_source(source: str) -> str:
    """As a message names it."""
    return "standard input" if source == STANDARD_INPUT else f"camera {source}" if source.isdecimal() else source


class Stream(ABC):
    is_live: bool  # if so, a frame that waits for a detector is replaced by the next. Opening it may change this
    fps: float | None = None  # once it is open, if it states one

    @abstractmethod
    def captures(self, stop: threading.Event) -> Generator[Capture, None, None]:
        """Runs in a thread of its own. Any long wait should end when `stop` is set."""

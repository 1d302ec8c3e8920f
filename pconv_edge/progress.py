"""How long work tells its caller what it is doing."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Silent. The terminal and the worker processes each have a subclass that is not."""

    def update(self, task: str, done: int = 0, total: int | None = None) -> None:
        """What is being worked on now."""

    def note(self, text: str) -> None:
        """A line that should stay on the screen."""

    def pause(self) -> None:
        """Leave the screen alone until the next update, since another program may ask the user something."""

    def track(self, task: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.update(task, done, len(items))
            yield item

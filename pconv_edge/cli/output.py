"""Results go to standard output; progress and errors go to standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import rich.progress
from rich.console import Console

from pconv_edge.errors import IncompleteError
from pconv_edge.progress import Progress
from pconv_edge.reports.render.terminal import plain
from pconv_edge.sharing import without_passwords

T = TypeVar("T")

console = Console()
side_console = Console(stderr=True)


def say(text: str, style: str = "") -> None:
    console.print(plain(text, style), soft_wrap=True)


def print_error(message: str) -> None:
    side_console.print(plain(f"Error: {without_passwords(message)}", "red"), soft_wrap=True)


class _Notes(Progress):
    def note(self, text: str) -> None:
        side_console.print(plain(text), soft_wrap=True)


class _TerminalProgress(_Notes):
    def __init__(self, bar: rich.progress.Progress) -> None:
        self._bar = bar
        self._logged: set[str] = set()

    def update(self, task: str, done: int = 0, total: int | None = None) -> None:
        if not side_console.is_terminal:  # a log gets each task once, instead of a bar
            if task not in self._logged:
                self._logged.add(task)
                side_console.print(plain(f"… {task}"), soft_wrap=True)
            return
        self._bar.start()
        if not self._bar.tasks or self._bar.tasks[0].description != task:
            for finished in self._bar.task_ids:
                self._bar.remove_task(finished)
            self._bar.add_task(task, total=total)
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def pause(self) -> None:
        self._bar.stop()


def call_and_show(call: Callable[[Progress], T], show: Callable[[T], None]) -> T:
    """If a part of the work fails, the rest is shown before the error."""
    try:
        with show_progress() as progress:
            result = call(progress)
    except IncompleteError as error:
        show(error.result)
        raise
    show(result)
    return result


@contextmanager
def show_progress(only_notes: bool = False) -> Iterator[Progress]:
    if only_notes:
        yield _Notes()
        return
    bar = rich.progress.Progress(
        rich.progress.SpinnerColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(bar_width=20),
        rich.progress.TaskProgressColumn(),
        console=side_console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,  # it shares the cores with what is being timed
        disable=not side_console.is_terminal,
    )
    with bar:
        yield _TerminalProgress(bar)

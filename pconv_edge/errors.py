"""Errors that are shown to the user as one message, with no traceback."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class PconvEdgeError(Exception):
    """A failure whose message gives the cause and, where there is one, the remedy."""

    exit_code = 1


class InputError(PconvEdgeError):
    """A file, an option or the installation is not what the job needs."""

    exit_code = 2


class NewerFormatError(InputError):
    """A file is from a newer pconv-edge, so it must not be taken for a damaged one and made again."""


class IncompleteError(PconvEdgeError):
    """A part of the work failed, and the rest was done. `result` is what the function would have returned."""

    def __init__(self, failures: Sequence[PconvEdgeError], result: Any) -> None:
        super().__init__("\n".join(map(str, failures)))
        self.failures, self.result = list(failures), result
        self.exit_code = max(failure.exit_code for failure in failures)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.failures, self.result)


class VendorError(PconvEdgeError):
    """A vendor's library failed, and gives the cause only in what it prints."""


class DeviceAbsentError(PconvEdgeError):
    """The hardware, or its driver, is not on this machine."""


@contextmanager
def naming(frame: object) -> Iterator[None]:
    """Say on which frame a failure happened."""
    try:
        yield
    except PconvEdgeError as error:
        raise type(error)(f"{frame}: {error}" if isinstance(error, InputError) else f"{error} on {frame}") from None


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free disk space."
        raise InputError(f"{place}{error.strerror or error}. {remedy}") from error


def summarise(error: BaseException) -> str:
    """Any error as one short line; libraries often raise pages."""
    if isinstance(error, PconvEdgeError):
        return str(error)
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text[:300]}{'…' if len(text) > 300 else ''}"

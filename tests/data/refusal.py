"""Check an error by the facts that a user needs from it, so that its wording is free to change."""

from contextlib import contextmanager

import pytest

from pconv_edge.errors import InputError


@contextmanager
def refused(*facts, without=()):
    """Expect an InputError that names every fact, such as a file, a value or an option, and nothing in `without`."""
    with pytest.raises(InputError) as caught:
        yield caught
    message = str(caught.value)
    missing = [str(fact) for fact in facts if str(fact) not in message]
    assert not missing, f"{missing} not in: {message}"
    unwanted = [str(fact) for fact in without if str(fact) in message]
    assert not unwanted, f"{unwanted} in: {message}"

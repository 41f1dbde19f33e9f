"""Lets Python convert integers of any size to and from text, which by default it refuses above 4,300 digits."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def any_number_of_digits() -> Iterator[None]:
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)

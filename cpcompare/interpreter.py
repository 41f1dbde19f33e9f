"""Some of Python's defaults that large results need set aside for a while."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING


@contextmanager
def any_number_of_digits() -> Iterator[None]:
    """By default Python refuses to convert an integer of over 4,300 digits to or from text."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """While many records are made and none is freed, collections would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def lasting_records() -> Iterator[None]:
    """As above. The records then join the oldest generation, or the next two collections would each search them all."""
    with no_garbage_collection():
        yield
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """For work of which some does leave garbage, as a user's code or Matplotlib may."""
    thresholds = gc.get_threshold()
    gc.set_threshold(20_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


if TYPE_CHECKING:
    from functools import cached_property

    remembered = cached_property
else:

    class remembered:
        """As `cached_property`, which before Python 3.12 takes a lock and gives each object a dict of its own."""

        def __init__(self, function):
            self._function, self.__doc__ = function, function.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            setattr(instance, self._function.__name__, value := self._function(instance))
            return value

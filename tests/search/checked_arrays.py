"""Makes the kernel's arrays check their indexes. It needs the JIT off, and `install` before any search is built."""

import ctypes
import typing

from cpcompare.search.native import growing, records

_referents = {}  # by address, since a hook receives a record without them


class Checked:
    def __init__(self, name, pointer, indexes):
        self._name, self._pointer, self._indexes = name, pointer, indexes

    def __getitem__(self, index):
        return self._pointer[self._checked(index)]

    def __setitem__(self, index, item):
        self._pointer[self._checked(index)] = item

    def _checked(self, index):
        if index not in self._indexes():
            raise IndexError(f"{self._name}[{index}] is outside {self._indexes()}")
        return index


def _checked_field(structure, name):
    field = getattr(structure, name)

    def get(holder):
        pointer = field.__get__(holder)
        array = _referents[ctypes.addressof(holder)].get(name)
        if not isinstance(array, growing.Growing):
            indexes = range(0 if array is None else memoryview(array).nbytes // ctypes.sizeof(pointer._type_))
            return Checked(name, pointer, lambda: indexes)
        address = ctypes.addressof(pointer.contents)  # a pointer from before the array moved reaches nothing
        is_current = lambda: address == ctypes.addressof(field.__get__(holder).contents)  # noqa: E731
        return Checked(name, pointer, lambda: range(growing.OWNER, pointer[growing.ROOM]) if is_current() else ())

    return type("Field", (property,), {"offset": field.offset})(get)


def _grow_to_the_word(grow):
    """With no room to spare, a write that did not ask for room is out of bounds."""

    def exactly(self, words):
        grow(self, words)
        ctypes.c_int64.from_address(self._field.value + 8 * growing.ROOM).value = words
        return True

    return exactly


def _note_referents(holder, name, value):
    if name == "referents":
        _referents[ctypes.addressof(holder)] = value
    ctypes.Structure.__setattr__(holder, name, value)


def install(*structures):
    growing.Growing._grow = _grow_to_the_word(growing.Growing._grow)
    for structure in structures:
        structure.__setattr__ = _note_referents
        for name, hint in structure.__annotations__.items():
            if hint is records.Moving or typing.get_origin(hint) is records.Array:
                setattr(structure, name, _checked_field(structure, name))

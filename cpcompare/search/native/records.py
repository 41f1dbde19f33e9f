"""Records of 64-bit fields that Python reads through ctypes, and compiled code through one bare pointer.

Numba's own containers travel as dozens of words, which a recursive call would copy at every node.
"""

import ctypes
import struct
import typing
from array import array
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from cpcompare.search.native.jit import compiler, primitive

Item = TypeVar("Item")
Words: TypeAlias = NDArray[np.int64]
Changing: TypeAlias = Annotated[int, "changing"]
"""A field that compiled code may write. It may keep any other field in a register."""

WORD = ir.IntType(64)
CACHE_LINE_WORDS = 16


class Array(Protocol[Item]):
    """A pointer to numbers or to records. As in C, it has no length and no bounds check."""

    def __getitem__(self, index: int, /) -> Item: ...

    def __setitem__(self, index: int, item: Item, /) -> None: ...


Moving: TypeAlias = Annotated[Array[int], "moving"]
"""An array whose address a hook may change."""


class _NumbaType:
    def __get__(self, _: object, structure: type) -> Any:
        return compiler.records.RecordType(structure)


def record(declared: type[Item]) -> type[Item]:
    """Turn a class whose fields are `int`, `Changing`, `Moving` or an `Array` into a ctypes structure."""
    hints = declared.__annotations__
    members = {name: getattr(declared, name) for name in ("__module__", "__doc__", "__annotations__")}
    members["_fields_"] = [(name, _c_type(hint)) for name, hint in hints.items()]
    members["_numba_type_"] = _NumbaType()
    return typing.cast(type[Item], type(declared.__name__, (ctypes.Structure,), members))


class Room(NamedTuple):
    """Stands for an array of this many zeroed words, which `filled` makes."""

    words: int


def room_for(structure: type, count: int) -> Room:
    return Room(count * len(names_of(structure)))


def filled(structure: type[Item], fields: dict[str, Any]) -> Item:
    """A record with these fields, and zeros in the others. It keeps alive the arrays and records that it points to."""
    made: Any = structure()
    made.referents = referents = dict(fields)
    # One block for all rooms, padded so that no cache line is shared with another thread's record.
    block = zeros(sum([value.words for value in fields.values() if type(value) is Room]) + 2 * CACHE_LINE_WORDS)
    start, used = ctypes.addressof(ctypes.c_char.from_buffer(block.data)), CACHE_LINE_WORDS
    words = dict.fromkeys(structure.__annotations__, 0)
    for name, value in fields.items():
        if type(value) is Room:
            referents[name], words[name], used = block[used : used + value.words], start + 8 * used, used + value.words
        else:
            words[name] = value if type(value) is int else _word(value)
    struct.pack_into(f"{len(structure.__annotations__)}q", made, 0, *words.values())  # a field too many is an error
    return typing.cast(Item, made)


def refill(holder: Any, fields: dict[str, Any]) -> None:
    """Replace some fields, while no compiled code is reading the record."""
    for name, value in fields.items():
        holder.referents[name] = value
        _set(holder, name, value)


def _set(holder: Any, field: str, value: Any) -> None:
    struct.pack_into("q", holder, getattr(type(holder), field).offset, value if type(value) is int else _word(value))


def extend(holder: Any, field: str, more: NDArray[Any]) -> None:
    """Lengthen an array, or give the field its first. It then keeps room for more, since it may grow often."""
    if (old := holder.referents.get(field)) is None:
        refill(holder, {field: more})
    elif len(more):
        room, length = holder.referents.get(f"room for {field}", old), len(old) + len(more)
        if old.base is not room or length > len(room):
            room = holder.referents[f"room for {field}"] = np.zeros((length + length // 4, *old.shape[1:]), old.dtype)
            room[: len(old)] = old
        room[len(old) : length] = more
        refill(holder, {field: room[:length]})


def referent(holder: Any, field: str, *default: Any) -> Any:
    """The array or record that a field was `filled` with."""
    return holder.referents.get(field, *default) if default else holder.referents[field]


def records_of(structure: type, count: int) -> NDArray[Any]:
    """Zeroed, with a column for each field."""
    return np.zeros(count, _dtype(structure))


def zeros(count: int) -> Words:
    """Pages that are never written take no memory."""
    return np.zeros(count, np.int64)


def column(holder: object, name: str, structure: type, field: str, count: int) -> Words:
    """One field of the first records in one of a record's arrays, as a view."""
    names = names_of(structure)
    words = (ctypes.c_int64 * (count * len(names))).from_address(ctypes.addressof(getattr(holder, name)[0]))
    return np.frombuffer(memoryview(words), np.int64)[names.index(field) :: len(names)]


def reader(declared: type[Item]) -> Callable[[int], Item]:
    """A function, for Python and compiled code alike, from an address to the record that is there."""
    structure: Any = declared

    @primitive(lambda builder, address: builder.inttoptr(address, WORD.as_pointer()), structure)
    def at(address: int) -> Item:
        return typing.cast(Item, structure.from_address(address))

    return at


def _word(value: Any) -> int:
    if isinstance(value, int):
        return value
    if isinstance(value, array):
        return value.buffer_info()[0]
    return int(value.ctypes.data if isinstance(value, np.ndarray) else ctypes.addressof(value))


@cache
def _dtype(structure: type) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names_of(structure)])


@cache
def names_of(structure: type) -> list[str]:
    return list(structure.__annotations__)


def item_of(hint: Any) -> Any:
    """What an array holds, or None if the field is a number."""
    return None if hint in (int, Changing) else int if hint is Moving else typing.get_args(hint)[0]


def _c_type(hint: Any) -> Any:
    if not (item := item_of(hint)):
        return ctypes.c_int64
    return ctypes.POINTER({int: ctypes.c_int64, float: ctypes.c_double}.get(item, item))

"""Arrays that grow during a search, so that no memory is reserved for a worst case that seldom comes."""

import ctypes
import mmap
import struct
import sys
from array import array
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from cpcompare.search.native.bits import call
from cpcompare.search.native.hooks import Hook
from cpcompare.search.native.jit import inline
from cpcompare.search.native.records import Array

FIRST_BYTES, LARGE_PAGE_BYTES = 2**15, 2**21
# Three words before the array hold its length, the hook that lengthens it, and the number by which that knows it.
ROOM, GROW, OWNER = -1, -2, -3

_owners: WeakValueDictionary[int, "Growing"] = WeakValueDictionary()


class Growing:
    """Fills a record's `Moving` field with zeros, of which at least `words` are there from the start.

    Only Linux moves pages without copying them. Other systems put no limit on reserving, so there it takes `most`.
    """

    def __init__(self, hook: Callable[..., Hook], holder: Any, field: str, words: int = 0, most: int = 0) -> None:
        self._field = ctypes.c_int64.from_address(ctypes.addressof(holder) + getattr(type(holder), field).offset)
        self._hook, _owners[id(self)] = _growing_hook(hook), self
        self._memory: mmap.mmap | bytearray | None = None
        self._grow(words if sys.platform == "linux" else max(words, most))
        holder.referents[field] = self

    def append(self, used: int, words: "array[int]") -> None:
        """After so many that are in use."""
        if used + len(words) > ctypes.c_int64.from_address(self._field.value + 8 * ROOM).value:
            self._grow(used + len(words))
        ctypes.memmove(self._field.value + 8 * used, words.buffer_info()[0], 8 * len(words))

    def _grow(self, words: int) -> int:
        needed = 8 * (words - OWNER)
        doubled = max(FIRST_BYTES, 1 << needed.bit_length())
        step = min(doubled, max(LARGE_PAGE_BYTES, doubled // 8))
        size = -(-needed // step) * step
        try:
            self._memory = _enlarged(self._memory, size)
        except OSError as error:
            raise MemoryError from error
        struct.pack_into("3q", self._memory, 0, id(self), self._hook.address, size // 8 + OWNER)
        self._field.value = ctypes.addressof(ctypes.c_char.from_buffer(self._memory)) - 8 * OWNER
        return True


@cache
def _growing_hook(hook: Callable[..., Hook]) -> Hook:
    return hook(lambda _, words, owner: _owners[owner]._grow(words))


def _enlarged(memory: mmap.mmap | bytearray | None, size: int) -> mmap.mmap | bytearray:
    if not memory and size == FIRST_BYTES:  # mapping pages would be a tenth of a small problem's time
        return bytearray(size)
    if sys.platform == "linux" and isinstance(memory, mmap.mmap):
        memory.resize(size)
        with suppress(OSError):  # it may be built without large pages
            memory.madvise(mmap.MADV_HUGEPAGE)
        return memory
    larger = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    larger.write(memory or b"")
    return larger


@inline
def make_room(s: Any, grown: Array[int], words: int) -> bool:
    """The array may move, so read its field again. False means that memory ran out, which has stopped the search."""
    return words <= grown[ROOM] or call(grown[GROW], s, words, grown[OWNER]) != 0

"""The hash table. It grows to a fixed size, and is emptied when that is full.

A key begins with its own length. An entry is a header, the key, a fingerprint, a count and an effort. A header and
a slot both hold the upper half of the key's hash, over the entry's length in one and its place in the other.
"""

from cpcompare.search.bitset.cache import naturals
from cpcompare.search.bitset.cache.record import Cache, Frame
from cpcompare.search.bitset.native.bits import down, stirred
from cpcompare.search.bitset.native.jit import inline, kernel

LOWER_HALF = 2**32 - 1
FEWEST_SLOTS = 4


@inline
def tag_of(cache: Cache, key: int) -> int:
    state = 0
    for word in range(cache.heap[key]):
        state = stirred(state, cache.heap[key + word])
    return stirred(state, 0) & ~LOWER_HALF


@inline
def find(cache: Cache, key: int, tag: int) -> int:
    """Where the fingerprint of the entry with this very key is, or 0."""
    heap, slot = cache.heap, down(tag, 32) & (cache.slot_count - 1)
    while cache.slots[slot]:
        if cache.slots[slot] & ~LOWER_HALF == tag:
            stored, word = (cache.slots[slot] & LOWER_HALF) + 1, 0
            while word < heap[key] and heap[stored + word] == heap[key + word]:
                word += 1
            if word == heap[key]:
                return stored + word
        slot = (slot + 1) & (cache.slot_count - 1)
    return 0


@inline
def _index(cache: Cache, entry: int) -> None:
    tag = cache.heap[entry] & ~LOWER_HALF
    slot = down(tag, 32) & (cache.slot_count - 1)
    while cache.slots[slot]:
        slot = (slot + 1) & (cache.slot_count - 1)
    cache.slots[slot] = tag | entry


@kernel
def store(cache: Cache, key: int, tag: int, frame: Frame) -> None:
    heap = cache.heap
    length = heap[key] + heap[frame.count] + heap[frame.effort] + 4
    if cache.first_entry + length > cache.heap_end:
        return
    is_crowded = 4 * (cache.entry_count + 1) > 3 * cache.slot_count
    is_full = cache.next_entry + length > cache.heap_end or (is_crowded and cache.slot_count == cache.most_slots)
    if is_full:
        cache.next_entry, cache.entry_count, cache.flushes = cache.first_entry, 0, cache.flushes + 1
    elif is_crowded:
        cache.slot_count *= 2
    if is_full or is_crowded:
        for slot in range(cache.slot_count):
            cache.slots[slot] = 0
        entry = cache.first_entry
        while entry < cache.next_entry:
            _index(cache, entry)
            entry += heap[entry] & LOWER_HALF

    entry = cache.next_entry
    heap[entry] = tag | length
    for word in range(heap[key]):
        heap[entry + 1 + word] = heap[key + word]
    heap[entry + 1 + heap[key]] = frame.fingerprint
    naturals.copy(heap, naturals.copy(heap, entry + 2 + heap[key], frame.count), frame.effort)
    _index(cache, entry)
    cache.next_entry += length
    cache.entry_count += 1

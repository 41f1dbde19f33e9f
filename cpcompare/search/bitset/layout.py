"""Collects a problem's variables and constraints as the flat arrays that the kernel reads.

They are Python's own arrays, since a small problem is laid out in the time of a few dozen calls of NumPy.
"""

import struct
from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, chain, count
from typing import Any, TypeAlias, TypeVar

from cpcompare.model.expressions import Expression, Variable
from cpcompare.search.bitset.lanes import CHUNK_WORDS, LANE_WIDTHS
from cpcompare.search.bitset.state import EXACT_KINDS, KINDS_THAT_FOLLOW_ASSIGNMENTS, NONE, SUMS, Kind
from cpcompare.search.native.bits import ALL
from cpcompare.transform.tabulate import Tabulator

BITS = 61  # the numbers in compiled arithmetic leave room for a sum's slack in 64
MOST_ROW_WORDS = 128  # above this, copying a whole row at each node costs more than a trail

Fields: TypeAlias = tuple[int, ...]
Derived = TypeVar("Derived")


class Layout:
    """Each list holds the fields of the records of the same name in the State, in order."""

    def __init__(self, variables: Sequence[Variable], may_use_lanes: bool) -> None:
        self.variables = variables
        self.sizes = [len(variable.domain) for variable in variables]
        self.firsts = list(accumulate(self.sizes, initial=0))  # each variable's first literal
        self.lane_width = _lane_width(self.sizes) if may_use_lanes else 0
        self.starts, bits = _place(self.sizes, self.lane_width)
        self.words = -(-bits // (64 * CHUNK_WORDS)) * CHUNK_WORDS
        self.tabulator = Tabulator()
        self.domain_numbers = [self.tabulator.number_of(variable.domain) for variable in variables]

        self.numbers = array("q")
        self.links: list[list[Fields]] = [[] for _ in variables]
        self.linked: list[Sequence[int]] = []  # the scopes of the constraints that became links
        self.claimants: list[Fields] = []
        self.claim_count = self.run_count = self.longest_run = 0
        self.constraints: list[Fields] = []
        self.scopes: list[Sequence[int]] = []  # of each of those
        self.watches: list[list[int]] = [[] for _ in variables]
        self.parts: list[Fields] = []
        self.terms: list[Fields] = []
        self.sides: list[Fields] = []
        self.memory_words = 2 * self.words * (len(variables) + 1) if self.lane_width else self.words
        self.scratch_words = len(variables)
        self.stack_words = 0
        self.diagram_nodes = 0
        self._values = [NONE] * len(variables)
        self._derived: dict[Hashable, Any] = {}

    def store(self, numbers: Sequence[int] | bytes) -> int:
        """Where these integers, or the words in these bytes, are in `numbers`."""
        start = len(self.numbers)
        self.numbers.frombytes(numbers if isinstance(numbers, bytes) else struct.pack(f"{len(numbers)}q", *numbers))
        return start

    def once(self, key: Hashable, derive: Callable[[], Derived]) -> Derived:
        """What `derive` made for this key the first time, since many constraints share one table or domain."""
        if (key := (derive.__code__, key)) not in self._derived:
            self._derived[key] = derive()
        derived: Derived = self._derived[key]
        return derived

    def likeness(self, expression: Expression, scope: Sequence[int]) -> Hashable:
        return self.tabulator.likeness(expression, scope, tuple(map(self.domain_numbers.__getitem__, scope)))

    def store_values(self, variable: Variable) -> None:
        """The declared ones, for a program to read. They must fit in a word."""
        index = variable.index
        if self._values[index] == NONE:
            self._values[index] = self.once(self.domain_numbers[index], lambda: self.store(variable.domain))

    def add(
        self,
        kind: Kind,
        group: int,
        scope: Sequence[int],
        parts: Iterable[Fields],
        data: int,
        low: int = 0,
        high: int = 0,
        words: int = 0,
    ) -> None:
        start = len(self.parts)
        self.parts += parts
        is_exact, follows = kind in EXACT_KINDS, kind in KINDS_THAT_FOLLOW_ASSIGNMENTS
        self.constraints.append((kind, group, start, len(self.parts), data, low, high, words, is_exact, follows))
        self.scopes.append(scope)

    def repeat(self, index: int, group: int, scope: Sequence[int]) -> None:
        """Add a constraint that is like an earlier one, and shares its tables. Both scopes ascend."""
        kind, _, start, stop, data, *rest = self.constraints[index]
        new = dict(zip(self.scopes[index], scope, strict=False))
        first, new[NONE] = len(self.parts), NONE
        for variable, coefficient, own_data, partner, shape in self.parts[start:stop]:
            self.parts.append((new[variable], coefficient, own_data, new[partner], shape))
        if kind in SUMS:
            data = self.allot(1 + rest[2])
        self.constraints.append((kind, group, first, len(self.parts), data, *rest))
        self.scopes.append(scope)

    def allot(self, words: int) -> int:
        """Where a new stretch of memory begins. It starts as zeros, and the trail restores it."""
        self.memory_words += words
        return self.memory_words - words

    def most_exclusions(self) -> int:
        """No value has more: each of its links leads to at most every word of a domain, or one run of claims."""
        links = max(map(len, self.links))
        return links * (max(self.sizes) // 64 + 1 + self.longest_run)

    def reserve(self, scratch_words: int) -> None:
        if scratch_words > self.scratch_words:
            self.scratch_words = scratch_words

    def first_row(self) -> bytes:
        """Every declared value and, with lanes, the ranks."""
        words = [0] * self.words
        for start, size in zip(self.starts, self.sizes, strict=True):
            if size >= 64:
                words[start >> 6 : (start >> 6) + (size >> 6)] = [2**64 - 1] * (size >> 6)
            if size & 63:
                words[(start >> 6) + (size >> 6)] |= ((1 << (size & 63)) - 1) << (start & 63)
        row = struct.pack(f"{self.words}Q", *words)
        if not self.lane_width:
            return row
        lanes, free = 64 * self.words // self.lane_width, len(self.sizes)
        return row + struct.pack(f"{lanes}{LANE_WIDTHS[self.lane_width]}", *range(free), *[NONE] * (lanes - free))

    def arrays(self, neighbours: Sequence[Sequence[int]]) -> dict[str, "array[int]"]:
        """The State's arrays that describe the problem."""
        links, watches, nearby = [accumulate(map(len, of), initial=0) for of in (self.links, self.watches, neighbours)]
        # An extra variable ends the last one's ranges. Always at position 0, it also stands in for a missing partner.
        starts, sizes, positions = [*self.starts, 0], [*self.sizes, 0], [NONE] * len(self.sizes) + [0]
        ranges = zip(self.firsts, [*self._values, 0], links, watches, nearby, positions, count(), strict=False)
        variables: list[int] = []
        for start, size, own in zip(starts, sizes, ranges, strict=True):
            variables += start >> 6, start & 63, (1 << size) - 1 if size < 64 else ALL, -(-size // 64) or 1, size
            variables += own
            variables += 1, 0, 0
        return {
            "variables": _flattened([variables]),
            "links": _flattened(chain.from_iterable(map(sorted, self.links))),
            "claimants": _flattened(self.claimants),
            "claims": array("q", [0, 0, 0, 0]) * self.claim_count,
            "constraints": _flattened(self.constraints),
            "parts": _flattened(self.parts),
            "terms": _flattened(self.terms),
            "sides": _flattened(self.sides),
            "watches": _flattened(self.watches),
            "neighbours": _flattened(neighbours),
            "numbers": self.numbers,
        }


def part_of(variable: int, coefficient: int = 0, data: int = 0) -> Fields:
    """One with no partner and no shape."""
    return variable, coefficient, data, NONE, NONE


def _flattened(records: Iterable[Sequence[int]]) -> "array[int]":
    fields: list[int] = []
    for each in records:
        fields += each
    return array("q", struct.pack(f"{len(fields)}q", *fields))  # in half the time that `array` itself would take


def _lane_width(sizes: list[int]) -> int:
    for width in LANE_WIDTHS:
        if max(sizes) <= width and len(sizes) * width <= 64 * MOST_ROW_WORDS:
            return width
    return 0


def _place(sizes: list[int], lane_width: int) -> tuple[Sequence[int], int]:
    """The first bit of each domain, and the bits in all. A domain shares a word only if it fits in it."""
    if lane_width:
        return range(0, len(sizes) * lane_width, lane_width), len(sizes) * lane_width
    starts, free = [], 0
    for size in sizes:
        width = size or 1 if size <= 64 else -(-size // 64) * 64
        if free % 64 + width > 64:
            free = -(-free // 64) * 64
        starts.append(free)
        free += width
    return starts, free

"""Counts the completions of the last variables from a table, where the constraints are a few long sums.

The table has a row for each combination of those variables' values. For each sum it lists the totals that the rows
have, ascending, and for each total the bitset of the rows below it. So the rows that suit a sum are the difference of
two bitsets, and those that suit all the sums are counted 64 at a time.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from cpcompare.search.bitset.backjumping import explain_by_everything
from cpcompare.search.bitset.constraints.sums import share_at
from cpcompare.search.bitset.counting import Counted, Counting
from cpcompare.search.bitset.domains import domain, literal_of
from cpcompare.search.bitset.hooks import Hook, entry
from cpcompare.search.bitset.prepared import Prepared
from cpcompare.search.bitset.search import search
from cpcompare.search.bitset.state import NONE, Kind, Order, State
from cpcompare.search.fingerprint import PRIME
from cpcompare.search.native.bits import ALL, count, lowest, times, without_lowest
from cpcompare.search.native.jit import in_python, inline
from cpcompare.search.native.records import Array, Room, Words, filled, reader, record

FEWEST_ROWS, MOST_ROWS = 64, 4096  # reading the most takes about as long as two nodes do
MOST_SUMS = 16


@record
class Tail:
    sums: int
    constraints: Array[int]  # the index of each
    starts: Array[int]  # of each sum's totals, which end with a place for all rows
    totals: Array[int]
    below: Array[int]  # for each of those, a bitset of `words` words
    words: int
    suitable: Array[int]
    weights: Array[int]  # each row's factor in the fingerprint


tail_at = reader(Tail)


@inline
def _first_to_reach(tail: Tail, number: int, head: int, bound: int) -> int:
    first, last = tail.starts[number], tail.starts[number + 1] - 1
    while first < last:
        middle = (first + last) >> 1
        first, last = (middle + 1, last) if head + tail.totals[middle] < bound else (first, middle)
    return first


@entry
def count_rows(s: State, depth: int, _: int) -> int:
    """The variables before `depth` have their values."""
    tail = tail_at(s.extension)
    explain_by_everything(s)
    for word in range(tail.words):
        tail.suitable[word] = ALL
    for number in range(tail.sums):
        constraint, head = s.constraints[tail.constraints[number]], 0
        for index in range(constraint.start, constraint.stop):
            if s.parts[index].variable < depth:
                head += share_at(s, s.parts[index], s.variables[s.parts[index].variable].position)
        too_low = tail.words * _first_to_reach(tail, number, head, constraint.low)
        low_enough = tail.words * _first_to_reach(tail, number, head, constraint.high + 1)
        if too_low == low_enough:
            return 0
        for word in range(tail.words):
            tail.suitable[word] &= tail.below[low_enough + word] & ~tail.below[too_low + word]
    solutions = 0
    for word in range(tail.words):
        solutions += count(tail.suitable[word])
    s.count += solutions

    if s.fingerprints:
        fingerprint = 0
        for word in range(tail.words):
            rows = tail.suitable[word]
            while rows:
                fingerprint, rows = (fingerprint + tail.weights[64 * word + lowest(rows)]) % PRIME, without_lowest(rows)
        for variable in range(depth):
            fingerprint = times(fingerprint, s.weights[literal_of(s, variable)])
        s.fingerprint = (s.fingerprint + fingerprint) % PRIME
    return 0


def tail_counting(prepared: Prepared) -> Counting | None:
    """It takes the variables as declared, so it is used only where that is much like taking the smallest domain."""
    layout, size = prepared.layout, prepared.size
    if prepared.problem.helpers or layout.linked:
        return None
    sums = [index for index, scope in enumerate(layout.scopes) if len(scope) > 1]
    if not all(layout.constraints[index][0] == Kind.SUM and 2 * len(layout.scopes[index]) >= size for index in sums):
        return None
    positions = _positions_at_the_root(prepared)
    sizes = [len(each) for each in positions if len(each) > 1]
    if not positions or sizes != sorted(sizes):
        return None
    depth, rows = size, 1
    while depth > 1 and rows * len(positions[depth - 1]) <= MOST_ROWS:
        depth -= 1
        rows *= len(positions[depth])
    is_worth_it = rows >= FEWEST_ROWS and depth < size - 1 and 0 < len(sums) <= MOST_SUMS
    return TailCounting(prepared, sums, positions[depth:]) if is_worth_it else None


def _positions_at_the_root(prepared: Prepared) -> list[list[int]]:
    """They satisfy every constraint on one variable. Empty if the root fails."""
    positions = []

    def read(s: State, *_: int) -> int:
        for variable, size in enumerate(prepared.layout.sizes):
            positions.append([at for at in range(size) if in_python(domain)(s, variable, at >> 6) >> (at & 63) & 1])
        return 0

    hook = Hook(read)
    search(prepared.state(last_depth=0, handover=hook.address), 0, NONE)
    return positions


class TailCounting(Counting):
    name = "a table for the last variables"

    def __init__(self, prepared: Prepared, sums: list[int], positions: list[list[int]]) -> None:
        super().__init__(prepared)
        self._sums, self._positions = sums, positions
        self._depth = prepared.size - len(positions)
        self._rows = math.prod(map(len, positions))

    def fields(self, threads: int) -> dict[str, Any]:
        rows, words = np.arange(self._rows), -(-self._rows // 64)
        totals, below = [], []
        for index in self._sums:
            distinct, ranks = np.unique(self._totals(index), return_inverse=True)
            equal = np.zeros((len(distinct) + 1, words), np.int64)
            np.bitwise_or.at(equal, (ranks + 1, rows >> 6), 1 << (rows & 63))
            totals.append(np.append(distinct, 0))
            below.append(np.bitwise_or.accumulate(equal).ravel())
        fields = {
            "sums": len(self._sums),
            "constraints": np.array(self._sums),
            "starts": np.cumsum([0, *map(len, totals)]),
            "totals": np.concatenate(totals),
            "below": np.concatenate(below),
            "words": words,
            "suitable": Room(words),
            "weights": self._weights(),
        }
        tail = filled(Tail, fields)
        return {"handover": count_rows.address, "extension": tail, "last_depth": self._depth, "order": Order.INPUT}

    def _totals(self, index: int) -> Words:
        """Of one sum in each row."""
        layout = self.prepared.layout
        _, _, start, stop, *_ = layout.constraints[index]
        parts = {variable: (coefficient, data) for variable, coefficient, data, *_ in layout.parts[start:stop]}
        totals, numbers = np.zeros(1, np.int64), np.asarray(layout.numbers)
        for variable, positions in enumerate(map(np.array, self._positions), self._depth):
            coefficient, data = parts.get(variable, (0, None))
            shares = coefficient * positions if coefficient or data is None else numbers[data + positions]
            totals = np.add.outer(totals, shares).ravel()
        return totals

    def _weights(self) -> Words:
        if (weights := self.prepared.weights) is None:
            return np.zeros(0, np.int64)
        firsts = self.prepared.layout.firsts[self._depth : -1]
        own = (weights[np.add(each, first)].tolist() for first, each in zip(firsts, self._positions, strict=True))
        return np.array([math.prod(row) % PRIME for row in product(*own)], np.int64)

    def counted(self, states: Sequence[State]) -> Counted:
        return super().counted(states)._replace(figures={"tabled_variables": len(self._positions)})

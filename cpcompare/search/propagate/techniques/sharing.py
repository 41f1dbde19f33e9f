"""What one of several searches of the same network tells the others, and takes from them.

A nogood holds for every solution that beats its sender's incumbent, and that incumbent was sent before it.
"""

from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

import numpy as np

from cpcompare.search.native.records import Array, Words, filled, record, zeros
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.clauses import LBD, LENGTH, LITERALS, USED
from cpcompare.search.propagate.kernel.literals import VALUE_SHIFT, variable_of
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.state import State, entry
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.incumbent import Incumbent

PAUSE_S, SHARE = 0.02, 20  # between exchanges, which take no more than one part in so many of the time
MOST_LITERALS, HIGHEST_LBD, MOST_NOGOODS = 8, 3, 400


class Solution(NamedTuple):
    values: Words  # by variable


class Nogoods(NamedTuple):
    clauses: list[tuple[int, ...]]


@record
class Listing:
    rows: Array[int]  # a nogood in each, filled up with zeros
    common: int  # so many variables mean the same in every search


@entry
def list_short_nogoods(s: State, own: Listing, since: int) -> int:
    """That have been learned or used after so many. Returns their number."""
    clause = count = 0
    while clause < s.clauses_size and count < MOST_NOGOODS:
        length, lbd = s.clauses[clause + LENGTH], s.clauses[clause + LBD]
        if length <= MOST_LITERALS and 0 < lbd <= HIGHEST_LBD and s.clauses[clause + USED] >= since:
            is_common = True
            for place in range(MOST_LITERALS):
                literal = s.clauses[clause + LITERALS + place] if place < length else 0
                own.rows[MOST_LITERALS * count + place] = literal
                is_common &= variable_of(literal) < own.common
            count += is_common
        clause += LITERALS + length
    return count


class Sharing:
    def __init__(self, kernel: Kernel, incumbent: Incumbent | None, send: Callable[[Nogoods], None]) -> None:
        self._kernel, self._incumbent, self._send = kernel, incumbent, send
        self.received = deque[Solution | Nogoods]()  # which another thread fills
        self.figures, self._due = Figures(), 0.0
        self._low, self._learned, self._known = kernel.low.copy(), 0, set[tuple[int, ...]]()
        self._rows = zeros(MOST_NOGOODS * MOST_LITERALS).reshape(-1, MOST_LITERALS)
        self._listing = filled(Listing, {"rows": self._rows, "common": kernel.s.size})

    @property
    def is_due(self) -> bool:
        return perf_counter() >= self._due

    def exchange(self) -> Outcome:
        """At the root."""
        started, clauses = perf_counter(), list[tuple[int, ...]]()
        if news := self._bounds() + self._nogoods():
            self._send(Nogoods(news))
        while self.received:
            match self.received.popleft():
                case Nogoods(theirs):
                    clauses += self._new(theirs)
                case Solution(values) if self._incumbent and self._incumbent.is_beaten_by(values):
                    self._incumbent.adopt(values)
        self._kernel.add_nogoods(clauses, HIGHEST_LBD)
        outcome = self._kernel.visit_root()
        self._due = perf_counter() + max(PAUSE_S, SHARE * (perf_counter() - started))
        return outcome

    def _bounds(self) -> list[tuple[int, ...]]:
        earlier, self._low = self._low, self._kernel.low[: len(self._low)].copy()
        views = np.flatnonzero(self._low > earlier)
        return self._new([(literal,) for literal in (self._low[views] << VALUE_SHIFT | views).tolist()])

    def _nogoods(self) -> list[tuple[int, ...]]:
        since, self._learned = self._learned, self._kernel.analysis.learned
        rows = self._rows[: list_short_nogoods(self._kernel.s, self._listing, since)].tolist()
        return self._new([tuple(sorted(filter(None, row))) for row in rows])

    def _new(self, clauses: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        fresh = [clause for clause in clauses if clause not in self._known]
        self._known.update(fresh)
        return fresh

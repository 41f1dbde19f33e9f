"""Splits the tree among threads. Each walks its top levels, and searches below the nodes that it reaches first."""

import threading

from cpcompare.search.bitset.counting import Counting
from cpcompare.search.bitset.hooks import Hook
from cpcompare.search.bitset.native.bits import ALL
from cpcompare.search.bitset.native.records import column
from cpcompare.search.bitset.search import search
from cpcompare.search.bitset.state import NONE, State, Variable

SUBTREES_A_THREAD = 24  # enough that the last one to finish holds the others up only briefly


class Sharing:
    def __init__(self, counting: Counting, threads: int) -> None:
        self._size = counting.tables.size
        self._taken: set[tuple[int, bytes]] = set()
        self._lock = threading.Lock()
        self.depth = _depth_with(SUBTREES_A_THREAD * threads, counting)

    def search(self, s: State, subproblem: int) -> None:
        own = s.last_depth, s.handover

        def search_below_if_free(s: State, depth: int, _: int) -> int:
            if self._take(subproblem, s):
                s.last_depth, s.handover = own
                search(s, depth, NONE)
                s.last_depth, s.handover = self.depth, hook.address
            else:
                _blame_everything(s)
            return 0

        hook = Hook(search_below_if_free)
        s.last_depth, s.handover, s.shared_depth = self.depth, hook.address, self.depth
        search(s, 0, NONE)
        s.last_depth, s.handover = own

    def _take(self, subproblem: int, s: State) -> bool:
        """A node is known by its assignment, since with backjumping the threads need not pass the same ones."""
        node = subproblem, column(s, "variables", Variable, "position", self._size).tobytes()
        with self._lock:
            is_free = node not in self._taken
            self._taken.add(node)
        return is_free


def _blame_everything(s: State, *_: int) -> int:
    for word in range(s.blame_words):
        s.reason[word] = ALL
    return 0


def _depth_with(subtrees: int, counting: Counting) -> int:
    """The first level with this many promising nodes in the first subproblem, if there is one above the leaves."""
    tables, turn_back = counting.tables, Hook(_blame_everything)
    first_row, _ = next(iter(counting.roots()))
    s, depth = tables.state(**counting.fields(threads=subtrees)), 0
    while depth < tables.size - 1:
        depth = min(depth + 1 + depth // 8, tables.size - 1)
        tables.reset(s, first_row)
        s.last_depth, s.shared_depth, s.handover = depth, depth, turn_back.address
        search(s, 0, NONE)
        if not 0 < s.levels[depth - 1].promising < subtrees:
            break
    return depth

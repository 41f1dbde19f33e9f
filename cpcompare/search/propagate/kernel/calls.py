"""The kernel as Python uses it: a search that can be called again and again, and that can grow at the root."""

import ctypes
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from cpcompare.search.native.growing import Growing
from cpcompare.search.native.hooks import Hook as AnyHook
from cpcompare.search.native.records import Room, Words, filled, records_of, referent, refill, zeros
from cpcompare.search.propagate.kernel.analysis import Analysis, analyse
from cpcompare.search.propagate.kernel.cycles import Cycles
from cpcompare.search.propagate.kernel.fixed_point import reach_fixed_point
from cpcompare.search.propagate.kernel.literals import TRUE
from cpcompare.search.propagate.kernel.reduction import FIRST_INTERVAL, TIERS, Reduction, reduce_clauses
from cpcompare.search.propagate.kernel.search import Callback, Outcome, Search, Start, group_of, return_to_root, search
from cpcompare.search.propagate.kernel.trail import CAUSE, DETAIL, ENTRY, LONG_LEVEL
from cpcompare.search.propagate.network.arrays import Arrays
from cpcompare.search.propagate.network.network import Network, Own
from cpcompare.search.propagate.state import ENDLESS, PRIORITIES, Counters, Hook, State

NO_ASSUMPTIONS = zeros(0)
OUTCOMES = list(Outcome)


class Mode(NamedTuple):
    """A way to search."""

    hooks: dict[str, Any]  # the brancher and its hooks, by the fields of a Search
    explains: bool
    learns: bool


class Budget(NamedTuple):
    """The totals at which a search returns."""

    failures: int = ENDLESS
    effort: int = ENDLESS


class Kernel:
    def __init__(self, network: Network, *, explains: bool, minimises: bool, counts: bool, depths: int) -> None:
        """`explains` if any mode will. With `counts` it keeps every group's counters. It tells so many depths apart."""
        self.network, self._cycles = network, Hook(Cycles(network).is_contradictory)
        self.s = s = filled(State, _at_first(self._cycles))
        self.analysis = filled(Analysis, {"minimises": minimises, "group": network.group_named(Own.LEARN)})
        self._reduction = filled(Reduction, {"due": FIRST_INTERVAL, "excess": Room(TIERS)})
        self._restart_group = network.group_named(Own.RESTART)
        fields = {
            "on_solution": records_of(Callback, 1),
            "analyse": analyse.address if explains else 0,
            "analysis": self.analysis,
            "by_depth": records_of(Counters, depths),
            "last_depth": depths - 1,
            "deepest_node": ENDLESS,
            "group": network.group_named(Own.SEARCH),
        }
        self.search = filled(Search, fields)
        for name in ("cells", "clauses", "watches", "reasons"):
            Growing(Hook, s, name)
        Growing(Hook, s, "trail", ENTRY)
        for name in ("marked", "involved", "nogood") if explains else ():
            Growing(Hook, self.analysis, name)
        self.arrays = Arrays(s, explains, counts)
        self.arrays.load(network)

    @property
    def low(self) -> Words:
        """By view."""
        return referent(self.s, "low")  # type: ignore[no-any-return]

    def sizes(self, variables: Words) -> Words:
        domains = referent(self.s, "domains")
        spans = 1 - self.low[2 * variables] - self.low[2 * variables + 1]
        return np.where(domains["has_holes"][variables], domains["size"][variables], spans)

    def never_reduce(self) -> None:
        """For a caller that drops the nogoods itself."""
        self._reduction.due = ENDLESS

    @contextmanager
    def adding(self, replaced: int | None = None) -> Iterator[Network]:
        """At the root, to add variables, clauses and propagators, perhaps for a sum. The root must then be visited."""
        self.return_to_root()  # so that no entry of the trail names that sum
        if replaced is not None:
            self.arrays.remove(replaced)
        self.network.low = self.low.tolist()
        yield self.network
        self.arrays.load(self.network)

    def add_nogoods(self, nogoods: Iterable[Sequence[int]], lbd: int) -> None:
        """At the root, which must then be visited. They count as learned, and may be dropped."""
        group, learned = self.analysis.group, self.analysis.learned
        words = array("q", chain.from_iterable((len(own), group, lbd, learned, 2, *own) for own in nogoods))
        referent(self.s, "clauses").append(self.s.clauses_size, words)
        self.s.clauses_size += len(words)

    def use(self, mode: Mode) -> None:
        """At the root, which must then be visited again."""
        if mode.learns != self.s.learns:
            self._drop_watches()
        refill(self.search, mode.hooks)
        self.s.explains, self.s.learns, self.s.settled = mode.explains, mode.learns, 0

    def filter_with(self, filters: Sequence[tuple[AnyHook, Any]]) -> None:
        """Each hook is given its record, which may be None."""
        words = [(hook.address, ctypes.addressof(record) if record else 0) for hook, record in filters]
        refill(self.search, {"filters": np.array(words, np.int64), "filter_count": len(words)})

    def enumerate_with(self, hook: AnyHook, record: Any) -> None:
        referent(self.search, "on_solution")[0] = hook.address, ctypes.addressof(record)

    def visit_root(self) -> Outcome:
        return OUTCOMES[search(self.s, self.search, Start.NEW_ROOT)]

    def solve(self, budget: Budget, assumptions: Words = NO_ASSUMPTIONS, first_decision: int = TRUE) -> Outcome:
        """From the root, once it has been visited. The assumptions are literals."""
        own = self.search
        if len(assumptions) or own.assumption_count:
            self.arrays.make_levels_for(len(assumptions))
            refill(own, {"assumptions": assumptions, "assumption_count": len(assumptions)})
        own.most_failures, own.most_effort = budget
        own.first_decision, own.most_learned = first_decision, self._reduction.due
        return OUTCOMES[search(self.s, own, Start.PROMISING)]

    def leave_solution(self) -> Outcome:
        """Go on with the same search."""
        return OUTCOMES[search(self.s, self.search, Start.SOLUTION)]

    def return_to_root(self, is_restart: bool = False) -> None:
        """It must then be visited again. The nogoods of a restart count for that technique."""
        return_to_root(self.s, self._restart_group if is_restart else self.search.group)
        if self.analysis.learned >= self._reduction.due:
            reduce_clauses(self.s, self._reduction, self.analysis.learned)
            self._drop_watches()

    @property
    def core(self) -> list[int]:
        """After that outcome: literals of which one must hold, each against an assumption."""
        return [self.analysis.nogood[place] for place in range(self.analysis.nogood_size)]

    def group_behind(self, view: int) -> int:
        """Of the latest change to a view's bound since the search came to the root."""
        s, at = self.s, self.s.latest[view]
        return group_of(s, self.search, s.trail[at + CAUSE], s.trail[at + DETAIL]) if at else self.search.group

    def _drop_watches(self) -> None:
        for name in ("bound_watches", "value_watches") if self.s.watches_size else ():
            lists = referent(self.s, name)
            lists[np.flatnonzero(lists["capacity"])] = 0  # a page that was never written takes no memory
        self.s.watches_size = self.s.attached = 0


def _at_first(cycles: Hook) -> dict[str, Any]:
    return {
        "trail_size": ENTRY,
        "head": ENTRY,
        "compact_at": LONG_LEVEL,
        "long_level": LONG_LEVEL,
        "round": 1,
        "queue_heads": Room(PRIORITIES),
        "queue_tails": Room(PRIORITIES),
        "reach_fixed_point": reach_fixed_point.address,
        "is_contradictory": cycles.address,
    }

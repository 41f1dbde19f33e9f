"""The local search as a member of the portfolio. With an incumbent it looks for a better solution near that."""

from functools import cached_property
from time import perf_counter

import numpy as np

from cpcompare.search.native.records import filled, records_of, referent, zeros
from cpcompare.search.propagate.branching.records import Heuristics, Order, Values
from cpcompare.search.propagate.branching.strategy import Memory, Stretch
from cpcompare.search.propagate.driver import Driver, Member
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.literals import FALSE, TRUE, VALUE_SHIFT
from cpcompare.search.propagate.kernel.scopes import holds_in
from cpcompare.search.propagate.network.batches import starts_by
from cpcompare.search.propagate.state import ENDLESS, NONE
from cpcompare.search.propagate.techniques.dives import dive
from cpcompare.search.propagate.techniques.local_search.moves import Row, Walker, go_to, walk
from cpcompare.search.propagate.techniques.local_search.rows import covered_share, rows_of
from cpcompare.search.propagate.techniques.members import SideSearch
from cpcompare.search.propagate.techniques.periods import Pauses, Periods

FIRST_PAUSES, LATER_PAUSES = Pauses(2, 7), Pauses(2, 40)  # before the first solution, and after it
BUILDING_EFFORT = 3000  # for each term: the others first get ten times what its rows take to build
LEAST_COVERED = 0.9  # of the network


class LocalSearch(SideSearch):
    def __init__(self, kernel: Kernel, memory: Memory) -> None:
        super().__init__(Periods(memory.settings.local_search, FIRST_PAUSES))
        self._clause_size = kernel.s.clauses_size // 3  # roughly their literals, before any is learned
        self.periods.due += BUILDING_EFFORT * (self._clause_size + kernel.arrays.occurrence_count)
        self._kernel, self._memory, self._cutoff = kernel, memory, FALSE

    def is_due(self, driver: Driver) -> bool:
        return super().is_due(driver) and self.suits_the_model

    @cached_property
    def suits_the_model(self) -> bool:
        return covered_share(self._kernel, self._clause_size) >= LEAST_COVERED

    def search_for(self, length: int) -> tuple[Member, int]:
        s, memory, started, walker = self._kernel.s, self._memory, perf_counter(), self._walker
        values, best, cutoff = referent(walker, "values"), referent(walker, "best"), self._kernel.search.cutoff
        best[:] = values if cutoff == self._cutoff else memory.scores["best"][: memory.size]
        if walker.objective != NONE:
            least = max(s.low[walker.objective], cutoff >> VALUE_SHIFT) if memory.has_incumbent else -ENDLESS
            best[walker.objective >> 1] = -least if walker.objective & 1 else least
        self._cutoff, self.periods.pauses = cutoff, LATER_PAUSES if memory.has_incumbent else FIRST_PAUSES
        go_to(s, walker)
        memory.scores["hint"][: memory.size] = best if walk(s, walker, s.effort + length) else values
        self.figures.seconds += perf_counter() - started
        return self._dive, 0

    @cached_property
    def _dive(self) -> Member:
        memory = self._memory
        variables = [variable for variable in memory.leading_own if variable != memory.translation.objective >> 1]
        return dive(memory, Stretch(variables, Order.INPUT, Values.HINTED, memory.settings.branch), self.figures)

    @cached_property
    def _walker(self) -> Walker:
        """With all values 0."""
        memory, found = self._memory, rows_of(self._kernel, self._memory.translation.objective, self._memory.size)
        order, count = np.lexsort([found.rows, found.variables]), len(found.bounds)
        terms, rows = np.column_stack(found[1:])[order], records_of(Row, count + 1)
        rows["start"], rows["weight"], rows["scale"] = starts_by(found.rows, count), 1, 1
        is_linear = found.literals == TRUE
        np.maximum.at(rows["scale"], found.rows[is_linear], np.abs(found.coefficients[is_linear]))
        excess, literals = -found.bounds, found.literals
        is_true = ~is_linear & holds_in(literals, zeros(self._kernel.s.size))
        np.add.at(excess, found.rows[is_true], found.coefficients[is_true])
        broken = np.flatnonzero(excess > 0)
        rows["excess"][:-1], rows["place"][broken] = excess, np.arange(len(broken))
        fields = {
            "chance": filled(Heuristics, {"seed": memory.record.seed}),
            "terms": terms,
            "term_starts": starts_by(found.variables, self._kernel.s.size),
            "by_row": np.argsort(terms[:, 0], kind="stable"),
            "rows": rows,
            **{name: zeros(memory.size) for name in ("values", "best", "free_from")},
            "size": memory.size,
            "objective": memory.translation.objective,
            "broken": np.append(broken, zeros(count)),
            "broken_size": len(broken),
        }
        return filled(Walker, fields)

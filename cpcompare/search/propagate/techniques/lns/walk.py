"""Moves from solution to solution, one neighbourhood at a time."""

from collections import defaultdict
from enum import Enum, auto
from random import Random

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.kernel.calls import Budget
from cpcompare.search.propagate.kernel.literals import reaches
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.network.network import view
from cpcompare.search.propagate.techniques.incumbent import value_of_view
from cpcompare.search.propagate.techniques.lns.acceptance import Acceptance
from cpcompare.search.propagate.techniques.lns.bandit import Bandit
from cpcompare.search.propagate.techniques.lns.neighbourhoods import Neighbourhood, marked
from cpcompare.search.propagate.techniques.lns.pools import Pool
from cpcompare.search.propagate.techniques.lns.subproblem import Subproblem
from cpcompare.search.propagate.techniques.objective_steps import ObjectiveSteps

MOST_FAILURES = 50  # in one neighbourhood
LEAST_EFFORT, EFFORT_FACTOR = 2 * 10**7, 4  # its search may take that, and so many times what fixing has taken
FEW_FAILURES, EFFORT_GROWTH, EFFORT_FALL = 3, 1.5, 0.9  # it gets more where that does not last for one dive
CALL_EFFORT, VARIABLE_EFFORT = 200_000, 20
FIRST_SHARE = 0.15


class FirstValues(Enum):
    CURRENT = auto()
    PREFERRED = auto()  # by the objective
    RANDOM = auto()


class Size:
    """The share of a pool that is relaxed. It grows when a search ends within its budget, and otherwise shrinks."""

    def __init__(self) -> None:
        self._share, self._uses = FIRST_SHARE, 0

    def of(self, count: int, random: Random) -> int:
        return min(count, max(1, int(self._share * count + random.random())))

    def adapt(self, was_easy: bool, count: int) -> None:
        self._uses += 1
        factor = 1 + max(0.07, 0.7 / self._uses)
        self._share = min(1.0, self._share * factor) if was_easy else max(1 / (1 + count), self._share / factor)


class Walk:
    def __init__(
        self,
        subproblem: Subproblem,
        pools: list[Pool],
        neighbourhoods: list[Neighbourhood],
        generator: np.random.Generator,
        values: Words,
    ) -> None:
        self._subproblem, self._generator, self._view = subproblem, generator, subproblem.objective
        self._random = random = Random(int(generator.integers(2**62)))  # which is quicker for single numbers
        self._pools, self._first_values = Bandit(pools, random), Bandit(FirstValues, random)
        self._neighbourhoods = {pool: Bandit(neighbourhoods, random) for pool in pools}
        self._sizes = defaultdict[tuple[Pool, Neighbourhood], Size](Size)
        self._steps = ObjectiveSteps(subproblem.kernel.s, self._view, True)
        self._effort: float = LEAST_EFFORT
        self._stand_at(values)
        self._acceptance = Acceptance(self._value)

    def add(self, neighbourhood: Neighbourhood) -> None:
        for bandit in self._neighbourhoods.values():
            bandit.add(neighbourhood)

    def follow(self, values: Words) -> None:
        """Go to the incumbent, if another search has found it."""
        if value_of_view(self._view, values) > self._acceptance.best:
            self._stand_at(values)
            self._acceptance.is_new_best(self._value)

    def step(self) -> Words | None:
        """Returns the values of a solution that beats all so far, if it finds one."""
        s, pool = self._subproblem.kernel.s, self._pools.choose()
        started, neighbourhood, values, value = s.effort, self._neighbourhoods[pool].choose(), self._values, self._value
        s.effort += CALL_EFFORT + VARIABLE_EFFORT * s.size
        variables, size = pool.variables(values), self._sizes[pool, neighbourhood]
        count = size.of(len(variables), self._random)
        relaxed = neighbourhood(variables, count, values) if count else variables
        if self._random.random() < self._acceptance.chance_of_escape:
            if self._keep(pool, variables, relaxed, min(value, self._acceptance.floor)) and self._differ(relaxed):
                self._search(self._random.choice(list(FirstValues)), started)
            self._acceptance.note_escape(self._values is not values)
        else:
            first = self._first_values.choose()
            size.adapt(
                not self._keep(pool, variables, relaxed, value + 1) or self._search(first, started), len(variables)
            )
            if has_gained := self._value > value:
                self._acceptance.note_gain(self._value - value)
            self._pools.note(pool, has_gained, s.effort - started)
            self._neighbourhoods[pool].note(neighbourhood, has_gained, s.effort - started)
            self._first_values.note(first, has_gained, s.effort - started)
        self._subproblem.leave()
        if pool.schedule:
            pool.schedule.forget_order()
        return self._values if self._acceptance.is_new_best(self._value) else None

    def _stand_at(self, values: Words) -> None:
        self._values, self._value = values[: self._subproblem.kernel.s.size].copy(), value_of_view(self._view, values)

    def _keep(self, pool: Pool, variables: Words, relaxed: Words, least: int) -> bool:
        """False if propagation shows that no such solution reaches this value."""
        is_kept = marked(variables, len(self._values))
        is_kept[relaxed] = False
        if pool.schedule:
            pool.schedule.keep_order(is_kept, self._values)
            is_kept[:] = False
        return self._subproblem.restrict(np.flatnonzero(is_kept), self._values, reaches(self._view, least))

    def _differ(self, relaxed: Words) -> bool:
        """Make one of them leave its value, up or down."""
        subproblem, low = self._subproblem, self._subproblem.kernel.low
        if not len(free := relaxed[subproblem.spans[relaxed] > 0]):
            return False
        variable = int(self._random.choice(free))
        least, greatest = low[view(variable)], -low[view(variable, True)]
        own = view(variable, bool(self._random.uniform(least, greatest) < self._values[variable]))
        return subproblem.restrict(literal=reaches(own, value_of_view(own, self._values) + 1))

    def _search(self, first: FirstValues, started: int) -> bool:
        """True if nothing better is left in the neighbourhood."""
        subproblem, s, steps = self._subproblem, self._subproblem.kernel.s, self._steps
        failures, effort = s.failures, int(self._effort) + EFFORT_FACTOR * (s.effort - started)
        budget = Budget(failures + MOST_FAILURES, s.effort + effort)
        steps.after_restart()
        while (outcome := subproblem.solve(budget, self._listed(first), steps.first_decision())) is Outcome.SOLUTION:
            self._stand_at(subproblem.kernel.low[::2])
            steps.after_solution()
            if not subproblem.restrict(literal=reaches(self._view, self._value + 1)):
                return True
        is_cut_short = outcome is Outcome.BUDGET_SPENT and s.failures < failures + FEW_FAILURES
        self._effort = EFFORT_GROWTH * self._effort if is_cut_short else max(LEAST_EFFORT, EFFORT_FALL * self._effort)
        return outcome is Outcome.EXHAUSTED

    def _listed(self, first: FirstValues) -> Words:
        if first is FirstValues.RANDOM:
            return self._generator.integers(self._subproblem.root[::2], 1 - self._subproblem.root[1::2])
        return self._values if first is FirstValues.CURRENT else self._subproblem.preferred

"""Core-guided search (Gange, Berg, Demirović and Stuckey, 2020), in periods within those of the main search.

It assumes that the terms of the cost are at their least, the heavy ones first, which is called stratification. The sum
of a core is assumed only once the other terms give no more cores (Berg and Järvisalo, 2017).
"""

from functools import cached_property

import numpy as np

from cpcompare.search.propagate.branching.strategy import Memory
from cpcompare.search.propagate.driver import Driver
from cpcompare.search.propagate.kernel.calls import Budget, Kernel
from cpcompare.search.propagate.kernel.literals import VALUE_SHIFT, VIEW
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.state import ENDLESS
from cpcompare.search.propagate.techniques.cores.cost import RegroupedCost, can_regroup
from cpcompare.search.propagate.techniques.cores.terms import cost_of
from cpcompare.search.propagate.techniques.figures import Figures

LEAST_PERIOD, SHARE = 10**7, 6  # a period is one part in so many of the effort so far
GOOD_GAIN, BEST_GAIN = 0.1, 0.25  # of the gap. The second is asked for where the main search is near a proof.
PAUSE_GROWTH, LONGEST_PAUSE = 3, 27  # in periods
PATIENCE = 50  # failures without a core, after which more is assumed
SHORT_CORE = 3
CALL_EFFORT, TERM_EFFORT = 10_000, 100


class Cores:
    def __init__(self, kernel: Kernel, memory: Memory, is_on: bool) -> None:
        self._kernel, self._memory, self._objective = kernel, memory, memory.translation.objective
        self.due = LEAST_PERIOD if is_on else ENDLESS  # the effort from which a period may begin
        self._is_running, self.figures = False, Figures()
        self._period, self._ends_at, self._pause = 0, 0, 1
        self._first_reach = 0  # of the period
        self._least_weight = ENDLESS  # of the terms that are assumed
        self._core: dict[int, int] = {}  # the latest, as a value for each view
        self._length = ENDLESS  # of the core that is being shortened
        self._is_stuck = False  # the latest search failed or found a solution, and gave no core

    def is_due(self, driver: Driver) -> bool:
        """A first solution matters more than cores, and so do those that come easily. The objective must be a sum."""
        return self._kernel.s.effort >= self.due and driver.has_incumbent and not driver.steps.step and bool(self.cost)

    def take_turn(self, driver: Driver) -> None:
        driver.use(driver.main)
        driver.work(self.figures, self._begin)
        while self._is_running:
            driver.work(self.figures, self._step, driver.main.restarts.due)
        self._plan(min(GOOD_GAIN * max(1, driver.balance.factor) ** 2, BEST_GAIN))

    def _begin(self) -> Outcome:
        s, cost = self._kernel.s, self.cost
        assert cost
        self._is_running, self._is_stuck, self._period = True, False, max(LEAST_PERIOD, s.effort // SHARE)
        self._ends_at, self._first_reach = s.effort + self._period, cost.reach()
        self._least_weight = min(self._least_weight, max(cost.weights.values()))
        cost.suspend(False)
        return self._kernel.visit_root()

    def _step(self, restart_due: int) -> Outcome:
        """From the root: search under assumptions, or else add the sums of cores, or end the period."""
        s, cost = self._kernel.s, self.cost
        assert cost
        s.effort += CALL_EFFORT
        if shortened := self._take_core(cost):
            return self._assume(shortened, s.failures + PATIENCE)
        is_over, is_stuck, self._is_stuck = s.effort >= self._ends_at, self._is_stuck, False
        if cost.waiting and (is_over or is_stuck or not cost.open_views(self._least_weight)):
            cost.add_waiting()
            self._memory.cover_new_variables()
            return self._kernel.visit_root()
        if is_over:
            self._is_running = False
            cost.suspend(True)  # the other searches keep the bound and the clauses
            return Outcome.AT_ROOT
        if is_stuck:
            self._stratify(cost)
        while not (views := cost.open_views(self._least_weight)) and self._least_weight > 1:
            self._stratify(cost)
        is_all = not cost.waiting and self._least_weight <= min(cost.weights.values())
        return self._assume(views, restart_due if is_all else s.failures + PATIENCE)

    @cached_property
    def cost(self) -> RegroupedCost | None:
        translation = self._memory.translation
        form = cost_of(self._objective, translation.network, translation.sums.required)
        return RegroupedCost(self._kernel, form, self._objective) if can_regroup(form, translation.network) else None

    def _assume(self, views: list[int], most_failures: int) -> Outcome:
        """That each stays at its least."""
        kernel, assumed, failures = self._kernel, np.array(views, np.int64), self._kernel.s.failures
        kernel.s.effort += TERM_EFFORT * len(views)
        outcome = kernel.solve(Budget(most_failures, self._ends_at), -kernel.low[assumed] << VALUE_SHIFT | assumed ^ 1)
        if outcome is Outcome.CORE:
            self._core = {literal & VIEW: literal >> VALUE_SHIFT for literal in kernel.core}
        self._is_stuck = not self._core and (kernel.s.failures > failures or outcome is Outcome.SOLUTION)
        return outcome

    def _take_core(self, cost: RegroupedCost) -> list[int]:
        """A core is assumed again in the opposite order, for as long as that shortens it. Then the cost takes it."""
        core, length, self._core, self._length = self._core, self._length, {}, ENDLESS
        if SHORT_CORE < len(core) < length:
            self._length = len(core)
            return list(core)
        if core and (self._repeats_a_bound(cost, len(core)) or not cost.take(core)):
            self._ends_at = 0
        return []

    def _repeats_a_bound(self, cost: RegroupedCost, length: int) -> bool:
        """Where the root has a better bound than the cost, that alone makes a core of nearly all the terms."""
        is_long = length > max(SHORT_CORE + 1, len(cost.weights) / 2)
        return is_long and cost.reach() > -self._kernel.s.low[self._objective ^ 1]

    def _stratify(self, cost: RegroupedCost) -> None:
        lighter = [weight for weight in cost.weights.values() if weight < self._least_weight]
        self._least_weight = (max(lighter, default=1) + 1) // 2

    def _plan(self, good_gain: float) -> None:
        """The pause grows after a period that has closed less of the gap."""
        assert self.cost
        s, gain = self._kernel.s, self._first_reach - self.cost.reach()
        has_gained = gain > good_gain * (self._first_reach - s.low[self._objective])
        self._pause = 1 if has_gained else min(PAUSE_GROWTH * self._pause, LONGEST_PAUSE)
        self.due = s.effort + self._pause * self._period

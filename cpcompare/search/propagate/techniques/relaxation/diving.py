"""The searches that branch by the relaxation. Each takes the main search's place for one restart."""

from enum import Enum, auto
from random import Random
from typing import TYPE_CHECKING

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.driver import Driver
from cpcompare.search.propagate.kernel.calls import NO_ASSUMPTIONS, Budget, Kernel
from cpcompare.search.propagate.kernel.literals import TRUE
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.lns.bandit import Bandit

if TYPE_CHECKING:
    from cpcompare.search.propagate.techniques.relaxation.technique import LinearRelaxation

DIVE_FAILURES, TREE_FAILURES = 10, 100  # until there is an incumbent it only dives, for as long as a tree
LEAST_EFFORT, SHARE = 10**8, 4  # a run may take one part in so many of the effort so far
SHORTEST_PAUSE, PAUSE_GROWTH = 0.3, 2  # a pause is a multiple of the run before
FIRST_SHARE, LARGEST_SHARE, SHARE_GROWTH = 0.15, 0.9, 1.3  # of the columns, that a neighbourhood relaxes


class Run(Enum):
    DIVE = auto()  # rounds the largest fraction up
    TREE = auto()  # goes by pseudo-costs
    NEIGHBOURHOOD = auto()  # does too, but keeps most of what the incumbent and the root's solution agree on


class Diving:
    def __init__(self, kernel: Kernel, relaxation: "LinearRelaxation | None", seed: int) -> None:
        self._kernel, self._relaxation = kernel, relaxation
        self.figures, self._due, self._pause, self._share = Figures(), 0, SHORTEST_PAUSE, FIRST_SHARE
        self._runs = Bandit(Run, Random(seed))

    def is_due(self, driver: Driver) -> bool:
        return self._kernel.s.effort >= self._due and bool(self._relaxation and self._relaxation.is_solved)

    def take_turn(self, driver: Driver) -> None:
        """The pause grows unless it improves the incumbent or the bound."""
        s, relaxation, figures = self._kernel.s, self._relaxation, self.figures
        assert relaxation
        driver.use(driver.main)
        started, gains, strength = s.effort, figures.improvements + figures.bounds, relaxation.strength
        run, kept = Run.DIVE, NO_ASSUMPTIONS
        if driver.incumbent and driver.has_incumbent and (run := self._runs.choose()) is Run.NEIGHBOURHOOD:
            kept = relaxation.agreement.kept(driver.incumbent.values, self._share)
        failures = DIVE_FAILURES if run is Run.DIVE and driver.has_incumbent else TREE_FAILURES
        length = strength.dive_length if run is Run.DIVE else strength.tree_length
        budget = Budget(s.failures + failures, started + int(length * max(LEAST_EFFORT, started // SHARE)))
        outcome = driver.work(figures, self._search, relaxation, run, budget, kept)
        if len(kept) and outcome is not Outcome.SOLUTION:
            self._share = min(self._share * SHARE_GROWTH ** (1 if outcome is Outcome.CORE else -1), LARGEST_SHARE)
        has_gained = figures.improvements + figures.bounds > gains
        self._runs.note(run, has_gained, 1 + s.effort - started)
        grown = min(max(PAUSE_GROWTH * self._pause, strength.first_pause), strength.longest_pause)
        self._pause = SHORTEST_PAUSE if has_gained else grown
        self._due = s.effort + int(self._pause * (s.effort - started))

    def _search(self, relaxation: "LinearRelaxation", run: Run, budget: Budget, assumptions: Words) -> Outcome:
        kernel = self._kernel
        with relaxation.guiding(dives=run is Run.DIVE):
            if (outcome := kernel.visit_root()) is Outcome.AT_ROOT:
                outcome = kernel.solve(budget, assumptions, TRUE if len(assumptions) else kernel.search.first_decision)
        return outcome

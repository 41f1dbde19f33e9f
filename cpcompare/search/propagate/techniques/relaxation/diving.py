"""The member of the portfolio that branches by the relaxation. It takes the main search's place for one restart."""

from typing import TYPE_CHECKING

from cpcompare.search.propagate.driver import Driver
from cpcompare.search.propagate.kernel.calls import NO_ASSUMPTIONS, Budget, Kernel
from cpcompare.search.propagate.kernel.literals import TRUE
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.techniques.figures import Figures

if TYPE_CHECKING:
    from cpcompare.search.propagate.techniques.relaxation.technique import LinearRelaxation

DIVE_FAILURES, TREE_FAILURES = 10, 100  # a dive alternates with a search by pseudo-costs
LEAST_EFFORT, SHARE = 10**8, 4  # a run may take one part in so many of the effort so far
WEAK = 5  # it is so many times as short where the relaxation has not improved the root's bound
SHORTEST_PAUSE, LONGEST_PAUSE, PAUSE_GROWTH = 0.3, 40, 3  # as multiples of the run before


class Diving:
    def __init__(self, kernel: Kernel, relaxation: "LinearRelaxation | None") -> None:
        self._kernel, self._relaxation = kernel, relaxation
        self.figures, self._due, self._pause = Figures(), 0, SHORTEST_PAUSE

    def is_due(self, driver: Driver) -> bool:
        return self._kernel.s.effort >= self._due and bool(self._relaxation and self._relaxation.is_solved)

    def take_turn(self, driver: Driver) -> None:
        driver.use(driver.main)
        driver.work(self.figures, self._run)

    def _run(self) -> Outcome:
        """The pause grows unless it finds a solution, or the relaxation fails most nodes against an incumbent."""
        kernel, s, relaxation, dives = self._kernel, self._kernel.s, self._relaxation, self.figures.calls % 2 == 0
        assert relaxation
        started, failures, own_failures = s.effort, s.failures, relaxation.failures
        most_failures = failures + (DIVE_FAILURES if dives else TREE_FAILURES)
        length = max(LEAST_EFFORT, started // SHARE) // (1 if relaxation.has_bounded else WEAK)
        with relaxation.guiding(dives):
            if (outcome := kernel.visit_root()) is Outcome.AT_ROOT:
                budget = Budget(most_failures, started + length)
                outcome = kernel.solve(budget, NO_ASSUMPTIONS, kernel.search.first_decision)
        is_proving = kernel.search.cutoff != TRUE and 2 * (relaxation.failures - own_failures) > s.failures - failures
        if outcome is Outcome.SOLUTION or (is_proving and relaxation.has_bounded):
            self._pause = SHORTEST_PAUSE
        else:
            self._pause = min(PAUSE_GROWTH * self._pause, LONGEST_PAUSE) if relaxation.has_bounded else LONGEST_PAUSE
        self._due = s.effort + int(self._pause * (s.effort - started))
        return outcome

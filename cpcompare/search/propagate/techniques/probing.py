"""Now and then the objective's best values are tried at the root, which gives a bound before the search has ended."""

from cpcompare.search.propagate.driver import Driver
from cpcompare.search.propagate.kernel.literals import reaches
from cpcompare.search.propagate.kernel.probes import FAILED, POSSIBLE, probe
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.state import ENDLESS, State
from cpcompare.search.propagate.techniques.figures import Figures

FIRST_PAUSE = 2 * 10**7  # in effort
LEAST_EFFORT = 1000  # of one run
SHARE = 30  # it takes one part in so many of the effort


class Probing:
    def __init__(self, s: State, view: int, is_on: bool) -> None:
        self._s, self._view = s, view
        self.due = FIRST_PAUSE if is_on else ENDLESS
        self.figures = Figures()

    def is_due(self, driver: Driver) -> bool:
        return self._s.effort >= self.due

    def take_turn(self, driver: Driver) -> None:
        driver.work(self.figures, self._probe)

    def _probe(self) -> Outcome:
        """It tries the best value that is left and, if that fails, halves the range."""
        s, view = self._s, self._view
        started, saves_values, answer = s.effort, s.saves_values, POSSIBLE
        possible, value = s.low[view], -s.low[view ^ 1]
        s.thorough_depth, s.saves_values = 1, 0
        while answer != FAILED and possible < value:
            answer = probe(s, reaches(view, value))
            possible = max(value if answer == POSSIBLE else possible, s.low[view])
            value = (possible - s.low[view ^ 1] + 1) >> 1
        s.thorough_depth, s.saves_values = 0, saves_values
        self.due = s.effort + SHARE * (s.effort - started + LEAST_EFFORT)
        return Outcome.STOPPED if s.stop else Outcome.EXHAUSTED if answer == FAILED else Outcome.AT_ROOT

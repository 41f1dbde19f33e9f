"""Short searches for a first solution, each of which runs once: along the hints, and by a few greedy rules."""

from collections.abc import Sequence

from cpcompare.model.guidance import Restart, RestartKind
from cpcompare.search.propagate.branching.records import Order, Values
from cpcompare.search.propagate.branching.strategy import Memory, Strategy, Stretch
from cpcompare.search.propagate.driver import Driver, Member
from cpcompare.search.propagate.state import FIRST_VARIABLE, State
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.members import SideSearch
from cpcompare.search.propagate.techniques.periods import Pauses, Periods
from cpcompare.search.propagate.techniques.restarts import Restarts

FAILURES = 100  # of one dive
PAUSES = Pauses(3, 3)


def dive(memory: Memory, first: Stretch, figures: Figures) -> Member:
    stretches = [first, *memory.stretches(Order.DOM_WDEG, last_conflict=False, takes_choices=False)]
    strategy = Strategy(memory, stretches, last_conflict=False, is_main=False)
    return Member(strategy, Restarts(Restart(RestartKind.CONSTANT, FAILURES, 0)), figures, is_side=True)


class Dives(SideSearch):
    """Any but one that comes first waits for the other searches to fail, since one dive of theirs may take long."""

    def __init__(self, s: State, memory: Memory, stretches: Sequence[Stretch], comes_first: bool) -> None:
        super().__init__(Periods(True, PAUSES, comes_first))
        self._s, self._memory, self._left = s, memory, list(stretches)

    def is_due(self, driver: Driver) -> bool:
        is_ready = self._left and not self._memory.has_incumbent and (self._s.failures or not self.periods.due)
        return bool(is_ready) and super().is_due(driver)

    def search_for(self, length: int) -> tuple[Member, int]:
        return dive(self._memory, self._left.pop(0), self.figures), 0


def hinted_search(s: State, memory: Memory) -> Dives:
    """It comes first, and tries to complete the hints. Phase saving then keeps their values."""
    problem, declared, settings = memory.translation.problem, memory.translation.declared, memory.settings
    hints = {index: value for index, value in problem.hints.items() if settings.hints and index < memory.leading}
    variables = [index + FIRST_VARIABLE for index in hints]
    memory.scores["hint"][variables] = [declared.holding(problem.variables[each], hints[each]) for each in hints]
    stretch = Stretch(variables, Order.INPUT, Values.HINTED, settings.branch)
    return Dives(s, memory, [stretch] * bool(hints), comes_first=True)


def greedy_searches(s: State, memory: Memory) -> Dives:
    """A schedule is first built in the order of time. The others take the greatest values, unlike the main search."""
    if not memory.settings.greedy:
        return Dives(s, memory, [], comes_first=False)
    own = memory.leading_own
    starts = {task.start: None for tasks in memory.translation.to.resources for task in tasks if task.start in own}
    stretches = [Stretch(list(starts), Order.SMALLEST, Values.MIN, memory.settings.branch)] * bool(starts)
    stretches += [Stretch(own, order, Values.MAX, memory.settings.branch) for order in (Order.INPUT, Order.DOM)]
    return Dives(s, memory, stretches, comes_first=bool(starts))

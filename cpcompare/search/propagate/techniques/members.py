"""The searches that a portfolio runs."""

from cpcompare.search.propagate.branching.records import Order
from cpcompare.search.propagate.branching.strategy import Memory, Strategy
from cpcompare.search.propagate.driver import Driver, Member
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.techniques.annotations import annotated_stretches
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.periods import Pauses, Periods
from cpcompare.search.propagate.techniques.restarts import POLICIES, Restarts

ANNOTATED_PAUSES = Pauses(2, 12)


class SideSearch:
    """It takes the place of the main search now and then. A period ends at a restart or a solution."""

    def __init__(self, periods: Periods) -> None:
        self.periods, self.figures = periods, Figures()

    def search_for(self, length: int) -> tuple[Member, int]:
        """What is to search in a period of this effort, and for how much of it at least."""
        raise NotImplementedError

    def is_due(self, driver: Driver) -> bool:
        return driver.kernel.s.effort >= self.periods.due

    def take_turn(self, driver: Driver) -> None:
        s, improvements = driver.kernel.s, self.figures.improvements
        started = s.effort
        member, least = self.search_for(self.periods.begin(started))
        while driver.search(member) is Outcome.AT_ROOT or s.effort < started + least:
            pass
        has_gained, balance = self.figures.improvements > improvements, max(1, driver.balance.factor)
        self.periods.end(s.effort, s.effort - started, has_gained, balance)


class AnnotatedSearch(SideSearch):
    """The instance's own search, as one member among the others."""

    def __init__(self, memory: Memory) -> None:
        is_on = memory.settings.annotations == "alternate" and bool(memory.translation.problem.search)
        super().__init__(Periods(is_on, ANNOTATED_PAUSES, comes_first=True))
        if is_on:
            stretches = annotated_stretches(memory) + memory.stretches(Order.DOM_WDEG, False, takes_choices=True)
            strategy = Strategy(memory, stretches, last_conflict=False, is_main=True, is_annotated=True)
            self._member = Member(strategy, Restarts(POLICIES["luby"]), self.figures, is_side=True)

    def search_for(self, length: int) -> tuple[Member, int]:
        return self._member, length


def main_search(memory: Memory) -> Member:
    """The one that the options describe."""
    settings, stated = memory.settings, memory.translation.problem.guidance.restart
    is_annotated = settings.annotations == "on" and bool(memory.translation.problem.search)
    stretches = annotated_stretches(memory) if is_annotated else []
    stretches += memory.stretches(settings.order, settings.last_conflict, settings.branch_on == "all")
    policy = (stated or POLICIES["off"]) if settings.restart == "annotated" else POLICIES[settings.restart]
    strategy = Strategy(
        memory, stretches, last_conflict=settings.last_conflict, is_main=True, is_annotated=is_annotated
    )
    return Member(strategy, Restarts(policy))

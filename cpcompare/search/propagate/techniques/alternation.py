"""The main search alternates with one that does not learn: `dom-cacd` with the last conflict.

Where clauses teach little, that one is several times faster. Each keeps what the other has proved.
"""

from cpcompare.search.propagate.branching.records import Order, Values
from cpcompare.search.propagate.branching.strategy import Memory, Strategy
from cpcompare.search.propagate.driver import Driver, Member
from cpcompare.search.propagate.state import ENDLESS, State
from cpcompare.search.propagate.techniques.enumeration import Enumeration
from cpcompare.search.propagate.techniques.restarts import POLICIES, Restarts

FIRST_PERIOD, FIRST_COUNTING_PERIOD = 2 * 10**7, 3 * 10**6  # in effort
LONGEST, SHORTEST = 4, 1 / 4  # in periods, for the search that counts more and for one that counts far fewer
SWITCH_EFFORT = 100  # for each word of the clauses, so that watching them anew is a small part of a period


class Alternation:
    def __init__(self, s: State, memory: Memory, main: Member) -> None:
        self._s, self._memory, self._main = s, memory, main
        self.current = main
        self.other: Member | None = None
        self.left = FIRST_PERIOD if memory.settings.alternate else ENDLESS  # of the period's effort
        self._period, self._main_periods, self._other_pace = FIRST_PERIOD, 0, 0
        self._nodes = self._failures = self._effort = 0  # of the period so far

    def take_turn(self, driver: Driver) -> None:
        if self.left <= 0:
            self._switch(driver.balance.factor)
            self._nodes = self._failures = self._effort = 0
        s = self._s
        nodes, failures, effort = s.nodes, s.failures, s.effort
        driver.search(self.current, effort + self.left)
        self._nodes += s.nodes - nodes
        self._failures += s.failures - failures
        self._effort += s.effort - effort
        self.left -= s.effort - effort

    def _switch(self, balance: float) -> None:
        s, memory, main = self._s, self._memory, self._main
        pace, has_incumbent = self._effort // (self._failures + 1), memory.has_incumbent
        is_varied = self._main_periods % 2 == 1  # every other period leaves the region that the rest keep to
        if self.current is main:
            self.current = self.other = self.other or self._other_search()
            self._main_periods += 1
            saves_values = is_varied and not has_incumbent
            shortening = 2 * max(1, balance) if has_incumbent else 1  # proofs need clauses
            length = int(self._other_period(pace) / shortening)
        else:
            self.current, self._other_pace, saves_values = main, pace, is_varied or not has_incumbent
            main.strategy.brancher.prefers_conflict_values = is_varied
            if is_varied and not has_incumbent and memory.settings.values is Values.SAVED:
                memory.shuffle_values()
            self._period = length = max(self._period + self._period // 3, SWITCH_EFFORT * s.clauses_size)
        s.saves_values, self.left = saves_values and memory.settings.values is Values.SAVED, length

    def _other_search(self) -> Member:
        stretches = self._memory.stretches(Order.DOM_CACD, last_conflict=True, takes_choices=False)
        strategy = Strategy(self._memory, stretches, last_conflict=True, is_main=False)
        return Member(strategy, Restarts(POLICIES["geometric" if self._main.restarts.is_on else "off"]))

    def _other_period(self, pace: int) -> int:
        """After a period of the main search. If that seldom jumps, it has about one node for a failure."""
        nodes, failures = self._nodes, self._failures
        if self._other_pace > pace:
            return self._period // 5
        if 100 * nodes < 106 * failures:
            return 2 * self._period
        return self._period if 100 * nodes < 125 * failures else self._period // 2


class CountingAlternation(Alternation):
    """The two searches share the effort by the solutions that each finds for it.

    Learning pays where solutions are few and hard to find. Where they are many, most conflicts teach nothing, and
    restarts only leave nogoods behind. So the other search is the plain one.
    """

    def __init__(self, s: State, memory: Memory, main: Member, solutions: Enumeration) -> None:
        super().__init__(s, memory, main)
        self._solutions = solutions
        self._yields = [0.0, 0.0]  # solutions for the effort, of the running search and then of the waiting one
        self._count_at_start = 0
        if memory.settings.alternate:
            self.left = self._period = FIRST_COUNTING_PERIOD

    def _switch(self, balance: float) -> None:
        """While neither finds a solution, they share the effort as they would in a search for the first."""
        count, has_both_run = self._solutions.count, self.other is not None
        latest, self._count_at_start = (count - self._count_at_start) / (self._effort + 1), count
        own, rival = self._yields = [self._yields[1], (self._yields[0] + latest) / 2]
        super()._switch(balance)
        if has_both_run and (own or rival):
            self.left = int(self._period * (LONGEST if own >= rival else max(SHORTEST, (own / rival) ** 2)))

    def _other_search(self) -> Member:
        stretches = self._memory.stretches(Order.DOM_WDEG, last_conflict=False, takes_choices=False)
        return Member(Strategy(self._memory, stretches, last_conflict=False, is_main=False), Restarts(POLICIES["off"]))

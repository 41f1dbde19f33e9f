"""The techniques take turns at the root. The first that is due goes next, and the main search has what they leave."""

from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

from cpcompare.model.goal import Goal
from cpcompare.search.propagate.branching.strategy import Memory
from cpcompare.search.propagate.driver import Driver, SearchOver
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.techniques.alternation import Alternation, CountingAlternation
from cpcompare.search.propagate.techniques.cores.search import Cores
from cpcompare.search.propagate.techniques.dives import greedy_searches, hinted_search
from cpcompare.search.propagate.techniques.enumeration import Enumeration
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.incumbent import Incumbent
from cpcompare.search.propagate.techniques.lns.search import Lns
from cpcompare.search.propagate.techniques.local_search.search import LocalSearch
from cpcompare.search.propagate.techniques.members import AnnotatedSearch, main_search
from cpcompare.search.propagate.techniques.probing import Probing
from cpcompare.search.propagate.techniques.relaxation.diving import Diving

if TYPE_CHECKING:
    from cpcompare.search.propagate.techniques.relaxation.technique import LinearRelaxation


class Technique(Protocol):
    figures: Figures

    def is_due(self, driver: Driver) -> bool: ...

    def take_turn(self, driver: Driver) -> None: ...


class Portfolio:
    def __init__(
        self,
        kernel: Kernel,
        memory: Memory,
        solutions: Incumbent | Enumeration,
        lns: Lns,
        relaxation: "LinearRelaxation | None",
    ) -> None:
        incumbent = solutions if isinstance(solutions, Incumbent) else None
        s, settings, main = kernel.s, memory.settings, main_search(memory)
        self.driver = Driver(kernel, memory, incumbent, main)
        if settings.goal is Goal.COUNT and isinstance(solutions, Enumeration):
            self.alternation: Alternation = CountingAlternation(s, memory, main, solutions)
        else:
            self.alternation = Alternation(s, memory, main)
        self.cores = Cores(kernel, memory, settings.cores and incumbent is not None)
        self.techniques: dict[str, Technique] = {
            "probing": Probing(s, memory.translation.objective, settings.probing and incumbent is not None),
            "hints": hinted_search(s, memory),
            "annotations": AnnotatedSearch(memory),
            "greedy": greedy_searches(s, memory),
            "local_search": LocalSearch(kernel, memory),
            "lp_branching": Diving(kernel, relaxation if settings.lp_branching else None, settings.seed),
            "lns": lns,
            "cores": self.cores,
        }

    def run(self, outcome: Outcome) -> None:
        """From the first visit of the root on."""
        driver = self.driver
        with suppress(SearchOver):
            driver.come_to_root(outcome)
            while True:
                due = (technique for technique in self.techniques.values() if technique.is_due(driver))
                next(due, self.alternation).take_turn(driver)

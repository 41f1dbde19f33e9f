"""Takes the kernel from the root back to the root, for whichever technique has its turn."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter

from cpcompare.search.propagate.branching.strategy import Memory, Strategy
from cpcompare.search.propagate.kernel.calls import NO_ASSUMPTIONS, Budget, Kernel
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.state import ENDLESS, NONE
from cpcompare.search.propagate.techniques.balance import Balance
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.incumbent import Incumbent
from cpcompare.search.propagate.techniques.objective_steps import ObjectiveSteps
from cpcompare.search.propagate.techniques.restarts import Restarts
from cpcompare.search.propagate.techniques.sharing import Sharing


class SearchOver(Exception):
    """The search is exhausted, or has been stopped."""


@dataclass
class Member:
    """One of the searches that a portfolio runs."""

    strategy: Strategy
    restarts: Restarts
    figures: Figures = field(default_factory=Figures)
    is_side: bool = False  # its restarts are its own affair, and not those of the option


class Driver:
    """Each of its methods begins and ends at a root that has been visited, or else raises `SearchOver`."""

    def __init__(self, kernel: Kernel, memory: Memory, incumbent: Incumbent | None, main: Member) -> None:
        self.kernel, self._memory, self.incumbent, self.main = kernel, memory, incumbent, main
        self.steps = ObjectiveSteps(kernel.s, memory.translation.objective, memory.settings.objective_steps)
        self.balance = Balance(memory.settings.balance)
        self.restarts, self.bounds_by_group = 0, Counter[int]()
        self.running = main.figures  # of the technique that the kernel is working for
        self.on_return: Callable[[Outcome], None] = lambda _: None  # told each time that the kernel returns
        self.sharing: Sharing | None = None  # with other copies of this search, which waits for no turn
        self._set_up(main)

    @property
    def has_incumbent(self) -> bool:
        return self._memory.has_incumbent

    def use(self, member: Member) -> None:
        if member is not self._member:
            self.kernel.return_to_root()
            self._set_up(member)
            self.work(member.figures, self.kernel.visit_root, calls=0)

    def search(self, member: Member, most_effort: int = ENDLESS) -> Outcome:
        """Up to the next restart, solution or backjump to the root."""
        self.use(member)
        budget, step = Budget(member.restarts.due, most_effort), self.steps.first_decision()
        figures, analysis = self.steps.figures if step else member.figures, self.kernel.analysis
        nogoods, levels = analysis.learned, analysis.learned_levels
        outcome = self.work(figures, self.kernel.solve, budget, NO_ASSUMPTIONS, step)
        if member is self.main and self.has_incumbent:
            self.balance.note(analysis.learned - nogoods, analysis.learned_levels - levels)
        return outcome

    def work(self, figures: Figures, call: Callable[..., Outcome], *given: object, calls: int = 1) -> Outcome:
        """The call may leave the kernel anywhere. Returns what it said."""
        outcome = self._counted(figures, call, *given, calls=calls)
        self.come_to_root(outcome)
        if self.sharing and self.sharing.is_due:
            self.come_to_root(self._counted(self.sharing.figures, self.sharing.exchange))
        return outcome

    def come_to_root(self, outcome: Outcome) -> None:
        while outcome is not Outcome.AT_ROOT:
            match outcome:
                case Outcome.SOLUTION:
                    outcome = self._improve()
                case Outcome.BUDGET_SPENT:
                    outcome = self._restart()
                case Outcome.CORE:
                    outcome = self._go_to_root()
                case Outcome.EXHAUSTED | Outcome.STOPPED:
                    raise SearchOver
        if self.incumbent and self.incumbent.report_bound():
            self.bounds_by_group[self.kernel.group_behind(self.incumbent.view ^ 1)] += 1
            self.running.bounds += 1

    def _improve(self) -> Outcome:
        """A bound on the objective is a nogood of one literal, so learning takes it to the root too."""
        assert self.incumbent
        self.running.improvements += 1
        self.incumbent.take(self.kernel.low[::2])
        self.steps.after_solution()
        is_one_tree = not (self.kernel.s.learns or self._member.restarts.is_on or self.steps.is_on)
        if is_one_tree and self.running is self._member.figures:
            return self._counted(self.running, self.kernel.leave_solution)
        return self._go_to_root()

    def _restart(self) -> Outcome:
        member = self._member
        is_restart = member.restarts.is_on and not member.is_side
        self.restarts += is_restart
        self.steps.after_restart()
        member.restarts.plan(self.kernel.s.failures)
        if is_restart and member.strategy.shuffles_ties:
            self._memory.shuffle_ties()
        return self._go_to_root(is_restart)

    def _go_to_root(self, is_restart: bool = False) -> Outcome:
        self.kernel.return_to_root(is_restart)
        if is_restart:
            self._memory.listeners.tell("restarted")
        self._member.strategy.brancher.culprit = NONE
        return self._counted(self.running, self.kernel.visit_root, calls=0)

    def _set_up(self, member: Member) -> None:
        self._member = member
        self.kernel.use(member.strategy.mode)
        member.restarts.plan(self.kernel.s.failures)

    def _counted(self, figures: Figures, call: Callable[..., Outcome], *given: object, calls: int = 1) -> Outcome:
        s, self.running = self.kernel.s, figures
        started, removals, failures = perf_counter(), s.removals, s.failures
        outcome = call(*given)
        figures.add(calls, s.removals - removals, s.failures - failures, perf_counter() - started)
        self.on_return(outcome)
        return outcome

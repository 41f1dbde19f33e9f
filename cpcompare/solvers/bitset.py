"""The compiled search as a solver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from cpcompare.errors import InputError
from cpcompare.model.problem import Problem
from cpcompare.search.tally import Tally
from cpcompare.solvers.base import Search, Solver, rehearse, without_variables

if TYPE_CHECKING:
    from cpcompare.search.bitset.settings import Settings

MOST_THREADS = 1024


@dataclass
class Bitset(Solver):
    """The hand-written recursive backtracker, compiled by Numba."""

    distributions = ("numba",)

    prune: Literal["forward", "check", "arc"] = "forward"
    order: Literal["dom", "input", "dom-wdeg"] = "dom"
    backjump: bool = False
    threads: int = 1

    @property
    def settings(self) -> "Settings":
        from cpcompare.search.bitset.settings import Settings
        from cpcompare.search.bitset.state import Order, Prune

        return Settings(Prune[self.prune.upper()], Order[self.order.upper().replace("-", "_")], self.backjump)

    def check(self, first: bool) -> None:
        if not 1 <= self.threads <= MOST_THREADS:
            raise InputError(f"bitset: threads must be from 1 to {MOST_THREADS}")

    def load(self, say: Callable[[str], None]) -> None:
        from cpcompare.search.bitset.pairs import fill_supports
        from cpcompare.search.bitset.search import search

        if search.needs_compiling:
            say("Compiling the bitset solver. This takes about ten seconds, once.")
        for hook in (search, fill_supports):
            hook.load()
        rehearse(self)

    def build(self, problem: Problem, tally: Tally) -> Search:
        from cpcompare.search.bitset.counting import Counting
        from cpcompare.search.bitset.engine import Engine
        from cpcompare.search.bitset.tables import Tables

        if not problem.variables:
            tally.count_by_depth(0)
            return without_variables(problem, tally)
        return Engine(Counting(Tables(problem, self.settings, tally.fingerprint)), tally, self.threads).run

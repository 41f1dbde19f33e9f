"""A further run that looks into a solver's search. It is isolated, limited and stored like any other, but not timed."""

from copy import copy
from typing import ClassVar, Self

from cpcompare.solvers.base import Solver


class Experiment(Solver):
    """Travels to the solver's worker and runs in its place. What it finds goes into the tally's `figures`."""

    needs_answer: ClassVar[bool] = True  # it is left out where the solver itself did not finish
    solver: Solver

    @property
    def name(self) -> str:
        """Its kind of run in a store, so it must tell its settings apart."""
        return type(self).__name__.lower()

    def on(self, solver: Solver) -> Self:
        bound = copy(self)
        bound.solver = solver
        return bound

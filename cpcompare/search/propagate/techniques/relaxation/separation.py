"""Adds cuts at the root, round by round, for as long as they improve the bound."""

from time import perf_counter

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.relaxation.certificate import ExactRow, Rounding
from cpcompare.search.propagate.techniques.relaxation.cuts import FRACTIONAL, Round, Rounded
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Matrix, Rows
from cpcompare.search.propagate.techniques.relaxation.program import Program
from cpcompare.search.propagate.techniques.relaxation.rows.columns import Columns
from cpcompare.search.propagate.techniques.relaxation.rows.constraints import Constraints
from cpcompare.search.propagate.techniques.relaxation.subtours import Subtours

MOST_ROUNDS = 100
PATIENCE, LITTLE = 3, 0.01  # it waits while the last so many rounds have closed less than this part of the gap
ROUND_EFFORT, STEP_EFFORT = 2 * 10**6, 20_000


class Separation:
    def __init__(self, program: Program, columns: Columns, constraints: Constraints, settings: Settings) -> None:
        self._program, self._columns, self._dice = program, columns, np.random.default_rng(settings.seed % ENDLESS)
        self._circuits = [Subtours(columns, *constraints.choices(*each)) for each in constraints.circuits]
        self._circuits = [each for each in self._circuits if each.has_columns]
        self._rounds_left, self.figures = MOST_ROUNDS * settings.lp_cuts, Figures()
        self._reaches: list[float] = []  # before each round
        self._has_subtours = bool(self._circuits)
        self._origins: dict[int, tuple[Rounded, int, Words, Ends]] = {}  # of the rounded rows of the pool
        self._exact: dict[tuple[int, bool], ExactRow] = {}

    def is_due(self, least_reach: float) -> bool:
        """Once the program has been solved at the root. A better incumbent can make it so again."""
        is_useful = self._rounds_left > 0 and self._program.is_within_ends and not self._is_integral
        return is_useful and self.is_gaining(least_reach, PATIENCE)

    def is_gaining(self, least_reach: float, rounds: int = 1) -> bool:
        """Whether the last so many rounds have closed some of the gap, or have yet to be made."""
        reach, reaches = self._program.reach, self._reaches
        gap = min(reach - least_reach, abs(reach)) + 1
        return self._has_subtours or len(reaches) < rounds or reaches[-rounds] - reach > LITTLE * gap

    def cut(self, ends: Ends, least_reach: float, effort: int) -> None:
        """One round, given the root's bounds, which must not change later. It then solves the program again."""
        program, started, known = self._program, perf_counter(), self._program.pool.matrix.height
        self._reaches.append(program.reach)
        for circuit in self._circuits:
            self._add(*circuit.cuts(program.values))
            program.effort += STEP_EFFORT * circuit.size
        self._has_subtours = program.pool.matrix.height > known
        if not self._has_subtours:
            cuts = Round(program, ends, self._columns.is_whole, self._dice).cuts()
            self._origins |= {known + place: (cuts, place, program.active, ends) for place in range(len(cuts.most))}
            program.drop_rows(PATIENCE)
            self._add(cuts.matrix, cuts.most)
            program.effort += ROUND_EFFORT
        count = program.pool.matrix.height - known
        self._rounds_left = self._rounds_left - 1 if count else 0
        program.solve(ends, least_reach, effort, is_root=True)
        self.figures.bounds += program.reach // 1 < self._reaches[-1] // 1
        self.figures.add(count, 0, 0, perf_counter() - started)

    @property
    def _is_integral(self) -> bool:
        values = self._program.values
        return not self._circuits and bool((abs(values - np.rint(values)) < FRACTIONAL).all())

    def exact(self, row: int, is_upper: bool) -> ExactRow:
        """One side of a row of the pool."""
        if (row, is_upper) not in self._exact:
            (matrix, limits), sign = self._program.pool.at(np.array([row])), 1 if is_upper else -1
            terms = zip((sign * matrix.factors).tolist(), self._columns.terms[matrix.columns].tolist(), strict=True)
            rounding = self._rounding(*self._origins[row]) if is_upper and row in self._origins else None
            self._exact[row, is_upper] = ExactRow(tuple(terms), sign * int(limits[is_upper][0]), rounding)
        return self._exact[row, is_upper]

    def _add(self, matrix: Matrix, most: Words) -> None:
        if len(kept := np.flatnonzero(matrix.lengths)):
            self._program.add(Rows.at_most(matrix, most, self._program.ends).at(kept))

    def _rounding(self, cuts: Rounded, place: int, active: Words, ends: Ends) -> Rounding:
        own, terms, count = cuts.at(np.array([place])), self._columns.terms, len(self._columns.terms)
        sides = cuts.is_flipped[count + own.weights.columns]
        weights = np.where(sides, own.weights.factors, -own.weights.factors).tolist()
        premises = zip(weights, map(self.exact, active[own.weights.columns].tolist(), sides.tolist()), strict=True)
        used = np.unique(self._program.pool.matrix.at(active[own.weights.columns]).columns)
        own_ends = dict(zip(terms[used].tolist(), map(tuple, np.transpose(ends.at(used)).tolist()), strict=True))
        flipped = frozenset(terms[used[cuts.is_flipped[used]]].tolist())
        return Rounding(tuple(premises), own_ends, flipped, int(own.divisors[0]), int(own.scales[0]))

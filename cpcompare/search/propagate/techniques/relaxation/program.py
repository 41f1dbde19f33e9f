"""The linear program, which HiGHS solves by the dual simplex method, each time from the last basis.

A row joins it only once it is violated, and leaves when it has long been idle. Nothing that HiGHS says needs to be
exact: it only suggests a weight for each row.
"""

from typing import Any

import numpy as np
from highspy import Highs, HighsModelStatus

from cpcompare.search.native.records import Words, zeros
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Reals, Rows

OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "presolve": "off",
    "solver": "simplex",
    "simplex_scale_strategy": 0,
}
VIOLATED, NEGLIGIBLE = 1e-5, 1e-11
FEW_ROWS = 200  # which may join at once, however small the program is
MANY_ROWS = 500  # from which the weights of steepest edge take too long to compute whenever rows join
DEVEX, STEEPEST_EDGE = 1, 2
FINISHED = (HighsModelStatus.kOptimal, HighsModelStatus.kObjectiveBound)
IDLE_SOLVES = 64
# The effort of a solve and of each of its iterations: at least, and for each row, column and cell.
SOLVE_EFFORTS, ITERATION_EFFORTS = (150_000, 300, 150, 15), (4000, 5, 3, 1.5)
SCAN_EFFORT = 8  # for each cell


class Program:
    def __init__(self, rows: Rows, ends: Ends, objective: int, sign: int) -> None:
        """The objective is a column, which times the sign is to be as large as possible."""
        Highs.resetGlobalScheduler(True)  # which another use in this thread may have given more threads
        self._highs, self.objective, self.sign = Highs(), objective, sign
        for name, value in OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self.ends, self.pool, count = ends, rows, len(ends.least)
        self._bounds = ends.copy()
        self._highs.addVars(count, *np.array(self.box_within(ends), float))
        self._highs.changeColCost(objective, -sign)
        self.values: Reals = np.zeros(count)
        self.weighted, self.duals = zeros(0), np.zeros(0)  # the places in the pool of the rows that have dual values
        self.active, self._used_at = zeros(0), zeros(0)  # the places in the pool of its rows, and their last solves
        self.effort = self._solves = 0
        self._start = self._step = 1  # the effort of a solve, and of each of its iterations
        self.is_optimal = False
        matrix, (least, greatest) = rows
        is_first = (least == greatest) | matrix.by_row(matrix.columns == objective, np.logical_or)
        self._activate(np.flatnonzero(is_first | (matrix.height <= FEW_ROWS)))

    def box_within(self, bounds: Ends) -> Ends:
        """A bound on the objective that held it back would only hide how good a solution can be."""
        box, (least, greatest) = bounds.copy(), self.ends.at(self.objective)
        margin = 1 + greatest - least
        box.least[self.objective], box.greatest[self.objective] = least - margin, greatest + margin
        return box

    @property
    def reach(self) -> float:
        """The objective times its sign."""
        return float(self.sign * self.values[self.objective])

    @property
    def is_within_ends(self) -> bool:
        """If the objective is not, propagation alone has given it a better bound."""
        least, greatest = self.ends.at(self.objective)
        return bool(least - 1 < self.values[self.objective] < greatest + 1)

    @property
    def rank(self) -> int:
        """How many columns the basis has."""
        return int(np.count_nonzero(self.basis >= 0))

    def solve(self, bounds: Ends, least_reach: float, effort: int, is_root: bool) -> None:
        """Until the objective falls short, or about so much effort is spent.

        Below the root, the rows that its solution violates wait for the next solve.
        """
        self._take(bounds)
        self._highs.setOptionValue("objective_bound", -least_reach)
        stop = self.effort + effort
        self._run(stop)
        if self._solves % IDLE_SOLVES == 0 and not is_root:
            self.drop_rows(IDLE_SOLVES)
        while self.is_optimal and len(violated := self._violated()):
            self._activate(violated)
            if not is_root:
                return
            self._run(stop)

    def add(self, cuts: Rows) -> None:
        first, self.pool = self.pool.matrix.height, self.pool.followed_by(cuts)
        self._activate(np.arange(first, self.pool.matrix.height))

    def drop_rows(self, idle_solves: int) -> None:
        """The inequalities that have had no weight for so long, and that the basis can do without."""
        limits = self.rows.limits
        is_idle = (self._used_at <= self._solves - idle_solves) & (limits.least < limits.greatest)
        if is_idle.any() and self._has_basis:
            places = np.flatnonzero(is_idle & np.isin(-1 - np.arange(len(is_idle)), self.basis))
            self._highs.deleteRows(len(places), places.astype(np.int32))
            self._use(np.delete(self.active, places), np.delete(self._used_at, places))

    @property
    def basis(self) -> Any:
        """A column, or -1 less the place of a row."""
        return self._highs.getBasicVariables()[1]

    def isolating(self, place: int) -> Reals:
        """Weights under which the rows add up to one with no other member of the basis than this."""
        return self._highs.getBasisInverseRow(place)[1] / self.rows.matrix.norms  # type: ignore[no-any-return]

    def _take(self, bounds: Ends) -> None:
        has_changed = (bounds.least != self._bounds.least) | (bounds.greatest != self._bounds.greatest)
        has_changed[self.objective] = False
        (least, greatest), self._bounds = bounds.at(changed := has_changed.nonzero()[0]), bounds.copy()
        self._highs.changeColsBounds(
            len(changed), changed.astype(np.int32), least.astype(float), greatest.astype(float)
        )

    def _run(self, stop: int) -> None:
        highs = self._highs
        highs.setOptionValue("simplex_iteration_limit", min(max(0, stop - self.effort) // self._step + 10, 2**30))
        highs.run()
        status, solution = highs.getModelStatus(), highs.getSolution()
        iterations = max(0, int(highs.getInfoValue("simplex_iteration_count")[1]))
        self.effort += self._start + self._step * iterations
        self._solves += 1
        self.is_optimal, self._has_basis = status == HighsModelStatus.kOptimal, status in FINISHED
        duals = np.zeros(len(self.active))
        if status == HighsModelStatus.kInfeasible and highs.getDualRayExist()[1]:
            duals = highs.getDualRay()[2]
        elif solution.value_valid and solution.dual_valid:
            self.values, duals = np.array(solution.col_value), np.array(solution.row_dual)
        is_used = abs(duals) > NEGLIGIBLE
        self._used_at[is_used] = self._solves
        self.weighted, self.duals = self.active[is_used], -duals[is_used] / self.rows.matrix.norms[is_used]

    def _violated(self) -> Words:
        """The worst rows outside the program."""
        if len(self.active) == self.pool.matrix.height:
            return zeros(0)
        self.effort += SCAN_EFFORT * len(self.pool.matrix.rows)
        sums, (least, greatest) = self.pool.matrix.times(self.values), self.pool.limits
        distances = np.maximum(sums - greatest, least - sums) / self.pool.matrix.norms
        distances[self.active] = 0
        found = np.flatnonzero(distances > VIOLATED)
        return found[np.argsort(-distances[found], kind="stable")[: max(FEW_ROWS, len(self.active) // 2)]]

    def _activate(self, places: Words) -> None:
        matrix, (least, greatest) = self.pool.at(places)
        norms = matrix.norms
        # A limit that the columns' bounds imply would only add ties.
        lower = np.where(least > matrix.least(self.ends), least / norms, -np.inf)
        upper = np.where(greatest < matrix.most(self.ends), greatest / norms, np.inf)
        lower, upper = (np.where(least == greatest, least / norms, each) for each in (lower, upper))
        starts, columns = matrix.starts.astype(np.int32), matrix.columns.astype(np.int32)
        self._highs.addRows(
            len(places), lower, upper, len(columns), starts, columns, matrix.factors / norms[matrix.rows]
        )
        self._use(np.concatenate([self.active, places]), np.append(self._used_at, np.full(len(places), self._solves)))

    def _use(self, active: Words, used_at: Words) -> None:
        self.active, self._used_at, self.rows = active, used_at, self.pool.at(active)
        self.reaches = self.rows.reaches(self.ends)
        self._has_basis = False
        sizes = 1, len(active), len(self.values), len(self.rows.matrix.rows)
        self._start, self._step = (int(np.dot(sizes, each)) for each in (SOLVE_EFFORTS, ITERATION_EFFORTS))
        self.effort += 2 * self._start
        self._highs.setOptionValue(
            "simplex_dual_edge_weight_strategy", STEEPEST_EDGE if len(active) < MANY_ROWS else DEVEX
        )

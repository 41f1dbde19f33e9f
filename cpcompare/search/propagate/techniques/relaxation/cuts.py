"""Mixed-integer rounding (Nemhauser and Wolsey, 1990) of sums of rows, many at once, in integers.

Of a row of the tableau that gives Gomory's cut, and of a knapsack a cover. Floating point only chooses the weights.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.network.network import Truths
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Matrix, Reals
from cpcompare.search.propagate.techniques.relaxation.program import Program

FRACTIONAL = 0.01
SHORT_ROW, LONGEST_CUT = 5, 100  # a cut may have a tenth of the columns besides
MOST_TRIED, MOST_CELLS = 100, 100_000  # rows of the tableau in one round, and the cells of any one step
LONGEST_PATH, DIVISORS = 6, 3  # the rows that are added up along shared columns, and the divisors tried for each sum
SMOOTH = 720_720  # all numbers up to 16 divide it, so that weights which are simple fractions are exact
LARGEST_SUM, COEFFICIENT_BITS = 2.0**54, 22
LEAST_DISTANCE = 1e-4  # of the solution from a cut
MOST_PARALLEL = 0.9
CELL_EFFORT, TABLEAU_EFFORT = 60, 30_000


class Rounded(NamedTuple):
    """Cuts, and how each was made."""

    matrix: Matrix
    most: Words
    weights: Matrix  # on the rows of the program
    divisors: Words
    scales: Words
    is_flipped: Truths  # each column, and then each row's sum, is measured from its greatest value

    def at(self, places: Words) -> "Rounded":
        own = self.matrix.at(places), self.most[places], self.weights.at(places)
        return Rounded(*own, self.divisors[places], self.scales[places], self.is_flipped)

    def followed_by(self, other: "Rounded") -> "Rounded":
        most, divisors, scales = (np.concatenate([self[field], other[field]]) for field in (1, 3, 4))
        weights = self.weights.followed_by(other.weights)
        return Rounded(self.matrix.followed_by(other.matrix), most, weights, divisors, scales, self.is_flipped)


class Round:
    """Each row is an equation between its columns and one more unknown, its sum, which is an integer too."""

    def __init__(self, program: Program, ends: Ends, is_whole: Truths, dice: np.random.Generator) -> None:
        """The program has been solved within these ends, which are the root's."""
        self._program, self._is_whole, self._dice = program, is_whole, dice
        (matrix, limits), self._count = program.rows, len(program.values)
        self._equations = matrix.plus(Matrix.picking(self._count + np.arange(matrix.height), -1))
        self._unknowns = Matrix.picking(np.arange(self._count)).followed_by(matrix)  # each by the columns
        self._values, self._ends = self._unknowns.times(program.values), ends.followed_by(limits)
        rises, falls = self._values - self._ends.least, self._ends.greatest - self._values
        self._is_flipped, self._distances = falls < rises, np.minimum(rises, falls)
        self._fractions = abs(self._values - np.rint(self._values))

    def cuts(self) -> Rounded:
        """The deepest that differ enough."""
        found = [self._rounded(*each) for each in (self._from_tableau(), *self._from_paths())]
        cuts = reduce(Rounded.followed_by, found)
        return cuts.at(self._best(cuts.matrix, cuts.most))

    def _added(self, weights: Matrix) -> Matrix:
        self._program.effort += CELL_EFFORT * int(self._equations.lengths[weights.columns].sum())
        return self._equations.after(weights)

    def _from_tableau(self) -> tuple[Matrix, Matrix, Words]:
        """This and the next give weights, the sums that those make, and a divisor for each."""
        program, columns = self._program, self._program.basis
        places = np.flatnonzero((columns >= 0) & (self._fractions[np.maximum(columns, 0)] > FRACTIONAL))
        scores = self._fractions[columns[places]] + self._dice.random(len(places)) / 4 - self._is_whole[columns[places]]
        cells, divisors, room = [np.zeros((3, 0), np.int64)], [], MOST_CELLS
        for place in places[np.argsort(-scores, kind="stable")][:MOST_TRIED].tolist():
            weights = program.isolating(place)
            rows = np.flatnonzero(abs(weights) > 1e-11 * abs(weights).max())
            most = LARGEST_SUM / max(1.0, (abs(weights[rows]) * program.reaches[rows]).sum())
            program.effort += TABLEAU_EFFORT + 20 * len(weights)
            if most >= SMOOTH and (size := self._equations.lengths[rows].sum()) < room // 8:
                room -= size
                divisors.append(SMOOTH << min(int(np.log2(most / SMOOTH)), 24))
                whole = np.rint(weights[rows] * divisors[-1]).astype(np.int64)
                cells.append(np.array([np.full(len(rows), len(divisors) - 1), rows, whole]))
        chosen = Matrix.of(len(divisors), *np.hstack(cells))
        return chosen, self._added(chosen), np.array(divisors, np.int64)

    def _from_paths(self) -> Iterator[tuple[Matrix, Matrix, Words]]:
        """Each further tight row cancels a column that is far from its ends (Marchand and Wolsey, 2001)."""
        matrix, is_inside = self._program.rows.matrix, self._distances > FRACTIONAL
        links = matrix.only(is_inside[matrix.columns] & ~is_inside[self._count + matrix.rows])
        by_column = Matrix.of(len(is_inside), links.columns, links.rows, links.factors)
        starts = self._dice.permutation(np.unique(links.rows[self._fractions[links.columns] > FRACTIONAL]))
        weights = Matrix.picking(starts[: 2 * MOST_TRIED])
        for _ in range(LONGEST_PATH):
            sizes = np.cumsum(weights.by_row(self._equations.lengths[weights.columns]))
            weights = weights.at(np.flatnonzero((sizes < MOST_CELLS // 8) & (self._reaches(weights) < LARGEST_SUM)))
            sums = self._added(weights)
            inner = sums.only(is_inside[sums.columns])
            tried = self._leading(inner.only(abs(inner.factors) > 1), self._fractions, DIVISORS)
            yield weights.at(tried.rows), sums.at(tried.rows), abs(tried.factors)
            gone = self._leading(inner.only(by_column.lengths[inner.columns] > 1), self._distances, 1)
            weights = self._cancelling(weights, gone, by_column.at(gone.columns))

    def _cancelling(self, weights: Matrix, gone: Matrix, options: Matrix) -> Matrix:
        """Given a cell of some of the sums, and the rows that have its column, each gains a short one that is new."""
        is_new = ~np.isin(gone.rows[options.rows] << 32 | options.columns, weights.rows << 32 | weights.columns)
        added = self._leading(options.only(is_new), 1 / (SHORT_ROW + self._program.rows.matrix.lengths), 1)
        paths, factors = gone.rows[added.rows], gone.factors[added.rows]
        common = np.gcd(factors, added.factors)
        own, other = added.factors // common, -factors // common
        is_small = abs(own * 1.0) * self._reaches(weights)[paths] < LARGEST_SUM  # and so no weight overflows
        scaled = weights.after(Matrix.picking(paths[is_small], own[is_small]))
        return scaled.plus(Matrix.picking(added.columns[is_small], other[is_small]))

    def _reaches(self, weights: Matrix) -> Reals:
        return weights.by_row(abs(weights.factors) * self._program.reaches[weights.columns])  # type: ignore[no-any-return]

    def _leading(self, matrix: Matrix, scores: Reals, count: int) -> Matrix:
        """So many cells of each row, of those whose columns have high scores."""
        order = np.lexsort((-scores[matrix.columns] * (1 + self._dice.random(len(matrix.rows))), matrix.rows))
        return matrix.only(order[np.arange(len(order)) - matrix.starts[matrix.rows] < count])

    def _rounded(self, weights: Matrix, sums: Matrix, divisors: Words) -> Rounded:
        """Those that the values violate. Rounding makes no coefficient larger, so nothing overflows."""
        ends, is_flipped = self._ends, self._is_flipped
        signs, origins = 1 - 2 * is_flipped[sums.columns], np.where(is_flipped, ends.greatest, ends.least)
        quotients, remainders = np.divmod(-sums.times(origins), divisors)
        steps, (wholes, parts) = divisors - remainders, np.divmod(signs * sums.factors, divisors[sums.rows])
        rounded = sums.with_factors(signs * (wholes * steps[sums.rows] + np.maximum(parts - remainders[sums.rows], 0)))
        kept = np.flatnonzero(rounded.times(self._values - origins) > (quotients + FRACTIONAL) * steps)
        most, rounded = (quotients * steps + rounded.times(origins))[kept], rounded.at(kept)
        self._program.effort += CELL_EFFORT * (len(sums.rows) + int(self._unknowns.lengths[rounded.columns].sum()))
        exact = self._unknowns.after(rounded)

        bits = np.frexp(exact.by_row(abs(exact.factors), np.maximum))[1].astype(np.int64)
        scales = 1 << np.maximum(bits - COEFFICIENT_BITS, 0)
        short = exact.with_factors((exact.factors + (scales >> 1)[exact.rows]) // scales[exact.rows])
        most += exact.with_factors(short.factors * scales[exact.rows] - exact.factors).most(ends)
        short = short.only(short.factors != 0)
        common = np.maximum(short.by_row(abs(short.factors), np.gcd), 1)
        short, scales = short.with_factors(short.factors // common[short.rows]), scales * common
        return Rounded(short, most // scales, weights.at(kept), divisors[kept], scales, is_flipped)

    def _best(self, matrix: Matrix, most: Words) -> Words:
        norms, count = matrix.norms + 1e-9, self._count
        distances = (matrix.times(self._values) - most) / norms
        is_open = (distances > LEAST_DISTANCE) & (matrix.lengths > 0) & (matrix.lengths <= LONGEST_CUT + count // 10)
        order = np.argsort(-distances / (10 + matrix.lengths) ** 0.5, kind="stable")
        order = order[is_open[order]][: 2 * MOST_TRIED]
        matrix = matrix.at(order)
        units, is_open, room = matrix.factors / matrix.norms[matrix.rows], is_open[order], 1000 + count
        for row in range(len(order)):
            if is_open[row] and room > 0:
                direction, cells = np.zeros(count), slice(matrix.starts[row], matrix.starts[row + 1])
                direction[matrix.columns[cells]], room = units[cells], room - matrix.lengths[row]
                is_open[row + 1 :] &= matrix.by_row(units * direction[matrix.columns])[row + 1 :] < MOST_PARALLEL
                self._program.effort += 20_000 + 5 * len(units)
            else:
                is_open[row] = False
        return np.compress(is_open, order)

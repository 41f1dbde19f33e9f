"""A circuit leaves each set of positions, unless it visits none of them or no other (Dantzig and others, 1954)."""

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.state import NONE
from cpcompare.search.propagate.techniques.relaxation.matrix import Matrix, Reals
from cpcompare.search.propagate.techniques.relaxation.rows.columns import Columns

VIOLATED = 1e-3


class Subtours:
    def __init__(self, columns: Columns, starts: Words, literals: Words, ends: Words) -> None:
        """Given each step that the circuit may take. One from a position to itself skips it."""
        self._starts, self._ends, self._steps = starts, ends, columns.scaled(literals)
        self.size, self.has_columns = int(starts[-1]) + 1, NONE not in self._steps.columns

    def cuts(self, values: Reals) -> tuple[Matrix, Words]:
        """The sets that it tries are those that the steps join, from the one that is most taken on."""
        starts, ends, taken = self._starts, self._ends, self._steps.given(values)
        size, loops = self.size, np.flatnonzero(starts == ends)
        between, skipped = np.zeros((size, size)), np.zeros(size)
        between[starts, ends], skipped[starts[loops]] = taken, taken[loops]
        links = np.triu(between + between.T, 1)
        ones, others = np.nonzero(links > VIOLATED)
        sets, cells, most = np.arange(size), [np.zeros((3, 0), np.int64)], list[int]()
        for link in np.argsort(-links[ones, others], kind="stable").tolist():
            if (one := sets[ones[link]]) == (other := sets[others[link]]):
                continue
            sets[sets == other] = one
            inside = (sets == one) ^ (2 * np.count_nonzero(sets == one) > size)
            visited = [np.argmin(np.where(side, skipped, np.inf)) for side in (inside, ~inside)]
            if inside.any() and between[inside][:, ~inside].sum() + skipped[visited].sum() < 1 - VIOLATED:
                factors = 1 * (inside[starts] & inside[ends]) - ((starts == ends) & np.isin(starts, visited))
                own, factors = self._steps.at(np.flatnonzero(factors)), factors[factors != 0]
                cells.append(np.array([np.full(len(factors), len(most)), own.columns, factors * own.factors]))
                most.append(int(inside.sum() - 1 - factors @ own.constants))
        return Matrix.of(len(most), *np.hstack(cells)), np.array(most, np.int64)

"""How firmly the root's solution agrees with a solution of the model, for neighbourhoods that relax the rest.

Keeping all on which they agree is RINS (Danna, Rothberg and Le Pape, 2005). Reduced costs rank those columns.
"""

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Reals, added_by
from cpcompare.search.propagate.techniques.relaxation.program import Program
from cpcompare.search.propagate.techniques.relaxation.rows.terms import bounding, is_whole, valued, variable_of

DIFFERENT = 0.01
LEAST_LUCK = 0.3  # a rank is multiplied by a random number between this and 1


class Agreement:
    def __init__(self, terms: Words, root_bounds: Ends, seed: int) -> None:
        """The bounds narrow as the search goes on."""
        self._terms, self._bounds, self._dice = terms, root_bounds, np.random.default_rng(seed)
        self._variables, self._is_literal = variable_of(terms), ~is_whole(terms)
        self._has_siblings = np.bincount(self._variables)[self._variables] > 1
        self._values, self._costs = np.zeros(len(terms)), np.zeros(len(terms))

    def follow_root(self, program: Program) -> None:
        """Once it has been solved."""
        matrix = program.pool.matrix.at(program.weighted)
        costs = added_by(matrix.columns, matrix.factors * program.duals[matrix.rows], len(self._terms))
        self._values, self._costs = program.values, abs(costs)

    def doubted(self, variables: Words, count: int, values: Words) -> Words:
        """A neighbourhood for LNS. A variable is as firm as the least firm column that could move it."""
        own = valued(self._terms, values)
        firmness, least = self._firmness(own), np.full(len(values), np.inf)
        can_move = ~(self._is_literal & self._has_siblings & (own > 0)) | (firmness < 0)
        np.minimum.at(least, self._variables[can_move], firmness[can_move])
        return variables[self._loosest_first(least[variables], count)[:count]]

    def kept(self, values: Words, share: float) -> Words:
        """Literals that keep the open 0/1 columns at their values, but for this share. The ones come first."""
        own = valued(self._terms, values)
        columns = np.flatnonzero((self._bounds.least < self._bounds.greatest) & self._is_literal)
        count = 1 + int(share * len(columns))
        columns = columns[self._loosest_first(self._firmness(own)[columns], count)[count:]][::-1]
        columns = columns[np.argsort(-own[columns], kind="stable")]
        return bounding(self._terms[columns], own[columns], own[columns] > 0)

    def _firmness(self, own: Words) -> Reals:
        """Of each column, given its value: less than 0 where the root's differs, and otherwise its reduced cost."""
        distances = abs(self._values - own)
        return np.where(distances > DIFFERENT, -np.minimum(distances, 1), self._costs)

    def _loosest_first(self, firmness: Reals, count: int) -> Words:
        """Roughly, so that the first so many differ each time."""
        order = np.lexsort((self._dice.random(len(firmness)), firmness))
        return order[np.argsort((count / 4 + np.arange(len(order))) * self._dice.uniform(LEAST_LUCK, 1, len(order)))]

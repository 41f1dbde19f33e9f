"""Decisions that follow the solution of the linear program."""

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.network.network import Truths
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Reals
from cpcompare.search.propagate.techniques.relaxation.propagator import INTEGRAL
from cpcompare.search.propagate.techniques.relaxation.rows.columns import Columns
from cpcompare.search.propagate.techniques.relaxation.rows.terms import bounding

MOST_OFFERED = 8  # as propagation may settle the first


class Branching:
    def __init__(self, columns: Columns, seed: int) -> None:
        self._terms, self._is_whole, self._objective = columns.terms, columns.is_whole, columns.objective
        self._is_opposite = columns.is_opposite
        self._dice, count = np.random.default_rng(seed), len(columns.terms)
        self._losses, self._trials = np.zeros((2, count)), np.zeros((2, count))  # down and up
        self._total_loss, self._total_trials = 1e-6, 1
        self._offered: tuple[Words, Words, Reals] | None = None  # columns, directions and distances
        self._reach = 0.0
        self.dives = True  # or else it goes by pseudo-costs

    def observe(self, place: int, reach: float) -> None:
        """What the objective can reach after the decision at this place."""
        if self._offered and place < len(self._offered[0]):
            column, is_up, distance = (each[place] for each in self._offered)
            loss = max(self._reach - reach, 0.0) / distance
            self._losses[is_up, column] += loss
            self._trials[is_up, column] += 1
            self._total_loss, self._total_trials = self._total_loss + loss, self._total_trials + 1

    def decisions(self, values: Reals, bounds: Ends, reach: float) -> tuple[Words, bool]:
        """The best first, and whether the values are integers. If so, the decisions give each column its value."""
        nearest = np.rint(values)
        is_fractional = abs(values - nearest) > INTEGRAL
        is_fractional[self._objective] = False
        columns, self._offered, self._reach = is_fractional.nonzero()[0], None, reach
        if not len(columns):
            return self._leading_to(nearest.astype(np.int64), bounds), True
        floors = np.floor(values[columns])
        fractions = values[columns] - floors
        scores, is_up = self._scores(columns, fractions)
        best = np.lexsort((-scores, self._is_whole[columns]))[:MOST_OFFERED]
        columns, is_up, fractions = columns[best], is_up[best], fractions[best]
        self._offered = columns, is_up.astype(np.int64), np.where(is_up, 1 - fractions, fractions)
        return bounding(self._terms[columns], floors[best].astype(np.int64) + is_up, is_up), False

    def _scores(self, columns: Words, fractions: Reals) -> tuple[Reals, Truths]:
        is_opposite = self._is_opposite[columns]
        shares = np.where(is_opposite, 1 - fractions, fractions)
        if self.dives:
            return shares + 0.1 * self._dice.random(len(columns)), ~is_opposite
        usual = self._total_loss / self._total_trials
        down, up = (self._losses[:, columns] + usual / 2) / (self._trials[:, columns] + 0.5)
        down, up = down * fractions, up * (1 - fractions)
        return down * up, (shares > 0.5 - 0.2 * self._dice.random()) ^ is_opposite

    def _leading_to(self, values: Words, bounds: Ends) -> Words:
        """Those that rise come first, since they settle most."""
        is_other = np.arange(len(values)) != self._objective
        rising, falling = (
            np.flatnonzero(is_other & each) for each in (values > bounds.least, values < bounds.greatest)
        )
        columns = np.concatenate([rising, falling])
        is_up = np.arange(len(columns)) < len(rising)
        order = np.argsort(self._is_whole[columns], kind="stable")
        return bounding(self._terms[columns], values[columns], is_up)[order]

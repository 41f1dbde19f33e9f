"""Turns inequalities over terms into rows over as few columns as will do, with rows that tie a variable's together.

A column is a whole variable, or a literal `x >= v` or `x == v`. A variable with two values has only one, a literal. One
that is spread has a column for each value.
"""

from typing import NamedTuple

import numpy as np

from cpcompare.search.native.records import Words, zeros
from cpcompare.search.propagate.kernel.literals import FALSE, ON_VALUE, VALUE_SHIFT
from cpcompare.search.propagate.network.network import Truths
from cpcompare.search.propagate.state import NONE
from cpcompare.search.propagate.techniques.relaxation.matrix import (
    Ends,
    Matrix,
    Reals,
    Rows,
    added_by,
    merged,
    tightened,
)
from cpcompare.search.propagate.techniques.relaxation.rows.cliques import with_cliques
from cpcompare.search.propagate.techniques.relaxation.rows.constraints import FEW_VALUES, Constraints
from cpcompare.search.propagate.techniques.relaxation.rows.terms import (
    WHOLE,
    Domains,
    Draft,
    at_least,
    equal,
    key_of,
    variable_of,
    whole,
)

LARGEST_ROW = 2**48
FEW_ROWS, LONG_CHAIN = 4, 20
BUILD_EFFORT, CELL_EFFORT = 2 * 10**6, 1500


class Scaled(NamedTuple):
    """Each term equals its constant plus its factor times its column."""

    columns: Words
    factors: Words
    constants: Words

    def at(self, places: Words) -> "Scaled":
        return Scaled(*(each[places] for each in self))

    def through(self, inner: "Scaled") -> "Scaled":
        """Given what each of its columns equals in turn."""
        return Scaled(inner.columns, self.factors * inner.factors, self.constants + self.factors * inner.constants)

    def given(self, values: Reals) -> Reals:
        return np.where(self.columns == NONE, np.nan, self.constants + self.factors * values[self.columns])


class Columns:
    def __init__(self, constraints: Constraints, domains: Domains, objective: int) -> None:
        """The objective is a variable. It is always whole."""
        self._domains, self._objective, draft = domains, objective, Draft()
        constraints.state(domains, draft)
        named = self._named(draft)
        mentions = np.bincount(variable_of(named[named & ON_VALUE > 0]), minlength=len(domains.sizes))
        self._is_spread = domains.is_listed & (domains.sizes <= np.maximum(FEW_VALUES, 3 * mentions)) & (mentions > 0)
        constraints.state_on_values(self._is_spread)
        self._tie(self._named(draft), draft)

        self._known = known = self._named(draft)
        order = np.argsort(key_of(variable_of(known), known >> VALUE_SHIFT), kind="stable")
        self.terms, self._meanings = known[order], Scaled(np.argsort(order), np.ones_like(known), zeros(len(known)))
        rows = self._rows(draft)
        if self._join_equivalent(rows):
            rows = self._rows(draft)
        rows = self._near_objective(self._without_functions(rows))
        self.objective = int(np.flatnonzero(self.terms == whole(objective))[0])
        self.rows, self.effort = with_cliques(rows, ~self.is_whole, self.ends), BUILD_EFFORT + CELL_EFFORT * draft.size

    @property
    def is_whole(self) -> Truths:
        return self.terms >> VALUE_SHIFT == WHOLE  # type: ignore[no-any-return]

    @property
    def ends(self) -> Ends:
        least, greatest = self._domains.ends.at(variable_of(self.terms))
        return Ends(np.where(self.is_whole, least, 0), np.where(self.is_whole, greatest, 1))

    @property
    def is_opposite(self) -> Truths:
        """Whether a column says that a variable which is spread does not have its least value."""
        spread = np.flatnonzero(self._is_spread)
        own = self.scaled(equal(spread, self._domains.ends.least[spread]))
        return np.isin(np.arange(len(self.terms)), own.columns[own.factors < 0])

    def scaled(self, terms: Words) -> Scaled:
        """The column is NONE for a term that no row has."""
        own = self._plain(terms)
        places = np.minimum(self._known.searchsorted(own.columns), len(self._known) - 1)
        columns = np.where(self._known[places] == own.columns, self._meanings.columns[places], NONE)
        return own.through(self._meanings.at(places))._replace(columns=np.where(own.factors, columns, 0))

    def _named(self, draft: Draft) -> Words:
        own = self._plain(np.unique(np.concatenate([draft.cells[1], draft.bounds[1], [whole(self._objective)]])))
        return np.unique(own.columns[own.factors != 0])

    def _plain(self, terms: Words) -> Scaled:
        """Each by the one term that stands for all which say the same of its variable."""
        variables, values = variable_of(terms), terms >> VALUE_SHIFT
        (least, greatest), sizes = self._domains.ends.at(variables), self._domains.sizes[variables]
        is_whole, is_value, is_negated = values == WHOLE, terms & ON_VALUE > 0, terms & 1 > 0
        values = np.where(is_negated & ~is_value, 1 - values, values)  # it is now `x >= value` or `x == value`
        is_least = is_value & (values == least)
        is_value, is_negated = is_value & ~is_least & (values != greatest), is_negated ^ is_least
        values = np.where(is_whole, greatest, values + is_least)
        is_open = (least < values) & (values <= greatest)
        following = values.copy()
        following[is_open] = self._domains.around(variables[is_open], values[is_open])[1]
        is_open &= ~is_value | (following == values)
        truths = (values <= least) & ~is_value
        columns = np.where(is_value, equal(variables, values), at_least(variables, following))
        factors, constants = is_open * (1 - 2 * is_negated), (truths ^ is_negated).astype(np.int64)
        is_kept = is_whole & ((sizes > 2) | (variables == self._objective))
        return Scaled(
            np.where(is_kept, terms, columns),
            np.where(is_whole, np.where(is_kept, 1, greatest - least), factors),
            np.where(is_whole, least * ~is_kept, constants),
        )

    def _tie(self, named: Words, draft: Draft) -> None:
        """A variable's literals `x >= v` cut its range into stretches, and it lies in exactly one."""
        domains, is_spread, is_whole = self._domains, self._is_spread, named >> VALUE_SHIFT == WHOLE
        has_whole, spread = np.isin(np.arange(len(is_spread)), variable_of(named[is_whole])), np.flatnonzero(is_spread)
        literals = named[~is_whole & (has_whole | (domains.sizes > 2))[variable_of(named)]]
        owners, listed = domains.values_of(spread)
        values = np.union1d(literals[literals & ON_VALUE > 0], equal(spread[owners], listed))
        tied = np.union1d(variable_of(literals), spread)
        steps = np.union1d(literals[literals & ON_VALUE == 0], at_least(tied, domains.ends.least[tied]))
        steps = steps[np.argsort(keys := key_of(variable_of(steps), steps >> VALUE_SHIFT))]
        homes = np.sort(keys).searchsorted(key_of(variable_of(values), values >> VALUE_SHIFT), "right") - 1
        variables, firsts = variable_of(steps), steps >> VALUE_SHIFT
        lasts, has_next = domains.ends.greatest[variables], np.diff(variables, append=NONE) == 0
        lasts[has_next] = domains.around(variables[has_next], np.roll(firsts, -1)[has_next])[0]
        beyond = np.where(has_next, np.roll(steps, -1), FALSE)

        draft.at_most(zeros(len(steps)), (-1, steps), (1, beyond), (1, values, homes))
        is_full = is_spread[variables]
        draft.at_most(
            zeros(len(steps)), (1 * is_full, steps), (-1 * is_full, beyond), (-1 * is_full[homes], values, homes)
        )
        rows, least, has_whole = tied.searchsorted(variables), domains.ends.least[variables], has_whole[tied]
        for state, ends in (draft.at_most, firsts), (draft.at_least, lasts):
            ends, is_used = np.where(is_full, least, ends), has_whole[rows]
            rises, inner = (ends - least) * is_used, ((values >> VALUE_SHIFT) - ends[homes]) * is_used[homes]
            parts = (rises, steps, rows), (-rises, beyond, rows), (inner, values, rows[homes])
            state(-domains.ends.least[tied] * has_whole, *parts, (-1, np.where(has_whole, whole(tied), FALSE)))

    def _rows(self, draft: Draft) -> Rows:
        (rows, terms, factors), (most, guards), ends = draft.cells, draft.bounds, self.ends
        own, guard = self.scaled(terms), self.scaled(guards)
        magnitudes = abs(own.constants) + abs(own.factors) * ends.magnitudes[own.columns]
        is_small = added_by(rows, abs(factors) * magnitudes, draft.height) + abs(most) < LARGEST_ROW
        factors = factors * is_small[rows]
        most = most * is_small - added_by(rows, factors * own.constants, draft.height)
        matrix = Matrix.of(draft.height, rows, own.columns, factors * own.factors)
        excesses = np.maximum(matrix.most(ends) - most, 0)  # by which the limit gives way where the guard is false
        matrix = matrix.plus(Matrix.picking(guard.columns, excesses * guard.factors))
        return merged(*tightened(matrix, most + excesses * (1 - guard.constants), ends), ends)

    def _join_equivalent(self, rows: Rows) -> bool:
        """Of two literals that are equal or opposite, the first stands for both. True if there are any."""
        pairs = rows.at(np.flatnonzero((rows.matrix.lengths == 2) & (rows.limits.least == rows.limits.greatest)))
        columns, factors, totals = pairs.matrix.columns.reshape(-1, 2), pairs.matrix.factors, pairs.limits.least
        is_link = ~self.is_whole[columns].any(axis=1) & (factors[::2] == 1) & (factors[1::2] == 2 * totals - 1)
        is_link &= (totals == 0) | (totals == 1)
        (firsts, seconds), count = columns[is_link].T, len(self.terms)
        same = Scaled(np.arange(count), np.ones(count, np.int64), zeros(count))
        seconds, links = np.unique(seconds, return_index=True)
        same.columns[seconds], same.constants[seconds] = firsts[links], totals[is_link][links]
        same.factors[seconds] -= 2 * same.constants[seconds]
        while (same.columns[same.columns] != same.columns).any():
            same = same.through(same.at(same.columns))
        kept, places = np.unique(same.columns, return_inverse=True)
        self.terms, self._meanings = self.terms[kept], same._replace(columns=places).at(self._meanings.columns)
        return len(kept) < count

    def _without_functions(self, rows: Rows) -> Rows:
        """A whole variable that few rows have, and that equals a sum of one variable's literals, gives way to it."""
        (matrix, (least, greatest)), is_whole, count = rows, self.is_whole[rows.matrix.columns], len(self.terms)
        literals, wholes = matrix.only(~is_whole), matrix.only(is_whole)
        variables = variable_of(self.terms[literals.columns])
        is_function = literals.by_row(variables, np.minimum) == literals.by_row(variables, np.maximum)
        is_function &= (least == greatest) & (wholes.lengths == 1) & (literals.lengths > 0)
        is_rare = (np.bincount(matrix.columns, minlength=count) <= FEW_ROWS) & (self.terms != whole(self._objective))
        defining = wholes.only(is_function[wholes.rows] & is_rare[wholes.columns] & (abs(wholes.factors) == 1))
        gone, firsts = np.unique(defining.columns, return_index=True)
        definitions = Matrix.of(count, gone, defining.rows[firsts], -defining.factors[firsts]).after(matrix)
        matrix, shifts = matrix.plus(matrix.after(definitions)), definitions.times(least)
        return self._only(~np.isin(np.arange(count), gone), Rows(matrix, Ends(least + shifts, greatest + shifts)))

    def _near_objective(self, rows: Rows) -> Rows:
        """What a chain of shared columns connects with it or, if such chains are long, all."""
        matrix, is_near = rows.matrix, self.terms == whole(self._objective)
        for _ in range(LONG_CHAIN):
            reached = matrix.columns[matrix.by_row(is_near[matrix.columns], np.logical_or)[matrix.rows]]
            if is_near[reached].all():
                return self._only(is_near, rows)
            is_near[reached] = True
        return rows

    def _only(self, is_kept: Truths, rows: Rows) -> Rows:
        """Drops the other columns, with the rows that have any of them or are empty."""
        places = np.where(is_kept, np.cumsum(is_kept) - 1, NONE)
        moved = np.append(places, NONE)[self._meanings.columns]
        self.terms, self._meanings = self.terms[is_kept], self._meanings._replace(columns=moved)
        matrix, limits = rows.at(np.flatnonzero(rows.matrix.by_row(is_kept[rows.matrix.columns], np.logical_and)))
        return Rows(Matrix(matrix.height, matrix.rows, places[matrix.columns], matrix.factors), limits)

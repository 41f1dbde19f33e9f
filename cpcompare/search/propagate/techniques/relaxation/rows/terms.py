"""What a row adds up. A term is a literal, which counts as 1 or 0, or a whole variable. Each is one number."""

from typing import Any, TypeAlias

import numpy as np

from cpcompare.search.native.jit import in_python
from cpcompare.search.native.records import Words, referent
from cpcompare.search.propagate.kernel import literals
from cpcompare.search.propagate.kernel.literals import ON_VALUE, TRUE, VALUE_SHIFT
from cpcompare.search.propagate.network.batches import stretches
from cpcompare.search.propagate.network.network import Truths
from cpcompare.search.propagate.state import State
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends

WHOLE = -(2**39)  # in place of a literal's value, which is never so low
MOST_LISTED, MOST_VALUES = 1024, 2 * 10**6  # of one variable, and of all together

Part: TypeAlias = tuple[Any, ...]
"""Factors, terms and perhaps the rows that they go to, all broadcast together. By default the last axis is the row."""

# These take arrays.
at_least: Any = in_python(literals.at_least)
at_most: Any = in_python(literals.at_most)
equal: Any = in_python(literals.equal)
variable_of: Any = in_python(literals.variable_of)


def whole(variable: Any) -> Any:
    return at_least(variable, WHOLE)


def is_whole(term: Any) -> Any:
    return term >> VALUE_SHIFT == WHOLE


def valued(terms: Words, values: Words) -> Words:
    """Given each variable's value. No term is negated."""
    own, levels = values[variable_of(terms)], terms >> VALUE_SHIFT
    truths = np.where(terms & ON_VALUE, own == levels, own >= levels)
    return np.where(is_whole(terms), own, truths).astype(np.int64)  # type: ignore[no-any-return]


def bounding(terms: Words, values: Words, is_up: Truths) -> Words:
    """The literals that each term is at least its value, or else at most."""
    variables, values = variable_of(terms), np.where(is_whole(terms), values, (terms >> VALUE_SHIFT) - ~is_up)
    bounds = np.where(is_up, at_least(variables, values), at_most(variables, values))
    return np.where(terms & ON_VALUE, terms | ~is_up, bounds)


def key_of(variables: Any, values: Any) -> Any:
    """It orders by variable, and then by value."""
    return (variables << 40) + values - WHOLE


class Domains:
    """As they are at the root. The values of a variable are listed if it has holes and spans few."""

    def __init__(self, s: State) -> None:
        low, bits = (referent(s, f"root_{name}" if s.depth else name) for name in ("low", "bits"))
        self.ends, own = Ends(low[::2].copy(), -low[1::2]), referent(s, "domains")
        spans = self.ends.greatest - self.ends.least + 1
        self.is_listed = (own["has_holes"] > 0) & (spans <= MOST_LISTED)
        self.is_listed &= np.cumsum(spans * self.is_listed) <= MOST_VALUES
        values, variables = stretches(self.ends.least, spans * self.is_listed)
        places = 64 * own["bits"][variables] + values - own["base"][variables]
        is_present = bits[places >> 6] >> (places & 63) & 1 > 0
        self._values, self._keys = values[is_present], key_of(variables, values)[is_present]
        self._counts = np.bincount(variables[is_present], minlength=len(spans))
        self._starts, self.sizes = np.cumsum(self._counts) - self._counts, np.where(self.is_listed, self._counts, spans)

    def values_of(self, variables: Words) -> tuple[Words, Words]:
        """For each value that is listed: the place of its variable among these, and the value."""
        places, owners = stretches(self._starts[variables], self._counts[variables])
        return owners, self._values[places]

    def around(self, variables: Words, values: Words) -> tuple[Words, Words]:
        """The last value below each and the first that is not. Each is above the least, and within the bounds."""
        below, above, is_listed = values - 1, values.copy(), self.is_listed[variables]
        places = np.searchsorted(self._keys, key_of(variables, values)[is_listed])
        below[is_listed], above[is_listed] = self._values[places - 1], self._values[places]
        return below, above


class Draft:
    """Inequalities over terms. Each must hold wherever its guard does."""

    def __init__(self) -> None:
        self._cells, self._bounds = [np.zeros((3, 0), np.int64)], [np.zeros((2, 0), np.int64)]
        self.height = self.size = 0

    def at_most(self, most: Any, *parts: Part, guard: Any = TRUE) -> None:
        """A row for each number in `most`."""
        bounds = np.array(np.broadcast_arrays(np.ravel(most), guard), np.int64)
        for factors, terms, *rows in parts:
            own = self.height + (rows[0] if rows else np.arange(bounds.shape[1]))
            self._cells.append(np.array(np.broadcast_arrays(own, terms, factors), np.int64).reshape(3, -1))
            self.size += self._cells[-1].shape[1]
        self._bounds.append(bounds)
        self.height += bounds.shape[1]

    def at_least(self, least: Any, *parts: Part, guard: Any = TRUE) -> None:
        self.at_most(-least, *((-factors, *rest) for factors, *rest in parts), guard=guard)

    def equal(self, total: Any, *parts: Part, guard: Any = TRUE) -> None:
        self.at_most(total, *parts, guard=guard)
        self.at_least(total, *parts, guard=guard)

    @property
    def cells(self) -> Words:
        """Their rows, their terms and their factors."""
        return np.hstack(self._cells)

    @property
    def bounds(self) -> Words:
        """The most of each row, and its guard."""
        return np.hstack(self._bounds)

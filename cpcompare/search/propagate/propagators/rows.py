"""The allowed rows of a table."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.network.network import Network, Truths

Made = TypeVar("Made")
Ranges = tuple[tuple[int, int], ...]
WILD = -(2**63)  # in a row, any value


class Rows:
    def __init__(self, cells: Words) -> None:
        self.cells, self.count = cells, len(cells)
        self._made: dict[Hashable, Any] = {}

    def post(self, network: Network, variables: Sequence[int]) -> None:
        """The variables are distinct, and narrow enough to have holes."""
        network.filters["table"](network, variables=variables, rows=self)

    def shared(self, make: Callable[..., Made], *given: Hashable) -> Made:
        """What is made of these rows is shared by all the tables that have them."""
        if (key := (make, *given)) not in self._made:
            self._made[key] = make(self, *given)
        return self._made[key]  # type: ignore[no-any-return]

    def within(self, ranges: Ranges) -> Words:
        bases, tops = np.array(ranges, np.int64).reshape(-1, 2).T
        is_possible = ((bases <= self.cells) & (self.cells <= tops)) | (self.cells == WILD)
        return np.compress(is_possible.all(axis=1), self.cells, axis=0)

    def truths(self, ranges: Ranges) -> Truths:
        """An axis for each column, from its base to its top."""
        bases, cells = [base for base, _ in ranges], self.within(ranges)
        allowed, has_wildcard = (
            np.zeros([top - base + 1 for base, top in ranges], np.bool_),
            (cells == WILD).any(axis=1),
        )
        allowed[tuple((cells[~has_wildcard] - bases).T)] = True
        for row in cells[has_wildcard].tolist():
            allowed[tuple(slice(None) if cell == WILD else cell - bases[at] for at, cell in enumerate(row))] = True
        return allowed


class Grid(Rows):
    """The combinations of some ascending values at which an array is true. They are listed only on demand."""

    def __init__(self, values: Sequence[Words], allowed: Truths) -> None:
        self._values, self._allowed, self.count, self._made = values, allowed, int(np.count_nonzero(allowed)), {}

    @cached_property
    def cells(self) -> Words:  # type: ignore[override]
        return np.column_stack([own[at] for own, at in zip(self._values, self._allowed.nonzero(), strict=True)])

    def truths(self, ranges: Ranges) -> Truths:
        allowed = self._allowed
        for axis, (values, (base, top)) in enumerate(zip(self._values, ranges, strict=True)):
            if not (values[0] == base and values[-1] == top and len(values) == top - base + 1):
                wanted = np.arange(base, top + 1)
                places = values.searchsorted(wanted).clip(max=len(values) - 1)
                is_listed = (values[places] == wanted).reshape(-1, *[1] * (allowed.ndim - axis - 1))
                allowed = allowed.take(places, axis) & is_listed
        return allowed

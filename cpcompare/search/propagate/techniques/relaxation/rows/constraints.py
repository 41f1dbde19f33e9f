"""The rows that each kind of constraint implies. They are read from the propagators, a whole kind at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, permutations
from typing import Any

import numpy as np

from cpcompare.search.native.records import Words, zeros
from cpcompare.search.propagate.kernel.clauses import LENGTH, LITERALS
from cpcompare.search.propagate.kernel.literals import TRUE
from cpcompare.search.propagate.network.batches import stretches
from cpcompare.search.propagate.network.network import POSTED, Shifted, Truths, as_table
from cpcompare.search.propagate.propagators.difference import Difference
from cpcompare.search.propagate.propagators.element.domain import Element
from cpcompare.search.propagate.propagators.maximum.bounds import Maximum
from cpcompare.search.propagate.propagators.product.bounds import Product
from cpcompare.search.propagate.propagators.sum._equality import Equality
from cpcompare.search.propagate.propagators.sum._equation import Equation
from cpcompare.search.propagate.propagators.sum.bounds import Linear
from cpcompare.search.propagate.propagators.table.domain import Column, CompactTable
from cpcompare.search.propagate.techniques.relaxation.matrix import added_by
from cpcompare.search.propagate.techniques.relaxation.rows.terms import MOST_LISTED, Domains, Draft, Part, equal, whole
from cpcompare.search.propagate.translation.expressions import Expressions

MOST_CELLS = 500_000  # after which no more rows are made
FEW_VALUES = 16  # for which even a table that is no function is worth a column for each
MOST_TABLE_COLUMNS, MOST_TABLE_WORDS = 4, 64
FEW_CHOICES = 4  # of a lookup, past which a row for each term costs much and says little
TANGENTS = 9  # to a square
NEARLY_ALL = 0.9
KIND, FIELDS, SCOPE = 0, 2, 4  # of what a network has posted


def _views(factors: Any, views: Words, *rows: Words) -> Part:
    return factors * (1 - 2 * (views & 1)), whole(views >> 1), *rows


class Constraints:
    """It is made before the kernel takes them, and read only when the relaxation is due."""

    def __init__(self, to: Expressions) -> None:
        network = to.network
        self._to, self._clauses, self._kinds = to, network.clauses[: 4 * MOST_CELLS], dict(network.kinds)
        posted, self._data = as_table(network.propagators, POSTED), np.frombuffer(network.data, np.int64)
        self._posted = posted[:, [KIND, FIELDS]]
        self.size = (len(self._clauses) + len(self._data)) // 3  # roughly the cells that it will give
        sums = sum(int(self._read(kind, "terms")[1].sum()) for kind in (Linear, Equation, Maximum))
        self.is_too_large = sums + len(self._posted) > 2 * MOST_CELLS
        self.is_linear = self._linear_share(self._data[posted[:, SCOPE] - 1].sum()) > NEARLY_ALL
        del self._data  # or the network could not grow

    def state(self, domains: Domains, draft: Draft) -> None:
        self._domains, self._draft, self._data = domains, draft, np.frombuffer(self._to.network.data, np.int64)
        kinds = self._sums, self._extremes, self._products, self._lookups, self._pairs, self._loads, self._tables
        for state in (*kinds, self._disjunctions):
            if draft.size < MOST_CELLS:
                state()

    def state_on_values(self, is_spread: Truths) -> None:
        """What is worth a row only where each value has a column anyway."""
        draft = self._draft
        x, y, offset, guard = self._read(Equality, "x", "y", "offset", "guard")
        linked = np.flatnonzero(is_spread[x] & is_spread[y] & (guard == TRUE))
        owners, values = self._domains.values_of(x[linked])
        own = linked[owners]
        draft.equal(zeros(len(own)), (1, equal(x[own], values)), (-1, equal(y[own], values - offset[own])))
        for terms in self._to.distinct:
            variables, offsets = np.array(terms).T
            if is_spread[variables].sum() > 1 and draft.size < MOST_CELLS:
                is_taken = is_spread[variables] | (self._domains.sizes[variables] <= 2)
                _, literals, values = self.choices(variables[is_taken], offsets[is_taken])
                taken, rows = np.unique(values, return_inverse=True)
                is_permutation = len(taken) == self._domains.is_listed[variables[is_taken]].sum()
                (draft.equal if is_permutation else draft.at_most)(np.ones_like(taken), (1, literals, rows))
        for x, y, allowed in chain.from_iterable(self._pair_groups()):
            if (is_kept := is_spread[x] & is_spread[y]).any() and draft.size < MOST_CELLS:
                self._supports(x[is_kept], y[is_kept], allowed)
        del self._data, self._draft

    def choices(self, variables: Words, offsets: Words) -> tuple[Words, Words, Words]:
        """For each listed value of these shifted variables: the place of its variable, its literal, and the value."""
        owners, values = self._domains.values_of(variables)
        return owners, equal(variables[owners], values), values + offsets[owners]

    @property
    def circuits(self) -> Iterator[tuple[Words, Words]]:
        """The variables and the offsets of the successors, where each step can have a column."""
        for successors, _ in self._to.circuits:
            if successors and self._can_spread(successors):
                yield tuple(np.array(successors).T)

    def _linear_share(self, scopes: int) -> float:
        """Of the network, that its rows state exactly. The propagators have so many variables together."""
        _, lengths, guards = self._read(Linear, "terms", "guard")
        exact = (1 + lengths[guards == TRUE]).sum() + self._read(Equation, "terms")[1].sum()
        clauses = len(self._clauses) // 3
        return float((exact + clauses) / (1 + scopes + clauses))

    def _can_spread(self, terms: Sequence[Shifted]) -> bool:
        variables = [variable for variable, _ in terms]
        return bool(self._domains.is_listed[variables].all() and self._domains.sizes[variables].sum() < MOST_CELLS // 5)

    def _read(self, kind: Any, *names: str) -> list[Words]:
        """For each propagator of a kind, some fields. A vector gives two: where it starts, and its length."""
        ats = self._posted[self._posted[:, 0] == self._kinds.get(kind, -1), 1]
        fields = [kind.fields[name] for name in names]
        return [self._data[ats + each.offset + word] for each in fields for word in range(1 + bool(each.item_width))]

    def _low(self, views: Words) -> Words:
        least, greatest = self._domains.ends.at(views >> 1)
        return np.where(views & 1, -greatest, least)

    def _sums(self) -> None:
        data, draft = self._data, self._draft
        starts, lengths, bound, guard = self._read(Linear, "terms", "bound", "guard")
        places, rows = stretches(starts, lengths, 2)
        draft.at_most(bound, _views(data[places], data[places + 1], rows), guard=guard)
        starts, lengths, total = self._read(Equation, "terms", "total")
        places, rows = stretches(starts, lengths)
        draft.equal(total, _views(1, data[places], rows))
        x, y, offset, guard = self._read(Equality, "x", "y", "offset", "guard")
        draft.equal(offset, (1, whole(x)), (-1, whole(y)), guard=guard)
        x, y, z, offset, signs = self._read(Difference, "x", "y", "z", "offset", "signs")
        draft.at_most(-offset, (1, whole(x)), (-1, whole(y)), (-1, whole(z)))
        draft.at_least(-offset, (1, whole(x)), (-1, whole(y)), (2 * signs - 3, whole(z)))

    def _disjunctions(self) -> None:
        clauses, firsts, at, room = self._clauses, [], 0, MOST_CELLS - self._draft.size
        while at < len(clauses) and at + LITERALS + clauses[at + LENGTH] <= len(clauses) and room > 0:
            firsts.append(at)
            at, room = at + LITERALS + clauses[at + LENGTH], room - clauses[at + LENGTH]
        words, starts = np.frombuffer(clauses, np.int64), np.array(firsts, np.int64)
        places, rows = stretches(starts + LITERALS, words[starts + LENGTH])
        self._draft.at_least(np.ones_like(starts), (1, words[places], rows))

    def _extremes(self) -> None:
        """A maximum is at least each term, and rises by no more than they do together."""
        result, starts, lengths = self._read(Maximum, "result", "terms")
        places, rows = stretches(starts, lengths)
        terms = self._data[places]
        self._draft.at_most(zeros(len(terms)), _views(1, terms), _views(-1, result[rows]))
        most = self._low(result) - added_by(rows, self._low(terms), len(result))
        self._draft.at_most(most, _views(1, result), _views(-1, terms, rows))

    def _products(self) -> None:
        """McCormick's (1976) envelope and, below a square, the lines through two neighbouring values."""
        x, y, result = self._read(Product, "x", "y", "result")
        (x_least, x_greatest), (y_least, y_greatest) = self._domains.ends.at(x), self._domains.ends.at(y)
        for sign, a, b in [
            (1, x_least, y_least),
            (1, x_greatest, y_greatest),
            (-1, x_least, y_greatest),
            (-1, x_greatest, y_least),
        ]:
            self._draft.at_most(sign * a * b, (sign * b, whole(x)), (sign * a, whole(y)), (-sign, whole(result)))
        for step in range(TANGENTS if (is_square := x == y).any() else 0):
            a = (x_least + (x_greatest - x_least) * step // TANGENTS)[is_square]
            self._draft.at_most(a * (a + 1), (2 * a + 1, whole(x[is_square])), (-1, whole(result[is_square])))

    def _lookups(self) -> None:
        draft, fields = self._draft, self._read(Element, "index", "offset", "result", "terms")
        sizes = self._domains.sizes[fields[0]]
        is_kept = self._domains.is_listed[fields[0]] & (np.cumsum(sizes) < MOST_CELLS // 4)
        index, offset, result, starts, _ = (each[is_kept] for each in fields)
        rows, literals, places = self.choices(index, starts + offset)
        terms, own = self._data[places], self._domains.ends.at(result[rows])
        for state, ends, limits in zip((draft.at_most, draft.at_least), self._domains.ends.at(terms), own, strict=True):
            ends = np.clip(ends, *own)
            says_more = 1 * (np.bincount(rows, ends != limits, len(result)) > 0)  # than the result's own bound
            state(zeros(len(result)), (ends * says_more[rows], literals, rows), (-says_more, whole(result)))
        varies = (self._domains.sizes[terms] > 1) & (self._domains.sizes[index] <= FEW_CHOICES)[rows]
        sides = (1, whole(terms[varies])), (-1, whole(result[rows[varies]]))
        self._draft.equal(zeros(varies.sum()), *sides, guard=literals[varies])

    def _loads(self) -> None:
        for items, sizes, loads in self._to.loads:
            if self._can_spread(items) and max(map(abs, loads), default=0) < 2**62 and self._draft.size < MOST_CELLS:
                owners, literals, values = self.choices(*np.array(items).T)
                bins, variables = np.array(sorted(loads.items()), np.int64).reshape(-1, 2).T
                is_loaded = np.isin(values, bins)
                packed = np.array(sizes)[owners[is_loaded]], literals[is_loaded], bins.searchsorted(values[is_loaded])
                self._draft.equal(zeros(len(bins)), packed, (-1, whole(variables)))
        for variables, offsets in self.circuits:  # which gives each step its column
            rows, literals, _ = self.choices(variables, offsets)
            self._draft.equal(np.ones_like(variables), (1, literals, rows))

    def _pair_groups(self) -> Iterator[list[tuple[Words, Words, Truths]]]:
        """The tables on two variables that have the same rows, in each direction."""
        groups, holes = defaultdict(list), self._to.network.holes
        for x, y, allowed in self._to.network.pairs:
            groups[id(allowed), holes[x][0], holes[y][0]].append((x, y, allowed))
        for group in groups.values():
            (x, y), allowed = np.array([each[:2] for each in group]).T, group[0][2]
            yield [(x, y, allowed), (y, x, allowed.T)]

    def _base(self, variables: Words) -> int:
        return self._to.network.holes[int(variables[0])][0]

    def _pairs(self) -> None:
        """A function says all in one direction."""
        for sides in self._pair_groups():
            functions = sorted(
                (each for each in sides if each[2].sum(axis=1).max() <= 1), key=lambda each: len(each[2])
            )
            for x, y, allowed in functions[:1] or sides:
                if len(allowed) <= MOST_LISTED and self._draft.size < MOST_CELLS:
                    x_places, y_places = np.nonzero(allowed)
                    self._follow(x, y, x_places + self._base(x), y_places + self._base(y))

    def _follow(self, x: Words, y: Words, x_values: Words, y_values: Words) -> None:
        """Given the pairs of values that are allowed, each value of `x` bounds `y`."""
        values, numbers = np.unique(x_values, return_inverse=True)
        if len(values) < 2:
            return
        least, greatest = np.full(len(values), y_values.max()), np.full(len(values), y_values.min())
        np.minimum.at(least, numbers, y_values)
        np.maximum.at(greatest, numbers, y_values)
        is_function, runs = np.array_equal(least, greatest), values - values[0]
        for state, ends in (self._draft.at_most, least), (self._draft.at_least, greatest):
            rises = ends - ends[0]
            if np.array_equal(rises * runs[1], runs * rises[1]):  # on one line
                if rises[1]:
                    most = np.full(len(x), rises[1] * values[0] - runs[1] * ends[0])
                    state(most, (rises[1], whole(x)), (-runs[1], whole(y)))
            elif (len(values) <= FEW_VALUES or is_function) and len(x) * len(values) < MOST_CELLS:
                state(zeros(len(x)), (ends[:, None], equal(x, values[:, None])), (-1, whole(y)))

    def _supports(self, x: Words, y: Words, allowed: Truths) -> None:
        """A value of `x` needs one of the values of `y` that go with it, which is to say none of the others."""
        is_sparse, copies = 2 * np.count_nonzero(allowed) <= allowed.size, np.arange(len(x))[:, None]
        x_places, y_places = np.nonzero(allowed if is_sparse else ~allowed)
        if len(x) * len(x_places) > MOST_CELLS // 10:
            return
        own = 1, equal(x[:, None], self._base(x) + np.arange(len(allowed))).ravel()
        others = equal(y[:, None], self._base(y) + y_places), copies * len(allowed) + x_places
        if is_sparse:
            is_function = allowed.sum(axis=0).max() <= 1
            (self._draft.equal if is_function else self._draft.at_most)(zeros(len(own[1])), own, (-1, *others))
        else:
            self._draft.at_most(np.ones_like(own[1]), own, (1, *others))

    def _tables(self) -> None:
        """The narrow ones. Where a variable has two values, each also bounds the difference of two others."""
        data, groups, own = self._data, defaultdict(list), Column.fields
        starts, widths, _, words = self._read(CompactTable, "columns", "rows")
        for start, width in np.column_stack([starts, widths])[words <= MOST_TABLE_WORDS].tolist():
            if width <= MOST_TABLE_COLUMNS:
                columns = start + Column.width * np.arange(width)
                groups[data[start + own["supports"].offset]].append(columns)
        for group in groups.values():
            cells, variables = list(map(self._cells, group[0])), data[np.array(group).T + own["variable"].offset]
            if len(set(map(len, cells))) > 1 or not len(cells[0]) or self._draft.size > MOST_CELLS:
                continue
            for x, y in permutations(range(len(cells)), 2):
                self._follow(variables[x], variables[y], cells[x], cells[y])
            for x, y, z in permutations(range(len(cells)), 3):
                for value in values if len(values := np.unique(cells[x])) == 2 else ():
                    most = np.full(len(group), (cells[y] - cells[z])[cells[x] == value].max())
                    sides = (1, whole(variables[y])), (-1, whole(variables[z]))
                    self._draft.at_most(most, *sides, guard=equal(variables[x], value))

    def _cells(self, column: int) -> Words:
        """Of a table's column. There are none if it has a wildcard."""
        data, own = self._data, Column.fields
        starts, supports = (data[data[column + own[name].offset] :] for name in ("starts", "supports"))
        starts = starts[: data[column + own["starts"].offset + 1]]
        places, width = np.flatnonzero(starts), starts[starts > 0].min(initial=2**62)
        if not len(places) or supports[1:width].any():
            return zeros(0)
        words = supports[starts[places, None] + np.arange(1, width)]
        _, numbers = np.nonzero(np.unpackbits(words.view(np.uint8), axis=1, bitorder="little").T)
        return data[column + own["base"].offset] + places[numbers]  # type: ignore[no-any-return]

"""Compact-table (Demeulenaere and others, 2016), with wildcards (Verhaeghe, Lecoutre and Schaus, 2017).

A table of Booleans becomes clauses instead, and one on two variables has a propagator of its own.
"""

from collections.abc import Sequence

import numpy as np

from cpcompare.search.propagate.interface import (
    ALL,
    ENDLESS,
    NONE,
    ON_DOMAIN,
    Network,
    Priority,
    Propagator,
    Scratch,
    Struct,
    Trailed,
    Variable,
    Vector,
    lowest,
)
from cpcompare.search.propagate.propagators.rows import WILD, Ranges, Rows
from cpcompare.search.propagate.propagators.table._booleans import as_booleans
from cpcompare.search.propagate.propagators.table._pair import post_pair

LARGEST_PAIR = 2**22
FEW_REASONS = 2  # past which a fixed variable gives its value instead


def post(network: Network, variables: Sequence[int], rows: Rows) -> None:
    if booleans := rows.shared(as_booleans):
        booleans.post(network, variables)
        return
    for variable in variables:
        network.give_holes(variable, most=ENDLESS)
    ranges = tuple(network.holes[variable] for variable in variables)
    spans = [top - base + 1 for base, top in ranges]
    if len(spans) == 2 and spans[0] * spans[1] <= LARGEST_PAIR:
        post_pair(network, variables[0], variables[1], rows, ranges)
        return
    count, supports = rows.shared(_supports, network, ranges)
    if not count:
        network.clause([])
    elif variables:
        words, columns = -(-count // 64), [(each, 0, *own) for each, own in zip(variables, supports, strict=True)]
        possible = [*[ALL] * (words - 1), (1 << count % 64) - 1 or ALL]
        fields = {"rows": possible, "last_rows": possible[-1], "order": range(words)}
        fields |= dict.fromkeys(("masks", "needed", "unseen"), Scratch(words))
        network.wake(network.add(CompactTable, variables, columns=columns, live=words, **fields), variables, ON_DOMAIN)


def _supports(rows: Rows, network: Network, ranges: Ranges) -> tuple[int, list[tuple[int, ...]]]:
    """How many rows lie within the ranges, and the fields of each column that tables can share."""
    cells, supports = rows.within(ranges), list[tuple[int, ...]]()
    words = -(-len(cells) // 64)
    for column, (base, top) in zip(cells.T, ranges, strict=True):
        values, numbers = np.unique(np.append(column, WILD), return_inverse=True)
        places, bits = np.arange(len(cells)), np.zeros((len(values), 1 + words), np.int64)
        np.bitwise_or.at(bits, (numbers[:-1], 1 + (places >> 6)), 1 << (places & 63))
        bits |= bits[0]
        starts = np.zeros(top - base + 1, np.int64)
        starts[values[1:] - base] = np.arange(1, len(values)) * (1 + words)
        supports.append((base, *network.keep(starts), *network.keep(bits), *network.keep(column.copy())))
    return len(cells), supports


class Column(Struct):
    variable: Variable
    last_size: Trailed
    base: int
    starts: Vector[int]  # of each value's supports. Those at 0 are for the wildcards alone.
    supports: Vector[int]  # a word in which a row last supported the value, and then a bit for each row that has it
    values: Vector[int]  # by row

    def start_of(self, value: int) -> int:
        return self.starts[value - self.base]

    def rows_with(self, start: int, word: int) -> int:
        return self.supports[start + 1 + word]


class CompactTable(Propagator):
    priority, is_idempotent, is_copied = Priority.LINEAR, True, True

    columns: Vector[Column]
    rows: Vector[Trailed]  # a bit for each that is still possible
    last_rows: int  # the bits of the last word that stand for rows
    order: Vector[int]  # of those words, of which the first `live` have a bit left
    live: Trailed
    masks: Vector[int]
    needed: Vector[int]  # the words in which `masks` has rows that still need a reason
    unseen: Vector[int]

    def propagate(self) -> bool:
        changes, exempt = 0, NONE
        for number, column in enumerate(self.columns):
            if column.variable.size != column.last_size:
                self._keep_rows(column)
                if not self.live:
                    return self.fail(NONE)
                changes += 1
                exempt = number if changes == 1 and column.last_size else NONE
        if not changes:
            return True
        for number, column in enumerate(self.columns):
            if number != exempt and not column.variable.is_fixed:
                for value in column.variable:
                    if not self._has_row(column, column.start_of(value)) and not column.variable.remove(value, number):
                        return False
            if column.variable.size != column.last_size:
                column.last_size = column.variable.size
        return True

    def _keep_rows(self, column: Column) -> None:
        """Only those that the column's domain allows."""
        rows, live = self.rows, self.live
        masks, order = self.masks.first(live), self.order.first(live)
        for place in range(live):
            masks[place] = 0
        self.charge((4 + live) * column.variable.size)
        for value in column.variable:
            start = column.start_of(value)
            for place, word in enumerate(order):
                masks[place] |= column.rows_with(start, word)
        for place in range(live - 1, -1, -1):
            word = order[place]
            kept = rows[word] & masks[place]
            if kept != rows[word]:
                rows[word] = kept
                if not kept:
                    live -= 1
                    order[place], order[live] = order[live], word
        if live != self.live:
            self.live = live

    def _has_row(self, column: Column, start: int) -> bool:
        residue = column.supports[start]
        if column.rows_with(start, residue) & self.rows[residue]:
            return True
        for word in self.order.first(self.live):
            if column.rows_with(start, word) & self.rows[word]:
                column.supports[start] = word
                return True
        return False

    def explain(self) -> None:
        """For each row of the value, one reason why it is impossible."""
        own, masks, needed, left = self.columns[max(self.detail, 0)], self.masks, self.needed, len(self.rows)
        for word in range(left):
            needed[word] = word
            masks[word] = ALL if self.detail == NONE else own.rows_with(own.start_of(self.asked.value), word)
        masks[left - 1] &= self.last_rows
        for number, column in enumerate(self.columns):
            for place in range(left - 1, -1, -1):
                if not masks[place]:
                    left -= 1
                    needed[place], masks[place] = needed[left], masks[left]
            if left and number != self.detail:
                self._explain_column(column, left)

    def _explain_column(self, column: Column, left: int) -> None:
        """Only the values that those rows have are looked at, which in a wide domain are few."""
        variable, before = column.variable, self.reason_size
        masks, needed, unseen = self.masks.first(left), self.needed.first(left), self.unseen.first(left)
        for place, word in enumerate(needed):
            unseen[place] = masks[place] & ~column.rows_with(0, word)
        for first in range(left):
            while unseen[first]:
                value = column.values[64 * needed[first] + lowest(unseen[first])]
                start, was_gone = column.start_of(value), not variable.contains(value)
                self.charge(8 + 2 * (left - first))
                for place in range(first, left):
                    rows = unseen[place] & column.rows_with(start, needed[place])
                    unseen[place] ^= rows
                    masks[place] ^= rows * was_gone
                if was_gone and variable.root.contains(value):
                    self.because(variable != value)
                    if self.reason_size - before > FEW_REASONS and variable.is_fixed:
                        self.shorten_reason(before)
                        variable.because_of_value()
                        for place, word in enumerate(needed):
                            masks[place] &= column.rows_with(column.start_of(variable.value), word)
                        return

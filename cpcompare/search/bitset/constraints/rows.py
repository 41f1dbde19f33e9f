"""A table of allowed rows that is too sparse for a lookup.

Each value has a bitset of the rows that hold it, `words` long. A part's bitsets begin at `data + coefficient`.
The variables with one value left pick the rows to look at, and each of those is then tested against the other domains.
The rows' cells, as positions or NONE for a wildcard, are at `low`. All the domains together take `high` words.
"""

from itertools import accumulate

import numpy as np

from cpcompare.model.constraints import ANY, Table
from cpcompare.search.bitset.domains import domain, ends, keep
from cpcompare.search.bitset.layout import Layout, part_of
from cpcompare.search.bitset.state import NONE, Constraint, Kind, State
from cpcompare.search.bitset.tables import packed
from cpcompare.search.native.bits import ALL, bit, lowest, without_lowest
from cpcompare.search.native.jit import inline, kernel
from cpcompare.transform.forms import listing

MOST_BITS = 2**28


def add_rows(layout: Layout, group: int, table: Table) -> bool:
    """Returns False if the bitsets would be too large."""
    columns = table.operands
    sizes = [len(column.domain) for column in columns]
    if len(table.scope) < len(columns) or sum(sizes) * len(table.rows) > MOST_BITS:
        return False

    def laid_out() -> tuple[int, int, int]:
        places = [{ANY: NONE} | {value: at for at, value in enumerate(column.domain)} for column in columns]
        rows = [list(map(dict.__getitem__, places, row)) for row in listing(table).rows]
        cells = np.array(rows, np.int64).reshape(-1, len(columns))
        holders = [(cells[:, at] == np.arange(size)[:, None]) | (cells[:, at] == NONE) for at, size in enumerate(sizes)]
        every_row = np.ones((1, len(cells)), np.bool_)
        bitsets = packed(np.concatenate([every_row, *holders]))
        return layout.store(cells.tobytes()), layout.store(bitsets), -(-len(cells) // 64) or 1

    scope = [column.index for column in columns]
    cells, bitsets, words = layout.once(layout.likeness(table, scope), laid_out)
    marks = list(accumulate((size // 64 + 1 for size in sizes), initial=0))
    firsts = accumulate(sizes, initial=1)
    parts = [part_of(index, first * words, mark) for index, first, mark in zip(scope, firsts, marks, strict=False)]
    layout.add(Kind.ROWS, group, sorted(scope), parts, bitsets, cells, marks[-1], words)
    layout.reserve(marks[-1] + 2 * len(columns))
    return True


@inline
def _try_row(s: State, constraint: Constraint, row: int, undecided: int, stop: int) -> bool:
    """If the domains of the parts `scratch[undecided:stop]` allow the row, note its values."""
    cells = constraint.low + row * (constraint.stop - constraint.start) - constraint.start
    for index in range(undecided, stop):
        cell = s.numbers[cells + s.scratch[index]]
        if cell != NONE and not domain(s, s.parts[s.scratch[index]].variable, cell >> 6) & bit(cell):
            return False
    for index in range(undecided, stop):
        part, cell = s.parts[s.scratch[index]], s.numbers[cells + s.scratch[index]]
        if cell != NONE:
            s.scratch[part.data + (cell >> 6)] |= bit(cell)
        for word in range(s.variables[part.variable].words if cell == NONE else 0):
            s.scratch[part.data + word] = ALL
    return True


@kernel
def filter_rows(s: State, constraint: Constraint) -> bool:
    for word in range(constraint.high):
        s.scratch[word] = 0
    # After the notes come the bitsets of the decided variables and, apart from them, the undecided parts.
    decided = last_decided = constraint.high
    undecided = last_undecided = decided + constraint.stop - constraint.start
    for part in range(constraint.start, constraint.stop):
        first, last = ends(s, s.parts[part].variable)
        if first == last:
            s.scratch[last_decided] = constraint.data + s.parts[part].coefficient + first * constraint.words
            last_decided += 1
        else:
            s.scratch[last_undecided] = part
            last_undecided += 1

    can_hold = False
    for word in range(constraint.words):
        rows = s.numbers[constraint.data + word]
        for index in range(decided, last_decided):
            rows &= s.numbers[s.scratch[index] + word]
        while rows:
            can_hold |= _try_row(s, constraint, 64 * word + lowest(rows), undecided, last_undecided)
            rows = without_lowest(rows)
    for index in range(undecided, last_undecided if can_hold else 0):
        listed = s.parts[s.scratch[index]]
        for word in range(s.variables[listed.variable].words):
            keep(s, listed.variable, word, s.scratch[listed.data + word])
    return can_hold

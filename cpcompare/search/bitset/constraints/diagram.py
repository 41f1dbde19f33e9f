"""`regular`, and tables that suit neither a lookup nor `rows`, as a layered graph whose paths are the allowed rows.

A node in `numbers` is its number, its count of edges, and for each edge the word of the domain, the values in that
word, and the offset of the node that it leads to. Offsets count from `data`, the root is at `low`, and all the
domains together take `words` words.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cache
from typing import Any, TypeAlias

from cpcompare.model.constraints import ANY, Regular
from cpcompare.model.expressions import Variable
from cpcompare.search.bitset.domains import domain, keep
from cpcompare.search.bitset.layout import Layout, part_of
from cpcompare.search.bitset.state import NONE, Constraint, Kind, State
from cpcompare.search.native.bits import signed
from cpcompare.search.native.jit import inline, kernel
from cpcompare.transform.forms import Listing

Edges: TypeAlias = list[tuple[int, int, Hashable]]  # a word of the domain, values in it, and where they lead


def add_regular(layout: Layout, group: int, regular: Regular) -> None:
    automaton = regular.automaton
    known: dict[int, Callable[[int], Edges]] = {}  # by domain

    def edges_for(column: Variable) -> Callable[[int], Edges]:
        if (domain := id(column.domain)) not in known:
            bits = _bits(layout, column)
            known[domain] = cache(lambda state: _edges(bits, automaton.moves[state].items()))
        return known[domain]

    _add(layout, group, regular.operands, 0, edges_for, automaton.accepting.__contains__)


def add_listing(layout: Layout, group: int, table: Listing) -> None:
    """A node is the set of the rows' remaining cells. Forbidden rows must have no wildcards."""

    def moves(rows: frozenset[tuple[Any, ...]], variable: Variable) -> Iterable[tuple[Any, Hashable]]:
        rest = defaultdict(list)
        for row in rows:
            rest[row[0]].append(row[1:])
        if not table.allowed:
            return [(value, frozenset(rest[value])) for value in variable.domain] if rows else [(ANY, rows)]
        return [(cell, frozenset(tails)) for cell, tails in rest.items()]

    def edges_for(column: Variable) -> Callable[[Any], Edges]:
        bits = _bits(layout, column)
        return lambda rows: _edges(bits, moves(rows, column))

    _add(layout, group, table.variables, frozenset(table.rows), edges_for, lambda rows: bool(rows) == table.allowed)


def _add(
    layout: Layout,
    group: int,
    columns: Sequence[Variable],
    root: Hashable,
    edges_for: Callable[[Variable], Callable[[Any], Edges]],
    accepts: Callable[[Any], bool],
) -> None:
    layers: list[dict[Hashable, Edges]] = []
    states: Collection[Hashable] = [root]
    for column in columns:
        layers.append(layer := dict(zip(states, map(edges_for(column), states), strict=True)))
        states = {to: None for edges in layer.values() for _, _, to in edges}

    numbers: list[int] = []
    offsets = {state: 0 for state in states if accepts(state)}
    node_count = 0
    for layer in reversed(layers):
        below, offsets = offsets, {}
        for state, edges in layer.items():
            node = [node_count, 0]
            for word, values, to in edges:
                if to in below:
                    node += word, values, below[to]
            if len(node) > 2 or layer is layers[0]:
                offsets[state], node[1] = len(numbers), len(node) // 3
                numbers += node
                node_count += 1

    scope, parts, words = [column.index for column in columns], [], 0
    for index in scope:
        parts.append(part_of(index, 0, words))
        words += layout.sizes[index] // 64 + 1
    layout.add(Kind.DIAGRAM, group, sorted(scope), parts, layout.store(numbers), offsets[root], 0, words)
    layout.reserve(words)
    layout.diagram_nodes = max(layout.diagram_nodes, node_count)


def _bits(layout: Layout, column: Variable) -> dict[Any, int]:
    """Of each value, and of a wildcard."""
    domain = column.domain
    return layout.once(id(domain), lambda: {ANY: 2 ** len(domain) - 1} | {v: 1 << at for at, v in enumerate(domain)})


def _edges(bits: dict[Any, int], moves: Iterable[tuple[Any, Hashable]]) -> Edges:
    leading: dict[Hashable, int] = defaultdict(int)
    for value, to in moves:
        leading[to] |= bits.get(value, 0)
    edges = []
    for to, values in leading.items():
        while values:
            word = (values.bit_length() - 1) >> 6
            edges.append((word, signed(values >> 64 * word), to))
            values &= (1 << 64 * word) - 1
    return edges


@kernel
def _has_path(s: State, constraint: Constraint, column: int, offset: int) -> bool:
    """Whether the current domains hold a path from this node to the end. Notes the values on all such paths."""
    node = constraint.data + offset
    if abs(s.visits[s.numbers[node]]) == s.visit:
        return s.visits[s.numbers[node]] > 0
    part, has_path = s.parts[column], False
    for edge in range(node + 2, node + 2 + 3 * s.numbers[node + 1], 3):
        values = s.numbers[edge + 1] & domain(s, part.variable, s.numbers[edge])
        if values and (column + 1 == constraint.stop or _has_path(s, constraint, column + 1, s.numbers[edge + 2])):
            s.scratch[part.data + s.numbers[edge]] |= values
            has_path = True
    s.visits[s.numbers[node]] = s.visit if has_path else -s.visit
    return has_path


@kernel
def filter_diagram(s: State, constraint: Constraint) -> bool:
    s.visit += 1
    for word in range(constraint.words):
        s.scratch[word] = 0
    if not _has_path(s, constraint, constraint.start, constraint.low):
        return False
    for column in range(constraint.start, constraint.stop):
        part = s.parts[column]
        for word in range(s.variables[part.variable].words):
            keep(s, part.variable, word, s.scratch[part.data + word])
    return True


@inline
def node_after_prefix(s: State, constraint: Constraint) -> tuple[int, int]:
    """How far the assigned variables lead from the root by one path alone: the next column, and the node's offset."""
    column, offset = constraint.start, constraint.low
    while s.variables[s.parts[column].variable].position != NONE:
        node, matches, below = constraint.data + offset, 0, 0
        for edge in range(node + 2, node + 2 + 3 * s.numbers[node + 1], 3):
            if s.numbers[edge + 1] & domain(s, s.parts[column].variable, s.numbers[edge]):
                matches, below = matches + 1, s.numbers[edge + 2]
        if matches != 1:
            break
        column, offset = column + 1, below
    return column, offset

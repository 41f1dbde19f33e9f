"""Any constraint on a few small domains, as its truth table.

`data` holds the last variable's allowed values for each combination of the others, which their coefficients number.
"""

from collections.abc import Sequence

from cpcompare.search.bitset.domains import domain, keep
from cpcompare.search.bitset.layout import Layout, part_of
from cpcompare.search.bitset.state import Constraint, Kind, Prune, State
from cpcompare.search.native.bits import bit, count, lowest, without_lowest
from cpcompare.search.native.jit import kernel

FORWARD_EFFORT = 64  # `forward` waits until the others have at most this many combinations left


def add_lookup(layout: Layout, group: int, scope: Sequence[int], data: int) -> None:
    parts, stride = [part_of(scope[-1], 1)], 1
    for index in scope[-2::-1]:
        parts.insert(0, part_of(index, stride))
        stride *= layout.sizes[index]
    layout.add(Kind.LOOKUP, group, scope, parts, data)


@kernel
def _supported(s: State, constraint: Constraint, column: int, entry: int) -> int:
    """The last variable's values that some combination from this column on allows. Notes the values that take part."""
    part = s.parts[constraint.start + column]
    last = constraint.stop - constraint.start - 1
    untried, last_values = domain(s, part.variable, 0), domain(s, s.parts[constraint.stop - 1].variable, 0)
    supported = taking_part = 0
    while untried:
        below = entry + part.coefficient * lowest(untried)
        allowed = s.numbers[below] & last_values if column + 1 == last else _supported(s, constraint, column + 1, below)
        supported |= allowed
        taking_part |= bit(lowest(untried)) if allowed else 0
        untried = without_lowest(untried)
    s.scratch[column] |= taking_part
    return supported


@kernel
def filter_lookup(s: State, constraint: Constraint) -> bool:
    last = constraint.stop - constraint.start - 1
    combinations, entry, first_open = 1, constraint.data, last
    for column in range(last):
        part = s.parts[constraint.start + column]
        values = domain(s, part.variable, 0)
        combinations *= count(values)
        if combinations == 1:
            entry += part.coefficient * lowest(values)
        else:
            first_open, s.scratch[column] = min(first_open, column), 0
    if combinations > FORWARD_EFFORT and s.prune != Prune.ARC:
        return True

    if first_open == last:
        s.scratch[last] = s.numbers[entry] & domain(s, s.parts[constraint.stop - 1].variable, 0)
    else:
        s.scratch[last] = _supported(s, constraint, first_open, entry)
    if not s.scratch[last]:
        return False
    for column in range(first_open, last + 1):
        keep(s, s.parts[constraint.start + column].variable, 0, s.scratch[column])
    return True

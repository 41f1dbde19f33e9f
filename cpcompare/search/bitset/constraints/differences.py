"""all_different over terms such as `x - y`, `x + y + 1` and `abs(x - y)`, which move by one with each variable.

The values that finished terms have taken are a bitset in memory, from the word `data`. A free variable's values that
would repeat one are then simply a window of that bitset. Each value is marked a second time, mirrored, so that
every window reads upwards. Several all_different on the same variables share one constraint, and one pass.

A part's `data` and `coefficient` are the start and the stop of its variable's `sides`.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import Absolute, Expression, Variable
from cpcompare.search.bitset.domains import can_write, is_empty, keep, write
from cpcompare.search.bitset.layout import Fields, Layout, part_of
from cpcompare.search.bitset.state import NONE, Constraint, Kind, Part, Prune, State
from cpcompare.search.native.bits import bit, down, up
from cpcompare.search.native.jit import inline, kernel
from cpcompare.transform.basic import is_interval
from cpcompare.transform.forms import linear

WIDEST_RANGE = 2**20


class Unit(NamedTuple):
    """A term as `first_slope * first + second_slope * second + constant`, over positions."""

    first: int
    first_slope: int
    second: int
    second_slope: int
    constant: int


class Differences(NamedTuple):
    units: list[Unit]
    low: int
    high: int
    are_distances: bool


def as_differences(terms: Sequence[Expression], variables: Sequence[Variable]) -> Differences | None:
    are_distances = all(isinstance(term, Absolute) or bounds(term)[0] >= 0 for term in terms)
    units, extremes = [], list[int]()
    for term in terms:
        signed = term.operands[0] if are_distances and isinstance(term, Absolute) else term
        form = linear(signed)
        if not (0 < len(form.terms) == len(term.scope) <= 2 and form.is_over_variables):
            return None
        sides, constant = [], form.constant
        for coefficient, each in zip(form.coefficients, form.terms, strict=True):
            domain = variables[each.scope[0]].domain
            if abs(coefficient) != 1 or not domain or not is_interval(domain):
                return None
            sides.append((each.scope[0], coefficient))
            constant += coefficient * domain[0]
        first, second, *_ = [*sides, (len(variables), 0)]  # the variable after the last always has position 0
        units.append(Unit(*first, *second, constant))
        extremes += bounds(signed)
    low, high = min(extremes), max(extremes)
    if are_distances:
        low, high = min(low, -high), max(high, -low)
    return Differences(units, low, high, are_distances) if high - low <= WIDEST_RANGE else None


def add_differences(layout: Layout, group: int, bundle: Sequence[Differences]) -> None:
    sides: dict[int, list[Fields]] = defaultdict(list)
    # The bitset begins with blanks, where a term with two free variables reads its window.
    free_bit = max(each.high - each.low for each in bundle) + 1
    for units, low, high, are_distances in bundle:
        zero = free_bit - low
        free_bit += (high - low + 1) * (1 if are_distances else 2)  # distances mirror onto themselves
        mirror = zero + low + free_bit - 1
        for first, first_slope, second, second_slope, constant in units:
            for own, coefficient, partner, partner_coefficient in (
                (first, first_slope, second, second_slope),
                (second, second_slope, first, first_slope),
            ):
                if coefficient:
                    start = zero + constant if coefficient > 0 else mirror - zero - constant
                    sides[own].append((partner, coefficient * partner_coefficient, start, mirror))
    parts = []
    for variable, own_sides in sides.items():
        parts.append(part_of(variable, len(layout.sides) + len(own_sides), len(layout.sides)))
        layout.sides += own_sides
    layout.add(Kind.DIFFERENCES, group, list(sides), parts, layout.allot(free_bit // 64 + 3))


@inline
def _mark(s: State, bitset: int, value: int) -> None:
    write(s, bitset + (value >> 6), s.memory[bitset + (value >> 6)] | bit(value))


@inline
def _take_values(s: State, bitset: int, part: Part) -> bool:
    """Mark the terms that this variable has just finished. Returns False if one repeats a value."""
    if not can_write(s, 2 * (part.coefficient - part.data)):
        return False
    for index in range(part.data, part.coefficient):
        side = s.sides[index]
        partner = s.variables[side.partner].position
        if partner != NONE:
            value = side.start + side.coefficient * partner + s.variables[part.variable].position
            if s.memory[bitset + (value >> 6)] & bit(value):
                return False
            _mark(s, bitset, value)
            _mark(s, bitset, side.mirror - value)
    return True


@inline
def _repeating(s: State, bitset: int, part: Part) -> int:
    repeating = 0
    for index in range(part.data, part.coefficient):
        side = s.sides[index]
        partner = s.variables[side.partner].position
        start = (side.start + side.coefficient * partner) & ~(partner >> 63)
        word = bitset + (start >> 6)
        repeating |= down(s.memory[word], start) | up(up(s.memory[word + 1], 1), ~start)
    return repeating


@kernel
def filter_differences(s: State, constraint: Constraint) -> bool:
    """To be called once for each assignment of one of its variables."""
    for index in range(constraint.start, constraint.stop):
        if s.parts[index].variable == s.assigned and not _take_values(s, constraint.data, s.parts[index]):
            return False
    for index in range(constraint.start, constraint.stop if s.prune != Prune.CHECK else 0):
        part = s.parts[index]
        if s.variables[part.variable].position == NONE:
            keep(s, part.variable, 0, ~_repeating(s, constraint.data, part))
            for word in range(1, s.variables[part.variable].words):
                keep(s, part.variable, word, ~_repeating(s, constraint.data + word, part))
            if is_empty(s, part.variable):
                return False
    return True

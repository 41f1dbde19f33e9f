"""A total of one part for each variable, which must lie from `low` to `high`. It filters by bounds, in one pass.

Parts need not be linear, so this also serves counts such as `sum(x == 3 for x in xs)`, and clauses.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cpcompare.model.basic import is_interval
from cpcompare.model.expressions import And, Comparison, Expression, Not, Or, Relation, Sum, Variable
from cpcompare.model.forms import Linear, linear
from cpcompare.search.bitset.domains import domain, ends, is_empty, keep
from cpcompare.search.bitset.layout import Fields, Layout
from cpcompare.search.bitset.native.bits import bit, down, lowest, mirrored, quotient, span, up, without_lowest
from cpcompare.search.bitset.native.jit import inline, kernel
from cpcompare.search.bitset.state import Constraint, Kind, Part, State

FAR = 2**62 - 1  # beyond every total
RANGES = {
    Relation.EQ: (0, 0),
    Relation.LE: (-FAR, 0),
    Relation.LT: (-FAR, -1),
    Relation.GE: (0, FAR),
    Relation.GT: (1, FAR),
}


class Total(NamedTuple):
    form: Linear
    low: int
    high: int


def as_total(condition: Expression) -> Total | None:
    match condition:
        case Comparison(relation, sides) if relation in RANGES:
            form = linear(*sides)
        case Or(parts):
            relation, form = Relation.GT, Linear([1] * len(parts), list(parts), 0)
        case Not((And(parts),)):
            relation, form = Relation.LT, Linear([1] * len(parts), list(parts), -len(parts))
        case _:
            return None
    return Total(form, *RANGES[relation]) if condition.scope and is_separable(form) else None


def add_sum(layout: Layout, group: int, total: Total, scope: Sequence[int], variables: Sequence[Variable]) -> None:
    parts, constant = parts_of(layout, total.form, scope, variables)
    layout.add(Kind.SUM, group, parts, 0, total.low - constant, total.high - constant)
    layout.reserve(2 * len(parts))


def is_separable(form: Linear) -> bool:
    return all(len(term.scope) == 1 for term in form.terms)


def parts_of(
    layout: Layout, form: Linear, scope: Sequence[int], variables: Sequence[Variable]
) -> tuple[list[Fields], int]:
    """A part for each variable of the scope, and the constant that is left over."""
    by_variable = defaultdict(list)
    for coefficient, term in zip(form.coefficients, form.terms, strict=True):
        by_variable[term.scope[0]].append((coefficient, term))
    parts, constant = list[Fields](), form.constant
    for index in scope:
        variable = variables[index]
        match by_variable[index]:
            case [(coefficient, Variable())] if variable.domain and is_interval(variable.domain):
                parts.append((index, coefficient, 0))
                constant += coefficient * variable.domain[0]
            case [(1, term)]:
                parts.append((index, 0, layout.store(layout.tabulator.values(term, variable))))
            case terms:
                share = Sum(*(coefficient * term for coefficient, term in terms))
                parts.append((index, 0, layout.store(layout.tabulator.values(share, variable))))
    return parts, constant


@inline
def share_at(s: State, part: Part, position: int) -> int:
    return part.slope * position if part.slope else s.numbers[part.table + position]


@inline
def _least_and_most(s: State, part: Part) -> tuple[int, int]:
    if part.slope:
        first, last = ends(s, part.variable)
        return min(part.slope * first, part.slope * last), max(part.slope * first, part.slope * last)
    least, most = FAR, -FAR
    for word in range(s.variables[part.variable].words):
        untried = domain(s, part.variable, word)
        while untried:
            share = s.numbers[part.table + 64 * word + lowest(untried)]
            least, most, untried = min(least, share), max(most, share), without_lowest(untried)
    return least, most


@inline
def _keep_shares(s: State, part: Part, least: int, most: int) -> None:
    for word in range(s.variables[part.variable].words):
        if part.slope:
            steepness = abs(part.slope)
            nearest, farthest = (least, most) if part.slope > 0 else (-most, -least)
            first, last = quotient(nearest + steepness - 1, steepness), quotient(farthest, steepness)
            allowed = span(first - 64 * word, last - 64 * word)
        else:
            allowed, untried = 0, domain(s, part.variable, word)
            while untried:
                if least <= s.numbers[part.table + 64 * word + lowest(untried)] <= most:
                    allowed |= bit(lowest(untried))
                untried = without_lowest(untried)
        keep(s, part.variable, word, allowed)


@inline
def _is_plain(s: State, part: Part) -> bool:
    return abs(part.slope) == 1 and s.variables[part.variable].words == 1


@inline
def _partners(values: int, slope: int, own_slope: int, total: int) -> int:
    """The positions p for which `own_slope * p + slope * q == total`, for some q of the values."""
    shift = own_slope * total
    if slope == own_slope:
        values, shift = mirrored(values), shift - 63
    return up(values, shift) if shift >= 0 else down(values, -shift)


@inline
def _pair_off(s: State, one: Part, other: Part, total: int) -> bool:
    """With two variables left to make an exact total, each value of one needs its partner in the other."""
    keep(s, one.variable, 0, _partners(domain(s, other.variable, 0), other.slope, one.slope, total))
    keep(s, other.variable, 0, _partners(domain(s, one.variable, 0), one.slope, other.slope, total))
    return domain(s, one.variable, 0) != 0


@kernel
def filter_sum(s: State, constraint: Constraint) -> bool:
    headroom, legroom = constraint.high, -constraint.low  # how far the total may rise from its least, or fall
    widest = undecided = first = second = 0
    for index in range(constraint.stop - constraint.start):
        least, most = _least_and_most(s, s.parts[constraint.start + index])
        s.scratch[2 * index], s.scratch[2 * index + 1] = least, most
        headroom, legroom, widest = headroom - least, legroom + most, max(widest, most - least)
        if least < most:
            undecided, first, second = undecided + 1, second, index
    room = min(headroom, legroom)
    if room < 0 or widest <= room:
        return room >= 0
    one, other = s.parts[constraint.start + first], s.parts[constraint.start + second]
    if undecided == 2 and constraint.low == constraint.high and _is_plain(s, one) and _is_plain(s, other):
        return _pair_off(s, one, other, headroom + s.scratch[2 * first] + s.scratch[2 * second])
    for index in range(constraint.stop - constraint.start):
        part, least, most = s.parts[constraint.start + index], s.scratch[2 * index], s.scratch[2 * index + 1]
        if most - least > room:
            _keep_shares(s, part, max(least, most - legroom), min(most, least + headroom))
            if is_empty(s, part.variable):
                return False
    return True

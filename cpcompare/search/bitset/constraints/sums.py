"""A total of parts, which must lie from `low` to `high`. It filters by bounds, in one pass.

A part is any expression of one variable, or of two, so this also serves counts such as `sum(x == 3 for x in xs)`,
clauses and scalar products. Memory holds, from the word `data`, the total of the parts that can no longer change,
and then `words` words with a bit for each of those.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from cpcompare.model.bounds import magnitude
from cpcompare.model.expressions import (
    Comparison,
    Condition,
    Constant,
    Expression,
    Product,
    Relation,
    Sum,
    Variable,
)
from cpcompare.search.bitset import tables
from cpcompare.search.bitset.domains import can_write, domain, ends, is_empty, keep, size, write
from cpcompare.search.bitset.layout import BITS, Fields, Layout
from cpcompare.search.bitset.state import MONOTONE, NONE, Constraint, Kind, Part, State
from cpcompare.search.native.bits import ALL, bit, down, lowest, mirrored, quotient, span, up, without_lowest
from cpcompare.search.native.jit import inline, kernel
from cpcompare.transform.basic import is_interval
from cpcompare.transform.forms import Linear, linear_constraint

FAR = 2**62 - 1  # beyond every total
AT_MOST, AT_LEAST = Relation.LE, Relation.GE

ShareFields: TypeAlias = tuple[int, ...]
"""The fields of a part, but for its variable."""
Weighted: TypeAlias = list[tuple[int, Any]]


class Total(NamedTuple):
    form: Linear
    low: int
    high: int

    def fits(self, layout: Layout) -> bool:
        """Whether its terms can be parts."""
        for term in self.form.terms:
            if len(scope := term.scope) != 1 and (len(scope) != 2 or max(map(layout.sizes.__getitem__, scope)) > 64):
                return False
        return True

    @property
    def is_small(self) -> bool:
        """No partial total can reach 2^BITS. Conditions are tabulated exactly, so the numbers in them do not count."""
        largest = abs(self.form.constant)
        for coefficient, term in zip(self.form.coefficients, self.form.terms, strict=True):
            largest += abs(coefficient) * (1 if isinstance(term, Condition) else magnitude(term))
        return not largest >> BITS


def as_total(condition: Expression) -> Total | None:
    if not (condition.scope and (found := linear_constraint(condition))):
        return None
    form, relation = found
    return Total(form, -FAR if relation is AT_MOST else 0, FAR if relation is AT_LEAST else 0)


def add_sum(layout: Layout, group: int, total: Total, scope: Sequence[int]) -> None:
    parts, constant = parts_of(layout, total.form, scope)
    add_parts(layout, group, scope, parts, total.low - constant, total.high - constant)


def add_parts(layout: Layout, group: int, scope: Sequence[int], parts: list[Fields], low: int, high: int) -> None:
    words = -(-len(parts) // 64)
    kind = Kind.SUM if len(parts) == len(scope) else Kind.PAIRED_SUM
    layout.add(kind, group, scope, parts, layout.allot(1 + words), low, high, words)
    layout.reserve(3 * len(parts))


def parts_of(layout: Layout, form: Linear, scope: Sequence[int]) -> tuple[list[Fields], int]:
    """A part for each variable of the scope, then for each pair that has terms; and the constant that is left over."""
    by_scope: dict[tuple[int, ...], Weighted] = {(index,): [] for index in scope}
    for weighted in zip(form.coefficients, form.terms, strict=True):
        by_scope.setdefault(weighted[1].scope, []).append(weighted)
    parts: list[Fields] = []
    constant = form.constant
    share: ShareFields = ()
    tested = None  # a long count tests one variable after another in the same way
    for own, terms in by_scope.items():
        domain = layout.variables[own[0]].domain
        coefficient, term = terms[0] if len(terms) == 1 else (0, None)
        if type(term) is Variable and domain and is_interval(domain):
            parts.append((own[0], coefficient, 0, NONE, NONE))
            constant += coefficient * domain[0]
        elif type(term) is Comparison and term.size == 3 and type(term.operands[1]) is Constant:
            if (test := (coefficient, domain, term.relation, term.operands[1].value)) != tested:
                tested, share = test, _tabulated_share(layout, terms, own)
            parts.append(own + share)
        elif len(own) == 2:
            _, data, _, shape = _tabulated_share(layout, terms, own)
            parts.append((own[0], 0, data, own[1], shape))
        elif terms:
            parts.append(own + _tabulated_share(layout, terms, own))
        else:
            parts.append(own + cancelled_share(layout, len(domain)))
    return parts, constant


def cancelled_share(layout: Layout, length: int) -> ShareFields:
    """Of a variable that has no term, and whose values may be too large to tabulate."""
    return layout.once(length, lambda: (0, layout.store(bytes(8 * length)), NONE, MONOTONE))


def is_cancelled(layout: Layout, part: Fields) -> bool:
    return part[4] == MONOTONE and part[1:] == cancelled_share(layout, layout.sizes[part[0]])


def _tabulated_share(layout: Layout, terms: Weighted, scope: Sequence[int]) -> ShareFields:
    scaled = [term if coefficient == 1 else Product(Constant(coefficient), term) for coefficient, term in terms]
    total, width = Sum(*scaled) if scaled[1:] else scaled[0], layout.sizes[scope[1]] if scope[1:] else 0
    return layout.once(
        layout.likeness(total, scope), lambda: stored_share(layout, tables.values(layout, total, scope), width)
    )


def stored_share(layout: Layout, amounts: list[int], partner_size: int = 0) -> ShareFields:
    shape = NONE
    if len(amounts) > 1:
        usual = amounts[0] if amounts[0] == amounts[1] else amounts[-1]
        if amounts.count(usual) == len(amounts) - 1:
            odd = amounts.index(min(amounts) + max(amounts) - usual)
            shape = 64 * (odd // partner_size) + odd % partner_size if partner_size else odd
        elif not partner_size and sorted(amounts) in (amounts, amounts[::-1]):
            shape = MONOTONE
    return 0, layout.store(amounts), NONE, shape


@inline
def share_at(s: State, part: Part, position: int) -> int:
    return part.coefficient * position if part.coefficient else s.numbers[part.data + position]


@inline
def _odd_and_usual(s: State, part: Part) -> tuple[int, int]:
    """The least and the most of a part in which one share differs from all the rest."""
    if part.partner == NONE:
        values, place = domain(s, part.variable, part.shape >> 6), part.shape
        odds, others = values & bit(place), values & ~bit(place)
        if s.variables[part.variable].words > 1 and not others:
            others = size(s, part.variable) - (odds != 0)
    else:
        values, partners, own = domain(s, part.variable, 0), domain(s, part.partner, 0), part.shape >> 6
        odds = down(values, own) & down(partners, part.shape) & 1
        others = values & ~bit(own) | partners & ~bit(part.shape)
        place = own * s.variables[part.partner].size + (part.shape & 63)
    odd, usual = s.numbers[part.data + place], s.numbers[part.data + (place == 0)]
    one, other = odd if odds else usual, usual if others else odd
    return min(one, other), max(one, other)


@inline
def _least_and_most(s: State, part: Part) -> tuple[int, int]:
    if part.coefficient or part.shape == MONOTONE:
        first, last = ends(s, part.variable)
        first, last = share_at(s, part, first), share_at(s, part, last)
        return min(first, last), max(first, last)
    if part.shape != NONE:
        return _odd_and_usual(s, part)
    least, most = FAR, -FAR
    if part.partner != NONE:
        untried = domain(s, part.variable, 0)
        while untried:
            row, partners = part.data + lowest(untried) * s.variables[part.partner].size, domain(s, part.partner, 0)
            while partners:
                share = s.numbers[row + lowest(partners)]
                least, most, partners = min(least, share), max(most, share), without_lowest(partners)
            untried = without_lowest(untried)
        return least, most
    for word in range(s.variables[part.variable].words):
        untried = domain(s, part.variable, word)
        while untried:
            share = s.numbers[part.data + 64 * word + lowest(untried)]
            least, most, untried = min(least, share), max(most, share), without_lowest(untried)
    return least, most


@inline
def _keep_pairs(s: State, part: Part, least: int, most: int) -> None:
    own, partnered, untried = 0, 0, domain(s, part.variable, 0)
    while untried:
        row, partners = part.data + lowest(untried) * s.variables[part.partner].size, domain(s, part.partner, 0)
        while partners:
            if least <= s.numbers[row + lowest(partners)] <= most:
                own, partnered = own | bit(lowest(untried)), partnered | bit(lowest(partners))
            partners = without_lowest(partners)
        untried = without_lowest(untried)
    keep(s, part.variable, 0, own)
    keep(s, part.partner, 0, partnered)


@inline
def _keep_shares(s: State, part: Part, least: int, most: int) -> None:
    for word in range(s.variables[part.variable].words):
        if part.coefficient:
            step = abs(part.coefficient)
            nearest, farthest = (least, most) if part.coefficient > 0 else (-most, -least)
            first, last = quotient(nearest + step - 1, step), quotient(farthest, step)
            allowed = span(first - 64 * word, last - 64 * word)
        elif part.shape >= 0:
            odd = bit(part.shape) if word == part.shape >> 6 else 0
            allowed = odd if least <= s.numbers[part.data + part.shape] <= most else 0
            allowed |= ~odd if least <= s.numbers[part.data + (part.shape == 0)] <= most else 0
        else:
            allowed, untried = 0, domain(s, part.variable, word)
            while untried:
                if least <= s.numbers[part.data + 64 * word + lowest(untried)] <= most:
                    allowed |= bit(lowest(untried))
                untried = without_lowest(untried)
        keep(s, part.variable, word, allowed)


@inline
def _is_plain(s: State, part: Part) -> bool:
    return abs(part.coefficient) == 1 and s.variables[part.variable].words == 1


@inline
def _partners(values: int, coefficient: int, own_coefficient: int, total: int) -> int:
    """The positions p for which `own_coefficient * p + coefficient * q == total`, for some q of the values."""
    shift = own_coefficient * total
    if coefficient == own_coefficient:
        values, shift = mirrored(values), shift - 63
    return up(values, shift) if shift >= 0 else down(values, -shift)


@inline
def _pair_off(s: State, one: Part, other: Part, total: int) -> bool:
    """With two variables left to make an exact total, each value of one needs its partner in the other."""
    keep(s, one.variable, 0, _partners(domain(s, other.variable, 0), other.coefficient, one.coefficient, total))
    keep(s, other.variable, 0, _partners(domain(s, one.variable, 0), one.coefficient, other.coefficient, total))
    return domain(s, one.variable, 0) != 0


@inline
def _settle(s: State, constraint: Constraint) -> int:
    """Add the parts that can no longer change to the stored total. Lists the others with their bounds, in threes."""
    total, listed = s.memory[constraint.data], 0
    for word in range(constraint.words):
        first, settled = constraint.start + 64 * word, s.memory[constraint.data + 1 + word]
        untried = ~settled & down(ALL, 64 - min(constraint.stop - first, 64))
        while untried:
            least, most = _least_and_most(s, s.parts[first + lowest(untried)])
            s.scratch[listed], s.scratch[listed + 1], s.scratch[listed + 2] = first + lowest(untried), least, most
            if least == most:
                total, settled = total + least, settled | (untried ^ without_lowest(untried))
            else:
                listed += 3
            untried = without_lowest(untried)
        if settled != s.memory[constraint.data + 1 + word]:
            write(s, constraint.data + 1 + word, settled)
    if total != s.memory[constraint.data]:
        write(s, constraint.data, total)
    return listed


@kernel
def filter_sum(s: State, constraint: Constraint) -> bool:
    if not can_write(s, 1 + constraint.words):
        return False
    listed, total = _settle(s, constraint), s.memory[constraint.data]
    headroom, legroom = constraint.high - total, total - constraint.low  # how far it may rise from its least, or fall
    widest = 0
    for at in range(0, listed, 3):
        least, most = s.scratch[at + 1], s.scratch[at + 2]
        headroom, legroom, widest = headroom - least, legroom + most, max(widest, most - least)
    room = min(headroom, legroom)
    if room < 0:
        return False
    if listed == 6 and constraint.low == constraint.high:
        one, other = s.parts[s.scratch[0]], s.parts[s.scratch[3]]
        if _is_plain(s, one) and _is_plain(s, other):
            return _pair_off(s, one, other, constraint.high - total)
    for at in range(0, listed if widest > room else 0, 3):
        part, least, most = s.parts[s.scratch[at]], s.scratch[at + 1], s.scratch[at + 2]
        if most - least > room:
            least, most = max(least, most - legroom), min(most, least + headroom)
            if part.partner == NONE:
                _keep_shares(s, part, least, most)
            else:
                _keep_pairs(s, part, least, most)
            if is_empty(s, part.variable):
                return False
    return True

"""Any other all_different with a term of several variables.

Terms whose variables all have values mark those in a bitset, and a term with one free variable then removes that
variable's values which would repeat one. The terms are `terms[data:high]`. The bitset is `words` long, and its bit 0
stands for the value `low`.
"""

from collections.abc import Sequence

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import Expression
from cpcompare.search.bitset.constraints.program import add_program, evaluate
from cpcompare.search.bitset.constraints.sums import parts_of, share_at
from cpcompare.search.bitset.domains import domain, is_empty, keep
from cpcompare.search.bitset.layout import Fields, Layout, part_of
from cpcompare.search.bitset.state import NONE, Constraint, Kind, Prune, State, Term
from cpcompare.search.native.bits import bit, lowest, without_lowest
from cpcompare.search.native.jit import inline, kernel
from cpcompare.transform.forms import linear

WIDEST_RANGE = 2**16


def add_distinct(layout: Layout, group: int, terms: Sequence[Expression]) -> bool:
    """Returns False if the terms' values range too widely for a bitset."""
    lows, highs = zip(*map(bounds, terms), strict=True)
    if max(highs) - min(lows) > WIDEST_RANGE:
        return False
    first_term, parts = len(layout.terms), list[Fields]()
    for term in terms:
        if (form := linear(term)).is_separable:
            (own, constant), program = parts_of(layout, form, term.scope), NONE
        else:
            own, constant, program = list(map(part_of, term.scope)), 0, add_program(layout, term)
        start = len(layout.parts) + len(parts)
        layout.terms.append((start, start + len(own), constant, program))
        parts += own
    words = (max(highs) - min(lows)) // 64 + 1
    scope = list({each[0]: None for each in parts})
    layout.add(Kind.DISTINCT, group, scope, parts, first_term, min(lows), len(layout.terms), words)
    layout.reserve(words + 3 * len(terms))
    return True


@inline
def _mark_of(s: State, constraint: Constraint, term: Term, total: int) -> int:
    value = total if term.program == NONE else evaluate(s, term.program)[0]
    return min(max(value - constraint.low, 0), 64 * constraint.words - 1)  # it strays only where a guard fails


@inline
def _remove_repeating(s: State, constraint: Constraint, term: Term, free: int, total: int) -> None:
    part = s.parts[free]
    place = s.variables[part.variable]
    for word in range(place.words):
        repeating, untried = 0, domain(s, part.variable, word)
        while untried:
            place.low = place.high = position = 64 * word + lowest(untried)
            mark = _mark_of(s, constraint, term, total + share_at(s, part, position) if term.program == NONE else 0)
            repeating |= bit(position) if s.scratch[mark >> 6] & bit(mark) else 0
            untried = without_lowest(untried)
        keep(s, part.variable, word, ~repeating)


@kernel
def filter_distinct(s: State, constraint: Constraint) -> bool:
    for word in range(constraint.words):
        s.scratch[word] = 0
    waiting = constraint.words  # after the bitset: each term with one free part, that part, and the rest's total
    for index in range(constraint.data, constraint.high):
        term = s.terms[index]
        total, free, free_count = term.constant, 0, 0
        for part in range(term.start, term.stop):
            place = s.variables[s.parts[part].variable]
            if place.position == NONE:
                free, free_count = part, free_count + 1
            elif term.program == NONE:
                total += share_at(s, s.parts[part], place.position)
            else:
                place.low = place.high = place.position
        if free_count == 0:
            mark = _mark_of(s, constraint, term, total)
            if s.scratch[mark >> 6] & bit(mark):
                return False
            s.scratch[mark >> 6] |= bit(mark)
        elif free_count == 1 and s.prune != Prune.CHECK:
            s.scratch[waiting], s.scratch[waiting + 1], s.scratch[waiting + 2] = index, free, total
            waiting += 3

    for at in range(constraint.words, waiting, 3):
        _remove_repeating(s, constraint, s.terms[s.scratch[at]], s.scratch[at + 1], s.scratch[at + 2])
        if is_empty(s, s.parts[s.scratch[at + 1]].variable):
            return False
    return True

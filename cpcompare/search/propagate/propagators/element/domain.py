"""`element` (Van Hentenryck and Carillon, 1988), on every value where the variables have holes."""

from collections.abc import Sequence

from cpcompare.search.propagate.interface import (
    ENDLESS,
    ON_DOMAIN,
    Inequality,
    Network,
    Priority,
    Propagator,
    Shifted,
    Variable,
    Vector,
    View,
)
from cpcompare.search.propagate.propagators.sum._equality import can_meet, explain_apart, follow, half_behind, said_of

ON_INDEX, ON_RESULT, ON_TERM = range(3)
TERM_EFFORT = 6
MOST_VALUES = 1024  # of a result whose values are filtered one by one


def post(network: Network, index: Shifted, terms: Sequence[int], result: int, by_value: bool) -> None:
    """The index lies within the terms."""
    variable, offset = index
    network.give_holes(variable, most=len(terms))
    by_value = by_value and all(network.span(each) <= MOST_VALUES for each in (result, *terms))
    for each in (result, *terms):
        network.give_holes(each, most=MOST_VALUES if by_value else 1)
    scope = [variable, result, *dict.fromkeys(terms)]
    added = network.add(Element, scope, index=variable, offset=offset, result=result, by_value=by_value, terms=terms)
    network.wake(added, scope, ON_DOMAIN)


class Element(Propagator):
    priority = Priority.LINEAR

    index: Variable
    offset: int
    result: Variable
    by_value: int
    terms: Vector[Variable]

    def propagate(self) -> bool:
        index, result, least, greatest, first = self.index, self.result, ENDLESS, -ENDLESS, self.result.min
        is_one_word = self.by_value and result.max - first < 64
        values, supported = result.window(first) if is_one_word else 0, 0
        for chosen in index:
            term = self.terms[chosen + self.offset]
            common = values & term.window(first) if is_one_word else 0
            if common or (not is_one_word and can_meet(result, term, 0)):
                least, greatest, supported = min(least, term.min), max(greatest, term.max), supported | common
            elif not index.remove(chosen, ON_INDEX):
                return False
            self.charge(TERM_EFFORT)
        if not (result.at_least(least, ON_RESULT) and result.at_most(greatest, ON_RESULT)):
            return False
        if not result.remove_all(first, values & ~supported, ON_RESULT):
            return False
        first = result.min if self.by_value and not is_one_word else ENDLESS
        while first <= result.max:
            doubtful = result.window(first)
            for chosen in index:
                if not doubtful:
                    break
                doubtful &= ~self.terms[chosen + self.offset].window(first)
            if not result.remove_all(first, doubtful, ON_RESULT):
                return False
            first += 64
        return not index.is_fixed or follow(self.terms[index.value + self.offset], result, 0, ON_TERM)

    def explain(self) -> None:
        index, asked = self.index, self.asked
        if self.detail == ON_INDEX:
            explain_apart(self.result, self.terms[asked.value + self.offset], 0)
        elif self.detail == ON_TERM or index.is_fixed:
            index.because_of_value()
            self.because(
                said_of(asked, self.result if self.detail == ON_TERM else self.terms[index.value + self.offset], 0)
            )
        else:
            for chosen in index.root:
                needed = said_of(asked, self.terms[chosen + self.offset], 0)
                if not needed.holds_at_root:
                    self.because(needed if index.contains(chosen) else index != chosen)

    def inequality(self, raised: View, detail: int) -> Inequality | None:
        if detail == ON_INDEX or not self.index.is_fixed:
            return None
        return half_behind(raised, self.result, self.terms[self.index.value + self.offset], 0)

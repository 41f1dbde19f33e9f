"""States a short comparison that looks up a variable once for each value of the index.

Each case is a clause or an enforced sum, whose nogoods are shorter than those of an `element`. The relaxation and the
test for cycles of inequalities can use the cases too.
"""

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import And, Comparison, Element, Expression, Or, Variable
from cpcompare.search.presolve.bounds import Folding
from cpcompare.search.presolve.domains import opposite
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.rewriting import joined
from cpcompare.transform.forms import linear

MOST_TERMS = 4  # of a comparison
MOST_CASES = 6000  # of all together, which take about 0.15 s to state and translate
NARROW = 64  # values, which an `element` filters in one word


def expand_lookups(draft: Draft) -> None:
    conditions = [condition for condition, _ in draft.constraints]
    indexes = {place: index for place, each in enumerate(conditions) if (index := _index_in(draft, each)) is not None}
    if sum(len(draft.domains.values(index)) for index in indexes.values()) <= MOST_CASES:
        draft.replace({place: _by_cases(draft, conditions[place], index) for place, index in indexes.items()})


def _index_in(draft: Draft, condition: Expression) -> int | None:
    """The one variable that chooses in all its lookups, if its cases are worth stating."""
    if condition.is_plain or type(condition) is not Comparison:
        return None
    terms = linear(*condition.operands).terms
    lookups = [term for term in terms if type(term) is Element]
    is_short = len(terms) <= MOST_TERMS and {*map(type, terms)} <= {Variable, Element}
    if not is_short or all(each.constants for each in lookups):
        return None
    places = [linear(each.operands[0]) for each in lookups]
    indexes = {index for place in places for term in place.terms for index in term.scope}
    if len(indexes) != 1 or not all(place.is_over_variables for place in places):
        return None
    ends = (bounds(term, draft.domains.narrowed) for term in terms)
    return indexes.pop() if len(terms) == 1 or any(high - low >= NARROW for low, high in ends) else None


def _by_cases(draft: Draft, comparison: Expression, index: int) -> Expression:
    """A comparison of several terms stays, as only it bounds them by what all the cases have in common."""
    domains, parts = draft.domains, [comparison] * (len(linear(*comparison.operands).terms) > 1)
    for value in domains.values(index):
        is_other = domains.condition_of(opposite(domains.equals(index, value)))
        parts.append(joined(Or, [is_other, Folding(draft, {index: value})(comparison)]))
    return joined(And, parts)

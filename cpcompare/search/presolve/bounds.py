"""Tightens bounds by the linear rows, and then simplifies what the bounds decide (Savelsbergh, 1994).

The search would find these bounds at its root, but the translation then makes fewer variables and propagators.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Set

from cpcompare.model.expressions import Element, Expression, Variable
from cpcompare.search.presolve.domains import EQ, LE
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.rewriting import Rewriting
from cpcompare.search.presolve.rows import Row
from cpcompare.search.propagate.kernel.literals import FALSE, TRUE
from cpcompare.search.propagate.translation.expressions import is_literal
from cpcompare.transform.forms import linear

MOST_SWEEPS = 6


def tighten_bounds(draft: Draft) -> None:
    """The sweeps take turns in their direction, since a chain of rows passes bounds on in both."""
    for sweep in range(MOST_SWEEPS):
        changed = fold(draft)
        for constraint in draft.constraints[:: -1 if sweep % 2 else 1]:
            if row := draft.row_of(constraint.condition):
                scope = constraint.condition.scope
                is_due = (
                    not sweep
                    or len(scope) == 1
                    or not (changed.isdisjoint(scope) and draft.unsettled.isdisjoint(scope))
                )
                if is_due and row.is_linear:
                    propagate(draft, row, constraint.group)
        if not draft.unsettled or draft.figures.failures:
            break
    fold(draft)
    draft.rewrite(lambda condition: _with_small_coefficients(draft, condition))


def fold(draft: Draft) -> set[int]:
    """Simplifies the constraints on the variables that have been narrowed since the last time, and returns those."""
    changed, draft.unsettled = draft.unsettled, set()
    if changed:
        values = {index: draft.domains.low[index] for index in changed if draft.domains.is_fixed(index)}
        draft.rewrite(Folding(draft, values, changed))
    return changed


def propagate(draft: Draft, row: Row, group: str) -> None:
    """Narrows the variables of a linear row."""
    low, high = draft.domains.low, draft.domains.high
    if row.relation is not LE and row.relation is not EQ:
        if len(row.terms) == 1 and not row.others:
            ((index, factor),) = row.terms.items()
            lost_low, lost_high = (factor * end[index] == row.bound for end in (low, high))
            draft.narrow(index, low[index] + lost_low, high[index] - lost_high, group)
        return
    least, greatest = row.reach(draft.domains)
    rise, fall = row.bound - least, greatest - (row.bound if row.relation is EQ else least)
    for index, factor in row.terms.items():
        if abs(factor) * (high[index] - low[index]) > min(rise, fall):
            up, down = (rise // factor, fall // factor) if factor > 0 else (fall // -factor, rise // -factor)
            draft.narrow(index, high[index] - down, low[index] + up, group)


def _with_small_coefficients(draft: Draft, condition: Expression) -> Expression:
    """No coefficient need be larger than the most by which the inequality can be broken, as a big M often is."""
    row, domains = draft.row_of(condition), draft.domains
    if not row or row.others or row.relation is not LE or (largest := max(map(abs, row.terms.values()), default=0)) < 2:
        return condition
    if not 0 < (excess := row.reach(domains)[1] - row.bound) < largest:
        return condition
    smaller = row._replace(terms={index: max(-excess, min(factor, excess)) for index, factor in row.terms.items()})
    return draft.stated(smaller._replace(bound=smaller.reach(domains)[1] - excess).reduced())


class Folding(Rewriting):
    """Puts in the values of some variables, and simplifies what those and the bounds of the narrowed ones decide."""

    def __init__(self, draft: Draft, values: dict[int, int], narrowed: Set[int] = frozenset()) -> None:
        super().__init__(draft)
        self._values, self._changed = values, narrowed | values.keys()

    def skips(self, expression: Expression) -> bool:
        if not self._is_touched(expression.scope):
            return True
        is_open = is_literal(expression) and expression.scope[0] not in self._values
        return is_open and self.domains.literal_of(expression) not in (TRUE, FALSE)

    def _is_touched(self, scope: Sequence[int]) -> bool:
        """A long lookup is folded once for each value of its index, so its ascending scope is not read through."""
        if len(self._changed) == 1:
            (index,) = self._changed
            return bisect_left(scope, index) < bisect_right(scope, index)
        return not self._changed.isdisjoint(scope)

    def variable(self, variable: Variable) -> Expression:
        return self.domains.constant(self._values[variable.index]) if variable.index in self._values else variable

    def rebuilt(self, expression: Expression) -> Expression:
        """A lookup's index comes first, since it may leave only one term to be done."""
        if type(expression) is Element:
            place = linear(self.as_term(self(expression.operands[0])))
            if not place.terms and 0 <= place.constant < len(expression.operands) - 1:
                return self(expression.operands[1 + place.constant])
        return super().rebuilt(expression)

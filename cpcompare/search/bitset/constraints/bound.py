"""The bound of an optimising search: `cost < best`, as sums and formulas whose limit falls with each improvement.

All threads read the same constraints and numbers, so each sees the others' improvements at once.
"""

from collections.abc import Iterator

from cpcompare.model.expressions import Comparison, Constant, Expression, Not, Relation
from cpcompare.model.problem import Problem
from cpcompare.search.bitset.constraints.formula import add_formula
from cpcompare.search.bitset.constraints.sums import FAR, Total, add_sum
from cpcompare.search.bitset.layout import BITS, Layout
from cpcompare.search.bitset.state import Kind, Prune, State
from cpcompare.search.bounding import is_greatest, least_cost
from cpcompare.search.integers import refuse_large_numbers
from cpcompare.transform.forms import linear


class Bound:
    """It has no constraints without an objective, or where an empty domain leaves nothing to improve on."""

    def __init__(self, problem: Problem, layout: Layout, group: int, prune: Prune) -> None:
        start = len(layout.constraints)
        self._sign = 1
        if problem.objective and all(problem.domains):
            term, self._sign = problem.objective.term, problem.objective.sense.sign
            refuse_large_numbers([term], BITS)
            for cost in [least_cost(term, self._sign)] if prune is Prune.CHECK else _costs(self._sign * term):
                total = Total(linear(cost), -FAR, -1)
                if prune is not Prune.CHECK and cost.scope and total.fits(layout):
                    add_sum(layout, group, total, cost.scope)
                else:  # written so that its program begins by pushing the best cost
                    add_formula(layout, group, Not(Comparison(Relation.LE, Constant(0), cost)), may_tighten=True)
        self.indexes = range(start, len(layout.constraints))
        self._highs_at_zero = [high for *_, high, _, _, _ in layout.constraints[start:]]

    def require_better_than(self, s: State, best: int | None) -> None:
        cost = 2**BITS if best is None else self._sign * best
        for index, high in zip(self.indexes, self._highs_at_zero, strict=True):
            constraint = s.constraints[index]
            if constraint.kind == Kind.FORMULA:
                s.numbers[constraint.data + 1] = cost
            else:
                constraint.high = high + cost


def _costs(cost: Expression) -> Iterator[Expression]:
    """The cost is the greatest of these, so each must beat the best, and can filter on its own."""
    form = linear(cost)
    if len(form.terms) == 1 and is_greatest(form.terms[0], form.coefficients[0]):
        for operand in form.terms[0].operands:
            yield from _costs(form.coefficients[0] * operand + form.constant)
    else:
        yield cost

"""`element(terms, i) == z` as one small constraint for each value of i, which together prune in every direction."""

from cpcompare.model.expressions import Comparison, Element, Expression, Or, Variable
from cpcompare.search.bitset import tables
from cpcompare.search.bitset.layout import BITS, Layout
from cpcompare.search.integers import refuse_large_numbers

FEWEST_VARIABLES = 4  # with fewer, the whole comparison is small enough to tabulate


def by_cases(layout: Layout, condition: Expression) -> list[Expression]:
    """The condition itself, unless it compares an `element` whose index has one variable."""
    if isinstance(condition, Comparison) and len(condition.scope) >= FEWEST_VARIABLES:
        for side in condition.operands:
            if isinstance(side, Element) and len(side.operands[0].scope) == 1:
                return _cases(layout, condition, side, layout.variables[side.operands[0].scope[0]])
    return [condition]


def _cases(layout: Layout, comparison: Comparison, element: Element, variable: Variable) -> list[Expression]:
    index, *terms = element.operands
    refuse_large_numbers([index], BITS)
    cases: list[Expression] = []
    for value, pick in zip(variable.domain, tables.values(layout, index, variable.scope), strict=True):
        if 0 <= pick < len(terms):
            picked = comparison.with_operands(terms[pick] if side is element else side for side in comparison.operands)
            cases.append(Or(variable != value, picked))
        else:
            cases.append(variable != value)
    return cases

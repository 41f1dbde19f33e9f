"""What a chain such as `a < b < c` implies for the variables that are not neighbours in it.

Forward checking narrows only a variable's neighbours, so a sum over a chain would otherwise see far too wide bounds.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from cpcompare.model.expressions import Comparison, Condition, Expression, Relation, Variable
from cpcompare.transform.forms import linear

MOST_VARIABLES = 100
LARGEST_GAP = 2**40
DIRECTIONS = {Relation.LE: (1, 0), Relation.LT: (1, 1), Relation.GE: (-1, 0), Relation.GT: (-1, 1)}


def implied_by_chains(
    conditions: Iterable[Expression], among: Collection[int], variables: Sequence[Variable]
) -> Iterator[Condition]:
    steps = [
        step for condition in conditions if (step := _as_step(condition)) and step[0] in among and step[1] in among
    ]
    members = sorted({index for lower, upper, _ in steps for index in (lower, upper)})
    is_chained = {lower for lower, _, _ in steps} & {upper for _, upper, _ in steps}
    if not (is_chained and 2 < len(members) <= MOST_VARIABLES):
        return
    stated = np.full((len(members), len(members)), -np.inf)
    for lower, upper, gap in steps:
        place = members.index(lower), members.index(upper)
        stated[place] = max(stated[place], gap)
    gaps = stated
    for middle in range(len(members)):
        gaps = np.minimum(np.maximum(gaps, gaps[:, [middle]] + gaps[[middle]]), LARGEST_GAP)
    for lower, upper in np.argwhere(gaps > stated).tolist():
        if lower != upper:
            yield variables[members[lower]] + int(gaps[lower, upper]) <= variables[members[upper]]


def _as_step(condition: Expression) -> tuple[int, int, int] | None:
    """`lower + gap <= upper`, as the two indexes and the gap."""
    if not isinstance(condition, Comparison) or condition.relation not in DIRECTIONS:
        return None
    form, (sign, margin) = linear(*condition.operands), DIRECTIONS[condition.relation]
    if sorted(form.coefficients) != [-1, 1] or not form.is_over_variables or abs(form.constant) >= LARGEST_GAP:
        return None
    lower, upper = form.terms[:: sign * form.coefficients[0]]
    return lower.scope[0], upper.scope[0], sign * form.constant + margin

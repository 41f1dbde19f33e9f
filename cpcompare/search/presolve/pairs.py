"""What short rows say of the sum of two variables, which the bounds of each do not show.

From `start + 3 <= end` and `end <= start + length`, the length is at least 3 (Achterberg, Bixby, Gu, Rothberg and
Weninger, 2020). And a task whose length varies cannot end before that `end`, however early it starts.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import TypeAlias

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import And, Comparison, Expression, Product, Sum, Variable
from cpcompare.model.globals.cumulative import Cumulative
from cpcompare.search.presolve.bounds import fold, propagate
from cpcompare.search.presolve.domains import EQ, LE, NE
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.rows import Row

MOST_TERMS = 4  # of a row, each pair of which is looked at
MOST_PAIRS_OF_TASKS, MOST_LOAD = 50_000, 2**40

Pair: TypeAlias = tuple[int, int, int, int]  # the lower variable and its coefficient, and the other. They are coprime.


def bound_by_pairs(draft: Draft) -> None:
    splits = [(*split, group) for row, group in _inequalities(draft) for split in _splits(row)]
    most: dict[Pair, int] = {}
    for pair, scale, rest, _ in splits:
        bound = (rest.bound - rest.reach(draft.domains)[0]) // scale
        most[pair] = min(bound, most.get(pair, bound))
    for (x, a, y, b), scale, rest, group in splits:
        if rest.terms and (limit := most.get((x, -a, y, -b))) is not None:
            propagate(draft, rest._replace(bound=rest.bound + scale * limit), group)
    resources = {place: each for place, (each, _) in enumerate(draft.constraints) if type(each) is Cumulative}
    if sum(len(each.starts) ** 2 for each in resources.values()) <= MOST_PAIRS_OF_TASKS:
        draft.replace({place: _with_loads(draft, each, most) for place, each in resources.items()})
    fold(draft)


def _inequalities(draft: Draft) -> Iterator[tuple[Row, str]]:
    for condition, group in draft.constraints:
        row = draft.row_of(condition) if len(condition.scope) <= MOST_TERMS else None
        if row and not row.others and row.relation is not NE:
            yield row._replace(relation=LE), group
            if row.relation is EQ:
                yield row._replace(bound=row.bound - 1).negation, group


def _splits(row: Row) -> Iterator[tuple[Pair, int, Row]]:
    """Each pair of its terms, their common factor, and the row without them."""
    for (x, a), (y, b) in combinations(sorted(row.terms.items()), 2):
        scale, rest = math.gcd(a, b), {index: factor for index, factor in row.terms.items() if index not in (x, y)}
        yield (x, a // scale, y, b // scale), scale, Row(rest, [], LE, row.bound)


def _with_loads(draft: Draft, whole: Cumulative, most: dict[Pair, int]) -> Expression:
    """Just before a task's earliest end it runs if it has started. The propagators know only its least length."""
    known, constant = draft.domains.narrowed, draft.domains.constant
    if whole.present is not None or bounds(whole.capacity, known)[0] < 0:
        return whole
    tasks, moments = [], set()
    for start, length, height in zip(whole.starts, whole.lengths, whole.heights, strict=True):
        if type(start) is Variable and (least := bounds(height, known)[0]) > 0:
            end = bounds(start, known)[0] + bounds(length, known)[0]
            if type(length) is Variable:
                x, y = sorted([start.index, length.index])
                if (later := -most.get((x, -1, y, -1), -end)) > end:
                    end = later
                    moments.add(end - 1)
            tasks.append((start, end, least))
    loads = []
    for moment in sorted(moments) if sum(height for *_, height in tasks) < MOST_LOAD else ():
        running = [(height, Comparison(LE, start, constant(moment))) for start, end, height in tasks if end > moment]
        loads.append(Comparison(LE, Sum(*(Product(constant(height), has) for height, has in running)), whole.capacity))
    return And(whole, *loads) if loads else whole

"""What a permutation implies for the sums over it.

Where n different variables share n values, any term of one variable has the same total over them in every solution.
Taking that identity from a sum cancels all that have this term. So `sum(left) == sum(right)` tells the total of each
side, which bounds alone would find out only near the leaves.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import sub

from cpcompare.model.bounds import magnitude
from cpcompare.model.expressions import Comparison, Expression, Variable
from cpcompare.search.bitset.constraints.sums import ShareFields, add_parts, cancelled_share, is_cancelled, stored_share
from cpcompare.search.bitset.layout import BITS, Layout
from cpcompare.search.bitset.state import NONE


def add_implied_by_permutations(
    layout: Layout, sums: Iterable[tuple[int, Comparison]], all_different: Iterable[Sequence[Expression]]
) -> None:
    """Each sum is over terms of one variable, and comes with its place among the layout's constraints."""
    permutations = list(filter(None, map(_as_permutation, all_different)))
    having = defaultdict(list)
    for number, permutation in enumerate(permutations):
        for variable in permutation:
            having[variable.index].append(number)
    for place, comparison in sums if permutations else ():
        shared: dict[int, int] = defaultdict(int)
        for index in comparison.scope:
            for number in having[index]:
                shared[number] += 1
        overlapping = [permutations[each] for each in sorted(shared) if 2 * shared[each] > len(permutations[each])]
        if overlapping and comparison.is_plain:
            _add_shortened(layout, place, magnitude(comparison), overlapping)


def _as_permutation(terms: Sequence[Expression]) -> list[Variable] | None:
    variables = [term for term in terms if isinstance(term, Variable)]
    domains = {id(variable.domain): variable.domain for variable in variables}.values()
    has_n_values = all(len(domain) == len(terms) and domain == variables[0].domain for domain in domains)
    return variables if has_n_values and len({each.index for each in variables}) == len(terms) else None


def _add_shortened(layout: Layout, place: int, largest: int, permutations: Iterable[list[Variable]]) -> None:
    """The sum without each share that at least half of a permutation has."""
    _, group, start, stop, _, low, high, *_ = layout.constraints[place]
    parts = {each[0]: each for each in layout.parts[start:stop] if not is_cancelled(layout, each)}
    for permutation in permutations:
        if largest * 2 * len(permutation) >= 2**BITS:
            continue
        domain, indexes = permutation[0].domain, [variable.index for variable in permutation]
        shares = {index: parts[index][1:] for index in indexes if index in parts}
        amounts = {share: _amounts(layout, share, domain) for share in set(shares.values())}
        alike = defaultdict(list)
        for index, share in shares.items():
            alike[amounts[share]].append(index)
        for gone in alike.values():
            if 2 * len(gone) >= len(indexes) and len(gone) > len(indexes) - len(shares):
                common, kept = shares[gone[0]], dict(parts)
                taken = _amounts(layout, common, range(len(domain)))
                constant = sum(taken)
                for index in gone:
                    del kept[index]
                    if shares[index] != common:  # a coefficient counts from the first value, and a table does not
                        constant += _amounts(layout, shares[index], range(1))[0] - taken[0]
                for index in set(indexes).difference(gone):
                    kept[index] = index, *_difference(layout, shares.get(index), common, taken)
                kept = kept or {0: (0, *cancelled_share(layout, layout.sizes[0]))}  # it is tested with the first
                add_parts(layout, group, sorted(kept), sorted(kept.values()), low - constant, high - constant)


def _amounts(layout: Layout, share: ShareFields, values: Sequence[int]) -> tuple[int, ...]:
    """At each position, where a coefficient multiplies these values."""
    coefficient, data, _, _ = share
    return tuple(map(coefficient.__mul__, values) if coefficient else layout.numbers[data : data + len(values)])


def _difference(layout: Layout, own: ShareFields | None, common: ShareFields, taken: tuple[int, ...]) -> ShareFields:
    if common[0] and (not own or own[0]):
        return (own[0] if own else 0) - common[0], 0, NONE, NONE
    amounts = _amounts(layout, own, range(len(taken))) if own else (0,) * len(taken)
    return layout.once((amounts, taken), lambda: stored_share(layout, list(map(sub, amounts, taken))))

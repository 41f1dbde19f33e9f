"""all_different over terms of one variable each, in memory that grows with values and not with pairs.

Each value of a variable claims its term's value, and excludes every other variable's claims on the same one. The claims
on one value make a run. Python numbers the runs, once for all terms that are alike, and the kernel sorts the claims.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import count

from cpcompare.model.expressions import Expression, Variable
from cpcompare.search.bitset import tables
from cpcompare.search.bitset.layout import Layout
from cpcompare.search.bitset.state import NONE, State
from cpcompare.search.native.bits import bit
from cpcompare.search.native.jit import inline
from cpcompare.transform.forms import linear


def add_claims(layout: Layout, group: int, terms: Sequence[Expression]) -> None:
    scope = [term.scope[0] for term in terms]
    likenesses = [
        layout.domain_numbers[term.index] if type(term) is Variable else layout.likeness(term, term.scope)
        for term in terms
    ]
    runs_of, run_count, longest = layout.once(tuple(likenesses), lambda: _number_runs(layout, terms, likenesses))
    first = rivals = len(layout.numbers)
    for index, likeness in zip(scope, likenesses, strict=True):
        layout.claimants.append((index, runs_of[likeness], layout.run_count, rivals))
        layout.links[index].append((group, NONE, rivals))
        rivals += layout.sizes[index]
    layout.store(bytes(8 * (rivals - first)))
    layout.linked.append(scope)
    layout.claim_count += rivals - first + run_count  # an empty claim ends each run
    layout.run_count += run_count
    layout.longest_run = max(layout.longest_run, longest)
    layout.reserve(layout.run_count)


def _number_runs(
    layout: Layout, terms: Sequence[Expression], likenesses: Sequence[Hashable]
) -> tuple[dict[Hashable, int], int, int]:
    """By likeness, where the run of each position is stored. Then the count of runs, and a limit on their length."""
    runs: dict[int, int] = defaultdict(count().__next__)
    stored, most_in_a_run = {}, {}
    for likeness, term in dict(zip(likenesses, terms, strict=True)).items():
        own = list(map(runs.__getitem__, _values(layout, term)))
        stored[likeness] = layout.store(own)
        most_in_a_run[likeness] = 1 if len(set(own)) == len(own) else max(Counter(own).values())
    return stored, len(runs), sum(map(most_in_a_run.__getitem__, likenesses))


def _values(layout: Layout, term: Expression) -> Sequence[int]:
    domain: Sequence[int] = layout.variables[term.scope[0]].domain
    if type(term) is Variable:
        return domain
    if not (form := linear(term)).is_over_variables:
        return tables.values(layout, term, term.scope)
    slope = sum(form.coefficients)
    return [slope * value + form.constant for value in domain]


@inline
def sort_claims(s: State) -> None:
    """A counting sort, on a scratch that is still all zeros."""
    for index in range(s.claimant_count):
        claimant = s.claimants[index]
        for position in range(s.variables[claimant.variable].size):
            s.scratch[claimant.first_run + s.numbers[claimant.runs + position]] += 1
    start = 0
    for run in range(s.run_count):
        s.scratch[run], start = start, start + s.scratch[run] + 1
    for index in range(s.claimant_count):
        claimant = s.claimants[index]
        for position in range(s.variables[claimant.variable].size):
            run = claimant.first_run + s.numbers[claimant.runs + position]
            s.numbers[claimant.rivals + position] = s.scratch[run]
    for index in range(s.claimant_count):
        claimant = s.claimants[index]
        place = s.variables[claimant.variable]
        for position in range(place.size):
            run = claimant.first_run + s.numbers[claimant.runs + position]
            claim = s.claims[s.scratch[run]]
            claim.variable, claim.word = claimant.variable, place.word + (position >> 6)
            claim.bits = bit(place.shift + position)
            s.scratch[run] += 1

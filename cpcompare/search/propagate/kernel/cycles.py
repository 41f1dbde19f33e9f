"""Bounds that push each other round a cycle, as in `x < y` and `y < x`, cross a wide range one small step at a time.

Once a propagation has gone on for long, the inequalities that keep raising views are chained. They all hold at this
node, so it fails if they ask a view to be above itself.
"""

from fractions import Fraction
from math import gcd
from typing import NamedTuple

from cpcompare.search.propagate.handles.terms import View
from cpcompare.search.propagate.kernel.literals import ON_VALUE, VIEW
from cpcompare.search.propagate.kernel.trail import CAUSE, DETAIL, ENTRY, LITERAL
from cpcompare.search.propagate.network.network import Network
from cpcompare.search.propagate.state import State

LATEST_ENTRIES = 64  # from whose views the look starts
FEWEST_ENTRIES, ENTRIES_A_VARIABLE = 2000, 8  # where one cycle has been found, it looks for others after so many
MOST_TERMS = 20_000  # that one look reads


class Step(NamedTuple):
    """A view is at least `factor * source + offset`."""

    source: int
    factor: Fraction
    offset: Fraction


class Cycles:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._terms_left = 0

    def is_contradictory(self, s: State, _: int, __: int) -> int:
        steps: dict[int, Step | None] = {}
        self._terms_left = MOST_TERMS
        literals = (s.trail[at + LITERAL] for at in range(ENTRY, s.trail_size, ENTRY)[-LATEST_ENTRIES:])
        for view in [literal & VIEW for literal in literals if not literal & ON_VALUE]:
            path: dict[int, Step] = {}
            while view not in steps and (step := steps.setdefault(view, self._step_to(s, view))):
                path[view], view = step, step.source
            if view in path and _passes_itself(s, view, path):
                s.long_level = min(s.long_level, ENTRY * (FEWEST_ENTRIES + ENTRIES_A_VARIABLE * s.size))
                return True
        return False

    def _step_to(self, s: State, view: int) -> Step | None:
        """From the term that has moved last. The others are taken at their least."""
        at = s.latest[view]
        if not at or s.trail[at + CAUSE] < 0 or self._terms_left < 0:
            return None
        propagator = s.propagators[s.trail[at + CAUSE]]
        kind = next(kind for kind in self._network.kinds if kind.propagate_hook.address == propagator.run)
        if not (inequality := kind(s, propagator.at).inequality(View(s, view), s.trail[at + DETAIL])):
            return None
        terms, bound = {term.word: coefficient for coefficient, term in inequality[0]}, inequality[1]
        self._terms_left -= len(terms)
        own = terms.pop(view ^ 1)
        source = max(terms, key=s.latest.__getitem__)
        factor = terms.pop(source)
        bound -= sum(coefficient * s.low[other] for other, coefficient in terms.items())
        common = gcd(own, factor)
        return Step(source, Fraction(factor, own), Fraction(-(bound // common) * common, own))


def _passes_itself(s: State, view: int, path: dict[int, Step]) -> bool:
    """At both ends of its range, and so at every value."""
    whole = path[view]
    while whole.source != view:
        step = path[whole.source]
        whole = Step(step.source, whole.factor * step.factor, whole.factor * step.offset + whole.offset)
    return all(whole.factor * end + whole.offset > end for end in (s.low[view], -s.low[view ^ 1]))

"""How the problem's own variables are held."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from cpcompare.model.constraints import AllDifferent, Table
from cpcompare.model.expressions import Relation, Variable
from cpcompare.model.globals.base import Global
from cpcompare.model.problem import Problem
from cpcompare.model.statements import Series
from cpcompare.search.native.records import Words
from cpcompare.search.propagate.kernel.literals import FALSE, VALUE_BITS
from cpcompare.search.propagate.network.network import MOST_HOLES, Network, opposite
from cpcompare.search.propagate.state import FIRST_VARIABLE
from cpcompare.transform.forms import EQUAL, conjuncts

FEW_VALUES, WORD_BITS = 256, 64


def _sparse_in_tables(problem: Problem) -> set[int]:
    """The variables with a few values spread over several words, all of whose constraints become tables."""
    sparse = {
        index
        for index, domain in enumerate(problem.domains)
        if 0 < len(domain) <= FEW_VALUES and WORD_BITS <= domain[-1] - domain[0] >= 2 * len(domain)
    }
    for statement in problem.statements if sparse else ():
        for part in conjuncts(statement.condition):
            indexes = statement.indexes_in(part)
            is_small = len(
                statement.blanks_in(part) if isinstance(statement, Series) else part.scope
            ) <= 2 and not isinstance(part, AllDifferent | Global)
            if not (
                isinstance(part, Table)
                or (is_small and all(len(problem.domains[index]) <= FEW_VALUES for index in indexes))
            ):
                sparse.difference_update(indexes)
    return sparse.difference(problem.objective.term.scope if problem.objective else ())


def gaps_in(domain: Sequence[int]) -> list[int]:
    """The position of each value that follows a gap. Halving finds them without a look at every value."""
    gaps, stretches = [], [(0, len(domain) - 1)]
    while stretches:
        first, last = stretches.pop()
        if domain[last] - domain[first] > last - first:
            middle = (first + last) // 2
            gaps += [last] * (middle == first)
            stretches += [(middle, last), (first, middle)] * (middle > first)
    return gaps


class Declared:
    """A variable of the network holds the value itself, unless the values are far apart or too large.

    Then it holds the value's position in the domain, which keeps every hole and costs no more than the values do.
    So it does for a few values that are spread out and stand only in tables, which then need fewer words.
    One that has too many values for holes, and lacks fewer than it has, holds the value and has a clause for each gap.
    """

    def __init__(self, network: Network, problem: Problem) -> None:
        self._network = network
        self.by_position: dict[int, Sequence[int]] = {}  # the domains of those variables, by their index
        self._held: dict[tuple[int, bool], tuple[Words, Sequence[int]]] = {}  # the domain keeps its identity
        sparse = _sparse_in_tables(problem)
        intervals: dict[int, tuple[int, int]] = {}  # the ends of those that have been met, by identity
        for index, domain in enumerate(problem.domains):
            if ends := intervals.get(id(domain)):
                network.variable(*ends)
                continue
            span = domain[-1] - domain[0] + 1 if domain else 0
            is_close = span <= max(MOST_HOLES, len(domain)) and index not in sparse
            is_in_reach = not domain or max(-domain[0], domain[-1]) < 2**VALUE_BITS
            if is_in_reach and is_close:
                network.listed(domain)
                if 0 < span == len(domain):
                    intervals[id(domain)] = domain[0], domain[-1]
            elif is_in_reach and MOST_HOLES < len(domain) > span // 2 and not isinstance(domain, range):
                own = network.variable(domain[0], domain[-1])
                for place in gaps_in(domain):
                    network.clause([network.at_most(own, domain[place - 1]), network.at_least(own, domain[place])])
            else:
                self.by_position[index] = domain
                network.variable(0, len(domain) - 1)
        self.present = dict(network.present)  # as declared

    def held(self, variable: Variable) -> Words:
        """What the network's variable holds for each value of the domain."""
        domain, is_by_position = variable.domain, variable.index in self.by_position
        if (key := (id(domain), is_by_position)) not in self._held:
            self._held[key] = np.arange(len(domain)) if is_by_position else np.array(domain, np.int64), domain
        return self._held[key][0]

    def holding(self, variable: Variable, value: int) -> int:
        """The least that the network's variable holds for this value or a greater one."""
        return bisect_left(variable.domain, value) if variable.index in self.by_position else value

    def compared(self, variable: Variable, relation: Relation, value: int) -> int:
        """The literal for a comparison with a constant."""
        network, own = self._network, variable.index + FIRST_VARIABLE
        if relation is EQUAL and variable.index not in self.by_position:  # by far the commonest
            return network.equals(own, value)
        if relation is Relation.EQ or relation is Relation.NE:
            is_possible = variable.index not in self.by_position or variable.can_be(value)
            literal = network.equals(own, self.holding(variable, value)) if is_possible else FALSE
            return literal if relation is Relation.EQ else opposite(literal)
        least = value + (relation is Relation.GT or relation is Relation.LE)
        literal = network.at_least(own, self.holding(variable, least))
        return literal if relation is Relation.GT or relation is Relation.GE else opposite(literal)

    def decoded(self, held: list[int]) -> list[int]:
        for index, domain in self.by_position.items():
            held[index] = domain[held[index]]
        return held

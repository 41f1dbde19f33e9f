"""The bounds that presolve has found, and the literals on them. Here a variable is its index in the problem."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from cpcompare.model.expressions import And, Comparison, Condition, Constant, Expression, Not, Or, Relation, Variable
from cpcompare.model.statements import Constraint
from cpcompare.search.native.jit import in_python
from cpcompare.search.propagate.kernel import literals
from cpcompare.search.propagate.kernel.literals import FALSE, ON_VALUE, TRUE, VALUE_SHIFT, VIEW
from cpcompare.search.propagate.state import FIRST_VARIABLE
from cpcompare.transform.forms import MIRRORED

EQ, NE, LT, LE, GT, GE = Relation.EQ, Relation.NE, Relation.LT, Relation.LE, Relation.GT, Relation.GE
ALWAYS, NEVER = And(), Or()

opposite, _reaches, _equal = in_python(literals.negation), in_python(literals.reaches), in_python(literals.equal)


def index_of(literal: int) -> int:
    return ((literal & VIEW) >> 1) - FIRST_VARIABLE


class Domains:
    """Each bound is a value of the declared domain. A literal is a number, as in the kernel."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        self.low: list[int] = [variable.domain[0] for variable in variables]
        self.high: list[int] = [variable.domain[-1] for variable in variables]
        self.narrowed: dict[int, tuple[int, int]] = {}
        self._groups: dict[tuple[int, Relation], str] = {}  # of the constraint that last moved each bound
        self.constant = cache(Constant)
        self._conditions: dict[int, Condition] = {TRUE: ALWAYS, FALSE: NEVER}

    def is_fixed(self, index: int) -> bool:
        return self.low[index] == self.high[index]

    def is_boolean(self, index: int) -> bool:
        return self.low[index] == 0 and self.high[index] == 1

    def places(self, index: int, least: int, greatest: int) -> range:
        """In the declared domain, of the values that are left between these two."""
        domain = self.variables[index].domain
        first, last = max(least, self.low[index]), min(greatest, self.high[index])
        return range(bisect_left(domain, first), bisect_right(domain, last))

    def values(self, index: int) -> Sequence[int]:
        return self.variables[index].values_between(self.low[index], self.high[index])

    def keep(self, index: int, places: range, group: str) -> int:
        """Only the values in these places, of which there are some. Returns how many have gone."""
        domain, before = self.variables[index].domain, self.places(index, self.low[index], self.high[index])
        for relation, has_moved in (GE, places.start > before.start), (LE, places.stop < before.stop):
            if has_moved:
                self._groups[index, relation] = group
        self.narrowed[index] = self.low[index], self.high[index] = domain[places[0]], domain[places[-1]]
        return len(before) - len(places)

    def constraints(self) -> Iterator[Constraint]:
        """One for each bound that has moved."""
        for (index, relation), group in self._groups.items():
            bound = self.constant(self.low[index] if relation is GE else self.high[index])
            yield Constraint(Comparison(relation, self.variables[index], bound), group)

    def at_least(self, index: int, value: int) -> int:
        if self.low[index] < value <= self.high[index]:
            return _reaches(2 * (index + FIRST_VARIABLE), value)
        return TRUE if value <= self.low[index] else FALSE

    def at_most(self, index: int, value: int) -> int:
        return opposite(self.at_least(index, value + 1))

    def equals(self, index: int, value: int) -> int:
        if value == self.low[index]:
            return self.at_most(index, value)
        if value == self.high[index]:
            return self.at_least(index, value)
        is_possible = self.low[index] < value < self.high[index] and self.variables[index].can_be(value)
        return _equal(index + FIRST_VARIABLE, value) if is_possible else FALSE

    def compared(self, index: int, relation: Relation, value: int) -> int:
        if relation is EQ or relation is NE:
            return self.equals(index, value) if relation is EQ else opposite(self.equals(index, value))
        literal = self.at_least(index, value + (relation is GT or relation is LE))
        return literal if relation is GT or relation is GE else opposite(literal)

    def literal_of(self, condition: Expression) -> int | None:
        """If it compares a variable with a constant."""
        if type(condition) is Comparison:
            left, right = condition.operands
            if type(left) is Variable and type(right) is Constant:
                return self.compared(left.index, condition.relation, int(right.value))
            if type(left) is Constant and type(right) is Variable:
                return self.compared(right.index, MIRRORED.get(condition.relation, condition.relation), int(left.value))
        elif type(condition) is Not and (inner := self.literal_of(condition.operands[0])) is not None:
            return opposite(inner)
        return None

    def clause_of(self, condition: Expression) -> list[int] | None:
        """Its literals, if it is one."""
        if type(condition) is not Or:
            return None
        found = []
        for part in condition.operands:
            if (literal := self.literal_of(part)) is None:
                return None
            found.append(literal)
        return found

    def condition_of(self, literal: int) -> Condition:
        if literal not in self._conditions:
            value, is_negated = literal >> VALUE_SHIFT, literal & 1
            relation = (NE if is_negated else EQ) if literal & ON_VALUE else LE if is_negated else GE
            constant = self.constant(-value if relation is LE else value)
            self._conditions[literal] = Comparison(relation, self.variables[index_of(literal)], constant)
        return self._conditions[literal]

"""A problem's variables in CP-SAT: each is an integer, a Boolean for each value, or both."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import Any

from ortools.sat.python import cp_model

from cpcompare.model.expressions import Comparison, Relation, Variable
from cpcompare.transform.basic import BasicProblem, is_interval
from cpcompare.transform.tighten import tight_domains

Domain = cp_model.Domain
BOOLEAN = Domain(0, 1)
MANY_LITERALS = 50_000  # for values; past this, stating them and their presolve would use much of a short run


class Variables:
    def __init__(
        self, model: Any, problem: BasicProblem, as_literals: Collection[int], successors: Collection[int]
    ) -> None:
        """Those `as_literals` get an integer only if one is needed. A circuit gives `successors` one value each."""
        variables, domains = problem.variables, _possible_values(problem, as_literals)
        self._model, self._proto, self._count = model, model.proto, len(variables)
        self._has_many_literals = sum(map(len, domains.values())) > MANY_LITERALS
        self._integers: dict[int, Any] = {}
        self._equalities: dict[tuple[int, int], Any] = {}
        self._memberships: dict[tuple[int, frozenset[int]], Any] = {}
        self.literals: dict[int, dict[int, Any]] = {}  # by index and value, for those that have one for every value
        for variable in variables:
            index = variable.index
            if variable.domain == (0, 1):
                self._integers[index] = truth = self.new_literal()
                self.literals[index] = {0: ~truth, 1: truth}
            elif index in as_literals:
                self.literals[index] = {value: self.new_literal() for value in domains[index]}
                if index not in successors:
                    model.add_exactly_one(self.literals[index].values())
            else:
                self.integer(variable)

    @cached_property
    def false(self) -> Any:
        return self._model.new_constant(0)

    def new_literal(self) -> Any:
        """Twice as quick as `new_bool_var`, which names it and makes its domain anew."""
        return cp_model.IntVar(self._proto).with_domain(BOOLEAN)

    def boolean_literals(self) -> list[Any]:
        """In the numbering of `forms.clause`."""
        return [self.literals.get(index, {}).get(value) for index in range(self._count) for value in (0, 1)]

    def integer(self, variable: Variable) -> Any:
        if (integer := self._integers.get(variable.index)) is None:
            literals = self.literals.get(variable.index, {})
            integer = self._model.new_int_var_from_domain(domain_of(list(literals) or variable.domain), "")
            if literals and self._has_many_literals:  # one constraint, and not two for each value
                self._model.add(integer == self.value(variable))
            elif literals:
                self._tie(integer, literals)
            self._integers[variable.index] = integer
        return integer

    def value(self, variable: Variable) -> Any:
        """What to read in a solution. It adds nothing to the model, so reading leaves the search as it is."""
        if variable.index in self._integers:
            return self._integers[variable.index]
        literals = self.literals[variable.index]
        return cp_model.LinearExpr.weighted_sum(list(literals.values()), list(literals))

    def hint(self, variable: Variable, value: int) -> None:
        if variable.index in self._integers:
            self._model.add_hint(self._integers[variable.index], value)
        if variable.domain != (0, 1):
            for each, literal in self.literals.get(variable.index, {}).items():
                self._model.add_hint(literal, each == value)

    def equals(self, variable: Variable, value: int) -> Any:
        if variable.index in self.literals:
            literal = self.literals[variable.index].get(value)
            return self.false if literal is None else literal
        if (variable.index, value) not in self._equalities:
            self._equalities[variable.index, value] = literal = self.new_literal()
            self._tie(self._integers[variable.index], {value: literal})
        return self._equalities[variable.index, value]

    def is_among(self, variable: Variable, values: frozenset[int]) -> Any:
        """A literal that is true exactly when the variable takes one of the values."""
        if (literal := self._memberships.get((variable.index, values))) is None:
            if len(values) == 1:
                literal = self.equals(variable, *values)
            else:
                literal, integer, inside = self.new_literal(), self.integer(variable), domain_of(sorted(values))
                self._model.add_linear_expression_in_domain(integer, inside).only_enforce_if(literal)
                self._model.add_linear_expression_in_domain(integer, inside.complement()).only_enforce_if(~literal)
            self._memberships[variable.index, values] = literal
        return literal

    def _tie(self, integer: Any, literals: dict[int, Any]) -> None:
        """Each holds exactly when the integer has its value."""
        add = self._model.add_linear_expression_in_domain
        for value, literal in literals.items():
            add(integer, compared(Relation.EQ, value)).only_enforce_if(literal)
            add(integer, compared(Relation.NE, value)).only_enforce_if(~literal)


@lru_cache(4096)
def compared(relation: Relation, limit: int) -> Any:
    """The numbers that stand in this relation to the limit."""
    match relation:
        case Relation.EQ:
            return Domain(limit, limit)
        case Relation.LE:
            return Domain.lower_or_equal(limit)
        case Relation.GE:
            return Domain.greater_or_equal(limit)
    return compared(relation.opposite, limit).complement()


def _possible_values(problem: BasicProblem, indexes: Collection[int]) -> dict[int, Sequence[int]]:
    """By index. Where they are many, those that the comparisons on these variables rule out get no literal."""
    domains = {index: problem.variables[index].domain for index in indexes}
    if sum(map(len, domains.values())) <= MANY_LITERALS:
        return domains
    comparisons = [
        each for each in problem.conditions if type(each) is Comparison and domains.keys() >= set(each.scope)
    ]
    tight = tight_domains(problem.variables, comparisons)
    return {index: tight[index] or domain for index, domain in domains.items()}


def domain_of(values: Sequence[int]) -> Any:
    return Domain(values[0], values[-1]) if values and is_interval(values) else Domain.from_values(list(values))

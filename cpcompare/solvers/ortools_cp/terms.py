"""The basic kinds as the original CP solver's own expressions, which are cheaper than helper variables."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any

from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import Row
from cpcompare.model.expressions import (
    Absolute,
    And,
    Comparison,
    Constant,
    Element,
    Expression,
    Maximum,
    Minimum,
    Not,
    Or,
    Product,
    Quotient,
    Relation,
    Remainder,
    Sum,
    Variable,
)
from cpcompare.model.kinds import UnknownKind
from cpcompare.transform.basic import is_interval
from cpcompare.transform.forms import Linear, Listing, comparison_with_number, linear, linear_constraint, value_test
from cpcompare.transform.subexpressions import once_each

MOST_MISSING_VALUES = 2**16
LINEAR = (Constant, Product, Sum)
SUMS = {Relation.EQ: "ScalProdEquality", Relation.LE: "ScalProdLessOrEqual", Relation.GE: "ScalProdGreaterOrEqual"}
REIFIED = {
    Relation.EQ: "IsEqual",
    Relation.NE: "IsDifferent",
    Relation.LT: "IsLess",
    Relation.LE: "IsLessOrEqual",
    Relation.GT: "IsGreater",
    Relation.GE: "IsGreaterOrEqual",
}


class Terms:
    def __init__(self, solver: Any, variables: Sequence[Variable]) -> None:
        self.solver = solver
        self.positions: dict[int, Any] = {}  # by index, for each variable that goes by the positions of its values
        self.variables = list(map(self._variable, variables))
        self.decisions = [self.positions.get(index, variable) for index, variable in enumerate(self.variables)]
        self._translated = once_each(self._translate)
        self._tests, self._pair_tests = cache(self._test), cache(self._pair_test)
        self._reified = {relation: getattr(solver, f"{name}Var") for relation, name in REIFIED.items()}
        self._reified_with_number = {relation: getattr(solver, f"{name}CstVar") for relation, name in REIFIED.items()}

    def _variable(self, variable: Variable) -> Any:
        """The solver spends time and memory on every number in a gap, so values far apart go by their positions."""
        domain = variable.domain
        if domain[-1] - domain[0] < len(domain) + MOST_MISSING_VALUES:
            return (
                self.solver.IntVar(domain[0], domain[-1]) if is_interval(domain) else self.solver.IntVar(list(domain))
            )
        self.positions[variable.index] = position = self.solver.IntVar(0, len(domain) - 1)
        return self.following(domain[0], domain[-1], self.solver.Element(list(domain), position))

    def following(self, low: int, high: int, expression: Any) -> Any:
        """A variable that follows only the bounds of the expression, and so has no gaps."""
        variable = self.solver.IntVar(low, high)
        self.solver.Add(expression - variable == 0)  # == between the two would list every number
        return variable

    def require(self, condition: Expression) -> None:
        if isinstance(condition, Comparison):
            constraint = self._compared(condition)
        elif isinstance(condition, Or) and condition.operands:
            constraint = self.solver.SumGreaterOrEqual(self.as_variables(condition.operands), 1)
        else:
            constraint = self._number(condition) == 1
        self.solver.AddConstraint(constraint)

    def _compared(self, comparison: Comparison) -> Any:
        relation, (left, right) = comparison.relation, comparison.operands
        if _are_two_terms(left, right):
            return relation.test(self._number(left), self._number(right))
        form, relation = linear_constraint(comparison) or (linear(left, minus=right), relation)
        if len(form.terms) > 2 and relation in SUMS:
            return getattr(self.solver, SUMS[relation])(
                self.as_variables(form.terms), form.coefficients, -form.constant
            )
        return relation.test(*self._sides(form))

    def require_rows(self, table: Listing) -> None:
        """The solver has tables of allowed rows only."""
        columns = [self.decisions[variable.index] for variable in table.variables]
        if (rows := table.allowed_rows()) is not None:
            rows = self._renumbered(table.variables, rows)
            self.solver.Add(self.solver.AllowedAssignments(columns, rows) if rows else self.solver.FalseConstraint())
        else:
            for row in self._renumbered(table.variables, table.rows):
                self.solver.Add(self.solver.Max(list(map(self.solver.IsDifferentCstVar, columns, row))) == 1)

    def _renumbered(self, variables: list[Variable], rows: list[Row]) -> list[Row]:
        if not (self.positions and any(each.index in self.positions for each in variables)):
            return rows
        domains = [each.domain if each.index in self.positions else None for each in variables]
        return [
            tuple(bisect_left(domain, cell) if domain else cell for domain, cell in zip(domains, row, strict=True))
            for row in rows
        ]

    def _sides(self, form: Linear) -> tuple[Any, Any]:
        """Two things to compare: the positive terms and the negative ones, or all the terms and a constant."""
        if sorted(form.coefficients) == [-1, 1]:
            plus, minus = map(self._number, form.terms[:: form.coefficients[0]])
            return (plus + form.constant if form.constant else plus), minus
        return self._sum(Linear(form.coefficients, form.terms, 0)), -form.constant

    def _sum(self, form: Linear) -> Any:
        terms = list(map(self._number, form.terms))
        match form.coefficients:
            case []:
                return self.solver.IntConst(form.constant)
            case [weight]:
                total = terms[0] * weight
            case [1, -1] | [-1, 1]:
                plus, minus = terms[:: form.coefficients[0]]
                total = plus - minus
            case _:
                total = self.solver.ScalProd([term.Var() for term in terms], form.coefficients)
        return total + form.constant if form.constant else total

    def as_variables(self, expressions: Sequence[Expression]) -> list[Any]:
        return [
            self.variables[each.index] if type(each) is Variable else self._as_variable(each) for each in expressions
        ]

    def _as_variable(self, expression: Expression) -> Any:
        """The library reifies a comparison as a variable already."""
        if type(expression) is not Comparison:
            return self._translated(expression).Var()
        left, right = expression.operands
        if type(left) is Variable and type(right) is Constant:
            return self._tests(left.index, expression.relation, right.value)
        if type(left) is Variable and type(right) is Variable and left is not right:
            return self._pair_tests(left.index, expression.relation, right.index)
        return self._translated(expression)

    def _test(self, index: int, relation: Relation, number: int) -> Any:
        return self._reified_with_number[relation](self.variables[index], number)

    def _pair_test(self, index: int, relation: Relation, other: int) -> Any:
        return self._reified[relation](self.variables[index], self.variables[other])

    def _number(self, expression: Expression) -> Any:
        if isinstance(expression, Variable):
            return self.variables[expression.index]
        return self._translated(expression)

    def _translate(self, expression: Expression) -> Any:
        solver = self.solver
        if compared := comparison_with_number(expression):
            return self._tests(compared[0].index, *compared[1:])
        match expression:
            case Comparison(relation, sides) if _are_two_terms(*sides):
                return self._reified[relation](*map(self._number, sides))
            case Comparison(relation, sides):
                left, right = self._sides(linear(*sides))
                return (self._reified_with_number if isinstance(right, int) else self._reified)[relation](left, right)
            case And(()) | Or(()):
                return solver.IntConst(int(isinstance(expression, And)))
            case And(terms) | Minimum(terms):
                return solver.Min(self.as_variables(terms))
            case Or(terms) | Maximum(terms):
                return solver.Max(self.as_variables(terms))
            case Constant(number):
                return solver.IntConst(number)
            case Sum((term, Constant(number))):
                return self._number(term) + number
            case Product((left, right)) if not isinstance(left, Constant) and not isinstance(right, Constant):
                return self._number(left) * self._number(right)
            case Quotient((dividend, divisor)):
                return self._number(dividend) // self._number(divisor)
            case Remainder((dividend, divisor)):
                return self._number(dividend) % self._number(divisor)
            case Absolute((operand,)):
                return abs(self._number(operand))
            case Element((position, *choices)):
                constants: list[Any] = [choice.value for choice in choices if type(choice) is Constant]
                is_fixed = len(constants) == len(choices)
                low, high = (min(constants), max(constants)) if is_fixed else bounds(expression)
                chosen = solver.Element(
                    constants if is_fixed else self.as_variables(choices), self._number(position).Var()
                )
                return chosen if high - low < len(choices) + MOST_MISSING_VALUES else self.following(low, high, chosen)
            case Not() if test := value_test(expression):
                variable, value, has = test
                return self._tests(variable.index, Relation.EQ if has else Relation.NE, value)
            case Not((negated,)):
                return 1 - self._number(negated)
            case Sum() | Product():
                return self._sum(linear(expression))
        raise UnknownKind(expression)


def _are_two_terms(left: Expression, right: Expression) -> bool:
    """Neither is a part of a sum that could be gathered on one side."""
    return left is not right and type(left) not in LINEAR and type(right) not in LINEAR

"""Numbers and conditions of the basic kinds, in CP-SAT.

CP-SAT enumerates helper variables too. Where it counts, each one here is therefore a function of the declared
variables: every condition is reified in both directions, and every integer is tied by an equality.
"""

from collections.abc import Sequence
from operator import invert
from typing import Any

from ortools.sat.python import cp_model

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import (
    Absolute,
    And,
    Comparison,
    Condition,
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
    Variable,
)
from cpcompare.model.kinds import UnknownKind
from cpcompare.solvers.cp_sat.variables import Domain, Variables, compared
from cpcompare.transform.forms import Linear, comparison_with_number, linear, negation, value_test
from cpcompare.transform.subexpressions import once_for_alike

weighted_sum = cp_model.LinearExpr.weighted_sum
OPERATORS = {relation: relation.test for relation in Relation}


class Terms:
    def __init__(self, model: Any, variables: Variables, enumerates: bool) -> None:
        self.model, self.variables, self.enumerates = model, variables, enumerates
        self.intervals: dict[tuple[object, ...], Any] = {}
        self._bounds: dict[tuple[int, Relation, int], Any] = {}  # too many to find by a walk through each
        self._shared_helper = once_for_alike(self._new_helper)  # as an expert's would be

    def require(self, condition: Expression, when: Sequence[Any] = ()) -> None:
        """The condition holds wherever all the literals in `when` do."""
        if isinstance(condition, Or):
            self._require_any(condition.operands, when)
        elif (test := value_test(condition)) and test[0].index in self.variables.literals:
            self.model.add_bool_or([*map(invert, when), self._literal(*test)])
        elif isinstance(condition, Comparison):
            if when:
                self._post(condition).only_enforce_if(*when)
            elif not self._define(condition):
                self._post(condition)
        elif isinstance(condition, And):
            for part in condition.operands:
                self.require(part, when)
        elif isinstance(condition, Not) and isinstance(condition.operands[0], Comparison | And | Or | Not):
            self.require(negation(condition.operands[0]), when)
        else:
            raise UnknownKind(condition)

    def _require_any(self, parts: Sequence[Expression], when: Sequence[Any]) -> None:
        """The last part that is no literal yet needs none: it must hold where the others do not."""
        others, literals = [], []
        for part in parts:
            if test := value_test(part):
                literals.append(self._literal(*test))
            else:
                others.append(part)
        last = others.pop() if 0 < len(others) <= 2 else None
        literals += map(self.helper if self.enumerates else self._implying, others)
        if last is None:
            self.model.add_bool_or([*map(invert, when), *literals])
        else:
            self.require(last, [*when, *map(invert, literals)])

    def _implying(self, condition: Expression) -> Any:
        if comparison_with_number(condition):  # many clauses often name one bound
            return self.helper(condition)
        truth = self.variables.new_literal()
        self.require(condition, [truth])
        return truth

    def _define(self, comparison: Comparison) -> bool:
        """If it equates a variable or a literal with an operation, make that the result, with no helper between."""
        if comparison.relation is not Relation.EQ:
            return False
        for target, source in (comparison.operands, comparison.operands[::-1]):
            is_boolean = value_test(target) or (isinstance(target, Variable) and target.domain == (0, 1))
            if is_boolean and isinstance(source, Condition):
                self._reify(source, self.helper(target))
                return True
            if isinstance(target, Variable) and _is_operation(source):
                self._compute(source, self.helper(target))
                return True
        return False

    def _post(self, comparison: Comparison) -> Any:
        """The library's operators state a comparison of two variables in a third of the time."""
        left, right = comparison.operands
        if type(left) is Variable and type(right) is Variable and left is not right:
            integer = self.variables.integer
            return self.model.add(OPERATORS[comparison.relation](integer(left), integer(right)))
        return self.model.add_linear_expression_in_domain(*self._membership(comparison))

    def _membership(self, comparison: Comparison) -> tuple[Any, Any]:
        """A linear expression, and the set in which it lies exactly when the comparison holds."""
        if test := comparison_with_number(comparison):
            return self.variables.integer(test[0]), compared(*test[1:])
        left, right = comparison.operands
        if isinstance(left, Absolute) and isinstance(right, Constant):
            distances = compared(comparison.relation, int(right.value)).intersection_with(Domain.greater_or_equal(0))
            if not distances.is_empty():  # CP-SAT takes "a constant lies in the empty set" to be true
                return self.sum(linear(*left.operands)), distances.union_with(distances.negation())
        form = linear(left, right)
        return self._weighted(form), compared(comparison.relation, -form.constant)

    def sum(self, form: Linear) -> Any:
        return self._weighted(form) + form.constant

    def _weighted(self, form: Linear) -> Any:
        integer = self.variables.integer
        terms = [integer(term) if type(term) is Variable else self.helper(term) for term in form.terms]
        return terms[0] if form.coefficients == [1] else weighted_sum(terms, form.coefficients)

    def affine(self, expression: Expression) -> Any:
        """At most one variable, scaled and shifted, as CP-SAT's non-linear constraints want their arguments."""
        if isinstance(expression, Variable):
            return self.variables.integer(expression)
        if isinstance(expression, Constant):
            return expression.value
        form = linear(expression)
        is_affine = len(form.terms) <= 1 and not any(map(self._is_lookup, form.terms))
        return self.sum(form) if is_affine else self.integer(expression)

    def integer(self, expression: Expression) -> Any:
        """A variable that equals the expression."""
        if isinstance(expression, Variable):
            return self.variables.integer(expression)
        total = self.model.new_int_var(*bounds(expression), "")
        self.model.add(total == self.sum(linear(expression)))
        return total

    def helper(self, expression: Expression) -> Any:
        """What equals an expression that is not linear. For a condition it is a literal."""
        if isinstance(expression, Variable):
            return self.variables.integer(expression)
        if test := value_test(expression):
            return self._literal(*test)
        if bound := comparison_with_number(expression):
            if (key := (bound[0].index, *bound[1:])) not in self._bounds:
                self._bounds[key] = self._new_helper(expression)
            return self._bounds[key]
        if self._is_lookup(expression):
            return self._looked_up(*expression.operands)
        return self._shared_helper(expression)

    def _literal(self, variable: Variable, value: int, has: bool) -> Any:
        literal = self.variables.equals(variable, value)
        return literal if has else ~literal

    def _new_helper(self, expression: Any) -> Any:
        if isinstance(expression, Not):
            return ~self.helper(expression.operands[0])
        if isinstance(expression, Condition):
            self._reify(expression, result := self.variables.new_literal())
        else:
            self._compute(expression, result := self.model.new_int_var(*bounds(expression), ""))
        return result

    def _is_lookup(self, expression: Expression) -> bool:
        """A constant chosen by a variable that has a literal for each value, which makes it a sum of those."""
        if not isinstance(expression, Element):
            return False
        index, *choices = expression.operands
        has_literals = isinstance(index, Variable) and index.index in self.variables.literals
        return has_literals and set(map(type, choices)) == {Constant}

    def _looked_up(self, index: Any, *choices: Any) -> Any:
        literals = self.variables.literals[index.index]
        return weighted_sum(list(literals.values()), [choices[value].value for value in literals])

    def _reify(self, condition: Expression, truth: Any) -> None:
        model = self.model
        if isinstance(condition, Not):
            self._reify(condition.operands[0], ~truth)
        elif isinstance(condition, Comparison):
            total, allowed = self._membership(condition)
            model.add_linear_expression_in_domain(total, allowed).only_enforce_if(truth)
            model.add_linear_expression_in_domain(total, allowed.complement()).only_enforce_if(~truth)
        elif isinstance(condition, And | Or):  # an Or is the negation of the And of its negated parts
            is_and = isinstance(condition, And)
            parts = [self.helper(part) if is_and else ~self.helper(part) for part in condition.operands]
            every = truth if is_and else ~truth
            model.add_bool_and(parts).only_enforce_if(every)
            model.add_bool_or([every, *map(invert, parts)])
        else:
            raise UnknownKind(condition)

    def _compute(self, expression: Expression, result: Any) -> None:
        model = self.model
        if isinstance(expression, Absolute | Minimum | Maximum):
            operands = [self.sum(linear(each)) for each in expression.operands]
        else:
            operands = [each.value if type(each) is Constant else self.affine(each) for each in expression.operands]
        match expression:
            case Product():
                model.add_multiplication_equality(result, operands)
            case Quotient():
                model.add_division_equality(result, *operands)
            case Remainder():
                model.add_modulo_equality(result, *operands)
            case Absolute():
                model.add_abs_equality(result, *operands)
            case Minimum():
                model.add_min_equality(result, operands)
            case Maximum():
                model.add_max_equality(result, operands)
            case Element():
                model.add_element(operands[0], operands[1:], result)
            case _:
                raise UnknownKind(expression)


def _is_operation(expression: Expression) -> bool:
    if isinstance(expression, Product):
        return not any(isinstance(factor, Constant) for factor in expression.operands)
    return isinstance(expression, Quotient | Remainder | Absolute | Minimum | Maximum | Element)

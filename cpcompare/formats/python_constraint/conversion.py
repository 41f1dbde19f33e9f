"""Reads a python-constraint Problem. The library has no public way to do that, so this reads its attributes."""

import ast
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from numbers import Number
from typing import Any

import constraint as library
from constraint.parser import compile_to_constraints

from cpcompare.errors import InputError, ModelError
from cpcompare.formats.python_constraint.tracing import traced
from cpcompare.model.constraints import AllDifferent, predicate, table
from cpcompare.model.expressions import Condition, Operand, Value, Variable
from cpcompare.model.model import Model
from cpcompare.user_code import explain

TABULATED_COMBINATIONS = 100_000  # a table is exact whatever the function does, so only larger ones are traced
RELATIONS = {"Exact": operator.eq, "Min": operator.ge, "Max": operator.le}
TOTALS = {
    getattr(library, f"{target}{bound}{total}Constraint"): (bound, total)
    for target in ("", "Variable")
    for bound in RELATIONS
    for total in ("Sum", "Prod")
}


class Conversion:
    def __init__(self, problem: Any) -> None:
        if not isinstance(problem, library.Problem):
            raise InputError(f"expected a python-constraint Problem, not {problem!r:.60}")
        self.model = Model()
        # A search that was abandoned, as getSolution's is, leaves values hidden.
        domains = {name: [*domain, *domain._hidden] for name, domain in problem._variables.items()}
        codes = _codes(value for domain in domains.values() for value in domain)
        self._originals = {name: {codes[value]: value for value in domain} for name, domain in domains.items()}
        self._variables = {name: self.model.variable(str(name), values) for name, values in self._originals.items()}

        for constraint, scope in _added_by_the_user(problem):
            group = getattr(getattr(constraint, "_func", None), "__name__", type(constraint).__name__)
            names = list(scope or domains)
            self._add(group, self._conditions(constraint, names))
        for text in problem._str_constraints:
            self._add(text, self._formula(text))

    def _add(self, group: str, conditions: Iterator[Operand]) -> None:
        try:
            self.model.add(conditions, name=group)
        except Exception as error:
            raise ModelError(f"cannot convert the constraint {group}: {explain(error)}") from error

    def _conditions(self, constraint: Any, names: list[Hashable]) -> Iterator[Operand]:
        variables, kind = list(map(self._variable, names)), type(constraint)
        if kind is library.AllDifferentConstraint:
            yield AllDifferent(*variables)
        elif kind is library.AllEqualConstraint:
            yield from map(operator.eq, variables, variables[1:])
        elif kind in (library.InSetConstraint, library.NotInSetConstraint):
            yield from self._memberships(names, constraint._set, kind is library.InSetConstraint)
        elif kind in (library.SomeInSetConstraint, library.SomeNotInSetConstraint):
            found = sum(self._memberships(names, constraint._set, kind is library.SomeInSetConstraint))
            yield found == constraint._n if constraint._exact else found >= constraint._n
        elif kind in TOTALS:
            if hasattr(constraint, "target_var"):
                names = [*(getattr(constraint, "sum_vars", None) or constraint.product_vars), constraint.target_var]
            yield self._function(_total_test(constraint), names, is_formula=True)
        elif kind is library.FunctionConstraint:
            yield self._function(constraint._func, names)
        else:  # the user's own subclass of Constraint
            domains = {name: library.Domain(list(self._originals[name].values())) for name in names}
            yield self._function(
                lambda *values: constraint(names, domains, dict(zip(names, values, strict=True))), names
            )

    def _formula(self, text: str) -> Iterator[Operand]:
        """A string means what it does in Python. The library's own parser takes `x % y == z` for a sum."""
        words = dict.fromkeys(node.id for node in ast.walk(ast.parse(text.strip())) if isinstance(node, ast.Name))
        names = [word for word in words if word in self._variables]
        yield self._function(eval(f"lambda {', '.join(names)}: ({text})", {}), names, is_formula=True)

    def _memberships(self, names: list[Hashable], members: Any, inside: bool) -> Iterator[Condition]:
        for name in names:
            rows = [[code] for code, value in self._originals[name].items() if (value in members) == inside]
            yield table([self._variable(name)], rows)

    def _function(self, function: Callable[..., Any], names: Sequence[Hashable], is_formula: bool = False) -> Condition:
        variables, originals = list(map(self._variable, names)), [self._originals[name] for name in names]

        def holds(*codes: Value) -> bool:
            try:
                return bool(function(*map(dict.__getitem__, originals, codes)))
            except (ArithmeticError, LookupError):  # a script that works has ruled these values out elsewhere
                return False

        is_plain = all(type(value) is int for values in originals for value in values.values())
        is_worth_tracing = is_formula or math.prod(map(len, originals)) > TABULATED_COMBINATIONS
        condition = traced(function, variables, holds) if is_plain and is_worth_tracing else None
        return predicate(holds, variables) if condition is None else condition

    def _variable(self, name: Hashable) -> Variable:
        if name not in self._variables:
            raise ModelError(f"there is no variable {name!r}")
        return self._variables[name]


def _codes(values: Iterable[Any]) -> dict[Any, Value]:
    """Equal values get one code, and different ones different codes."""
    try:
        codes: dict[Any, Any] = dict.fromkeys(values)
    except TypeError as error:
        raise ModelError(f"a domain holds a value that cannot be a member of a set ({error}): use a tuple") from None
    taken = {value for value in codes if isinstance(value, str)}
    for value in codes:
        if isinstance(value, str):
            codes[value] = str.__str__(value)
        elif isinstance(value, Number) and value % 1 == 0:  # type: ignore[operator]
            codes[value] = int(value)  # type: ignore[call-overload]
        else:
            text = repr(value)
            while text in taken:
                text += "'"
            taken.add(text)
            codes[value] = text
    return codes


def _added_by_the_user(problem: Any) -> list[tuple[Any, Any]]:
    """Each solve adds the library's reading of the string constraints to the others. Those are left out."""

    def signature(constraint: Any, scope: Any) -> object:
        settings = {name: value for name, value in vars(constraint).items() if not name.startswith("_var")}
        return type(constraint), list(scope or []), settings

    if not (problem._str_constraints and problem._constraints):
        return list(problem._constraints)
    compiled = (compile_to_constraints([text], problem._variables) for text in problem._str_constraints)
    readings = [signature(constraint, scope) for each in compiled for constraint, scope, _ in each]
    return [added for added in problem._constraints if signature(*added) not in readings]


def _total_test(constraint: Any) -> Callable[..., Any]:
    """One of the twelve sum and product constraints as a function. A target variable's value comes last."""
    bound, total = TOTALS[type(constraint)]
    limit = getattr(constraint, f"_{bound}{total}".lower(), None)
    multipliers = getattr(constraint, "_multipliers", None)

    def test(*values: Any) -> Any:
        *terms, target = values if limit is None else (*values, limit)
        weighted = map(operator.mul, multipliers, terms) if multipliers else terms
        result = sum(weighted) if total == "Sum" else math.prod(terms)
        rounded = round(result, 10) if isinstance(result, float) else result  # as the library does
        return RELATIONS[bound](rounded, target)

    return test

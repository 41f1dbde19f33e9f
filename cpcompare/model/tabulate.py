"""The values of lowered expressions on every combination of their variables' values."""

import math
from collections.abc import Hashable
from itertools import product, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpcompare.model.constraints import ANY, Predicate, Table
from cpcompare.model.expressions import Comparison, Condition, Constant, Expression, Not, Variable
from cpcompare.model.forms import listing
from cpcompare.model.python_code import PythonCode


class Tabulator:
    """Expressions that differ only in which variables they name share one table, so they cost nothing more."""

    def __init__(self) -> None:
        self.evaluations = 0
        self._tables: dict[Hashable, NDArray[Any]] = {}
        self._domains: dict[int, int] = {}
        self._distinct_domains: dict[tuple[int, ...], int] = {}

    def table(self, expression: Expression, variables: list[Variable], budget: float = math.inf) -> NDArray[Any] | None:
        """An array with an axis for each variable, or None if it would take more than `budget` new evaluations."""
        axes = {variable.index: axis for axis, variable in enumerate(variables)}
        key = (_shape(expression, axes), *map(self._domain_number, variables))
        if key not in self._tables:
            if is_listed(expression):
                self._tables[key] = _from_rows(expression, variables)
            elif (combinations := math.prod(len(variable.domain) for variable in variables)) <= budget:
                self.evaluations += combinations
                self._tables[key] = _evaluated(expression, variables)
        return self._tables.get(key)

    def values(self, expression: Expression, variable: Variable) -> NDArray[np.int64]:
        """The value of an expression of one variable at each position."""
        table = self.table(expression, [variable])
        assert table is not None
        return table.astype(np.int64, copy=False)

    def _domain_number(self, variable: Variable) -> int:
        if id(variable.domain) not in self._domains:
            number = self._distinct_domains.setdefault(variable.domain, len(self._distinct_domains))
            self._domains[id(variable.domain)] = number
        return self._domains[id(variable.domain)]


def is_listed(expression: Expression) -> bool:
    """Whether its table can be filled in from rows or truths that it already has."""
    match expression:
        case Not((inner,)):
            return is_listed(inner)
        case Predicate():
            return len(expression.scope) == len(expression.operands) > 0
    return isinstance(expression, Table) and bool(expression.operands)


def _shape(expression: Expression, axes: dict[int, int]) -> object:
    kind = type(expression)
    if isinstance(expression, Variable):
        return axes[expression.index]
    if isinstance(expression, Constant):
        return (expression.value,)
    operands = [_shape(operand, axes) for operand in expression.operands]
    if isinstance(expression, Comparison):
        return (expression.relation.value, *operands)
    details = expression.details if kind in (Table, Predicate) else map(id, expression.details)
    return (kind, *details, *operands)


def _evaluated(expression: Expression, variables: list[Variable]) -> NDArray[Any]:
    code = PythonCode("x{}")
    function = code.function(", ".join(f"x{variable.index}" for variable in variables), code.source(expression))
    domains = [variable.domain for variable in variables]
    values = starmap(function, product(*domains))
    kind = np.bool_ if isinstance(expression, Condition) else np.int64
    return np.fromiter(values, kind).reshape(list(map(len, domains)))


def _from_rows(expression: Any, variables: list[Variable]) -> NDArray[np.bool_]:
    if isinstance(expression, Not):
        return ~_from_rows(expression.operands[0], variables)
    if isinstance(expression, Predicate):
        columns = list(expression.operands)
        truths = np.frombuffer(expression.truth, np.bool_).reshape([len(column.domain) for column in columns])
    else:
        listed = listing(expression)
        columns = listed.variables
        truths = np.zeros([len(column.domain) for column in columns], np.bool_)
        positions = [{ANY: slice(None)} | {value: at for at, value in enumerate(each.domain)} for each in columns]
        for row in listed.rows:
            truths[tuple(map(dict.__getitem__, positions, row))] = True
    order = [column.index for column in columns]
    return truths.transpose([order.index(variable.index) for variable in variables])

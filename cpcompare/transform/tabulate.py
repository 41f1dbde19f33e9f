"""The values of lowered expressions on every combination of their variables' values."""

import math
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import chain, combinations, count, repeat, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpcompare.model.bounds import magnitude
from cpcompare.model.constraints import ANY, AllDifferent, OnVariables, Predicate, Regular, Table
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
    Remainder,
    Sum,
    Variable,
)
from cpcompare.model.globals.base import Global
from cpcompare.model.kinds import UnknownKind
from cpcompare.transform.forms import listing

LONG_EXPRESSION = 256  # a longer one counts as several evaluations
FOLDS: dict[type, Any] = {
    Sum: np.add,
    Product: np.multiply,
    Minimum: np.minimum,
    Maximum: np.maximum,
    And: np.logical_and,
    Or: np.logical_or,
}


class Tabulator:
    """Expressions that differ only in which variables they name share one table, so they cost nothing more."""

    def __init__(self) -> None:
        self.evaluations = 0
        self._tables: dict[Hashable, NDArray[Any]] = {}
        self._numbers: dict[int, tuple[int, Hashable]] = {}
        self._distinct: dict[Hashable, int] = {}
        self._axes: dict[tuple[int, int, type], NDArray[Any]] = {}

    def table(self, expression: Expression, variables: list[Variable], budget: float = math.inf) -> NDArray[Any] | None:
        """An array with an axis for each variable, or None if it would take more than `budget` new evaluations."""
        domains = tuple([self.number_of(variable.domain) for variable in variables])
        key = self.likeness(expression, [variable.index for variable in variables], domains)
        if (table := self._tables.get(key)) is None:
            shape = tuple(len(variable.domain) for variable in variables)
            if (evaluations := math.prod(shape) * (1 + expression.size // LONG_EXPRESSION)) > budget:
                return None
            self.evaluations += evaluations
            kind = _narrowest_kind(max(map(magnitude, [expression, *variables])))
            values = {each.index: self._axis(each, len(shape) - axis, kind) for axis, each in enumerate(variables)}
            table = self._tables[key] = np.empty(shape, np.bool_ if isinstance(expression, Condition) else np.int64)
            table[...] = _evaluated(expression, values, kind)
        return table

    def values(self, expression: Expression, variable: Variable) -> NDArray[np.int64]:
        """The value of an expression of one variable at each position."""
        table = self.table(expression, [variable])
        assert table is not None
        return table.astype(np.int64, copy=False)

    def likeness(self, expression: Expression, indexes: Sequence[int], domains: Hashable) -> Hashable:
        """The same for expressions that differ only in their variables, given these and their domains' numbers."""
        axes = dict(zip(indexes, count()))
        key: list[Any] = [domains]
        parts: list[Any] = [expression]
        for part in parts:  # one plain loop, since most of a translation's constraints come through it
            if (kind := type(part)) is Variable:
                key.append(axes[part.index])
            elif kind is Constant:
                key += kind, part.value
            elif kind is Comparison:
                parts += part.operands
                key.append(part.relation.test)
            elif kind is Element and part.constants:
                key += kind, None, self.number_of(part.constants)
                parts.append(part.operands[0])
            else:
                parts += (operands := part.operands)
                key += kind, len(operands)
                if kind not in FOLDS:
                    key += map(id if kind is Regular else self.number_of, part.details)
        return tuple(key)

    def number_of(self, shared: Hashable) -> int:
        """The same for all that are equal. A domain or a table's rows are hashed only once."""
        if id(shared) not in self._numbers:  # it is kept, so that no other object takes its id
            self._numbers[id(shared)] = self._distinct.setdefault(shared, len(self._distinct)), shared
        return self._numbers[id(shared)][0]

    def _axis(self, variable: Variable, dimensions: int, kind: type) -> NDArray[Any]:
        key = self.number_of(variable.domain), dimensions, kind
        if key not in self._axes:
            self._axes[key] = np.array(variable.domain, kind).reshape(len(variable.domain), *[1] * (dimensions - 1))
        return self._axes[key]


def _narrowest_kind(largest: int) -> type:
    """Narrower integers are several times quicker."""
    return np.int16 if largest < 2**14 else np.int32 if largest < 2**30 else np.int64 if largest < 2**62 else object


def _evaluated(expression: Expression, values: dict[int, NDArray[Any]], kind: type) -> Any:
    """Each variable's values lie along an axis of their own, and broadcasting forms the combinations."""
    if isinstance(expression, Variable):
        return values[expression.index]
    if isinstance(expression, Constant):
        return np.array([expression.value], kind)
    if isinstance(expression, OnVariables):
        return _looked_up(expression, values)
    if isinstance(expression, Element) and (constants := expression.constants):
        index = _evaluated(expression.operands[0], values, kind)
        return np.take(np.array(constants, kind), _places(index.astype(kind), len(constants) - 1))
    operands = [_evaluated(operand, values, kind) for operand in expression.operands]
    if isinstance(expression, Comparison):
        return expression.relation.test(*operands)
    if not isinstance(expression, Condition):  # NumPy would add truths as logic does
        operands = [each if each.dtype == kind else each.astype(np.int64).astype(kind) for each in operands]
    if (fold := FOLDS.get(type(expression))) and operands:
        return reduce(fold, operands)
    match expression:
        case Not():
            return ~operands[0]
        case Absolute():
            return abs(operands[0])
        case Quotient() | Remainder():
            divisor = np.where(operands[1] == 0, 1, operands[1])
            return operands[0] // divisor if isinstance(expression, Quotient) else operands[0] % divisor
        case Element():
            index, chosen, *others = operands
            if all(term.size == 1 for term in operands[1:]):
                return np.take(np.concatenate([term.ravel() for term in operands[1:]]), _places(index, len(others)))
            for place, term in enumerate(others, 1):
                chosen = np.where(index == place, term, chosen)
            return chosen
        case AllDifferent():
            return reduce(np.logical_and, starmap(np.not_equal, combinations(operands, 2)), np.array([True]))
        case Global():
            columns = np.broadcast_arrays(np.zeros(1), *operands)
            found = [
                expression.value_at(*row[1:]) for row in zip(*(each.ravel().tolist() for each in columns), strict=True)
            ]
            return np.array(found, np.bool_ if isinstance(expression, Condition) else kind).reshape(columns[0].shape)
        case And() | Or() | Sum():
            return np.array([isinstance(expression, And)], kind if isinstance(expression, Sum) else np.bool_)
    raise UnknownKind(expression)


def _places(index: NDArray[Any], last: int) -> NDArray[np.int64]:
    return np.asarray(np.clip(index.astype(np.result_type(index, np.int64)), 0, last), np.int64)


def _looked_up(condition: OnVariables, values: dict[int, NDArray[Any]]) -> Any:
    def positions(variable: Variable) -> NDArray[np.int64]:
        return np.arange(len(variable.domain)).reshape(values[variable.index].shape)

    if isinstance(condition, Regular):
        state = np.zeros(1, np.int64)
        for letter in condition.operands:
            state = np.array(condition.automaton.successors(letter.domain), np.int64)[state, positions(letter)]
        return np.isin(state, list(condition.automaton.accepting))
    if isinstance(condition, Predicate):
        columns = list(condition.operands)
        truths = np.frombuffer(condition.truth, np.bool_).reshape([len(column.domain) for column in columns])
    elif isinstance(condition, Table):
        columns, truths = _truths_of(condition)
    else:
        raise UnknownKind(condition)
    return np.atleast_1d(truths[tuple(map(positions, columns))])


def _truths_of(table: Table) -> tuple[list[Variable], NDArray[np.bool_]]:
    columns, rows = list(table.operands), table.rows
    is_simple = len(table.scope) == len(columns) > 0 and len(rows) > 0 and ANY not in chain.from_iterable(rows)
    listed = None if is_simple else listing(table)
    columns = listed.variables if listed else columns
    truths = np.zeros([len(column.domain) for column in columns], np.bool_)
    places = [{ANY: slice(None)} | {value: at for at, value in enumerate(each.domain)} for each in columns]
    if listed:
        for row in listed.rows:
            truths[tuple(map(dict.__getitem__, places, row))] = True
    else:  # all rows at once
        cells = np.array(
            [list(map(place.get, own, repeat(-1))) for place, own in zip(places, zip(*rows, strict=True), strict=True)]
        )
        truths[tuple(cells[:, (cells >= 0).all(axis=0)])] = True
    return columns, truths

"""Turns lowered conditions into Python functions, so that the Python solvers run as fast as hand-written tests."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from operator import add
from typing import Any

from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import ANY, AllDifferent, Predicate, Regular, Row, Table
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
from cpcompare.model.globals.base import Global
from cpcompare.model.kinds import UnknownKind
from cpcompare.transform.forms import Linear, linear

LONGEST_CHAIN = 40  # Python compiles a + b + ... by recursion, so longer sums go through sum()
MANY_FUNCTIONS = 1000
NUMBER = re.compile(r"\b(\d+)")
SUMS = (Sum, Product)
SIGNS = {relation: relation.value for relation in Relation}


def as_function(expression: Expression) -> Callable[[Sequence[int]], Any]:
    """A problem's condition or term as a function of the values in declared order. It reads only those in its scope."""
    code = PythonCode("values[{}]")
    return code.function("values", code.source(expression))


class Functions:
    """Makes conditions into functions of their variables' values. The same test on other variables is compiled once."""

    def __init__(self) -> None:
        self._places: dict[int, int] = {}
        self._code = PythonCode("x{}", self._places)
        self._function, self._maker = cache(self._compiled), cache(self._compiled_maker)

    def all_of(self, conditions: Iterable[Expression], scope: Sequence[int]) -> Callable[..., Any]:
        self._places.update(zip(scope, range(len(scope)), strict=True))
        return self._function(len(scope), self._code.all_of(conditions))

    def _compiled(self, arity: int, source: str) -> Callable[..., Any]:
        """Past many functions, those that differ only in their numbers are closures, a little slower to call."""
        parameters = ", ".join(f"x{place}" for place in range(arity))
        if self._function.cache_info().currsize < MANY_FUNCTIONS:
            return self._code.function(parameters, source)
        pieces = NUMBER.split(source)
        closure: Callable[..., Any] = self._maker(parameters, *pieces[::2])(*map(int, pieces[1::2]))
        return closure

    def _compiled_maker(self, parameters: str, *pieces: str) -> Callable[..., Any]:
        numbers = [f"n{place}" for place in range(len(pieces) - 1)]
        source = "".join(map(add, pieces, [*numbers, ""]))
        return self._code.function(", ".join(numbers), f"lambda {parameters}: {source}")


class PythonCode:
    """Writes source in which the variable with index i is `reference.format(i)`. No user text enters the source."""

    def __init__(self, reference: str, places: Mapping[int, int] | None = None) -> None:
        """With `places`, it is `reference.format(places[i])`."""
        self._reference, self._places = reference, places
        self._names: dict[str, Any] = {}
        self._tables: dict[int, tuple[dict[tuple[int, ...], str], Table]] = {}  # many often share their rows

    def function(self, parameters: str, source: str) -> Callable[..., Any]:
        compiled: Callable[..., Any] = eval(f"lambda {parameters}: {source}", self._names)
        return compiled

    def name_of(self, data: object) -> str:
        """A name by which the source can reach an object."""
        name = f"data{len(self._names)}"
        self._names[name] = data
        return name

    def all_of(self, conditions: Iterable[Expression]) -> str:
        return " and ".join(map(self.source, conditions)) or "True"

    def source(self, expression: Expression) -> str:
        """Most parts are leaves and short comparisons, for which `match` would be several times slower."""
        if type(expression) is Variable:
            return self._reference.format(self._places[expression.index] if self._places else expression.index)
        if type(expression) is Constant:
            return f"({int(expression.value)})"
        if type(expression) is Comparison:
            left, right = expression.operands
            if type(left) in SUMS or type(right) in SUMS:
                return self._comparison(expression.relation, linear(left, minus=right))
            return f"({self.source(left)} {SIGNS[expression.relation]} {self.source(right)})"
        match expression:
            case Or():
                return f"({' or '.join(map(self.source, expression.operands)) or 'False'})"
            case And():
                return f"({self.all_of(expression.operands)})"
            case Sum() | Product((Constant(), _) | (_, Constant())):
                return self._weighted_sum(linear(expression))
            case Product((left, right)):
                return f"({self.source(left)} * {self.source(right)})"
            case Quotient((dividend, divisor)):
                return f"({self.source(dividend)} // {self._nonzero(divisor)})"
            case Remainder((dividend, divisor)):
                return f"({self.source(dividend)} % {self._nonzero(divisor)})"
            case Absolute((operand,)):
                return f"abs({self.source(operand)})"
            case Minimum(terms):
                return f"min({self._tuple(terms)})"
            case Maximum(terms):
                return f"max({self._tuple(terms)})"
            case Element((position, *choices)):
                return f"{self._choices(choices)}[{self.source(position)} % {len(choices)}]"
            case Not((negated,)):
                return f"(not {self.source(negated)})"
            case AllDifferent(terms):
                return f"(len(set({self._tuple(terms)})) == {len(terms)})"
            case Global():
                return f"{self.name_of(expression.value_at)}(*{self._tuple(expression.operands)})"
            case Table():
                return self._table(expression)
            case Predicate():
                return self._predicate(expression)
            case Regular():
                return f"{self.name_of(expression.automaton.accepts)}({self._tuple(expression.operands)})"
        raise UnknownKind(expression)

    def _tuple(self, terms: Sequence[Expression]) -> str:
        return f"({''.join(f'{self.source(term)}, ' for term in terms)})"

    def _choices(self, terms: Sequence[Any]) -> str:
        """Many numbers would be slow to compile."""
        if len(terms) > LONGEST_CHAIN and set(map(type, terms)) == {Constant}:
            return self.name_of([term.value for term in terms])
        return self._tuple(terms)

    def _nonzero(self, divisor: Expression) -> str:
        # Not only where its bounds hold 0: an undefined part of it may take it outside them.
        return self.source(divisor) if _is_plainly_nonzero(divisor) else f"({self.source(divisor)} or 1)"

    def _comparison(self, relation: Relation, difference: Linear) -> str:
        """Negative terms cross to the right, so that x - y != 0 costs what x != y does."""
        weighted = list(zip(difference.coefficients, difference.terms, strict=True))
        left = [self._scaled(weight, term) for weight, term in weighted if weight > 0]
        right = [self._scaled(-weight, term) for weight, term in weighted if weight < 0]
        if difference.constant > 0 and not left:
            left.append(str(difference.constant))
        elif difference.constant:
            right.append(str(-difference.constant))
        return f"({_added(left)} {relation.value} {_added(right)})"

    def _weighted_sum(self, form: Linear) -> str:
        parts = [self._scaled(weight, term) for weight, term in zip(form.coefficients, form.terms, strict=True)]
        return f"({_added(parts + [str(form.constant)] * bool(form.constant))})"

    def _scaled(self, weight: int, term: Expression) -> str:
        return ("" if weight == 1 else "-" if weight == -1 else f"{weight} * ") + self.source(term)

    def _table(self, table: Table) -> str:
        """One set look-up for each pattern of wildcards."""
        if id(table.rows) not in self._tables:
            named = {columns: self.name_of(rows) for columns, rows in _by_pattern(table).items()}
            self._tables[id(table.rows)] = named, table  # holding the table keeps the id from reuse
        lookups = [
            f"{self._tuple([table.operands[column] for column in columns])} in {name}"
            for columns, name in self._tables[id(table.rows)][0].items()
        ]
        return f"({' or '.join(lookups) or 'False'})"

    def _predicate(self, predicate: Predicate) -> str:
        offsets, stride = [], 1
        for variable in reversed(predicate.operands):
            offset = {value: position * stride for position, value in enumerate(variable.domain)}
            offsets.append(f"{self.name_of(offset)}[{self.source(variable)}]")
            stride *= len(variable.domain)
        return f"{self.name_of(predicate.truth)}[{_added(offsets)}]"


def _by_pattern(table: Table) -> dict[tuple[int, ...], set[Row]]:
    """By the columns in which they have no wildcard, the rows' cells in those."""
    if table.rows and ANY not in set().union(*table.rows):
        return {tuple(range(len(table.operands))): set(table.rows)}
    patterns = defaultdict(set)
    for row in table.rows:
        columns = tuple(column for column, cell in enumerate(row) if cell is not ANY)
        patterns[columns].add(tuple(row[column] for column in columns))
    return patterns


def _is_plainly_nonzero(expression: Expression) -> bool:
    low, high = bounds(expression)
    return not expression.operands and (low > 0 or high < 0)


def _added(parts: list[str]) -> str:
    if len(parts) > LONGEST_CHAIN:
        return f"sum(({', '.join(parts)}))"
    return " + ".join(parts).replace(" + -", " - ") or "0"

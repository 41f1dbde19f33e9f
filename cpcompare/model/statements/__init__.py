"""How a model holds its constraints: one by one, or a series of like ones as arrays."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.expressions import Condition, Constant, Expression, Variable
from cpcompare.model.statements.filling import filler

Item = TypeVar("Item")


class Constraint(NamedTuple):
    condition: Condition
    group: str

    @property
    def length(self) -> int:
        return 1

    def scopes(self) -> Iterable[tuple[int, ...]]:
        return [self.condition.scope]

    def indexes_in(self, part: Expression) -> Collection[int]:
        return part.scope

    def listed(self, variables: Sequence[Variable]) -> list[Constraint]:
        return [self]


class Series(NamedTuple):
    """Constraints that differ only in their variables and their numbers.

    The condition is on the `blanks`, which are numbered from 0, and on the `number_blanks`, which follow them. Each row
    of `indexes` names a variable for each blank, and each row of `numbers` a constant for each number blank.

    Unless the condition is plain, it has no number blank, and each blank has the domain of its variables.
    """

    condition: Condition
    group: str
    blanks: tuple[Variable, ...]
    indexes: array[int]
    number_blanks: tuple[Variable, ...] = ()
    numbers: Sequence[int] = ()
    places: Sequence[int] = ()  # of its rows among all the model's constraints, unless they stand together

    @property
    def length(self) -> int:
        return len(self.indexes) // len(self.blanks)

    def columns(self, of_variables: Callable[[int], Any] | None = None) -> list[Iterable[Any]]:
        """For each blank of either kind. A function may put something else for each variable's index."""
        indexes, numbers = _columns(self.indexes, len(self.blanks)), _columns(self.numbers, len(self.number_blanks))
        return [*(map(of_variables, each) if of_variables else each for each in indexes), *numbers]

    def rows(self) -> Iterator[tuple[int, ...]]:
        """Of the indexes."""
        return zip(*_columns(self.indexes, len(self.blanks)), strict=True)

    def scopes(self) -> Iterable[tuple[int, ...]]:
        return self.rows()

    def row(self, number: int) -> Series:
        """That one alone."""
        width, count = len(self.blanks), len(self.number_blanks)
        indexes = self.indexes[number * width : (number + 1) * width]
        numbers = self.numbers[number * count : (number + 1) * count]
        return Series(self.condition, self.group, self.blanks, indexes, self.number_blanks, numbers)

    def blanks_in(self, part: Expression) -> list[int]:
        """Those for variables."""
        return [blank for blank in part.scope if blank < len(self.blanks)]

    def indexes_in(self, part: Expression) -> Collection[int]:
        """Of the variables that any row has in this part of the condition."""
        return set().union(*(self.indexes[blank :: len(self.blanks)] for blank in self.blanks_in(part)))

    def listed(self, variables: Sequence[Variable]) -> list[Constraint]:
        fill = filler(self.condition, {blank: blank for blank in self.condition.scope})
        columns, constant = self.columns(variables.__getitem__), cache(Constant)
        columns[len(self.blanks) :] = [map(constant, each) for each in columns[len(self.blanks) :]]
        return [Constraint(fill(row), self.group) for row in zip(*columns, strict=True)]


Statement: TypeAlias = Constraint | Series


@no_garbage_collection()
def listed(statements: Sequence[Any], variables: Sequence[Variable]) -> list[Constraint]:
    if Series not in map(type, statements):
        return list(statements)
    return in_order(statements, lambda statement: statement.listed(variables))


def in_order(statements: Iterable[Statement], items_of: Callable[[Statement], Iterable[Item]]) -> list[Item]:
    """An item for each constraint, in the order in which those were stated."""
    others: list[Item] = []
    placed: list[tuple[int, Item]] = []
    for statement in statements:
        if isinstance(statement, Series) and statement.places:
            placed += zip(statement.places, items_of(statement), strict=True)
        else:
            others += items_of(statement)
    if not placed:
        return others
    items: list[Item] = []
    remaining = iter(others)
    for place, item in sorted(placed, key=itemgetter(0)):
        if place > len(items):
            items += islice(remaining, place - len(items))
        items.append(item)
    return items + list(remaining)


def _columns(cells: Sequence[int], width: int) -> list[Sequence[int]]:
    return [cells[place::width] for place in range(width)]

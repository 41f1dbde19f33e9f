"""Keeps the like constraints of a large file as series, without an expression for each.

A constraint's shape is all that its meaning depends on. The calls are read a column at a time, and are split wherever
their shapes differ. The builder makes the condition of a series once, from a call that has its shape and stand-ins for
its variables and numbers.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any, NamedTuple

from cpcompare.formats.flatzinc.builtins import LINEAR_LOGIC
from cpcompare.formats.flatzinc.signatures import signature
from cpcompare.formats.flatzinc.unknowns import BOOLEAN, Call, Unknown
from cpcompare.model.expressions import Comparison, Constant, Expression, Relation, Variable
from cpcompare.model.statements import Series
from cpcompare.model.statements.gathering import blanks

FEWEST_CALLS = 10_000  # a smaller file gains little
FEWEST_ROWS = 48
DEEPEST = 4  # of the definitions in one row
MOST_SIGNED = 4  # terms of a sum whose signs are a part of its shape
FIRST_NUMBER = 1000  # that stands in for a row's numbers. Those in a meaning itself are smaller.
VARIABLE, NUMBER, CALL = "variable", "number", "call"
_UNITS = {1, -1}


class _Column(NamedTuple):
    """One part of each row."""

    kind: str  # a letter of a signature, or CALL
    cells: Sequence[Any]
    depth: int = 0


@dataclass
class _Alike:
    """Calls that have one shape, as far as they have been read."""

    calls: Sequence[Call]
    unread: list[_Column]  # the next is the last
    shape: list[Any] = field(default_factory=list)
    indexes: list[Sequence[int]] = field(default_factory=list)
    numbers: list[Sequence[int]] = field(default_factory=list)
    definitions: list[Sequence[Call]] = field(default_factory=list)  # that stand within them

    def split(self, keys: Sequence[Any]) -> Iterator["_Alike"]:
        """Into those of one key, where they are enough."""
        by_key = defaultdict(list)
        for place, key in enumerate(keys):
            by_key[key].append(place)
        for places in by_key.values():
            if len(places) >= FEWEST_ROWS:
                yield self._at(places)

    def _at(self, places: list[int]) -> "_Alike":
        def of(cells: Sequence[Any]) -> list[Any]:
            return list(map(cells.__getitem__, places))

        unread = [column._replace(cells=of(column.cells)) for column in self.unread]
        read: Iterator[Any] = (list(map(of, columns)) for columns in (self.indexes, self.numbers, self.definitions))
        return _Alike(of(self.calls), unread, list(self.shape), *read)

    def expect(self, *columns: _Column) -> None:
        self.unread += reversed(columns)


def is_large(calls: Iterable[Call], unknowns: Iterable[Unknown]) -> bool:
    stated = sum(call.defines is None and call.name in LINEAR_LOGIC for call in calls)
    return stated + sum(map(is_shared, unknowns)) >= FEWEST_CALLS


def can_fold(unknown: Unknown) -> bool:
    """Whether it only names a condition for one other constraint, and may need no term."""
    return unknown.uses == 2 and not unknown.is_named and bool(_named_condition(unknown))


def is_shared(unknown: Unknown) -> bool:
    """Whether it names a compound condition for several constraints. Its definition is then one more of them."""
    return unknown.uses > 2 and _named_condition(unknown) not in ("", "ii")


def _named_condition(unknown: Unknown) -> str:
    """The letters of what it takes, if there is one."""
    if not ((call := unknown.definition) and call.name in LINEAR_LOGIC and unknown.domain == BOOLEAN):
        return ""
    found = signature(call.name, len(call.arguments))
    return found.builtin.takes if found.truth == "reif" else ""


def gathered(
    calls: Sequence[Call], relation_of: Callable[[Call], Any], condition_of: Callable[[Call], Any]
) -> Iterator[tuple[Series, Sequence[Call], Iterable[Call]]]:
    """Each series, still without its places, with the calls that are its rows and the definitions within those.

    Each unknown has its term by now, unless it can fold.
    """
    waiting = [_Alike(calls, [_Column(CALL, calls)])] if len(calls) >= FEWEST_ROWS else []
    while waiting:
        alike = waiting.pop()
        while alike.unread:
            keys = _keys(alike.unread)
            if keys.count(keys[0]) < len(keys):
                waiting += alike.split(keys)
                break
            if not _read(alike, alike.unread.pop(), keys[0]):
                break
        else:
            with suppress(OverflowError):
                indexes, numbers = (
                    array("q", chain.from_iterable(zip(*each, strict=True))) for each in (alike.indexes, alike.numbers)
                )
                if own := blanks(len(alike.indexes)):
                    call, others = _StandIns(alike.shape, relation_of).call(), blanks(len(alike.numbers), len(own))
                    condition = _on_blanks(condition_of(call), own, others)
                    series = Series(condition, call.name, own, indexes, others, numbers, array("q"))
                    yield series, alike.calls, chain.from_iterable(alike.definitions)


def _keys(unread: list[_Column]) -> list[Any]:
    """What the next column adds to the shape of each row. An unknown in it gives way to its term first."""
    kind, cells, depth = unread[-1]
    if kind == CALL:
        return [(call.name, len(call.arguments)) for call in cells]
    if kind == "N":
        return [_shape_of_sum(*arguments[:3]) for arguments in cells]
    if kind == "B":
        return list(map(len, cells))
    roots = [each.merged_into or each if type(each) is Unknown else each for each in cells]
    terms = [each.term if type(each) is Unknown and each.term is not None else each for each in roots]
    unread[-1] = _Column(kind, terms, depth)
    return list(map(type if kind == "i" else _shape_of_truth, terms))


def _shape_of_sum(weights: tuple[int, ...], terms: Sequence[Any], constant: int) -> tuple[Any, ...] | None:
    """Only weights of 1 and -1 can be a part of it. If one is negative, the constant's sign decides its side."""
    if len(weights) != len(terms) or 0 in weights:
        return None
    if not _UNITS.issuperset(weights) or (len(weights) > MOST_SIGNED and -1 in weights):
        return len(weights), (), None
    return len(weights), weights, (constant > 0) - (constant < 0) if -1 in weights else None


def _shape_of_truth(term: Any) -> Any:
    if type(term) is Variable:
        return VARIABLE if term.domain == (0, 1) else None
    if type(term) is Unknown:
        return CALL if term.definition else None
    return term.relation if type(term) is Comparison else term if type(term) is int and term in BOOLEAN else None


def _read(alike: _Alike, column: _Column, key: Any) -> bool:
    """All its cells have this key. False if they can be no part of a series."""
    kind, cells, depth = column
    if kind == CALL:
        if key[0] not in LINEAR_LOGIC or depth > DEEPEST:
            return False
        takes, arguments = signature(*key).takes, [call.arguments for call in cells]
        places = range(3 if takes[0] == "N" else 0, len(takes) - (depth > 0))  # a definition's last is what it defines
        alike.expect(*(_Column(takes[place], [each[place] for each in arguments], depth) for place in places))
        alike.expect(*[_Column("N", arguments)] * (takes[0] == "N"))
    elif kind == "N" and key:
        weights, terms, constants = ([each[place] for each in cells] for place in range(3))
        alike.numbers += () if key[1] else zip(*weights, strict=True)
        alike.expect(*[_Column("i", constants if key[2] is None else list(map(abs, constants)))] * (key[2] != 0))
        alike.expect(*(_Column("i", each) for each in zip(*terms, strict=True)))
    elif kind == "B":
        alike.expect(*(_Column("b", each, depth) for each in zip(*cells, strict=True)))
    elif key is Variable or key is VARIABLE:
        alike.indexes.append([variable.index for variable in cells])
        key = VARIABLE
    elif key is int or key is Constant:
        alike.numbers.append(cells if key is int else [constant.value for constant in cells])
        key = NUMBER
    elif key is CALL:
        alike.definitions.append([unknown.definition for unknown in cells])
        alike.expect(_Column(CALL, alike.definitions[-1], depth + 1))
    elif isinstance(key, Relation):
        alike.expect(*(_Column("i", each) for each in zip(*(each.operands for each in cells), strict=True)))
    elif type(key) is not int:
        return False
    alike.shape.append(key)
    return True


class _StandIns:
    """They are made in the order in which a row lists what they stand for."""

    def __init__(self, shape: Iterable[Any], relation_of: Callable[[Call], Any]) -> None:
        self._shape, self._relation_of = iter(shape), relation_of
        self._indexes, self._numbers = count(), count(FIRST_NUMBER)

    def call(self, is_definition: bool = False) -> Call:
        name, length = next(self._shape)
        takes = signature(name, length).takes
        arguments = self._sum() if takes[0] == "N" else []
        for letter in takes[len(arguments) : length - is_definition]:
            if letter == "B":
                arguments.append([self._truth() for _ in range(next(self._shape))])
            else:
                arguments.append(self._integer() if letter == "i" else self._truth())
        return Call(name, arguments + [1] * is_definition, 0)

    def _sum(self) -> list[Any]:
        length, weights, sign = next(self._shape)
        weights = weights or tuple(islice(self._numbers, length))
        terms = [self._integer() for _ in weights]
        constant: Any = 0 if sign == 0 else self._integer()
        return [weights, terms, constant * (sign or 1)]

    def _integer(self) -> Unknown | int:
        return next(self._numbers) if next(self._shape) == NUMBER else _standing_for(*blanks(1, next(self._indexes)))

    def _truth(self) -> Unknown | int:
        if (key := next(self._shape)) == VARIABLE:
            return _standing_for(Variable(next(self._indexes), "", (0, 1)))
        if isinstance(key, Relation):
            return _standing_for(
                self._relation_of(Call(f"int_{key.name.lower()}", [self._integer(), self._integer()], 0))
            )
        return _standing_for(self._relation_of(self.call(is_definition=True))) if key == CALL else int(key)


def _standing_for(term: Expression) -> Unknown:
    unknown = Unknown("", None, 0)
    unknown.term = term
    return unknown


def _on_blanks(expression: Any, own: Sequence[Variable], others: Sequence[Variable]) -> Any:
    if isinstance(expression, Variable):
        return own[expression.index]
    if isinstance(expression, Constant):
        return others[int(expression.value) - FIRST_NUMBER] if int(expression.value) >= FIRST_NUMBER else expression
    return expression.with_operands([_on_blanks(each, own, others) for each in expression.operands])

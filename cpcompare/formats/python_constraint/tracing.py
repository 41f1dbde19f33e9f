"""Turns a Python function of integers into a condition, by running it on stand-ins that record what it does.

So SEND + MORE == MONEY becomes one linear equation, and not a table of a hundred million rows.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NoReturn

from cpcompare.model.evaluator import evaluator
from cpcompare.model.expressions import And, Condition, Constant, Expression, Or, Variable, as_number
from cpcompare.model.idioms import can_equal, power

MOST_PATHS = 200
SAMPLES = 200


class Untraceable(BaseException):
    """The function needs real values. It is no Exception, so the function's own handlers let it pass."""


def traced(function: Callable[..., Any], variables: Sequence[Variable], holds: Callable[..., bool]) -> Condition | None:
    """None if the function does more than arithmetic, comparison and branching.

    `holds` is the function on real values. No stand-in can notice `type` or `is`, so the two are compared.
    """
    if "type" in getattr(getattr(function, "__code__", None), "co_names", ()):
        return None
    try:
        condition = _all_paths(function, variables)
    except (Exception, Untraceable):
        return None
    test, dice = evaluator(condition), Random(0)
    for _ in range(SAMPLES):
        values: Any = {variable.index: dice.choice(variable.domain) for variable in variables}
        if test(values) != holds(*(values[variable.index] for variable in variables)):
            return None
    return condition


def _all_paths(function: Callable[..., Any], variables: Sequence[Variable]) -> Condition:
    """Run the function once for each way through its branches."""
    ways: list[Condition] = []
    pending: list[list[bool]] = [[]]
    for _ in range(MOST_PATHS):
        path = _Path(pending.pop())
        result = path.outcome(function(*(_StandIn(variable, path) for variable in variables)))
        if isinstance(result, _StandIn):
            ways.append(And(*path.assumed, result.condition) if path.assumed else result.condition)
        elif result:
            ways.append(And(*path.assumed))
        pending += path.untaken
        if not pending:
            return ways[0] if len(ways) == 1 else Or(*ways)
    raise Untraceable


class _Path:
    """Follows the given turns, then takes every branch as true and notes the turn that it did not take."""

    def __init__(self, turns: list[bool]) -> None:
        self._turns = turns
        self.assumed: list[Condition] = []
        self.untaken: list[list[bool]] = []
        self._known: dict[int, tuple[Expression, bool]] = {}

    def decide(self, term: _StandIn) -> bool:
        if id(term.expression) not in self._known:  # `a and b` tests a, and then returns it
            if len(self.assumed) > MOST_PATHS:
                raise Untraceable
            if len(self.assumed) == len(self._turns):
                self.untaken.append([*self._turns, False])
                self._turns.append(True)
            turn = self._turns[len(self.assumed)]
            self.assumed.append(term.condition if turn else ~term.condition)
            self._known[id(term.expression)] = term.expression, turn
        return self._known[id(term.expression)][1]

    def outcome(self, result: Any) -> Any:
        """The function's result, as True or False if a branch has settled it."""
        is_settled = isinstance(result, _StandIn) and id(result.expression) in self._known
        return self.decide(result) if is_settled else result


def _recorded(operation: Callable[[Any, Any], Expression], is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: _StandIn, other: object) -> _StandIn:
        if not isinstance(other, _StandIn | int):
            raise Untraceable
        sides = self.expression, other.expression if isinstance(other, _StandIn) else as_number(other)
        left, right = reversed(sides) if is_reflected else sides
        if operation in (operator.floordiv, operator.mod) and can_equal(right, Constant(0)):
            raise Untraceable  # Python would stop the whole function there, and the model only one comparison
        return _StandIn(operation(left, right), self.path)

    return method


class _StandIn:
    def __init__(self, expression: Expression, path: _Path) -> None:
        self.expression = expression
        self.path = path

    @property
    def condition(self) -> Condition:
        return self.expression if isinstance(self.expression, Condition) else self.expression != 0

    __add__, __radd__ = _recorded(operator.add), _recorded(operator.add, True)
    __sub__, __rsub__ = _recorded(operator.sub), _recorded(operator.sub, True)
    __mul__, __rmul__ = _recorded(operator.mul), _recorded(operator.mul, True)
    __floordiv__, __rfloordiv__ = _recorded(operator.floordiv), _recorded(operator.floordiv, True)
    __mod__, __rmod__ = _recorded(operator.mod), _recorded(operator.mod, True)
    __eq__, __ne__ = _recorded(operator.eq), _recorded(operator.ne)
    __lt__, __le__ = _recorded(operator.lt), _recorded(operator.le)
    __gt__, __ge__ = _recorded(operator.gt), _recorded(operator.ge)

    def __neg__(self) -> _StandIn:
        return _StandIn(-self.expression, self.path)

    def __abs__(self) -> _StandIn:
        return _StandIn(abs(self.expression), self.path)

    def __pow__(self, exponent: object) -> _StandIn:
        if not isinstance(exponent, int) or exponent < 0:
            raise Untraceable
        return _StandIn(power(self.expression, exponent), self.path)

    def __bool__(self) -> bool:
        return self.path.decide(self)

    def _refuse(self, *_: object) -> NoReturn:
        raise Untraceable

    __hash__ = __repr__ = __format__ = __index__ = __float__ = __round__ = _refuse
    __truediv__ = __rtruediv__ = __rpow__ = __getattr__ = _refuse
    __class__ = property(_refuse)  # isinstance asks for it

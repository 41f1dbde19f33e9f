"""The range of values that an integer expression can take."""

from collections.abc import Mapping

from cpcompare.model.expressions import (
    Absolute,
    Comparison,
    Condition,
    Constant,
    Element,
    Expression,
    Maximum,
    Minimum,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
)
from cpcompare.model.globals.base import Global
from cpcompare.model.kinds import BASIC_KINDS, UnknownKind

Bounds = tuple[int, int]


def bounds(expression: Expression, known: Mapping[int, Bounds] | None = None) -> Bounds:
    """A least and a greatest value that hold wherever the expression is defined. They need not be reached.

    `known` has narrower bounds for some variables, by their indexes.
    """
    if type(expression) is Variable:  # most are leaves, and `match` is several times slower
        if known and expression.index in known:
            return known[expression.index]
        return (expression.domain[0], expression.domain[-1]) if expression.domain else (0, 0)
    if type(expression) is Constant:
        return int(expression.value), int(expression.value)
    if type(expression) is Product:
        (a, b), (c, d) = bounds(expression.operands[0], known), bounds(expression.operands[1], known)
        return min(corners := (a * c, a * d, b * c, b * d)), max(corners)
    if isinstance(expression, Condition) and type(expression) in BASIC_KINDS:
        return 0, 1
    match expression:
        case Sum(terms):
            lows, highs = _lows_and_highs(terms, known)
            return sum(lows), sum(highs)
        case Quotient((dividend, divisor)):
            low, high = bounds(divisor, known)
            divisors = [value for value in (low, -1, 1, high) if value and low <= value <= high]
            return _hull([a // b for a in bounds(dividend, known) for b in divisors])
        case Remainder((_, divisor)):
            low, high = bounds(divisor, known)
            return min(low + 1, 0), max(high - 1, 0)
        case Absolute((operand,)):
            low, high = bounds(operand, known)
            return max(low, -high, 0), max(-low, high)
        case Minimum(terms):
            lows, highs = _lows_and_highs(terms, known)
            return min(lows), min(highs)
        case Maximum(terms):
            lows, highs = _lows_and_highs(terms, known)
            return max(lows), max(highs)
        case Element() if expression.constants:
            return min(expression.constants), max(expression.constants)
        case Element((_, *choices)):
            return _hull([bound for choice in choices for bound in bounds(choice, known)])
        case Global():
            return expression.bounds
    raise UnknownKind(expression)


def magnitude(expression: Expression) -> int:
    """No number beyond this can arise in computing the expression, in any order, with its brackets expanded or not."""
    if type(expression) is Variable and expression.domain:  # most terms of most sums
        return int(max(-expression.domain[0], expression.domain[-1], 1))
    return max(_envelope(expression))


def _envelope(expression: Expression) -> tuple[int, int, int]:
    """How far below and above 0 the expression's terms can add up to, and a limit on every part of it."""
    kind, operands = type(expression), expression.operands
    if not operands:
        return _sides_of(expression)
    if kind is Comparison or kind is Product:  # the commonest, which would spend most of their time in `match`
        (a, b, first), (c, d, second) = _envelope(operands[0]), _envelope(operands[1])
        if kind is Product:
            return a * d + b * c, a * c + b * d, max(a, b, c, d, first, second)
        return 0, 1, max(a + d, b + c, first, second)
    if isinstance(expression, Element) and expression.constants:
        operands = (operands[0], *map(Constant, bounds(expression)))
    below, above, within = zip(*map(_envelope, operands), strict=True)
    inside = max(below + above + within)
    match expression:
        case Sum():
            return sum(below), sum(above), inside
        case Global():  # a library may add any two of its operands
            return _sides_of(expression, max(inside, sum(sorted(map(max, below, above))[-2:])))
        case Condition() if type(expression) in BASIC_KINDS:
            return 0, 1, inside
        case Remainder():
            return below[1], max(above[1], 1), inside
        case Absolute():
            return 0, max(below + above), inside
        case Quotient():
            return max(below + above) * any(below), max(below + above), inside
        case Minimum() | Maximum() | Element():
            return max(below), max(above), inside
    raise UnknownKind(expression)


def _sides_of(expression: Expression, inside: int = 0) -> tuple[int, int, int]:
    """Never both 0, so that a coefficient always counts."""
    low, high = bounds(expression)
    return (0, high or 1, inside) if low >= 0 else (-low, high if high > 0 else 0, inside)


def _lows_and_highs(terms: tuple[Expression, ...], known: Mapping[int, Bounds] | None) -> tuple[list[int], list[int]]:
    each = [bounds(term, known) for term in terms]
    return [low for low, _ in each], [high for _, high in each]


def _hull(values: list[int]) -> Bounds:
    return min(values, default=0), max(values, default=0)

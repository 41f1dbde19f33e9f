"""An expression's value on every combination of its variables' values, in the forms that the filters read."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, product, repeat
from typing import Any

import numpy as np

from cpcompare.model.constraints import ANY, Table
from cpcompare.model.expressions import (
    Absolute,
    And,
    Comparison,
    Constant,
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
from cpcompare.search.bitset.layout import Layout
from cpcompare.transform.tabulate import LONG_EXPRESSION

FEW_STEPS = 2500  # combinations times terms, which Python goes through before NumPy has set out
NARROW = 4  # values; `packbits` is slow on many rows as short as this
DIGITS, OPPOSITE_DIGITS = bytes.maketrans(b"\0\1", b"01"), bytes.maketrans(b"\0\1", b"10")
UNARY: dict[type, Callable[[int], int]] = {Not: operator.not_, Absolute: abs}
FOLDS: dict[type, Callable[[int, int], int]] = {
    Sum: operator.add,
    Product: operator.mul,
    Quotient: lambda dividend, divisor: dividend // (divisor or 1),
    Remainder: lambda dividend, divisor: dividend % (divisor or 1),
    Minimum: min,
    Maximum: max,
    And: operator.and_,
    Or: operator.or_,
}


def values(layout: Layout, expression: Expression, scope: Sequence[int]) -> list[int]:
    """In lexicographic order. They must fit in a word."""
    if (few := _few_values(layout, expression, scope)) is not None:
        return few
    table: Any = layout.tabulator.table(expression, [layout.variables[index] for index in scope])
    return list(table.astype(np.int64).ravel().tolist())


def store_bitsets(layout: Layout, condition: Expression, scope: Sequence[int], budget: int) -> list[int] | None:
    """Where they are in `numbers`, or None if they would take more than `budget` evaluations.

    Each of two variables has, for each of its values, those of the other that it excludes. Any other number of
    variables has, for each combination of all but the last, the last one's values that it allows.
    """
    is_pair = len(scope) == 2
    if (few := _few_values(layout, condition, scope)) is not None:
        digits, width = bytes(few).translate(OPPOSITE_DIGITS if is_pair else DIGITS), layout.sizes[scope[-1]]
        stored = [_store_digits(layout, [digits[start : start + width] for start in range(0, len(few), width)])]
        return [*stored, _store_digits(layout, [digits[start::width] for start in range(width)])] if is_pair else stored
    if (truths := layout.tabulator.table(condition, [layout.variables[index] for index in scope], budget)) is None:
        return None
    return [layout.store(packed(each)) for each in ([~truths, ~truths.T] if is_pair else [truths])]


def packed(truths: Any) -> bytes:
    """The last axis of an array of truths as bitsets of whole words."""
    *rows, width = truths.shape
    if 0 < width <= NARROW:
        words = np.zeros(rows, np.int64)
        for position in range(width):
            words |= truths[..., position].view(np.uint8) << position
        return words.tobytes()
    padded = np.zeros((*rows, -(-width // 64) * 8 or 8), np.uint8)
    padded[..., : -(-width // 8)] = np.packbits(truths, axis=-1, bitorder="little")
    return padded.tobytes()


def _store_digits(layout: Layout, rows: list[bytes]) -> int:
    length = -(-len(rows[0]) // 64) * 8
    return layout.store(b"".join([int(row[::-1], 2).to_bytes(length, "little") for row in rows]))


class _LeftToNumPy(Exception):
    pass


def _few_values(layout: Layout, expression: Expression, scope: Sequence[int]) -> list[int] | None:
    domains = [layout.variables[index].domain for index in scope]
    combinations = math.prod(map(len, domains))
    if not 0 < combinations * expression.size <= FEW_STEPS or expression.size >= LONG_EXPRESSION:
        return None
    columns = zip(*product(*domains), strict=True) if len(scope) > 1 else domains
    try:
        found = list(_column(expression, dict(zip(scope, columns, strict=True)), combinations))
    except _LeftToNumPy:
        return None
    layout.tabulator.evaluations += combinations
    return found


def _column(expression: Any, columns: Mapping[int, Sequence[int]], length: int) -> Iterable[int]:
    """Its values, given those of the variables."""
    kind = type(expression)
    if kind is Variable:
        return columns[expression.index]
    if kind is Constant:
        return repeat(expression.value, length)
    operands = [_column(operand, columns, length) for operand in expression.operands]
    if kind is Comparison:
        return map(expression.relation.test, *operands)
    if kind in UNARY:
        return map(UNARY[kind], *operands)
    if kind in FOLDS and operands:
        folded = operands[0]
        for operand in operands[1:]:
            folded = map(FOLDS[kind], folded, operand)
        return folded
    if kind is Table and operands and ANY not in chain.from_iterable(expression.rows):
        return map(set(expression.rows).__contains__, zip(*operands, strict=True))
    raise _LeftToNumPy

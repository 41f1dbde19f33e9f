"""Expressions as postfix programs, evaluated on intervals: exactly where every variable has one value."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from cpcompare.model.constraints import AllDifferent, Predicate, Regular, Table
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
from cpcompare.model.kinds import UnknownKind
from cpcompare.search.bitset.layout import Layout
from cpcompare.search.bitset.state import NONE, State
from cpcompare.search.bounding import Share
from cpcompare.search.native.jit import inline, kernel
from cpcompare.transform.basic import spelled_out
from cpcompare.transform.forms import listing, pairwise


class Op(IntEnum):
    """An instruction is one of these and an argument."""

    END = 0
    NUMBER = 1  # push the argument
    VALUE = 2  # push the value of that variable
    POSITION = 3
    ABSOLUTE = 4  # replace the top
    NOT = 5
    LOOK_UP = 6  # in the list at the argument, which follows its own least and greatest entry
    IF_ASSIGNED = 7  # by 0, while that variable is free
    ELEMENT = 8  # replace an index and that many terms
    ADD = 9  # replace the top two
    MULTIPLY = 10
    DIVIDE = 11
    MODULO = 12
    LEAST = 13
    GREATEST = 14
    EQUAL = 15
    AT_MOST = 16
    WEIGHTED = 17  # push the total of that many terms, which follow as a variable and a coefficient each


ONE = Constant(1)
FEW_TERMS = 16  # `element` pushes all its terms, so more constants than this go in a list
FOLDS = {
    Sum: Op.ADD,
    Product: Op.MULTIPLY,
    Quotient: Op.DIVIDE,
    Remainder: Op.MODULO,
    Minimum: Op.LEAST,
    Maximum: Op.GREATEST,
    And: Op.LEAST,
    Or: Op.GREATEST,
}
TESTS = {  # whether the sides change places, and the instructions that follow them
    Relation.EQ.test: (False, [Op.EQUAL, 0]),
    Relation.NE.test: (False, [Op.EQUAL, 0, Op.NOT, 0]),
    Relation.LE.test: (False, [Op.AT_MOST, 0]),
    Relation.GT.test: (False, [Op.AT_MOST, 0, Op.NOT, 0]),
    Relation.GE.test: (True, [Op.AT_MOST, 0]),
    Relation.LT.test: (True, [Op.AT_MOST, 0, Op.NOT, 0]),
}


def add_program(layout: Layout, expression: Expression) -> int:
    code = [*_code(layout, expression), Op.END, 0]
    layout.stack_words = max(layout.stack_words, len(code) + 2)
    return layout.store(code)


def _code(layout: Layout, expression: Expression) -> list[int]:
    if type(expression) is Variable:  # `match` is several times slower, so the commonest kinds come before it
        layout.store_values(expression)
        return [Op.VALUE, expression.index]
    if type(expression) is Constant:
        return [Op.NUMBER, int(expression.value)]
    if type(expression) is Comparison:
        (left, right), (is_swapped, test) = expression.operands, TESTS[expression.relation.test]
        return _code(layout, right if is_swapped else left) + _code(layout, left if is_swapped else right) + test
    if type(expression) is Sum and len(expression.operands) > 2 and (words := _weighted(layout, expression)):
        return [Op.WEIGHTED, len(expression.operands), *words]
    if (fold := FOLDS.get(type(expression))) and expression.operands:
        code = _code(layout, expression.operands[0])
        for operand in expression.operands[1:]:
            code += *_code(layout, operand), fold, 0
        return code
    match expression:
        case Not((operand,)) | Absolute((operand,)):
            return [*_code(layout, operand), Op.NOT if isinstance(expression, Not) else Op.ABSOLUTE, 0]
        case Element((pick, *terms)) if len(terms) > FEW_TERMS and all(isinstance(term, Constant) for term in terms):
            clamped = Minimum(Maximum(pick, Constant(0)), Constant(len(terms) - 1))
            return [*_code(layout, clamped), *_look_up(layout, [term.details[0] for term in terms])]
        case Element(operands):
            return [*(word for operand in operands for word in _code(layout, operand)), Op.ELEMENT, len(operands) - 1]
        case Share((term, least)):
            is_known = [Op.NUMBER, 1, *(word for index in term.scope for word in (Op.IF_ASSIGNED, index))]
            return [*is_known, *_code(layout, least), *_code(layout, term), Op.ELEMENT, 2]
        case AllDifferent():
            return _code(layout, And(*pairwise(expression)))
        case Table():
            return _code(layout, spelled_out(listing(expression)))
        case Predicate():
            entry = [word for variable in expression.operands for word in _next_digit(variable)]
            return [Op.NUMBER, 0, *entry, Op.LOOK_UP, _truths(layout, expression.truth)]
        case Regular():
            return _walk(layout, expression)
        case And(()) | Or(()) | Sum(()):
            return [Op.NUMBER, int(isinstance(expression, And))]
    raise UnknownKind(expression)


def _weighted(layout: Layout, total: Sum) -> list[int]:
    """Empty unless every term is a variable, or a constant times a variable."""
    words: list[int] = []
    for term in total.operands:
        factor, variable = term.operands if type(term) is Product else (ONE, term)
        if type(factor) is not Constant or type(variable) is not Variable:
            return []
        layout.store_values(variable)
        words += variable.index, int(factor.value)
    return words


def _next_digit(variable: Variable) -> list[int]:
    return [Op.NUMBER, len(variable.domain), Op.MULTIPLY, 0, Op.POSITION, variable.index, Op.ADD, 0]


def _look_up(layout: Layout, entries: Sequence[Any]) -> list[int]:
    extremes = [min(0, min(entries, default=0)), max(0, max(entries, default=0))]
    return [Op.LOOK_UP, layout.store([*extremes, *entries]) + 2]


def _truths(layout: Layout, truth: bytes) -> int:
    """As `_look_up` stores its entries, but at NumPy's speed, for there may be millions."""
    return (
        layout.once(truth, lambda: layout.store(np.frombuffer(b"\0\1" + truth, np.uint8).astype(np.int64).tobytes()))
        + 2
    )


def _walk(layout: Layout, regular: Regular) -> list[int]:
    """The state after each letter is looked up from the state before it."""
    automaton = regular.automaton
    code: list[int] = [Op.NUMBER, 0]
    for letter in regular.operands:
        following = [state for row in automaton.successors(letter.domain) for state in row]
        code += [*_next_digit(letter), *_look_up(layout, following)]
    return [*code, *_look_up(layout, [int(state in automaton.accepting) for state in range(len(automaton.moves) + 1)])]


@inline
def _combined(op: int, a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """The interval of an operation on a..b and c..d. Dividing by zero, which a guard rules out, is dividing by one."""
    if op == Op.ADD:
        return a + c, b + d
    if op == Op.EQUAL:
        return int(a == d and b == c), int(a <= d and c <= b)
    if op == Op.AT_MOST:
        return int(b <= c), int(a <= d)
    if op == Op.LEAST:
        return min(a, c), min(b, d)
    if op == Op.GREATEST:
        return max(a, c), max(b, d)
    if op == Op.MULTIPLY:
        return min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)
    divisor = c if c else 1
    if op == Op.MODULO:
        return (a % divisor, a % divisor) if a == b and c == d else (min(c + 1, 0), max(d - 1, 0))
    if c == d:
        return min(a // divisor, b // divisor), max(a // divisor, b // divisor)
    return -max(-a, b), max(-a, b)


@inline
def _weighted_total(s: State, start: int, terms: int) -> tuple[int, int]:
    low = high = 0
    for at in range(start, start + 2 * terms, 2):
        variable, coefficient = s.variables[s.numbers[at]], s.numbers[at + 1]
        first, last = s.numbers[variable.values + variable.low], s.numbers[variable.values + variable.high]
        low += min(coefficient * first, coefficient * last)
        high += max(coefficient * first, coefficient * last)
    return low, high


@kernel
def evaluate(s: State, program: int) -> tuple[int, int]:
    """The least and the greatest value of a program, with each variable between its `low` and `high` positions."""
    stack, top = s.stack, 0
    low = high = 0  # the top of the stack
    while s.numbers[program] != Op.END:
        op, argument = s.numbers[program], s.numbers[program + 1]
        program += 2
        if op == Op.NUMBER or op == Op.VALUE or op == Op.POSITION:
            stack[top], stack[top + 1] = low, high
            top += 2
            low = high = argument
            if op != Op.NUMBER:
                variable = s.variables[argument]
                low, high = variable.low, variable.high
                if op == Op.VALUE:
                    low, high = s.numbers[variable.values + low], s.numbers[variable.values + high]
        elif op == Op.WEIGHTED:
            stack[top], stack[top + 1] = low, high
            top += 2
            low, high = _weighted_total(s, program, argument)
            program += 2 * argument
        elif op == Op.NOT:
            low, high = 1 - high, 1 - low
        elif op == Op.ABSOLUTE:
            low, high = max(low, -high, 0), max(-low, high)
        elif op == Op.LOOK_UP:
            low, high = (low, low) if low == high else (-2, -1)
            low, high = s.numbers[argument + low], s.numbers[argument + high]
        elif op == Op.IF_ASSIGNED:
            low = high = 0 if s.variables[argument].position == NONE else low
        elif op == Op.ELEMENT:
            stack[top], stack[top + 1] = low, high
            top -= 2 * argument
            first, last = min(max(stack[top], 0), argument - 1), min(max(stack[top + 1], 0), argument - 1)
            low, high = stack[top + 2 + 2 * first], stack[top + 3 + 2 * first]
            for term in range(first + 1, last + 1):
                low, high = min(low, stack[top + 2 + 2 * term]), max(high, stack[top + 3 + 2 * term])
        else:
            top -= 2
            low, high = _combined(op, stack[top], stack[top + 1], low, high)
    return low, high

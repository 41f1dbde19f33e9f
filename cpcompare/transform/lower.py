"""Turns a model into a problem: strings become integers, helpers go last, and whatever can fail gets a guard."""

from array import array
from collections.abc import Iterator
from operator import is_
from typing import Any

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.automata import Automaton
from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import AllDifferent, Regular, Table
from cpcompare.model.expressions import (
    And,
    Comparison,
    Condition,
    Constant,
    Element,
    Expression,
    Quotient,
    Relation,
    Remainder,
    Value,
    Variable,
)
from cpcompare.model.goal import OBJECTIVE_GROUP, Goal
from cpcompare.model.kinds import refuse_unknown_kind
from cpcompare.model.model import Model
from cpcompare.model.problem import Problem
from cpcompare.model.statements import Constraint, Series, Statement
from cpcompare.model.symmetries import renumbered


@no_garbage_collection()
def lower(model: Model, goal: Goal = Goal.COUNT) -> Problem:
    codes = _string_codes(model)
    variables = list(model.declared)  # each in its declared place, with its index in the problem
    is_reordered, coded = False, dict[int, Any]()  # each domain that holds a string, by identity
    for index, old in enumerate(model.helpers_last):
        is_reordered |= index != old.index
        if old.holds_text or index != old.index:
            if old.holds_text and id(old.domain) not in coded:
                coded[id(old.domain)] = tuple(map(codes.get, old.domain, old.domain))
            variables[old.index] = Variable(index, old.name, coded.get(id(old.domain), old.domain), old.is_helper)

    statements: list[Statement] = []
    indexes = [variable.index for variable in variables]
    for statement in _without_series_of_strings(model) if codes else model.statements:
        condition = statement.condition
        if isinstance(statement, Series):
            if is_reordered:
                statement = statement._replace(indexes=array("q", map(indexes.__getitem__, statement.indexes)))
        elif is_reordered or (codes and not condition.is_plain):
            statement = Constraint(condition := _encoded(condition, variables, codes), statement.group)
        if condition.is_plain:
            statements.append(statement)
        else:
            statements += [statement._replace(condition=part) for part in _guarded_constraint(condition)]
    objective = model.objective if goal is Goal.OPTIMUM else None
    if objective:
        guards: list[Condition] = []
        term = _encoded(objective.term, variables, codes) if is_reordered or codes else objective.term
        objective = objective._replace(term=_guarded(term, guards))
        statements += [Constraint(guard, OBJECTIVE_GROUP) for guard in guards]
    guidance = model.guidance.renumbered(dict(enumerate(indexes)))
    guidance.hints = {index: codes.get(value, value) for index, value in guidance.hints.items()}
    return Problem(
        tuple(variables[variable.index] for variable in model.helpers_last),
        tuple(statements),
        strings={code: string for string, code in codes.items()},
        symmetries=tuple(renumbered(each, indexes) if is_reordered else each for each in model.symmetries),
        objective=objective,
        helpers=0 if objective else sum(variable.is_helper for variable in variables),
        decomposed=tuple(sorted(model.decomposed)),
        guidance=guidance,
    )


def _without_series_of_strings(model: Model) -> Iterator[Statement]:
    for statement in model.statements:
        has_strings = isinstance(statement, Series) and (
            any(each.holds_text for each in statement.blanks)
            or any(isinstance(value, str) for value in _values_beside_strings(statement.condition))
        )
        yield from statement.listed(model.declared) if has_strings else (statement,)


def _string_codes(model: Model) -> dict[Any, int]:
    """Codes ascend as the strings do, above every integer that is in a domain or is compared with a string."""
    values: set[Value] = set()
    for variable in {id(variable.domain): variable for variable in model.declared}.values():
        values.update(variable.domain if variable.holds_text else variable.domain[-1:])
    for statement in model.statements:
        if not statement.condition.is_plain:
            values.update(_values_beside_strings(statement.condition))
    if model.objective:
        values.update(_values_beside_strings(model.objective.term))
    first_code = max((value for value in values if isinstance(value, int)), default=-1) + 1
    strings = sorted(value for value in values if isinstance(value, str))
    return {string: code for code, string in enumerate(strings, first_code)}


def _values_beside_strings(expression: Expression) -> Iterator[Value]:
    if expression.is_plain:
        return
    if any(operand.holds_text for operand in expression.operands):
        for operand in expression.operands:
            if isinstance(operand, Constant):
                yield operand.value
            elif not operand.holds_text:
                yield bounds(operand)[1]
        if isinstance(expression, Table):
            yield from (cell for row in expression.rows for cell in row if isinstance(cell, int))
        if isinstance(expression, Regular):
            yield from (value for move in expression.automaton.moves for value in move)
    for operand in expression.operands:
        if not operand.is_plain:
            yield from _values_beside_strings(operand)


def _encoded(expression: Expression, variables: list[Variable], codes: dict[Any, int]) -> Any:
    if type(expression) is Variable:
        return variables[expression.index]
    if type(expression) is Constant:
        return Constant(codes.get(expression.value, expression.value)) if expression.holds_text else expression
    operands = [_encoded(operand, variables, codes) for operand in expression.operands]
    match expression:
        case Table() if codes:
            return Table(tuple(tuple(map(codes.get, row, row)) for row in expression.rows), *operands)
        case Regular(automaton=automaton) if codes:
            moves = tuple({codes.get(value, value): to for value, to in move.items()} for move in automaton.moves)
            return Regular(Automaton(moves, automaton.accepting), *operands)
    return expression.with_operands(operands)


def _guarded_constraint(condition: Condition) -> list[Condition]:
    if condition.is_plain or not isinstance(condition, AllDifferent):
        return [_guarded(condition, [])]
    # Apart from its guards it stays an all_different, which every solver has a better way to test.
    guards: list[Condition] = []
    bare = AllDifferent(*[_guarded(term, guards) for term in condition.operands])
    return [*guards, bare]


def _guarded(expression: Expression, guards: list[Condition]) -> Any:
    """The expression with guards inside each of its conditions. Those that it needs itself are added to `guards`."""
    if expression.is_plain:
        return expression
    refuse_unknown_kind(expression)
    needed: list[Condition] = [] if isinstance(expression, Condition) else guards
    operands = [operand if operand.is_plain else _guarded(operand, needed) for operand in expression.operands]
    if not all(map(is_, operands, expression.operands)):
        expression = expression.with_operands(operands)

    if isinstance(expression, Condition):
        return And(*needed, expression) if needed else expression
    if isinstance(expression, Quotient | Remainder):
        low, high = bounds(operands[1])
        if low <= 0 <= high:
            needed.append(Comparison(Relation.NE, operands[1], Constant(0)))
    elif isinstance(expression, Element):
        index, *terms = operands
        low, high = bounds(index)
        if low < 0:
            needed.append(Comparison(Relation.GE, index, Constant(0)))
        if high >= len(terms):
            needed.append(Comparison(Relation.LT, index, Constant(len(terms))))
        if not terms:
            return Element(index, Constant(0))
    return expression

"""Writes a model out as a model file that builds the very same trees."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, product

import cpcompare
from cpcompare.model.automata import Automaton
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
    Value,
    Variable,
)
from cpcompare.model.globals.base import Global
from cpcompare.model.globals.users import UserGlobal
from cpcompare.model.guidance import Guidance
from cpcompare.model.kinds import UnknownKind
from cpcompare.model.model import Model
from cpcompare.model.notation import INFIX, as_call
from cpcompare.model.symmetries import Interchange, Symmetry

LONGEST_CHAIN = 50  # of one operator: Python cannot compile a very long one
FUNCTIONS = {AllDifferent: "all_different", Minimum: "minimum", Maximum: "maximum"}
EXPORTS = {
    "cpcompare": cpcompare.__all__,
    "cpcompare.model.automata": ["determinise"],
    "cpcompare.model.constraints": ["Regular"],
    "cpcompare.model.expressions": ["And", "Or", "Sum"],
    "cpcompare.model.globals.users": ["global_in"],
}


def model_source(model: Model) -> str:
    """The imports and a `build` function. The variables' names must be Python names."""
    names, domains = [each.name for each in model.declared], [each.domain for each in model.declared]
    conditions, objective = [each.condition for each in model.constraints], model.objective
    lines = [
        "model = Model()",
        *(
            f"{each.name} = model.variable({each.name!r}, {_domain(each.domain)}{', helper=True' * each.is_helper})"
            for each in model.declared
        ),
        *(f"model.add({_written(condition)})" for condition in conditions),
        *(_declared(symmetry, names, domains) for symmetry in model.symmetries),
        *([f"model.{objective.sense}imize({_term(objective.term)})"] if objective else []),
        *_guiding(model.guidance, names),
        "return model",
    ]
    build = "def build() -> Model:\n" + "".join(f"    {line}\n" for line in lines)
    words = set(re.findall(r"\w+", build))
    used = {module: [name for name in exported if name in words] for module, exported in EXPORTS.items()}
    imports = "".join(f"from {module} import {', '.join(found)}\n" for module, found in used.items() if found)
    return f"{imports}\n\n{build}"


def _declared(symmetry: Symmetry, names: list[str], domains: list[Sequence[Value]]) -> str:
    if isinstance(symmetry, Interchange):
        values = [domains[index][at] for index, positions in symmetry.positions[:1] for at in positions]
        return f"model.interchangeable([{', '.join(names[index] for index, _ in symmetry.positions)}], {values})"
    moves = {(a, domains[a][v]): (b, domains[b][w]) for (a, v), (b, w) in symmetry.moves}
    return f"model.symmetry([{', '.join(names)}], lambda *pair: {moves}.get(pair, pair))"


def _guiding(guidance: Guidance, names: list[str]) -> Iterator[str]:
    if hints := guidance.hints:
        yield f"model.hint([{', '.join(names[index] for index in hints)}], {list(hints.values())})"
    for variables, *choices in guidance.search:
        stated = ", ".join(repr(choice and str(choice)) for choice in choices)
        yield f"model.branch([{', '.join(names[index] for index in variables)}], {stated})"
    if restart := guidance.restart:
        yield f"model.restart({str(restart.kind)!r}, {restart.scale}, {restart.base})"


def _domain(values: Sequence[Value]) -> str:
    match values:
        case range():
            return repr(values)
        case [int(low), _, _, *_, int(high)] if high - low + 1 == len(values):
            return f"range({low}, {high + 1})"
    return repr(list(values))


def _written(expression: Expression) -> str:
    operands = expression.operands
    match expression:
        case Variable():
            return expression.name
        case Constant(value):
            return repr(value)
        case And(()) | Or(()):
            return f"constant({isinstance(expression, And)})"
        case Comparison(relation, (left, right)):
            return f"{_tree(left)} {relation.value} {_bracketed(right)}"
        case Not((negated,)):
            return f"~{_bracketed(negated)}"
        case Absolute((operand,)):
            return f"abs({_term(operand)})"
        case Element((index, *terms)):
            return f"element({_listed(terms)}, {_written(index)})"
        case UserGlobal():
            kind = f"global_in({str(expression.file)!r}, {type(expression).__name__!r})"
            return f"{kind}({as_call(expression, _written).partition('(')[2]}"
        case Global():
            return as_call(expression, _written)
        case Table():
            return f"table({_listed(operands)}, {_rows(expression.rows)})"
        case Predicate():
            return f"predicate(lambda *values: values in {_rows(true_rows(expression))}, {_listed(operands)})"
        case Regular(automaton=automaton):
            return _regular(automaton, operands)
    if function := FUNCTIONS.get(type(expression)):
        return f"{function}({_listed(operands)})"
    if type(expression) not in INFIX:
        raise UnknownKind(expression)
    if not 2 <= len(operands) <= LONGEST_CHAIN:
        return f"{type(expression).__name__}({', '.join(map(_tree, operands))})"
    first = _tree(operands[0]) if isinstance(operands[1], Constant) else _bracketed(operands[0])
    return f" {INFIX[type(expression)]} ".join([first, *map(_bracketed, operands[1:])])


def _regular(automaton: Automaton, letters: Sequence[Expression]) -> str:
    """`regular` refuses a state that is in no transition, and shrinking leaves such states."""
    moves = [(state, *move) for state, each in enumerate(automaton.moves) for move in each.items()]
    final = sorted(automaton.accepting)
    if {0, *final} <= {state for source, _, target in moves for state in (source, target)}:
        return f"regular({_listed(letters)}, {moves}, 0, {final})"
    return f"Regular(determinise({moves}, 0, {final}), *{_listed(letters)})"


def true_rows(predicate: Predicate) -> tuple[Row, ...]:
    return tuple(compress(product(*(variable.domain for variable in predicate.operands)), predicate.truth))


def _bracketed(expression: Expression) -> str:
    has_operator = isinstance(expression, Comparison) or (type(expression) in INFIX and len(expression.operands) > 1)
    return f"({_written(expression)})" if has_operator else _written(expression)


def _term(expression: Expression) -> str:
    return _tree(expression) if isinstance(expression, Constant) else _written(expression)


def _tree(expression: Expression) -> str:
    """Python would work out `1 + 2` itself, and turn `1 < x` round."""
    return f"constant({expression.value!r})" if isinstance(expression, Constant) else _bracketed(expression)


def _listed(terms: Iterable[Expression]) -> str:
    return f"[{', '.join(map(_written, terms))}]"


def _rows(rows: Iterable[Row]) -> str:
    cells = (["ANY" if cell is ANY else repr(cell) for cell in row] for row in rows)
    return f"[{', '.join('(' + ', '.join(row) + ',' * (len(row) == 1) + ')' for row in cells)}]"

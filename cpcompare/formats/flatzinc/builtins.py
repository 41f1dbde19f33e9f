"""What FlatZinc's integer and Boolean builtins mean.

The letters before each say what it takes: `i` an integer term, `b` a condition, `v` a variable, `n` a number, `c` a
fixed set, `s` a set of either kind and `r` a range. A capital is an array of those.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from cpcompare.errors import InputError
from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import (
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
    Relation,
    Sum,
    Variable,
)
from cpcompare.model.globals.base import Global
from cpcompare.model.globals.pieces import all_of, any_of
from cpcompare.transform.forms import MIRRORED
from cpcompare.transform.idioms import truncated_power, truncated_quotient, truncated_remainder


class Builtin(NamedTuple):
    takes: str
    meaning: Callable[..., Any]
    result: int | None = None  # for a function, the place of the argument that equals it, which `takes` leaves out


_constant = lru_cache(4096)(Constant)


def compared(relation: Relation, left: Expression, right: Expression) -> Condition:
    """With a number on the right, where a person would write it and where translators look for it."""
    if type(left) is Constant and not isinstance(right, Constant | Global):
        return Comparison(MIRRORED.get(relation, relation), right, left)
    return Comparison(relation, left, right)


def negation(condition: Expression) -> Condition:
    if type(condition) is not Comparison or not condition.is_plain:
        return Not(condition)
    left, right = condition.operands
    is_boolean = type(left) is Variable and left.domain == (0, 1)
    if is_boolean and type(right) is Constant and right.value in (0, 1) and condition.relation is Relation.EQ:
        return Comparison(Relation.EQ, left, _constant(1 - int(right.value)))
    return Comparison(condition.relation.opposite, left, right)


def weighted(weights: Sequence[int], terms: Sequence[Expression], constant: int = 0) -> Expression:
    if len(weights) != len(terms):
        raise InputError(f"it has {len(weights):,} coefficients for {len(terms):,} terms")
    pairs = zip(weights, terms, strict=True)
    parts = [term if weight == 1 else Product(_constant(weight), term) for weight, term in pairs if weight]
    if constant or not parts:
        parts.append(Constant(constant))
    return parts[0] if len(parts) == 1 else Sum(*parts)


def _linear(relation: Relation, weights: Sequence[int], terms: Sequence[Expression], constant: int) -> Condition:
    """Negative terms go to the right, as a person would write them."""
    if min(weights, default=0) >= 0:
        return Comparison(relation, weighted(weights, terms), Constant(constant))
    left = weighted([weight if weight > 0 else 0 for weight in weights], terms, max(0, -constant))
    right = weighted([-weight if weight < 0 else 0 for weight in weights], terms, max(0, constant))
    return compared(relation, left, right)


def _clause(positive: Sequence[Condition], negative: Sequence[Condition]) -> Condition:
    return any_of([*positive, *map(negation, negative)])


def _element(index: Expression, terms: Sequence[Expression]) -> Expression:
    """Positions start at 1. Where it can, a filler at 0 lets the index stay a plain variable."""
    return Element(index, *terms[:1], *terms) if bounds(index)[0] >= 1 else Element(index - 1, *terms)


def _extreme(kind: type[Expression], terms: Sequence[Expression]) -> Expression:
    if not terms:
        raise InputError("it needs at least one term")
    return kind(*terms)


_RELATIONS = {relation.name.lower(): relation for relation in Relation}

CONNECTIVES = {
    "array_bool_and": Builtin("B", all_of),
    "array_bool_or": Builtin("B", any_of),
    "array_bool_xor": Builtin("B", lambda conditions: Sum(Constant(0), *conditions) % 2 == 1),
    "bool_and": Builtin("bb", And),
    "bool_or": Builtin("bb", Or),
    "bool_xor": Builtin("ii", partial(compared, Relation.NE)),
    "bool_not": Builtin("b", negation),
}
"""One more argument is their truth, though the name does not end in `_reif`."""

BUILTINS = {
    **CONNECTIVES,
    **{
        f"{kind}_{name}": Builtin("ii", partial(compared, relation))
        for kind in ("int", "bool")
        for name, relation in _RELATIONS.items()
    },
    **{
        f"{kind}_lin_{name}": Builtin("NIn", partial(_linear, relation))
        for kind in ("int", "bool")
        for name, relation in _RELATIONS.items()
    },
    "bool_lin_eq": Builtin("NI", weighted, result=2),
    "bool_clause": Builtin("BB", _clause),
    "bool2int": Builtin("i", lambda term: term, result=1),
    "int_abs": Builtin("i", abs, result=1),
    "int_plus": Builtin("ii", Sum, result=2),
    "int_times": Builtin("ii", Product, result=2),
    "int_min": Builtin("ii", Minimum, result=2),
    "int_max": Builtin("ii", Maximum, result=2),
    "int_div": Builtin("ii", truncated_quotient, result=2),
    "int_mod": Builtin("ii", truncated_remainder, result=2),
    "int_pow": Builtin("ii", truncated_power, result=2),
    "int_pow_fixed": Builtin("ii", truncated_power, result=2),
    "array_int_minimum": Builtin("I", partial(_extreme, Minimum), result=0),
    "array_int_maximum": Builtin("I", partial(_extreme, Maximum), result=0),
    **{f"array_{kind}_element": Builtin("iI", _element, result=2) for kind in ("int", "bool", "var_int", "var_bool")},
}

LINEAR_LOGIC = frozenset(
    name + truth
    for name in BUILTINS
    for truth in ("", "_reif", "_imp")
    if BUILTINS[name].result is None and name not in ("array_bool_xor", "bool_not")
)
"""Those that only compare sums and join conditions."""

"""Views of lowered conditions that several solvers need."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, compress, product
from operator import itemgetter, lt
from typing import Any, NamedTuple

from cpcompare.model.constraints import ANY, AllDifferent, Predicate, Regular, Row, Table
from cpcompare.model.expressions import (
    And,
    Comparison,
    Condition,
    Constant,
    Expression,
    Not,
    Or,
    Product,
    Relation,
    Sum,
    Variable,
)

LARGEST_COMPLEMENT = 1_000_000
FEW_VALUES = 1000
EQUAL, DIFFERENT = Relation.EQ, Relation.NE
MIRRORED = {Relation.LT: Relation.GT, Relation.LE: Relation.GE, Relation.GT: Relation.LT, Relation.GE: Relation.LE}


def conjuncts(condition: Expression) -> Iterable[Expression]:
    """Conditions that all hold exactly when this one does, with negations moved inwards where that splits it."""
    if type(condition) is And:
        return [each for part in condition.operands for each in conjuncts(part)]
    if type(condition) is Not and type(inner := condition.operands[0]) in (Not, Or, Comparison):
        return conjuncts(negation(inner))
    return (condition,)


def negation(condition: Expression) -> Expression:
    """With the `Not` moved one level inwards, where it can be."""
    match condition:
        case Not((inner,)):
            return inner
        case Comparison(relation, sides):
            return Comparison(relation.opposite, *sides)
        case And(parts):
            return Or(*map(Not, parts))
        case Or(parts):
            return And(*map(Not, parts))
    return Not(condition)


def value_test(condition: Expression) -> tuple[Variable, int, bool] | None:
    """If it says that a variable has a value or lacks it: those two, and whether it says "has"."""
    has = True
    while type(condition) is Not:
        condition, has = condition.operands[0], not has
    if type(condition) is Comparison and (condition.relation is EQUAL or condition.relation is DIFFERENT):
        variable, constant = condition.operands
        if type(variable) is Variable and type(constant) is Constant:
            return variable, int(constant.value), has == (condition.relation is EQUAL)
    return None


def comparison_with_number(condition: Expression) -> tuple[Variable, Relation, int] | None:
    """If it compares a variable with a number: those two and their relation, read from the variable."""
    if type(condition) is Comparison:
        left, right = condition.operands
        if type(left) is Variable and type(right) is Constant:
            return left, condition.relation, int(right.value)
        if type(left) is Constant and type(right) is Variable:
            return right, MIRRORED.get(condition.relation, condition.relation), int(left.value)
    return None


def clause(condition: Expression) -> list[int] | None:
    """If it is one on 0/1 variables, its literals: twice a variable's index, plus the value that it wants."""
    if type(condition) is not Or or not condition.operands:
        return None
    literals = []
    for test in map(value_test, condition.operands):
        if not test:
            return None
        variable, value, has = test
        if variable.domain != (0, 1) or value not in (0, 1):
            return None
        literals.append(2 * variable.index + (value == has))
    return literals


def have_few_values(terms: Iterable[Expression]) -> bool:
    """They are variables, and can each be given a Boolean for every value."""
    return all(isinstance(term, Variable) and len(term.domain) <= FEW_VALUES for term in terms)


def within(values: range, low: int, high: int) -> range:
    """The part of an ascending range from `low` to `high` inclusive."""
    first = max(values.start, low + (values.start - low) % values.step)
    return range(first, min(values.stop, high + 1), values.step)


def moves_on(regular: Regular) -> list[tuple[int, int, int]]:
    """Each (state, letter, next state) whose letter is in one of the domains."""
    variables = {id(variable.domain): variable for variable in regular.operands}.values()
    moves = regular.automaton.moves
    letters = {letter for letter in set().union(*moves) if any(each.can_be(letter) for each in variables)}
    return [(state, letter, to) for state, move in enumerate(moves) for letter, to in move.items() if letter in letters]


def pairwise(condition: AllDifferent) -> Iterator[Condition]:
    return (Comparison(Relation.NE, *pair) for pair in combinations(condition.operands, 2))


def merge_by_scope(conditions: Iterable[Expression]) -> dict[tuple[int, ...], list[Expression]]:
    merged = defaultdict(list)
    for condition in conditions:
        merged[condition.scope].append(condition)
    return merged


@dataclass(eq=False, slots=True)
class Linear:
    """`sum(coefficient * term) + constant`. No term is a sum, a constant or a constant's multiple."""

    coefficients: list[int]
    terms: list[Expression]
    constant: int

    @property
    def is_over_variables(self) -> bool:
        return all(isinstance(term, Variable) for term in self.terms)

    @property
    def is_separable(self) -> bool:
        """Each term is on one variable."""
        return {len(term.scope) for term in self.terms} <= {1}


class LinearConstraint(NamedTuple):
    """The form is equal to 0, at most 0 or at least 0."""

    form: Linear
    relation: Relation


def linear_constraint(condition: Expression) -> LinearConstraint | None:
    """For a comparison other than `!=`, and for a clause, whose parts count as 0 or 1."""
    if type(condition) is Comparison and condition.relation is not DIFFERENT:
        form, relation = linear(*condition.operands), condition.relation
        if relation is Relation.LT:
            form.constant, relation = form.constant + 1, Relation.LE
        elif relation is Relation.GT:
            form.constant, relation = form.constant - 1, Relation.GE
        return LinearConstraint(form, relation)
    match condition:
        case Or(parts):
            return LinearConstraint(Linear([1] * len(parts), list(parts), -1), Relation.GE)
        case Not((And(parts),)):
            return LinearConstraint(Linear([1] * len(parts), list(parts), 1 - len(parts)), Relation.LE)
    return None


def linear(expression: Expression, minus: Expression | None = None) -> Linear:
    """The expression, or a difference of two, as a weighted sum. Terms that cancel are left out."""
    weights: dict[int, int] = {}
    terms: list[Expression] = []
    constant = _add_terms(weights, terms, 1, (expression,))
    if minus is not None:
        constant += _add_terms(weights, terms, -1, (minus,))
    coefficients = list(weights.values())
    if 0 in coefficients:
        return Linear(list(filter(None, coefficients)), list(compress(terms, coefficients)), constant)
    return Linear(coefficients, terms, constant)


def _add_terms(weights: dict[int, int], terms: list[Expression], factor: int, parts: Iterable[Any]) -> int:
    """Each term once, with its weight under its identity. Returns the constant that is left over."""
    constant = 0
    for part in parts:
        kind = type(part)  # several times quicker than `match`, and translation is timed
        if kind is Constant:
            constant += factor * int(part.value)
        elif kind is Sum:
            constant += _add_terms(weights, terms, factor, part.operands)
        elif kind is Product and type(part.operands[0]) is Constant:
            constant += _add_terms(weights, terms, factor * int(part.operands[0].value), part.operands[1:])
        elif kind is Product and type(part.operands[1]) is Constant:
            constant += _add_terms(weights, terms, factor * int(part.operands[1].value), part.operands[:1])
        elif (key := id(part)) in weights:
            weights[key] += factor
        else:
            weights[key] = factor
            terms.append(part)
    return constant


@dataclass(eq=False, slots=True)
class Listing:
    """A table on distinct variables, with no row twice and every cell either ANY or in its variable's domain."""

    variables: list[Variable]
    rows: list[Row]
    allowed: bool
    may_have_wildcards: bool = True  # False saves a look at every cell

    @property
    def has_wildcards(self) -> bool:
        return self.may_have_wildcards and any(ANY in row for row in self.rows)

    def allowed_rows(self) -> list[Row] | None:
        """For a solver that has no forbidden rows, and a listing without wildcards. None if they are too many."""
        if self.allowed:
            return self.rows
        domains, forbidden = [variable.domain for variable in self.variables], set(self.rows)
        if math.prod(map(len, domains)) > LARGEST_COMPLEMENT:
            return None
        return [row for row in product(*domains) if row not in forbidden]


def listing(condition: Table | Predicate) -> Listing:
    """The rows of a table. For a predicate, its true or its false combinations, whichever are fewer."""
    columns = condition.operands
    if isinstance(condition, Table):
        allowed, rows = True, iter(condition.rows)
    else:
        allowed = 2 * condition.truth.count(1) <= len(condition.truth)
        listed = condition.truth if allowed else condition.truth.translate(bytes.maketrans(b"\0\1", b"\1\0"))
        rows = compress(product(*(column.domain for column in columns)), listed)

    variables = list({column.index: column for column in columns}.values())
    if len(variables) < len(columns):
        rows = filter(None, (_on_distinct_variables(row, columns) for row in rows))
    distinct, has_wildcards = _without_repeats(list(rows)), False
    if len({id(variable.domain) for variable in variables}) == 1:  # one look at all the cells then mostly settles it
        cells = set().union(*distinct)
        if not _outside(cells, variables[0]):
            return Listing(variables, distinct, allowed, ANY in cells)
    for place, variable in enumerate(variables):
        cells = set(map(itemgetter(place), distinct))
        has_wildcards |= ANY in cells
        if impossible := _outside(cells, variable):
            distinct = [row for row in distinct if row[place] not in impossible]
    return Listing(variables, distinct, allowed, has_wildcards)


def _outside(cells: set[Any], variable: Variable) -> set[Any]:
    doubtful = cells.difference(variable.domain) if len(variable.domain) <= FEW_VALUES else cells
    return doubtful and {cell for cell in doubtful if cell is not ANY and not variable.can_be(cell)}


def _without_repeats(rows: list[Row]) -> list[Row]:
    """Files list rows in ascending order, which is several times quicker to confirm than hashing them."""
    try:
        ascends = all(map(lt, rows, rows[1:]))
    except TypeError:  # a wildcard has no order
        ascends = False
    return rows if ascends else list(dict.fromkeys(rows))


def _on_distinct_variables(row: Row, columns: tuple[Variable, ...]) -> Row | None:
    cells = dict.fromkeys((column.index for column in columns), ANY)
    for column, cell in zip(columns, row, strict=True):
        if cells[column.index] is ANY:
            cells[column.index] = cell
        elif cell is not ANY and cell != cells[column.index]:
            return None
    return tuple(cells.values())

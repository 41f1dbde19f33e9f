"""Rewrites a problem in the few forms that every constraint engine has, and gives the same meaning."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import is_, itemgetter
from typing import Any

from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import ANY, AllDifferent, Predicate, Regular, Table
from cpcompare.model.domains import is_wide
from cpcompare.model.expressions import (
    And,
    Comparison,
    Constant,
    Element,
    Expression,
    Maximum,
    Not,
    Or,
    Product,
    Quotient,
    Remainder,
    Variable,
)
from cpcompare.model.globals.base import Global
from cpcompare.model.globals.pieces import clamped, total
from cpcompare.model.kinds import BASIC_KINDS, refuse_unknown_kind
from cpcompare.model.problem import Problem
from cpcompare.transform.forms import Listing, conjuncts, listing, pairwise
from cpcompare.transform.tables import Expansion, Halves, expansion, halves

REJECTED = -1
SMALL = 2**30  # every library takes the numbers below it
NARROW_SPAN = 2**16
KEPT_KINDS = BASIC_KINDS - {AllDifferent, Table, Predicate, Regular, Quotient, Remainder, Element}


class BasicProblem:
    """A problem with no empty domain, in which:

    - a table is a `Listing` that must hold, without wildcards; `predicate` is gone
    - or, if it `keeps_wildcards` and its rows are the allowed ones, it is one of `with_wildcards`
    - `all_different` stands only at the top of a condition, and a native global where `decompose` left it
    - `regular` is gone too, unless it `keeps_regular` at the top of a condition, on narrow variables
    - no dividend is negative and every divisor is positive, so truncating division floors
    - no index lies outside its terms

    Helper variables follow the declared ones. The declared ones determine them, so they never change a count.
    No table and no range with a step has a wide domain, as a library would list it.
    """

    def __init__(self, problem: Problem, keeps_regular: bool = False, keeps_wildcards: bool = False) -> None:
        self._keeps_regular, self._keeps_wildcards = keeps_regular, keeps_wildcards
        self.variables = list(problem.variables)
        self.conditions: list[Expression] = []
        self.listings: list[Listing] = []
        self.with_wildcards: list[Listing] = []
        self._listed: dict[object, tuple[Listing, Expression]] = {}  # holding the table keeps its ids from reuse
        self._halves: dict[int, tuple[Halves | None, Expression]] = {}  # likewise
        self._expansions: dict[object, Expansion | None] = {}
        self._small: set[int] = set()  # places among the conditions
        for variable in problem.variables:
            if is_wide(domain := variable.domain) and domain.step > 1:
                self.variables[variable.index] = Variable(
                    variable.index, variable.name, range(domain.start, domain.stop)
                )
                self.conditions.append(variable == domain.start + domain.step * self._helper(range(len(domain))))
        for condition in problem.conditions:
            if type(condition) in (Comparison, Or) and _above_magnitude(condition, for_others=SMALL) < SMALL:
                self._small.add(len(self.conditions))  # the commonest, for which one walk settles both questions
                self.conditions.append(condition)
                continue
            for part in conjuncts(condition):
                self._require(part)
        self.objective = problem.objective and problem.objective._replace(term=self._rewritten(problem.objective.term))

    @property
    def expressions(self) -> list[Expression]:
        """All that a library computes with."""
        return self._with_terms(self.conditions)

    @property
    def unless_small(self) -> list[Expression]:
        """The same, but for some in which no number can be as large as `SMALL`."""
        return self._with_terms(each for place, each in enumerate(self.conditions) if place not in self._small)

    def _with_terms(self, conditions: Iterable[Expression]) -> list[Expression]:
        return [*self.variables, *conditions, *([self.objective.term] if self.objective else [])]

    def _require(self, condition: Expression) -> None:
        match condition:
            case Table() if split := self._halves_of(condition):
                number = self._helper(split.numbers)
                self._require(Table(split.heads, *condition.operands[: split.cut], number))
                self._require(Table(split.tails, number, *condition.operands[split.cut :]))
            case Table() | Predicate():
                self._require_rows(condition, holds=True)
            case AllDifferent():
                self.conditions.append(self._with_rewritten_operands(condition))
            case Regular() if self._keeps_regular and all(map(is_narrow, condition.operands)):
                self.conditions.append(condition)
            case Not((Table() | Predicate() as table,)):
                self._require_rows(table, holds=False)
            case _:
                self.conditions += conjuncts(self._rewritten(condition))

    def _halves_of(self, table: Table) -> Halves | None:
        if id(table.rows) not in self._halves:
            self._halves[id(table.rows)] = halves(table.rows), table
        return self._halves[id(table.rows)][0]

    def _require_rows(self, table: Table | Predicate, holds: bool) -> None:
        """Many tables often differ only in their variables, and are listed once."""
        variables = list({variable.index: variable for variable in table.operands}.values())
        is_repeating = len(variables) < len(table.operands)
        key = id(table if is_repeating else table.details[0]), *[id(variable.domain) for variable in variables]
        if key not in self._listed:
            self._listed[key] = listing(table), table
        like, _ = self._listed[key]
        own = Listing(variables, like.rows, like.allowed == holds, like.may_have_wildcards)
        if not (own.rows and variables):
            self.conditions += conjuncts(spelled_out(own))
        elif not own.has_wildcards:
            self.listings.append(self._narrowed_columns(own))
        elif self._keeps_wildcards and own.allowed:
            self.with_wildcards.append(own)
        else:
            self._require_expanded(own, key)

    def _require_expanded(self, listed: Listing, key: object) -> None:
        if key not in self._expansions:
            self._expansions[key] = expansion(listed)
        if not (expanded := self._expansions[key]):
            self.conditions += conjuncts(spelled_out(listed))
            return
        columns = list(listed.variables)
        for place, classes in expanded.classes.items():
            columns[place] = self._helper(range(max(map(itemgetter(1), classes)) + 1))
            self.listings.append(Listing([listed.variables[place], columns[place]], classes, allowed=True))
        self.listings.append(self._narrowed_columns(Listing(columns, expanded.rows, listed.allowed)))

    def _narrowed_columns(self, listed: Listing) -> Listing:
        if not any(is_wide(variable.domain) for variable in listed.variables):
            return listed
        narrowed = list(map(self._narrowed, listed.variables, zip(*listed.rows, strict=True)))
        rows = [tuple(codes[cell] for (_, codes), cell in zip(narrowed, row, strict=True)) for row in listed.rows]
        return Listing([variable for variable, _ in narrowed], rows, listed.allowed)

    def _narrowed(self, variable: Variable, values: Iterable[int]) -> tuple[Variable, dict[int | None, int]]:
        """A variable that tells these values apart, and its value for each. A wide one's others are all None."""
        if not is_wide(variable.domain):
            return variable, {value: value for value in variable.domain}
        codes = {value: code for code, value in enumerate(sorted(filter(variable.can_be, set(values))), 1)}
        helper = self._helper(range(len(codes) + 1))
        self.conditions.append(helper == total([code * (variable == value) for value, code in codes.items()]))
        return helper, {None: 0} | codes

    def _rewritten(self, expression: Expression) -> Expression:
        if _is_basic(expression):
            return expression
        match expression:
            case Table() | Predicate():
                return spelled_out(listing(expression))
            case Regular():
                return self._accepts(expression)
            case AllDifferent(terms):
                return And(*pairwise(AllDifferent(*[self._named(self._rewritten(term)) for term in terms])))
            case Quotient(operands) | Remainder(operands):
                return self._divided(type(expression), *map(self._rewritten, operands))
            case Element((index, *choices)) if not _stays(expression):
                return Element(clamped(self._rewritten(index), len(choices) - 1), *map(self._rewritten, choices))
        refuse_unknown_kind(expression)
        return self._with_rewritten_operands(expression)

    def _with_rewritten_operands(self, expression: Expression) -> Expression:
        """The expression itself if none changes, which saves time and keeps shared parts shared."""
        operands = list(map(self._rewritten, expression.operands))
        return expression if all(map(is_, operands, expression.operands)) else expression.with_operands(operands)

    def _divided(self, operation: type[Expression], dividend: Expression, divisor: Expression) -> Expression:
        if bounds(dividend)[0] >= 0 and bounds(divisor)[0] > 0:
            return operation(dividend, divisor)
        dividend, divisor = self._named(dividend), self._named(divisor)
        # a // b is -a // -b, and (a + k * b) // b is a // b + k.
        if bounds(divisor)[0] > 0:
            signed, positive = dividend, divisor
        else:
            signed = self._named(dividend * (1 - 2 * (divisor < 0)))
            positive = self._named(Maximum(abs(divisor), Constant(1)))
        shift = max(0, -(bounds(signed)[0] // bounds(positive)[0]))
        quotient = self._named(Quotient(Maximum(signed + shift * positive, Constant(0)), positive) - shift)
        return quotient if operation is Quotient else dividend - quotient * divisor

    def _accepts(self, regular: Regular) -> Expression:
        """A helper for the state after each letter, each tied to the one before by a table."""
        moves = regular.automaton.moves
        state = self._helper((0,))
        for variable in regular.operands:
            letter, codes = self._narrowed(variable, chain.from_iterable(moves))
            rows = [
                (source, code, REJECTED if source == REJECTED else moves[source].get(value, REJECTED))
                for source in state.domain
                for value, code in codes.items()
            ]
            following = self._helper(sorted({target for _, _, target in rows}))
            self.listings.append(Listing([state, letter, following], rows, allowed=True))
            state = following
        return Or(*[state == final for final in state.domain if final in regular.automaton.accepting])

    def _named(self, expression: Expression) -> Expression:
        """A variable that equals the expression, which can then be used twice without being translated twice."""
        low, high = bounds(expression)
        if low == high:
            return Constant(low)
        if isinstance(expression, Variable):
            return expression
        helper = self._helper(range(low, high + 1))
        self.conditions.append(helper == expression)
        return helper

    def _helper(self, domain: Sequence[int]) -> Variable:
        values: Any = domain
        self.variables.append(Variable(len(self.variables), f"helper{len(self.variables)}", values))
        return self.variables[-1]


def possibly_large(expressions: Iterable[Expression], bits: int) -> list[Expression]:
    """Leaves out those whose `magnitude` is plainly below 2^bits, at a fraction of the cost of computing it."""
    return [expression for expression in expressions if _above_magnitude(expression) >> bits]


def _above_magnitude(expression: Expression, for_others: int = 0) -> int:
    """That of each part, added up. A part whose kind may have to be rewritten adds `for_others`."""
    parts: list[Any] = [expression]
    above = 0
    for part in parts:
        if (kind := type(part)) is Variable:
            low, high = part.domain[0], part.domain[-1]
            above += high if high > -low else -low
        elif kind is Constant:
            above += abs(part.value)
        elif kind is Product:
            above += 2 * math.prod([_above_magnitude(factor, for_others) for factor in part.operands])
        else:
            above += 0 if kind in KEPT_KINDS else for_others
            parts += part.operands
    return above + len(parts)


def _is_basic(expression: Expression) -> bool:
    parts = [expression]
    for part in parts:
        if type(part) not in KEPT_KINDS and not _stays(part):
            return False
        parts += part.operands
    return True


def _stays(expression: Expression) -> bool:
    """A native global, or an `element` whose index is always one of its positions."""
    if not isinstance(expression, Element):
        return isinstance(expression, Global)
    low, high = bounds(index := expression.operands[0])
    return index.is_plain and low >= 0 and high < len(expression.operands) - 1


def is_narrow(term: Expression) -> bool:
    """A library can afford to list every number between its bounds."""
    low, high = bounds(term)
    return high - low < NARROW_SPAN


def is_interval(domain: Sequence[int]) -> bool:
    return domain.step == 1 if isinstance(domain, range) else domain[-1] - domain[0] + 1 == len(domain)


def spelled_out(listed: Listing) -> Expression:
    equalities: dict[tuple[int, int], Expression] = {}

    def equality(variable: Variable, value: int) -> Expression:
        if (variable.index, value) not in equalities:
            equalities[variable.index, value] = variable == value
        return equalities[variable.index, value]

    matches = [
        And(*[equality(column, cell) for column, cell in zip(listed.variables, row, strict=True) if cell is not ANY])
        for row in listed.rows
    ]
    return Or(*matches) if listed.allowed else Not(Or(*matches))

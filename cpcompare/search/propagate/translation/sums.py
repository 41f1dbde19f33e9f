"""Linear forms over the network's variables, and comparisons of them with 0."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, product
from typing import Any, NamedTuple

from cpcompare.model.expressions import (
    Relation,
)
from cpcompare.search.propagate.kernel.literals import FALSE, TRUE
from cpcompare.search.propagate.network.network import Network, opposite, variable_of, view
from cpcompare.transform.forms import DIFFERENT, EQUAL

AT_MOST = Relation.LE
OPPOSED = (Relation.NE, Relation.GT, Relation.GE)  # each has the opposite literal of its opposite


class Form(NamedTuple):
    terms: dict[int, int]  # a coefficient for each variable, none of them 0
    constant: int

    def plus(self, other: "Form", factor: int = 1) -> "Form":
        return combined([(1, self), (factor, other)])


def combined(parts: Iterable[tuple[int, Form]], constant: int = 0) -> Form:
    terms: dict[int, int] = {}
    for factor, (own, offset) in parts:
        constant += factor * offset
        for variable, coefficient in own.items():
            terms[variable] = terms.get(variable, 0) + factor * coefficient
    if 0 in terms.values():
        terms = {variable: coefficient for variable, coefficient in terms.items() if coefficient}
    return Form(terms, constant)


def form_of(variable: int) -> Form:
    return Form({variable: 1}, 0)


def at_most_zero(form: Form, relation: Relation) -> Form:
    """What is at most 0 when the form stands in this relation to 0, which is not `!=`."""
    if relation is AT_MOST:
        return form
    if relation is Relation.LT:
        return Form(form.terms, form.constant + 1)
    terms = {variable: -coefficient for variable, coefficient in form.terms.items()}
    return Form(terms, (relation is Relation.GT) - form.constant)


def _as_key(form: Form) -> tuple[frozenset[tuple[int, int]], int]:
    return frozenset(form.terms.items()), form.constant


@lru_cache(4096)
def _nogoods(
    test: Callable[[int, int], bool], constant: int, a: int, b: int, *ends: tuple[int, int]
) -> list[list[tuple[int, int]]]:
    """Of `a * x + b * y + constant`, tested against 0. Each gives values to some of the two, by their places."""
    allowed = [(x, y) for x, y in product(*map(set, ends)) if test(a * x + b * y + constant, 0)]
    supported = [{values[side] for values in allowed} for side in range(2)]
    nogoods = [[(side, value)] for side in range(2) for value in set(ends[side]) - supported[side]]
    nogoods += [list(enumerate(values)) for values in product(*supported) if values not in allowed]
    return nogoods if allowed else [[]]


class Sums:
    def __init__(self, network: Network) -> None:
        self._network, self._post = network, network.filters["sum"]
        self._required: list[tuple[Form, Relation]] = []
        self._noted_required: list[Iterable[tuple[Form, Relation]]] = []
        self._variables: dict[tuple[Any, ...], int] = {}
        self.literals: dict[tuple[Any, ...], int] = {}  # by the sorted terms, their bound, and whether they equal it
        self._known_guards: dict[tuple[Any, ...], int] = {}
        self._noted_guards: list[Iterable[tuple[Form, int]]] = []
        self.truths: dict[int, Form] = {TRUE: Form({}, 1), FALSE: Form({}, 0)}

    @property
    def required(self) -> list[tuple[Form, Relation]]:
        """Those on several variables that always hold."""
        self._required += chain.from_iterable(self._noted_required)
        self._noted_required.clear()
        return self._required

    @property
    def has_shared_parts(self) -> bool:
        """Whether it has made something that a later constraint would use again."""
        return bool(self._variables or self.literals or self._guards or len(self.truths) > 2)

    @property
    def _guards(self) -> dict[tuple[Any, ...], int]:
        for form, guard in chain.from_iterable(self._noted_guards):
            self._known_guards[_as_key(form)] = guard
        self._noted_guards.clear()
        return self._known_guards

    def note_required(self, required: Iterable[tuple[Form, Relation]]) -> None:
        """Something else has been posted for them. They are not read until someone asks."""
        self._noted_required.append(required)

    def note_guards(self, guards: Iterable[tuple[Form, int]]) -> None:
        """Each implies that a form of two variables is at most 0."""
        self._noted_guards.append(guards)

    def bounds(self, form: Form) -> tuple[int, int]:
        least = greatest = form.constant
        low = self._network.low
        for variable, coefficient in form.terms.items():
            own, factor = 2 * variable + (coefficient < 0), abs(coefficient)
            least, greatest = least + factor * low[own], greatest - factor * low[own ^ 1]
        return least, greatest

    def variable(self, form: Form) -> int:
        """One that equals the form."""
        if not form.terms:
            return self._network.constant(form.constant)
        if len(form.terms) == 1 and not form.constant and 1 in form.terms.values():
            return next(iter(form.terms))
        key = (*sorted(form.terms.items()), form.constant)
        if key not in self._variables:
            self._variables[key] = self._network.variable(*self.bounds(form))
            self.require(form.plus(form_of(self._variables[key]), -1), Relation.EQ)
        return self._variables[key]

    def truth(self, literal: int) -> Form:
        """1 if the literal holds, and else 0."""
        if literal not in self.truths:
            network, variable = self._network, variable_of(literal)
            least, greatest = network.bounds(variable)
            if greatest == least + 1 and literal == network.at_least(variable, greatest):
                sign, constant = 1, -least
            elif greatest == least + 1 and literal == network.at_most(variable, least):
                sign, constant = -1, greatest
            else:
                copy = network.new_literal()
                network.clause([opposite(literal), copy])
                network.clause([literal, opposite(copy)])
                variable, sign, constant = variable_of(copy), 1, 0
            self.truths[literal] = Form({variable: sign}, constant)
            self.truths[opposite(literal)] = Form({variable: -sign}, 1 - constant)
        return self.truths[literal]

    def literal(self, form: Form, relation: Relation) -> int:
        """One that holds exactly when `form <relation> 0`."""
        if relation in OPPOSED:
            return opposite(self.literal(form, relation.opposite))
        terms, bound = form.terms, -form.constant - (relation is Relation.LT)
        if not terms:
            return TRUE if relation.test(form.constant, 0) else FALSE
        if len(terms) == 1:
            ((variable, coefficient),) = terms.items()
            if relation is EQUAL:
                return FALSE if bound % coefficient else self._network.equals(variable, bound // coefficient)
            return self._network.reaches(view(variable, coefficient > 0), -(bound // abs(coefficient)))
        key = (*sorted(terms.items()), bound, relation is EQUAL)
        if key not in self.literals:
            self.literals[key] = literal = self._network.new_literal()
            self.require(form, relation, literal)
            self.require(form, relation.opposite, opposite(literal))
        return self.literals[key]

    def require(self, form: Form, relation: Relation, guard: int = TRUE) -> None:
        network, terms = self._network, form.terms
        if len(terms) < 2:
            network.clause([opposite(guard), self.literal(form, relation)])
            return
        is_order = relation is not EQUAL and relation is not DIFFERENT
        posted = at_most_zero(form, relation) if is_order else form
        if guard == TRUE:
            self._required.append((form, relation))
        elif is_order and len(terms) == 2:
            self._known_guards[_as_key(posted)] = guard
        if len(terms) == 2 and max(map(network.span, terms)) <= 2:
            self._require_by_clauses(form, relation, guard)
        elif relation is EQUAL and not self._can_be_zero(form):
            network.clause([opposite(guard)])
        else:
            relation = AT_MOST if is_order else relation
            self._post(network, terms=posted.terms, relation=relation, total=-posted.constant, guard=guard)

    def guard_of(self, form: Form) -> int | None:
        """A literal that has been made to imply that a form of two variables is at most 0."""
        return self._guards.get(_as_key(form))

    def sums(self) -> Iterator[tuple[int, Form]]:
        """Each variable that has been made to equal a form."""
        return ((variable, Form(dict(terms), constant)) for (*terms, constant), variable in self._variables.items())

    def comparisons(self) -> Iterator[tuple[int, Form, Relation]]:
        """Literals, each with the `form <relation> 0` that it implies."""
        for (*terms, bound, is_equation), literal in self.literals.items():
            form, relation = Form(dict(terms), -bound), Relation.EQ if is_equation else Relation.LE
            yield from [(literal, form, relation), (opposite(literal), form, relation.opposite)]
        for (pair, constant), guard in self._guards.items():
            yield guard, Form(dict(sorted(pair)), constant), Relation.LE

    def _require_by_clauses(self, form: Form, relation: Relation, guard: int) -> None:
        """Of two variables with two values each. The shortest clauses that follow keep it arc consistent."""
        network, (terms, constant), unless = self._network, form, opposite(guard)
        variables = list(terms)
        for nogood in _nogoods(relation.test, constant, *terms.values(), *map(network.bounds, variables)):
            network.clause([unless, *[opposite(network.equals(variables[side], value)) for side, value in nogood]])

    def _can_be_zero(self, form: Form) -> bool:
        least, greatest = self.bounds(form)
        return least <= 0 <= greatest and not form.constant % math.gcd(*form.terms.values())

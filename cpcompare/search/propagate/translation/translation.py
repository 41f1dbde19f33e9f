"""Picks for each constraint of a problem the way in which it is posted."""

from collections import defaultdict
from collections.abc import Callable
from math import gcd

from cpcompare.model.constraints import AllDifferent
from cpcompare.model.expressions import (
    Absolute,
    And,
    Comparison,
    Expression,
    Or,
    Product,
    Quotient,
    Remainder,
)
from cpcompare.model.globals.base import Global
from cpcompare.model.globals.cumulative import Cumulative
from cpcompare.model.globals.n_values import NValues
from cpcompare.model.globals.no_overlap import NoOverlap
from cpcompare.model.problem import Problem
from cpcompare.model.statements import Series
from cpcompare.search.native.records import Words
from cpcompare.search.propagate.network.network import Network, Own, view
from cpcompare.search.propagate.propagators.sum.bounds import MOST_EQUAL_VALUES
from cpcompare.search.propagate.settings import Levels
from cpcompare.search.propagate.state import FIRST_VARIABLE, NONE
from cpcompare.search.propagate.translation.choosing import (
    LARGEST_PAIR,
    MOST_LEARNED_VALUES,
    MOST_TABULATED_VARIABLES,
    is_arc_consistent,
    is_count,
)
from cpcompare.search.propagate.translation.expressions import Expressions, is_choice, is_literal, switches
from cpcompare.search.propagate.translation.globals import require_global
from cpcompare.search.propagate.translation.series import ManyAtOnce
from cpcompare.search.propagate.translation.sums import Form, combined
from cpcompare.search.propagate.translation.tables import ALWAYS_TABULATED
from cpcompare.transform.forms import conjuncts, linear, pairwise

SEARCH_GROUP = "(search)"  # whatever prunes and is no constraint of the model
MOST_JOINED = 200  # terms of an `all_different`

Pairs = dict[tuple[int, tuple[int, ...]], list[Expression]]  # conditions on two variables, by group and scope


class Translation:
    def __init__(self, problem: Problem, levels: Levels, network: Network | None = None) -> None:
        self.problem, self.network = problem, network or Network(levels.filters)
        self.to = Expressions(self.network, problem, levels)
        self.declared, self.sums = self.to.declared, self.to.sums
        self.objective = NONE  # the view that is to be as large as possible
        self.objective_form = Form({}, 0)  # which is that times the unit, plus a constant
        self.objective_unit = 1
        self._pairs: Pairs = defaultdict(list)
        self._others: list[tuple[int, Callable[[Expression], None], Expression]] = []
        if all(problem.domains):
            self._post_constraints()
            self._post_objective()

    def _post_constraints(self) -> None:
        """Conditions on one variable come first, as they narrow all that is made for the others."""
        network, pairs, others = self.network, self._pairs, self._others
        groups = {group: network.group_named(group) for group in self.problem.groups}
        series = ManyAtOnce(self.to, self.problem, self._translated_alone)
        for statement in self.problem.statements:
            network.group = groups[statement.group]
            for constraint in series.take(statement) if isinstance(statement, Series) else (statement,):
                self._sort(constraint.condition)
        scopes: dict[int, dict[tuple[int, ...], list[Expression]]] = defaultdict(dict)
        for (group, scope), parts in pairs.items() if series.groups else ():
            scopes[group][scope] = parts
        for name in series.groups:
            network.group = groups[name]
            for constraint in series.post(name, scopes[network.group]):
                self._sort(constraint.condition)
        if self.to.levels.joins_pairs:
            pairs = _joined(pairs, [(group, part) for group, _, part in others if isinstance(part, AllDifferent)])
        for (network.group, _), parts in pairs.items():
            self._post_pair(parts)
        others.sort(key=lambda each: isinstance(each[2], Cumulative | NoOverlap))  # they reuse the orders of tasks
        for network.group, post, part in others:
            post(part)

    def _sort(self, condition: Expression) -> None:
        """Post its parts on one variable, and keep the others for later."""
        group = self.network.group
        for part in conjuncts(condition):
            if is_count(part) and not self.declared.by_position:
                self._others.append((group, self.to.require_count, part))
            elif _is_global(part):
                self._others.append((group, self._post_global, part))
            elif len(part.scope) == 2:
                self._pairs[group, part.scope].append(part)
            elif len(part.scope) > 2:
                self._others.append((group, self._post_wider, part))
            elif is_literal(part) or not part.scope or not self.to.tables.restrict(part):
                self.to.require(part)

    def _translated_alone(self, problem: Problem, network: Network) -> Expressions:
        return Translation(problem, self.to.levels, network).to

    def _post_global(self, whole: Expression) -> None:
        require_global(self.to, whole)

    def _post_pair(self, parts: list[Expression]) -> None:
        """A group's conditions on the same two variables are arc consistent together."""
        whole = And(*parts) if parts[1:] else parts[0]
        is_direct = (len(parts) == 1 or self.to.levels.prefers_clauses) and all(map(is_arc_consistent, parts))
        is_direct = is_direct and all(map(self._is_narrow, whole.scope))
        is_direct = is_direct or any(self.to.is_sparse_lookup(side) for part in parts for side in part.operands)
        is_direct = is_direct or (self.to.levels.prefers_clauses and self._is_wide_and_linear(whole))
        is_schedule = any(isinstance(part, Or) and is_choice(part.operands) for part in parts)
        if is_direct or not self.to.tables.tabulate(whole, ALWAYS_TABULATED if is_schedule else LARGEST_PAIR):
            self.to.require(whole)

    def _is_wide_and_linear(self, condition: Expression) -> bool:
        """The holes of a table would then make each change of a bound a long list of removals."""
        is_wide = all(len(self.problem.domains[index]) > MOST_LEARNED_VALUES for index in condition.scope)
        return is_wide and isinstance(condition, Comparison) and linear(*condition.operands).is_over_variables

    def _is_narrow(self, index: int) -> bool:
        """Whether a comparison sees each of the variable's holes."""
        return index not in self.declared.by_position and self.network.span(index + FIRST_VARIABLE) <= MOST_EQUAL_VALUES

    def _post_wider(self, part: Expression) -> None:
        if len(part.scope) > MOST_TABULATED_VARIABLES or not self._post_small(part):
            self.to.require(part)

    def _post_small(self, part: Expression) -> bool:
        """Whether a condition on a few variables has been posted without variables for its parts."""
        to = self.to
        if to.require_distance(part):
            return True
        if to.levels.prefers_clauses and not (isinstance(part, Or) and all(map(is_literal, part.operands))):
            if all(len(self.problem.domains[index]) <= 2 for index in part.scope):
                return to.tables.tabulate(part, ALWAYS_TABULATED)
            if isinstance(part, Or) and to.tables.forbid(part):
                return True
        return isinstance(part, Comparison) and self._is_arithmetic(part) and to.tables.tabulate(part, ALWAYS_TABULATED)

    def _is_arithmetic(self, comparison: Expression) -> bool:
        """Whether bounds would say little about it."""
        return any(
            isinstance(term, Product | Quotient | Remainder | Absolute)
            and not (self.to.levels.prefers_clauses and switches(term))
            for term in linear(*comparison.operands).terms
        )

    def _post_objective(self) -> None:
        if objective := self.problem.objective:
            self.network.group = self.network.group_named(Own.SEARCH)
            form = self.to.form(objective.term)
            self.objective_form = combined([(1 if objective.sense == "max" else -1, form)])
            self.objective_unit = gcd(*form.terms.values()) or 1  # so that every bound is rounded to a multiple of it
            terms = {variable: factor // self.objective_unit for variable, factor in form.terms.items()}
            self.objective = view(self.to.sums.variable(Form(terms, 0)), objective.sense == "min")

    def values(self, held: Words) -> tuple[int, ...]:
        """Of the problem's variables, from what each of the network's holds."""
        return tuple(self.declared.decoded(held[FIRST_VARIABLE:][: len(self.problem.variables)].tolist()))

    def objective_value(self, bound: int) -> int:
        """The objective where its view has this value."""
        return (self.objective_unit * bound + self.objective_form.constant) * (-1 if self.objective & 1 else 1)


def _joined(pairs: Pairs, distinct: list[tuple[int, AllDifferent]]) -> Pairs:
    """Under the first group that has each scope. A pair of an `all_different` is added where it meets another."""
    by_scope: dict[tuple[int, ...], list[tuple[int, Expression]]] = defaultdict(list)
    for (group, scope), parts in pairs.items():
        by_scope[scope] += [(group, part) for part in parts]
    stated = set(by_scope)
    for group, whole in distinct:
        if len(whole.operands) <= MOST_JOINED and all(len(term.scope) == 1 for term in whole.operands):
            for part in pairwise(whole):
                by_scope[part.scope].append((group, part))
    return {
        (own[0][0], scope): [part for _, part in own] for scope, own in by_scope.items() if own[1:] or scope in stated
    }


def _is_global(condition: Expression) -> bool:
    is_count = isinstance(condition, Comparison) and isinstance(condition.operands[1], NValues)
    return is_count or isinstance(condition, AllDifferent | Global)

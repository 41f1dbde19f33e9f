"""States a problem as a CP-SAT model."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from ortools.sat.python import cp_model

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.expressions import Comparison, Expression, Sum
from cpcompare.model.globals.cumulative import Cumulative
from cpcompare.model.globals.no_overlap import NoOverlap
from cpcompare.model.goal import Goal, Sense
from cpcompare.model.problem import Problem
from cpcompare.search.integers import refuse_large_numbers
from cpcompare.search.tally import Tally
from cpcompare.solvers.cp_sat.globals import require, wanted_as_literals
from cpcompare.solvers.cp_sat.guidance import guide
from cpcompare.solvers.cp_sat.parameters import SearchKind
from cpcompare.solvers.cp_sat.tables import require_tables
from cpcompare.solvers.cp_sat.terms import Terms
from cpcompare.solvers.cp_sat.variables import Variables
from cpcompare.transform.basic import BasicProblem, possibly_large
from cpcompare.transform.forms import clause, linear
from cpcompare.transform.passes import set_apart


class Translation:
    @no_garbage_collection()
    def __init__(self, problem: Problem, tally: Tally, search: SearchKind) -> None:
        others, clauses = set_apart(problem, clause)
        basic = BasicProblem(others, keeps_regular=True, keeps_wildcards=True)
        refuse_losing_solutions(basic.unless_small)
        self.model = model = cp_model.CpModel()
        variables = Variables(model, basic, *wanted_as_literals(basic.conditions))
        terms = Terms(model, variables, enumerates=tally.task.goal is Goal.COUNT)
        if clauses:
            literals = variables.boolean_literals()
            for numbers in clauses:
                model.add_bool_or([literals[number] for number in numbers])
        for condition in basic.conditions:
            require(terms, condition)
        for table in basic.listings:
            add = model.add_allowed_assignments if table.allowed else model.add_forbidden_assignments
            add(list(map(variables.integer, table.variables)), table.rows)
        require_tables(terms, basic.with_wildcards)
        self.objective, self._cost = problem.objective, None
        if basic.objective:
            self._cost = terms.sum(linear(basic.objective.term))
            (model.minimize if basic.objective.sense is Sense.MIN else model.maximize)(self._cost)
        guide(model, variables, problem, tally, search)
        tally.settings["model"] = "translated"
        self._add = tally.add
        self._shown = list(map(variables.value, problem.variables)) if tally.wants_values else []

    def report(self, solution: Any) -> None:
        """The library's `objective_value` is a float, and belongs to the presolved model."""
        objective = None if self._cost is None else solution.Value(self._cost)
        self._add(self._shown and list(map(solution.Value, self._shown)), objective)


def refuse_losing_solutions(expressions: Iterable[Expression]) -> None:
    """From about 2^31, presolve loses solutions of sums and of tables. Below 2^30, no difference reaches that."""
    for large in possibly_large(expressions, bits=30):
        # A plain sum may go further, so that x + y == z fits range(10**9).
        refuse_large_numbers(_numbers_in(large), bits=31 if _is_plain_sum(large) else 30)


def _numbers_in(expression: Expression) -> list[Expression]:
    """Of the operands of a scheduling constraint, the library adds only a start and its length."""
    match expression:
        case NoOverlap(corners, sides):
            return [*expression.operands, *map(Sum, chain(*corners), chain(*sides))]
        case Cumulative(starts, lengths):
            return [*expression.operands, *map(Sum, starts, lengths)]
    return [expression]


def _is_plain_sum(expression: Expression) -> bool:
    """It only adds and subtracts variables and a constant."""
    if not expression.operands:
        return False
    form = linear(*expression.operands) if isinstance(expression, Comparison) else linear(expression)
    return form.is_over_variables and set(form.coefficients) <= {1, -1}

"""States a problem to the original CP solver."""

from functools import cache
from typing import Any

from ortools.constraint_solver import pywrapcp

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.problem import Problem
from cpcompare.search.integers import refuse_large_numbers
from cpcompare.solvers.ortools_cp.globals import Globals
from cpcompare.solvers.ortools_cp.terms import Terms
from cpcompare.transform.basic import BasicProblem, possibly_large
from cpcompare.transform.forms import clause
from cpcompare.transform.passes import set_apart


class Translation:
    @no_garbage_collection()
    def __init__(self, problem: Problem, propagates_bounds: bool) -> None:
        others, clauses = set_apart(problem, clause)
        basic = BasicProblem(others, keeps_regular=True)
        large = possibly_large(basic.unless_small, bits=31)
        refuse_large_numbers(large, bits=31)  # past that, its sums miscount or abort
        self.solver = solver = pywrapcp.Solver("")
        self.terms = terms = Terms(solver, basic.variables)

        @cache
        def literal(number: int) -> Any:
            variable = terms.variables[number // 2]
            return variable if number % 2 else solver.IsEqualCstVar(variable, 0)

        for numbers in clauses:
            solver.AddConstraint(solver.SumGreaterOrEqual(list(map(literal, numbers)), 1))
        whole = Globals(terms, propagates_bounds)
        for condition in basic.conditions:
            whole.require(condition)
        for table in basic.listings:
            terms.require_rows(table)
        self.machines = whole.machines
        self.objective = terms.as_variables([basic.objective.term])[0] if basic.objective else None

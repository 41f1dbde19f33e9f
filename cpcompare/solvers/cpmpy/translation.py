"""States a problem as a CPMpy model.

CPMpy's division and remainder round towards 0, and its partial functions have rules of their own. A `BasicProblem`
has no negative dividend, no divisor below 1 and no index out of range, so none of those differences can show.
"""

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.constraints import Regular
from cpcompare.model.expressions import Expression
from cpcompare.model.problem import Problem
from cpcompare.search.integers import refuse_large_numbers
from cpcompare.search.tally import Tally
from cpcompare.solvers.cpmpy.backends.base import Backend
from cpcompare.solvers.cpmpy.globals import require, require_rows
from cpcompare.solvers.cpmpy.solving import Stated
from cpcompare.solvers.cpmpy.terms import Terms
from cpcompare.transform.basic import BasicProblem, possibly_large
from cpcompare.transform.forms import FEW_VALUES, clause, conjuncts, linear
from cpcompare.transform.passes import set_apart


@no_garbage_collection()
def translated(problem: Problem, backend: Backend, tally: Tally) -> Stated:
    others, clauses = set_apart(problem, clause)
    basic = BasicProblem(others, keeps_regular=not any(map(_is_wide_word, others.conditions)))
    refuse_large_numbers(possibly_large(basic.unless_small, backend.bits), backend.bits)
    terms = Terms(basic.variables, backend)
    terms.require_clauses(clauses)
    for condition in basic.conditions:
        require(terms, condition)
    for listing in basic.listings:
        require_rows(terms, listing)
    tally.settings["model"] = "translated"
    stated = Stated(
        variables=terms.variables[: len(problem.variables)],
        solution_length=problem.solution_length,
        has_helpers=problem.helpers > 0,
        constraints=terms.constraints,
        report=tally.add,
        hints=problem.hints,
    )
    if basic.objective:
        stated.sense = basic.objective.sense
        stated.objective, stated.offset = terms.split(linear(basic.objective.term))
    return stated


def _is_wide_word(condition: Expression) -> bool:
    """CPMpy would give a Boolean to each number between the bounds of a letter."""
    letters = (letter for part in conjuncts(condition) if type(part) is Regular for letter in part.operands)
    return any(letter.domain[-1] - letter.domain[0] > FEW_VALUES for letter in letters)

"""The rungs of `propagate`: each level of the constraints that a model has, then learning, then the portfolio."""

from collections.abc import Iterable, Iterator, Sequence

from cpcompare.model.constraints import AllDifferent
from cpcompare.model.expressions import Comparison, Expression, Relation, Sum
from cpcompare.model.globals.bin_packing import BinPacking
from cpcompare.model.globals.cardinality import Cardinality
from cpcompare.model.globals.circuit import Circuit
from cpcompare.model.globals.cumulative import Cumulative
from cpcompare.model.globals.inverse import Inverse
from cpcompare.model.globals.no_overlap import NoOverlap
from cpcompare.model.goal import Goal
from cpcompare.model.problem import Problem
from cpcompare.solvers.propagate import SEARCHES
from cpcompare.transform.forms import conjuncts, linear
from cpcompare.transform.symmetry.values import interchangeable

LEVELS = {
    "all_different": ("value", "bounds", "domain"),
    "sum": ("bounds", "domain"),
    "no_overlap": ("time-table", "pairs", "edge-finding"),
    "cumulative": ("time-table", "edge-finding"),
}
OPTIONS: dict[type[Expression], str] = {
    **dict.fromkeys([AllDifferent, Circuit, Inverse], "all_different"),
    **dict.fromkeys([BinPacking, Cardinality], "sum"),  # their loads add up
    NoOverlap: "no_overlap",
    Cumulative: "cumulative",
}
SEARCH_STEPS = (("order", "dom-wdeg"), ("learn", "on"))
# The portfolio's other options, each after those that it builds on.
LEARNING_OPTIONS = ("minimise", "order", "branch_on", "values", "restart", "encoding")
OBJECTIVE_OPTIONS = ("objective_steps", "probing", "lp", "lp_cuts", "lp_branching", "cores", "lns", "balance")


def propagate_rungs(problems: Sequence[Problem], goal: Goal) -> list[str]:
    """Each changes one option of the one before. Declared order comes first, so that only the levels shape the tree.

    Those after `learn=on` have too many options to list, so they are labelled with their change.
    """
    present = {option for problem in problems for option in _options(problem)}
    levels = {option: own for option, own in LEVELS.items() if option in present}
    options = {"search": "plain", "order": "input"} | {option: weakest for option, (weakest, *_) in levels.items()}
    steps = [(option, level) for option, (_, *stronger) in levels.items() for level in stronger]
    rungs = [_named(options)]
    for option, value in [*steps, *SEARCH_STEPS]:
        options[option] = value
        rungs.append(_named(options))
    for option in _portfolio_options(problems, goal, levels):
        options[option] = value = SEARCHES["portfolio"][option]
        rungs.append(f"propagate + {option}{f' {value}' * (value != 'on')}={_named(options)}")
    return rungs


def _named(options: dict[str, str]) -> str:
    return "propagate:" + ",".join(map("=".join, options.items()))


def _portfolio_options(problems: Sequence[Problem], goal: Goal, kinds: Iterable[str]) -> list[str]:
    """Those that have something to do. The portfolio is for finding a solution or a proof, and a count is plain."""
    if goal is Goal.COUNT:
        return []
    return [
        *LEARNING_OPTIONS,
        *kinds,
        *["hints"] * any(problem.hints for problem in problems),
        *["annotations"] * any(problem.search for problem in problems),
        *["symmetry"] * any(any(interchangeable(problem)) for problem in problems),
        "presolve",
        "greedy",
        "local_search",
        "alternate",
        *OBJECTIVE_OPTIONS * (goal is Goal.OPTIMUM),
    ]


def _options(problem: Problem) -> Iterator[str]:
    for condition in problem.conditions:
        for part in conjuncts(condition):
            if type(part) in OPTIONS:
                yield OPTIONS[type(part)]
            is_equation = isinstance(part, Comparison) and part.relation is Relation.EQ
            # What is said of two variables is arc consistent at every level.
            if len(part.scope) > 2 and ((is_equation and linear(*part.operands).terms[1:]) or _passes_on_a_sum(part)):
                yield "sum"


def _passes_on_a_sum(expression: Expression) -> bool:
    """Whether a sum of several terms needs a variable of its own, and so an equation."""
    if isinstance(expression, Comparison):
        return any(map(_passes_on_a_sum, linear(*expression.operands).terms))
    if isinstance(expression, Sum):
        terms = linear(expression).terms
        return len(terms) > 1 or any(map(_passes_on_a_sum, terms))
    return any(map(_passes_on_a_sum, expression.operands))

"""Time through an adapter over the time of the best direct use of the same library."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations, pairwise, product

import constraint
from ortools.sat.python import cp_model

from benchmarks.timing import Figure, counting, instance, race, versus

PYTHON_CONSTRAINT = ["python-constraint", "python-constraint:algorithm=optimized"]
ALGORITHMS = [constraint.BacktrackingSolver, constraint.OptimizedBacktrackingSolver]


def queens_by_hand(n: int) -> int:
    columns = [0] * n

    def is_promising(row: int, column: int) -> bool:
        for earlier in range(row):
            if columns[earlier] == column or abs(columns[earlier] - column) == row - earlier:
                return False
        return True

    def place(row: int) -> int:
        if row == n:
            return 1
        count = 0
        for column in range(n):
            if is_promising(row, column):
                columns[row] = column
                count += place(row + 1)
        return count

    return place(0)


def queens_in_python_constraint(n: int, algorithm: type, all_different: bool) -> int:
    problem = constraint.Problem(algorithm())
    problem.addVariables(range(n), range(n))
    if all_different:
        problem.addConstraint(constraint.AllDifferentConstraint())
    for upper, lower in combinations(range(n), 2):
        if all_different:
            problem.addConstraint(lambda a, b, rows=lower - upper: abs(a - b) != rows, (upper, lower))
        else:
            problem.addConstraint(lambda a, b, rows=lower - upper: a != b and abs(a - b) != rows, (upper, lower))
    return sum(1 for _ in problem.getSolutionIter())


def permutations_in_python_constraint(n: int, algorithm: type, all_different: bool) -> int:
    problem = constraint.Problem(algorithm())
    problem.addVariables(range(n), range(1, n + 1))
    if all_different:
        problem.addConstraint(constraint.AllDifferentConstraint())
    for left, right in combinations(range(n), 2):
        if right == left + 1:
            problem.addConstraint(lambda a, b: abs(a - b) >= 2, (left, right))
        elif not all_different:
            problem.addConstraint(lambda a, b: a != b, (left, right))
    return sum(1 for _ in problem.getSolutionIter())


class Counter(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def enumerate_with_cp_sat(model: cp_model.CpModel, variables: list, tuned: bool) -> int:
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    if tuned:
        model.add_decision_strategy(variables, cp_model.CHOOSE_MIN_DOMAIN_SIZE, cp_model.SELECT_MIN_VALUE)
        solver.parameters.search_branching = cp_model.FIXED_SEARCH
        solver.parameters.linearization_level = 0
        solver.parameters.cp_model_probing_level = 0
        solver.parameters.use_sat_inprocessing = False
    counter = Counter()
    solver.solve(model, counter)
    return counter.count


def queens_in_cp_sat(n: int, tuned: bool) -> int:
    model = cp_model.CpModel()
    columns = [model.new_int_var(0, n - 1, "") for _ in range(n)]
    for slope in (0, 1, -1):
        model.add_all_different(column + slope * row for row, column in enumerate(columns))
    return enumerate_with_cp_sat(model, columns, tuned)


def permutations_in_cp_sat(n: int, tuned: bool, gap_as_domain: bool) -> int:
    model = cp_model.CpModel()
    elements = [model.new_int_var(1, n, "") for _ in range(n)]
    model.add_all_different(elements)
    for a, b in pairwise(elements):
        if gap_as_domain:
            model.add_linear_expression_in_domain(a - b, cp_model.Domain(-1, 1).complement())
        else:
            model.add_abs_equality(model.new_int_var(2, n, ""), a - b)
    return enumerate_with_cp_sat(model, elements, tuned)


def figures() -> Iterator[Figure]:
    both = [True, False]
    queens, permutations = "queens n=10", "permutations n=9 min_gap=2"
    yield from contest(queens, ["backtrack"], queens_by_hand, [()], at_most=1.5)
    yield from contest(queens, PYTHON_CONSTRAINT, queens_in_python_constraint, product(ALGORITHMS, both))
    yield from contest(permutations, PYTHON_CONSTRAINT, permutations_in_python_constraint, product(ALGORITHMS, both))
    yield from contest("queens n=11", ["cp-sat"], queens_in_cp_sat, product(both))
    yield from contest("permutations n=8 min_gap=2", ["cp-sat"], permutations_in_cp_sat, product(both, both))


def contest(
    words: str, settings: list[str], direct_use: Callable[..., int], ways: Iterable[tuple], at_most: float = 1.2
) -> Iterator[Figure]:
    """The target is for the adapter's best setting, as the peer is the best direct use. The others are shown too."""
    model = instance(words)
    direct_uses = [partial(direct_use, len(model.declared), *way) for way in ways]
    times = race(*(counting(setting, model) for setting in settings), *direct_uses, rounds=3)
    adapted, direct = times[: len(settings)], min(times[len(settings) :])
    for setting, ours in zip(settings, adapted, strict=True):
        target = at_most if ours == min(adapted) else math.inf
        yield Figure(f"{setting} on {words}", ours / direct, at_most=target, detail=versus(ours, direct))

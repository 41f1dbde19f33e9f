"""Forms that must not cost a table or a lookup as large as their domains."""

import numpy as np
import pytest

from cpcompare import Model, total
from cpcompare.model.evaluator import solutions_by_definition
from cpcompare.model.goal import Goal
from cpcompare.search.propagate.propagators.rows import Grid, Rows
from cpcompare.search.propagate.translation.declared import gaps_in
from cpcompare.search.propagate.translation.translation import Translation
from cpcompare.solvers.propagate import Propagate
from tests.helpers import audit


def network_of(model, goal=Goal.FIRST):
    solver = Propagate()
    return Translation(solver.problem_of(model, goal), solver.settings(goal).levels).network


@pytest.mark.parametrize("domain", [(4,), (1, 2, 3), (1, 3), (0, 1, 5, 6, 7, 9, 20, 21)])
def test_the_gaps_of_a_domain(domain):
    assert gaps_in(domain) == [place for place in range(1, len(domain)) if domain[place] > domain[place - 1] + 1]


@pytest.mark.parametrize("last", [3_000, 70_000])
@pytest.mark.parametrize("absent", [-5, -(10**6)])
def test_long_runs_of_values_need_no_variable_for_each(absent, last):
    model = Model()
    x = model.variable("x", [absent, *range(3), *range(5, last), last + 1])
    y = model.variable("y", range(3))
    model.add((x + y <= 6) | (x - y >= last - 2) | (x + y == 9))
    assert network_of(model).size < 20
    for solver in ("propagate", "propagate:search=portfolio"):
        assert sorted(audit(solver, model).solutions) == [
            (one, other)
            for one in x.domain
            for other in y.domain
            if one + other <= 6 or one - other >= last - 2 or one + other == 9
        ]


def test_an_objective_is_counted_in_the_common_factor_of_its_coefficients():
    model = Model()
    x, y = model.variables("x", 2, range(5))
    model.add(2 * x + 3 * y >= 7)
    model.minimize(6 * x + 9 * y + 1)
    solver = Propagate()
    translation = Translation(solver.problem_of(model, Goal.OPTIMUM), solver.settings(Goal.OPTIMUM).levels)
    assert translation.objective_unit == 3
    assert audit("propagate", model, goal=Goal.OPTIMUM).objective == 22


@pytest.mark.parametrize("ranges", [((1, 7), (3, 5)), ((0, 9), (4, 4)), ((2, 3), (6, 8))])
def test_a_grid_has_the_truths_of_its_rows(ranges):
    grid = Grid([np.array([1, 2, 5, 7]), np.array([3, 4, 5])], np.random.default_rng(0).random((4, 3)) < 0.6)
    assert np.array_equal(grid.truths(ranges), Rows(grid.cells).truths(ranges))


def test_a_product_of_truths_is_their_conjunction():
    model = Model()
    on, day = model.variables("on", 2, range(2)), model.variables("day", 2, range(4))
    load = model.variable("load", range(-9, 9))
    model.add(load == total((3 * on[at] * (day[at] == 2)) * -2 + on[at] * (day[1 - at] > 1) * 5 for at in range(2)))
    assert [kind.__name__ for kind in network_of(model).kinds] == ["Linear"]
    assert sorted(audit("propagate:search=portfolio", model).solutions) == list(solutions_by_definition(model))

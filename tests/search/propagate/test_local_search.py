"""The local search, and the greedy dives."""

import random
from itertools import product

import numpy as np
import pytest

import cpcompare as cp
from cpcompare import Model
from cpcompare.fuzzing.medium_models import medium_model
from cpcompare.model.goal import Goal
from cpcompare.search.native.records import referent
from cpcompare.search.propagate.kernel.scopes import holds_in
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.state import NONE
from cpcompare.search.propagate.techniques import periods
from cpcompare.search.propagate.techniques.local_search.rows import rows_of
from cpcompare.verification.checker import Checker
from tests.helpers import audit, bundled
from tests.search.propagate.roots import engine_for


def at_root(model, goal):
    engine = engine_for(model, goal, lp="off", presolve="off", symmetry="off")
    assert engine.visit_root() is Outcome.AT_ROOT
    return engine


def excesses(rows, values):
    worth = np.where(rows.literals == 0, values[rows.variables], holds_in(rows.literals, values))
    return np.bincount(rows.rows, rows.coefficients * worth, len(rows.bounds)) - rows.bounds


@pytest.mark.parametrize("seed", range(6))
def test_the_rows_have_just_the_solutions_of_sums_and_clauses(seed):
    dice, model = random.Random(seed), Model()
    a, b, c, d, e = xs = model.variables("x", 5, range(-1, 3))
    model.add(sum(dice.choice([-3, -2, 2, 5]) * x for x in xs) <= dice.randint(0, 4))
    model.add([a - b + c - d == dice.randint(0, 1), (a == 0) | (b >= 1) | (e != 1)])
    model.add((c <= 0) | (a + 2 * b + d + 3 * e >= 2))
    engine, checker = at_root(model, Goal.FIRST), Checker(model)
    rows, low = rows_of(engine.kernel, NONE, engine.memory.size), engine.kernel.low
    domains = [range(low[view], 1 - low[view + 1]) for view in range(0, len(low), 2)]
    found = {values[1:6] for values in product(*domains) if excesses(rows, np.array(values)).max() <= 0}
    assert found == {values for values in product(range(-1, 3), repeat=5) if not checker.fault(values)} != set()


@pytest.mark.parametrize("seed", [0, 1, 12, 13])
def test_it_reaches_the_optimum_of_knapsacks_and_soft_clauses_and_keeps_its_sums_right(seed):
    model = medium_model(seed)
    engine, checker = at_root(model, Goal.OPTIMUM), Checker(model)
    search = engine.portfolio.techniques["local_search"]
    search.search_for(2 * 10**7)
    solution = engine.memory.scores["hint"][1 : 1 + len(model.declared)].tolist()
    best = audit("propagate:local_search=off", model, goal=Goal.OPTIMUM).objective
    assert not checker.fault(solution) and abs(checker.value(solution) - best) <= 0.03 * best
    values, rows = (
        referent(search._walker, "values"),
        rows_of(engine.kernel, engine.translation.objective, engine.memory.size),
    )
    assert np.array_equal(referent(search._walker, "rows")["excess"][:-1], excesses(rows, values))


def test_it_is_left_out_where_globals_are_much_of_the_model():
    assert not at_root(bundled("queens", n=8), Goal.FIRST).portfolio.techniques["local_search"].suits_the_model


def test_a_greedy_dive_packs_bins_that_the_main_search_does_not(monkeypatch):
    monkeypatch.setattr(periods, "LEAST_PERIOD", 10**5)
    dice, model = random.Random(1), Model()
    weights = [dice.randint(1, 50) for _ in range(40)]
    bins = model.variables("item", (22, 5), [0, *weights])
    for items in bins:
        model.add([sum(items) <= 60, *(items[place] >= items[place + 1] for place in range(4))])
    model.add(
        cp.cardinality(
            [item for items in bins for item in items], {weight: weights.count(weight) for weight in weights}
        )
    )
    model.minimize(sum(items[0] != 0 for items in bins))
    engine = at_root(model, Goal.OPTIMUM)
    engine.solutions.on_solution = lambda _: engine.stop()
    engine.portfolio.run(Outcome.AT_ROOT)
    assert engine.portfolio.techniques["greedy"].figures.improvements == 1

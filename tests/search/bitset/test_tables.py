"""The translation's quick ways lay out what its general ways do."""

from itertools import product
from random import Random

import pytest

from cpcompare import Model, all_different, regular, table
from cpcompare.fuzzing.random_models import random_model
from cpcompare.search.bitset import tables
from cpcompare.search.bitset.constraints import translation
from cpcompare.transform.tabulate import Tabulator
from tests.helpers import audit

SOLVERS = ["bitset:order=dom-wdeg", "bitset:prune=arc,backjump=on"]


def searches(models):
    runs = [audit(solver, model, shown=0) for model in models for solver in SOLVERS]
    assert all(run.is_complete for run in runs)
    return [(run.fingerprint, run.depths) for run in runs]


def test_python_and_numpy_make_the_same_tables(monkeypatch):
    models = list(map(random_model, range(1100, 1200)))
    in_python = searches(models)
    monkeypatch.setattr(tables, "FEW_STEPS", 0)
    assert searches(models) == in_python


SHAPES = [
    lambda a, b, c: a + 2 * b - c <= 3,
    lambda a, b, c: (a == 1) | (b != 2) | (c == 0),
    lambda a, b, c: a * b != c,
    lambda a, b, c: table([a, b, c], [row for row in product(range(4), repeat=3) if (row[0] + 2 * row[2]) % 3]),
    lambda a, b, c: regular([a, b, c], {(s, v): (2 * s + v) % 3 for s in range(3) for v in range(4)}, 0, [0, 1]),
    lambda a, b, c: all_different([a // 2, b + 1, c]),
]


def with_like_constraints(seed):
    dice, model = Random(seed), Model()
    xs = [model.variable(f"x{at}", dice.choice([range(3), range(3), [0, 1, 3]])) for at in range(7)]
    for _ in range(4):
        model.add(SHAPES[seed % len(SHAPES)](*dice.sample(xs, 3)), name=dice.choice("ab"))
    return model


def test_a_copy_of_a_like_constraint_is_searched_as_its_own_translation_is(monkeypatch):
    models = list(map(with_like_constraints, range(60)))
    copied = searches(models)
    monkeypatch.setattr(translation, "LONGEST_REPEATED", 0)
    assert searches(models) == copied
    assert [each for each, _ in copied[::2]] == [audit("backtrack", model, shown=0).fingerprint for model in models]


@pytest.mark.parametrize("solver", [*SOLVERS, "bitset:cache=on"])
def test_a_formula_that_holds_below_one_node_is_tested_again_beside_it(solver):
    model = Model()
    rows = model.variables("x", (2, 6), range(-1, 2))
    earlier, later = (sum(weight * x for weight, x in zip([9, -3, 1, 2, -5, 4], row, strict=True)) for row in rows)
    model.add((earlier < later - 20) | (earlier == later + 25))
    totals = [9 * a - 3 * b + c + 2 * d - 5 * e + 4 * f for a, b, c, d, e, f in product(range(-1, 2), repeat=6)]
    count = sum(one < other - 20 or one == other + 25 for one in totals for other in totals)
    assert audit(solver, model, shown=0, fingerprint=False).found == count


@pytest.mark.parametrize("bits", [6, 7, 8, 14, 15, 16, 30, 31, 32])
def test_a_table_is_exact_at_the_edge_of_each_width_of_integer(bits):
    x, y = Model().variables("x", 2, [-(2**bits), 1, 2**bits - 1])
    for function in (lambda a, b: a * b > a, lambda a, b: a - b > 0, lambda a, b: abs(a) // b < 0):
        expected = [[function(a, b) for b in y.domain] for a in x.domain]
        assert Tabulator().table(function(x, y), [x, y]).tolist() == expected

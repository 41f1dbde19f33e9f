"""The linear relaxation: its rows and cuts lose no solution, and it proves and finds what propagation cannot."""

import random
from itertools import chain, combinations, pairwise
from operator import mul

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import cpcompare as cp
from cpcompare import Model
from cpcompare.model.expressions import Relation
from cpcompare.model.goal import Goal
from cpcompare.search.checking.domains import Fact
from cpcompare.search.native.records import referent
from cpcompare.search.propagate.kernel.calls import Budget
from cpcompare.search.propagate.kernel.literals import ON_VALUE, VALUE_SHIFT
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.state import FIRST_VARIABLE
from cpcompare.search.propagate.techniques.relaxation import nodes, separation, technique
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Matrix, Rows
from cpcompare.search.propagate.techniques.relaxation.rows.terms import WHOLE, variable_of
from tests.helpers import audit
from tests.search.propagate.roots import engine_for
from tests.search.propagate.test_default import PLAIN, answer

SEEDS = 10


@pytest.fixture(params=["small", "large"])
def eager(monkeypatch, request):
    """The root gets its cuts without a pause, and HiGHS solves the nodes of a program that is taken to be large."""
    for name in ("SHORT_PAUSE", "LONG_PAUSE"):
        monkeypatch.setattr(technique, name, 0)
    monkeypatch.setattr(nodes, "LEAST_SAMPLES", 2)
    monkeypatch.setattr(nodes, "SMALL_SIZE", nodes.SMALL_SIZE * (request.param == "small"))
    monkeypatch.setattr(separation, "MOST_ROUNDS", 3)
    return range(request.param == "small", SEEDS, 2)


def at_root(model, **options):
    engine = engine_for(model, Goal.OPTIMUM, **{"search": "plain", "lp": "on", "lp_cuts": "on"} | options)
    outcome = engine.visit_root()
    while (
        outcome is Outcome.AT_ROOT and engine.relaxation and engine.relaxation.record.root_due <= engine.kernel.s.effort
    ):
        outcome = engine.kernel.visit_root()
    return engine, outcome


def root_bound(model, **options):
    engine, _ = at_root(model, **options)
    return engine.translation.objective_value(-engine.kernel.s.low[engine.translation.objective ^ 1])


def test_the_relaxation_proves_what_bounds_cannot():
    model = Model()
    xs = list(model.variables("x", 21, range(1001)))
    model.add([x + y + z >= 1000 for x, y, z in zip(xs, xs[1:] + xs[:1], xs[2:] + xs[:2], strict=True)])
    model.minimize(sum(xs))
    run = audit("propagate", model, goal=Goal.OPTIMUM, fingerprint=False, time_limit=60)
    assert (run.status, run.objective) == ("complete", 7000)


def test_the_relaxation_sees_that_lookups_compete_for_values():
    dice, model = random.Random(0), Model()
    xs, costs = model.variables("x", 30, range(30)), [[dice.randrange(1000) for _ in range(30)] for _ in range(30)]
    model.add(cp.all_different(xs))
    model.minimize(sum(map(cp.element, costs, xs)))
    run = audit("propagate", model, goal=Goal.OPTIMUM, fingerprint=False)
    assert run.objective == sum(costs[row][column] for row, column in zip(*linear_sum_assignment(costs), strict=True))
    assert run.figures["failures"] < 300


def test_the_relaxation_sees_the_cliques_among_pairs():
    dice, model = random.Random(0), Model()
    groups, gains = model.variables("x", (30, 5), [0, 1]), [dice.sample(range(50, 99), 5) for _ in range(30)]
    model.add(x + y <= 1 for group in groups for x, y in combinations(group, 2))
    model.maximize(sum(map(mul, chain(*gains), chain(*groups))))
    run = audit("propagate", model, goal=Goal.OPTIMUM, fingerprint=False)
    assert (run.objective, run.figures["failures"] < 50) == (sum(map(max, gains)), True)


def packing(seed):
    dice, model = random.Random(seed), Model()
    xs = model.variables("x", 9, [0, 1])
    model.add((x == int(dice.random() < 0.1)) | (y == 0) for x, y in combinations(xs, 2) if dice.random() < 0.5)
    model.maximize(sum(dice.randint(-2, 9) * x for x in xs))
    return model


def sums(seed):
    dice, model = random.Random(seed), Model()
    xs = list(model.variables("x", 5, range(-2, 4)))
    totals = [sum(dice.randint(-9, 9) * x for x in xs) for _ in range(6)]
    model.add([dice.choice(list(Relation)).test(each, dice.randint(-9, 9)) for each in totals[2:]])
    objective = dice.choice([totals[0], cp.maximum(totals[:2]), cp.minimum(totals[:2])])
    dice.choice([model.minimize, model.maximize])(objective)
    return model


def assignment(seed):
    """Of everything that gives the relaxation a column for each value."""
    dice, model = random.Random(seed), Model()
    xs = [model.variable(f"x{index}", sorted(dice.sample(range(5), dice.choice([4, 5, 5])))) for index in range(5)]
    paid = model.variable("paid", range(-9, 10))

    def cost(*variables):
        place = sum(each * 5**power for power, each in enumerate(variables)) - int(dice.random() < 0.1)
        return cp.element([dice.randint(-9, 9) for _ in range(5 ** len(variables))], place)

    def total():
        terms = [[cost(x), 4 * (x == 1), 3 * (x > 2), -x, cost(x, y), 5 * (x * y > 3)] for x, y in pairwise(xs)]
        return sum(map(dice.choice, terms))

    wholes = [
        cp.all_different([x + dice.randrange(2) for x in xs]),
        cp.circuit(xs, skip=dice.random() < 0.5),
        cp.bin_packing(xs, [3, 1, 2, 2, 1], [range(dice.randint(3, 6))] * 5),
        cp.cardinality(xs, {1: range(1, 3), 3: xs[0]}),
    ]
    model.add([dice.choice(wholes), paid == cost(xs[4]), total() <= 6, (xs[0] != 2) | (xs[1] > 1) | (xs[3] == 0)])
    model.add(abs(x - y) != dice.randrange(3) for x, y in combinations(xs[:3], 2) if dice.random() < 0.6)
    dice.choice([model.minimize, model.maximize])(total() + sum(map(cost, xs)) + paid)
    return model


def operations(seed):
    dice, model = random.Random(seed), Model()
    widths = [2, 3, dice.choice([4, 20]), dice.choice([5, 9])]
    a, b, x, y = (model.variable(f"x{at}", sorted(dice.sample(range(-4, 2 * n), n))) for at, n in enumerate(widths))
    z = model.variable("z", range(-30, 60))
    terms = [a * x, x * y, x * x, abs(x - y), x % 3, y // 2, 3 * x, cp.maximum([x, y, b]), cp.minimum([a, x + y])]
    terms += [cp.element([x, y, 3, a + 1], abs(b) % 4), cp.element(dice.sample(range(40), 5), abs(y) % 5), x + b]
    terms += [7 * (x == dice.choice(x.domain)), 4 * (z == 2), 5 * (x + y > b), 6 * (x == y), 3 * (z > 5) * y]
    model.add([z == dice.choice(terms), (x > 2) | (y + z < dice.randrange(20)) | (a == b), x != y + dice.randrange(2)])
    dice.choice([model.minimize, model.maximize])(sum(dice.randint(-5, 5) * each for each in dice.sample(terms, 5)) + z)
    return model


def knapsacks(seed):
    dice, model, unit = random.Random(seed), Model(), 1000 ** (seed % 4)
    xs = [model.variable(f"x{index}", range(-(index % 2), dice.choice([2, 2, 3]))) for index in range(7)]
    for _ in range(3):
        sizes = [dice.randrange(-3 * unit, 20 * unit) for _ in xs]
        model.add(sum(map(mul, sizes, xs)) <= sum(sizes) // 2)
    model.maximize(sum(dice.randint(1, 30) * x for x in xs))
    return model


def tour(seed, size=6, skip=None):
    """Its places lie in groups of three."""
    dice, model = random.Random(seed), Model()
    xs = model.variables("x", size, range(size))
    costs = [[dice.randrange(20) + 50 * (i // 3 != j // 3) for j in range(size)] for i in range(size)]
    for place in range(size):
        costs[place][place] = dice.choice([10, 200, 200])
    model.add(cp.circuit(xs, skip=seed % 2 == 1 if skip is None else skip))
    model.minimize(sum(map(cp.element, costs, xs)))
    return model


FAMILIES = [sums, assignment, packing, operations, knapsacks, tour]


def all_solutions(model, **options):
    """With the values of the variables that the translation adds."""
    engine, outcome = at_root(model, lp="off", **options)
    found, engine.kernel.search.stops_at_root = [], 0
    outcome = engine.kernel.solve(Budget()) if outcome is Outcome.AT_ROOT else outcome
    while outcome is Outcome.SOLUTION:
        found.append(engine.kernel.low[::2].copy())
        outcome = engine.kernel.leave_solution()
    return np.array(found)


def sum_in(solutions, row):
    factors, terms = np.array(row.terms).T
    own, values = solutions[:, variable_of(terms)], terms >> VALUE_SHIFT
    return np.where(values == WHOLE, own, np.where(terms & ON_VALUE, own == values, own >= values)) @ factors


@pytest.mark.parametrize("family", FAMILIES)
def test_every_solution_satisfies_every_row_and_cut(eager, family):
    cuts = 0
    for seed in eager:
        model, options = family(seed), {"encoding": ["clauses", "tables"][seed // 2 % 2]}
        solutions, (engine, outcome) = all_solutions(model, **options), at_root(model, **options)
        assert outcome is Outcome.AT_ROOT or not len(solutions), seed
        if len(solutions) and (made := engine.relaxation.separation):
            cuts += made.figures.calls
            for row in range(engine.relaxation._program.pool.matrix.height):
                for side in made.exact(row, is_upper=True), made.exact(row, is_upper=False):
                    assert sum_in(solutions, side).max() <= side.most, (seed, side)
    assert cuts or family is not knapsacks


@pytest.mark.parametrize("family", FAMILIES)
def test_the_relaxation_loses_no_optimum(eager, family):
    for seed in eager:
        assert answer("propagate", family(seed)) == answer(PLAIN, family(seed)), seed


def test_cuts_close_most_of_the_gap_of_fixed_charges(eager):
    dice, model = random.Random(0), Model()
    made, kept = (model.variables(name, 12, range(200)) for name in ("made", "kept"))
    demands = [dice.randint(5, 20) for _ in made]
    model.add(old + x - new == demand for old, x, new, demand in zip([0, *kept], made, kept, demands, strict=False))
    model.minimize(sum(60 * (x > 0) for x in made) + sum(kept))
    optimum, without = answer("propagate", model)[2], root_bound(model, lp_cuts="off")
    assert optimum - root_bound(model) < (optimum - without) / 3


def test_subtour_cuts_make_a_tour_pay_for_each_group(eager):
    model = tour(0, size=12, skip=False)
    assert root_bound(model, lp_cuts="off") < 4 * 50 <= root_bound(model)


def test_a_search_with_the_relaxation_is_the_same_each_time():
    one, other = (audit("propagate", knapsacks_of(40), goal=Goal.OPTIMUM, fingerprint=False) for _ in range(2))
    assert (one.nodes, one.figures["propagations"]) == (other.nodes, other.figures["propagations"])
    assert all(one.figures["by_technique"][name]["calls"] for name in ("lp", "lp_cuts", "lp_branching"))


def test_the_main_search_goes_without_rows_that_have_no_weight(monkeypatch):
    """The ranks have no bearing on the cost, but their rows would take pivots."""
    monkeypatch.setattr(nodes, "LEAST_SAMPLES", 2)
    dice, model = random.Random(0), Model()
    xs, ranks = model.variables("x", 12, range(12)), model.variables("rank", 12, range(100))
    model.add([cp.all_different(xs), *(rank >= x + other for rank, x, other in zip(ranks, xs, xs[1:], strict=False))])
    model.add(x + y + z <= 250 for x, y, z in combinations(ranks, 3))
    model.minimize(sum(cp.element([dice.randrange(1000) for _ in xs], x) for x in xs))
    engine, _ = at_root(model, search="portfolio", presolve="off")
    relaxation, kernel = engine.relaxation, engine.kernel
    relaxation.record.samples, referent(relaxation.record, "uses")[relaxation._program.weighted] = 2, 2
    with relaxation.guiding(dives=True):
        whole = referent(relaxation.record, "simplex")
    lean = referent(relaxation.record, "simplex")
    assert lean.size - lean.columns <= 25 < whole.size - whole.columns
    assert kernel.visit_root() is Outcome.AT_ROOT


def test_fixed_columns_and_the_rows_that_they_settle_are_left_out():
    rows = Rows(
        Matrix.of(2, *np.array([[0, 0, 1, 1, 1], [0, 1, 0, 1, 2], [3, 1, 2, 1, 1]])), Ends(*np.array([[0, 0], [4, 3]]))
    )
    (matrix, limits), can_break = rows.within(Ends(*np.array([[1, 0, 0], [1, 1, 1]])))
    assert (matrix.columns.tolist(), limits.greatest.tolist(), can_break.tolist()) == ([1, 1, 2], [1, 1], [False, True])


@pytest.mark.parametrize("family", [assignment, packing, knapsacks])
def test_what_a_neighbourhood_keeps_holds_in_the_solution(eager, family):
    kept = 0
    for seed in eager:
        solutions, (engine, outcome) = all_solutions(family(seed)), at_root(family(seed))
        for values in solutions[:3] if outcome is Outcome.AT_ROOT and engine.relaxation.is_solved else ():
            for fact in map(Fact.of, engine.relaxation.agreement.kept(values, 0.2).tolist()):
                assert fact.relation.test(values[fact.variable], fact.value), (seed, fact)
                kept += 1
    assert kept


def test_a_neighbourhood_relaxes_what_the_root_disagrees_with():
    model = Model()
    xs = model.variables("x", 40, [0, 1])
    model.add([sum(xs) <= 20, sum(xs[::2]) <= 15])
    model.maximize(sum(map(mul, range(1, 41), xs)))
    engine, _ = at_root(model, presolve="off")
    variables, values = FIRST_VARIABLE + np.arange(40), np.zeros(engine.kernel.s.size, np.int64)
    values[variables[[0, *range(20, 39)]]] = 1
    assert {*variables[[0, 39]]} < {*engine.relaxation.neighbourhood()(variables, 8, values)}


def test_an_empty_circuit_gives_no_rows():
    model = knapsacks(0)
    model.add(cp.circuit([]))
    assert root_bound(model) == root_bound(knapsacks(0))


def knapsacks_of(size):
    dice, model = random.Random(0), Model()
    xs = model.variables("x", size, [0, 1])
    model.add(sum(dice.randrange(100) * x for x in xs) <= 20 * size for _ in range(4))
    model.maximize(sum(dice.randrange(50, 100) * x for x in xs))
    return model

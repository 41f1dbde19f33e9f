import dataclasses
from itertools import pairwise, product
from random import Random

import pytest

from cpcompare import Model, all_different, element, predicate, regular, table
from cpcompare.fuzzing.random_models import random_model
from cpcompare.search.bitset import layout
from cpcompare.search.bitset.constraints import chains, rows, translation
from cpcompare.search.bitset.counting import Counting
from cpcompare.search.bitset.engine import Engine
from cpcompare.search.bitset.prepared import Prepared
from cpcompare.search.tally import Tally
from cpcompare.search.task import Task
from cpcompare.solvers.naming import find_solver
from cpcompare.transform.lower import lower
from tests.helpers import audit, bundled

OPTIONS = product(["check", "forward", "arc"], ["input", "dom", "dom-wdeg"], ["off", "on"])
EVERY_COMBINATION = [f"bitset:prune={prune},order={order},backjump={jump}" for prune, order, jump in OPTIONS]
LADDER = [f"bitset:prune={prune},order=input" for prune in ("check", "forward", "arc")]

# From a separate C program. The rows for checking without backjumping agree with OEIS A319283.
QUEENS = [
    (6, "prune=check", 894, 2016),
    (6, "prune=check,backjump=on", 812, 1828),
    (6, "prune=forward", 130, 964),
    (6, "prune=forward,backjump=on", 129, 962),
    (8, "prune=check", 15720, 46752),
    (8, "prune=check,backjump=on", 13762, 41128),
    (8, "prune=forward", 1724, 13024),
    (8, "prune=forward,backjump=on", 1713, 13003),
    (10, "prune=check", 348150, 1297558),
    (10, "prune=check,backjump=on", 294232, 1099796),
    (10, "prune=forward", 27832, 242174),
    (10, "prune=forward,backjump=on", 27439, 241107),
]


@pytest.mark.parametrize(("n", "options", "nodes", "checks"), QUEENS)
def test_nodes_and_checks_on_queens(n, options, nodes, checks):
    solver, model = f"bitset:{options},order=input", bundled("queens", n=n)
    assert audit(solver, model).nodes == nodes

    problem = lower(model)
    settings = dataclasses.replace(find_solver(solver).solver.settings, counts_checks=True)
    engine = Engine(Counting(Prepared(problem, settings)), Tally(problem, Task(), print))
    engine.run()
    assert engine.states[0].checks == checks


def assert_every_combination_agrees(model, label, combinations=EVERY_COMBINATION):
    expected = audit("brute-force", model, shown=0)
    for solver in combinations:
        run = audit(solver, model, shown=0)
        assert (run.status, run.found, run.fingerprint) == ("complete", expected.found, expected.fingerprint), (
            label,
            solver,
        )


def test_every_combination_of_options_gives_brute_forces_fingerprint():
    for seed in range(150):
        assert_every_combination_agrees(random_model(seed, most_variables=6), seed)


def test_constraints_too_large_to_tabulate_agree_too(monkeypatch):
    for limit in ("LARGEST_PAIR", "LARGEST_LISTED", "LARGEST_LOOKUP"):
        monkeypatch.setattr(translation, limit, 0)
    for seed in range(200, 500):
        monkeypatch.setattr(rows, "MOST_BITS", seed % 2 * 2**20 - 1)
        assert_every_combination_agrees(random_model(seed), seed, [*LADDER, "bitset:backjump=on"])


def test_checking_is_backtrack_node_for_node_and_stronger_pruning_visits_no_more():
    for seed in range(500, 900):
        model = random_model(seed, most_variables=6)
        check, forward, arc = (audit(solver, model, shown=0) for solver in LADDER)
        assert check.depths == audit("backtrack", model, shown=0).depths, seed
        assert check.nodes >= forward.nodes >= arc.nodes, seed


def test_lanes_the_trail_and_counting_in_bulk_visit_the_same_nodes(monkeypatch):
    models = [random_model(seed, most_variables=6) for seed in range(900, 1050)] + [bundled("costas", n=7)]
    with_lanes = [audit("bitset", model, shown=0).depths for model in models]
    assert [audit("bitset", model, shown=0, fingerprint=False).depths for model in models] == with_lanes
    monkeypatch.setattr(layout, "MOST_ROW_WORDS", 0)
    assert [audit("bitset", model, shown=0).depths for model in models] == with_lanes


WIDE = {
    "pairs": lambda x, y, z: [abs(x - y) == 40, y > z + 20, z % 9 == 0],
    "sum": lambda x, y, z: x + 3 * y - z == 70,
    "unit sum": lambda x, y, z: x - y + z == 30,
    "count": lambda x, y, z: (x % 7 == 0) + (y % 5 == 0) + z * z == 6,
    "claims": lambda x, y, z: [all_different([x, y + 1, z // 2]), x + y + z < -10],
    "differences": lambda x, y, z: all_different([x - y, y + z, z - x + 4, y]),
    "distances": lambda x, y, z: all_different([abs(x - y), abs(y + z - 3), abs(z - x)]),
    "products": lambda x, y, z: all_different([x * y, y + 2 * z, x + y + z]),
    "formula": lambda x, y, z: x * y == z * z + 1,
    "element": lambda x, y, z: element([x, y, 7], z) == y + 1,
    "long element": lambda x, y, z: element([v * v % 11 for v in range(40)], x + y) * z == x,
    "table": lambda x, y, z: table([x, y, z], [(v, 30 - v, v % 3) for v in range(-9, 60)] + [(..., 3, 1)]),
    "forbidden": lambda x, y, z: [table([x, y, z], [(v, v, 0) for v in range(70)], allowed=False), x == y],
    "predicate": lambda x, y, z: predicate(lambda a, b, c: (a * b + c) % 31 == 0, [x, y, z]),
    "regular": lambda x, y, z: regular([x, y, z], {(s, v): (s + v) % 9 for s in range(9) for v in range(70)}, 0, [4]),
}


@pytest.mark.parametrize("width", [20, 64, 70, 150])
@pytest.mark.parametrize("case", WIDE)
def test_domains_of_any_width(case, width):
    model = Model()
    x, y = model.variable("x", range(-9, width - 9)), model.variable("y", range(-5, width - 5))
    model.add(WIDE[case](x, y, model.variable("z", range(-2, 3))))
    assert_every_combination_agrees(model, case, [*LADDER, "bitset", "bitset:prune=arc,order=dom-wdeg,backjump=on"])


def test_a_sum_sees_what_a_chain_of_inequalities_implies(monkeypatch):
    model = Model()
    x = model.variables("x", 6, range(9))
    model.add([x[0] < x[1], x[2] - 1 >= x[1], x[2] - x[3] <= 2, x[4] > x[3], x[4] + 2 <= x[5], sum(x) == 25])
    assert_every_combination_agrees(model, "chain", ["bitset", *LADDER])
    with_chains = audit("bitset", model).nodes
    monkeypatch.setattr(chains, "MOST_VARIABLES", 0)
    assert with_chains < audit("bitset", model).nodes


def test_arc_consistency_solves_a_tree_without_a_failure():
    model = Model()
    x = model.variables("x", 8, range(12))
    model.add(a + 1 <= b for a, b in pairwise(x[:6]))
    model.add(table(x[5:], [(11, 0, 1), (10, 3, 3), (9, 4, ...)]))
    run = audit("bitset:prune=arc,order=input", model)
    assert run.nodes == run.promising < audit("bitset:order=input", model).promising


@pytest.mark.parametrize("solver", ["bitset", "bitset:prune=arc,order=input,backjump=on", "bitset:prune=check"])
def test_thousands_of_variables(solver):
    model = Model()
    x = model.variables("x", 5000, range(2))
    model.add(a != b for a, b in pairwise(x))
    model.add(sum(x) == 2500)
    assert audit(solver, model).found == 2


def test_a_domain_of_a_hundred_thousand_values():
    model = Model()
    x, y = model.variables("x", 2, range(100_000))
    model.add([x + 3 * y == 1000, x % 7 == 3])
    assert audit("bitset", model).solutions == [(a, (1000 - a) // 3) for a in range(10, 1001, 21)]


def test_numbers_past_64_bits_are_exact_in_small_constraints_and_refused_in_large_ones():
    model = Model()
    x = model.variables("x", 12, range(4))
    model.add(x[0] * 2**70 + x[1] == 2**71 + 1)
    assert audit("bitset", model, shown=0, fingerprint=False).found == 4**10
    model.add(sum(x) * 2**62 == 0)
    assert audit("bitset", model).status == "unsupported"


@pytest.mark.parametrize("name", ["queens", "costas", "langford"])
@pytest.mark.parametrize("options", ["prune=forward", "prune=check", "prune=arc", "backjump=on", "order=dom-wdeg"])
def test_threads_find_the_same_solutions_and_as_a_rule_visit_the_same_nodes(name, options):
    one, three = (audit(f"bitset:{options},threads={threads}", bundled(name, n=8)) for threads in (1, 3))
    assert (three.fingerprint, sorted(three.solutions)) == (one.fingerprint, sorted(one.solutions))
    assert three.depths == one.depths or not options.startswith("prune")


def test_threads_stop_at_the_limit():
    run = audit("bitset:threads=4", bundled("queens", n=12), limit=7, fingerprint=False)
    assert run.found == len(set(run.solutions)) == 7


def test_sums_over_a_permutation_keep_their_solutions():
    shapes = [lambda x: x, lambda x: x * x, lambda x: x > 2, lambda x: abs(x - 2), lambda x: 6 // (x - 1)]
    for seed in range(150):
        dice, model = Random(seed), Model()
        size = dice.randint(3, 4)
        xs = model.variables("x", size, dice.sample(range(-2, 7), size + (seed % 5 == 0)))
        model.add(all_different(xs))
        shape, weights = dice.choice(shapes), dice.sample(range(-2, 3), 2)
        total = sum(dice.choice(weights) * shape(x) for x in xs) + model.variable("slack", range(-2, 3))
        limit = dice.randint(-5, 5)
        model.add(dice.choice([total == limit, total <= limit, limit < total]))
        assert_every_combination_agrees(model, seed, ["bitset", "bitset:prune=arc,backjump=on", "bitset:cache=on"])


def test_a_permutation_tells_each_side_of_a_sum_its_total():
    model = Model()
    xs = model.variables("x", 10, range(1, 11))
    model.add([all_different(xs), sum(xs[:5]) == sum(xs[5:])])  # 55 has no half
    run = audit("bitset", model)
    assert (run.found, run.nodes < 10_000) == (0, True)


def test_a_scalar_product_of_many_variables():
    model = Model()
    xs, ys = model.variables("x", (2, 5), [0, 1])
    model.add(sum(x * y for x, y in zip(xs, ys, strict=True)) == 2)
    assert audit("bitset", model).found == 10 * 3**3
    assert_every_combination_agrees(model, "scalar product")


def test_a_huge_variable_that_cancels_out_of_a_sum():
    model = Model()
    huge, (x, y) = model.variable("huge", [1, 2**70]), model.variables("x", 2, range(3))
    model.add(huge + x + y - huge == 2)
    assert audit("bitset", model).found == 2 * 3

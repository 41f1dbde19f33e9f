from functools import cache

import pytest

import cpcompare as cp
from cpcompare import Model
from cpcompare.execution.worker.measure import measure
from cpcompare.fuzzing.flat_models import flat_model
from cpcompare.fuzzing.random_models import with_objective
from cpcompare.fuzzing.trial import Trial
from cpcompare.model import limits
from cpcompare.model.goal import Goal
from cpcompare.search.checking.watching import WrongInference
from cpcompare.search.presolve import affine, bounds, boxes, clauses, cliques, dual, duplicates, lookups, pairs
from cpcompare.search.presolve.options import DEFAULTS
from cpcompare.search.presolve.passes import PASSES, presolve
from cpcompare.search.tally import Enough, Tally
from cpcompare.search.task import Task
from cpcompare.solvers.checked import replayed_search
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.propagate import Propagate
from tests.helpers import audit
from tests.search.propagate.roots import narrowed

EVERY_PASS = dict.fromkeys(["presolve", *DEFAULTS], "on")


def alone(name):
    return {"presolve": "on"} | {each: "on" if each == f"presolve_{name}" else "off" for each in DEFAULTS}


def run(model, goal, **options):
    shown, solver = [], Propagate(**options)
    solver.load_for(model, goal, lambda _: None)
    result = measure(solver, model, Task(60, goal, shown=10**6, counters=True), shown.append)
    assert result.is_complete, result.message
    return result, shown


@cache
def trial(seed):
    return Trial(with_objective(flat_model(seed), seed))


def is_wrong(seed, options):
    """By the evaluator, in a count or in the optimum."""
    own, length = trial(seed), len(trial(seed).model.solution_variables)
    if seed % 3:
        found = [values[:length] for values in run(own.model, Goal.COUNT, **options)[1]]
        return sorted(found) != sorted(own.solutions)
    return run(own.model, Goal.OPTIMUM, search="plain", **options)[0].objective != own.optimum


NAMES = [name.removeprefix("presolve_") for name in DEFAULTS]


@pytest.mark.parametrize("options", [*map(alone, NAMES), EVERY_PASS], ids=[*NAMES, "all"])
def test_each_pass_alone_and_all_together_agree_with_the_evaluator(options):
    assert [seed for seed in range(40) if is_wrong(seed, options)] == []


FAULTS = {  # what is replaced, and a function from the right thing to a wrong one
    "clauses": (clauses, "negated", lambda _: lambda condition, _: condition),
    "bounds": (bounds, "propagate", lambda own: lambda draft, row, *rest: own(draft, tighter(row), *rest)),
    "affine": (affine, "Image", lambda own: lambda factor, variable, offset: own(factor, variable, -offset)),
    "pairs": (pairs, "propagate", lambda own: lambda draft, row, *rest: own(draft, tighter(row), *rest)),
    "dual": (dual._Needs, "_note_literal", lambda _: lambda *_: None),
    "duplicates": (duplicates, "_subsumed", lambda _: lambda own: set(list(own)[1:])),
    "lookups": (lookups, "Folding", lambda own: lambda draft, values: own(draft, dict.fromkeys(values, 0))),
    "boxes": (boxes, "_meeting", lambda own: lambda spans: own([(start, stop + 1) for start, stop in spans])),
    "cliques": (cliques, "_at_most_one", lambda own: lambda literals: tighter(own(literals))),
}


def tighter(row):
    return row._replace(bound=row.bound - 1)


def plant(monkeypatch, name):
    holder, attribute, spoil = FAULTS[name]
    monkeypatch.setattr(holder, attribute, spoil(getattr(holder, attribute)))


@pytest.mark.parametrize("name", FAULTS)
def test_the_fuzzers_models_show_a_fault_that_is_planted_in_a_pass(monkeypatch, name):
    plant(monkeypatch, name)
    assert any(is_wrong(seed, alone(name)) for seed in range(400))


def test_the_fuzzer_tries_each_pass_alone():
    on = {find_solver(f"propagate:{words}").solver.settings(Goal.COUNT).presolve for words in Propagate.also_fuzzed}
    assert on >= {frozenset([name]) for name in DEFAULTS}


def presolved(model, goal, **options):
    solver = Propagate(**options)
    return presolve(solver.problem_of(model, goal), solver.settings(goal))


def restated(name, build):
    model = Model()
    model.add(build(*model.named_variables("abc", range(2)), *model.named_variables("xyz", range(10))))
    return [repr(each) for each in presolved(model, Goal.COUNT, **alone(name)).conditions if each.scope]


@pytest.mark.parametrize(
    ("name", "build", "expected"),
    [
        ("clauses", lambda a, b, c, x, y, z: (x == 3) + (y == 4) + a >= 1, ["(a >= 1) | (x == 3) | (y == 4)"]),
        ("clauses", lambda a, b, c, x, y, z: (x + 2 != 5) | ~((y == 1) & (z == 2)), ["(x != 3) | (y != 1) | (z != 2)"]),
        (
            "clauses",
            lambda a, b, c, x, y, z: (x // 3 == 2) | (y // 2 >= z),
            ["((x >= 6) & (x <= 8)) | (y >= (2 * z) + 0)"],
        ),
        (
            "bounds",
            lambda a, b, c, x, y, z: [x + 7 <= y, (x > 4) | (z == 9), z + a + b <= 10],
            ["x <= 2", "y >= 7", "z >= 9", "x + 7 <= y", "9 + a + b <= 10"],
        ),
        ("bounds", lambda a, b, c, x, y, z: x <= 1000 * a, ["x <= 9 * a"]),
        ("affine", lambda a, b, c, x, y, z: [y == 2 * x + 1, y + z <= 8], ["y == (2 * x) + 1", "(2 * x) + z <= 7"]),
        ("affine", lambda a, b, c, x, y, z: [y == cp.element(range(3, 13), x), y < z], ["y == x + 3", "x <= z - 4"]),
        (
            "affine",
            lambda a, b, c, x, y, z: [a | b, ~a | ~b, b | (x == 3)],
            ["(a == 1) | (b == 1)", "~(a == 1) | ~(b == 1)", "(a <= 0) | (x == 3)"],
        ),
        ("duplicates", lambda a, b, c, x, y, z: [x + y <= 9, 2 * y + 2 * x <= 15, x + y >= 7], ["y + x == 7"]),
        ("duplicates", lambda a, b, c, x, y, z: [a | b | (x == 1), b | a, a | b], ["(b == 1) | (a == 1)"]),
        ("clauses", lambda a, b, c, x, y, z: a != (x == 3), ["(a >= 1) | (x == 3)", "(a <= 0) | (x != 3)"]),
        (
            "lookups",
            lambda a, b, c, x, y, z: cp.element([x, x, y], a + 1) >= z + cp.element([2, -70], a),
            ["element([x, x, y], a + 1) >= z + element([2, -70], a)", "(a >= 1) | (x >= z + 2)"],
        ),
        ("lookups", lambda a, b, c, x, y, z: cp.element([x, 4], a) + 1 == 3, ["(a >= 1) | (x == 2)", "a <= 0"]),
        ("lookups", lambda a, b, c, x, y, z: cp.element([x, y], a) == z, ["element([x, y], a) == z"]),
        (
            "boxes",
            lambda a, b, c, x, y, z: cp.no_overlap([(0, x), (1, y), (2, z)], [(2, 3), (2, 4), (1, 5)]),
            ["no_overlap([x, y], [3, 4])", "no_overlap([y, z], [4, 5])"],
        ),
        (
            "pairs",
            lambda a, b, c, x, y, z: [x + 3 <= y, 2 * y <= 2 * x + z],
            ["z >= 6", "x + 3 <= y", "2 * y <= (2 * x) + z"],
        ),
        ("cliques", lambda a, b, c, x, y, z: [~a | ~b, a + c <= 1, ~b | ~c], ["a + b + c <= 1"]),
    ],
)
def test_what_a_pass_makes_of_some_constraints(name, build, expected):
    assert restated(name, build) == expected


def test_dual_fixing_keeps_a_best_solution_and_every_solution_of_a_count():
    model = Model()
    x, y, slack = model.named_variables(["x", "y", "slack"], range(10))
    model.add(x + y <= slack + 12)
    model.maximize(x + y)
    best, _ = run(model, Goal.OPTIMUM, **alone("dual"))
    assert (best.objective, best.figures["by_technique"]["presolve_dual"]["removals"]) == (18, 3 + 3 + 9)
    assert run(model, Goal.COUNT, **alone("dual"))[0].found == len(Trial(model).solutions)


def test_a_task_whose_length_varies_loads_its_resource_until_its_earliest_end():
    def constraints(start, length, other):
        return [start + length >= 6, cp.cumulative([start, other], [length, 1], [1, 1], 1)]

    domains = [range(4), range(1, 9), range(5, 9)]
    assert narrowed(domains, constraints)[2] == [5, 6, 7, 8]
    assert narrowed(domains, constraints, **alone("pairs"))[2] == [6, 7, 8]


def test_probing_finds_the_halves_that_fail():
    def constraints(a, b, c, x, y):
        return [~a | b, ~a | c, ~b | ~c, x + y + a >= 7, x >= y]

    domains = [[0, 1]] * 3 + [list(range(7))] * 2
    assert narrowed(domains, constraints) == domains
    assert narrowed(domains, constraints, **alone("probing")) == [[0], [0, 1], [0, 1], [4, 5, 6], [1, 2, 3, 4, 5, 6]]


def copies():
    """`y` gives way to `x`, the first group has nothing left, and dual fixing would put `free` at 0."""
    model = Model()
    x, y, free = model.named_variables(["x", "y", "free"], range(10))
    model.add(x + y <= 40, name="idle")
    model.add(y == 9 - x, name="link")
    model.add([y <= 6, free <= x + 3], name="rest")
    return model, x, y, free


def test_hints_and_annotations_reach_variables_that_presolve_has_replaced_or_could_fix():
    model, _, y, free = copies()
    model.hint([y, free], [4, 7])
    assert run(model, Goal.FIRST, **EVERY_PASS)[1] == [(5, 4, 7)]
    model, _, y, free = copies()
    model.branch([y, free], "input_order", "indomain_max")
    assert run(model, Goal.FIRST, search="annotated", **EVERY_PASS)[1] == [(3, 6, 6)]


def test_each_group_keeps_its_figures():
    assert list(run(copies()[0], Goal.FIRST)[0].figures["by_group"])[:3] == ["idle", "link", "rest"]


def test_check_does_not_change_the_presolved_search():
    for seed in range(0, 24, 3):
        plain, checked = (run(trial(seed).model, Goal.OPTIMUM, check=each, **EVERY_PASS)[0] for each in ("off", "on"))
        assert (checked.objective, checked.nodes) == (plain.objective, plain.nodes)


def replay(solution):
    solver = Propagate(**EVERY_PASS)
    solver.load_for(copies()[0], Goal.FIRST, lambda _: None)
    problem = solver.problem_of(copies()[0], Goal.FIRST)
    replayed_search(solver, problem, Tally(problem, Task(goal=Goal.FIRST), print), solution)()


def test_a_replay_follows_a_solution_through_dual_fixing_and_names_a_pass_that_loses_it(monkeypatch):
    with pytest.raises(Enough):
        replay([3, 6, 5])
    plant(monkeypatch, "bounds")
    with pytest.raises(WrongInference, match="presolve_bounds left the constraint y <= 5 in the group 'rest'"):
        replay([3, 6, 5])


def test_each_pass_that_is_on_has_figures_and_a_line_in_the_ablation():
    techniques = Propagate(presolve_cliques="on", presolve_affine="off").techniques(Goal.FIRST)
    assert techniques["presolve_cliques"] == {"presolve_cliques": "off"}
    assert "presolve_affine" not in techniques
    assert not any(name.startswith("presolve") for name in Propagate(presolve="off").techniques(Goal.FIRST))
    assert run(copies()[0], Goal.FIRST)[0].figures["by_technique"].keys() >= {"presolve", *DEFAULTS}
    assert {*PASSES, "presolve_probing"} == set(DEFAULTS)


def test_a_substitution_does_not_make_the_objective_too_large():
    model = Model()
    y, (x, z) = model.variable("y", range(8_000_000, 8_000_010)), model.variables("x", 2, range(10))
    model.add([x == y - 8_000_000, x + z >= 12])
    model.minimize(50_000 * x + z)
    assert audit("propagate", model, goal=Goal.OPTIMUM, fingerprint=False).objective == 150_009


def test_a_chain_of_factors_on_a_variable_that_is_zero_makes_no_huge_coefficient():
    model = Model()
    zero, (x, y, u, v) = model.variable("zero", [0]), model.variables("x", 4, range(3))
    model.add([x == 2**40 * zero, y == 2**40 * x, y + u + v <= 2])
    assert run(model, Goal.COUNT, **alone("affine"))[0].found == 6


def test_a_substitution_takes_an_objective_that_is_nested_to_the_limit():
    model = Model()
    x, y, deep = model.variables("x", 3, range(3))
    while deep.depth < limits.EXPRESSION_DEPTH - 2:
        deep = cp.maximum([deep, 1])
    model.add(y == 2 - x)
    model.minimize(y + -2 * deep)
    assert run(model, Goal.OPTIMUM)[0].objective == -4


def test_nested_quotients_do_not_double_at_each_level():
    model = Model()
    x, y = model.variables("x", 2, range(9))
    condition = x > 3
    for _ in range(12):
        condition = (condition + y) // 2 == 2
    model.add(condition)
    assert sum(each.size for each in presolved(model, Goal.FIRST).conditions) < 2 * condition.size


def test_the_loads_of_many_resources_stay_within_a_budget():
    model = Model()
    starts, lengths = model.variables("start", 60, range(99)), model.variables("length", 60, range(1, 99))
    model.add([start + length >= 9 + task for task, (start, length) in enumerate(zip(starts, lengths, strict=True))])
    model.add([cp.cumulative(starts, lengths, [1] * 60, room) for room in range(30, 60)])
    assert sum(each.size for each in presolved(model, Goal.FIRST).conditions) < 10_000


def test_boxes_that_meet_in_too_many_sets_are_given_up_early(monkeypatch):
    model, met, own = Model(), [], boxes._meeting
    monkeypatch.setattr(boxes, "_meeting", lambda spans: (met.append(each) or each for each in own(spans)))
    model.add(cp.no_overlap(list(enumerate(model.variables("y", 400, range(400)))), [(200, 1)] * 400))
    presolved(model, Goal.FIRST)
    assert 0 < sum(map(len, met)) <= (boxes.MOST_REPEATS + 1) * 400

"""One option changes one thing."""

import random
from functools import cache
from itertools import combinations
from operator import mul

import pytest

import cpcompare as cp
from cpcompare import Model
from cpcompare.errors import InputError
from cpcompare.model.goal import Goal
from cpcompare.search.propagate.techniques import alternation, periods, probing
from cpcompare.search.propagate.techniques.cores import search
from cpcompare.search.propagate.techniques.relaxation import technique as relaxation
from cpcompare.solvers.naming import find_solver, find_solvers
from cpcompare.solvers.propagate import TECHNIQUES
from tests.helpers import audit, bundled, write
from tests.search.propagate.test_search import job_shop


def soft_colouring():
    """It gives every technique something to do."""
    dice, model = random.Random(3), Model()
    xs, loads = model.variables("x", 13, range(3)), model.variables("load", 4, range(40))
    model.add(a + b + c >= 31 for a, b, c in combinations(loads, 3) if dice.random() < 0.9)
    model.minimize(
        sum(dice.randint(1, 3) * (x == y) for x, y in combinations(xs, 2) if dice.random() < 0.5) + sum(loads)
    )
    model.hint(loads, [39] * 4)
    model.branch(xs, "first_fail", "indomain_min")
    return model


def market_split():
    """It is all sums, and its first solution is hard to find."""
    dice, model = random.Random(1), Model()
    xs, hidden = model.variables("x", 16, range(2)), [dice.randrange(2) for _ in range(16)]
    for row in ([dice.randint(1, 99) for _ in xs] for _ in range(2)):
        model.add(sum(map(mul, row, xs)) == sum(map(mul, row, hidden)))
    model.minimize(sum(xs))
    return model


@cache
def run_with(options, model=soft_colouring):
    with pytest.MonkeyPatch.context() as patch:
        for module, name in [
            (alternation, "FIRST_PERIOD"),
            (probing, "FIRST_PAUSE"),
            (search, "LEAST_PERIOD"),
            (periods, "LEAST_PERIOD"),
        ]:
            patch.setattr(module, name, 10**5)
        patch.setattr(relaxation, "LONG_PAUSE", 0)
        patch.setattr(relaxation, "SHORT_PAUSE", 0)
        run = audit(f"propagate:{options}", model(), goal=Goal.OPTIMUM, fingerprint=False)
    assert run.is_complete, run.message
    return run


@pytest.mark.parametrize("technique", [*TECHNIQUES, "restart", "last_conflict", "annotations"])
def test_a_technique_goes_off_alone(technique):
    # These would come first, and leave it nothing to do.
    earlier = {
        "alternate": ",lp=off,cores=off",
        "annotations": ",hints=off",
        "greedy": ",local_search=off",
        "local_search": ",greedy=off,lp=off",
    }
    base = "last_conflict=on" + earlier.get(technique, "")
    model = market_split if technique in ("greedy", "local_search", "lp_cuts") else soft_colouring
    on = run_with(base, model)
    off = run_with(f"{technique}=off" if technique in base else f"{base},{technique}=off", model)
    assert on.figures["by_technique"][technique]["calls"] > 0
    assert set(off.figures["by_technique"][technique].values()) == {0}
    assert on.settings[technique] != "off" and off.settings == on.settings | {technique: "off"}
    assert off.objective == on.objective


@pytest.mark.parametrize("goal", Goal)
def test_settings_have_no_auto_and_naming_them_changes_nothing(goal):
    model = bundled("golomb", n=7) if goal is Goal.OPTIMUM else bundled("langford", n=7)
    default = audit("propagate", model, goal=goal)
    assert "auto" not in default.settings.values()
    named = audit(
        "propagate:" + ",".join(f"{name}={value}" for name, value in default.settings.items()), model, goal=goal
    )
    assert (named.nodes, named.figures["propagations"]) == (default.nodes, default.figures["propagations"])


def test_any_option_leaves_the_defaults_of_the_others():
    for goal in Goal:
        default = find_solver("propagate").solver.options_for(goal)
        for option in (
            "order=dom",
            "learn=off",
            "learn=on",
            "values=max",
            "branch=split",
            "restart=off",
            "encoding=joined",
        ):
            name, value = option.split("=")
            assert find_solver(f"propagate:{option}").solver.options_for(goal) == default | {name: value}


def test_naming_an_order_keeps_the_relaxation():
    runs = [audit(each, bundled("knapsack", n=60), goal=Goal.OPTIMUM) for each in ("propagate", "propagate:order=dom")]
    assert runs[0].objective == runs[1].objective and runs[1].figures["failures"] < 2000
    assert runs[1].figures["by_technique"]["lp"]["removals"] > 0


def schedule():
    dice, model = random.Random(2), Model()
    starts, lengths = model.variables("start", 11, range(60)), [dice.randint(2, 9) for _ in range(11)]
    for _ in range(2):
        model.add(cp.cumulative(starts, lengths, [dice.randint(1, 5) for _ in starts], 8))
    model.minimize(cp.maximum([start + length for start, length in zip(starts, lengths, strict=True)]))
    return model


@pytest.mark.parametrize("model", [schedule, soft_colouring, lambda: job_shop(1, 8)])
def test_a_plug_in_that_does_nothing_changes_nothing(tmp_path, model):
    file = write(tmp_path / "idle.py", "def propagate(state):\n    return True\ndef test(state):\n    return True")
    solver = find_solver(f"propagate:propagator={file},test={file}")
    runs = [audit(each, model(), goal=Goal.OPTIMUM, time_limit=600) for each in ("propagate", solver.label)]
    assert runs[0].figures["failures"] > 30
    assert len({(run.nodes, run.figures["failures"], run.figures["learned_atoms"]) for run in runs}) == 1


@pytest.mark.parametrize(
    ("options", "goal", "cause"),
    [
        ("symmetry=on", Goal.COUNT, "leaves solutions out"),
        ("branch=values", Goal.FIRST, "add search=plain"),
        ("branch=values,learn=on", Goal.COUNT, "cannot be combined with learn=on$"),
    ],
)
def test_options_that_cannot_go_together_are_refused(options, goal, cause):
    with pytest.raises(InputError, match=cause):
        find_solvers([f"propagate:{options}"], goal)

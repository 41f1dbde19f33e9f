"""Time, Ctrl-C, memory and the wait for the compiler."""

import random
import signal
import subprocess
import sys
from itertools import combinations, pairwise

import psutil
import pytest

from cpcompare import Model, compare, element, maximum
from cpcompare.model.goal import Goal
from cpcompare.search.propagate.kernel.clauses import LENGTH, LITERALS
from cpcompare.search.propagate.kernel.reduction import FIRST_INTERVAL, INTERVAL_GROWTH
from cpcompare.search.propagate.kernel.search import search
from cpcompare.search.propagate.kernel.trail import LONG_LEVEL
from cpcompare.search.propagate.loading import load
from cpcompare.search.propagate.state import Hook
from tests.clocks import LIMIT_S, time_up_after_some_work
from tests.helpers import audit, wait_until
from tests.search.processes import python
from tests.search.propagate.roots import engine_for

INTERRUPTED = """
import cpcompare as cp
def creeping(width):
    model = cp.Model()
    x, y, z = model.variables("x", 3, range(width))
    model.add([x < z, y < z, cp.maximum([x, y]) >= z])
    return model
if __name__ == "__main__":
    list(cp.solve(creeping(9), solver="propagate"))
    try:
        print("ready", flush=True)
        list(cp.solve(creeping(10**11), solver="propagate"))
    except KeyboardInterrupt:
        print("interrupted")
"""


def creeping(switches, width):
    """Without the switch, upper bounds fall by 1 at a time. No one chain of inequalities shows why."""
    model = Model()
    switch = model.variable("switch", switches)
    x, y, z = model.variables("x", 3, range(width))
    model.add([x < z + switch, y < z + switch, maximum([x, y]) >= z])
    return model


CYCLES = {
    "of three": lambda x, y, z: [x < y, y < z, z < x],
    "of an equation": lambda x, y, z: [x + z == y, y < x],
    "of multiples": lambda x, y, z: [2 * x + z == 2 * y, z == 1],
    "of a maximum": lambda x, y, z: [maximum([x, z]) < y, y < x],
    "of a lookup": lambda x, y, z: [element([x, x + 1, x + 2], z) == y, z == 0, y < x],
    "of a product": lambda x, y, z: [x * z == y, z == 1, y < x],
}


@pytest.mark.parametrize("presolve", ["on", "off"])
@pytest.mark.parametrize("name", CYCLES)
def test_a_cycle_of_bounds_fails_without_crossing_its_range(name, presolve):
    model = Model()
    model.add(CYCLES[name](*model.variables("x", 2, range(10**11)), model.variable("z", range(3))))
    run = audit(f"propagate:presolve={presolve}", model, goal=Goal.FIRST, fingerprint=False, time_limit=60)
    assert (run.status, run.found, run.figures["propagations"] < 10**7) == ("complete", 0, True)


def test_learning_keeps_the_trail_of_a_long_propagation_short():
    lengths = []
    hooks = {"failed": Hook(lambda s, *_: lengths.append(s.trail_size) or 0)}
    engine = engine_for(creeping([0, 1], 10**6), Goal.FIRST, hooks, search="plain", learn="on", order="input")
    engine.run()
    assert engine.solutions.count == 1
    assert 0 < max(lengths) < 2 * LONG_LEVEL


def test_a_wide_objective_is_not_guessed_before_the_variables_that_make_it():
    dice, model = random.Random(0), Model()
    total, xs = model.variable("total", range(10**6)), model.variables("x", 60, [0, 1])
    model.add([total == sum(dice.randrange(10**4) * x for x in xs), *(x + y >= 1 for x, y in pairwise(xs))])
    model.minimize(total)
    assert audit("propagate:alternate=off", model, goal=Goal.OPTIMUM, fingerprint=False).figures["failures"] < 500


@pytest.mark.parametrize("at_the_root", [True, False])
def test_the_time_limit_holds_inside_one_long_propagation(at_the_root):
    with time_up_after_some_work():
        run = audit("propagate:order=input", creeping([0] if at_the_root else [0, 1], 10**11), time_limit=LIMIT_S)
    assert (run.status, run.found, run.nodes) == ("timeout", 0, 0)


def cpu_seconds(processes):
    return sum(each.cpu_times().user for each in processes)


def test_ctrl_c_holds_inside_one_long_propagation():
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            family = psutil.Process(process.pid).children(recursive=True)
            idle_s = cpu_seconds(family)
            wait_until(lambda: cpu_seconds(family) > idle_s + 0.3)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "interrupted\n"
        finally:
            process.kill()


@pytest.mark.parametrize("is_cached", [True, False])
def test_it_says_so_when_it_must_compile(is_cached, monkeypatch, tmp_path):
    search.load()
    said, hook = [], Hook.entry(search._function)
    monkeypatch.setattr(hook, "_cache_file", search._cache_file if is_cached else tmp_path / "none")
    monkeypatch.setattr(hook, "load", lambda: None)
    load([hook], said.append)
    assert ["up to 20 seconds" in line for line in said] == ([] if is_cached else [True])


AHEAD = """
import sys
from cpcompare.search.native.ahead import compiling_ahead
from cpcompare.search.propagate.kernel.reduction import reduce_clauses as own
from tests.helpers import wait_until
print(own.needs_compiling)
with compiling_ahead([own]):
    wait_until(lambda: not own.needs_compiling)
own.load()
print("numba" in sys.modules)
"""


def test_what_a_second_process_compiles_is_found_on_the_disk(tmp_path):
    assert python(AHEAD, NUMBA_CACHE_DIR=str(tmp_path)) == ["True", "False"]


def test_learned_clauses_are_forgotten():
    model, kept = Model(), []
    model.add([x != y for x, y in combinations(model.variables("x", 13, range(12)), 2)])

    def count_clauses(s, *_):
        if engine.kernel.analysis.learned == 30_000:
            clause, s.stop = 0, 1
            while clause < s.clauses_size:
                kept.append(clause)
                clause += LITERALS + s.clauses[clause + LENGTH]
        return 0

    engine = engine_for(model, Goal.FIRST, {"failed": Hook(count_clauses)}, search="plain", learn="on", order="vsids")
    engine.run()
    assert 0 < len(kept) < 4 * (FIRST_INTERVAL + INTERVAL_GROWTH * 10) < 30_000


def test_an_undefined_term_of_a_huge_value_takes_no_memory():
    model = Model()
    model.minimize(model.variable("x", [78, 81, 6_023_973_361]) // 0)
    (result,) = compare(model, ["propagate"], memory_limit=200).results
    assert (result.status, result.objective) == ("complete", None)

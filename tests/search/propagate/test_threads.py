"""Several copies of the portfolio, side by side."""

import numpy as np
import psutil
import pytest

import cpcompare as cp
from cpcompare.errors import InputError
from cpcompare.execution.run import Status
from cpcompare.fuzzing.medium_models import SHAPES, medium_model
from cpcompare.model.goal import Goal
from cpcompare.search.propagate.kernel.calls import Budget
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.techniques import sharing
from cpcompare.search.propagate.techniques.sharing import Sharing, Solution
from cpcompare.solvers.naming import find_solvers
from cpcompare.verification.checker import Checker
from tests.helpers import audit, bundled, write
from tests.search.propagate.roots import engine_for

THREE = "propagate:threads=3"


@pytest.mark.parametrize("seed", range(len(SHAPES)))
def test_threads_prove_the_optimum_of_one_and_say_that_they_do_not_repeat(seed, monkeypatch):
    monkeypatch.setattr(sharing, "PAUSE_S", 0)
    model, before = medium_model(seed), psutil.Process().children()
    one, three = (audit(solver, model, goal=Goal.OPTIMUM, fingerprint=False) for solver in ("propagate", THREE))
    assert three.is_complete and three.objective == one.objective
    assert not Checker(model).fault_of_best(three.solution, three.objective)
    assert three.figures["repeatable"] is False and "repeatable" not in one.figures
    assert three.nodes == sum(three.figures["by_depth"]["nodes"]) and psutil.Process().children() == before


@pytest.mark.parametrize(("size", "found"), [(8, 1), (6, 0)])
def test_threads_find_one_solution_or_prove_that_there_is_none(size, found):
    model = bundled("langford", n=size)
    run = audit(THREE, model, goal=Goal.FIRST, fingerprint=False)
    assert (run.status, run.found, len(run.solutions)) == (Status.COMPLETE, found, found)
    assert not Checker(model).first_fault(run.solutions)


def test_at_the_time_limit_nothing_is_proved_and_the_figures_remain():
    run = audit(THREE, bundled("golomb", n=15), goal=Goal.OPTIMUM, fingerprint=False, time_limit=0.5)
    assert run.status is Status.TIMEOUT and run.figures["by_technique"]["threads"]["calls"] > 0


@pytest.mark.parametrize(("line", "cause"), [("1 / 0", "ZeroDivisionError"), ("__import__('os')._exit(1)", "killed")])
def test_a_thread_that_fails_ends_the_run_with_its_cause(tmp_path, line, cause):
    file = write(tmp_path / "bad.py", f"def test(state):\n    return {line}")
    run = audit(f"{THREE},test={file}", bundled("golomb", n=6), goal=Goal.OPTIMUM, fingerprint=False)
    assert run.status is Status.ERROR and cause in run.message


def test_a_search_takes_the_incumbent_the_bounds_and_the_short_nogoods_of_another():
    engines = [engine_for(medium_model(0), Goal.OPTIMUM, lp="off") for _ in range(2)]
    sent, (ahead, behind) = [], engines
    assert {engine.visit_root() for engine in engines} == {Outcome.AT_ROOT}
    giving, taking = (Sharing(engine.kernel, engine.solutions, sent.append) for engine in engines)
    while ahead.kernel.s.failures < 100:
        if ahead.kernel.solve(Budget(100)) is Outcome.SOLUTION:
            ahead.solutions.take(ahead.kernel.low[::2])
        ahead.kernel.return_to_root()
        assert ahead.kernel.visit_root() is Outcome.AT_ROOT
    giving.exchange()
    taking.received += [Solution(ahead.solutions.values), *sent]
    before = behind.kernel.s.clauses_size
    assert taking.exchange() is Outcome.AT_ROOT and behind.kernel.search.cutoff == ahead.kernel.search.cutoff
    assert np.all(behind.kernel.low >= ahead.kernel.low) and behind.kernel.s.clauses_size > before


@pytest.mark.parametrize(
    ("options", "goal", "cause"),
    [
        ("threads=2", Goal.COUNT, "cannot count"),
        ("threads=2,check=on", Goal.FIRST, "check cannot follow"),
        ("threads=0", Goal.FIRST, "from 1 to"),
    ],
)
def test_what_threads_cannot_do_is_refused(options, goal, cause):
    with pytest.raises(InputError, match=cause):
        find_solvers([f"propagate:{options}"], goal)


@pytest.mark.parametrize("call", [cp.tree, cp.prune])
def test_the_pruning_lab_refuses_threads(call):
    with pytest.raises(InputError, match="search of its own"):
        call("golomb", [THREE])

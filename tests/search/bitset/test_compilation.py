import json
import os
import shutil

from cpcompare.fuzzing.random_models import random_model
from cpcompare.search.bitset.state import State
from cpcompare.search.native.machine_code import cache_folder
from cpcompare.solvers.bitset import Bitset
from tests.helpers import audit
from tests.helpers import cpcompare as run_command
from tests.search.processes import python

IN_THIS_PROCESS = """
from cpcompare.fuzzing.random_models import random_model
from tests.helpers import audit
for solver in {solvers}:
    for seed in range(60):
        run = audit(solver, random_model(seed))
        print(run.found, run.fingerprint, run.nodes)
"""


def test_the_search_is_the_same_with_the_jit_off():
    solvers = ["bitset", "bitset:prune=check,backjump=on", "bitset:prune=arc,order=dom-wdeg"]
    compiled = [audit(solver, random_model(seed)) for solver in solvers for seed in range(60)]
    interpreted = python(IN_THIS_PROCESS.format(solvers=solvers), NUMBA_DISABLE_JIT="1")
    assert interpreted == [f"{run.found} {run.fingerprint} {run.nodes}" for run in compiled]


def test_a_time_with_the_jit_off_is_marked_and_answers_for_no_compiled_run(tmp_path):
    def is_interpreted(switch):
        arguments = ["run", "queens", "n=5", "-s", "bitset", "--db", tmp_path / "runs.db", "--format", "json"]
        done = run_command(*arguments, env=os.environ | {"NUMBA_DISABLE_JIT": switch})
        return json.loads(done.stdout)["instances"][0]["results"][0]["interpreted"]

    assert [is_interpreted("1"), is_interpreted("0")] == [True, False]


def test_the_first_use_says_that_it_compiles_and_the_second_does_not(tmp_path):
    Bitset().load(print)
    all_but_one_function = shutil.ignore_patterns("*complete_links*")  # the whole would take 15 s to compile again
    shutil.copytree(cache_folder(State), tmp_path / cache_folder(State).name, ignore=all_but_one_function)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        run_command("run", name, "-s", "bitset", "--format", "json", env=environment) for name in ("queens", "costas")
    )
    assert "Compiling" in first.stderr
    assert second.stderr == ""
    assert json.loads(second.stdout)["instances"][0]["count"] == 444


def test_it_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    source = """
from cpcompare.search.bitset.hooks import entry
from cpcompare.search.bitset.state import State
from cpcompare.search.native.machine_code import cache_folder
def line(s: State, a: int, b: int):
    return s.size + a * b
print(cache_folder(State), entry(line)(State(size=2), 5, 8))
"""
    assert python(source, NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache")) == ["None 42"]

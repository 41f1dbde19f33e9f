"""With the JIT off, on arrays that check every index."""

from cpcompare.fuzzing.random_models import random_model
from tests.helpers import audit
from tests.search.processes import python
from tests.search.propagate.test_cores import built, covering
from tests.search.propagate.test_default import answer
from tests.search.propagate.test_relaxation import assignment, sums

CHECKED = """
from cpcompare.search.propagate.branching.records import Brancher, Heuristics
from cpcompare.search.propagate.kernel.calls import Analysis, Reduction, Search, State
from cpcompare.search.propagate.techniques.enumeration import Count
from cpcompare.search.propagate.techniques.relaxation.propagator import Relaxed
from tests.search import checked_arrays
checked_arrays.install(State, Search, Analysis, Reduction, Brancher, Heuristics, Count, Relaxed)
"""
SOLVERS = [
    "propagate",
    "propagate:search=portfolio",
    "propagate:all_different=domain,cumulative=edge-finding,branch=values,order=random,singleton=always",
]
SEARCHES = f"""
from cpcompare.fuzzing.random_models import random_model
from tests.helpers import audit
for solver in {SOLVERS}:
    for seed in range(15):
        run = audit(solver, random_model(seed))
        print(run.message, run.found, run.fingerprint, run.nodes)
"""
SHORT_LEVELS = """
from cpcompare.search.propagate.kernel import calls, trail
calls.LONG_LEVEL = trail.ENTRY
"""
OPTIMA = """
from tests.search.propagate.test_relaxation import answer, assignment, sums
for seed in range(12):
    print(*answer("propagate", assignment(seed)), *answer("propagate", sums(seed)))
"""
CORES = """
from cpcompare.search.propagate.techniques import alternation
from cpcompare.search.propagate.techniques.cores import search
from tests.search.propagate.test_cores import built, covering, optimum_and_bounds
alternation.FIRST_PERIOD, search.LEAST_PERIOD, search.CALL_EFFORT = 3000, 30_000, 0
for seed in range(4):
    print(optimum_and_bounds(built(covering, seed))[0])
"""
EXPLANATIONS = """
from tests.search.propagate.dives import SHAPES, check
print(*sorted({kind for name in SHAPES for seed in range(6) for kind in check(name, seed)}))
"""


def test_the_search_is_the_same_and_stays_within_its_arrays():
    compiled = [audit(solver, random_model(seed)) for solver in SOLVERS for seed in range(15)]
    expected = [f"None {run.found} {run.fingerprint} {run.nodes}" for run in compiled]
    assert python(CHECKED + SEARCHES, NUMBA_DISABLE_JIT="1") == expected


def test_compacting_every_level_changes_no_answer():
    compiled = [audit(solver, random_model(seed)) for solver in SOLVERS for seed in range(15)]
    answers = [line.rpartition(" ")[0] for line in python(CHECKED + SHORT_LEVELS + SEARCHES, NUMBA_DISABLE_JIT="1")]
    assert answers == [f"None {run.found} {run.fingerprint}" for run in compiled]


def test_the_relaxation_stays_within_its_arrays():
    answers = [(*answer("backtrack", assignment(seed)), *answer("backtrack", sums(seed))) for seed in range(12)]
    assert python(CHECKED + OPTIMA, NUMBA_DISABLE_JIT="1") == [" ".join(map(str, each)) for each in answers]


def test_the_sums_of_cores_stay_within_their_arrays():
    optima = [str(answer("bitset", built(covering, seed))[2]) for seed in range(4)]
    assert python(CHECKED + CORES, NUMBA_DISABLE_JIT="1") == optima


def test_every_explanation_held_and_implies_its_literal():
    (checked,) = python(EXPLANATIONS, NUMBA_DISABLE_JIT="1")
    kinds = "Arc ByBounds ByMatching ByValue ByWords CompactTable Connected Difference Disequality EdgeFinding Element"
    kinds += " Equality Equation Function Lex Linear Loads Maximum NValues Paths Product Relaxation TimeTable"
    assert set(kinds.split()) <= set(checked.split())

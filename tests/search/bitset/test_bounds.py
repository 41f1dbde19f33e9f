"""Compiled code checks no index, so the same source runs here as Python, on arrays that do."""

import pytest

from tests.search.processes import python

CHECKED = """
from tests.search.bitset import bounds
bounds.install()

from cpcompare import Model
from cpcompare.transform.lower import lower
from cpcompare.fuzzing.random_models import random_model, symmetric_model
from cpcompare.search.bitset.constraints import translation
from cpcompare.search.bitset.constraints import rows, sums
from cpcompare.search.bitset.layout import Layout
from tests.helpers import audit, bundled
from tests.search.bitset.test_search import WIDE

def check(models, settings, **orders):
    runs = [audit(f"bitset:{each}", model, shown=0, **orders) for model in models for each in settings]
    print(*{run.message or run.status for run in runs})

def wide(case):
    model = Model()
    x, y = model.variable("x", range(-2, 64)), model.variable("y", range(2, 5))
    model.add(WIDE[case](x, y, model.variable("z", range(2))))
    return model

PLAIN = ["order=dom", "prune=check,backjump=on", "backjump=on", "prune=arc,order=dom-wdeg,backjump=on"]
CACHED = ["cache=on,order=input", "cache=on,cache_mb=0.002,prune=arc,backjump=on"]
"""

SEARCHES = {
    "random": "check(map(random_model, range(30)), [*PLAIN, *CACHED, 'threads=2'])",
    "untabulated": """
translation.LARGEST_PAIR = translation.LARGEST_LISTED = translation.LARGEST_LOOKUP = 0
def models():
    for seed in range(200, 240):
        rows.MOST_BITS = seed % 2 * 2**20 - 1
        yield random_model(seed)
check(models(), [PLAIN[0], PLAIN[3], CACHED[0]])
""",
    "wide": "check(map(wide, WIDE), [PLAIN[3], CACHED[0]], fingerprint=False)",
    "deep": """
model = Model()
x = model.variables("x", 66, range(2))
model.add([sum(x) >= 66, *(a <= b for a, b in zip(x, x[1:]))])
check([model, bundled("costas", n=5), bundled("all-interval", n=5)], [PLAIN[0], *PLAIN[2:], *CACHED])
""",
    "moving": "check([bundled('permutations', n=9)], CACHED[:1])",
    "symmetric": "check(map(symmetric_model, range(15)), ['symmetry=on', 'symmetry=on,backjump=on'])",
    "shortcuts": """
from cpcompare.search.bitset.shortcuts import choosing, tail
from tests.search.bitset.test_shortcuts import long_sums
choosing.PLAIN_NODES, choosing.CACHE_TRIALS, tail.FEWEST_ROWS, tail.MOST_ROWS = 0, ((2, 1.5),), 1, 70
check([*map(symmetric_model, range(10)), *(long_sums(seed, 5) for seed in range(10))], ['shortcuts=on'])
""",
    "watched": """
from cpcompare.pruning.estimates import Quota
from cpcompare.pruning.methods import Method
from cpcompare.pruning.recording import Recording
from cpcompare.pruning.sampling import sample
from cpcompare.search.tally import Tally
from cpcompare.search.task import Task
from cpcompare.solvers.bitset import Bitset
for problem in filter(lambda each: each.variables, map(lower, map(random_model, range(15)))):
    for method in (Method(Bitset()), Method(Bitset(prune="arc")), Method(Bitset(), tests_at_the_leaves=True)):
        Recording(method, problem, Tally(problem, Task(), print), 20).run()
        sample(method, method.tables(problem, counts_checks=True), Quota(probes=3, work=100), 0, float("inf"))
print("complete")
""",
}


@pytest.mark.parametrize("name", SEARCHES)
def test_no_search_reaches_outside_an_array(name):
    assert python(CHECKED + SEARCHES[name], NUMBA_DISABLE_JIT="1") == ["complete"]


@pytest.mark.parametrize(
    ("fault", "model", "array"),
    [
        ("sums.can_write = lambda *_: True", "bundled('magic-square', n=3)", "trail["),
        ("Layout.reserve = lambda *_: None", "wide('sum')", "scratch["),
    ],
)
def test_an_array_that_is_too_short_is_noticed(fault, model, array):
    (outcome,) = python(f"{CHECKED}{fault}\ncheck([{model}], PLAIN[:1])", NUMBA_DISABLE_JIT="1")
    assert array in outcome

"""Counting what cannot be listed, with bitset's cache, symmetries and threads."""

from collections.abc import Iterator

from benchmarks.baselines import in_c
from benchmarks.timing import Figure, counting, instance, race, versus
from cpcompare import compare
from cpcompare.report.numbers import seconds

CACHED = [
    {"n": 18, "min_gap": 2},
    {"n": 22, "deranged": True},
    {"n": 20, "alternating": True},
    {"n": 30, "max_shift": 2},
]


def within(budget_s: float, model: str, params: dict, solver: str) -> Iterator[Figure]:
    (counted,) = compare(model, [solver], params=params, verify="counts").instances
    (result,) = counted.results
    if counted.verdict != "verified":
        raise AssertionError(f"{counted.label}: {counted.verdict}, {result.status}")
    yield Figure(counted.label, result.time_s, at_most=budget_s, shown_as=seconds, detail=f"{result.count:,} solutions")
    yield Figure("its memory", result.peak_mb, at_most=2000, shown_as="{:,.0f} MB".format)


def figures() -> Iterator[Figure]:
    for params in CACHED:
        yield from within(10, "permutations", params, "bitset:cache=on,order=input")
    yield from within(5, "latin-square", {"n": 6}, "bitset:symmetry=on")

    queens = instance("queens n=16")
    on_threads = [counting(f"bitset:symmetry=on,threads={threads}", queens) for threads in (1, 2)]
    one, two, masks = race(*on_threads, in_c("queens_masks", 16), rounds=2)
    yield Figure("queens n=16, symmetry=on, against bitmask C", masks / one, at_least=2, detail=versus(one, masks))
    yield Figure("the same, two threads against one", one / two, at_least=1.8, detail=versus(two, one))

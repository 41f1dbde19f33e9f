"""What the harness and the command line add to the solvers' own time."""

from collections.abc import Iterator

from benchmarks.timing import Figure, command, race
from cpcompare import compare
from cpcompare.report.numbers import seconds
from cpcompare.solvers.registry import DEFAULT_SOLVERS

REPEATS = 200


def added_to_a_run(solver: str) -> float:
    """The cost of more repeats, which leaves out the worker's start, less the solver's own time."""

    def repeated(repeats: int) -> int:
        nonlocal own_time
        (result,) = compare("queens", [solver], params={"n": 4}, repeats=repeats).instances[0].results
        own_time = result.time_s
        return result.count

    own_time = 0.0
    once, often = race(lambda: repeated(1), lambda: repeated(1 + REPEATS), rounds=2)
    return (often - once) / REPEATS - own_time


def figures() -> Iterator[Figure]:
    for solver in DEFAULT_SOLVERS:
        yield Figure(f"added to a warm run of {solver}", added_to_a_run(solver), at_most=0.03, shown_as=seconds)
    for word, budget in [("--help", 0.3), ("list", 0.3), ("run", 15)]:
        yield Figure(f"cpcompare {word}", *race(command(word), rounds=3), at_most=budget, shown_as=seconds)

"""What the harness and the command line add to the solvers' own time."""

import pickle
from collections.abc import Iterator

from benchmarks.timing import Figure, command, instance, race, versus
from cpcompare import compare
from cpcompare.execution.job import Job
from cpcompare.execution.workers import STARTUP_SAMPLES, Workers
from cpcompare.model.goal import Goal
from cpcompare.report.numbers import seconds
from cpcompare.search.task import Task
from cpcompare.solvers.naming import find_solver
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


def start_up(solver: str) -> float:
    """What it is charged beside an outside program, on a model with an objective."""
    job = Job(find_solver(solver), pickle.dumps(instance("golomb n=4")), Task(goal=Goal.OPTIMUM), pays_for_startup=True)
    with Workers(print) as workers:
        return [workers.run(job) for _ in range(STARTUP_SAMPLES)][-1].startup_s


def figures() -> Iterator[Figure]:
    theirs = start_up("cp-sat")
    for solver in ("bitset", "propagate"):
        ours = start_up(solver)
        yield Figure(f"start-up of {solver}, against cp-sat", ours / theirs, at_most=1, detail=versus(ours, theirs))
    for solver in DEFAULT_SOLVERS:
        yield Figure(f"added to a warm run of {solver}", added_to_a_run(solver), at_most=0.03, shown_as=seconds)
    for word, budget in [("--help", 0.3), ("list", 0.3), ("run", 4)]:
        yield Figure(f"cpcompare {word}", *race(command(word), rounds=3), at_most=budget, shown_as=seconds)

"""The XCSP3 instances in the folder that CPCOMPARE_CORPUS names: their counts, and bitset against ortools-cp.

`python -m benchmarks.corpus [SOLVER] [WORD ...]` times another setting, on the instances whose names hold a WORD.
A third of the families is set aside by a hash of their names. Profile and tune only on the others.
"""

import math
import pickle
import sys
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from statistics import geometric_mean

from benchmarks.bitset import PEERS
from benchmarks.timing import Figure, as_table, corpus_answers, corpus_folder, versus
from cpcompare.analysis.families import family_of_file
from cpcompare.execution.worker.measure import measure
from cpcompare.formats.registry import find_source
from cpcompare.model.goal import Goal
from cpcompare.model.model import Model
from cpcompare.search.task import Task
from cpcompare.solvers.base import Solver
from cpcompare.solvers.naming import find_solver

RECOMMENDED = "bitset:order=dom-wdeg"
OUR_LIMIT_S, PEER_LIMIT_S = 10, 2  # a peer that is stopped counts as having taken its limit, which favours it
SHORT_S, REPEATS = 0.1, 3  # a run this short is repeated
MOST_SLOWER = 1.5


def best_time(solvers: Sequence[Solver], model: Model, count: int, limit_s: float) -> float:
    """Infinite if none finishes. Each is stopped once it has taken as long as the best before it."""
    best, saved = math.inf, pickle.dumps(model)
    for solver in solvers:
        solver.load_for(model, Goal.COUNT, print)
        for _ in range(REPEATS):
            run = measure(solver, pickle.loads(saved), Task(min(limit_s, max(best, SHORT_S))), print)
            if not run.is_complete:
                break
            if run.found != count:
                raise AssertionError(f"{solver} counts {run.found:,} for {count:,}")
            best = min(best, run.build_s + run.solve_s)
            if best > SHORT_S:
                break
    return best


def unseen_families(files: Iterable[str]) -> set[str]:
    families = sorted(set(map(family_of_file, files)), key=lambda family: sha256(family.encode()).digest())
    return set(families[: round(len(families) / 3)])


def summary(part: str, speedups: dict[str, float]) -> Iterator[Figure]:
    if speedups:
        faster = f"faster on {sum(each > 1 for each in speedups.values())} of {len(speedups)}"
        yield Figure(f"geometric mean, {part}", geometric_mean(speedups.values()), at_least=3, detail=faster)
        worst, slow = min(speedups, key=speedups.__getitem__), sum(each < 1 / MOST_SLOWER for each in speedups.values())
        detail = f"{worst}; {slow} past the bound"
        yield Figure(f"times slower at worst, {part}", 1 / speedups[worst], at_most=MOST_SLOWER, detail=detail)


def figures(solver: str = RECOMMENDED, words: Sequence[str] = ("",)) -> Iterator[Figure]:
    folder = corpus_folder() / "xcsp3"
    listed = corpus_answers(folder / "counts.tsv", "count")
    counts = {file: int(count) for file, count in listed.items() if any(word in file for word in words)}
    own, *peers = solvers = [find_solver(name).solver for name in (solver, *PEERS)]
    for each in solvers:
        each.load(print)

    speedups, aside = {}, unseen_families(listed)
    for file, count in counts.items():
        model = find_source(str(folder / file)).only_instance({}).model
        if (ours := best_time([own], model, count, OUR_LIMIT_S)) == math.inf:
            yield Figure(file, 0, shown_as=lambda _: "unfinished")
            continue
        theirs = min(best_time(peers, model, count, PEER_LIMIT_S), PEER_LIMIT_S)
        speedups[file] = theirs / ours
        yield Figure(file, speedups[file], detail=versus(ours, theirs) + " or more" * (theirs == PEER_LIMIT_S))
    yield Figure("finished with the listed count", len(speedups), at_least=len(counts), shown_as=str)
    unseen = {file: speedup for file, speedup in speedups.items() if family_of_file(file) in aside}
    yield from summary("the families tuned on", {file: speedups[file] for file in speedups if file not in unseen})
    yield from summary("the families set aside", unseen)
    yield from summary(f"all, for {solver} against ortools-cp at its best", speedups)


if __name__ == "__main__":
    _, chosen, *names = sys.argv if sys.argv[1:] else [*sys.argv, RECOMMENDED]
    print(as_table(list(figures(chosen, names or [""]))).text())

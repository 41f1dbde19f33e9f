"""propagate against the best of all its peers on each instance, by the MiniZinc Challenge's score.

The instances are the corpus's `xcsp3-competition/`, and the smallest of each family in its `challenge.tsv`, for which
CPCOMPARE_CHALLENGE must name a clone of MiniZinc/mzn-challenge. Chuffed must be installed as a solver of MiniZinc.
`python -m benchmarks.best_peer --help` says how to run a part.
"""

import math
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.instances import (
    Case,
    challenge_cases,
    compare_with_answers,
    is_set_aside,
    smallest_challenge_cases,
    xcsp3_cases,
)
from benchmarks.timing import Figure, as_table
from cpcompare.analysis.challenge import challenge_score
from cpcompare.analysis.optimisation import has_answer
from cpcompare.execution.result import Result
from cpcompare.formats.registry import find_source
from cpcompare.verification.verdict import JudgedInstance, Verdict

AS_SHIPPED = "symmetry_level=2"  # with it, CP-SAT has all of its own presolve
CP_SAT, TUNED = f"cp-sat:{AS_SHIPPED}", "cp-sat:linearization_level=0"
PORTFOLIO = f"{Path(__file__).parent}/baselines/one_core.py:{AS_SHIPPED},workers=8"
LEAST_POINTS = 0.01  # that a peer is taken to have, so that there is a ratio
CHUFFED = "minizinc:solver=chuffed,search=free"
STUDIED = ("java-routing", "seat-moving", "Cargo")  # though their names would set them aside


SETS = {"challenge": (smallest_challenge_cases, CHUFFED), "xcsp3": (xcsp3_cases, "ace")}


class Part(NamedTuple):
    ours: str
    peers: Sequence[str]  # besides the set's own, on one core
    seconds: int = 10
    every: int = 1  # one instance in so many is run
    is_on_one_core: bool = True


PARTS = {
    "one-core": Part("propagate", [CP_SAT, TUNED, PORTFOLIO]),
    "a-minute": Part("propagate", [CP_SAT], seconds=60, every=11),
    "two-cores": Part("propagate:threads=2", [f"{CP_SAT},workers={count}" for count in (2, 8)], 10, 6, False),
}


def run(cases: list[Case], solvers: list[str], **options: object) -> list[tuple[Case, JudgedInstance]]:
    known = {" ".join(map(str, case.files)): case.answer for case in cases if case.answer}
    instances = compare_with_answers(
        [file for case in cases for file in case.files], solvers, known, best=True, **options
    )
    by_name = {instance.model: instance for instance in instances}
    return [(case, by_name[find_source(case.files if case.files[1:] else case.files[0]).name]) for case in cases]


def points(instance: JudgedInstance, ours: Result, peer: Result) -> tuple[float, float]:
    pair = replace(instance, results=[ours, peer])
    return challenge_score(pair, ours).pairwise, challenge_score(pair, peer).pairwise


def lead(what: str, instances: list[JudgedInstance], ours: str, peers: Sequence[str], at_least: float = 0) -> Figure:
    """On each instance, against the peer that takes the most from us."""
    best = [
        max((points(each, each[ours], each[peer]) for peer in peers), key=lambda pair: pair[1]) for each in instances
    ]
    own, theirs = (sum(pair[side] for pair in best) for side in range(2))
    return Figure(
        what, own / max(theirs, LEAST_POINTS), at_least=at_least, detail=f"{own:.1f} to {theirs:.1f} on {len(best)}"
    )


def named(what: str, cases: list[Case], at_most: float = 0) -> Figure:
    return Figure(what, len(cases), at_most=at_most, shown_as=str, detail=", ".join(case.family for case in cases))


def figures_of(part: str, sets: Sequence[str], db: str, jobs: int = 1) -> Iterator[Figure]:
    ours, others, seconds, every, is_on_one_core = PARTS[part]
    for name in sets:
        cases, own_peer = SETS[name]
        peers, title = [*others, *[own_peer] * is_on_one_core], f"{part}, {name}"
        judged = run(cases()[every // 2 :: every], [ours, *peers], time_limit=seconds, db=db, jobs=jobs)
        instances = [instance for _, instance in judged]
        yield from (lead(f"{title}: against {peer}", instances, ours, [peer]) for peer in peers)
        yield lead(f"{title}: against the best peer", instances, ours, peers, at_least=2)
        aside = [instance for case, instance in judged if is_set_aside(case.family) and case.family not in STUDIED]
        yield lead(f"{title}: the same, on the families set aside", aside, ours, peers, at_least=2)
        yield named(f"{title}: mismatches", [case for case, each in judged if each.verdict is Verdict.MISMATCH])
        lost = [case for case, each in judged if not has_answer(each[ours]) and any(map(has_answer, each.results))]
        yield named(f"{title}: no answer where a peer has one", lost)
        if known := [(case, each) for case, each in judged if case.best_known or case.answer]:
            short = [case for case, each in known if not reaches_the_best_known(case, each[ours])]
            yield named(
                f"{title}: short of the official best, of {len(known)}", short, 5 if part == "one-core" else math.inf
            )


def reaches_the_best_known(case: Case, result: Result) -> bool:
    if not case.best_known:
        return result.stands
    return has_answer(result) and result.instance.sign * (result.objective - int(case.best_known)) <= 0


def figures() -> Iterator[Figure]:
    challenge_cases()
    with TemporaryDirectory() as folder:
        for part in PARTS:
            yield from figures_of(part, list(SETS), f"{folder}/runs.db")


if __name__ == "__main__":
    parser = ArgumentParser(description="Runs one part of the benchmark.")
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("db", help="the store that keeps the runs, so that a later call goes on from there")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--jobs", type=int, default=1)
    print(as_table(list(figures_of(**vars(parser.parse_args())))).text())

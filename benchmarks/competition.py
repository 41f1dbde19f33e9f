"""propagate against its peers on other people's instances, each class of search apart, with reading included.

The instances are in the folder that CPCOMPARE_CORPUS names. Each peer runs in several settings, and stands in the
figures with the one that does best on the whole set. `python -m benchmarks.competition --help` says how to run a part.
"""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.instances import compare_with_answers, is_set_aside
from benchmarks.timing import Figure, as_table, corpus_answers, corpus_folder
from cpcompare import compare
from cpcompare.analysis.standings import Standing, standings
from cpcompare.report.numbers import seconds
from cpcompare.verification.verdict import JudgedInstance, Verdict

TIME_LIMIT_S = 10
WITHOUT_LP = "linearization_level=0"
GECODE = "minizinc:solver=gecode"


def family_of(instance: JudgedInstance) -> str:
    return instance.model.partition("/")[0].partition("-")[0]


def on_xcsp3(solvers: Sequence[str], **options: object) -> list[JudgedInstance]:
    folder = corpus_folder() / "xcsp3-hard"
    return compare(folder, solvers, first=True, answers=folder / "answers.tsv", **options).instances


def on_minizinc(solvers: Sequence[str], **options: object) -> list[JudgedInstance]:
    known = corpus_answers(corpus_folder() / "minizinc-answers.tsv")
    optima = {pair: answer for pair, answer in known.items() if answer.startswith(("min", "max"))}
    files = [Path(corpus_folder(), "minizinc-benchmarks", name) for pair in optima for name in pair.split()]
    return compare_with_answers(files, solvers, optima, **options)


def by_time(name: str, ours: Standing, peers: list[Standing]) -> Iterator[Figure]:
    solved = ", ".join(f"{each.contestant} {each.solved}" for each in peers)
    yield Figure(
        f"{name}: solved", ours.solved, at_least=max(each.solved for each in peers), shown_as=str, detail=solved
    )
    par2 = ", ".join(f"{each.contestant} {seconds(each.par2_s)}" for each in [ours, *peers])
    yield Figure(f"{name}: PAR-2", ours.par2_s / min(each.par2_s for each in peers), at_most=0.5, detail=par2)


def by_score(name: str, ours: Standing, peers: list[Standing], lead: int) -> Iterator[Figure]:
    for what, score, margin in [("optima proved", "solved", lead), ("pairwise score", "pairwise", 0)]:
        theirs = {each.contestant: getattr(each, score) for each in peers}
        detail = ", ".join(f"{peer} {value:.3g}" for peer, value in theirs.items())
        at_least = max(theirs.values()) + margin
        yield Figure(
            f"{name}: {what}", getattr(ours, score), at_least=at_least, shown_as="{:.3g}".format, detail=detail
        )


class Part(NamedTuple):
    run: Callable[..., list[JudgedInstance]]
    judge: Callable[[str, Standing, list[Standing]], Iterator[Figure]]
    ours: str
    peers: list[list[str]]  # the settings of each


PARTS = {
    "xcsp3": Part(
        on_xcsp3,
        by_time,
        "propagate",
        [
            ["cp-sat", f"cp-sat:{WITHOUT_LP}"],
            ["ace", "ace:flags=-varh=RunRobin", "ace:flags=-varh=FrbaOnDom"],
            ["choco"],
            ["cosoco"],
        ],
    ),
    "free": Part(
        on_minizinc,
        partial(by_score, lead=1),
        "propagate",
        [
            [
                "cp-sat",
                f"cp-sat:{WITHOUT_LP}",
                f"cp-sat:{WITHOUT_LP},optimize_with_core=true",
                "cp-sat:linearization_level=2",
            ],
            # In the Challenge's free class a solver may follow the annotation, and Gecode does.
            [GECODE, f"{GECODE},search=free", f"{GECODE},search=free,flags=-restart luby -nogoods"],
        ],
    ),
    "annotated": Part(
        on_minizinc,
        partial(by_score, lead=0),
        "propagate:search=annotated",
        [["cp-sat:search=annotated", f"cp-sat:search=annotated,{WITHOUT_LP}"], [GECODE]],
    ),
}


def rank(standing: Standing) -> tuple[bool, int, float]:
    return standing.is_contradicted, -standing.solved, standing.par2_s


def figures_of(name: str, db: str, words: Sequence[str] = ("",), jobs: int = 1) -> Iterator[Figure]:
    """With only those settings of the peers whose names end in one of the words."""
    part = PARTS[name]
    run = partial(part.run, time_limit=TIME_LIMIT_S, db=db, jobs=jobs)
    peers = [kept for settings in part.peers if (kept := [each for each in settings if each.endswith(tuple(words))])]
    tried = run([part.ours, *(setting for settings in peers for setting in settings)])
    faulty = [each.model for each in tried if each.verdict is Verdict.MISMATCH]
    yield Figure(f"{name}: mismatches", len(faulty), at_most=0, shown_as=str, detail=", ".join(faulty))
    stood = {each.contestant: each for each in standings(tried).contestants}
    for each in stood.values():
        yield Figure(
            f"{name}: {each.contestant} solves", each.solved, shown_as=str, detail=f"PAR-2 {seconds(each.par2_s)}"
        )

    # A score depends on the whole field, so the best settings meet again alone. The store has their runs.
    if best := [min(settings, key=lambda setting: rank(stood[setting])) for settings in peers]:
        instances = run([part.ours, *best])
        aside = [each for each in instances if is_set_aside(family_of(each))]
        for subset, chosen in [("all", instances), ("set aside", aside)]:
            ours, *others = standings(chosen).contestants
            yield from part.judge(f"{name}, {subset}, {len(chosen)} instances", ours, others)


def figures() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        for name in PARTS:
            yield from figures_of(name, f"{folder}/runs.db")


if __name__ == "__main__":
    parser = ArgumentParser(description="Runs one part of the benchmark.")
    parser.add_argument("name", choices=PARTS)
    parser.add_argument("db", help="the store that keeps the runs, so that a later call goes on from there")
    parser.add_argument(
        "words", nargs="*", default=[""], help="only the peers' settings whose names end in one of these"
    )
    parser.add_argument("--jobs", type=int, default=1)
    print(as_table(list(figures_of(**vars(parser.parse_args())))).text())

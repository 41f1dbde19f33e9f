"""Other people's instances, and which of them were kept out of all tuning."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

from benchmarks.timing import NoCorpus, corpus_answers, corpus_folder
from cpcompare import compare
from cpcompare.verification.verdict import JudgedInstance

NEEDS_A_NEWER_MINIZINC = ("peacable_queens",)


def is_set_aside(family: str) -> bool:
    """A third of the families."""
    return crc32(family.encode()) % 3 == 0


class Case(NamedTuple):
    family: str
    files: list[Path]
    answer: str = ""
    best_known: str = ""


def challenge_cases() -> list[Case]:
    """The two smallest of each family in each year, the smaller first."""
    if "CPCOMPARE_CHALLENGE" not in os.environ:
        raise NoCorpus("CPCOMPARE_CHALLENGE is not set")
    table, folder = corpus_folder() / "challenge.tsv", Path(os.environ["CPCOMPARE_CHALLENGE"])
    best = corpus_answers(table, "best_known")
    cases = [
        Case(names.split("/")[1], [folder / name for name in names.split()], answer, best[names])
        for names, answer in corpus_answers(table).items()
    ]
    return [case for case in cases if case.family not in NEEDS_A_NEWER_MINIZINC]


def smallest_challenge_cases() -> list[Case]:
    by_folder = dict[Path, Case]()
    for case in challenge_cases():
        by_folder.setdefault(case.files[0].parent, case)
    return list(by_folder.values())


def xcsp3_cases() -> list[Case]:
    files = sorted((corpus_folder() / "xcsp3-competition").glob("*.lzma"))
    return [Case(file.name.partition("-")[0], [file]) for file in files]


def compare_with_answers(
    files: Sequence[Path], solvers: Sequence[str], known: Mapping[str, str], **options: object
) -> list[JudgedInstance]:
    """The answers are by the names of an instance's files."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "answers.tsv")
        table.write_text("".join(f"{names}\t{answer}\n" for names, answer in {"file": "answer", **known}.items()))
        return compare(files, solvers, answers=table if known else None, **options).instances

"""Holds the answers on one instance against each other, and gives the verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias, TypeVar

from cpcompare.harness.entries import Entry
from cpcompare.harness.ranking import rank
from cpcompare.harness.results import InstanceResult, Result, Status, Verdict
from cpcompare.harness.summary import found_out, summarise

PUBLISHED = "the published count"

Answer = TypeVar("Answer")
Field: TypeAlias = list[tuple[Entry, Result]]


def judge(entries: list[Entry], compare: str | None = None) -> InstanceResult:
    """The entries are on one instance or, where they differ in the parameter `compare`, on its formulations."""
    subject, first = entries[0].subject, entries[0].setup.first
    field = [(entry, summarise(entry, compare)) for entry in entries if entry.timed]
    results = [result for _, result in field]
    disagreements = list(_disagreements(field, first))
    if disagreements:
        disagreements += [entry.witness for entry in entries if entry.witness]
    finished = [(entry, result) for entry, result in field if result.is_complete]
    known = next((entry.subject.known_count for entry in entries if entry.subject.known_count is not None), None)
    witnesses = len({entry.setup.engine for entry, _ in finished}) + (known is not None)

    agreement = Verdict.VERIFIED if witnesses >= 2 else Verdict.UNVERIFIED
    verdict = Verdict.MISMATCH if disagreements else agreement
    answer = finished[0][1].found if finished and not disagreements else None
    fastest, winner = rank(results) if verdict is Verdict.VERIFIED else (None, None)
    ideals = (sum(each.profile.useful) for each in results if each.profile and each.profile.in_declared_order)
    return InstanceResult(
        model=subject.name,
        params={name: value for name, value in subject.params.items() if name != compare},
        verdict=verdict,
        compared=None if verdict is Verdict.UNVERIFIED else _what_was_compared(finished, first),
        first=first,
        count=None if first else answer,
        satisfiable=answer > 0 if first and answer is not None else None,
        known_count=known,
        model_s=subject.model_s,
        disagreements=disagreements,
        fastest=fastest,
        winner=winner,
        exhaustive_nodes=next((found_out(entry)["exhaustive_nodes"] for entry, each in field if each.is_rung), None),
        ideal_nodes=None if disagreements else next(ideals, None),
        results=results,
    )


def _disagreements(field: Field, first: bool) -> Iterator[str]:
    runs = [(result, run) for entry, result in field for run in entry.runs]
    yield from dict.fromkeys(f"{result.contestant} gave {run.invalid}" for result, run in runs if run.invalid)

    claims = [(result.contestant, run.found) for result, run in runs if run.status is Status.COMPLETE]
    claims += [claim for _, result in field for claim in _recounts(result)]
    published = [entry.subject.known_count for entry, _ in field if entry.subject.known_count is not None]
    counts = _camps(claims + [(PUBLISHED, min(count, 1) if first else count) for count in published])
    if len(counts) > 1:
        stated = (lambda count: "a solution" if count else "none") if first else "{:,}".format
        yield f"the {'answers' if first else 'counts'} differ: {_listed(counts, stated)}"
    elif counts:
        (count,) = counts
        sets = defaultdict(list)  # formulations have different variables, so only their counts can be compared
        for result, run in runs:
            if run.found > count:
                stopped = f"{result.contestant} had found {run.found:,} solutions when it stopped"
                yield f"{stopped}, but the count is {count:,}"
            if run.fingerprint:
                sets[result.model_hash].append((result.contestant, run.fingerprint))
        for camps in map(_camps, sets.values()):
            if len(camps) > 1:
                yield f"the counts agree but the solution sets differ: {_listed(camps, 'fingerprint {}'.format)}"


def _recounts(result: Result) -> Iterator[tuple[str, int]]:
    """The counts that its experiments came to."""
    if result.profile:
        yield result.contestant, result.profile.useful[-1]
    for ablation in result.ablation:
        if ablation.count is not None:
            yield f"{result.contestant} without {ablation.group}", ablation.count


def _camps(claims: Iterable[tuple[str, Answer]]) -> dict[Answer, list[str]]:
    camps = defaultdict(list)
    for solver, answer in dict.fromkeys(claims):
        camps[answer].append(solver)
    return camps


def _listed(camps: dict[Answer, list[str]], stated: Callable[[Answer], str]) -> str:
    return "; ".join(f"{stated(answer)} from {' and '.join(solvers)}" for answer, solvers in camps.items())


def _what_was_compared(finished: Field, first: bool) -> Literal["sets", "counts", "satisfiability"]:
    if first:
        return "satisfiability"
    is_one_set = len({result.model_hash for _, result in finished}) == 1
    all_have_sets = is_one_set and all(result.fingerprint for _, result in finished)
    return "sets" if all_have_sets and len({entry.setup.engine for entry, _ in finished}) >= 2 else "counts"

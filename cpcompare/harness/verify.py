"""Turns the runs on one instance into results and a verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Literal, TypeVar

from cpcompare.formats.source import Instance
from cpcompare.harness.plan import Entry
from cpcompare.harness.results import InstanceResult, Result, Run, Verdict

PUBLISHED = "the published count"

Answer = TypeVar("Answer")


def judge(instance: Instance, entries: list[Entry], first: bool) -> InstanceResult:
    entries = [entry for entry in entries if entry.timed]
    known = instance.known_count
    published = None if known is None else min(known, 1) if first else known
    disagreements = list(_disagreements(entries, published, first))
    finished = [entry for entry in entries if not entry.failure]
    witnesses = len({entry.contestant.engine for entry in finished}) + (published is not None)

    agreement = Verdict.VERIFIED if witnesses >= 2 else Verdict.UNVERIFIED
    verdict = Verdict.MISMATCH if disagreements else agreement
    answer = finished[0].timed[0].found if finished and not disagreements else None
    return InstanceResult(
        model=instance.name,
        params=instance.params,
        verdict=verdict,
        compared=None if verdict is Verdict.UNVERIFIED else _what_was_compared(finished, first),
        first=first,
        count=None if first else answer,
        satisfiable=answer > 0 if first and answer is not None else None,
        known_count=known,
        model_s=instance.model_s,
        disagreements=disagreements,
        results=[_summary(entry, first) for entry in entries],
    )


def _disagreements(entries: list[Entry], published: int | None, first: bool) -> Iterator[str]:
    runs = [(entry.contestant.label, run) for entry in entries for run in entry.runs]
    yield from dict.fromkeys(f"{solver} gave {run.invalid}" for solver, run in runs if run.invalid)

    claims = [(solver, run.found) for solver, run in runs if run.is_complete]
    counts = _camps(claims if published is None else [*claims, (PUBLISHED, published)])
    if len(counts) > 1:
        stated = (lambda count: "a solution" if count else "none") if first else "{:,}".format
        yield f"the {'answers' if first else 'counts'} differ: {_listed(counts, stated)}"
    elif counts:
        (count,) = counts
        for solver, run in runs:
            if run.found > count:
                yield f"{solver} had found {run.found:,} solutions when it stopped, but the count is {count:,}"
        sets = _camps((solver, run.fingerprint) for solver, run in runs if run.fingerprint)
        if len(sets) > 1:
            yield f"the counts agree but the solution sets differ: {_listed(sets, 'fingerprint {}'.format)}"


def _camps(claims: Iterable[tuple[str, Answer]]) -> dict[Answer, list[str]]:
    camps = defaultdict(list)
    for solver, answer in dict.fromkeys(claims):
        camps[answer].append(solver)
    return camps


def _listed(camps: dict[Answer, list[str]], stated: Callable[[Answer], str]) -> str:
    return "; ".join(f"{stated(answer)} from {' and '.join(solvers)}" for answer, solvers in camps.items())


def _what_was_compared(finished: list[Entry], first: bool) -> Literal["sets", "counts", "satisfiability"]:
    if first:
        return "satisfiability"
    all_have_sets = all(any(audit.fingerprint for audit in entry.audits) for entry in finished)
    return "sets" if all_have_sets and len({entry.contestant.engine for entry in finished}) >= 2 else "counts"


def _summary(entry: Entry, first: bool) -> Result:
    invalid = next((run.invalid for run in entry.runs if run.invalid), None)
    result = partial(Result, solver=entry.contestant.label, node_kind=entry.contestant.solver.node_kind)
    if failure := entry.failure:
        found = max(run.found for run in entry.runs)
        return result(**vars(replace(failure, found=found, invalid=invalid)))

    counted = next((audit for audit in entry.audits if audit.is_complete), entry.timed[0])
    merged = replace(
        counted,
        build_s=_median(run.build_s for run in entry.timed),
        solve_s=_median(run.solve_s for run in entry.timed),
        peak_mb=_median(run.peak_mb for run in entry.timed),
        invalid=invalid,
        message=_audit_note(entry.audits),
    )
    return result(
        **vars(merged),
        count=None if first else merged.found,
        satisfiable=merged.found > 0 if first else None,
        repeats=len(entry.timed),
    )


def _audit_note(audits: list[Run]) -> str | None:
    cut_short = [audit.status for audit in audits if not audit.is_complete]
    return f"its audit run was cut short ({cut_short[0]}), so only its count was compared" if cut_short else None


def _median(figures: Iterable[float | None]) -> float:
    return median(figure or 0.0 for figure in figures)

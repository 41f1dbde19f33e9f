"""Turns the runs on one instance into results and a verdict."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import median
from typing import Any, Literal, TypeAlias, TypeVar

from cpcompare.formats.source import label
from cpcompare.harness.anatomy import measurements
from cpcompare.harness.entries import Entry
from cpcompare.harness.results import InstanceResult, Result, Status, Verdict
from cpcompare.harness.statistics import Ratio, ratio_of_times

PUBLISHED = "the published count"

Answer = TypeVar("Answer")
Field: TypeAlias = list[tuple[Entry, Result]]


def judge(entries: list[Entry], compare: str | None = None) -> InstanceResult:
    """The entries are on one instance or, where they differ in the parameter `compare`, on its formulations."""
    subject, first = entries[0].subject, entries[0].setup.first
    field = [(entry, _summary(entry, compare)) for entry in entries if entry.timed]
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
    fastest, winner = _rank(results) if verdict is Verdict.VERIFIED else (None, None)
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
        exhaustive_nodes=next((_found_out(entry)["exhaustive_nodes"] for entry, each in field if each.is_rung), None),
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


def _rank(results: list[Result]) -> tuple[str | None, str | None]:
    """Give each finished result its ratio, and return the fastest contestant and the winner."""
    timed = [(time_s, result) for result in results if result.is_complete and (time_s := result.time_s)]
    if not timed:
        return None, None
    least, fastest = min(timed, key=lambda pair: pair[0])
    leads = []
    for time_s, result in timed:
        if result is fastest:
            result.vs_fastest = Ratio(1.0)
        else:
            result.vs_fastest = ratio_of_times(time_s / least, result.times_s, fastest.times_s)
            leads.append(result.vs_fastest.is_above())
    for result in results:
        if result.status is Status.TIMEOUT and result.time_limit:  # it would have taken at least its limit
            at_limit = [result.time_limit] * len(fastest.times_s)
            leads.append(ratio_of_times(result.time_limit / least, at_limit, fastest.times_s).is_above())
    return fastest.contestant, fastest.contestant if leads and all(leads) else None


def _summary(entry: Entry, compare: str | None) -> Result:
    subject, setup, timed, runs = entry.subject, entry.setup, entry.timed, entry.runs
    figures: dict[str, Any]
    if failure := entry.failure:
        figures = vars(failure) | {"found": max(run.found for run in runs)}
    else:
        counted = entry.audits[0] if entry.audits and entry.audits[0].is_complete else timed[0]
        figures = vars(counted) | {
            "build_s": median([run.build_s or 0.0 for run in timed]),
            "solve_s": median([run.solve_s or 0.0 for run in timed]),
            "cpu_s": median([run.cpu_s or 0.0 for run in timed]),
            "peak_mb": median([run.peak_mb or 0.0 for run in timed]),
            "loops": timed[0].loops,
            "message": _what_was_cut_short(entry),
            "count": None if setup.first else counted.found,
            "satisfiable": counted.found > 0 if setup.first else None,
            "repeats": len(timed),
            "times_s": [time_s for run in timed if (time_s := run.time_s)],
        }
    figures["invalid"] = next((run.invalid for run in runs if run.invalid), None)
    figures["jobs"] = max([run.jobs for run in timed])
    figures["interpreted"] = any("interpreted" in run.figures for run in runs)
    if entry.experiments:
        figures |= measurements(_found_out(entry))
        if figures["profile"] and figures["nodes"]:
            figures["efficiency"] = sum(figures["profile"].useful) / figures["nodes"]
    formulation = {compare: subject.params[compare]} if compare in subject.params else {}
    seconds, megabytes = entry.limits
    return Result(
        **figures,
        solver=setup.solver,
        contestant=(label(setup.solver, formulation) if formulation else setup.solver) + entry.rival,
        node_kind=setup.node_kind,
        formulation=formulation,
        time_limit=None if seconds == math.inf else seconds,
        memory_limit_mb=None if megabytes == math.inf else megabytes,
        machine=setup.machine,
        model_hash=subject.model_hash,
        model_s=subject.model_s,
    )


def _found_out(entry: Entry) -> dict[str, Any]:
    return {name: value for run, *_ in entry.experiments.values() for name, value in run.figures.items()}


def _what_was_cut_short(entry: Entry) -> str | None:
    if entry.audits and not entry.audits[0].is_complete:
        return f"its audit run was cut short ({entry.audits[0].status}), so only its count was compared"
    stopped = [(kind, run) for kind, (run, *_) in entry.experiments.items() if not run.is_complete]
    return "; ".join(f"its run for {kind} was cut short ({run.message or run.status})" for kind, run in stopped) or None

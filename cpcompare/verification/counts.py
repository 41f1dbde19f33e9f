"""Judges answers that are counts, or that say whether there is a solution."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import TypeVar

from cpcompare.execution.result import Judgement, Result
from cpcompare.model.goal import Goal
from cpcompare.verification.evidence import are_independent, counted_runs, is_confirmed

KNOWN_ANSWER = "the known answer"

Answer = TypeVar("Answer")


def judge_counts(results: list[Result]) -> list[str]:
    """Gives each result its judgement, and returns the disagreements other than invalid solutions."""
    goal = results[0].goal
    published = _published(results, goal)
    proved = {result.model_hash for result in results if result.has_checked_solution}
    disagreements = list(_conflicts(results, published, goal))
    witnesses = [result.witness for result in results if result.witness and counted_runs(result)]
    if disagreements or witnesses or any(result.invalid or _denies_a_known_solution(result) for result in results):
        published = [count for count in published if count or not proved]  # a checked solution refutes a published 0
        disagreements += _blame(results, published, proved, goal) + witnesses
    _confirm(results, published, proved if goal is Goal.FIRST else set())
    return disagreements


def _published(results: list[Result], goal: Goal) -> list[int]:
    """The different ones: each formulation may have its own."""
    known = [result.instance for result in results if result.instance.has_known_answer(goal)]
    counts = [int(each.has_known_solution) if goal is Goal.FIRST else each.known_count or 0 for each in known]
    return list(dict.fromkeys(counts))


def _denies_a_known_solution(result: Result) -> bool:
    """Where that a solution exists is all that is known."""
    instance = result.instance
    return not result.found and result.count == 0 and instance.has_known_solution and instance.known_count is None


def _blame(results: list[Result], published: list[int], proved: set[str], goal: Goal) -> list[str]:
    """Judge the contradicted answers, and say who is wrong where no invalid solution or witness says so already."""
    reasons = []

    def convict(result: Result, reason: str) -> None:
        result.judgement = Judgement.WRONG
        reasons.append(f"{result.contestant} is wrong: {reason}")

    for result in results:
        if result.invalid or (result.witness and counted_runs(result)):
            result.judgement = Judgement.WRONG
        elif any(_conflicts([result], [], goal)):
            convict(result, "its own runs disagree")
        elif result.model_hash in proved and any(run.is_complete and not run.found for run in counted_runs(result)):
            convict(result, "it found no solution, but the evaluator has checked one")
        elif _denies_a_known_solution(result):
            convict(result, "it found no solution, but one is known")

    if len(published) == 1:
        dissenters = [result for result in _uncontradicted(results) if any(_conflicts([result], published, goal))]
        finished = [result for result in dissenters if result.is_complete]
        allies = ([each for each in finished if each.found == result.found] for result in finished)
        if not any(map(are_independent, allies)):  # or it may be the known answer that is wrong
            for result in dissenters:
                convict(result, f"it contradicts {KNOWN_ANSWER}")

    if any(_conflicts(rest := _uncontradicted(results), published, goal)):
        least = min([*published, *(run.found for result in rest for run in counted_runs(result) if run.is_complete)])
        for result in rest:
            if (result.is_complete or (result.found > least and counted_runs(result))) and not (
                goal is Goal.FIRST and result.model_hash in proved
            ):
                result.judgement = Judgement.DISPUTED
    return reasons


def _confirm(results: list[Result], published: list[int], proved: set[str]) -> None:
    """Judge the answers that stand, which all agree."""
    standing = [result for result in results if result.stands]
    is_verified = published or is_confirmed(standing) or any(result.model_hash in proved for result in standing)
    judgement = Judgement.VERIFIED if is_verified else Judgement.UNVERIFIED
    for result in standing:
        result.judgement = judgement


def _uncontradicted(results: list[Result]) -> list[Result]:
    return [result for result in results if not result.is_contradicted]


def _conflicts(results: list[Result], published: list[int], goal: Goal) -> Iterator[str]:
    runs = [(result, run) for result in results for run in counted_runs(result)]
    recounts = [claim for result in results for claim in result.recounts]
    counts = {*[run.found for _, run in runs if run.is_complete], *map(itemgetter(1), recounts), *published}
    if len(counts) > 1:
        claims = [(result.contestant, run.found) for result, run in runs if run.is_complete] + recounts
        claims += [(KNOWN_ANSWER, count) for count in published]
        stated = (lambda count: "a solution" if count else "none") if goal is Goal.FIRST else "{:,}".format
        yield f"the {'answers' if goal is Goal.FIRST else 'counts'} differ: {_listed(_by_answer(claims), stated)}"
    elif counts:
        (count,) = counts
        sets = defaultdict(list)  # formulations have different variables, so only their counts can be compared
        for result, run in runs:
            if run.found > count:
                stopped = f"{result.contestant} had found {run.found:,} solutions when it stopped"
                yield f"{stopped}, but the count is {count:,}"
            if run.fingerprint:
                sets[result.model_hash].append((result.contestant, run.fingerprint))
        for claimants in map(_by_answer, sets.values()):
            if len(claimants) > 1:
                yield f"the counts agree but the solution sets differ: {_listed(claimants, 'fingerprint {}'.format)}"


def _by_answer(claims: Iterable[tuple[str, Answer]]) -> dict[Answer, list[str]]:
    claimants = defaultdict(list)
    for solver, answer in dict.fromkeys(claims):
        claimants[answer].append(solver)
    return claimants


def _listed(claimants: dict[Answer, list[str]], stated: Callable[[Answer], str]) -> str:
    return "; ".join(f"{stated(answer)} from {' and '.join(solvers)}" for answer, solvers in claimants.items())

"""Holds the answers on one instance against each other, and gives the verdict."""

from collections import defaultdict
from dataclasses import replace
from typing import Literal

from cpcompare.execution.result import Judgement, Result
from cpcompare.model.goal import Goal
from cpcompare.verification.counts import judge_counts
from cpcompare.verification.evidence import are_independent
from cpcompare.verification.optima import best_found, judge_optima
from cpcompare.verification.verdict import JudgedInstance, Verdict

SHARED_ANSWERS = ("compared", "count", "satisfiable", "optimum", "best", "known_count", "known_optimum")


def judge(results: list[Result]) -> JudgedInstance:
    """The results are on one instance, or on its formulations. Those with no timed run yet are left out."""
    results = [result for result in results if result.timed]
    groups = defaultdict(list)
    for result in results:
        groups[result.instance.label if result.is_judged_alone else ""].append(result)
    first, *others = judged = list(map(_judge_together, groups.values()))
    if not others:
        return first
    differing = [name for name in SHARED_ANSWERS if any(getattr(each, name) != getattr(first, name) for each in others)]
    verdicts = {each.verdict for each in judged}
    combined = replace(
        first,
        verdict=next(each for each in (Verdict.MISMATCH, Verdict.UNVERIFIED, Verdict.VERIFIED) if each in verdicts),
        has_known_answer=all(each.has_known_answer for each in judged),
        disagreements=[disagreement for each in judged for disagreement in each.disagreements],
        results=results,
    )
    vars(combined).update(dict.fromkeys(differing))
    if combined.verdict is Verdict.VERIFIED:
        combined.compared = combined.compared or "counts"
    return combined


def _judge_together(results: list[Result]) -> JudgedInstance:
    instance, goal = results[0].instance, results[0].goal
    for result in results:
        result.judgement = None
    disagreements = _blame_the_compiler(results) or _blame_solvers(results, goal)

    standing = next((result for result in results if result.stands), None)
    agreement = Verdict.VERIFIED if standing and not standing.is_unverified else Verdict.UNVERIFIED
    verdict = Verdict.MISMATCH if disagreements else agreement
    judged = JudgedInstance(
        model=instance.name,
        params={name: value for name, value in instance.params.items() if name not in results[0].formulation},
        verdict=verdict,
        compared=None if verdict is Verdict.UNVERIFIED else _what_was_compared(results, goal),
        goal=goal,
        has_checked_solution=any(result.has_checked_solution for result in results),
        model_s=instance.model_s,
        compiler=instance.compiler,
        disagreements=disagreements,
        results=results,
    )
    for result in reversed(results):  # the first formulation's known answers stand
        known = result.instance
        judged.known_count = judged.known_count if known.known_count is None else known.known_count
        judged.known_optimum = judged.known_optimum if known.known_optimum is None else known.known_optimum
        judged.has_known_answer |= known.has_known_answer(goal)
    if goal is Goal.OPTIMUM and instance.sense:
        found = best_found(results)
        values = [value for value in (found and found.run.objective, judged.known_optimum) if isinstance(value, int)]
        judged.sense, judged.optimum = instance.sense, standing.objective if standing else None
        judged.best = min(values, key=instance.sense.sign.__mul__, default=None)
        judged.satisfiable = True if found else False if standing else None
    elif standing and not disagreements:
        judged.count, judged.satisfiable = standing.count, standing.satisfiable
    return judged


def _blame_the_compiler(results: list[Result]) -> list[str]:
    """If the model that they share is not the one that was written, no answer to it stands and no solver is wrong."""
    faults = dict.fromkeys(run.flattening_fault for each in results for run in each.own_runs if run.flattening_fault)
    for result in results if faults else ():
        if result.is_complete or result.found:
            result.judgement = Judgement.DISPUTED
    return list(faults)[:1]


def _blame_solvers(results: list[Result], goal: Goal) -> list[str]:
    invalid = (f"{each.contestant} gave {run.invalid}" for each in results for run in each.own_runs if run.invalid)
    return [*dict.fromkeys(invalid), *(judge_optima if goal is Goal.OPTIMUM else judge_counts)(results)]


def _what_was_compared(results: list[Result], goal: Goal) -> Literal["sets", "counts", "satisfiability", "optima"]:
    if goal is not Goal.COUNT:
        return "satisfiability" if goal is Goal.FIRST else "optima"
    finished = [result for result in results if result.is_complete]
    all_have_sets = all(each.fingerprint for each in finished) and len({each.model_hash for each in finished}) == 1
    return "sets" if all_have_sets and are_independent(finished) else "counts"

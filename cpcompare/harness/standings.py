"""How each contestant did across instances."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from cpcompare.harness.results import InstanceResult, Result, Status, Verdict
from cpcompare.harness.statistics import Ratio, geometric_mean


@dataclass(kw_only=True)
class Standing:
    """`solved`, `disputed`, `not_run` and the `unsolved` add up to the number of instances."""

    contestant: str
    solved: int
    unverified: int  # those of the solved that nothing confirms
    disputed: int  # instances with a mismatch, which count for and against nobody
    unsolved: dict[Status, int]
    not_run: int
    wins: int
    par2_s: float | None  # the mean time, with twice the time limit for each unsolved instance
    vs_baseline: Ratio | None = None  # the geometric mean of its time over the baseline's
    ratio_over: int = 0  # the verified instances that both solved, which are all that the mean covers


@dataclass(kw_only=True)
class Standings:
    instances: int
    par2_over: int  # the undisputed instances that every contestant was given
    baseline: str | None  # the contestant that solved the most, and of those the one with the least PAR-2
    winner: str | None  # the baseline, if it has rivals and its geometric mean beats each beyond the noise
    contestants: list[Standing]


def standings(instances: list[InstanceResult]) -> Standings:
    given: defaultdict[str, list[tuple[InstanceResult, Result]]] = defaultdict(list)
    for instance in instances:
        for result in instance.results:
            given[result.contestant].append((instance, result))
    rows = [_standing(name, outcomes, len(instances), len(given)) for name, outcomes in given.items()]

    best = min((row for row in rows if row.solved), key=lambda row: (-row.solved, row.par2_s or math.inf), default=None)
    if best:
        baseline = {id(instance): result for instance, result in given[best.contestant] if result.vs_fastest}
        for row in rows:
            factors = [
                (result.time_s or 0) / (baseline[id(instance)].time_s or 0)
                for instance, result in given[row.contestant]
                if result.vs_fastest and id(instance) in baseline
            ]
            if factors:
                row.ratio_over = len(factors)
                row.vs_baseline = Ratio(1.0) if row is best else geometric_mean(factors)
    leads = [bool(row.vs_baseline and row.vs_baseline.is_above()) for row in rows if row is not best]
    return Standings(
        instances=len(instances),
        par2_over=sum(_is_scored(instance, len(given)) for instance in instances),
        baseline=best.contestant if best else None,
        winner=best.contestant if best and leads and all(leads) else None,
        contestants=rows,
    )


def _standing(name: str, outcomes: list[tuple[InstanceResult, Result]], instances: int, contestants: int) -> Standing:
    undisputed = [(instance, result) for instance, result in outcomes if instance.verdict is not Verdict.MISMATCH]
    statuses = Counter(result.status for _, result in undisputed)
    scores = [_penalised(result) for instance, result in undisputed if _is_scored(instance, contestants)]
    return Standing(
        contestant=name,
        solved=statuses.pop(Status.COMPLETE, 0),
        unverified=sum(each.verdict is Verdict.UNVERIFIED and result.is_complete for each, result in undisputed),
        disputed=len(outcomes) - len(undisputed),
        unsolved=dict(statuses),
        not_run=instances - len(outcomes),
        wins=sum(instance.winner == name for instance, _ in undisputed),
        par2_s=fmean(scores) if scores and math.inf not in scores else None,
    )


def _is_scored(instance: InstanceResult, contestants: int) -> bool:
    return len(instance.results) == contestants and instance.verdict is not Verdict.MISMATCH


def _penalised(result: Result) -> float:
    return (result.time_s or 0) if result.is_complete else 2 * (result.time_limit or math.inf)

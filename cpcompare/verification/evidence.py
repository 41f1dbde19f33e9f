"""Which runs are evidence, and which results can vouch for each other."""

from collections.abc import Iterable
from itertools import combinations
from pathlib import PurePath

from cpcompare.execution.inputs import InputKind
from cpcompare.execution.result import FAILED, Result
from cpcompare.execution.run import Run, Status
from cpcompare.solvers.programs.engines import engines_named


def counted_runs(result: Result) -> list[Run]:
    """Those whose counts are claims. Where a solver's solutions cannot be read, nobody knows what it counted."""
    if result.is_complete:  # then no audit has failed
        return result.own_runs
    is_unread = result.status is Status.UNSUPPORTED or any(run.status in FAILED for run in result.audits)
    return [] if is_unread else result.own_runs


def engines_of(result: Result) -> frozenset[str]:
    """The one that it declares, and those that its runs were seen to use, as a Python solver may start a program."""
    engines: set[str] = set()
    for run in result.own_runs:
        engines.update(run.engines)
    for name in result.own_runs[0].inputs if result.own_runs and not engines else ():
        if name.startswith(f"{InputKind.PROGRAM}:"):
            engines |= engines_named(PurePath(name).name)
    return frozenset([result.spec.engine, *engines])


def are_independent(results: Iterable[Result]) -> bool:
    """Two of them share no search code."""
    return any(one.isdisjoint(other) for one, other in combinations(set(map(engines_of, results)), 2))


def is_confirmed(agreeing: list[Result]) -> bool:
    """By a second engine, or by a proof that a checker has accepted."""
    return are_independent(agreeing) or any(result.checker for result in agreeing if result.is_complete)

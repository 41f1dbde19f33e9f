"""The ladder of methods: which rungs are climbed, and what is measured on each."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from cpcompare.errors import InputError
from cpcompare.formats.registry import ModelLike, find_sources
from cpcompare.harness.entrants import Entrant, entrant
from cpcompare.harness.experiments import Experiment
from cpcompare.harness.study import Study
from cpcompare.pruning.experiments import Ablations, Attribution, Checks, Outline
from cpcompare.pruning.methods import method_of

ABLATED = "bitset:prune=forward,order=input"
DEFAULT = "bitset:prune=forward,order=dom"
RUNGS = (
    "bitset:prune=check,order=input",
    "bitset:prune=check,order=input,backjump=on",
    ABLATED,
    "bitset:prune=arc,order=input",
    "bitset:prune=arc,order=dom",
    "bitset:prune=arc,order=dom-wdeg",
    DEFAULT,
    f"{DEFAULT},cache=on",
)
MOST_THREADS = 8
VERIFIER = "ortools-cp"
NODE_BUDGET = 10_000_000


def standard_rungs(model: ModelLike, params: Mapping[str, Any]) -> list[str]:
    """With symmetry if the first instance declares any, and last with threads if the machine has the cores."""
    source = find_sources(model)[0]
    is_symmetric = bool(next(source.instances(params)).model.symmetries)
    top = f"{DEFAULT},symmetry=on" if is_symmetric else DEFAULT
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    return [*RUNGS, *[top] * is_symmetric, *[f"{top},threads={threads}"] * (threads > 1)]


@dataclass(frozen=True)
class Ladder(Study):
    """A study whose solvers are rungs. The standard ladder ablates one of them, and any other all that it can."""

    is_standard: bool = False
    node_budget: int = NODE_BUDGET

    def __post_init__(self) -> None:
        if self.node_budget < 0:
            raise InputError(f"the node budget must be 0 or more, not {self.node_budget}")

    def entrants(self) -> list[Entrant]:
        rungs = [replace(each, experiments=list(self._experiments(each))) for each in super().entrants()]
        engines = {rung.contestant.engine for rung in rungs}
        if len(engines) > 1:
            return rungs
        return [*rungs, replace(entrant("bitset" if VERIFIER in engines else VERIFIER), is_reserve=True)]

    def _experiments(self, rung: Entrant) -> Iterator[Experiment]:
        yield Outline()
        if method := method_of(rung.contestant.solver):
            yield Attribution()
            if method.tests_at_the_leaves:
                return
            if method.bitset.prune != "arc":
                yield Checks()
            if rung.label == ABLATED or not self.is_standard:
                yield Ablations(self.node_budget)

"""The figures of a search, as a tally takes them."""

from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from cpcompare.search.native.records import Words, referent
from cpcompare.search.presolve.passes import figures_of
from cpcompare.search.propagate.branching.records import Branch
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.network.network import Own
from cpcompare.search.propagate.techniques.enumeration import Enumeration
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.translation.translation import SEARCH_GROUP
from cpcompare.search.tally import Depths, Tally

if TYPE_CHECKING:
    from cpcompare.search.propagate.engine import Engine

COUNTERS = ("calls", "removals", "failures")


def report(engine: "Engine", tally: Tally) -> None:
    """The totals are of all its kernels."""
    kernels = engine.kernels

    def total(name: str) -> int:
        return sum(map(attrgetter(name), kernels))

    def by_depth(name: str) -> Words:
        return np.sum([referent(kernel.search, "by_depth")[name] for kernel in kernels], axis=0)  # type: ignore[no-any-return]

    if isinstance(engine.solutions, Enumeration):
        engine.solutions.report()
    tally.nodes, tally.promising, figures = total("s.nodes"), total("search.promising"), tally.figures
    if engine.settings.branch is Branch.VALUES:
        tally.depths = Depths(by_depth("nodes")[1:-1].tolist(), by_depth("promising")[1:-1].tolist())
    restarts = engine.portfolio.driver.restarts
    figures |= {"failures": total("s.failures"), "restarts": restarts, "propagations": total("s.propagations")}
    if engine.settings.learn:
        figures |= {"learned_clauses": total("analysis.learned"), "learned_atoms": total("analysis.learned_literals")}
    if unexplained := total("s.unexplained"):
        figures["unexplained"] = unexplained
    figures["by_technique"] = {name: vars(own) for name, own in by_technique(engine).items()}
    if tally.task.counters:
        figures["by_group"] = _by_group(kernels)
        reached = 1 + max(np.flatnonzero(by_depth("nodes")), default=0)
        figures["by_depth"] = {name: by_depth(name)[:reached].tolist() for name in ("nodes", "failures", "removals")}


def by_technique(engine: "Engine") -> dict[str, Figures]:
    portfolio, analysis, singleton = engine.portfolio, engine.kernel.analysis, engine.singleton
    driver, other, groups = portfolio.driver, portfolio.alternation.other, engine.translation.network.groups

    def of_group(name: Own) -> Figures:
        if name not in groups:
            return Figures()
        own = engine.kernel.s.by_group[groups[name]]
        bounds = driver.bounds_by_group[groups[name]]
        return Figures(own.calls, own.removals, own.failures, bounds=bounds, seconds=own.nanoseconds / 1e9)

    minimising_s = analysis.minimising_nanoseconds / 1e9
    return {
        "search": driver.main.figures,
        "learn": replace(of_group(Own.LEARN), calls=analysis.learned, seconds=analysis.nanoseconds / 1e9),
        "minimise": Figures(analysis.learned * analysis.minimises, analysis.minimised, seconds=minimising_s),
        "restart": replace(of_group(Own.RESTART), calls=driver.restarts),
        "last_conflict": Figures(driver.main.strategy.brancher.culprits_taken),
        "alternate": other.figures if other else Figures(),
        "threads": driver.sharing.figures if driver.sharing else Figures(),
        **{name: technique.figures for name, technique in portfolio.techniques.items()},
        "balance": driver.balance.figures,
        "objective_steps": driver.steps.figures,
        "lp": of_group(Own.LP),
        "lp_cuts": engine.relaxation.cut_figures if engine.relaxation else Figures(),
        "symmetry": of_group(Own.SYMMETRY),
        **figures_of(engine.translation.problem, engine.probes),
        "singleton": Figures(
            singleton.calls, singleton.removals, singleton.failures, seconds=singleton.nanoseconds / 1e9
        ),
    }


def _by_group(kernels: list[Kernel]) -> dict[str, dict[str, Any]]:
    """All that the techniques have pruned counts as the search's."""
    figures = dict[str, dict[str, Any]]()
    for kernel in kernels:
        for name, own in zip(kernel.network.groups, referent(kernel.s, "by_group").tolist(), strict=False):
            key = name if isinstance(name, str) else SEARCH_GROUP
            total = figures.setdefault(key, dict.fromkeys((*COUNTERS, "seconds"), 0))
            *_, calls, removals, failures, nanoseconds = own
            for counter, number in zip(total, (calls, removals, failures, nanoseconds / 1e9), strict=True):
                total[counter] += number
    return figures

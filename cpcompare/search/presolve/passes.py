"""Runs the passes that restate a problem. All but `dual` keep exactly its solutions."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, fields
from time import perf_counter

from cpcompare.model.goal import Goal
from cpcompare.model.problem import Problem
from cpcompare.model.statements import Constraint
from cpcompare.search.presolve.affine import substitute
from cpcompare.search.presolve.bounds import tighten_bounds
from cpcompare.search.presolve.boxes import split_boxes
from cpcompare.search.presolve.clauses import find_clauses
from cpcompare.search.presolve.cliques import merge_cliques
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.dual import fix_by_dominance
from cpcompare.search.presolve.duplicates import drop_duplicates
from cpcompare.search.presolve.lookups import expand_lookups
from cpcompare.search.presolve.pairs import bound_by_pairs
from cpcompare.search.presolve.probing import Probes
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.techniques.figures import Figures

MOST_TERMS = 100_000  # in the constraints outside any series, and variables, past which they are left as they are

PASSES: dict[str, Callable[[Draft], None]] = {
    "presolve_clauses": find_clauses,
    "presolve_bounds": tighten_bounds,
    "presolve_affine": substitute,
    "presolve_pairs": bound_by_pairs,
    "presolve_lookups": expand_lookups,
    "presolve_dual": fix_by_dominance,
    "presolve_duplicates": drop_duplicates,
    "presolve_cliques": merge_cliques,
    "presolve_boxes": split_boxes,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Presolved(Problem):
    stated: Problem
    figures: dict[str, Figures] = field(default_factory=dict)


def as_stated(problem: Problem) -> Problem:
    return problem.stated if isinstance(problem, Presolved) else problem


def figures_of(problem: Problem, probes: Probes) -> dict[str, Figures]:
    """Of all the passes together, and of each."""
    own = {name: Figures() for name in PASSES} | (problem.figures if isinstance(problem, Presolved) else {})
    own["presolve_probing"] = Figures(probes.calls, probes.removals, probes.failures, seconds=probes.nanoseconds / 1e9)
    whole = Figures()
    for each in own.values():
        whole.add(each.calls, each.removals, each.failures, each.seconds)
    return {"presolve": whole, **own}


def presolve(problem: Problem, settings: Settings) -> Problem:
    if isinstance(problem, Presolved):
        return problem
    figures: dict[str, Figures] = {}
    if not (drafts := [draft for _, draft in stages(problem, settings, figures)]):
        return problem
    own = {each.name: getattr(problem, each.name) for each in fields(Problem)}
    own |= {"statements": drafts[-1].statements, "objective": drafts[-1].objective}
    return Presolved(**own, stated=problem, figures=figures)


def stages(problem: Problem, settings: Settings, figures: dict[str, Figures]) -> Iterator[tuple[str, Draft]]:
    """After each pass, its name and the one draft that they all change."""
    names = [name for name in PASSES if name in settings.presolve]
    if not names or not all(problem.domains):
        return
    size = len(problem.variables) + sum(
        each.condition.size for each in problem.statements if isinstance(each, Constraint)
    )
    if size > MOST_TERMS:
        return
    started = perf_counter()
    draft = Draft(problem, _dispensable(problem, settings))
    for name in names:
        draft.figures = figures[name] = Figures()
        PASSES[name](draft)
        draft.figures.seconds = perf_counter() - started
        yield name, draft
        if draft.figures.failures:
            return
        started = perf_counter()


def _dispensable(problem: Problem, settings: Settings) -> Collection[int]:
    """A count needs every value of a solution, and a hint or an annotation those of its variables."""
    indexes = set(range(problem.solution_length if settings.goal is Goal.COUNT else 0, len(problem.variables)))
    indexes.difference_update(problem.hints if settings.hints else ())
    return indexes.difference(*(phase.variables for phase in problem.search if settings.annotations == "on"))

"""`propagate` under the eye of `search/checking`, with CP-SAT to decide what is too large to enumerate."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from cpcompare.model.evaluator import evaluator
from cpcompare.model.goal import Goal
from cpcompare.model.model import Model
from cpcompare.model.problem import Problem
from cpcompare.model.statements import listed
from cpcompare.search.checking.deciding import TooLarge
from cpcompare.search.checking.reasons import ReasonCheck
from cpcompare.search.checking.recording import RecordingNetwork
from cpcompare.search.checking.replay import Replay
from cpcompare.search.checking.watching import WrongInference, within
from cpcompare.search.presolve.passes import presolve, stages
from cpcompare.search.propagate.engine import Engine
from cpcompare.search.propagate.loading import kinds_in
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS
from cpcompare.search.tally import Enough, Tally, TimeUp, Unsupported
from cpcompare.search.task import Task
from cpcompare.solvers.base import Search, rehearse
from cpcompare.solvers.cp_sat import CpSat

if TYPE_CHECKING:
    from cpcompare.solvers.propagate import Propagate

HURRY = 500  # times earlier


@cache
def load_referee() -> None:
    rehearse(CpSat())


def checked_search(
    solver: "Propagate", problem: Problem, tally: Tally, which: str, hurried: Collection[str] = ()
) -> Search:
    """A copy of a series has no terms to state it by, so each row is translated on its own."""
    problem = presolve(problem, solver.settings(tally.task.goal, kinds_in(problem)))
    problem = replace(problem, statements=problem.constraints)
    return partial(ReasonCheck(*_watched(solver, problem, tally, hurried), referee, which).run, tally)


def replayed_search(
    solver: "Propagate", problem: Problem, tally: Tally, solution: Sequence[int | None], hurried: Collection[str] = ()
) -> Search:
    try:
        solution = _through_presolve(problem, solver.settings(tally.task.goal, kinds_in(problem)), solution)
    except WrongInference as wrong:
        tally.figures["wrong_inference"] = str(wrong)
        raise
    return partial(Replay(*_watched(solver, problem, tally, hurried), referee, solution).run, tally)


def _through_presolve(problem: Problem, settings: Settings, solution: Sequence[int | None]) -> Sequence[int | None]:
    """Dual fixing keeps only a solution's image within its bounds. Any other pass must keep the solution itself."""
    values: Any = {index: value for index, value in enumerate(solution) if value is not None}
    for name, draft in stages(problem, settings, {}):
        for index, least, greatest in draft.clamps:
            if index in values:
                values[index] = max(least, min(values[index], greatest))
        for condition, group in listed(draft.statements, problem.variables):
            if all(index in values for index in condition.scope) and not evaluator(condition)(values):
                raise WrongInference(f"the technique {name} left the constraint {condition!r:.600} {within(group)}.")
    return [values.get(index) for index in range(len(solution))]


def _watched(
    solver: "Propagate", problem: Problem, tally: Tally, hurried: Collection[str]
) -> tuple[Engine, RecordingNetwork, Any]:
    def engine(own: Tally, network: RecordingNetwork | None = None) -> Engine:
        built = solver.engine_for(problem, own, network=network)
        _hurry(built, hurried)
        return built

    def rebuild() -> Engine:
        solver.restart_plug_ins()
        tally.on_time_up = lambda: None  # the search is over, and what it has found must not be lost
        return engine(Tally(problem, replace(tally.task, time_limit=math.inf), lambda _: None))

    present = kinds_in(problem)
    network = RecordingNetwork(solver.settings(tally.task.goal, present).levels.filters, present)
    return engine(tally, network), network, rebuild


def _hurry(engine: Engine, hurried: Collection[str]) -> None:
    """These techniques begin early, where they are on. Cores would wait for the objective's steps, which then go."""
    portfolio = engine.portfolio
    waiting: dict[str, Any] = {
        "cores": portfolio.cores,
        "probing": portfolio.techniques["probing"],
        "lns": engine.lns.periods,
    }

    def hurry_cuts(_: object) -> None:
        if engine.relaxation and engine.relaxation.is_solved:
            engine.relaxation.record.root_due = 0

    if "lp_cuts" in hurried:
        portfolio.driver.on_return = hurry_cuts
    for name in waiting.keys() & hurried:
        if waiting[name].due != ENDLESS:
            waiting[name].due = 0 if name == "cores" else waiting[name].due // HURRY
    if "alternate" in hurried and engine.settings.alternate:
        portfolio.alternation.left //= HURRY
    portfolio.driver.steps.is_on &= "cores" not in hurried


def referee(model: Model, seconds: float) -> Sequence[Any] | None:
    solver, found = CpSat(), list[tuple[int, ...]]()
    try:
        problem = solver.problem_of(model, Goal.FIRST)
        tally = Tally(problem, Task(seconds, Goal.FIRST, shown=1), found.append)
        with suppress(Enough):
            solver.build(problem, tally)()
    except (TimeUp, Unsupported):
        raise TooLarge from None
    if not found and (tally.has_given_up or not tally.seconds_left):
        raise TooLarge
    return found[0] if found else None

"""Tries one solver on one medium model, against the best solution that an independent solver finds."""

import pickle
from collections.abc import Sequence
from dataclasses import replace

from cpcompare.execution.job import Job
from cpcompare.execution.run import Run, Status
from cpcompare.execution.workers import Workers
from cpcompare.fuzzing.trial import Fault
from cpcompare.model.goal import Goal
from cpcompare.model.model import Model
from cpcompare.model.problem import Problem
from cpcompare.search.tally import Tally
from cpcompare.search.task import Task
from cpcompare.solvers.base import Search
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.propagate import Propagate
from cpcompare.solvers.spec import SolverSpec
from cpcompare.verification.checker import Checker
from cpcompare.verification.replay import Replaying, Watching, can_be_replayed, first_cut

HURRIED = [("cores",), ("probing", "alternate", "lns")]  # apart, since cores alone solve most of these models
CHECKING_S = 1.0


def setting_in_turn(settings: Sequence[SolverSpec], seed: int) -> SolverSpec:
    """The first has the most techniques, and four turns in seven, so that it meets each shape of model."""
    return settings[0 if seed % 7 < 4 else seed % len(settings)]


class HurriedCheck(Watching):
    """With early cores, probes and cuts. If it has files, their reasons are checked, and else the techniques'."""

    def build(self, problem: Problem, tally: Tally) -> Search:
        from cpcompare.solvers.checked import checked_search

        solver = self.solver
        assert isinstance(solver, Propagate)
        which = solver.check if solver.check != "off" else "files" if solver.all_files else "techniques"
        return checked_search(solver, problem, tally, which, hurried=["cores", "probing", "lp_cuts"])


class MediumTrial:
    """Running out of time is no fault here. Only a solution that the evaluator accepts can contradict a claim."""

    def __init__(self, model: Model, workers: Workers, time_limit: float) -> None:
        self.model, self._workers, self._checker = model, workers, Checker(model)
        self._job = Job(find_solver("cp-sat"), pickle.dumps(model), Task(time_limit, Goal.OPTIMUM))
        best = workers.run(self._job)
        self.best = best if best.solution is not None and not self._invalid(best) else None
        self.reached: set[str] = set()  # the techniques that had something to do in the latest trial

    def fault(self, spec: SolverSpec) -> Fault | None:
        job = replace(self._job, spec=spec)
        jobs = [job]
        if can_be_replayed(spec):
            solutions = [self.best.solution] if self.best and self.best.solution else []
            jobs += [replace(job, experiment=Replaying(each, hurried)) for each in solutions for hurried in HURRIED]
            jobs += [replace(job, experiment=HurriedCheck(), task=replace(job.task, time_limit=CHECKING_S))]
        self.reached = set()
        for job in jobs:
            run = self._workers.run(job)
            figures = run.figures.get("by_technique", {})
            self.reached |= {name for name, own in figures.items() if own["calls"] or own["removals"]}
            if fault := self._fault_of(spec, run, is_replay=isinstance(job.experiment, Replaying)):
                return fault
        return None

    def _fault_of(self, spec: SolverSpec, run: Run, is_replay: bool) -> Fault | None:
        if run.status is Status.UNSUPPORTED:
            return None
        if run.solution is not None and (invalid := self._invalid(run)):
            return Fault("wrong", f"{spec.label} gave {invalid}")
        if wrong := run.figures.get("wrong_inference"):
            return Fault("wrong", f"{spec.label} {'cut off a solution' if is_replay else 'is wrong'}: {wrong}")
        if run.status is Status.ERROR:
            return Fault("crash", f"{spec.label} failed: {run.message}")
        if not (self.best and self.best.objective is not None and self.model.objective):
            return None
        value = self.best.objective
        for claim in [bound for _, bound in run.bounds] + [run.objective] * (run.is_complete and not is_replay):
            if self.model.objective.is_better(value, than=claim):
                claimed = "that there is no solution" if claim is None else f"that no solution beats {claim}"
                return Fault("wrong", f"{spec.label} claimed {claimed}, but one has the value {value}{self._cut(spec)}")
        return None

    def _cut(self, spec: SolverSpec) -> str:
        assert self.best and self.best.solution
        cut = first_cut(self._workers, spec, self._job.pickled_model, self._job.task, self.best.solution)
        return f". It was cut off by this: {cut}" if cut else ""

    def _invalid(self, run: Run) -> str | None:
        assert run.solution is not None
        return run.invalid or self._checker.fault_of_best(run.solution, run.objective, run.status is Status.TIMEOUT)

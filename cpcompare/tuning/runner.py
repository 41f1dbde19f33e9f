"""Makes, checks and stores the single runs that a tuning asks for, and keeps its clock."""

import threading
import time
from dataclasses import replace
from functools import partial

from cpcompare.execution.pool import AnyWorkers, Pool
from cpcompare.execution.progress import Progress
from cpcompare.execution.result import Result
from cpcompare.execution.run import AUDIT, TIMED, Status
from cpcompare.formats.source import Instance
from cpcompare.model.goal import Goal
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.spec import SolverSpec
from cpcompare.store.writing import Store
from cpcompare.study.plan import PlannedInstance
from cpcompare.study.runner import Runner
from cpcompare.study.schedule import schedule
from cpcompare.study.study import Study
from cpcompare.tuning.space import DEFAULTS, Setting, Space
from cpcompare.verification.checker import Checker


def probes(space: Space) -> dict[tuple[str, str] | None, SolverSpec]:
    """The defaults, and each listed value or end of a range alone. They name every file and program that is needed."""
    found: dict[tuple[str, str] | None, SolverSpec] = {None: find_solver(space.solver(DEFAULTS))}
    for each in space.dimensions:
        for value in (each.values[0], each.values[-1]) if each.is_ordered else each.values:
            found[each.option, value] = find_solver(space.solver_with({each.option: value}))
    return found


class TuningRunner(Runner):
    """`probed` comes from `probes`, and the pool must have been given those solvers."""

    def __init__(
        self,
        study: Study,
        space: Space,
        probed: dict[tuple[str, str] | None, SolverSpec],
        pool: Pool,
        store: Store | None,
        progress: Progress,
    ) -> None:
        super().__init__(study, list(probed.values()), pool, store, progress)
        self.space, self.pool, self.progress, self.time_limit = space, pool, progress, study.time_limit
        self._environments = {key: pool.environments[spec.label] for key, spec in probed.items()}
        self._by_setting = {DEFAULTS: probed[None]}
        self._checkers: dict[int, Checker] = {}
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self.made = 0

    @property
    def spent_s(self) -> float:
        """By the clock on the wall, with the time that the runs from the store once took."""
        return time.monotonic() - self._started + (self._store.reused_s if self._store else 0)

    def read(self, planned: PlannedInstance) -> Instance:
        (instance,) = self._built(planned)
        if self._answers:
            self._answers.apply(planned.source, instance)
        return instance

    def drop_model(self, instance: Instance) -> None:
        instance.release()
        self._checkers.pop(id(instance), None)

    def stored_settings(self) -> list[Setting]:
        settings = map(self.space.setting_of, self._store.solvers if self._store else [])
        return list(filter(None, settings))

    def result(self, setting: Setting, instance: Instance) -> Result:
        """With no run yet. Raises InputError if the solver refuses the setting."""
        if setting not in self._by_setting:
            self._by_setting[setting] = find_solver(self.space.solver(setting))
        spec, goal, usual = self._by_setting[setting], self._study.goal_of(instance), self._environments[None]
        if (spec.label, goal) not in self._checked_goals:
            spec.check(goal)
            self._checked_goals.add((spec.label, goal))
        environments = (self._environments.get(pair, usual) for pair in self.space.options(setting).items())
        return Result(
            instance=instance,
            spec=spec,
            environment=next((each for each in environments if each != usual), usual),
            goal=goal,
            verify=self._study.verify,
            limits=self._limits,
            is_whole_process=spec.runs_programs,
        )

    def recall(self, result: Result, with_attempts: bool = False) -> bool:
        """Whether the store had its runs. An attempt is a run that was stopped early, or that crashed."""
        if not self._store:
            return False
        with self._lock:
            self._store.recall(result, {TIMED, AUDIT}, 1, partial(self._are_unchanged, result.spec))
            if with_attempts and not result.timed:
                self._store.recall_attempt(result)
            self.reused += bool(result.timed)
        return bool(result.timed)

    def make(self, result: Result, cap_s: float, workers: AnyWorkers) -> None:
        """The timed run is stopped at the cap. Only a count needs an audit to have its solutions checked."""
        instance = result.instance
        if id(instance) not in self._checkers:
            self._checkers[id(instance)] = Checker(instance.model)
        for [(_, kind, job)] in schedule([result], self._study):
            if kind == TIMED:
                job = replace(job, task=replace(job.task, time_limit=min(cap_s, job.task.time_limit)))
            elif result.goal is not Goal.COUNT or result.verify != "sets" or result.status is not Status.COMPLETE:
                break
            run = workers.run(replace(job, log=self._new_log(result, kind)))
            self._check_and_record(result, replace(run, kind=kind), self._checkers[id(instance)], workers)
        self.made += 1

    def settle(self, disputed: list[Result], workers: AnyWorkers) -> None:
        """Seeks a solution that shows which is wrong. It works on copies, as other threads may be judging these."""
        copies = [replace(result) for result in disputed]
        self._seek_witnesses(copies, workers)
        for result, copy in zip(disputed, copies, strict=True):
            result.witness = copy.witness

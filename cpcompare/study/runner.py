"""Carries out a study: makes the runs that its store lacks, and keeps what has finished if it is stopped."""

import math
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cpcompare.errors import InputError
from cpcompare.execution.environment import described
from cpcompare.execution.inputs import Hashes
from cpcompare.execution.pool import AnyWorkers, Pool
from cpcompare.execution.progress import Progress
from cpcompare.execution.result import Result
from cpcompare.execution.run import AUDIT, TIMED, Limits, Run, Status
from cpcompare.formats.instance_file import Malformed
from cpcompare.formats.source import Instance, Source, label
from cpcompare.interpreter import lasting_records
from cpcompare.model.digest import model_digest
from cpcompare.model.goal import Goal
from cpcompare.search.task import Task
from cpcompare.solvers.spec import SolverSpec
from cpcompare.store.rows import naming_of
from cpcompare.store.writing import Store
from cpcompare.study.answers import Answers
from cpcompare.study.logs import log_path
from cpcompare.study.plan import PlannedInstance
from cpcompare.study.schedule import is_finished, schedule
from cpcompare.study.skipping import TimedOutSizes
from cpcompare.study.study import MOST_JOBS, Study
from cpcompare.verification.checker import Checker
from cpcompare.verification.replay import can_be_replayed
from cpcompare.verification.runs import checked
from cpcompare.verification.verdict import JudgedInstance, Verdict
from cpcompare.verification.witness import find_witnesses

# An instance file's known answer comes from this command's table, whatever an earlier one gave.
UNKNOWN_ANSWER: dict[str, Any] = {"known_count": None, "known_optimum": None, "is_known_satisfiable": False}


class Runner:
    def __init__(
        self, study: Study, specs: list[SolverSpec], pool: Pool, store: Store | None, progress: Progress
    ) -> None:
        self._limits = Limits(study.time_limit, study.memory_limit or pool.default_memory_mb)
        self._study, self._specs, self._pool, self._store, self._progress = study, specs, pool, store, progress
        self.environment = described(pool.environments)
        self._timed_out = TimedOutSizes(study.skip_larger)
        self._has_programs = any(spec.runs_programs for spec in specs)
        self._kinds = {spec.label: {TIMED, AUDIT, *(each.name for each in study.experiments(spec))} for spec in specs}
        self._begun: list[list[Result]] = []
        self._unreadable: dict[Source, InputError] = {}
        self._checked_inputs: dict[tuple[str, str], bool] = {}
        self._checked_goals: set[tuple[str, Goal]] = set()
        self._answers: Answers | None = None
        self.reused = 0

    @lasting_records()
    def judged(self) -> list[JudgedInstance]:
        """An instance that was interrupted is judged on the runs that it has."""
        return [self._study.judge(results) for results in self._begun if any(result.timed for result in results)]

    def begin(self, planned: list[PlannedInstance], command: str | None) -> None:
        asked = ((each.source, params) for each in planned for params in each.formulations)
        self._answers = Answers(self._study.answers, asked) if self._study.answers else None
        if self._store:
            limit = None if self._limits.megabytes == math.inf else self._limits.megabytes
            solvers = {spec.label: naming_of(spec) for spec in self._specs}
            protocol = self._study.protocol | {"memory_limit": limit, "solvers": solvers}
            self._store.begin(command, self.environment, protocol)
            if self._study.rerun:
                labels = {label(each.source.name, params) for each in planned for params in each.formulations}
                self._store.set_aside(partial(self._is_asked_for, labels))

    def run(self, planned: list[PlannedInstance], command: str | None) -> None:
        self.begin(planned, command)
        with ThreadPoolExecutor(MOST_JOBS) as threads:
            try:
                self._run_all(planned, threads)
            finally:
                self._pool.cancel()
        if self._store:
            self._store.mark_reused()
        if self._unreadable:
            *earlier, last = self._unreadable.values()
            for error in earlier:
                self._progress.say(str(error))
            raise last

    def _run_all(self, planned: list[PlannedInstance], threads: ThreadPoolExecutor) -> None:
        running: set[Future[None]] = set()
        for each in planned:
            # Building waits for free workers too: with one job, nothing else may run beside a timing.
            while running and len(running) >= self._pool.width:
                running = _still_running(running)
            try:
                results = self._recalled_without_building(each) or self._recalled(each.source, self._built(each))
            except InputError as error:
                if isinstance(error.__cause__, Malformed):  # one such file must not block the rest of its folder
                    self._unreadable.setdefault(each.source, error)
                    self._progress.advance()
                    continue
                wait(running)
                raise
            self._begun.append(results)
            for result in results:
                self.reused += len(result.own_runs) + len(result.experiments)
            if self._are_finished(results):
                self._close(results)
            else:
                running.add(threads.submit(self._finish, results))
        while running:
            running = _still_running(running)

    def _recalled_without_building(self, planned: PlannedInstance) -> list[Result]:
        """The results on an instance file whose content is known, if all their runs are stored."""
        source = planned.source
        if not (self._store and source.is_instance_file):
            return []
        stored = [self._store.instances.get((label(source.name, each), source.hash)) for each in planned.formulations]
        results = self._recalled(source, [replace(instance, **UNKNOWN_ANSWER) for instance in stored if instance])
        return results if all(stored) and self._are_finished(results) else []

    def _built(self, planned: PlannedInstance) -> list[Instance]:
        self._progress.show(f"building {label(planned.source.name, planned.formulations[0])}")
        instances = [planned.source.instance(params, self._limits.seconds) for params in planned.formulations]
        for instance in instances:
            if not instance.unread:
                instance.model_hash = model_digest(instance.model)
        return instances

    def _recalled(self, source: Source, instances: list[Instance]) -> list[Result]:
        """For each formulation in turn, a result for each solver, with its stored runs."""
        study = self._study
        for instance in instances:
            if self._answers:
                self._answers.apply(source, instance)
        if study.compare and len({(study.goal_of(each), None if study.goal else each.sense) for each in instances}) > 1:
            raise InputError(f"the formulations of {source.name} must all minimise, all maximise or all do neither")
        readers = self._readers(source, instances)
        results = [
            Result(
                instance=instance,
                spec=spec,
                environment=self._pool.environments[spec.label],
                goal=study.goal_of(instance),
                verify=study.verify,
                limits=self._limits,
                formulation={study.compare: instance.params[study.compare]} if study.compare else {},
                pays_for_reading=bool(readers) and spec.label not in readers and _needs_our_reading(spec, instance),
                is_whole_process=self._has_programs,
                is_judged_alone=study.separate_answers,
            )
            for instance in instances
            for spec in self._specs
            if study.is_given(spec, instance)
        ]
        for result in results:
            if (result.solver, result.goal) not in self._checked_goals:
                result.spec.check(result.goal)
                self._checked_goals.add((result.solver, result.goal))
            if self._store:
                kinds, repeats = self._kinds[result.solver], study.repeats_of(result)
                self._store.recall(result, kinds, repeats, partial(self._are_unchanged, result.spec))
        return results

    def _readers(self, source: Source, instances: list[Instance]) -> set[str]:
        """The solvers that are given the source's own file, or the one that its script wrote."""
        original = source.original or next((each.original for each in instances), None)
        if not (original and any(spec.solver.reads for spec in self._specs)):
            return set()
        format = original().format
        return {spec.label for spec in self._specs if format in spec.solver.reads}

    def _is_asked_for(self, labels: set[str], result: Result) -> bool:
        is_here = result.environment == self._pool.environments.get(result.solver)
        return is_here and result.goal is self._study.goal_of(result.instance) and result.instance.label in labels

    def _are_unchanged(self, spec: SolverSpec, inputs: Hashes) -> bool:
        if (key := (spec.home, repr(inputs))) not in self._checked_inputs:
            self._checked_inputs[key] = self._pool.are_unchanged(inputs, spec.home)
        return self._checked_inputs[key]

    def _are_finished(self, results: list[Result]) -> bool:
        return all(is_finished(result, self._study) and not _lacks_a_witness(result) for result in results)

    def _finish(self, results: list[Result]) -> None:
        for result in results:
            if not result.timed and result.instance.unread:
                self._record(result, _unread(result.instance.unread, self._limits))
            if not result.timed and (reason := self._timed_out.reason_to_skip(result)):
                self._record(result, Run(status=Status.SKIPPED, limits=self._limits, message=reason))
        if not self._are_finished(read := [result for result in results if not result.instance.unread]):
            with self._pool.take() as workers:
                self._make_runs(read, workers)
                if results[0].goal is not Goal.OPTIMUM or _a_witness_adds_to_the_optima(read):
                    self._seek_witnesses(read, workers)
        self._close(results)

    def _make_runs(self, results: list[Result], workers: AnyWorkers) -> None:
        instances = {result.model_hash: result.instance for result in results}
        checkers = {model_hash: Checker(instance.model) for model_hash, instance in instances.items()}
        self._progress.show("loading the solvers")
        workers.prepare([result.spec for result in results if not is_finished(result, self._study)])
        for steps in schedule(results, self._study):
            result, kind, _ = steps[0]
            who = result.solver if len(steps) == 1 else f"{len(steps)} solvers"
            self._progress.show(f"{result.instance.label}: {who}{f' ({kind})' * (kind != TIMED)}")
            jobs = [replace(step.job, log=self._new_log(step.result, kind)) for step in steps]
            with closing(workers.side_by_side(jobs)) as runs:
                for place, run in runs:
                    result = steps[place].result
                    self._check_and_record(result, replace(run, kind=kind), checkers[result.model_hash], workers)

    def _check_and_record(self, result: Result, run: Run, checker: Checker, workers: AnyWorkers) -> None:
        if result.spec.was_edited:
            raise InputError(f"{result.solver} was edited during the study: repeat the command to go on")
        run = checked(run, result.instance, checker, workers)
        self._record(result, replace(run, solutions=None, inputs=self._without_the_store(run.inputs)))

    def _new_log(self, result: Result, kind: str) -> Path | None:
        if not self._study.logs:
            return None
        path = log_path(self._study.logs, result, kind).absolute()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")
        except OSError as error:
            raise InputError(f"cannot write the log {path}: {error.strerror}") from None
        return path

    def _without_the_store(self, inputs: Hashes) -> Hashes:
        """Another command that reads the store during a run would make it seem one of the run's inputs."""
        store = self._study.db and self._study.db.resolve()
        return {
            key: value for key, value in inputs.items() if not store or Path(key.partition(":")[2]).resolve() != store
        }

    def _seek_witnesses(self, results: list[Result], workers: AnyWorkers) -> None:
        """Within each formulation: where only the formulations differ, no solver is at fault."""
        formulations: defaultdict[str, dict[str, Result]] = defaultdict(dict)
        for result in results:
            formulations[result.instance.label][result.solver] = result
        for rivals in formulations.values():
            if self._study.judge(list(rivals.values())).verdict is not Verdict.MISMATCH:
                continue
            if any(run.flattening_fault for each in rivals.values() for run in each.own_runs):  # no solver's fault
                continue
            self._progress.show("looking for a solution that shows who is wrong")
            answered = [each for each in rivals.values() if any(run.found or run.is_complete for run in each.own_runs)]
            instance, task = next(iter(rivals.values())).instance, Task(self._limits.seconds, results[0].goal)
            for witness in find_witnesses(workers, instance, [each.spec for each in answered], task):
                rivals[witness.solver].witness = str(witness)
                if self._store:
                    self._store.add_witness(rivals[witness.solver])

    def _record(self, result: Result, run: Run) -> None:
        run.repeat = len(result.runs.get(run.kind, ()))
        result.add(run)
        if self._store:
            self._store.add(result, run)

    def _close(self, results: list[Result]) -> None:
        for result in results:
            self._timed_out.note(result)
            result.instance.release()
        self._progress.advance()


def _lacks_a_witness(result: Result) -> bool:
    """A stored count may be contradicted by an answer that is only now known."""
    known = result.instance.known_count
    return known is not None and bool(result.timed) and result.count not in (None, known) and not result.witness


def _a_witness_adds_to_the_optima(results: list[Result]) -> bool:
    """A rival's better solution is witness enough, unless there is none or a replay can say where it was lost."""
    known = results[0].instance.known_optimum
    only_the_known_refutes = known is not None and all(result.objective != known for result in results)
    return only_the_known_refutes or any(can_be_replayed(result.spec) for result in results)


def _needs_our_reading(spec: SolverSpec, instance: Instance) -> bool:
    """A program pays for reading its export instead, which is no match for the work of a compiler."""
    return not spec.solver.is_outside or instance.compiler is not None


def _unread(reason: str, limits: Limits) -> Run:
    """The run of any solver on an instance that could not be compiled in time."""
    seconds = limits.seconds
    return Run(status=Status.TIMEOUT, limits=limits, message=reason, reading_s=seconds, build_s=seconds, solve_s=0)


def _still_running(futures: set[Future[None]]) -> set[Future[None]]:
    """Returns within a second, because a cluster may have grown."""
    done, running = wait(futures, 1, FIRST_COMPLETED)
    for future in done:
        future.result()
    return running

"""Runs solvers in worker processes, so that one which crashes or hangs costs a single run."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

from cpcompare.execution.cores import Cores
from cpcompare.execution.inputs import Hasher, Input, InputKind, Stamp, folders_of
from cpcompare.execution.job import Job, Rehearsal
from cpcompare.execution.memory import default_limit_mb
from cpcompare.execution.messages import Batch, Built, Ended, Loaded, Notice, Shown, Spent, Started, Used
from cpcompare.execution.monitor import SAMPLE_S, Monitor
from cpcompare.execution.process import Died, WorkerProcess
from cpcompare.execution.reads import FolderWatch
from cpcompare.execution.run import Limits, Run, Status
from cpcompare.processes.usage import cpu_seconds, waiting_seconds
from cpcompare.search.advances import Advance, Advances, Bound, Improvement
from cpcompare.search.block import Block
from cpcompare.solvers.spec import SolverSpec
from cpcompare.user_code.provenance import note_input

LOAD_LIMIT_S = 300.0
LONGEST_WAIT_S = 0.1  # for one reply, as the clock of the limits counts it
STARTUP_SAMPLES = 3
SUSPENDED_S = 2.0  # a longer gap between two polls means that this process was stopped
LOADED_ONCE = (InputKind.PACKAGE, InputKind.LIBRARY)  # later runs in the process use them without a sign


class Cancelled(Exception):
    """Another thread has ended the study."""


class Workers(AbstractContextManager["Workers"]):
    """One warm worker for each solver, replaced when it dies. A built-in solver's settings share theirs."""

    def __init__(
        self, say: Callable[[str], None], jobs: int = 1, cores: Cores | None = None, is_alone: bool = True
    ) -> None:
        """Those that share `cores` wait for each other. `is_alone` says that the command has no other jobs here."""
        self._cores, self._is_alone = cores, is_alone
        self._startups: defaultdict[str, list[float]] = defaultdict(list)
        self._say, self._jobs = cache(say), jobs  # each notice is given once
        self._processes: dict[str, WorkerProcess] = {}
        self._loaded: dict[str, dict[str, Loaded]] = {}
        self._lasting_inputs: defaultdict[str, dict[Input, Stamp]] = defaultdict(dict)
        self._watches: dict[tuple[Path, ...], FolderWatch] = {}
        self._started_early: list[SolverSpec] = []
        self.hasher = Hasher()
        self._is_cancelled = False

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        while self._watches:
            self._watches.popitem()[1].close()

    def cancel(self) -> None:
        """From another thread. Whatever waits for a worker then raises Cancelled."""
        self._is_cancelled = True

    def start_early(self, specs: Iterable[SolverSpec], most: int) -> None:
        """Begin to load the first few, while the caller builds a model. The next `prepare` waits for them."""
        firsts: dict[str, SolverSpec] = {}
        for spec in specs:
            if spec.is_self_contained and len(firsts) < most:
                firsts.setdefault(spec.name, spec)
        self._started_early = [spec for spec in firsts.values() if self._start_loading(spec)]

    def prepare(self, specs: Iterable[SolverSpec]) -> None:
        """Load different solvers side by side, and wait for all: no run may be timed beside an import.

        The variants of a built-in solver would all compile the same code, so one goes first and fills the cache.
        """
        early, self._started_early = self._started_early, []
        waiting = [*early, *specs]
        cold = {spec.name for spec in waiting if spec.is_built_in}
        while waiting:
            one_of_each = {each.name if each.name in cold else _key(each): each for each in reversed(waiting)}.values()
            cold = set()
            for spec in [each for each in one_of_each if each in early or self._start_loading(each)]:
                self._finish_loading(spec)
            waiting = [each for each in waiting if each not in one_of_each]

    def release(self, spec: SolverSpec) -> None:
        """End the solver's process, unless its other settings share that. It is loaded again if it is asked for."""
        if not spec.is_self_contained and (process := self._processes.pop(_key(spec), None)):
            process.kill()
            del self._loaded[_key(spec)]

    def has_loaded(self, spec: SolverSpec) -> bool:
        return spec.label in self._loaded.get(_key(spec), ()) and self._processes[_key(spec)].is_alive

    def run(self, job: Job) -> Run:
        """A run that was suspended is made again."""
        while True:
            replies, solutions = self.stream(job), job.collector()
            while not isinstance(reply := next(replies), Run):
                if isinstance(reply, list | Block):
                    solutions.extend(reply)
            if not reply.was_suspended:
                reply.solutions = solutions
                return reply

    def side_by_side(self, jobs: Sequence[Job]) -> Generator[tuple[int, Run]]:
        """Each job's place and run, as they end. None may be timed, unless it is the only one."""
        if len(jobs) == 1 or not self._is_alone:  # the other cores are for other instances
            yield from enumerate(map(self.run, jobs))
            return
        with ExitStack() as stack:
            queues = {key: ThreadPoolExecutor(1) for key in {_key(job.spec) for job in jobs}}
            for queue in queues.values():
                stack.callback(queue.shutdown, cancel_futures=True)
            places = {queues[_key(job.spec)].submit(self.run, job): place for place, job in enumerate(jobs)}
            for made in as_completed(places):
                yield places[made], made.result()

    def stream(self, job: Job) -> Generator[Batch | Advance | Run]:
        """The solutions that the task asks to be shown, or its advances, as they are made, and last the run."""
        self.prepare([job.spec])
        key, limits = _key(job.spec), Limits(job.task.time_limit, job.memory_limit_mb or default_limit_mb())
        stamps, advances = dict(self._lasting_inputs[key]), Advances()
        (process := self._processes[key]).was_suspended = False
        watch, started_ns = self._fresh_watch(job.spec), time.time_ns()
        try:
            if failure := self._loaded[key][job.spec.label].failure:
                raise Died(failure)
            with (self._cores or Cores()).allocated(job.spec.threads, self._check_cancelled) as cores:
                startup_s = self._startup_s(job) if job.pays_for_startup else 0
                task = replace(job.task, memory_limit_mb=limits.megabytes, startup_s=startup_s, is_logged=bool(job.log))
                job = replace(job, task=task, cores=cores)
                run = yield from self._replies(process, job, stamps, advances)
        except Died as cause:
            run = _unreported(Status.ERROR, str(cause), advances)
        if process.was_suspended and (advances.improvements or advances.bounds):  # it may have waited for its reader
            run.was_suspended = True
        self._lasting_inputs[key] |= {used: stamp for used, stamp in stamps.items() if used.kind in LOADED_ONCE}
        run.threads, run.cores = job.spec.threads, list(job.cores.pinned)
        read = self.hasher.as_read(stamps, job.spec, watch.since_last_asked(), started_ns) if watch else {}
        run.limits, run.jobs, run.inputs = limits, self._jobs, read | self.hasher.as_used(stamps, job.spec)
        yield run

    def _fresh_watch(self, spec: SolverSpec) -> FolderWatch | None:
        """What a built-in solver's programs read goes with their versions."""
        if spec.is_built_in:
            return None
        if (folders := folders_of(spec)) not in self._watches:
            self._watches[folders] = FolderWatch(folders)
        self._watches[folders].since_last_asked()
        return self._watches[folders]

    def _start_loading(self, spec: SolverSpec) -> bool:
        key = _key(spec)
        if key in self._processes and not self._processes[key].is_alive:
            self._processes.pop(key).kill()
            self._loaded[key] = {label: state for label, state in self._loaded[key].items() if state.failure}
        if spec.label in self._loaded.setdefault(key, {}):
            return False
        if key not in self._processes:
            self._processes[key] = WorkerProcess()
        self._processes[key].send(spec)
        return True

    def _finish_loading(self, spec: SolverSpec) -> None:
        key = _key(spec)
        self._loaded[key][spec.label] = self._await_loaded(self._processes[key], self._lasting_inputs[key])

    def _await_loaded(self, process: WorkerProcess, stamps: dict[Input, Stamp]) -> Loaded:
        deadline = process.waited_s + LOAD_LIMIT_S
        try:
            while process.waited_s < deadline:
                if isinstance(reply := self._receive(process, stamps), Loaded):
                    return reply
        except Died as cause:
            return Loaded(str(cause))
        process.kill()
        return Loaded(f"the solver did not load within {LOAD_LIMIT_S:.0f} s")

    def _startup_s(self, job: Job) -> float:
        """What a new process takes until it can solve. Each of a solver's first few runs adds a sample.

        They stand for all its runs, so they leave out the time that other work took from that process.
        """

        def ask(process: WorkerProcess, request: object) -> float:
            process.send(request)
            if (reply := self._await_loaded(process, self._lasting_inputs[_key(job.spec)])).failure:
                raise Died(reply.failure)
            return reply.seconds

        if len(samples := self._startups[job.spec.label]) < STARTUP_SAMPLES:
            ask(self._processes[_key(job.spec)], Rehearsal(job))  # so that all its code is compiled and on the disk
            fresh = WorkerProcess()
            try:
                ask(fresh, job.spec)
                wall_s, pids = fresh.waited_s, fresh.pids
                own_s = max(wall_s - waiting_seconds(pids), min(wall_s, cpu_seconds(pids)))  # two may wait at once
                samples.append(own_s + ask(fresh, Rehearsal(job)))
            finally:
                fresh.kill()
        return median(samples)

    def _replies(
        self, process: WorkerProcess, job: Job, stamps: dict[Input, Stamp], advances: Advances
    ) -> Generator[Batch | Advance, None, Run]:
        task, spent_s = job.task, job.task.spent_s + job.task.startup_s
        started, monitor, found, is_spent = process.waited_s + LOAD_LIMIT_S, None, 0, False
        known: dict[str, Any] = {"build_s": spent_s, "reading_s": task.spent_s, "startup_s": task.startup_s}
        process.send(job)
        while (elapsed := process.waited_s - started) < task.time_limit + job.spec.grace_s:
            match reply := self._receive(process, stamps):
                case Started():
                    started, monitor = process.waited_s, Monitor(reply, job, self._is_alone)
                case Built():
                    known |= reply.fields
                case Shown():
                    found += len(reply.batch)
                    yield reply.batch
                case Improvement() | Bound():
                    advances.take(reply)
                    yield reply
                case Ended() if monitor:
                    started = math.inf
                    monitor.stop()
                case Spent():
                    is_spent = True
                case Run():
                    if is_spent:
                        process.kill()
                    return monitor.completed(reply) if monitor else reply
            if monitor and monitor.sees_too_much_memory():
                break
        if monitor:
            monitor.stop()
            known |= {"cpu_s": spent_s + monitor.cpu_s, "solve_s": max(0, spent_s + elapsed - known["build_s"])}
        process.kill()
        run = _unreported(Status.TIMEOUT, "it had to be killed", advances, found, **{"solve_s": elapsed} | known)
        return monitor.completed(run) if monitor else run

    def _check_cancelled(self) -> None:
        if self._is_cancelled:
            raise Cancelled

    def _receive(self, process: WorkerProcess, stamps: dict[Input, Stamp]) -> object | None:
        self._check_cancelled()
        before = time.monotonic()
        reply = process.receive(SAMPLE_S)
        process.waited_s += min(waited := time.monotonic() - before, LONGEST_WAIT_S)
        process.was_suspended |= waited > SUSPENDED_S
        if isinstance(reply, Notice):
            self._say(reply.text)
        elif isinstance(reply, Used):
            stamps[reply.input] = reply.stamp
            if reply.input.path and reply.stamp:
                note_input(reply.input.path)
        return reply


def _unreported(status: Status, message: str, advances: Advances, found: int = 0, **measured: Any) -> Run:
    """What is known of a run whose process ended before it could report."""
    figures = advances.figures()
    return Run(status=status, message=message, found=found or len(figures["improvements"]), **figures, **measured)


def _key(spec: SolverSpec) -> str:
    """Which process it gets. A user's own solver shares none, since its `load` may leave anything behind."""
    return spec.name if spec.is_self_contained else spec.unseeded_label if spec.is_built_in else spec.label

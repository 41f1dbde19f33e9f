"""Runs solvers in worker processes, so that one which crashes or hangs costs a single run."""

import math
import time
from collections.abc import Callable, Generator, Iterable
from typing import Self

from cpcompare.harness.experiments import Experiment
from cpcompare.harness.memory import MEGABYTE, default_limit_mb
from cpcompare.harness.messages import Load, Loaded, Notice, Solutions, Solve, Started
from cpcompare.harness.process import Died, WorkerProcess
from cpcompare.harness.results import Run, Status
from cpcompare.model.expressions import Value
from cpcompare.search.tally import Task
from cpcompare.solvers.registry import Contestant

GRACE_S = 0.5  # for a solver to stop by itself, and so keep its partial figures
LOAD_LIMIT_S = 300.0
POLL_S = 0.05

Batch = list[tuple[Value, ...]]


class Cancelled(Exception):
    """Another thread has ended the study."""


class Workers:
    """One warm worker for each solver, shared by its settings and replaced when it dies."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._processes: dict[str, WorkerProcess] = {}
        self._loaded: dict[str, dict[str, Loaded]] = {}
        self._is_cancelled = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()

    def cancel(self) -> None:
        """The one method that another thread may call. Whatever waits for a worker then raises Cancelled."""
        self._is_cancelled = True

    def prepare(self, contestants: Iterable[Contestant]) -> None:
        """Load different solvers side by side, and wait for all: no run may be timed beside an import."""
        waiting = list(contestants)
        while waiting:
            one_of_each = {contestant.name: contestant for contestant in reversed(waiting)}.values()
            for contestant in [each for each in one_of_each if self._start_loading(each)]:
                self._finish_loading(contestant)
            waiting = [each for each in waiting if each not in one_of_each]

    def run(
        self,
        contestant: Contestant,
        pickled_model: bytes,
        task: Task,
        show: Callable[[Batch], object],
        *,
        memory_limit_mb: float | None = None,
        measurable_s: float = 0,
        experiment: Experiment | None = None,
    ) -> Run:
        batches = self.stream(
            contestant,
            pickled_model,
            task,
            memory_limit_mb=memory_limit_mb,
            measurable_s=measurable_s,
            experiment=experiment,
        )
        while not isinstance(reply := next(batches), Run):
            show(reply)
        return reply

    def stream(
        self,
        contestant: Contestant,
        pickled_model: bytes,
        task: Task,
        *,
        memory_limit_mb: float | None = None,
        measurable_s: float = 0,
        experiment: Experiment | None = None,
    ) -> Generator[Batch | Run]:
        """The solutions that the task asks to be shown, as they are found, and last the run."""
        self.prepare([contestant])
        if failure := self._loaded[contestant.name][contestant.label].failure:
            yield Run(status=Status.ERROR, message=failure)
            return
        process = self._processes[contestant.name]
        process.send(Solve(contestant.label, pickled_model, task, measurable_s, experiment))
        try:
            yield from self._replies(process, task, memory_limit_mb or default_limit_mb())
        except Died as cause:
            yield Run(status=Status.ERROR, message=str(cause))

    def _start_loading(self, contestant: Contestant) -> bool:
        name = contestant.name
        if name in self._processes and not self._processes[name].is_alive:
            self._processes.pop(name).kill()
            self._loaded[name] = {label: state for label, state in self._loaded[name].items() if state.failure}
        if contestant.label in self._loaded.setdefault(name, {}):
            return False
        if name not in self._processes:
            self._processes[name] = WorkerProcess()
        self._processes[name].send(Load(contestant.label))
        return True

    def _finish_loading(self, contestant: Contestant) -> None:
        process = self._processes[contestant.name]
        deadline, reply = time.monotonic() + LOAD_LIMIT_S, None
        try:
            while not isinstance(reply, Loaded) and time.monotonic() < deadline:
                if isinstance(reply := self._receive(process), Notice):
                    self._say(reply.text)
        except Died as cause:
            reply = Loaded(str(cause))
        if not isinstance(reply, Loaded):
            process.kill()
            reply = Loaded(f"the solver did not load within {LOAD_LIMIT_S:.0f} s")
        self._loaded[contestant.name][contestant.label] = reply

    def _replies(self, process: WorkerProcess, task: Task, memory_limit_mb: float) -> Generator[Batch | Run]:
        started, resident, peak_mb, found = math.inf, math.inf, 0.0, 0
        while (elapsed := time.monotonic() - started) < task.time_limit + GRACE_S and peak_mb <= memory_limit_mb:
            match reply := self._receive(process):
                case Notice():
                    self._say(reply.text)
                case Started():
                    started, resident = time.monotonic(), reply.resident_bytes
                case Solutions():
                    found += len(reply.batch)
                    paused = time.monotonic()
                    yield reply.batch
                    started += time.monotonic() - paused  # the time that our reader takes is not the solver's
                case Run():
                    reply.peak_mb = max(reply.peak_mb or 0, peak_mb)
                    if reply.peak_mb > memory_limit_mb and reply.is_complete:  # between two samples
                        reply.status, reply.fingerprint, reply.message = Status.MEMORY, None, _over(memory_limit_mb)
                    yield reply
                    return
                case None:
                    peak_mb = max(peak_mb, (process.resident_bytes() - resident) / MEGABYTE)
        process.kill()
        status, message = Status.TIMEOUT, "it had to be killed"
        if peak_mb > memory_limit_mb:
            status, message = Status.MEMORY, _over(memory_limit_mb)
        yield Run(status=status, found=found, solve_s=elapsed, peak_mb=peak_mb, message=message)

    def _receive(self, process: WorkerProcess) -> object | None:
        if self._is_cancelled:
            raise Cancelled
        return process.receive(POLL_S)


def _over(memory_limit_mb: float) -> str:
    return f"it passed the limit of {memory_limit_mb:,.0f} MB"

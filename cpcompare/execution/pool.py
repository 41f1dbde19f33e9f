"""Where a study's runs happen. All the runs on an instance keep to one set of workers, which times one at a time."""

import queue
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Protocol

from cpcompare.execution.cores import Cores, physical_cores
from cpcompare.execution.environment import Environment, environments, host_name
from cpcompare.execution.inputs import Hashes
from cpcompare.execution.job import Job
from cpcompare.execution.memory import default_limit_mb
from cpcompare.execution.run import Run
from cpcompare.execution.workers import Workers
from cpcompare.solvers.spec import SolverSpec


class AnyWorkers(Protocol):
    """`Workers` on this machine, or on another."""

    def prepare(self, specs: Iterable[SolverSpec]) -> None: ...

    def run(self, job: Job) -> Run: ...

    def side_by_side(self, jobs: Sequence[Job]) -> Generator[tuple[int, Run]]: ...

    def release(self, spec: SolverSpec) -> None: ...


class Pool(Protocol):
    environments: dict[str, Environment]  # by the solver's label
    default_memory_mb: float

    @property
    def width(self) -> int:
        """How many instances it can run at once."""

    def take(self) -> AbstractContextManager[AnyWorkers]: ...

    def are_unchanged(self, inputs: Hashes, home: str) -> bool:
        """Whether a run made now would find these inputs as they were."""

    def cancel(self) -> None:
        """From another thread, make every job that is under way or yet to come raise Cancelled."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, specs: list[SolverSpec], jobs: int, say: Callable[[str], None]) -> None:
        self.environments, self.default_memory_mb = environments(specs, host_name(), jobs), default_limit_mb(jobs)
        say_once = cache(say)
        cores = Cores(jobs)
        if jobs > len(cores.all):
            say(f"only {len(cores.all)} of the {jobs} jobs can run at once, since each run has a core to itself")
        self._all = [Workers(say_once, jobs, cores, is_alone=jobs == 1) for _ in range(jobs)]
        self._free: queue.LifoQueue[Workers] = queue.LifoQueue()  # the last one used is warm
        for workers in self._all:
            self._free.put(workers)

    @property
    def width(self) -> int:
        return len(self._all)

    def start_early(self, specs: list[SolverSpec]) -> None:
        """On the cores that building a model leaves idle, unless a solver may be charged for the time of that."""
        if self.width == 1 and not any(spec.solver.reads for spec in specs):
            self._all[0].start_early(specs, most=len(physical_cores()) - 1)

    @contextmanager
    def take(self) -> Iterator[Workers]:
        workers = self._free.get()
        try:
            yield workers
        finally:
            self._free.put(workers)

    def are_unchanged(self, inputs: Hashes, home: str) -> bool:
        return self._all[-1].hasher.are_unchanged(inputs, home)

    def cancel(self) -> None:
        for workers in self._all:
            workers.cancel()

    def close(self) -> None:
        for workers in self._all:
            workers.close()

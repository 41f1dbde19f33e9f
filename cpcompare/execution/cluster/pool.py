"""A pool on a Dask cluster: workers on each Dask worker that is on the study's kind of machine."""

import pickle
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpcompare.errors import InputError, SolverError
from cpcompare.execution.cluster import hosting
from cpcompare.execution.inputs import Hasher, Hashes
from cpcompare.execution.job import Job
from cpcompare.execution.run import Run
from cpcompare.execution.workers import Cancelled
from cpcompare.solvers.spec import SolverSpec
from cpcompare.user_code.loading import explain

CONNECT_S = 10
POLL_S = 0.25
MOST_LOSSES = 3


class ClusterPool:
    def __init__(
        self, address: str, specs: list[SolverSpec], usual_machine: str | None, say: Callable[[str], None]
    ) -> None:
        self._say, self._address = say, address
        self._specs = [spec.relocated(Path.resolve) for spec in specs]
        contents = {
            file: file.read_bytes() for spec in self._specs for file in spec.files + spec.data if file.is_file()
        }
        self.files = hosting.SolverFiles(uuid.uuid4().hex, contents)
        self._lock = threading.RLock()
        self._hosts: dict[str, hosting.Host] = {}  # of the workers that are there now
        self._taken: set[str] = set()
        self._refreshed = 0.0
        self.is_cancelled = False
        self.client = _connect(address)
        try:
            self._choose_machine(usual_machine)
        except BaseException:
            self.client.close()
            raise

    @property
    def width(self) -> int:
        return len(self.usable())

    @contextmanager
    def take(self) -> Iterator["RemoteWorkers"]:
        workers = RemoteWorkers(self)
        try:
            yield workers
        finally:
            self._taken.discard(workers.worker)

    def are_unchanged(self, inputs: Hashes, home: str) -> bool:
        with self.explaining():
            replies = self.client.run(
                Hasher().are_unchanged, inputs, home, workers=list(self.usable()), on_error="ignore"
            )
        return bool(replies) and all(replies.values())

    def cancel(self) -> None:
        self.is_cancelled = True

    def close(self) -> None:
        with suppress(Exception):  # a worker that cannot be reached clears up by itself
            self.client.run(hosting.release, self.files.study, on_error="ignore")
        self.client.close()

    def usable(self) -> dict[str, hosting.Host]:
        with self._lock:
            for worker in self._refresh():
                if (other := self._hosts[worker]).environments != self.environments:
                    self._say(f"not using {worker}: its machine or software differs ({other.machine})")
            return {worker: host for worker, host in self._hosts.items() if host.environments == self.environments}

    def free_worker(self) -> str:
        """Waits for one, as a batch queue may take hours to start it."""
        has_said = False
        while not self.is_cancelled:
            with self._lock:
                usable = self.usable()
                if worker := next((each for each in usable if each not in self._taken), None):
                    self._taken.add(worker)
                    return worker
            if not (usable or has_said):
                self._say("waiting for a worker of the same kind to join the cluster")
                has_said = True
            time.sleep(POLL_S)
        raise Cancelled

    def replace(self, lost: str) -> str:
        self._say(f"lost the worker {lost}: its run will be made again")
        self._taken.discard(lost)
        return self.free_worker()

    def _choose_machine(self, usual_machine: str | None) -> None:
        """The kind of machine that the store last used if there is one here, else the commonest."""
        if not self._refresh():
            self._say("waiting for a worker to join the cluster")
            while not self._refresh():
                time.sleep(POLL_S)
        hosts = list(self._hosts.values())
        kinds = Counter(repr(host.environments) for host in hosts)
        chosen = max(hosts, key=lambda host: (host.machine == usual_machine, kinds[repr(host.environments)]))
        self.environments, self.default_memory_mb = chosen.environments, chosen.default_memory_mb
        if unused := len(hosts) - kinds[repr(self.environments)]:
            self._say(f"using only workers on {chosen.machine}: {unused} with another machine or software left idle")

    def _refresh(self) -> list[str]:
        """Forget the workers that have left, and describe and return those that have joined."""
        if time.monotonic() - self._refreshed < POLL_S:
            return []
        with self.explaining():
            present = list(self.client.nthreads())
            new = [worker for worker in present if worker not in self._hosts]
            replies = (
                self.client.run(hosting.describe_host, self.files, self._specs, workers=new, on_error="return")
                if new
                else {}
            )
        self._refreshed = time.monotonic()
        for worker, reply in replies.items():
            if isinstance(reply, Exception) and not isinstance(reply, OSError):  # OSError: it has just left
                raise InputError(f"the worker {worker} is not installed like this machine: {explain(reply)}")
        joined = {worker: reply for worker, reply in replies.items() if isinstance(reply, hosting.Host)}
        self._hosts = {worker: host for worker, host in self._hosts.items() if worker in present} | joined
        return list(joined)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        from distributed.client import FutureCancelledError

        try:
            if self.client.status != "running":
                raise ConnectionError("the scheduler has gone")
            yield
        except (OSError, FutureCancelledError) as error:
            raise InputError(f"the cluster at {self._address} failed: {explain(error)}") from None


class RemoteWorkers:
    def __init__(self, pool: ClusterPool) -> None:
        self._pool = pool
        self.worker = pool.free_worker()
        self._jobs = 1

    def prepare(self, specs: Iterable[SolverSpec]) -> None:
        self._ask([spec.relocated(Path.resolve) for spec in specs])

    def run(self, job: Job) -> Run:
        answer: tuple[Run, bytes] = self._ask(replace(job, spec=job.spec.relocated(Path.resolve)))
        run, printed = answer
        if job.log:
            job.log.write_bytes(printed)
        return replace(run, jobs=self._jobs)

    def side_by_side(self, jobs: Sequence[Job]) -> Generator[tuple[int, Run]]:
        """In turn, since a worker of the cluster may have only one core."""
        yield from enumerate(map(self.run, jobs))

    def release(self, spec: SolverSpec) -> None:
        self._ask(spec)

    def _ask(self, request: Job | list[SolverSpec] | SolverSpec) -> Any:
        pickled = pickle.dumps((self._pool.files, request))
        for _ in range(MOST_LOSSES):
            with self._pool.explaining():
                future = self._pool.client.submit(hosting.answer, pickled, workers=[self.worker], pure=False)
                if self._has_ended(future):
                    return future.result()
                future.cancel()
            self.worker = self._pool.replace(self.worker)
        raise SolverError(
            f"one run has lost {MOST_LOSSES} workers in a row: it may need more time or memory than they have"
        )

    def _has_ended(self, future: Any) -> bool:
        """False if the worker has gone. The scheduler would hold the task for it for ever."""
        while not self._pool.is_cancelled:
            if self.worker not in (usable := self._pool.usable()):
                return False
            self._jobs = sum(host.name == usable[self.worker].name for host in usable.values())
            with suppress(TimeoutError):
                future.result(timeout=POLL_S)
                return True
        raise Cancelled


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs Dask: install cpcompare with its cluster extra") from None
    try:
        get_address_host_port(address)  # a Client that fails on this takes 20 s to give up
        return Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None

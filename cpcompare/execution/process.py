"""A worker process, seen from outside: it can be sent to, waited on and killed, and it never outlives its parent."""

import os
import pickle
import queue
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

from cpcompare.processes.family import with_descendants

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


class Died(Exception):
    """The process ended without being told to."""


class WorkerProcess:
    waited_s = 0.0  # for its replies: a clock that stands still while this process is suspended or busy
    was_suspended = False  # this process, during one of those waits

    def __init__(self) -> None:
        self._lifeline, keepers_end = socket.socketpair()
        with keepers_end:
            self._keeper = self._start_keeper(keepers_end.fileno())
        self._status: int | None = None
        self._replies: queue.Queue[object] = queue.Queue(maxsize=4)  # a slow reader then holds the solver back
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def is_alive(self) -> bool:
        return self._keeper.poll() is None

    @property
    def pids(self) -> list[int]:
        """Its own, its keeper's and those of all that it has started."""
        return with_descendants(self._keeper.pid)

    def send(self, request: object) -> None:
        assert self._keeper.stdin
        with suppress(BrokenPipeError):  # `receive` reports the death
            pickle.dump(request, self._keeper.stdin)
            self._keeper.stdin.flush()

    def receive(self, seconds: float) -> object | None:
        """The next reply, or None if there is none in that time."""
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            return None
        if reply is Died:
            with suppress(subprocess.TimeoutExpired):  # it closes its pipes just before its status is known
                self._keeper.wait(1)
            self.kill()
            raise Died(_describe_exit(self._status or 0))
        return reply

    def kill(self) -> None:
        """End the process and every process that it started."""
        if self._status is None:
            self._status = self._dismiss_the_keeper()
        while self._reader.is_alive():
            with suppress(queue.Empty):
                self._replies.get_nowait()
            self._reader.join(0.001)
        for pipe in filter(None, (self._keeper.stdin, self._keeper.stdout)):
            with suppress(BrokenPipeError):
                pipe.close()

    def _start_keeper(self, lifeline: int) -> "subprocess.Popen[bytes]":
        """A fresh interpreter, not multiprocessing: that would run the user's unguarded script a second time."""
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "cpcompare.execution.worker.keeper", str(lifeline)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[lifeline],
            env=worker_environment(),
            start_new_session=True,
        )

    def _dismiss_the_keeper(self) -> int:
        """Returns the worker's exit status."""
        with suppress(OSError):  # macOS refuses if the keeper has ended
            self._lifeline.shutdown(socket.SHUT_WR)
        self._keeper.wait()
        with self._lifeline, self._lifeline.makefile("rb") as told:
            numbers = list(map(int, told.read().split()))
        if len(numbers) == 1:  # the keeper itself was killed
            with suppress(OSError):
                os.killpg(numbers[0], signal.SIGKILL)
        return numbers[1] if len(numbers) > 1 else self._keeper.returncode

    def _read(self) -> None:
        assert self._keeper.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(self._keeper.stdout))
        finally:
            self._replies.put(Died)


def worker_environment() -> dict[str, str]:
    return ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


def _describe_exit(code: int) -> str:
    if code < 0:
        return f"the solver's process died of signal {-code} ({signal.strsignal(-code)})"
    return f"the solver's process exited with status {code}"

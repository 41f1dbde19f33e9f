"""The worker process. It reads requests on standard input, and replies on what was its standard output."""

import gc
import os
import pickle
import sys
import threading
import time
from collections import deque
from dataclasses import replace
from typing import IO

from cpcompare.errors import SolverError
from cpcompare.harness import memory
from cpcompare.harness.measure import measure
from cpcompare.harness.messages import Load, Loaded, Notice, Solutions, Solve, Started
from cpcompare.harness.results import Run
from cpcompare.model.expressions import Value
from cpcompare.solvers.registry import Contestant, find_solver
from cpcompare.user_code import explain

BATCH = 4096
LONGEST_WAIT_S = 0.1

loaded: dict[str, Contestant] = {}


class Replies:
    """Sends solutions in batches, without keeping a slow search's few solutions waiting."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._lock = threading.Lock()
        self._waiting: deque[tuple[Value, ...]] = deque()
        self._is_due = threading.Event()
        self._has_room = threading.Event()
        threading.Thread(target=self._send_solutions, daemon=True).start()

    def show(self, solution: tuple[Value, ...]) -> None:
        # Only the other thread writes: TimeUp could strike this one halfway through a message.
        self._waiting.append(solution)
        if len(self._waiting) >= BATCH:
            self._has_room.clear()
            self._is_due.set()
            self._has_room.wait()

    def send(self, *replies: object) -> None:
        with self._lock:
            if batch := [self._waiting.popleft() for _ in range(len(self._waiting))]:
                replies = (Solutions(batch), *replies)
            self._pipe.write(b"".join(map(pickle.dumps, replies)))
            self._pipe.flush()

    def _send_solutions(self) -> None:
        while True:
            self._is_due.wait(LONGEST_WAIT_S)
            self._is_due.clear()
            self.send()
            self._has_room.set()


def load(request: Load, replies: Replies) -> None:
    try:
        contestant = find_solver(request.solver)
        contestant.solver.load(lambda text: replies.send(Notice(text)))
    except Exception as error:
        replies.send(Loaded(str(error) if isinstance(error, SolverError) else explain(error)))
    else:
        loaded[request.solver] = contestant
        gc.freeze()  # or a solver's collections would pay for scanning its imports
        replies.send(Loaded())


def solve(request: Solve, replies: Replies) -> None:
    contestant = loaded[request.solver]
    if request.experiment:
        contestant = replace(contestant, solver=request.experiment.on(contestant.solver))
        contestant.solver.load(lambda text: replies.send(Notice(text)))
        gc.freeze()
    gc.disable()  # it would scan a large model again and again while that is read
    model = pickle.loads(request.pickled_model)
    gc.enable()
    resident = memory.settle()
    replies.send(Started(resident))
    deadline = time.perf_counter() + min(request.measurable_s, request.task.time_limit)
    run = measure(contestant, model, request.task, replies.show)
    peak_mb = max(0, memory.peak() - resident) / memory.MEGABYTE
    run = repeated_until(deadline, run, request)
    run.peak_mb = peak_mb
    replies.send(run)


def repeated_until(deadline: float, first: Run, request: Solve) -> Run:
    """The median execution, or the first that fails. Each gets a fresh model, with nothing cached on it."""
    runs = [first]
    while runs[-1].is_complete and time.perf_counter() < deadline:
        runs.append(measure(loaded[request.solver], pickle.loads(request.pickled_model), request.task, lambda _: None))
        if runs[-1].is_complete and runs[-1].found != first.found:
            first.invalid = "a different count when the same run was repeated"
            return first
    if not runs[-1].is_complete:
        return runs[-1]
    median = sorted(runs, key=lambda run: run.time_s or 0)[(len(runs) - 1) // 2]
    median.loops = len(runs)
    return median


def main() -> None:
    # A solver may print, or read: neither must touch the messages.
    requests, replies = os.fdopen(os.dup(0), "rb"), Replies(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    while requests.peek(1):
        match request := pickle.load(requests):
            case Load():
                load(request, replies)
            case Solve():
                solve(request, replies)


if __name__ == "__main__":
    main()

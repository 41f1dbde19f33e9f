"""Runs several copies of a search side by side. What each finds depends on when the others' news reaches it.

A copy is a forked process, so it needs no second translation and waits for no lock of Python. Their parent only passes
messages on, and reports to the tally.
"""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import zip_longest
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, NamedTuple

from cpcompare.errors import SolverError
from cpcompare.search.native.records import Words
from cpcompare.search.propagate.engine import Engine
from cpcompare.search.propagate.reporting import report
from cpcompare.search.propagate.state import Hook, State
from cpcompare.search.propagate.techniques.incumbent import Incumbent
from cpcompare.search.propagate.techniques.periods import Pauses
from cpcompare.search.propagate.techniques.sharing import Nogoods, Sharing, Solution
from cpcompare.search.tally import Tally, TimeUp

LNS_PAUSES = Pauses(1, 12), Pauses(0.05, 0.4)  # one copy mostly proves, the next mostly improves, and so on
LOOK_S = 0.02  # how often the parent looks whether the time is up


class Reach(NamedTuple):
    value: int  # of the objective's view, that no solution passes


class Ended(NamedTuple):
    has_finished: bool
    totals: dict[str, Any]
    error: BaseException | None


class Parallel:
    def __init__(self, engine: Engine, tally: Tally, count: int) -> None:
        self._engine, self._tally, self._count = engine, tally, count
        self._incumbent = engine.solutions if isinstance(engine.solutions, Incumbent) else None
        self._ended, self._is_out_of_time, self._solution = list[Ended](), False, list[Words]()

    def run(self) -> None:
        self._tally.on_time_up = lambda: setattr(self, "_is_out_of_time", True)
        context, pipes, copies = multiprocessing.get_context("fork"), list[Connection](), []
        try:
            for number in range(self._count):
                ours, theirs = context.Pipe()
                pipes.append(ours)
                copies.append(
                    context.Process(target=_Copy(self._engine, self._tally, theirs).run, args=(number, pipes))
                )
                copies[-1].start()
                theirs.close()
            self._relay(pipes)
        finally:
            self._tally.stop_clock()
            for each in copies:
                each.kill()
                each.join()
        self._conclude()

    def _relay(self, pipes: list[Connection]) -> None:
        """Until each has ended. All are told to once one has."""
        is_stopping = False
        while pipes:
            for pipe in wait(pipes, LOOK_S):
                message = self._next_from(pipe)  # type: ignore[arg-type]
                if isinstance(message, Ended):
                    self._ended.append(message)
                    pipes.remove(pipe)  # type: ignore[arg-type]
                elif self._take(message):
                    _send_all([other for other in pipes if other is not pipe], message)
            if not is_stopping and (is_stopping := bool(self._ended or self._is_out_of_time)):
                _send_all(pipes, None)

    def _next_from(self, pipe: Connection) -> Solution | Nogoods | Reach | Ended:
        try:
            return pipe.recv()  # type: ignore[no-any-return]
        except (EOFError, ConnectionError):
            raise SolverError("one of its threads was killed") from None

    def _take(self, message: Solution | Nogoods | Reach) -> bool:
        """Whether the others are to hear of it."""
        match message, self._incumbent:
            case Solution(values), None:
                self._solution.append(values)
            case Solution(values), Incumbent() as incumbent if incumbent.is_beaten_by(values):
                incumbent.take(values)
                return True
            case Reach(value), Incumbent() as incumbent:
                incumbent.on_bound(value)
        return isinstance(message, Nogoods)

    def _conclude(self) -> None:
        tally, totals = self._tally, reduce(_added, (each.totals for each in self._ended))
        tally.nodes, tally.promising = totals.pop("nodes"), totals.pop("promising")
        tally.figures |= totals | {"repeatable": False}
        for error in filter(None, (each.error for each in self._ended)):
            raise error
        for values in self._solution:
            tally.add(self._engine.translation.values(values))
        if not any(each.has_finished for each in self._ended):
            raise TimeUp


class _Copy:
    def __init__(self, engine: Engine, tally: Tally, pipe: Connection) -> None:
        self._engine, self._tally, self._pipe, self._is_stopped = engine, tally, pipe, False

    def run(self, number: int, parents_ends: list[Connection]) -> None:
        engine, tally, error = self._engine, self._tally, None
        for pipe in parents_ends:  # so that it hears of the parent's death
            pipe.close()
        sharing = engine.portfolio.driver.sharing = Sharing(engine.kernel, self._redirect(), self._pipe.send)
        listener = Thread(target=self._listen, args=(sharing.received.append,), daemon=True)
        listener.start()
        engine.vary(number, LNS_PAUSES[number % len(LNS_PAUSES)])
        try:
            engine.portfolio.run(engine.visit_root())
        except Exception as raised:
            error = raised
        tally.figures = {}
        report(engine, tally)
        totals = tally.figures | {"nodes": tally.nodes, "promising": tally.promising}
        self._pipe.send(Ended(not (self._is_stopped or error), totals, error))
        listener.join()  # the parent ends it

    def _redirect(self) -> Incumbent | None:
        """What it finds goes to the parent."""
        engine, send, size = self._engine, self._pipe.send, self._engine.kernel.s.size
        if isinstance(incumbent := engine.solutions, Incumbent):
            incumbent.on_solution = lambda values: send(Solution(values[:size]))
            incumbent.on_bound = lambda reach: send(Reach(reach))
            return incumbent

        def end_with_solution(s: State, *_: int) -> int:
            send(Solution(engine.kernel.low[::2]))
            s.stop = 1
            return 0

        self._hook = Hook(end_with_solution)
        engine.kernel.enumerate_with(self._hook, engine.solutions.record)  # type: ignore[union-attr]
        return None

    def _listen(self, keep: Callable[[Any], None]) -> None:
        """It reads on after the order to stop, so that the parent never waits to write."""
        with suppress(EOFError, ConnectionError):
            while True:
                if (message := self._pipe.recv()) is None:
                    self._is_stopped = True
                    self._engine.stop()
                else:
                    keep(message)
        self._engine.stop()


def _send_all(pipes: list[Connection], message: object) -> None:
    for pipe in pipes:
        with suppress(ConnectionError):  # the next read tells
            pipe.send(message)


def _added(one: Any, other: Any) -> Any:
    """Figures of the same shape, where one may lack some."""
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, dict):
        return {name: _added(one.get(name), other.get(name)) for name in one | other}
    return [sum(pair) for pair in zip_longest(one, other, fillvalue=0)] if isinstance(one, list) else one + other

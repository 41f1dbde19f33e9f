"""Which runs a comparison needs, and in what order."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from cpcompare.errors import InputError, unknown
from cpcompare.harness.results import Run, Status
from cpcompare.search.tally import Task
from cpcompare.solvers.registry import Contestant, find_solver

CHECKED_SOLUTIONS = 1000


@dataclass(frozen=True)
class Protocol:
    """How every solver is run."""

    repeats: int = 1
    time_limit: float = 60.0
    first: bool = False
    verify: Literal["sets", "counts"] = "sets"

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise InputError(f"repeats must be 1 or more, not {self.repeats}")
        refuse_bad_time_limit(self.time_limit)
        if self.verify not in ("sets", "counts"):
            raise unknown("kind of verification", self.verify, ("sets", "counts"))

    @property
    def timed(self) -> Task:
        # One solution costs nothing to read, and another run might well find a different one.
        return Task(self.time_limit, self.first, shown=self.first and self.verify == "sets")

    @property
    def audit(self) -> Task:
        in_full = self.verify == "sets"
        return Task(
            self.time_limit,
            self.first,
            shown=CHECKED_SOLUTIONS if in_full else 0,
            fingerprint=in_full and not self.first,
            counters=True,
        )


@dataclass
class Entry:
    """One contestant's runs on one instance."""

    contestant: Contestant
    timed: list[Run] = field(default_factory=list)
    audits: list[Run] = field(default_factory=list)

    @property
    def runs(self) -> list[Run]:
        return self.timed + self.audits

    @property
    def failure(self) -> Run | None:
        """The run that puts it out of the race. An audit does more than count, so it may pass a limit."""
        failed_audits = [run for run in self.audits if run.status in (Status.ERROR, Status.UNSUPPORTED)]
        return next((run for run in self.timed + failed_audits if not run.is_complete), None)


def schedule(entries: list[Entry], protocol: Protocol) -> Iterator[tuple[Entry, Task, list[Run]]]:
    """Each run to make, and the list that its outcome joins. Repeats take turns, so that drift favours nobody."""
    for repeat in range(protocol.repeats):
        for entry in entries:
            if not entry.failure:
                yield entry, protocol.timed, entry.timed
            if repeat == 0 and not entry.failure:
                yield entry, protocol.audit, entry.audits


def contestants(labels: Iterable[str], first: bool) -> list[Contestant]:
    found = [find_solver(label) for label in dict.fromkeys([labels] if isinstance(labels, str) else labels)]
    if not found:
        raise InputError("name at least one solver")
    for contestant in found:
        contestant.solver.check(first)
    return found


def refuse_bad_time_limit(seconds: float) -> None:
    if math.isnan(seconds) or seconds <= 0:
        raise InputError(f"the time limit must be above 0 seconds, not {seconds:g}")

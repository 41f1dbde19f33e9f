"""Spares a solver the sizes above one at which it has timed out."""

import math

from cpcompare.harness.entries import Entry
from cpcompare.harness.results import Status


class Frontier:
    """For each solver, and each setting of the other parameters, the least size at which it has timed out."""

    def __init__(self, parameter: str | None) -> None:
        self._parameter = parameter or ""
        self._least: dict[str, float] = {}

    def note(self, entries: list[Entry]) -> None:
        for entry in entries if self._parameter else ():
            if (size := self._size(entry)) is not None and entry.failure and entry.failure.status is Status.TIMEOUT:
                line = self._line(entry)
                self._least[line] = min(size, self._least.get(line, math.inf))

    def reason_to_skip(self, entry: Entry) -> str | None:
        if (size := self._size(entry)) is None or size <= (least := self._least.get(self._line(entry), math.inf)):
            return None
        return f"it timed out at {self._parameter}={least}"

    def _size(self, entry: Entry) -> float | None:
        size = entry.subject.params.get(self._parameter)
        return size if isinstance(size, int | float) else None

    def _line(self, entry: Entry) -> str:
        return repr((entry.setup.solver, entry.subject.name, entry.subject.params | {self._parameter: None}))

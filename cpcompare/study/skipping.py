"""Spares a solver the sizes above one at which it has timed out."""

import math

from cpcompare.execution.result import Result
from cpcompare.execution.run import Status


class TimedOutSizes:
    """For each solver, and each setting of the other parameters, the least size at which it has timed out."""

    def __init__(self, parameter: str | None) -> None:
        self._parameter = parameter or ""
        self._least: dict[str, float] = {}

    def note(self, result: Result) -> None:
        if self._parameter and (size := self._size(result)) is not None and result.status is Status.TIMEOUT:
            line = self._line(result)
            self._least[line] = min(size, self._least.get(line, math.inf))

    def reason_to_skip(self, result: Result) -> str | None:
        if (size := self._size(result)) is None or size <= (least := self._least.get(self._line(result), math.inf)):
            return None
        return f"it timed out at {self._parameter}={least}"

    def _size(self, result: Result) -> float | None:
        size = result.instance.params.get(self._parameter)
        return size if isinstance(size, int | float) else None

    def _line(self, result: Result) -> str:
        return repr((result.solver, result.instance.name, result.instance.params | {self._parameter: None}))

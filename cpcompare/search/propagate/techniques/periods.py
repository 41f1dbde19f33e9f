"""When a technique that takes the place of the main search for a while has its periods. All is measured in effort."""

from typing import NamedTuple

from cpcompare.search.propagate.state import ENDLESS

LEAST_PERIOD, SHARE = 2 * 10**7, 16  # a period is one part in so many of the effort so far
GROWTH = 3  # the power of the pause's growth
LONGEST_DEBT = 2  # in periods


class Pauses(NamedTuple):
    """As multiples of the last period. A pause grows with the ratio of all its effort to that up to its last gain.

    The balance scales both that growth and the longest pause.
    """

    shortest: float
    longest: float


class Periods:
    def __init__(self, is_on: bool, pauses: Pauses, comes_first: bool = False) -> None:
        self.due = (0 if comes_first else LEAST_PERIOD) if is_on else ENDLESS
        self.pauses, self._pause = pauses, pauses.shortest
        self._spent = self._spent_at_gain = 0

    def begin(self, effort: int, elsewhere: int = 0) -> int:
        """Returns its length, which makes up for having had to wait. `elsewhere` is the effort in another kernel."""
        length = max(LEAST_PERIOD, (effort + elsewhere) // SHARE)
        return length + min(int((effort - self.due) / self._pause), LONGEST_DEBT * length)

    def end(self, effort: int, spent: int, has_gained: bool, balance: float) -> None:
        self._spent += spent
        self._spent_at_gain = self._spent if has_gained else self._spent_at_gain
        patience = max(self._spent_at_gain, LEAST_PERIOD)
        growth = 1 if has_gained else max(1, self._spent / patience) ** GROWTH * max(1, balance)
        self._pause = min(self.pauses.shortest * growth, self.pauses.longest * balance)
        self.due = effort + int(self._pause * spent)

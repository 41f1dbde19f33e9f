"""Moves effort between proving and finding solutions. The nogoods of a proof that is in reach span few levels."""

from cpcompare.search.propagate.techniques.figures import Figures

EVEN_LBD = 11  # with this mean, the effort is shared as it is without the technique
LEAST_FACTOR, GREATEST_FACTOR, POWER = 1 / 6, 8, 3
PRIOR_NOGOODS, REMEMBERED_NOGOODS = 100, 2000


class Balance:
    def __init__(self, is_on: bool) -> None:
        self._is_on, self.figures = is_on, Figures()
        self._nogoods, self._levels = float(PRIOR_NOGOODS), float(PRIOR_NOGOODS * EVEN_LBD)

    def note(self, nogoods: int, levels: int) -> None:
        """That the main search has learned against an incumbent, and the sum of their LBDs."""
        if self._is_on:
            kept = REMEMBERED_NOGOODS / (REMEMBERED_NOGOODS + nogoods)
            self._nogoods, self._levels = kept * self._nogoods + nogoods, kept * self._levels + levels
            self.figures.calls += 1

    @property
    def factor(self) -> float:
        """How much the main search is favoured over the techniques that take turns with it."""
        return min(max((EVEN_LBD * self._nogoods / self._levels) ** POWER, LEAST_FACTOR), GREATEST_FACTOR)

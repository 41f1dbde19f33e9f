"""What random probes say of a search that was not made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from cpcompare.harness.statistics import MOST_FREEDOM, student_t

FEWEST_HITS = 30  # with fewer probes that end in a solution, a normal interval would mislead


@dataclass
class Mean:
    """An estimate with its confidence interval. One probe gives no interval."""

    value: int
    low: int | None = None
    high: int | None = None

    @classmethod
    def of(cls, total: int, squares: int, probes: int) -> "Mean":
        value = round(Fraction(total, probes))
        if probes < 2:
            return cls(value)
        t = Fraction(student_t(min(probes - 1, MOST_FREEDOM)))
        variance = Fraction(probes * squares - total**2, probes**2 * (probes - 1))
        margin = math.isqrt(math.ceil(t * t * variance)) + (variance > 0)
        return cls(value, max(0, value - margin), value + margin)


@dataclass
class Sample:
    probes: int
    seed: int
    hits: int  # the probes that ended in a solution
    nodes: Mean
    promising: Mean
    solutions: Mean

    def __post_init__(self) -> None:
        if self.hits < min(FEWEST_HITS, self.probes):
            self.solutions = Mean(self.solutions.value)

    @classmethod
    def from_plain(cls, sample: Mapping[str, Any]) -> "Sample":
        fields: dict[str, Any] = {
            name: Mean(**each) if isinstance(each, dict) else each for name, each in sample.items()
        }
        return cls(**fields)

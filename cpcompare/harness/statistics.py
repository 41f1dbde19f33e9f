"""Ratios of times, with confidence intervals. Noise multiplies a time, so everything is computed on logarithms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

CONFIDENCE = 0.95
MEDIAN_INFLATION = math.sqrt(math.pi / 2)  # of a normal sample's standard error, when its median stands for its mean
PROCESS_BIAS = 0.05  # the same code runs steadily faster in one process than in another, which no repeat can show
MOST_FREEDOM = 120  # beyond it Student's t narrows by under 1%


@dataclass(frozen=True)
class Ratio:
    """A factor, and the interval that holds the true one. With a single measurement there is no interval."""

    value: float
    low: float | None = None
    high: float | None = None

    def is_above(self, factor: float = 1) -> bool:
        """Beyond the noise."""
        return self.low is not None and self.low > factor

    def is_below(self, factor: float = 1) -> bool:
        return self.high is not None and self.high < factor


def ratio_of_times(value: float, ours: Sequence[float], theirs: Sequence[float]) -> Ratio:
    """Welch's interval around `value`, the ratio of the two samples' medians."""
    if min(len(ours), len(theirs)) < 2:
        return Ratio(value)
    first, second = _variance_of_mean_log(ours), _variance_of_mean_log(theirs)
    if not first + second:
        return _around(value, 0, 1, PROCESS_BIAS)
    freedom = (first + second) ** 2 / (first**2 / (len(ours) - 1) + second**2 / (len(theirs) - 1))
    return _around(value, MEDIAN_INFLATION * math.sqrt(first + second), freedom, PROCESS_BIAS)


def geometric_mean(factors: Sequence[float]) -> Ratio:
    """With Student's interval, which takes the factors as a sample of all such instances."""
    value = math.exp(math.fsum(map(math.log, factors)) / len(factors))
    if len(factors) < 2:
        return Ratio(value)
    return _around(value, math.sqrt(_variance_of_mean_log(factors)), len(factors) - 1, PROCESS_BIAS)


def growth_factor(steps: Sequence[float], figures: Sequence[float]) -> tuple[Ratio, float]:
    """The factor a step of the exponential that fits three or more figures best, and the fit's R squared."""
    across, up = _centred(steps), _centred([math.log(figure) for figure in figures])
    width, height = sum(x * x for x in across), sum(y * y for y in up)
    slope = sum(x * y for x, y in zip(across, up, strict=True)) / width
    unexplained = max(0.0, height - slope**2 * width)
    freedom = len(steps) - 2
    factor = _around(math.exp(slope), math.sqrt(unexplained / freedom / width), freedom)
    return factor, 1 - unexplained / height if height > 1e-20 else 1.0


@cache
def student_t(freedom: int) -> float:
    """The t within which CONFIDENCE of Student's distribution lies. SciPy would take longer to import than a run."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _share_within(angle, freedom) < CONFIDENCE else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _share_within(angle: float, freedom: int) -> float:
    """With t = sqrt(freedom) tan(angle), the density is a power of the cosine, integrated here by reduction."""
    part, whole = (angle, math.pi / 2) if freedom % 2 else (math.sin(angle), 1.0)
    for power in range(3 - freedom % 2, freedom, 2):
        part = (math.cos(angle) ** (power - 1) * math.sin(angle) + (power - 1) * part) / power
        whole *= (power - 1) / power
    return part / whole


def _around(value: float, standard_error: float, freedom: float, bias: float = 0) -> Ratio:
    t = student_t(min(max(1, int(freedom + 1e-9)), MOST_FREEDOM))
    margin = math.exp(math.hypot(t * standard_error, bias))
    return Ratio(value, value / margin, value * margin)


def _variance_of_mean_log(sample: Sequence[float]) -> float:
    return sum(x * x for x in _centred(list(map(math.log, sample)))) / (len(sample) - 1) / len(sample)


def _centred(sample: Sequence[float]) -> list[float]:
    mean = math.fsum(sample) / len(sample)
    return [figure - mean for figure in sample]

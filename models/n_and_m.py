import math
from collections import Counter
from itertools import pairwise

from cpcompare import Model, all_different

LONGEST_PREFIX = 16


def build(
    n: int | None = None, m: int = 2, values: list[int] | None = None, reuse: bool = False, ordered: bool = False
) -> Model:
    """Sequences of length m from 1..n, or from the listed values: the twelve "N and M" exercises.

    A value is usable as often as it is listed, or without limit under reuse. Ordered keeps only the sequences that
    never decrease. With neither n nor values, n is 4.

    Baekjoon               plain   ordered   reuse   both
    1..n                   15649   15650     15651   15652
    distinct values        15654   15655     15656   15657
    values with repeats    15663   15664     15665   15666
    """
    if m < 0:
        raise ValueError("m must be 0 or more")
    model = Model()
    sequence = model.variables("x", m, _pool(n, values))
    if ordered:
        model.add((earlier <= later for earlier, later in pairwise(sequence)), name="ordered")
    if reuse:
        return model
    supply = Counter(values or [])
    if max(supply.values(), default=1) == 1:
        model.add(all_different(sequence), name="supply")
        return model
    lengths = [*range(min(m, LONGEST_PREFIX)), m]
    for value, times in supply.items():
        # Also for the shorter prefixes, so that a backtracker notices at once when a value has run out.
        uses = [item == value for item in sequence]
        model.add((sum(uses[:length]) <= times for length in lengths if length > times), name="supply")
    return model


def known_count(
    n: int | None = None, m: int = 2, values: list[int] | None = None, reuse: bool = False, ordered: bool = False
) -> int:
    """By formula: the sequences of each length are counted as one more value becomes available."""
    supply = Counter(_pool(n, values))
    if reuse and supply:
        return math.comb(len(supply) + m - 1, m) if ordered else int(len(supply) ** m)
    if max(supply.values(), default=1) == 1:
        return math.comb(len(supply), m) if ordered else math.perm(len(supply), m)
    ways = [1] + [0] * m
    for times in supply.values():
        ways = [
            sum(
                ways[length - uses] * (1 if ordered else math.comb(length, uses))
                for uses in range(min(times, length) + 1)
            )
            for length in range(m + 1)
        ]
    return ways[m]


def _pool(n: int | None, values: list[int] | None) -> list[int] | range:
    if values is None:
        if n is not None and n < 0:
            raise ValueError("n must be 0 or more")
        return range(1, 1 + (4 if n is None else n))
    if n not in (None, len(values)):
        raise ValueError(f"n is {n}, but {len(values)} values are listed")
    return values

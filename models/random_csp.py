import random
from itertools import combinations, product

from cpcompare import Model, table

MOST_PAIRS = 20_000_000


def build(n: int = 20, d: int = 10, density: float = 0.5, tightness: float = 0.38, seed: int = 0) -> Model:
    """A random binary problem of model B, in which both shares are exact and only the choices are random.

    n          variables
    d          values of each
    density    the share of all pairs of variables that have a constraint
    tightness  the share of all pairs of values that each constraint forbids
    """
    if n < 0 or d < 0:
        raise ValueError("n and d must be 0 or more")
    if not (0 <= density <= 1 and 0 <= tightness <= 1):
        raise ValueError("density and tightness must be from 0 to 1")
    if n * (n - 1) / 2 * max(1, density * d * d) > MOST_PAIRS or d * d > MOST_PAIRS:
        raise ValueError(f"that would take more than {MOST_PAIRS:,} pairs of variables or values")

    chance = random.Random(f"model B {seed}")  # as a number, a seed would equal its negative
    model = Model()
    scopes = list(combinations(model.variables("x", n, range(d)), 2))
    pairs = list(product(range(d), repeat=2))
    for chosen in sorted(chance.sample(range(len(scopes)), _rounded(density * len(scopes)))):
        forbidden = chance.sample(pairs, _rounded(tightness * len(pairs)))
        model.add(table(scopes[chosen], forbidden, allowed=False), name="conflicts")
    return model


def _rounded(share: float) -> int:
    """To the nearest, with a half going up even where a float falls just short of it."""
    return int(share + 0.5 + 1e-9)

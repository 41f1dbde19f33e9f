from itertools import pairwise

from cpcompare import Model, all_different


def build(n: int = 20) -> Model:
    """Split 1..n into two halves with equal sums and equal sums of squares."""
    model = Model()
    left, right = (model.variables(side, n // 2, range(1, n + 1)) for side in ("left", "right"))
    model.add(all_different(left + right))
    model.add(a < b for half in (left, right) for a, b in pairwise(half))
    model.add([sum(left) == sum(right), sum(x * x for x in left) == sum(x * x for x in right)])
    return model

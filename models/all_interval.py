from itertools import pairwise

from cpcompare import Model, all_different

# OEIS A006967, from n = 1
COUNTS = (
    1, 2, 4, 4, 8, 24, 32, 40, 120, 296, 648, 1328, 3200, 9912, 25592, 55920, 143192, 510696, 1451296, 3497344,
    10451824, 38570704, 118914992, 315235872, 1014824752, 3963684496, 13166130152, 37846301904, 130507967088,
    533318630936, 1884550215976, 5800121391936,
)  # fmt: skip


def build(n: int = 8) -> Model:
    """Order 0..n-1 so that the distances between neighbours are all different."""
    if n < 1:
        raise ValueError("n must be 1 or more")
    model = Model()
    note = model.variables("note", n, range(n))
    model.add(all_different(note), name="distinct")
    model.add(all_different(abs(a - b) for a, b in pairwise(note)), name="intervals")
    model.symmetry(note, lambda i, value: (n - 1 - i, value))
    model.symmetry(note, lambda i, value: (i, n - 1 - value))
    return model


def known_count(n: int = 8) -> int | None:
    return COUNTS[n - 1] if n <= len(COUNTS) else None

from cpcompare import Model, all_different

# OEIS A008404, from n = 1
COUNTS = (
    1, 2, 4, 12, 40, 116, 200, 444, 760, 2160, 4368, 7852, 12828, 17252, 19612, 21104, 18276, 15096, 10240, 6464,
    3536, 2052, 872, 200, 88, 56, 204, 712, 164,
)  # fmt: skip


def build(n: int = 8) -> Model:
    """Mark one square in each row and column of an n x n grid so that no two pairs of marks have the same offset."""
    if not 1 <= n <= 1000:  # there is a term for each pair of rows
        raise ValueError("n must be from 1 to 1,000")
    model = Model()
    p = model.variables("p", n, range(1, n + 1))
    model.add(all_different(p), name="distinct")
    for lag in range(1, n - 1):
        model.add(all_different(p[i + lag] - p[i] for i in range(n - lag)), name="differences")
    model.symmetry(p, lambda i, value: (n - 1 - i, value))
    model.symmetry(p, lambda i, value: (i, n + 1 - value))
    return model


def known_count(n: int = 8) -> int | None:
    return COUNTS[n - 1] if n <= len(COUNTS) else None

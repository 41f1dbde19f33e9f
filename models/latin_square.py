from cpcompare import Model, all_different

# OEIS A002860, from n = 1
COUNTS = (
    1, 2, 12, 576, 161280, 812851200, 61479419904000, 108776032459082956800, 5524751496156892842531225600,
    9982437658213039871725064756920320000, 776966836171770144107444346734230682311065600000,
)  # fmt: skip


def build(n: int = 4) -> Model:
    """Fill an n x n grid with 1..n so that no row or column repeats a number."""
    if n < 1:
        raise ValueError("n must be 1 or more")
    model = Model()
    rows = [model.variables(f"cell[{row}]", n, range(1, n + 1)) for row in range(n)]
    model.add(map(all_different, rows), name="rows")
    model.add(map(all_different, zip(*rows, strict=True)), name="columns")
    model.interchangeable(model.declared)
    return model


def known_count(n: int = 4) -> int | None:
    return COUNTS[n - 1] if n <= len(COUNTS) else None


def draw(solution: list[int], n: int) -> str:
    return "\n".join("".join(f"{value:4}" for value in solution[row * n : row * n + n]) for row in range(n))

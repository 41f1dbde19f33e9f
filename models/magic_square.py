from cpcompare import Model, all_different

# OEIS A006052, from n = 1. It counts the 8 rotations and reflections of a square once.
COUNTS = (
    1, 0, 1, 880, 275305224,
)  # fmt: skip


def build(n: int = 3) -> Model:
    """Fill an n x n grid with 1..n*n so that every row, every column and both diagonals have the same sum."""
    if n < 1:
        raise ValueError("n must be 1 or more")
    model = Model()
    rows = [model.variables(f"cell[{row}]", n, range(1, n * n + 1)) for row in range(n)]
    magic = n * (n * n + 1) // 2
    model.add(all_different(cell for row in rows for cell in row), name="distinct")
    model.add((sum(row) == magic for row in rows), name="rows")
    model.add((sum(column) == magic for column in zip(*rows, strict=True)), name="columns")
    model.add(sum(row[i] for i, row in enumerate(rows)) == magic, name="diagonals")
    model.add(sum(row[-1 - i] for i, row in enumerate(rows)) == magic, name="diagonals")
    model.symmetry(model.declared, lambda i, value: (i % n * n + i // n, value))  # transpose
    model.symmetry(model.declared, lambda i, value: (i // n * n + n - 1 - i % n, value))  # mirror
    model.symmetry(model.declared, lambda i, value: (i, n * n + 1 - value))  # complement
    return model


def known_count(n: int = 3) -> int | None:
    return COUNTS[n - 1] * (8 if n > 1 else 1) if n <= len(COUNTS) else None


def draw(solution: list[int], n: int) -> str:
    return "\n".join("".join(f"{value:4}" for value in solution[row * n : row * n + n]) for row in range(n))

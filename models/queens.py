from cpcompare import Model, all_different

# OEIS A000170, from n = 0
COUNTS = (
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104, 666090624,
    4968057848, 39029188884, 314666222712, 2691008701644, 24233937684440, 227514171973736, 2207893435808352,
    22317699616364044, 234907967154122528,
)  # fmt: skip


def build(n: int = 8) -> Model:
    """Place n queens on an n x n board so that none attacks another."""
    if n < 0:
        raise ValueError("n must be 0 or more")
    model = Model()
    col = model.variables("col", n, range(n))
    model.add(all_different(col), name="columns")
    model.add(all_different(c + r for r, c in enumerate(col)), name="diagonals")
    model.add(all_different(c - r for r, c in enumerate(col)), name="diagonals")
    return model


def known_count(n: int = 8) -> int | None:
    return COUNTS[n] if n < len(COUNTS) else None


def draw(solution: list[int], n: int) -> str:
    return "\n".join(" ".join("Q" if column == queen else "." for column in range(n)) for queen in solution)

from collections import defaultdict
from itertools import combinations
from typing import Literal

from cpcompare import Model, all_different

# OEIS A000170, from n = 0
COUNTS = (
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104, 666090624,
    4968057848, 39029188884, 314666222712, 2691008701644, 24233937684440, 227514171973736, 2207893435808352,
    22317699616364044, 234907967154122528,
)  # fmt: skip


def build(n: int = 8, form: Literal["rows", "squares"] = "rows") -> Model:
    """Place n queens on an n x n board so that none attacks another.

    form  rows has a variable a row, for its queen's column; squares has a 0/1 variable a square
    """
    if n < 0:
        raise ValueError("n must be 0 or more")
    if form == "squares" and n > 84:
        raise ValueError("form=squares takes n up to 84: past that it needs more than 1,000,000 constraints")
    return by_rows(n) if form == "rows" else by_squares(n)


def by_rows(n: int) -> Model:
    model = Model()
    col = model.variables("col", n, range(n))
    model.add(all_different(col), name="columns")
    model.add(all_different(c + r for r, c in enumerate(col)), name="diagonals")
    model.add(all_different(c - r for r, c in enumerate(col)), name="diagonals")
    if n <= 100:  # a symmetry lists every square, and larger boards are never counted
        model.symmetry(col, lambda r, c: (c, r))
        model.symmetry(col, lambda r, c: (r, n - 1 - c))
    return model


def by_squares(n: int) -> Model:
    model = Model()
    lines = defaultdict(list)
    for position, square in enumerate(model.variables("queen", n * n, [0, 1])):
        r, c = divmod(position, n)
        for line in (("rows", r), ("columns", c), ("diagonals", "down", c - r), ("diagonals", "up", c + r)):
            lines[line].append(square)
    for (group, *_), squares in lines.items():
        # Pair by pair, so that a search which tests only finished constraints sees a clash at once.
        model.add((a + b <= 1 for a, b in combinations(squares, 2)), name=group)
        if group == "rows":
            model.add(sum(squares) == 1, name=group)
    return model


def known_count(n: int = 8, form: str = "rows") -> int | None:
    return COUNTS[n] if n < len(COUNTS) else None


def draw(solution: list[int], n: int, form: str = "rows") -> str:
    if form == "squares":
        solution = [square % n for square, is_taken in enumerate(solution) if is_taken]
    return "\n".join(" ".join("Q" if column == queen else "." for column in range(n)) for queen in solution)

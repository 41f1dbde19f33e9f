from cpcompare import Model, all_different

# OEIS A014552, from n = 1. It counts a sequence and its reverse once.
COUNTS = (
    0, 0, 1, 1, 0, 0, 26, 150, 0, 0, 17792, 108144, 0, 0, 39809640, 326721800, 0, 0, 256814891280, 2636337861200, 0,
    0, 3799455942515488, 46845158056515936, 0, 0, 111683611098764903232, 1607383260609382393152, 0, 0,
)  # fmt: skip


def build(n: int = 7) -> Model:
    """Order 1, 1, 2, 2, ..., n, n so that k numbers stand between the two ks."""
    if n < 1:
        raise ValueError("n must be 1 or more")
    model = Model()
    # Each variable is the position of the first k, which settles the second.
    left = {k: model.variable(f"left[{k}]", range(2 * n - k - 1)) for k in range(1, n + 1)}
    model.add(all_different([*left.values(), *(place + k + 1 for k, place in left.items())]), name="distinct")
    model.symmetry(left.values(), lambda i, place: (i, 2 * n - i - 3 - place))  # the reverse
    return model


def known_count(n: int = 7) -> int | None:
    return 2 * COUNTS[n - 1] if n <= len(COUNTS) else None


def draw(solution: list[int]) -> str:
    numbers = {place + gap: k for k, place in enumerate(solution, 1) for gap in (0, k + 1)}
    return " ".join(str(numbers[place]) for place in sorted(numbers))

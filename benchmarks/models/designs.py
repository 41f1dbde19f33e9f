from itertools import combinations

from cpcompare import Model


def build(points: int = 7, size: int = 3) -> Model:
    """Incidence matrices of symmetric block designs in which two rows meet once, with the first row given."""
    model = Model()
    rows = [model.variables(f"row{point}", points, [0, 1]) for point in range(points)]
    model.add(x == 1 for x in rows[0][:size])
    model.add(sum(line) == size for line in [*rows, *zip(*rows, strict=True)])
    model.add(sum(x * y for x, y in zip(a, b, strict=True)) == 1 for a, b in combinations(rows, 2))
    return model

from itertools import combinations, pairwise

from cpcompare import Model, all_different


def build(marks: int = 9, length: int = 46) -> Model:
    """Rulers on which no two pairs of marks are the same distance apart."""
    model = Model()
    mark = model.variables("mark", marks, range(length + 1))
    model.add([mark[0] == 0, *(a < b for a, b in pairwise(mark))])
    model.add(all_different(b - a for a, b in combinations(mark, 2)))
    return model

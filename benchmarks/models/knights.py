from itertools import pairwise, product

from cpcompare import Model, all_different, table


def build(rows: int = 4, columns: int = 5) -> Model:
    """Open knight's tours."""
    squares = list(product(range(rows), range(columns)))
    numbered = product(enumerate(squares), repeat=2)
    moves = [(here, there) for (here, (r, c)), (there, (s, d)) in numbered if abs((r - s) * (c - d)) == 2]
    model = Model()
    step = model.variables("step", len(squares), range(len(squares)))
    model.add(all_different(step))
    model.add(table(pair, moves) for pair in pairwise(step))
    return model

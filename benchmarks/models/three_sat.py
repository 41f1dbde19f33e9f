import random

from cpcompare import Model


def build(n: int = 600, clauses: int = 2400, seed: int = 1) -> Model:
    """Random clauses of three literals, a little below the threshold."""
    chance, model = random.Random(seed), Model()
    x = list(model.variables("x", n, range(2)))
    for _ in range(clauses):
        first, second, third = (each == chance.randrange(2) for each in chance.sample(x, 3))
        model.add(first | second | third)
    return model

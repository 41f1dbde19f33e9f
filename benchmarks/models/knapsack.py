from random import Random

from cpcompare import Model


def build(items: int = 26) -> Model:
    """Selections that stay within half the total weight and reach most of the total value."""
    dice, model = Random(1), Model()
    weights, values = ([dice.randint(10, 99) for _ in range(items)] for _ in range(2))
    taken = model.variables("taken", items, [0, 1])
    model.add(sum(weight * x for weight, x in zip(weights, taken, strict=True)) <= sum(weights) // 2)
    model.add(sum(value * x for value, x in zip(values, taken, strict=True)) >= sum(values) * 6 // 10)
    return model

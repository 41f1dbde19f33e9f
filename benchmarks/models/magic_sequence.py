from cpcompare import Model


def build(n: int = 40) -> Model:
    """Sequences in which entry i says how often i occurs."""
    model = Model()
    entry = model.variables("entry", n, range(n))
    model.add(sum(x == value for x in entry) == entry[value] for value in range(n))
    model.add([sum(entry) == n, sum(value * x for value, x in enumerate(entry)) == n])
    return model

from cpcompare import Model, all_different, element


def build(n: int = 12) -> Model:
    """Permutations that are their own inverses."""
    model = Model()
    p = model.variables("p", n, range(n))
    model.add(all_different(p))
    model.add(element(p, x) == position for position, x in enumerate(p))
    return model

from cpcompare import Model


def build(n: int = 13, boxes: int = 4) -> Model:
    """Put 1..n into boxes so that none holds x, y and x + y."""
    model = Model()
    box = [None, *model.variables("box", n, range(boxes))]
    model.add((box[x] != box[y]) | (box[y] != box[x + y]) for x in range(1, n) for y in range(x, n - x + 1))
    return model

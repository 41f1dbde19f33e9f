"""Seeded models with an objective that take hundreds of failures, as a search's techniques begin only then."""

from collections.abc import Callable
from itertools import combinations
from random import Random

from cpcompare.model.constraints import element, maximum, total
from cpcompare.model.globals.all_different import all_different
from cpcompare.model.globals.circuit import circuit
from cpcompare.model.globals.cumulative import cumulative
from cpcompare.model.globals.no_overlap import no_overlap
from cpcompare.model.guidance import ValueChoice, VariableChoice
from cpcompare.model.model import Model


def medium_model(seed: int) -> Model:
    """The shapes take turns, every other round has hints, and every other pair of rounds annotates a search."""
    dice, model = Random(f"medium {seed}"), Model()
    SHAPES[seed % len(SHAPES)](model, dice)
    if seed // len(SHAPES) % 2:
        model.hint(model.declared, [dice.choice(variable.domain) for variable in model.declared])
    if seed // len(SHAPES) % 4 > 1:
        model.branch(model.declared[::2], dice.choice(list(VariableChoice)), dice.choice(list(ValueChoice)))
    return model


def _soft_clauses(model: Model, dice: Random) -> None:
    truths = model.variables("x", dice.randint(18, 24), range(2))
    broken = model.variables("broken", 4 * len(truths), range(2))
    for excuse in broken:
        one, other = dice.sample(truths, 2)
        model.add((one == dice.randrange(2)) | (other == dice.randrange(2)) | (excuse == 1))
    model.minimize(total(dice.randint(1, 4) * excuse for excuse in broken))


def _knapsacks(model: Model, dice: Random) -> None:
    taken = model.variables("taken", dice.randint(14, 18), range(dice.choice([2, 3])))
    weights = [[dice.randint(5, 30) for _ in taken] for _ in range(3)]
    for row in weights:
        model.add(total(weight * item for weight, item in zip(row, taken, strict=True)) <= sum(row) // 2)
    model.maximize(total((sum(own) + dice.randint(0, 12)) * item for item, *own in zip(taken, *weights, strict=True)))


def _colouring(model: Model, dice: Random) -> None:
    """Its values are interchangeable, and some edges may be given up at a price."""
    colours = model.variables("colour", dice.randint(13, 16), range(3))
    edges = [pair for pair in combinations(colours, 2) if dice.random() < 0.5]
    model.add(all_different(colours[:3]))
    model.minimize(total(dice.randint(1, 3) * (one == other) for one, other in edges))


def _project(model: Model, dice: Random) -> None:
    """Each pass of presolve has something to do in it. Its tasks can always run one after another."""
    lengths = [dice.randint(1, 6) for _ in range(dice.randint(8, 10))]
    starts, ends = (model.variables(name, len(lengths), range(sum(lengths) + 1)) for name in ("start", "end"))
    model.add([end == start + length for start, length, end in zip(starts, lengths, ends, strict=True)])
    for one, other in [(0, 1), *(pair for pair in combinations(range(len(starts)), 2) if dice.random() < 0.08)]:
        model.add([ends[one] <= starts[other], starts[one] < starts[other]])
    model.add(element(ends[:3], model.variable("supplier", range(3))) <= sum(lengths[:2]))
    model.add(starts[1] <= starts[0] + model.variable("wait", starts[0].domain))
    late = model.variables("late", 3, range(2))
    model.add([is_late == (end > sum(lengths[:3])) for is_late, end in zip(late, ends[1:4], strict=True)])
    model.add([~one | ~other for one, other in combinations(late, 2)])
    model.add([cumulative(starts, lengths, [dice.randint(0, 4) for _ in starts], dice.randint(5, 7)) for _ in range(2)])
    model.add(no_overlap([(dice.randrange(4), start) for start in starts], [(1, length) for length in lengths]))
    model.minimize(maximum(ends))


def _tour(model: Model, dice: Random) -> None:
    size = dice.randint(9, 11)
    following = model.variables("next", size, range(size))
    model.add(circuit(following))
    model.add(total(element([dice.randint(0, 9) for _ in following], each) for each in following) <= 3 * size)
    model.minimize(total(element([dice.randint(1, 20) for _ in following], each) for each in following))


def _arrangement(model: Model, dice: Random) -> None:
    size = dice.randint(7, 8)
    places = model.variables("place", size, range(size))
    model.add(all_different(places))
    model.minimize(total(dice.randint(1, 3) * abs(a - b) for a, b in combinations(places, 2) if dice.random() < 0.4))


SHAPES: list[Callable[[Model, Random], None]] = [_soft_clauses, _knapsacks, _colouring, _project, _tour, _arrangement]

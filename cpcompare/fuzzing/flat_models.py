"""Small seeded models that look as if they had been flattened, which gives each rule of a presolve something to do."""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import combinations
from typing import Any

from cpcompare.fuzzing.random_expressions import ExpressionDice
from cpcompare.model.constraints import element, maximum, minimum, table, total
from cpcompare.model.evaluator import evaluator
from cpcompare.model.expressions import Condition, Relation, Variable
from cpcompare.model.globals.cumulative import cumulative
from cpcompare.model.globals.no_overlap import no_overlap
from cpcompare.model.model import Model

DOMAINS = (range(3), range(4), range(1, 5), range(-2, 2), (0, 2, 3, 6), (-3, 0, 3), (2,))


def flat_model(seed: int) -> Model:
    """Nearly all its constraints hold in one assignment, so that most such models have solutions."""
    dice, model = _Dice(f"flat {seed}"), Model()
    dice.booleans = [model.variable(f"b{index}", range(2)) for index in range(dice.randint(2, 4))]
    dice.integers = [model.variable(f"x{index}", dice.choice(DOMAINS)) for index in range(dice.randint(2, 3))]
    dice.variables = dice.numeric = [*dice.booleans, *dice.integers]
    for variable in dice.variables:
        variable.is_helper = dice.random() < 0.2
    planted = [dice.choice(variable.domain) for variable in dice.variables]
    for number in range(dice.randint(2, 5)):
        make = dice.choice(dice.makers)
        tries = (make() for _ in range(30))
        fitting = (each for each in tries if all(evaluator(part)(planted) for part in each) or dice.random() < 0.005)
        model.add(next(fitting, []), name=f"group {number % 2}")
    return model


class _Dice(ExpressionDice):
    booleans: list[Variable]
    integers: list[Variable]

    @property
    def makers(self) -> list[Callable[[], list[Any]]]:
        return [
            *(self.copy, self.line, self.equivalences, self.exclusions, self.parallel_rows, self.nested_clauses),
            *(self.boxes, self.overlapping_rows, self.late_ends, self.lookups),
            lambda: [self.row()],
            lambda: [self.relation()(self.choice([self.literal(), self.choice(self.booleans)]), self.simple())],
            lambda: [self.simple() | self.literal()],
            lambda: [self.choice(self.integers) <= self.choice([3, 9]) * self.choice(self.booleans) + self.small()],
            lambda: [self.condition(1)],
        ]

    def small(self) -> int:
        return self.randint(-2, 3)

    def factor(self) -> int:
        return self.choice([1, 1, 1, -1, -1, 2, -3])

    def relation(self) -> Callable[[Any, Any], Any]:
        return self.choice([Relation.EQ, Relation.LE, *Relation]).test

    def literal(self) -> Any:
        variable = self.choice(self.variables)
        return self.relation()(variable, self.choice(variable.domain))

    def truth(self, variable: Variable) -> Condition:
        return variable == self.randrange(2)

    def row(self) -> Any:
        terms = [self.choice([each, each, self.literal()]) for each in self.sample(self.variables, self.randint(1, 3))]
        return self.relation()(total(self.factor() * term for term in terms), self.small())

    def simple(self) -> Any:
        x, y = self.sample(self.variables, 2)
        makers: list[Callable[[], Any]] = [
            self.row,
            lambda: reduce(self.choice([operator.or_, operator.and_]), self.some(self.literal, 2, 3)),
            lambda: ~(self.literal() & self.literal()),
            lambda: self.relation()(total(self.some(self.literal, 2, 3)), self.randint(0, 3)),
            lambda: self.relation()(self.choice([1, -1]) * (x // self.choice([2, 3, -2])), self.choice([y, 0, 1])),
            lambda: self.relation()(self.choice([maximum, minimum])([x, self.factor() * y]), self.small()),
        ]
        return self.choice(makers)()

    def copy(self) -> list[Any]:
        x, y = self.sample(self.variables, 2)
        return [self.choice([1, 1, 2]) * x == self.factor() * y + self.choice([0, self.small()])]

    def line(self) -> list[Any]:
        """A lookup or a table that is linear, or nearly so."""
        (x, y), step, start = self.sample(self.variables, 2), self.factor(), self.small()
        values = [start + step * place + (self.random() < 0.1) for place in range(self.randint(2, 5))]
        return [self.choice([y == element(values, x), table([x, y], list(enumerate(values)))])]

    def lookups(self) -> list[Any]:
        """By one index, which may fall outside the terms or be among them."""
        index = self.choice(self.variables)
        terms: list[Any] = [*self.variables, self.small(), self.literal(), 70 * self.choice(self.booleans)]
        places = self.some(lambda: self.choice([index, index, self.factor() * index + self.small()]), 1, 2)
        chosen = total(self.factor() * element(self.choices(terms, k=self.randint(1, 4)), each) for each in places)
        return [self.relation()(chosen, self.choice(terms))]

    def equivalences(self) -> list[Any]:
        named = self.literal()
        names = map(self.truth, self.sample(self.booleans, 2))
        return [clause for name in names for clause in (name | ~named, ~name | named)]

    def exclusions(self) -> list[Any]:
        truths = [self.truth(each) for each in self.booleans]
        pairs = [~one | ~other for one, other in combinations(truths, 2) if self.random() < 0.85]
        return pairs + [self.relation()(total(truths[1:]), 1)] * self.randrange(2)

    def boxes(self) -> list[Any]:
        """Their places along one side are fixed."""
        places, side = self.sample(self.variables, self.randint(2, 4)), self.choice([1, -1])
        starts = [(self.randint(0, 3), each)[::side] for each in places]
        lengths: list[Any] = [
            (self.choice([0, 1, 1, 2, 2, 2, 3, 3]), self.choice([0, 1, 1, 2, each]))[::side] for each in places
        ]
        present = self.choice([None, [self.literal() for _ in places]])
        return [no_overlap(starts, lengths, strict=self.random() < 0.5, present=present)]

    def parallel_rows(self) -> list[Any]:
        form = total(self.factor() * each for each in self.sample(self.variables, 2))
        return self.some(lambda: self.relation()(self.factor() * form, self.small()), 2, 3)

    def overlapping_rows(self) -> list[Any]:
        """The terms of one stand in the other too."""
        x, y, z = self.sample(self.variables, 3)
        pair = self.factor() * x + self.factor() * y
        return [self.relation()(each, self.small()) for each in (pair, self.factor() * pair + self.factor() * z)]

    def late_ends(self) -> list[Any]:
        """A resource, and a row that says when one of its tasks ends."""
        chosen: list[Any] = self.sample(self.variables, 4)
        start, length, other, extra = chosen
        heights, factor = self.some(lambda: self.choice([1, 1, 2, extra]), 2, 2), self.choice([1, 1, 2])
        resource = cumulative([start, other], [length, self.randint(1, 2)], heights, self.choice([1, 2, 2, 3, extra]))
        return [resource, factor * (start + length) >= self.choice([0, extra]) + self.randint(1, 4)]

    def nested_clauses(self) -> list[Any]:
        """Clauses with parts in common, which are equal but not the same."""
        seeds = self.some(self.random, 3, 3)

        def part(seed: float) -> Any:
            twin = _Dice(seed)
            twin.variables = self.variables
            return twin.literal() if seed < 0.75 else twin.simple()

        return self.some(lambda: reduce(operator.or_, map(part, self.sample(seeds, self.randint(2, 3)))), 2, 3)

"""`lex_less`: lexicographic order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from cpcompare.model.bounds import bounds
from cpcompare.model.expressions import And, Condition, Constant, Expression, Operand, Or, Product, Sum, as_number
from cpcompare.model.globals.arguments import each, refuse_unequal_lengths
from cpcompare.model.globals.base import Define, Dice, Global, Terms

LARGEST_NUMERAL = 2**28  # the smallest integers among the solvers have 31 bits
MOST_BLOCKS_REPEATED = 16  # each block's condition names those before it, until a variable stands for them


def lex_less(xs: Iterable[Operand], ys: Iterable[Operand], strict: bool = True) -> Condition:
    """Where the lists first differ, `xs` has the smaller term. Unless `strict`, they may be equal."""
    earlier, later = each(as_number, xs, "lex_less", "first list"), each(as_number, ys, "lex_less", "second list")
    refuse_unequal_lengths("lex_less", xs=earlier, ys=later)
    return LexLess(earlier, later, bool(strict))


@dataclass(eq=False, repr=False)
class LexLess(Global, Condition):
    xs: Terms
    ys: Terms
    strict: bool = True

    @staticmethod
    def meaning(xs: tuple[int, ...], ys: tuple[int, ...], strict: bool) -> bool:
        return xs < ys if strict else xs <= ys

    def decomposition(self, define: Define) -> Iterator[Condition]:
        return _lexicographic(self.xs, self.ys, self.strict, define)

    @staticmethod
    def example(dice: Dice) -> Condition:
        count, spread = dice.length(), dice.one_of(1, 1, 1, 1000)
        xs, ys = ([term if spread == 1 else spread * term for term in dice.terms(count)] for _ in range(2))
        return lex_less(xs, ys, strict=dice.one_of(False, True))


def _lexicographic(earlier: Terms, later: Terms, strictly: bool, define: Define) -> Iterator[Condition]:
    """The lists are compared as numerals, which is linear. Long ones are cut into blocks that fit a machine word."""
    blocks = list(_numerals(earlier, later))
    decided: list[Condition] = []
    for position, (left, right) in enumerate(blocks, 1):
        if len(decided) >= MOST_BLOCKS_REPEATED:
            decided = [define(Or(*decided)) == 1]
        in_order = left < right if strictly and position == len(blocks) else left <= right
        yield Or(*decided, in_order) if decided else in_order
        decided.append(left < right)
    if not blocks:
        yield Or() if strictly else And()


def _numerals(earlier: Sequence[Expression], later: Sequence[Expression]) -> Iterator[tuple[Expression, Expression]]:
    blocks: list[list[tuple[int, Expression, Expression]]] = []
    weight = LARGEST_NUMERAL
    for left, right in reversed(list(zip(earlier, later, strict=True))):
        ends = [*bounds(left), *bounds(right)]
        if not blocks or weight * max(1, *map(abs, ends)) >= LARGEST_NUMERAL:
            blocks.append([])
            weight = 1
        blocks[-1].append((weight, left, right))
        weight *= max(ends) - min(ends) + 1
    for block in reversed(blocks):
        yield (
            Sum(*[Product(Constant(weight), left) for weight, left, _ in reversed(block)]),
            Sum(*[Product(Constant(weight), right) for weight, _, right in reversed(block)]),
        )

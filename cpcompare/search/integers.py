"""The guard for solvers that compute in machine integers."""

from collections.abc import Iterable

from cpcompare.model.bounds import magnitude
from cpcompare.model.expressions import Expression
from cpcompare.model.notation import describe
from cpcompare.search.tally import Unsupported


def refuse_large_numbers(expressions: Iterable[Expression], bits: int) -> None:
    """A larger number would wrap without a word."""
    for expression in expressions:
        if magnitude(expression) >= 2**bits:
            raise Unsupported(f"{describe(expression, 60)} could reach 2^{bits}, past this solver's integers")

"""Figures that may be too large to write out, or for a float."""

from decimal import Decimal
from fractions import Fraction

from cpcompare.report.numbers import significant, whole

LONGEST_EXACT = 10**24
LONGEST_ROUNDED = 10**15


def exact(number: int | None) -> str:
    return whole(number) if number is None or number < LONGEST_EXACT else rounded(number)


def rounded(number: int | Fraction) -> str:
    """Three significant digits."""
    if number >= LONGEST_ROUNDED:
        return f"{Decimal(round(number)):.2e}".replace("e+", "e")
    return whole(number) if isinstance(number, int) and number < 1000 else significant(float(number))


def factor(number: Fraction | None) -> str:
    return "" if number is None else f"{rounded(number)}x"


def with_interval(value: int, low: int | None, high: int | None) -> list[str]:
    """An estimate and its interval, in the digits that the interval makes worth reading."""
    if low is None or high is None:
        return [rounded(value), ""]
    if low == high:
        return [exact(value), "all probes agree"]
    places = min(0, 1 - Decimal(high - value).adjusted())
    shown = [rounded(each) if high >= LONGEST_ROUNDED else whole(round(each, places)) for each in (value, low, high)]
    return [shown[0], f"{shown[1]} to {shown[2]}"]

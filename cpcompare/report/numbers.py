"""Figures as people read them. A figure that is missing is blank."""

import math


def whole(number: int | None) -> str:
    return "" if number is None else f"{number:,}"


def significant(number: float) -> str:
    """Three significant digits, never in exponent form."""
    rounded = float(f"{number:.3g}")
    decimals = max(0, 2 - math.floor(math.log10(rounded))) if rounded > 0 else 0
    return f"{rounded:,.{decimals}f}"


def seconds(duration: float | None) -> str:
    if duration is None:
        return ""
    return f"{significant(duration * 1000)} ms" if duration < 0.9995 else f"{significant(duration)} s"


def ratio(factor: float | None) -> str:
    return "" if factor is None else f"{significant(factor)}x"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"

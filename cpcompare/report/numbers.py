"""Figures as people read them. A figure that is missing is blank."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from cpcompare.parameters import as_text
from cpcompare.ratio import Ratio

WIDEST_INTERVAL = 100  # its upper end over its lower. A wider one says nothing.
DURATION = re.compile(r"(?:(?P<start>[\d,.]+) to )?(?P<figure>[\d,.]+) (?P<unit>ms|s)\b")
SEED_NUMBER, MOST_SEEDS = re.compile(r"(?<=\bseed=)(-?\d+)"), 4
UNITS = {"ms": 1e-3, "s": 1.0}


def whole(number: int | None) -> str:
    return "" if number is None else f"{number:,}"


def significant(number: float) -> str:
    """Three significant digits, never in exponent form."""
    if 0.001 <= number < 99:  # most are, and a report has many
        return f"{number:#.3g}"
    rounded = float(f"{number:.3g}")
    decimals = max(0, 2 - math.floor(math.log10(rounded))) if rounded > 0 else 0
    return f"{rounded:,.{decimals}f}"


def any_figure(figure: object) -> str:
    """Of a solver's own, whose unit and precision are unknown."""
    if isinstance(figure, float):
        return f"{figure:,.6g}" if abs(figure) < 10**5 else f"{figure:,.0f}"
    return whole(figure) if type(figure) is int else "" if figure is None else as_text(figure)


def seconds(duration: float | None, beside_s: float = 0) -> str:
    """In the unit of the duration that it stands beside, if that is longer."""
    if duration is None:
        return ""
    return f"{significant(duration * 1000)} ms" if max(duration, beside_s) < 0.9995 else f"{significant(duration)} s"


def ratio(factor: float | None) -> str:
    return "" if factor is None else f"{significant(factor)}x"


def ratio_with_interval(factor: Ratio | None, tie_mark: str = "") -> str:
    if factor is None or factor.low is None or factor.high is None:
        return ratio(factor.value if factor else None)
    mark = "" if factor.is_above() or factor.is_below() else tie_mark
    if factor.high > WIDEST_INTERVAL * factor.low:
        return mark + ratio(factor.value)
    return f"{mark}{ratio(factor.value)} [{significant(factor.low)}, {significant(factor.high)}]"


def span(durations: tuple[float, float] | None) -> str:
    if durations is None:
        return ""
    least, most = map(seconds, durations)
    return f"{least.removesuffix(most[most.index(' ') :])} to {most}"


def in_one_unit(cells: Sequence[str]) -> tuple[str, list[str]]:
    """The unit of the longest of a column's durations, if it has any, and its cells as bare figures in that unit."""
    unit = max(
        (found["unit"] for cell in cells for found in DURATION.finditer(cell)), key=UNITS.__getitem__, default=""
    )

    def bare(found: re.Match[str]) -> str:
        figures = (float(text.replace(",", "")) for text in (found["start"], found["figure"]) if text)
        return " to ".join(significant(figure * UNITS[found["unit"]] / UNITS[unit]) for figure in figures)

    return unit, [DURATION.sub(bare, cell) for cell in cells]


def a_few(names: Sequence[str], most: int) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + f" and {more:,} more" * (more > 0)


def over_seeds(texts: Iterable[str]) -> list[str]:
    """Texts that differ only in their seeds become one, which lists those."""
    alike = defaultdict(list)
    for text in texts:
        parts = SEED_NUMBER.split(text)
        alike[tuple(parts[::2])].append(parts[1::2])

    def listed(seeds: Iterable[str]) -> str:
        first, *others = dict.fromkeys(seeds)
        return f"[{a_few([first, *others], MOST_SEEDS)}]" if others else first

    return [
        "".join(chain.from_iterable(zip(words, [*map(listed, zip(*seeds, strict=True)), ""], strict=True)))
        for words, seeds in alike.items()
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float | None) -> str:
    """Never rounded to all or nothing."""
    if share is None:
        return ""
    return ">99.9%" if 0.9995 <= share < 1 else "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"

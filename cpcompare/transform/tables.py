"""Tables for a library that has no wildcards and reads each row.

A table may give way to smaller ones that share a new column, whose value the others determine. They form no cycle, so
arc consistency on each is arc consistency on the whole.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, groupby, product
from operator import itemgetter
from typing import NamedTuple

from cpcompare.model.constraints import ANY, Row
from cpcompare.transform.forms import FEW_VALUES, Listing

MOST_ROWS, MOST_ROWS_A_ROW = 1000, 20  # past both, a table is not expanded
MOST_CLASSED_COLUMNS = 8  # finding the classes takes time in the square of the width
WORTHWHILE = 4  # times fewer rows, for which smaller tables are worth their new column
LONG_TABLE = 2**16
SAMPLED_ROWS = 2**12


class Expansion(NamedTuple):
    """A column that has classes holds the number of its value's class."""

    rows: list[Row]
    classes: dict[int, list[Row]]  # by column, each value with its class


class Halves(NamedTuple):
    """The heads of the rows, each before the number of its set of tails, and the tails, each after such a number."""

    cut: int  # the columns of a head
    numbers: range
    heads: tuple[Row, ...]
    tails: tuple[Row, ...]


def halves(rows: Sequence[Row]) -> Halves | None:
    """Of a long table in which the same tails follow many heads. A sample chooses the cut, and only the cut."""
    if len(rows) < LONG_TABLE or len(rows[0]) > MOST_CLASSED_COLUMNS:
        return None
    sample = rows[len(rows) // 2 : len(rows) // 2 + SAMPLED_ROWS]
    tried = filter(None, (_cut(sample, cut) for cut in range(1, len(rows[0]) - 1)))
    if not (best := min(tried, key=_length, default=None)) or _length(best) > 0.9 * SAMPLED_ROWS:
        return None
    whole = _cut(rows, best.cut)
    return whole if whole and WORTHWHILE * _length(whole) <= len(rows) else None


def _cut(rows: Sequence[Row], cut: int) -> Halves | None:
    """None unless a head determines its number: its rows must stand together, and it must have no wildcard."""
    numbers: dict[tuple[Row, ...], int] = {}
    heads, tail_of = dict[Row, int](), itemgetter(slice(cut, None))
    for head, own in groupby(rows, itemgetter(slice(cut))):
        if head in heads or ANY in head:
            return None
        heads[head] = numbers.setdefault(tuple(map(tail_of, own)), len(numbers))
    tails = tuple((number, *tail) for own, number in numbers.items() for tail in own)
    return Halves(cut, range(len(numbers)), tuple((*head, number) for head, number in heads.items()), tails)


def _length(split: Halves) -> int:
    return len(split.heads) + len(split.tails)


def expansion(listed: Listing) -> Expansion | None:
    """A row for each value of a wildcard, or for each class of values that no row tells apart. None if too many."""
    rows, domains = listed.rows, [variable.domain for variable in listed.variables]
    most, count = max(MOST_ROWS, MOST_ROWS_A_ROW * len(rows)), _count(rows, domains)
    if count > MOST_ROWS and len(domains) <= MOST_CLASSED_COLUMNS and max(map(len, domains)) <= FEW_VALUES:
        classes = {place: own for place, domain in enumerate(domains) if (own := _classes(rows, place, domain))}
        columns = zip(*rows, strict=True)
        coded = [map(classes[at].get, cells, cells) if at in classes else cells for at, cells in enumerate(columns)]
        merged = list(dict.fromkeys(zip(*coded, strict=True)))
        codes = [sorted(set(classes[at].values())) if at in classes else each for at, each in enumerate(domains)]
        if _count(merged, codes) <= min(most, count // WORTHWHILE):
            return Expansion(_expanded(merged, codes), {at: list(own.items()) for at, own in classes.items()})
    return Expansion(_expanded(rows, domains), {}) if count <= most else None


def _classes(rows: list[Row], place: int, domain: Sequence[int]) -> dict[int, int]:
    """Two values have one number if the rest of their rows is the same. Empty unless that halves the values."""
    rests = defaultdict(list)
    for row in rows:
        rests[row[place]].append(row[:place] + row[place + 1 :])
    numbers: dict[frozenset[Row], int] = {}
    classes = {value: numbers.setdefault(frozenset(rests[value]), len(numbers)) for value in domain}
    return classes if 2 * len(numbers) <= len(domain) else {}


def _choices(row: Row, domains: Sequence[Sequence[int]]) -> list[Sequence[int]]:
    return [domain if cell is ANY else (cell,) for domain, cell in zip(domains, row, strict=True)]


def _count(rows: list[Row], domains: Sequence[Sequence[int]]) -> int:
    return sum(math.prod(map(len, _choices(row, domains))) if ANY in row else 1 for row in rows)


def _expanded(rows: list[Row], domains: Sequence[Sequence[int]]) -> list[Row]:
    return list(dict.fromkeys(chain.from_iterable(product(*_choices(row, domains)) for row in rows)))

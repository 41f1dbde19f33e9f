"""A small table with two values in each column, as its prime implicates, which keep it arc consistent."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from cpcompare.search.propagate.interface import Network, opposite
from cpcompare.search.propagate.propagators.rows import WILD, Rows

MOST_COLUMNS = 4
WIDEST_GAP = 8
Nogood = tuple[tuple[int, bool], ...]  # some columns, and whether each has its greater value


class Booleans(NamedTuple):
    ends: list[tuple[int, int]]
    nogoods: list[Nogood]

    def post(self, network: Network, variables: Sequence[int]) -> None:
        for variable, (least, greatest) in zip(variables, self.ends, strict=True):
            if network.bounds(variable) != (least, greatest):
                network.clause([network.at_least(variable, least)])
                network.clause([network.at_most(variable, greatest)])
            network.exclude(variable, range(least + 1, greatest))
        highs = [network.at_least(each, least + 1) for each, (least, _) in zip(variables, self.ends, strict=True)]
        escapes = [(high, opposite(high)) for high in highs]
        for nogood in self.nogoods:
            network.clause([escapes[column][is_high] for column, is_high in nogood])


def as_booleans(table: Rows) -> Booleans | None:
    if not 0 < table.count <= 2**MOST_COLUMNS or not 0 < (cells := table.cells).shape[1] <= MOST_COLUMNS:
        return None
    columns = [set(column) for column in cells.T.tolist()]
    if any(len(values) > 2 or WILD in values or max(values) - min(values) > WIDEST_GAP for values in columns):
        return None
    rows = frozenset(map(tuple, (cells > cells.min(axis=0)).tolist()))
    return Booleans([(min(values), max(values)) for values in columns], _shortest_nogoods(rows, len(columns)))


@cache
def _shortest_nogoods(rows: frozenset[tuple[bool, ...]], width: int) -> list[Nogood]:
    nogoods: list[Nogood] = []
    for length in range(1, width + 1):
        for columns in combinations(range(width), length):
            allowed = {tuple(row[column] for column in columns) for row in rows}
            for truths in product((False, True), repeat=length):
                nogood = tuple(zip(columns, truths, strict=True))
                if truths not in allowed and not any(set(shorter) <= set(nogood) for shorter in nogoods):
                    nogoods.append(nogood)
    return nogoods

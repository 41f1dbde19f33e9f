"""Many rows that each forbid two literals together make one stronger row, for a clique of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from cpcompare.search.propagate.network.network import Truths
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Matrix, Rows, added_by

MOST_STEPS = 10**6  # after which the edges that are left stand alone


def with_cliques(rows: Rows, is_literal: Truths, ends: Ends) -> Rows:
    """A vertex is twice a column, plus 1 for the opposite of its literal."""
    matrix, (least, greatest) = rows
    most, is_plain = matrix.most(ends), is_literal[matrix.columns] & (abs(matrix.factors) == 1)
    is_edge = (matrix.lengths == 2) & matrix.by_row(is_plain, np.logical_and) & (greatest == least + 1)
    pairs = matrix.only(is_edge[matrix.rows])
    vertices = 2 * pairs.columns + ((pairs.factors < 0) == (greatest < most)[pairs.rows])
    cliques = list(_covering_cliques(vertices.reshape(-1, 2).tolist()))
    members = np.fromiter(chain.from_iterable(cliques), np.int64)
    owners = np.repeat(np.arange(len(cliques)), list(map(len, cliques)) or 0)
    joined = Matrix.of(len(cliques), owners, members >> 1, 1 - 2 * (members & 1))
    added = Rows.at_most(joined, 1 - added_by(owners, members & 1, len(cliques)), ends)
    return rows.at(np.flatnonzero(~is_edge)).followed_by(added.at(np.flatnonzero(joined.lengths)))


def _covering_cliques(edges: Sequence[list[int]]) -> Iterator[list[int]]:
    """Greedily."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    covered: dict[int, set[int]] = defaultdict(set)
    for one, other in edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    steps = 0
    for one, other in edges:
        if other not in covered[one]:
            clique, common = [one, other], neighbours[one] & neighbours[other] if steps < MOST_STEPS else set()
            steps += min(len(neighbours[one]), len(neighbours[other]))
            while common:
                steps += len(common)
                clique.append(min(common - covered[one] or common))
                common &= neighbours[clique[-1]]
            for member in clique:
                covered[member].update(clique)
            yield clique

"""Adds up rows under the weights that a simplex method suggests (Glover's surrogate, 1965).

The sum is formed in integers, so it follows from the rows whatever the weights are, and rounding can change no answer.
"""

import numpy as np

from cpcompare.search.native.jit import inline
from cpcompare.search.native.records import Array, Changing, Room, filled, reader, record
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Rows

LARGEST_WEIGHT, LARGEST_SUM = 2.0**44, 2.0**59
SLIGHT = 0.01  # a row that can move the objective no further has its weight only from breaking ties


@record
class Weighting:
    starts: Array[int]  # of each row's cells
    columns: Array[int]
    factors: Array[int]
    least: Array[int]  # the limits of each row
    greatest: Array[int]
    reaches: Array[float]  # the most that each can add to a sum, by magnitude

    count: Changing  # of the rows that are added up
    rows: Array[int]
    duals: Array[float]  # a positive one takes the row's upper limit
    weights: Array[int]


weighting_at = reader(Weighting)


def weighting_of(rows: Rows, ends: Ends) -> Weighting:
    fields = {name: getattr(rows.matrix, name) for name in ("starts", "columns", "factors")} | rows.limits._asdict()
    fields |= dict.fromkeys(("rows", "weights"), Room(rows.matrix.height))
    return filled(Weighting, fields | {"reaches": rows.reaches(ends), "duals": np.zeros(rows.matrix.height)})


@inline
def choose_weights(w: Weighting) -> None:
    """The dual values, scaled up as far as is safe."""
    reach, largest = 0.0, 0.0
    for place in range(w.count):
        reach, largest = reach + abs(w.duals[place]) * w.reaches[w.rows[place]], max(largest, abs(w.duals[place]))
    if not 1e-30 < reach < 1e100:  # nor is it if a dual value is not a number
        w.count = 0
    for place in range(w.count):
        w.weights[place] = int(w.duals[place] * min(LARGEST_WEIGHT / largest, LARGEST_SUM / reach))


@inline
def count_uses(w: Weighting, uses: Array[int]) -> None:
    for place in range(w.count):
        uses[w.rows[place]] += abs(w.duals[place]) * w.reaches[w.rows[place]] > SLIGHT


@inline
def add_up(w: Weighting, totals: Array[int]) -> tuple[int, int]:
    """Adds to the coefficient of each column. Returns the most that their sum can be, and the effort."""
    bound = effort = 0
    for place in range(w.count):
        row, weight = w.rows[place], w.weights[place]
        bound += weight * (w.greatest[row] if weight > 0 else w.least[row])
        effort += 10 + w.starts[row + 1] - w.starts[row]
        for cell in range(w.starts[row], w.starts[row + 1]):
            totals[w.columns[cell]] += weight * w.factors[cell]
    return bound, effort

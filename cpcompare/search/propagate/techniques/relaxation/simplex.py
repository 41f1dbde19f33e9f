"""The dual simplex method (Lemke, 1954) for a small program, which it solves again sooner than HiGHS can be called.

The unknowns are the columns, and then the value of each row. All have two bounds, so any basis can start it. Only the
tight rows and the basic columns, which are as many, have a part in the inverse, so a row costs little until it is
violated. Nothing here needs to be exact: it only suggests a weight for each row.
"""

import numpy as np

from cpcompare.search.native.jit import inline, kernel
from cpcompare.search.native.records import Array, Changing, Room, Words, filled, reader, record
from cpcompare.search.propagate.state import NONE
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends, Matrix, Rows
from cpcompare.search.propagate.techniques.relaxation.weighting import Weighting

FEASIBLE, LEAST_PIVOT, NEGLIGIBLE = 1e-6, 1e-7, 1e-11
MOST_TIGHT = 500  # rows at once
MOST_PIVOTS, PIVOTS_A_LINE = 2000, 30  # before the basis is emptied
SLOW_SOLVE, MOST_DEBT = 2 * 10**6, 4 * 10**7
TIE_BREAK = 1e-6  # the most that a column's whole range adds to the cost, so that the method does not go in circles


@record
class Simplex:
    columns: int
    size: int  # columns and rows
    cell_count: int
    sources: Array[int]  # the relaxation's number for each column
    starts: Array[int]  # of each unknown's cells: a column's rows, or a row's columns
    partners: Array[int]
    cells: Array[float]
    costs: Array[float]
    objective: int  # a column, whose cost is 1 or -1
    rows: Array[int]  # the place of each in the pool,
    norms: Array[float]  # and what it has been divided by

    lower: Array[float]
    upper: Array[float]
    values: Array[float]
    reduced_costs: Array[float]  # how the cost grows with each unknown that is not basic
    pivot_row: Array[float]  # and how the one that is to leave the basis does
    candidates: Array[int]

    places: Array[int]  # of a basic column or a tight row in these two lists, or NONE
    basic: Array[int]
    tight: Array[int]
    rank: Changing  # the length of both
    width: int  # of the inverse, which is one more than the rank may be
    inverse: Array[float]  # for each tight row, how each basic column grows with it
    pushes: Array[float]  # on each tight row, which the basic columns must make up for
    shifts: Array[float]  # by which they do

    pivots: Changing  # since the basis was last emptied
    effort: Changing  # of the latest solve
    debt: Changing  # by which those so far have taken more than HiGHS is likely to
    is_slow: Changing


simplex_at = reader(Simplex)


def simplex_of(rows: Rows, places: Words, ends: Ends, objective: int, sign: int) -> Simplex:
    """For the rows at these places in the pool. The objective times the sign is to be as large as possible."""
    (matrix, limits), sources = rows, np.union1d(rows.matrix.columns, [objective])
    columns, ends, objective = len(sources), ends.at(sources), int(sources.searchsorted(objective))
    size, width = columns + matrix.height, 2 + min(MOST_TIGHT, columns, matrix.height)
    cells = sources.searchsorted(matrix.columns), columns + matrix.rows
    both_ways = Matrix.of(size, np.concatenate(cells), np.concatenate(cells[::-1]), np.tile(matrix.factors, 2))
    costs = np.zeros(size)
    costs[:columns] = np.random.default_rng(0).uniform(0.5, 1, columns) * TIE_BREAK / (1 + ends.greatest - ends.least)
    costs[objective] = -sign
    fields = {
        "columns": columns,
        "size": size,
        "cell_count": len(matrix.rows),
        "sources": sources,
        "starts": both_ways.starts,
        "partners": both_ways.columns,
        "cells": both_ways.factors / matrix.norms[np.maximum(both_ways.rows, both_ways.columns) - columns],
        "costs": costs,
        "objective": objective,
        "rows": places,
        "norms": matrix.norms,
        "lower": np.concatenate([ends.least, limits.least / matrix.norms]),
        "upper": np.concatenate([ends.greatest, limits.greatest / matrix.norms]),
        "reduced_costs": costs.copy(),
        "places": np.full(size, NONE),
        "width": width,
        "inverse": Room(width**2),
        **dict.fromkeys(("values", "pivot_row", "candidates"), Room(size)),
        **dict.fromkeys(("basic", "tight", "pushes", "shifts"), Room(width)),
    }
    return filled(Simplex, fields)


@inline
def is_basic(p: Simplex, unknown: int) -> bool:
    return (p.places[unknown] == NONE) != (unknown < p.columns)


@kernel
def empty_basis(p: Simplex) -> None:
    """It also rids the method of its rounding errors."""
    p.rank = p.pivots = 0
    for unknown in range(p.size):
        p.places[unknown], p.values[unknown], p.reduced_costs[unknown] = NONE, 0.0, p.costs[unknown]


@kernel
def _move(p: Simplex, unknown: int, step: float) -> None:
    """One that is not basic. The basic columns follow later."""
    p.values[unknown] += step
    if unknown >= p.columns:
        p.pushes[p.places[unknown]] += step
        return
    p.effort += 2 * (p.starts[unknown + 1] - p.starts[unknown])
    for cell in range(p.starts[unknown], p.starts[unknown + 1]):
        row = p.partners[cell]
        if p.places[row] == NONE:
            p.values[row] += p.cells[cell] * step
        else:
            p.pushes[p.places[row]] -= p.cells[cell] * step


@kernel
def _follow(p: Simplex) -> None:
    """Move the basic columns so that the tight rows are where they should be."""
    rank, shifts = p.rank, p.shifts
    for place in range(rank):
        shifts[place] = 0.0
    for line in range(rank):
        push, p.pushes[line] = p.pushes[line], 0.0
        if push:
            p.effort += rank
            for place in range(rank):
                shifts[place] += push * p.inverse[line * p.width + place]
    for place in range(rank):
        column, shift = p.basic[place], shifts[place]
        if abs(shift) > NEGLIGIBLE:
            p.values[column] += shift
            p.effort += 2 * (p.starts[column + 1] - p.starts[column])
            for cell in range(p.starts[column], p.starts[column + 1]):
                if p.places[p.partners[cell]] == NONE:
                    p.values[p.partners[cell]] += p.cells[cell] * shift


@kernel
def take_bounds(p: Simplex) -> None:
    """Put each unknown that is not basic at the bound that its reduced cost prefers."""
    p.effort += 3 * p.size
    for unknown in range(p.size):
        if not is_basic(p, unknown):
            least, greatest = p.lower[unknown], p.upper[unknown]
            value, reduced_cost = p.values[unknown], p.reduced_costs[unknown]
            is_low = reduced_cost > 0 if abs(reduced_cost) > NEGLIGIBLE else value - least < greatest - value
            bound = least if is_low else greatest
            if bound != value:
                _move(p, unknown, bound - value)
                p.values[unknown] = bound
    _follow(p)


@inline
def excess(p: Simplex, unknown: int) -> float:
    """Over its upper bound or, as a negative number, under its lower one."""
    return p.values[unknown] - min(max(p.values[unknown], p.lower[unknown]), p.upper[unknown])


@kernel
def most_violated(p: Simplex) -> int:
    """NONE at the optimum."""
    worst, most = NONE, FEASIBLE
    p.effort += 2 * (p.size - p.columns + p.rank)
    for place in range(p.columns - p.rank, p.size):
        unknown = place if place >= p.columns else p.basic[p.columns - 1 - place]
        if abs(excess(p, unknown)) > most:
            worst, most = unknown, abs(excess(p, unknown))
    return worst


@inline
def _add_to_pivot_row(p: Simplex, row: int, factor: float) -> None:
    p.effort += p.starts[row + 1] - p.starts[row]
    for cell in range(p.starts[row], p.starts[row + 1]):
        p.pivot_row[p.partners[cell]] += factor * p.cells[cell]


@inline
def _find_pivot_row(p: Simplex, leaving: int) -> None:
    for column in range(p.columns):
        p.pivot_row[column] = 0.0
    for line in range(p.rank):
        p.pivot_row[p.tight[line]] = 0.0
    if leaving < p.columns:
        p.pivot_row[leaving] = 1.0
    else:
        _add_to_pivot_row(p, leaving, 1.0)
    for place in range(p.rank):
        factor = p.pivot_row[p.basic[place]]
        if factor:
            p.effort += 2 * p.rank
            for line in range(p.rank):
                p.pivot_row[p.tight[line]] += factor * p.inverse[line * p.width + place]
    for line in range(p.rank):
        if abs(p.pivot_row[p.tight[line]]) > NEGLIGIBLE:
            _add_to_pivot_row(p, p.tight[line], -p.pivot_row[p.tight[line]])


@inline
def _not_basic(p: Simplex, place: int) -> int:
    """Places up to `columns + rank` cover all such unknowns, and the basic columns too."""
    return place if place < p.columns else p.tight[place - p.columns]


@inline
def _way_across(p: Simplex, unknown: int) -> float:
    return p.lower[unknown] + p.upper[unknown] - 2 * p.values[unknown]


@inline
def _entering(p: Simplex, need: float) -> int:
    """The cheapest that can meet the need, once cheaper ones have crossed to their other bounds. NONE if none can."""
    count = 0
    p.effort += 5 * (p.columns + p.rank)
    for place in range(p.columns + p.rank):
        unknown = _not_basic(p, place)
        entry = p.pivot_row[unknown]
        if abs(entry) > LEAST_PIVOT and entry * need * _way_across(p, unknown) > 0 and not is_basic(p, unknown):
            p.candidates[count] = unknown
            count += 1
    left = abs(need)
    while count:
        best, least = 0, 0.0
        p.effort += 4 * count
        for place in range(count):
            ratio = (abs(p.reduced_costs[p.candidates[place]]) + NEGLIGIBLE) / abs(p.pivot_row[p.candidates[place]])
            if place == 0 or ratio < least:
                best, least = place, ratio
        unknown, count = p.candidates[best], count - 1
        left -= abs(p.pivot_row[unknown] * _way_across(p, unknown))
        if left <= FEASIBLE:
            return unknown
        _move(p, unknown, _way_across(p, unknown))
        p.candidates[best] = p.candidates[count]
    return NONE


@inline
def _update_inverse(p: Simplex, leaving: int, entering: int, step: float) -> None:
    """`shifts` are those of the entering unknown's step. It gains what joins it, and then loses what does not stay."""
    inverse, width, lines, places = p.inverse, p.width, p.rank, p.rank
    for place in range(p.rank + 1):
        inverse[p.rank * width + place] = inverse[place * width + p.rank] = 0.0
    if entering < p.columns:
        p.basic[places], p.places[entering], p.shifts[places] = entering, places, step
        places += 1
    if leaving >= p.columns:
        p.tight[lines], p.places[leaving], p.pivot_row[leaving] = leaving, lines, -1.0
        lines += 1
    for line in range(lines):
        if abs(p.pivot_row[p.tight[line]]) > NEGLIGIBLE:
            factor = p.pivot_row[p.tight[line]] / (p.pivot_row[entering] * step)
            p.effort += places
            for place in range(places):
                inverse[line * width + place] -= factor * p.shifts[place]
    if leaving < p.columns:
        places, gap = places - 1, p.places[leaving]
        for line in range(lines):
            inverse[line * width + gap] = inverse[line * width + places]
        p.basic[gap] = p.basic[places]
        p.places[p.basic[gap]], p.places[leaving] = gap, NONE
    if entering >= p.columns:
        lines, gap = lines - 1, p.places[entering]
        for place in range(places):
            inverse[gap * width + place] = inverse[lines * width + place]
        p.tight[gap] = p.tight[lines]
        p.places[p.tight[gap]], p.places[entering] = gap, NONE
    p.rank = lines


@kernel
def pivot(p: Simplex, leaving: int) -> bool:
    """Bring a violated unknown to its bound. If nothing can, `pivot_row` shows why. The inverse needs room to grow."""
    bound = p.upper[leaving] if excess(p, leaving) > 0 else p.lower[leaving]
    _find_pivot_row(p, leaving)
    entering = _entering(p, bound - p.values[leaving])
    _follow(p)
    if entering == NONE:
        return False
    step = (bound - p.values[leaving]) / p.pivot_row[entering]
    step = step if step else FEASIBLE  # the shifts are divided by it
    _move(p, entering, step)
    _follow(p)
    reduced_cost = p.reduced_costs[entering] / p.pivot_row[entering]
    for place in range(p.columns + p.rank):
        p.reduced_costs[_not_basic(p, place)] -= reduced_cost * p.pivot_row[_not_basic(p, place)]
    _update_inverse(p, leaving, entering, step)
    p.reduced_costs[leaving], p.values[leaving] = reduced_cost, bound
    p.pivots += 1
    return True


@inline
def _suggest_weights(p: Simplex, w: Weighting, stuck: int) -> None:
    """The dual values of the tight rows or, if an unknown cannot be brought within its bounds, its pivot row."""
    sign = -1.0 if stuck == NONE or excess(p, stuck) > 0 else 1.0
    source, w.count = p.reduced_costs if stuck == NONE else p.pivot_row, 0
    for line in range(p.rank + (stuck >= p.columns)):
        row, dual = (p.tight[line], source[p.tight[line]]) if line < p.rank else (stuck, -1.0)
        if abs(dual) > NEGLIGIBLE:
            w.rows[w.count], w.duals[w.count] = p.rows[row - p.columns], sign * dual / p.norms[row - p.columns]
            w.count += 1


@inline
def optimise(p: Simplex, w: Weighting, least_reach: float, effort: int) -> bool:
    """Until the objective falls short, or so much effort is spent. True at the optimum."""
    if p.pivots > MOST_PIVOTS + PIVOTS_A_LINE * p.rank or not abs(p.values[p.objective]) < 2.0**60:
        empty_basis(p)
    p.effort, stuck, is_optimal = 0, NONE, False
    take_bounds(p)
    while stuck == NONE and -p.costs[p.objective] * p.values[p.objective] > least_reach and p.effort < effort:
        leaving = most_violated(p)
        is_optimal = leaving == NONE
        if is_optimal or (leaving >= p.columns and p.rank + 1 == p.width):
            break
        stuck = NONE if pivot(p, leaving) else leaving
    _suggest_weights(p, w, stuck)
    p.debt = max(p.debt + p.effort - SLOW_SOLVE, 0)
    p.is_slow = p.debt > MOST_DEBT
    return is_optimal

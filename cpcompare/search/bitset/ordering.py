"""Which variable comes next, and in what order its values are tried."""

from cpcompare.search.bitset.domains import size
from cpcompare.search.bitset.lanes import RANK, RANK_BITS
from cpcompare.search.bitset.state import Order, Prune, State
from cpcompare.search.native.bits import call
from cpcompare.search.native.jit import inline, kernel

HEAVIEST = 2**42  # a variable with one value left comes before any other


@inline
def next_variable(s: State, depth: int) -> int:
    if s.order == Order.INPUT:
        return depth
    if not s.keeps_path:
        return s.smallest & RANK
    takes_smallest = s.order == Order.DOM or (s.order == Order.DOM_WDEG and s.smallest >> RANK_BITS == 1)
    if s.lane_width and s.decisions == s.size and takes_smallest:
        put_on_path(s, depth, s.smallest & RANK)
        return s.smallest & RANK
    return choose_among(s, depth, s.decisions if depth < s.decisions else s.size)


@kernel
def choose_among(s: State, depth: int, stop: int) -> int:
    """Move the best of the free variables `path[depth:stop]` to the front of them. Ties go to the first declared."""
    best = s.path[depth]
    if s.order == Order.PLUG_IN:
        best = call(s.variable_order, s, depth, stop)
    else:
        best_size, best_weight = 1, 0
        for index in range(depth, stop):
            variable = s.path[index]
            if variable > best and best_weight == HEAVIEST and s.prune != Prune.CHECK:  # no domain is empty
                continue
            values = 1 if s.order == Order.INPUT else size(s, variable)
            weight = s.variables[variable].weight if s.order == Order.DOM_WDEG and depth >= s.shared_depth else 1
            weight = HEAVIEST if values == 1 else weight
            lead = best_size * weight - values * best_weight  # compares size over weight without dividing
            if best_weight and (variable < s.decisions) != (best < s.decisions):  # a helper never leads
                lead = best - variable
            if lead > 0 or (lead == 0 and variable < best):
                best, best_size, best_weight = variable, values, weight
    put_on_path(s, depth, best)
    return best


@inline
def put_on_path(s: State, depth: int, variable: int) -> None:
    displaced, place = s.path[depth], s.variables[variable].depth
    s.path[depth], s.path[place] = variable, displaced
    s.variables[displaced].depth = place
    s.variables[variable].depth = depth

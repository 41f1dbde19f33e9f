"""Where the search lets others look at single nodes. None of it runs unless something has asked."""

from cpcompare.search.bitset.backjumping import blame_everything, jumps_over
from cpcompare.search.bitset.native.bits import call
from cpcompare.search.bitset.native.jit import inline, kernel
from cpcompare.search.bitset.state import NONE, Event, State


@kernel
def steer(s: State, depth: int, variable: int, position: int) -> int:
    """The position to try in place of this one, or NONE to leave it out."""
    s.depth, s.assigned = depth, variable
    chosen = call(s.value_order, s, variable, position)
    if chosen == NONE and s.backjumps:
        blame_everything(s)
        jumps_over(s, depth, False)
    return chosen


@inline
def review(s: State, depth: int, promising: bool) -> bool:
    """Whether a node is still promising after the extra test."""
    if promising and s.extra_test and not call(s.extra_test, s, depth, 0):
        promising, s.group = False, s.groups - 1
        blame_everything(s)
    s.levels[depth].count_before = s.count
    if s.attributes and not promising:
        s.failures[(depth + 1) * s.groups + s.group] += 1
    if depth < s.watched_depth:
        call(s.on_node, s, depth, Event.ENTERED.value if promising else Event.PRUNED.value)
    return promising


@inline
def leave(s: State, depth: int) -> None:
    s.levels[depth].useful += s.count > s.levels[depth].count_before
    if depth < s.watched_depth:
        call(s.on_node, s, depth, Event.LEFT.value)

"""The trail: each literal that has become true, in order, with its reason and with what is needed to undo it."""

from cpcompare.search.native.bits import count
from cpcompare.search.native.growing import make_room
from cpcompare.search.native.jit import inline, kernel
from cpcompare.search.propagate.kernel.literals import ON_VALUE, VALUE_SHIFT, VIEW
from cpcompare.search.propagate.state import State

# The words of an entry, which is known by the index of its first. Entry 0 stands for all that holds at the root.
LITERAL = 0
PREVIOUS = 1  # the view's bound before or, for `!=`, the bits that were cleared: without reasons, there may be several
EARLIER = 2  # the entry that set that bound
SIZE = 3  # the variable's size before or, if it has that word, `live`
CAUSE = 4  # a propagator, or one of those below
DETAIL = 5  # whatever the cause needs to explain it
LEVEL = 6
MARK = 7  # for conflict analysis
ENTRY = 8

DECISION = -1
REFUTATION = -2  # the opposite of a decision whose subtree has been searched
CLAUSE = -3  # the detail is the clause
IMPLIED = -4  # the detail is one literal that implies it
HOLES = -5  # a bound has moved over values that were gone; the detail is where it stood
BOUNDS = -6  # the two bounds have met
BRANCH = -7  # it follows from all the decisions and refutations so far
NO_CAUSE = -8  # of a failure, while there is none

LONG_LEVEL = 2**16 * ENTRY


@inline
def push(s: State, literal: int, detail: int) -> int:
    """The new entry, or 0 if memory has run out."""
    at = s.trail_size
    if not make_room(s, s.trail, at + ENTRY):
        return 0
    trail = s.trail
    trail[at + LITERAL], trail[at + CAUSE], trail[at + DETAIL] = literal, s.cause, detail
    trail[at + LEVEL], trail[at + MARK] = s.depth, 0
    s.trail_size = at + ENTRY
    return at


@inline
def store(s: State, place: int, number: int) -> None:
    """Write to `data` in a way that backtracking undoes."""
    if s.depth and make_room(s, s.cells, s.cells_size + 2):
        s.cells[s.cells_size], s.cells[s.cells_size + 1] = place, s.data[place]
        s.cells_size += 2
    s.data[place] = number


@inline
def remember(s: State, number: int) -> int:
    """Keep a number until this level is left, as a write to the spare first word of `data`. Returns where it is."""
    at, s.data[0] = s.cells_size, number
    store(s, 0, 0)
    return at


@inline
def remembered(s: State, at: int, later: int) -> int:
    """The number that was remembered so many after the one at this place."""
    return s.cells[at + 2 * later + 1]


@inline
def open_level(s: State, decision: int) -> None:
    s.depth += 1
    level = s.levels[s.depth]
    level.trail_size, level.cells_size, level.settled, level.floor = s.trail_size, s.cells_size, s.settled, s.floor
    level.decision, level.compact_at = decision, s.compact_at
    s.cause, s.compact_at = DECISION, s.trail_size + s.long_level


@kernel
def undo_to(s: State, depth: int) -> None:
    """Leave all the levels below this one."""
    if depth >= s.depth:
        return
    level, trail, low, data = s.levels[depth + 1], s.trail, s.low, s.data
    at = s.trail_size - ENTRY
    while at >= level.trail_size:
        literal = trail[at + LITERAL]
        view = literal & VIEW
        place = s.domains[view >> 1]
        if not literal & ON_VALUE:
            if s.saves_values and low[view] + low[view ^ 1] == 0:
                place.saved = low[view & ~1]
            if place.is_followed and at < s.head:
                rise = (literal >> VALUE_SHIFT) - trail[at + PREVIOUS]
                for number in range(s.occurrence_starts[view], s.occurrence_starts[view + 1]):
                    data[s.occurrences[number].slack] += s.occurrences[number].coefficient * rise
            low[view], s.latest[view] = trail[at + PREVIOUS], trail[at + EARLIER]
        elif literal & 1:
            s.bits[place.bits + (((literal >> VALUE_SHIFT) - place.base) >> 6)] |= trail[at + PREVIOUS]
        if literal & (ON_VALUE | 1) != ON_VALUE:
            before = trail[at + SIZE]
            place.size, place.live = (count(before), before) if place.live else (before, 0)
        at -= ENTRY
    while s.cells_size > level.cells_size:
        s.cells_size -= 2
        data[s.cells[s.cells_size]] = s.cells[s.cells_size + 1]
    s.trail_size = s.head = level.trail_size
    s.depth, s.settled, s.floor, s.compact_at = depth, level.settled, level.floor, level.compact_at


@kernel
def compact(s: State) -> None:
    """Shorten this level's part of the trail, or a slow convergence would fill the memory. All has been handled."""
    start = s.levels[s.depth].trail_size if s.depth else ENTRY
    if s.depth:
        _merge_steps(s, start)
    else:
        _settle_root(s)
    s.head, s.compact_at = s.trail_size, 2 * s.trail_size - start + s.long_level


@inline
def _settle_root(s: State) -> None:
    """What holds at the root needs no entry."""
    for at in range(ENTRY, s.trail_size, ENTRY):
        view, value = s.trail[at + LITERAL] & VIEW, s.trail[at + LITERAL] >> VALUE_SHIFT
        own = s.domains[view >> 1]
        s.latest[view] = own.fixed_at = 0
        s.root_low[view] = s.low[view]
        if s.trail[at + LITERAL] & ON_VALUE:
            word = own.bits + ((value - own.base) >> 6)
            s.removed_at[own.slots + value], s.root_bits[word] = 0, s.bits[word]
    s.trail_size = ENTRY


@inline
def _merge_steps(s: State, start: int) -> None:
    """Those of each bound after the decision. An explanation would need every step, so the branch is the reason."""
    trail, kept = s.trail, start
    for at in range(start, s.trail_size, ENTRY):
        literal, cause = trail[at + LITERAL], trail[at + CAUSE]
        view = literal & VIEW
        if literal & ON_VALUE and literal & 1:
            s.removed_at[s.domains[view >> 1].slots + (literal >> VALUE_SHIFT)] = kept
        elif literal & ON_VALUE:
            s.domains[view >> 1].fixed_at = kept
        elif trail[at + EARLIER] > start:
            trail[s.latest[view] + LITERAL] = literal
            if cause == REFUTATION:
                trail[s.latest[view] + CAUSE] = REFUTATION
            continue
        else:
            s.latest[view] = kept
        for word in range(ENTRY):
            trail[kept + word] = trail[at + word]
        trail[kept + CAUSE] = cause if cause in (DECISION, REFUTATION) else BRANCH
        kept += ENTRY
    s.trail_size = kept

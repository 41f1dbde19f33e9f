"""The records that the kernel's parts share. Whatever is built on the kernel has records of its own."""

from cpcompare.search.native import hooks
from cpcompare.search.native.records import Array, Changing, Moving, record

NONE = -1
ENDLESS = 2**62
NO_REASON, KEPT_REASON = ENDLESS - 1, ENDLESS  # details. To the second, the place of the literals is added.
FIRST_VARIABLE = 1  # the problem's variables follow the constant 0, in their own order

# A variable's lists of subscribers. The first two are those of its two views.
ON_LOWER, ON_UPPER, ON_DOMAIN, ON_FIXED, EVENTS = range(5)
PRIORITIES = 7


@record
class Domain:
    """Its bounds are in `State.low`. One with holes also has a bit and a slot for each value, `base` to `top`."""

    has_holes: int
    base: int
    top: int
    bits: int  # where its words start. A bit outside the bounds means nothing.
    slots: int  # plus a value, the index of that value in the arrays that have an item for each
    size: Changing  # kept only if it has holes
    live: Changing  # if it has holes and one word, exactly its values, which is quicker to read; otherwise 0
    fixed_at: Changing  # the entry of the trail that says `variable == value`
    has_value_watches: Changing
    is_followed: Changing  # by a clause, a sum or a disequality, which read its entries on the trail
    saved: Changing  # the last value that it had, for phase saving
    was_refuted: Changing  # a decision on it has failed


@record
class Posted:
    """A propagator."""

    run: int  # the addresses of its two functions
    explain: int
    at: int  # where its fields start in `State.data`
    is_idempotent: int  # its own changes need not wake it
    group: int
    is_counted: int  # its group's counters are kept
    scope: int  # where its variables start in `State.data`, after their number
    effort: int  # of one run
    is_optional: int  # the others are complete without it, so it runs only while it has credit
    credit: Changing


@record
class Batch:
    """Up to 64 propagators. The words have a bit for each."""

    priority: int
    woken: Changing
    ahead: Changing  # those that the current pass has not reached
    is_queued: Changing
    following: Changing  # in its queue


@record
class Event:
    start: int  # of its subscribers
    stop: int
    announced_in: Changing  # the latest round in which they were woken


@record
class Occurrence:
    """Of a view in a sum."""

    propagator: int
    slack: int  # where that is in `State.data`
    coefficient: int


@record
class Disequality:
    """Once a variable is fixed, another must lose that value plus an offset."""

    other: int
    offset: int
    propagator: int  # the cause and the detail of that removal
    detail: int


@record
class WatchList:
    start: Changing  # in `State.watches`
    filled: Changing
    capacity: Changing


@record
class Level:
    """A decision, and what stood before it."""

    trail_size: Changing
    cells_size: Changing
    settled: Changing
    floor: Changing
    compact_at: Changing
    decision: Changing
    mark: Changing  # for conflict analysis
    assumed: Changing  # how many of the assumptions hold on it


@record
class Counters:
    """Of one group of constraints, one technique or one depth."""

    nodes: Changing
    promising: Changing
    calls: Changing
    removals: Changing
    failures: Changing
    nanoseconds: Changing


@record
class State:
    """An array that is not `Moving` may still be replaced between two calls of the kernel."""

    stop: Changing
    size: int  # the number of variables
    domains: Array[Domain]
    low: Array[int]  # for each view, its least value
    root_low: Array[int]  # and what that was when the search last left the root
    latest: Array[int]  # for each view, the entry of the trail that set it, or 0
    bits: Array[int]
    root_bits: Array[int]
    removed_at: Array[int]  # for each slot whose bit is clear, the entry that cleared it
    saves_values: Changing

    trail: Moving
    trail_size: Changing
    head: Changing  # the entries from here on have woken nothing yet
    compact_at: Changing
    long_level: Changing  # a level of so many words is looked at for a cycle of bounds, and compacted
    cells: Moving  # pairs of a place in `data` and what it held
    cells_size: Changing
    levels: Array[Level]
    depth: Changing
    floor: Changing  # the deepest level that holds a refutation, below which no backjump may go
    settled: Changing  # a brancher's place among its variables, which backtracking restores

    data: Array[int]
    propagators: Array[Posted]
    batches: Array[Batch]
    subscribers: Array[int]  # pairs of a batch and some of its members
    events: Array[Event]  # by variable and event
    round: Changing  # it grows whenever a propagator may have left the queue
    queue_heads: Array[int]  # by priority
    queue_tails: Array[int]
    waiting: Changing  # a bit for each priority whose queue is not empty
    thorough_depth: Changing  # down to which the optional propagators always run
    has_followers: Changing  # some entry from `head` on is of a variable that is followed
    occurrences: Array[Occurrence]
    occurrence_starts: Array[int]  # by view
    disequalities: Array[Disequality]
    disequality_starts: Array[int]  # by variable
    reach_fixed_point: int  # a hook, so that it is compiled only once
    is_contradictory: int  # a hook that is asked during a long propagation

    clauses: Moving
    clauses_size: Changing
    attached: Changing  # the clauses from here on have no watches yet
    counted_from: Changing  # the first clause whose group's counters are kept
    watches: Moving
    watches_size: Changing
    bound_watches: Array[WatchList]  # by view
    value_watches: Array[WatchList]  # two for each slot

    cause: Changing  # of the changes that are being made
    failed_literal: Changing  # it is false, and the cause demanded it
    failed_cause: Changing
    failed_detail: Changing

    explains: int  # the trail holds all that reasons need
    learns: int
    asked: Changing  # the literal that is being explained, as things stood before the entry `when`
    asked_detail: Changing
    when: Changing
    looked_up: Array[int]  # for each view, an entry that an explanation has lately needed
    reasons: Moving  # a stack of the literals that explanations give
    reasons_size: Changing

    effort: Changing  # a rough count of steps, which stands in for time and is the same in every run
    nodes: Changing
    failures: Changing
    propagations: Changing
    removals: Changing
    unexplained: Changing  # how often whole domains have had to serve as a reason
    by_group: Array[Counters]


class Hook(hooks.Hook):
    state = State


entry = Hook.entry

"""Everything that the kernel reads and writes. Throughout the kernel, `s` is the State.

A value is known by its position in its variable's declared domain, and a current domain is a bitset of positions.
"""

from enum import IntEnum

from cpcompare.search.native.records import Array, Changing, Moving, record

NONE = -1
MONOTONE = -2


class Prune(IntEnum):
    CHECK = 0
    FORWARD = 1
    ARC = 2


class Order(IntEnum):
    INPUT = 0
    DOM = 1
    DOM_WDEG = 2
    PLUG_IN = 3


class Event(IntEnum):
    PRUNED = 0
    ENTERED = 1  # it is promising
    LEFT = 2  # and all below it has been searched


class Kind(IntEnum):
    SUM = 0
    LOOKUP = 1
    ROWS = 2
    DIAGRAM = 3
    FORMULA = 4
    PAIRED_SUM = 5
    DISTINCT = 6
    DIFFERENCES = 7


SUMS = {Kind.SUM, Kind.PAIRED_SUM}
EXACT_KINDS = {Kind.SUM, Kind.LOOKUP, Kind.ROWS, Kind.DIAGRAM, Kind.FORMULA}
KINDS_THAT_FOLLOW_ASSIGNMENTS = {Kind.DISTINCT, Kind.DIFFERENCES}


@record
class Variable:
    word: int  # its domain is `mask` wide, `shift` bits up in this word of a row, or fills `words` whole words
    shift: int
    mask: int
    words: int
    size: int  # of the declared domain
    literal: int  # plus a position, this numbers a (variable, value) pair
    values: int  # where its declared values are in `numbers`
    links: int  # each of these three ranges ends where the next variable's begins
    watches: int
    neighbours: int
    position: Changing  # or NONE while it is free
    depth: Changing  # its place in `path`
    weight: Changing
    low: Changing  # the positions that a formula is to assume
    high: Changing


@record
class Link:
    """A constraint on pairs of variables, as one variable sees it.

    With `other`, row `position` of `data` is the bitset of the other's values that the position excludes.
    Without, it belongs to an all_different: entry `position` of `data` leads to the `claims` on the same term value.
    """

    group: int
    other: int
    data: int


@record
class Claimant:
    """A term of such an all_different. A position claims in the run `first_run + numbers[runs + position]`."""

    variable: int
    runs: int
    first_run: int
    rivals: int  # the `data` of its link


@record
class Exclusion:
    """Values of one variable that cannot go with a value of another, in the coordinates of a row."""

    variable: Changing
    word: Changing
    bits: Changing
    group: Changing


@record
class Constraint:
    """Any constraint that is not a link. Its variables are those of `parts[start:stop]`."""

    kind: int
    group: int
    start: int
    stop: int
    data: int  # the file of each kind says what these four hold
    low: int
    high: Changing
    words: int
    is_exact: int  # its filter leaves a last free variable no value that fails
    follows_assignments: int  # its filter looks at which variables are assigned, and not at their domains


@record
class Part:
    """A variable's share of a total: `coefficient * position`, or `numbers[data + position]` if it has none."""

    variable: int
    coefficient: int
    data: int
    partner: int  # or NONE. With one, the data have a row of the partner's positions for each position.
    shape: int  # of the data: MONOTONE, NONE, or the one position whose share is odd (a pair's: 64 * own + partner's)


@record
class Term:
    """A term of an all_different: the total of its parts and a constant, or else a program."""

    start: int
    stop: int
    constant: int
    program: int


@record
class Side:
    """A difference as one variable sees it: the bit `start + coefficient * partner's position + own position`."""

    partner: int
    coefficient: int
    start: int
    mirror: int  # less that bit, this is its mirror image


@record
class Level:
    """The counters of one depth."""

    nodes: Changing
    promising: Changing
    useful: Changing  # nodes that led to a solution; kept only while the search is watched
    count_before: Changing


@record
class State:
    # The problem.
    size: int
    decisions: int  # the variables from here on are helpers: they come last, and one completion of them is enough
    variables: Array[Variable]
    links: Array[Link]
    claims: Array[Exclusion]  # runs of them, each ended by one with no bits
    run_count: int
    claimants: Array[Claimant]
    claimant_count: int
    constraints: Array[Constraint]
    constraint_count: int
    filters: int  # whether any constraint is applied below the root
    early_count: int  # the constraints after these belong to the bound, which is tested at every node
    late_start: int  # and those from here on are tested only at the leaves
    parts: Array[Part]
    terms: Array[Term]
    sides: Array[Side]
    watches: Array[int]  # the constraints on each variable
    neighbours: Array[int]  # the variables that share a constraint with it; empty unless something reads them
    numbers: Array[int]

    # The options.
    prune: int
    order: int
    attributes: int
    counts_checks: int
    thread: int
    last_depth: Changing  # where the recursion ends: at the leaves, a level short of them, or to call `handover`
    most_nodes: Changing  # at one depth, after which `on_many_nodes` is called
    shared_depth: Changing  # threads share the levels above this one, so all must order them alike

    # Hooks, or 0. The comment gives the two integers that each receives.
    handover: Changing  # (depth, _) takes over below a promising node, and leaves `reason` set
    extension: int  # the address of the handover's own record
    anchor: Changing  # with symmetry, the literal that this subproblem fixes
    on_solution: int  # (_, _) when the block is full
    on_many_nodes: int  # (_, _) stops the search, or raises `most_nodes`
    variable_order: int  # (start, stop) returns one of the free variables `path[start:stop]`
    value_order: int  # (variable, position) returns the position to try in its place, or NONE
    is_watched: int  # by attribution, or by either of the next two
    extra_test: int  # (depth, _) returns whether a node that pruning has passed is promising
    on_node: int  # (depth, event) sees the nodes above `watched_depth`
    watched_depth: Changing

    # The current domains: with `lane_width`, a row for each depth; without, one row and a trail of its old words.
    memory: Array[int]
    words: int
    row: Changing
    lane_width: int
    supports: Array[int]  # for each layer and literal, the row of all that can go with it; then a row of ones
    layers: int  # one for each group with attribution, else one in all
    literals: int
    smallest: Changing  # the least key of the current row
    trail: Moving
    trail_size: Changing
    notes_removals: int
    path: Array[int]  # the assigned variables in order, then the free ones; kept only with `keeps_path`
    keeps_path: int

    # Why values go and nodes fail.
    depth: Changing
    assigned: Changing  # the variable at that depth
    group: Changing  # of the constraint at work, and after a failure of the one that failed
    explanations: int  # where the sets of depths begin in memory
    reason_words: int  # a set of depths is this long, and 0 without backjumping
    reason: Array[int]
    conflicts: Array[int]
    queue: Array[int]
    queued: Array[int]
    queue_head: Changing
    queue_tail: Changing

    # Room to work in.
    found: Array[Exclusion]
    kept: Array[Exclusion]
    scratch: Array[int]
    stack: Array[int]
    marks: Array[int]  # a row, all zero between uses
    visits: Array[int]
    visit: Changing

    # The results.
    levels: Array[Level]
    count: Changing
    is_completed: Changing  # with helpers, whether the latest value led to a solution
    limit: Changing
    shown: Changing  # how many more solutions are to be listed
    listed: Changing
    block: Array[int]  # the literals of the latest of them, a row each
    block_rows: int
    fingerprints: int
    weights: Array[int]
    fingerprint: Changing
    checks: Changing
    groups: int
    failures: Array[int]  # by depth, the root first, and group
    removals: Array[int]
    stop: Changing

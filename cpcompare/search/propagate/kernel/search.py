"""The depth-first search. A brancher makes its decisions, and its caller gives it assumptions and a budget."""

from enum import IntEnum

from cpcompare.search.native.bits import call
from cpcompare.search.native.jit import inline, kernel
from cpcompare.search.native.records import Array, Changing, record
from cpcompare.search.propagate.kernel.analysis import Analysis
from cpcompare.search.propagate.kernel.changes import enforce, fail, raise_to
from cpcompare.search.propagate.kernel.clauses import GROUP, LITERALS, attach_new, open_clause
from cpcompare.search.propagate.kernel.domains import holds, is_false
from cpcompare.search.propagate.kernel.literals import FALSE, TRUE, VIEW, negation, value_of, variable_of
from cpcompare.search.propagate.kernel.trail import (
    BRANCH,
    CAUSE,
    CLAUSE,
    ENTRY,
    LEVEL,
    LITERAL,
    NO_CAUSE,
    REFUTATION,
    compact,
    open_level,
    undo_to,
)
from cpcompare.search.propagate.state import Counters, State, entry


class Outcome(IntEnum):
    """Why the search has returned."""

    STOPPED = 0
    EXHAUSTED = 1
    AT_ROOT = 2  # which is pruned, and promising
    SOLUTION = 3
    CORE = 4  # the assumptions cannot all hold
    BUDGET_SPENT = 5


class Start(IntEnum):
    """Where it goes on from."""

    NEW_ROOT = 0  # which has still to be pruned
    PROMISING = 1
    SOLUTION = 2
    FAILURE = 3


@record
class Callback:
    """A hook, and the record that it is given."""

    hook: int
    record: int


@record
class Search:
    """The four hooks are a brancher's, and are given its record."""

    brancher: int
    decide: int  # gives a literal, or TRUE if all is fixed
    next_sibling: (
        int  # if it is set, it gives the decision that follows a failed one, or FALSE, in place of the opposite
    )
    after_node: int
    after_conflict: int  # if it is set, conflicts are analysed

    filters: Array[Callback]  # they prune a node further, once the propagators have
    filter_count: int
    on_solution: Array[Callback]  # if it has a hook, the search goes on by itself after a solution
    on_node: int  # told of the root and of each node, once it is pruned and counted
    watched_depth: Changing  # and of none deeper than this
    analyse: int
    analysis: Array[Analysis]

    cutoff: int  # a bound that is enforced at every node
    assumptions: Array[int]
    assumption_count: int
    first_decision: Changing
    most_failures: int  # the budget
    most_effort: int
    most_learned: int
    stops_at_root: int
    root_depth: int  # the levels down to this one are never left

    is_node: Changing  # a branch has been taken and not yet judged
    branched: Changing  # its variable
    node_start: Changing  # its first entry
    is_promising: Changing
    promising: Changing
    by_depth: Array[Counters]
    last_depth: int  # of those
    deepest_node: int  # branches below it are not counted
    group: int  # for the failures of no constraint


@inline
def _prune(s: State, own: Search) -> bool:
    s.cause = BRANCH
    if not (raise_to(s, own.cutoff & VIEW, value_of(own.cutoff), 0) and call(s.reach_fixed_point, s, 0, 0)):
        return False
    for place in range(own.filter_count):
        s.failed_cause = NO_CAUSE
        if not call(own.filters[place].hook, s, own.filters[place].record, 0):
            s.cause = BRANCH
            return s.failed_cause == NO_CAUSE and fail(s, 0)
    return True


@inline
def group_of(s: State, own: Search, cause: int, detail: int) -> int:
    if cause >= 0:
        return s.propagators[cause].group
    return s.clauses[detail + GROUP] if cause == CLAUSE else own.group


@kernel
def visit_node(s: State, own: Search, is_consistent: bool) -> bool:
    """Prune the current node, and count it."""
    own.node_start, removals = s.head, s.removals
    own.is_promising = is_promising = is_consistent and _prune(s, own)
    if s.stop:
        return False
    counters = own.by_depth[min(s.depth, own.last_depth)]
    counters.removals += s.removals - removals
    own.is_node &= s.depth <= own.deepest_node
    if own.is_node:
        s.nodes += 1
        own.promising += is_promising
        counters.nodes += 1
        counters.promising += is_promising
    if own.on_node and s.depth <= own.watched_depth:
        call(own.on_node, s, 0, 0)
    if not is_promising:
        s.failures += 1
        counters.failures += 1
        s.by_group[group_of(s, own, s.failed_cause, s.failed_detail)].failures += 1
    call(own.after_node, s, own.brancher, own)
    own.is_node = 0
    return is_promising


@kernel
def descend(s: State, own: Search, decision: int) -> None:
    open_level(s, decision)
    own.is_node, own.branched = 1, variable_of(decision)
    enforce(s, decision, 0)


@kernel
def backtrack(s: State, own: Search) -> bool:
    """Go to the next child of the deepest node that has one, if there is any."""
    while s.depth > own.root_depth:
        decision = s.levels[s.depth].decision
        undo_to(s, s.depth - 1)
        if not own.next_sibling:  # the second child shares its parent's level
            own.is_node, own.branched = 1, variable_of(decision)
            s.cause, s.floor, s.domains[own.branched].was_refuted = REFUTATION, s.depth, 1
            return enforce(s, negation(decision), 0)
        sibling = call(own.next_sibling, s, own.brancher, decision)
        if sibling != FALSE:
            descend(s, own, sibling)
            return True
    return False


@kernel
def _analysed(s: State, own: Search, opposite: int) -> bool:
    has_jumped = call(own.analyse, s, own.analysis, opposite)
    if own.after_conflict and own.analysis[0].involved_size:
        call(own.after_conflict, s, own.brancher, own.analysis)
    return has_jumped != 0


@inline
def _next_decision(s: State, own: Search) -> int:
    """The assumptions come first. FALSE if one of them is."""
    if own.assumption_count:
        place = s.levels[s.depth].assumed
        while place < own.assumption_count and holds(s, own.assumptions[place]):
            place += 1
        s.levels[s.depth + 1].assumed = place
        if place < own.assumption_count:
            if not is_false(s, own.assumptions[place]):
                return own.assumptions[place]
            if own.analyse:  # a core needs explanations
                _analysed(s, own, negation(own.assumptions[place]))
            return FALSE
    decision, own.first_decision = own.first_decision, TRUE
    return decision or call(own.decide, s, own.brancher, 0)


@entry
def search(s: State, own: Search, start: int) -> int:
    node = start
    while not s.stop:
        is_consistent = True
        if node == Start.NEW_ROOT:
            is_consistent = attach_new(s)
        elif node == Start.PROMISING:
            if not s.depth:
                compact(s)
            decision = _next_decision(s, own)
            if decision == FALSE or (decision == TRUE and not own.on_solution[0].hook):
                return Outcome.CORE if decision == FALSE else Outcome.SOLUTION
            if decision == TRUE:
                call(own.on_solution[0].hook, s, own.on_solution[0].record, 0)
                node = Start.SOLUTION.value
                continue
            descend(s, own, decision)
        else:
            is_conflict = node == Start.FAILURE and own.after_conflict and s.depth > s.floor * s.learns
            if not (is_conflict and _analysed(s, own, TRUE)) and not s.stop and not backtrack(s, own):
                return Outcome.EXHAUSTED
        if not visit_node(s, own, is_consistent):
            node = Start.FAILURE.value
        elif not s.depth and (own.stops_at_root or node == Start.NEW_ROOT):
            return Outcome.AT_ROOT
        elif s.depth and (
            s.failures >= own.most_failures
            or s.effort >= own.most_effort
            or own.analysis[0].learned >= own.most_learned
        ):
            return Outcome.BUDGET_SPENT
        else:
            node = Start.PROMISING.value
    return Outcome.STOPPED


@entry
def return_to_root(s: State, group: int) -> int:
    """A refutation holds wherever the decisions above it do (Lecoutre, Saïs, Tabary and Vidal, 2007).

    Those nogoods keep out what has been searched, so nothing is met twice.
    """
    for at in range(s.levels[1].trail_size if s.floor else s.trail_size, s.trail_size, ENTRY):
        if s.trail[at + CAUSE] == REFUTATION:
            depth = s.trail[at + LEVEL]
            clause = open_clause(s, depth + 1, 0, group)
            if clause < 0:
                break
            s.clauses[clause + LITERALS] = s.trail[at + LITERAL]
            for above in range(depth):
                s.clauses[clause + LITERALS + 1 + above] = negation(s.levels[depth - above].decision)
    undo_to(s, 0)
    compact(s)
    return 0

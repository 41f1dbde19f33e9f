"""Conflict analysis for lazy clause generation (Ohrimenko, Stuckey and Codish, 2009): a nogood at the first UIP.

An entry of the trail is marked with the weakest literal that is needed of it, so its cause can give a weaker reason.
"""

from cpcompare.search.native.bits import call
from cpcompare.search.native.clock import nanoseconds
from cpcompare.search.native.growing import make_room
from cpcompare.search.native.jit import inline, kernel
from cpcompare.search.native.records import Changing, Moving, record
from cpcompare.search.propagate.kernel.changes import enforce
from cpcompare.search.propagate.kernel.clauses import LBD, LENGTH, LITERALS, USED, attach, open_clause
from cpcompare.search.propagate.kernel.domains import has_bit
from cpcompare.search.propagate.kernel.history import because, because_of_domain, because_of_holes, is_looked_up
from cpcompare.search.propagate.kernel.literals import (
    FALSE,
    ON_VALUE,
    VIEW,
    negation,
    reaches,
    value_of,
    variable_of,
)
from cpcompare.search.propagate.kernel.trail import (
    BOUNDS,
    BRANCH,
    CAUSE,
    CLAUSE,
    DECISION,
    DETAIL,
    EARLIER,
    ENTRY,
    HOLES,
    IMPLIED,
    LEVEL,
    LITERAL,
    MARK,
    PREVIOUS,
    REFUTATION,
    remembered,
    undo_to,
)
from cpcompare.search.propagate.state import KEPT_REASON, NO_REASON, Posted, State, entry

REDUNDANT, ESSENTIAL = ON_VALUE, ON_VALUE + 1  # marks that no reason equals, as they are literals about the constant
DEEPEST_PROOF = 12
LONGEST_PROOF_STEP = 200


@record
class Analysis:
    minimises: int
    group: int  # of the learned clauses
    marked: Moving  # entries
    marked_size: Changing
    involved: Moving  # the literals that the latest conflict needed
    involved_size: Changing
    nogood: Moving  # its entries of earlier levels or, for a core, literals of which one must hold
    nogood_size: Changing

    learned: Changing
    learned_literals: Changing
    learned_levels: Changing  # the sum of their LBDs
    nanoseconds: Changing
    minimised: Changing  # literals
    minimising_nanoseconds: Changing


@kernel
def _entry_of(s: State, literal: int) -> int:
    """The first entry from which a true literal follows."""
    view, value, trail = literal & VIEW, value_of(literal), s.trail
    if literal & ON_VALUE:
        variable = view >> 1
        if not literal & 1:
            return s.domains[variable].fixed_at
        if not s.domains[variable].base <= value <= s.domains[variable].top:
            return 0
        if not has_bit(s, variable, value):
            return s.removed_at[s.domains[variable].slots + value]
        view, value = (2 * variable, value + 1) if s.low[2 * variable] > value else (view, 1 - value)
    at = s.latest[view]
    if at and trail[at + PREVIOUS] >= value:
        at = (
            s.looked_up[view] if is_looked_up(s, view) and value_of(trail[s.looked_up[view] + LITERAL]) >= value else at
        )
        while at and trail[at + PREVIOUS] >= value:
            at = trail[at + EARLIER]
        s.looked_up[view] = at
    return at


@inline
def _as_stated(s: State, at: int, literal: int) -> int:
    """The bound by which an entry excludes a value, where the literal asks only for that."""
    stated = s.trail[at + LITERAL]
    if stated & ON_VALUE or not literal & ON_VALUE:
        return literal
    return reaches(stated & VIEW, 1 - value_of(literal) if stated & 1 else 1 + value_of(literal))


@inline
def _ask(s: State, propagator: Posted, detail: int) -> None:
    s.effort += 2 * propagator.effort
    if detail >= KEPT_REASON:
        for number in range(remembered(s, detail - KEPT_REASON, 0)):
            because(s, remembered(s, detail - KEPT_REASON, 1 + number))
        return
    if propagator.explain and detail != NO_REASON:
        call(propagator.explain, s, propagator.at, 0)
    if not propagator.explain or s.asked_detail == NO_REASON:
        s.unexplained += not propagator.explain or detail == NO_REASON
        for place in range(propagator.scope, propagator.scope + s.data[propagator.scope - 1]):
            because_of_domain(s, s.data[place])


@kernel
def explain(s: State, a: Analysis, when: int, literal: int, cause: int, detail: int) -> None:
    """Add literals that held before the entry `when`, and imply this one, to the reasons."""
    s.when, s.asked, s.asked_detail = when, literal, detail
    view = literal & VIEW
    if cause == CLAUSE:
        stated = s.trail[when + LITERAL] if when < s.trail_size else FALSE
        s.clauses[detail + USED] = a.learned
        for place in range(detail + LITERALS, detail + LITERALS + s.clauses[detail + LENGTH]):
            if s.clauses[place] != stated:
                because(s, negation(s.clauses[place]))
    elif cause == IMPLIED:
        because(s, detail)
    elif cause == BOUNDS:
        because(s, reaches(view, value_of(literal)))
        because(s, reaches(view + 1, -value_of(literal)))
    elif cause == HOLES:
        because(s, reaches(view, detail))
        first, last = (1 - value_of(literal), -detail) if view & 1 else (detail, value_of(literal) - 1)
        because_of_holes(s, view >> 1, first, last)
    elif cause in (BRANCH, REFUTATION):
        for at in range(s.levels[1].trail_size, when, ENTRY):
            if s.trail[at + CAUSE] == DECISION or s.trail[at + CAUSE] == REFUTATION:
                because(s, s.trail[at + LITERAL])
    else:
        _ask(s, s.propagators[cause], detail)


@inline
def _explain_entry(s: State, a: Analysis, at: int, literal: int) -> None:
    explain(s, a, at, _as_stated(s, at, literal), s.trail[at + CAUSE], s.trail[at + DETAIL])


@inline
def _mark(s: State, a: Analysis, at: int, mark: int) -> None:
    if make_room(s, a.marked, a.marked_size + 1):
        a.marked[a.marked_size], s.trail[at + MARK] = at, mark
        a.marked_size += 1


@kernel
def _need_reasons(s: State, a: Analysis, level: int) -> int:
    """Mark the entries behind the reasons. Returns how many of this level are new."""
    trail, new = s.trail, 0
    for place in range(s.reasons_size if make_room(s, a.involved, a.involved_size + s.reasons_size) else 0):
        literal = s.reasons[place]
        at = _entry_of(s, literal)
        if trail[at + LEVEL] == 0:
            continue
        needed = trail[at + MARK]
        if not needed:
            _mark(s, a, at, literal)
            a.involved[a.involved_size] = literal
            a.involved_size += 1
            new += trail[at + LEVEL] == level
        elif needed != literal:
            trail[at + MARK] = max(_as_stated(s, at, needed), _as_stated(s, at, literal))
    s.reasons_size = 0
    return new


@inline
def _covers(s: State, at: int, needed: int, literal: int) -> bool:
    return needed == literal or (not needed & ON_VALUE and needed >= _as_stated(s, at, literal))


@kernel
def _follows(s: State, a: Analysis, at: int, literal: int, depth: int) -> bool:
    """Whether the rest of the nogood implies a literal of this entry (Sörensson and Biere, 2009)."""
    trail, start = s.trail, s.reasons_size
    if trail[at + CAUSE] == DECISION or trail[at + CAUSE] == REFUTATION or depth > DEEPEST_PROOF:
        return False
    _explain_entry(s, a, at, literal)
    stop = s.reasons_size
    follows = stop - start <= LONGEST_PROOF_STEP
    for place in range(start, stop if follows else start):
        reason = s.reasons[place]
        earlier = _entry_of(s, reason)
        mark = trail[earlier + MARK]
        if trail[earlier + LEVEL] == 0 or mark == REDUNDANT:
            continue
        if mark:
            follows = mark != ESSENTIAL and _covers(s, earlier, mark, reason)
        else:
            is_possible = s.levels[trail[earlier + LEVEL]].mark == s.failures
            follows = is_possible and _follows(s, a, earlier, trail[earlier + LITERAL], depth + 1)
            _mark(s, a, earlier, REDUNDANT if follows else ESSENTIAL)
        if not follows:
            break
    s.reasons_size = start
    return follows


@inline
def _first_uip(s: State, a: Analysis) -> int:
    """The one entry of the deepest level that the failure needs, or 0 if learning needs none above the floor."""
    trail, deepest = s.trail, 0
    explain(s, a, s.trail_size, s.failed_literal, s.failed_cause, s.failed_detail)
    because(s, negation(s.failed_literal))
    for place in range(s.reasons_size):
        deepest = max(deepest, trail[_entry_of(s, s.reasons[place]) + LEVEL])
    if s.learns:
        undo_to(s, max(deepest, s.floor))
    if deepest <= s.floor * s.learns:
        return 0
    pending, at = _need_reasons(s, a, deepest), s.trail_size
    while not s.stop:
        at -= ENTRY
        if trail[at + MARK]:
            if pending == 1:
                return at
            if trail[at + CAUSE] != REFUTATION:  # only a search that does not learn has one on this level
                _explain_entry(s, a, at, trail[at + MARK])
            pending += _need_reasons(s, a, deepest) - 1
    return 0


@inline
def _choose_nogood(s: State, a: Analysis) -> None:
    """Fills `nogood` with the entries of earlier levels, less those that minimisation shows to follow from others."""
    trail, count, started = s.trail, a.marked_size, nanoseconds()
    for place in range(count):
        s.levels[trail[a.marked[place] + LEVEL]].mark = s.failures
    for place in range(count if make_room(s, a.nogood, count) else 0):
        at = a.marked[place]
        if trail[at + LEVEL] == s.depth:
            continue
        if a.minimises and _follows(s, a, at, trail[at + MARK], 0):
            a.minimised += 1
        else:
            a.nogood[a.nogood_size] = at
            a.nogood_size += 1
    a.minimising_nanoseconds += (nanoseconds() - started) * a.minimises


@inline
def _learn(s: State, a: Analysis, uip: int) -> tuple[int, int]:
    """The new clause, or a negative number after a stop, and the level on which it asserts its first literal."""
    _choose_nogood(s, a)
    clause = -1 if s.stop else open_clause(s, a.nogood_size + 1, 1, a.group)
    if clause < 0:
        return -1, 0
    trail, clauses, jump = s.trail, s.clauses, 0
    clauses[clause + LITERALS], clauses[clause + USED] = negation(trail[uip + MARK]), a.learned
    for place in range(a.nogood_size):
        at, second = a.nogood[place], clause + LITERALS + 1
        level = trail[at + LEVEL]
        clauses[second + place] = negation(trail[at + MARK])
        if level > jump:  # the deepest is watched
            clauses[second], clauses[second + place], jump = clauses[second + place], clauses[second], level
        clauses[clause + LBD] += s.levels[level].mark == s.failures
        s.levels[level].mark = 0
    if trail[uip + CAUSE] == DECISION:
        s.domains[variable_of(trail[uip + LITERAL])].was_refuted = 1
    a.learned += 1
    a.learned_literals += a.nogood_size + 1
    a.learned_levels += clauses[clause + LBD]
    return clause, jump


@inline
def _find_core(s: State, a: Analysis, opposite: int) -> None:
    """Fills `nogood` with the true opposite of an assumption, and the opposites of the decisions behind that."""
    trail = s.trail
    if not make_room(s, a.nogood, s.depth + 1):
        return
    a.nogood[0], a.nogood_size = trail[_entry_of(s, opposite) + LITERAL] or opposite, 1
    because(s, a.nogood[0])
    for at in range(s.trail_size - ENTRY, 0, -ENTRY):
        if s.reasons_size:
            _need_reasons(s, a, 0)
        needed = trail[at + MARK]
        if needed and trail[at + CAUSE] == DECISION:
            a.nogood[a.nogood_size] = negation(_as_stated(s, at, needed))
            a.nogood_size += 1
        elif needed:
            _explain_entry(s, a, at, needed)


@entry
def analyse(s: State, a: Analysis, opposite: int) -> int:
    """List the literals that the failure involves. True if it has also learned a clause, jumped back and asserted it.

    Given a literal that contradicts an assumption, it finds the core instead, so that what both use is compiled once.
    """
    started, clause, jump = nanoseconds(), -1, 0
    a.marked_size = a.involved_size = a.nogood_size = s.reasons_size = 0
    if opposite:
        _find_core(s, a, opposite)
    uip = 0 if opposite else _first_uip(s, a)
    if uip and s.learns:
        clause, jump = _learn(s, a, uip)
    for place in range(a.marked_size):
        s.trail[a.marked[place] + MARK] = 0
    if clause < 0:
        return False
    a.nanoseconds += nanoseconds() - started
    undo_to(s, max(jump, s.floor))
    if s.clauses[clause + LENGTH] > 1:
        attach(s, clause)
    s.cause, s.attached = CLAUSE, s.clauses_size
    return enforce(s, s.clauses[clause + LITERALS], clause)

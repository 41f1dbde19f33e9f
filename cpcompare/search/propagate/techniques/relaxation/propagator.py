"""A weighted sum of the rows bounds the objective, and removes the values whose reduced costs are too high."""

from collections.abc import Callable
from enum import IntEnum
from weakref import WeakValueDictionary

from cpcompare.search.native.bits import bit, call, quotient
from cpcompare.search.native.jit import inline, kernel
from cpcompare.search.native.records import Array, Changing, Moving, reader, record
from cpcompare.search.propagate.handles.propagator import Priority, Propagator
from cpcompare.search.propagate.kernel.changes import enforce, fail
from cpcompare.search.propagate.kernel.domains import holds, is_false, is_fixed, presence
from cpcompare.search.propagate.kernel.history import because, holds_at_root
from cpcompare.search.propagate.kernel.literals import (
    ON_VALUE,
    TRUE,
    VIEW,
    equal,
    negation,
    reaches,
    value_of,
    variable_of,
)
from cpcompare.search.propagate.kernel.queue import wake
from cpcompare.search.propagate.kernel.search import Search
from cpcompare.search.propagate.kernel.trail import remember, remembered
from cpcompare.search.propagate.state import NO_REASON, NONE, State, entry
from cpcompare.search.propagate.techniques.relaxation.certificate import ExactRow
from cpcompare.search.propagate.techniques.relaxation.rows import terms
from cpcompare.search.propagate.techniques.relaxation.simplex import optimise, simplex_at
from cpcompare.search.propagate.techniques.relaxation.weighting import add_up, choose_weights, count_uses, weighting_at

INTEGRAL = 1e-5
COLUMN_EFFORT = 12
FAILURE_REWARD, MOST_CREDIT = 16, 3 * 10**7  # once there is an incumbent, each failure earns it so many runs
NUMBER, SLACK, SIZE, HEAD = range(4)  # the remembered words of a sum, which its terms follow
SUM, COEFFICIENT, LEAST = range(3)  # those of a removal


class Task(IntEnum):
    """Of a run."""

    REUSE = 0  # the last sum
    SOLVE = 1
    STRENGTHEN = 2


@record
class Relaxed:
    """What compiled code shares with Python, which sets the arrays once it has built the rows."""

    objective: int  # a view
    build: int  # four hooks
    strengthen: int
    solve: int
    offer: int
    slot: Changing  # of the propagator
    weighting: Changing  # the addresses of two records, which are made anew as the program changes
    simplex: Changing  # or 0 if the program is left to HiGHS
    is_whole: Changing  # that program is, so its solves are samples
    samples: Changing
    uses: Array[int]  # in how many of those each row of the pool has had a weight

    root_due: Changing  # the effort from which the root is to be solved again, or to get cuts
    is_solved: Changing  # the root has been
    task: Changing
    share: Changing  # it earns one part in so many of the other effort
    credit: Changing
    spare_credit: Changing  # for runs that only use the last sum again
    seen_effort: Changing
    usual_effort: Changing  # of a run

    count: Changing  # of the columns
    terms: Array[int]
    lower: Array[int]
    upper: Array[int]
    root_lower: Array[int]  # those of its latest run at the root
    root_upper: Array[int]
    values: Array[float]
    is_optimal: Changing  # they are, for the bounds that were last solved for
    totals: Array[int]  # the sum of these times the columns
    bound: Changing  # is at most this
    sums: Changing  # so far
    used_sum: Changing  # the number of the one that has last pruned or explained

    search: Changing  # its address
    guided: Changing  # it takes its decisions from here
    decisions: Moving  # literals, the best first
    decision_count: Changing
    taken: Changing  # the place of the latest
    taken_at: Changing  # its depth
    is_integral: Changing  # the values are, and the decisions lead to them


_is_whole = inline(terms.is_whole)
relaxed_at, search_at = reader(Relaxed), reader(Search)
certifiers: WeakValueDictionary[int, Callable[[], list[tuple[int, ExactRow]]]] = WeakValueDictionary()


@inline
def _read_bounds(s: State, r: Relaxed) -> bool:
    """Whether the values are still the best within them."""
    is_optimal = r.is_optimal != 0
    for column in range(r.count):
        term, total, value = r.terms[column], r.totals[column], r.values[column]
        least, greatest = s.low[term & VIEW], -s.low[(term & VIEW) + 1]
        if term & ON_VALUE:
            is_possible = presence(s, variable_of(term), value_of(term))
            least, greatest = is_possible & (least == greatest), is_possible
        elif not _is_whole(term):
            least, greatest = int(least >= value_of(term)), int(greatest >= value_of(term))
        if least != r.lower[column] or greatest != r.upper[column]:
            has_room = (total > 0 and least < r.lower[column]) or (total < 0 and greatest > r.upper[column])
            is_optimal &= least - INTEGRAL < value < greatest + INTEGRAL and not has_room
            r.lower[column], r.upper[column] = least, greatest
        if not s.depth:
            r.root_lower[column], r.root_upper[column] = least, greatest
    return is_optimal


@inline
def _term(r: Relaxed, column: int) -> tuple[int, int, int]:
    """With a coefficient that is not negative: that, the least value of what it multiplies, and how far it can rise."""
    total, lower, upper = r.totals[column], r.lower[column], r.upper[column]
    return abs(total), lower if total > 0 else -upper, upper - lower


@inline
def _raising(r: Relaxed, column: int, value: int) -> int:
    """The literal that takes what a coefficient multiplies to this value."""
    term, is_negated = r.terms[column], r.totals[column] < 0
    return reaches(term & VIEW | is_negated, value) if _is_whole(term) else negation(term) if is_negated else term


@kernel
def _remember_sum(s: State, r: Relaxed, slack: int) -> int:
    """Each term that has risen since the root, as a coefficient and a literal. Only a bound has a positive one."""
    at, size, latest = remember(s, r.sums), 0, TRUE
    remember(s, slack)
    remember(s, 0)
    s.effort += COLUMN_EFFORT * r.count // 2
    for column in range(r.count):
        coefficient, least, _ = _term(r, column)
        is_bound, literal = _is_whole(r.terms[column]), _raising(r, column, least)
        if coefficient and (is_bound or least == (r.totals[column] > 0)) and not holds_at_root(s, literal):
            if literal & ON_VALUE and is_fixed(s, variable_of(literal)):  # one literal says it all
                literal = equal(variable_of(literal), s.low[2 * variable_of(literal)])
            if literal & ON_VALUE and literal == latest:
                s.cells[s.cells_size - 3] -= coefficient
            else:
                remember(s, coefficient if is_bound else -coefficient)
                remember(s, literal)
                size, latest = size + 1, literal
    s.cells[at + 2 * SIZE + 1] = size
    return at


@kernel
def _detail(s: State, kept: int, coefficient: int, least: int) -> int:
    if kept == NONE:
        return NO_REASON
    at = remember(s, kept)
    remember(s, coefficient)
    remember(s, least)
    return at


@inline
def _prune(s: State, r: Relaxed) -> bool:
    slack, widest, r.used_sum = r.bound, 0, r.sums
    for column in range(r.count):
        coefficient, least, rise = _term(r, column)
        slack, widest = slack - coefficient * least, max(widest, coefficient * rise)
    if slack >= widest:
        return True
    kept = _remember_sum(s, r, slack) if s.explains and s.depth else NONE
    if slack < 0:
        return fail(s, _detail(s, kept, 0, 0))
    for column in range(r.count):
        coefficient, least, rise = _term(r, column)
        if coefficient * rise > slack:
            literal = negation(_raising(r, column, least + quotient(slack, coefficient) + 1))
            if not enforce(
                s, literal, _detail(s, kept, coefficient if _is_whole(r.terms[column]) else -coefficient, least)
            ):
                return False
    return True


@inline
def _explain(s: State, r: Relaxed) -> None:
    """As for any sum, what the other terms have to spare is spent on weakening them or leaving them out."""
    kept, own = remembered(s, s.asked_detail, SUM), remembered(s, s.asked_detail, COEFFICIENT)
    rise = 1 - value_of(s.asked) - remembered(s, s.asked_detail, LEAST) if own > 0 else 1
    spare, r.used_sum = abs(own) * rise - remembered(s, kept, SLACK) - 1, remembered(s, kept, NUMBER)
    s.effort += 4 * remembered(s, kept, SIZE)
    for place in range(HEAD + 2 * remembered(s, kept, SIZE) - 2, HEAD - 2, -2):
        coefficient, literal = remembered(s, kept, place), remembered(s, kept, place + 1)
        if coefficient < 0 and -coefficient <= spare:
            spare += coefficient
        elif coefficient < 0:
            because(s, literal)
        elif own <= 0 or literal & VIEW != s.asked & VIEW ^ 1:
            risen = value_of(literal) - s.root_low[literal & VIEW]
            given = min(risen, quotient(spare, coefficient))
            spare -= coefficient * given
            if given < risen:
                because(s, reaches(literal & VIEW, value_of(literal) - given))


@inline
def least_reach(s: State, r: Relaxed) -> float:
    """Below which the exact sum, too, shows that the objective cannot reach its bound."""
    return s.low[r.objective] - 1e-3 - 1e-9 * abs(s.low[r.objective])


@inline
def allowed_effort(r: Relaxed) -> int:
    return MOST_CREDIT if r.guided else r.credit + 4 * r.usual_effort


@inline
def _solve_small(s: State, r: Relaxed) -> None:
    p = simplex_at(r.simplex)
    for column in range(p.columns):
        if column != p.objective:
            p.lower[column], p.upper[column] = r.lower[p.sources[column]], r.upper[p.sources[column]]
    r.is_optimal = optimise(p, weighting_at(r.weighting), least_reach(s, r), allowed_effort(r))
    for column in range(r.count):
        r.values[column] = min(max(r.values[column], float(r.lower[column])), float(r.upper[column]))
    for column in range(p.columns):
        r.values[p.sources[column]] = p.values[column]
    s.effort += p.effort


@inline
def _suggest_values(s: State, r: Relaxed) -> None:
    """For the periods that take saved values. Before there is an incumbent, phase saving finds one sooner."""
    for column in range(r.count):
        term, value = r.terms[column], r.values[column]
        if _is_whole(term):
            s.domains[variable_of(term)].saved = r.lower[column] + int(value - r.lower[column] + 0.5)
        elif value >= 0.5 or (not term & ON_VALUE and s.domains[variable_of(term)].saved >= value_of(term)):
            s.domains[variable_of(term)].saved = value_of(term) - (value < 0.5)


@kernel
def _solve(s: State, r: Relaxed) -> None:
    if r.simplex and simplex_at(r.simplex).is_slow:
        r.simplex, r.is_whole = 0, 1
    if r.task == Task.SOLVE and r.simplex:
        _solve_small(s, r)
    else:
        call(r.solve if r.task == Task.SOLVE else r.strengthen, s, 0, 0)
    for column in range(r.count):
        r.totals[column] = 0
    choose_weights(weighting_at(r.weighting))
    if r.is_whole and r.task == Task.SOLVE:
        r.samples += 1
        count_uses(weighting_at(r.weighting), r.uses)
    r.bound, effort = add_up(weighting_at(r.weighting), r.totals)
    r.sums, s.effort = r.sums + 1, s.effort + effort
    if r.is_optimal and s.saves_values and search_at(r.search).cutoff != TRUE:
        _suggest_values(s, r)
    if r.guided:
        call(r.offer, s, 0, 0)


@inline
def _run(s: State, r: Relaxed) -> bool:
    if r.slot == NONE:  # every new propagator runs once
        r.slot = s.cause
        return True
    started, removals = s.effort, s.removals
    s.effort += COLUMN_EFFORT * r.count
    r.is_optimal = _read_bounds(s, r)
    if r.task == Task.STRENGTHEN or (r.task == Task.SOLVE and not r.is_optimal):
        _solve(s, r)
    is_consistent = _prune(s, r)
    spent = s.effort - started
    r.seen_effort += spent
    reward = FAILURE_REWARD if not is_consistent and search_at(r.search).cutoff != TRUE else 0
    if r.task == Task.REUSE:
        r.spare_credit += (reward + (s.removals > removals) - 1) * spent
    elif r.task == Task.SOLVE:
        r.usual_effort += (spent - r.usual_effort) // 16
        r.credit += 0 if r.guided else reward * r.usual_effort - spent
    return is_consistent


@kernel
def _decide(s: State, r: Relaxed, first: int) -> bool:
    """Gives the search the first open decision from this place on. False if the values have been ruled out."""
    search_at(r.search).first_decision, r.taken_at = TRUE, NONE
    has_room = s.depth < s.size + search_at(r.search).assumption_count  # only halving puts a limit on the levels
    for place in range(first, r.decision_count if has_room else 0):
        literal = r.decisions[place]
        if not is_false(s, literal) and not holds(s, literal):
            search_at(r.search).first_decision, r.taken, r.taken_at = literal, place, s.depth
            return True
        if r.is_integral and not holds(s, literal):
            return False
    r.taken, r.taken_at = r.decision_count, s.depth
    return True


@inline
def _is_assuming(s: State, own: Search) -> bool:
    """Whether the next decision will be an assumption."""
    place = s.levels[s.depth].assumed if own.assumption_count else own.assumption_count
    while place < own.assumption_count and holds(s, own.assumptions[place]):
        place += 1
    return place < own.assumption_count


@entry
def relax(s: State, r: Relaxed) -> int:
    """A filter. It lets the propagator run once at a node, if the credit allows."""
    earned, r.seen_effort = (s.effort - r.seen_effort) // r.share, s.effort
    r.credit, r.spare_credit = min(r.credit + earned, MOST_CREDIT), min(r.spare_credit + earned // 4, MOST_CREDIT)
    if s.effort - MOST_CREDIT * (s.depth > 0) >= r.root_due:  # a search may never come back to the root
        if not r.count and not call(r.build, s, 0, 0):
            return 1
        r.task = Task.STRENGTHEN.value
    elif r.guided and s.depth and _is_assuming(s, search_at(r.search)):
        search_at(r.search).first_decision, r.taken_at, r.is_integral = TRUE, NONE, 0
        return 1
    elif r.is_solved and (r.guided or r.credit >= 0):
        r.task = Task.SOLVE.value
    elif r.is_solved and r.spare_credit >= 0:
        r.task = Task.REUSE.value
    else:
        return 1
    if r.guided and r.is_integral and s.depth == r.taken_at + 1 > 0 and _decide(s, r, r.taken):
        return 1
    wake(s, r.slot >> 6, bit(r.slot))
    if not call(s.reach_fixed_point, s, 0, 0):
        return 0
    if r.guided:
        _decide(s, r, 0)
    return 1


class Relaxation(Propagator):
    priority, is_idempotent = Priority.LARGEST, True

    address: int  # of its record

    def propagate(self) -> bool:
        return _run(self.s, relaxed_at(self.address))

    def explain(self) -> None:
        _explain(self.s, relaxed_at(self.address))

    def weighted_rows(self) -> list[tuple[int, ExactRow]]:
        """Of the latest sum. This and the next are for `check`, and are never compiled."""
        return certifiers[self.address]()

    def sum_number(self) -> int:
        """Of the sum that `propagate` or `explain` has just used."""
        return relaxed_at(self.address).used_sum

"""Any other condition, as the program at `data`. It fails as soon as the variables' bounds make it false.

Once they make it true, the word of memory at `low` says so, and it is left alone. With NONE there, it never is.
"""

from cpcompare.model.expressions import Expression
from cpcompare.search.bitset.constraints.program import add_program, evaluate
from cpcompare.search.bitset.domains import can_write, domain, ends, is_empty, keep, write
from cpcompare.search.bitset.layout import Layout, part_of
from cpcompare.search.bitset.state import NONE, Constraint, Kind, Prune, State
from cpcompare.search.native.bits import bit, lowest, without_lowest
from cpcompare.search.native.jit import inline, kernel


def add_formula(layout: Layout, group: int, condition: Expression, may_tighten: bool = False) -> None:
    scope = condition.scope or (0,)  # one with no variable is tested with the first
    holds = NONE if may_tighten else layout.allot(1)
    layout.add(Kind.FORMULA, group, scope, map(part_of, scope), add_program(layout, condition), holds)


@inline
def _try_each_value(s: State, program: int, variable: int) -> None:
    place = s.variables[variable]
    for word in range(place.words):
        allowed, untried = 0, domain(s, variable, word)
        while untried:
            place.low = place.high = 64 * word + lowest(untried)
            allowed |= bit(place.low) if evaluate(s, program)[1] else 0
            untried = without_lowest(untried)
        keep(s, variable, word, allowed)


@kernel
def filter_formula(s: State, constraint: Constraint) -> bool:
    """Tries each value of the one variable that has several left or, under `arc`, of every such variable."""
    if constraint.low != NONE and s.memory[constraint.low]:
        return True
    undecided = 0
    for part in range(constraint.start, constraint.stop):
        place = s.variables[s.parts[part].variable]
        place.low, place.high = ends(s, s.parts[part].variable)
        undecided += place.low < place.high
    must_hold, may_hold = evaluate(s, constraint.data)
    if must_hold and constraint.low != NONE and can_write(s, 1):
        write(s, constraint.low, 1)
    if must_hold or not may_hold or s.prune == Prune.CHECK or (undecided > 1 and s.prune != Prune.ARC):
        return may_hold != 0
    for part in range(constraint.start, constraint.stop):
        variable = s.parts[part].variable
        place = s.variables[variable]
        if place.low < place.high:
            _try_each_value(s, constraint.data, variable)
            if is_empty(s, variable):
                return False
            place.low, place.high = ends(s, variable)
    return True

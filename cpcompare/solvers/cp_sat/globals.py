"""The globals in CP-SAT: its own where it has them, and else sums over a Boolean for each value."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import AllDifferent, Regular
from cpcompare.model.expressions import Comparison, Constant, Expression, Maximum, Or, Relation, Variable
from cpcompare.model.globals.all_different import AllDifferentExcept
from cpcompare.model.globals.base import Amount, Global
from cpcompare.model.globals.bin_packing import BinPacking
from cpcompare.model.globals.cardinality import Cardinality
from cpcompare.model.globals.circuit import Circuit
from cpcompare.model.globals.cumulative import Cumulative
from cpcompare.model.globals.inverse import Inverse
from cpcompare.model.globals.n_values import NValues
from cpcompare.model.globals.no_overlap import NoOverlap
from cpcompare.model.globals.pieces import all_of
from cpcompare.solvers.cp_sat.terms import Terms, weighted_sum
from cpcompare.solvers.cp_sat.variables import domain_of
from cpcompare.transform.forms import linear, moves_on, within


def wanted_as_literals(conditions: Iterable[Expression]) -> tuple[set[int], set[int]]:
    """The variables of which globals test about every value, and those among them that are successors."""
    wanted: set[int] = set()
    successors: set[int] = set()
    for condition in conditions:
        whole = condition.operands[1] if isinstance(condition, Comparison) else condition
        if not isinstance(whole, Global):
            continue
        match whole:
            case Circuit(members):
                successors |= _with_at_most(len(members), members)
            case Cardinality(members, places) | BinPacking(members, _, places):
                wanted |= _with_at_most(len(places) + 1, members)
            case AllDifferentExcept(members) | NValues(members):
                wanted.update(whole.scope)
    return wanted | successors, successors


def _with_at_most(values: int, members: Iterable[Expression]) -> set[int]:
    return {each.index for each in members if isinstance(each, Variable) and len(each.domain) <= values}


def require(terms: Terms, condition: Expression) -> None:
    model = terms.model
    match condition:
        case Or():
            terms.require(condition)
        case Comparison(Relation.EQ, (count, NValues(members))):
            _count_values(terms, members, count)
        case Comparison(Relation.NE, members) | AllDifferent(members) if _have_many_literals(terms, members):
            _keep_apart(terms, members, ignoring=())
        case Comparison():
            terms.require(condition)
        case AllDifferent(members):
            model.add_all_different(list(map(terms.affine, members)))
        case AllDifferentExcept(members, ignoring):
            _keep_apart(terms, members, {each.value for each in ignoring})
        case Regular():
            _require_word(terms, condition)
        case Circuit():
            _require_circuit(terms, condition)
        case Inverse(xs, ys):
            if xs:
                model.add_inverse(list(map(terms.integer, xs)), list(map(terms.integer, ys)))
        case Cardinality(members, values, times, closed):
            _require_totals(terms, members, [1] * len(members), [int(each.value) for each in values], times, closed)
        case BinPacking(bins, sizes, loads):
            _require_totals(terms, bins, sizes, range(len(loads)), loads, closed=True)
        case NoOverlap():
            _require_no_overlap(terms, condition)
        case Cumulative():
            _require_cumulative(terms, condition)
        case _:
            terms.require(condition)


def _have_many_literals(terms: Terms, members: Sequence[Expression]) -> bool:
    known = terms.variables.literals
    return all(isinstance(each, Variable) and each.index in known and each.domain != (0, 1) for each in members)


def _by_value(terms: Terms, members: Iterable[Any]) -> dict[int, list[Any]]:
    holders = defaultdict(list)
    for member in members:
        for value, literal in terms.variables.literals[member.index].items():
            holders[value].append(literal)
    return dict(sorted(holders.items()))


def _keep_apart(terms: Terms, members: Sequence[Expression], ignoring: Collection[object]) -> None:
    for value, literals in _by_value(terms, members).items():
        if value not in ignoring and len(literals) > 1:
            terms.model.add_at_most_one(literals)


def _count_values(terms: Terms, members: Sequence[Expression], count: Expression) -> None:
    used = []
    for literals in _by_value(terms, members).values():
        used.append(terms.variables.new_literal())
        terms.model.add_max_equality(used[-1], literals)
    terms.model.add(weighted_sum(used, [1] * len(used)) == terms.affine(count))


def _literals(terms: Terms, member: Expression, values: Collection[int], closed: bool) -> dict[int, Any]:
    """A literal for each of the values that the member can take. If `closed`, it takes no other."""
    if isinstance(member, Variable) and (known := terms.variables.literals.get(member.index)):
        if closed and (others := [~literal for value, literal in known.items() if value not in values]):
            terms.model.add_bool_and(others)
        return {value: literal for value, literal in known.items() if value in values}
    low, high = bounds(member)
    possible = sorted(value for value in values if low <= value <= high)
    if isinstance(member, Variable):
        possible = list(filter(member.can_be, possible))
    if closed:
        _require_among(terms, terms.sum(linear(member)), possible)
    return {value: terms.helper(member == value) for value in possible}


def _require_among(terms: Terms, total: Any, values: Sequence[int]) -> None:
    """The values ascend."""
    model = terms.model
    if not values:  # CP-SAT takes "a constant lies in the empty set" to be true
        model.add_bool_or([])
    elif isinstance(values, range) and values.step > 1:  # a domain would list them
        model.add(total == values.start + values.step * model.new_int_var(0, len(values) - 1, ""))
    else:
        model.add_linear_expression_in_domain(total, domain_of(values))


def _require_totals(
    terms: Terms,
    members: Sequence[Expression],
    weights: Sequence[int],
    values: Sequence[int],
    amounts: Sequence[Amount],
    closed: bool,
) -> None:
    """For each value, the weights of the members that take it add up to its amount."""
    shares: dict[int, tuple[list[Any], list[int]]] = {value: ([], []) for value in values}
    for member, weight in zip(members, weights, strict=True):
        for value, literal in _literals(terms, member, shares, closed).items():
            literals, sizes = shares[value]
            literals.append(literal)
            sizes.append(weight)
    for (literals, sizes), amount in zip(shares.values(), amounts, strict=True):
        total = weighted_sum(literals, sizes)
        if isinstance(amount, range):
            _require_among(terms, total, within(amount, 0, sum(sizes)))
        else:
            terms.model.add(total == terms.sum(linear(amount)))


def _require_circuit(terms: Terms, circuit: Circuit) -> None:
    """CP-SAT leaves out a position that has no arc, and one that points to itself."""
    positions, arcs = set(range(len(circuit.successors))), []
    for tail, successor in enumerate(circuit.successors):
        heads = _literals(terms, successor, positions if circuit.skip else positions - {tail}, closed=True)
        if not heads:
            terms.model.add_bool_or([])
            return
        arcs += [(tail, head, literal) for head, literal in heads.items()]
    if arcs:
        terms.model.add_circuit(arcs)


def _require_word(terms: Terms, regular: Regular) -> None:
    moves, accepting = moves_on(regular), sorted(regular.automaton.accepting)
    model, letters = terms.model, list(map(terms.affine, regular.operands))
    if not (letters and moves and accepting):
        if letters or 0 not in accepting:
            model.add_bool_or([])
    else:
        model.add_automaton(letters, 0, accepting, moves)


def _require_no_overlap(terms: Terms, whole: NoOverlap) -> None:
    """CP-SAT's is the strict one, so otherwise a box is present only where it has no side of length 0."""
    boxes = []
    for box, (starts, lengths) in enumerate(zip(whole.starts, whole.lengths, strict=True)):
        present: list[Any] = [whole.present[box]] if whole.present else []
        sizes = [_size(terms, length, present) for length in lengths]
        present += [size != 0 for size in sizes if not whole.strict and bounds(size)[0] == 0]
        boxes.append([_interval(terms, start, size, present) for start, size in zip(starts, sizes, strict=True)])
    if boxes:
        add = terms.model.add_no_overlap if whole.dimensions == 1 else terms.model.add_no_overlap_2d
        add(*zip(*boxes, strict=True))


def _require_cumulative(terms: Terms, whole: Cumulative) -> None:
    intervals, heights = [], []
    for task, (start, length, height) in enumerate(zip(whole.starts, whole.lengths, whole.heights, strict=True)):
        present = [whole.present[task]] if whole.present else []
        intervals.append(_interval(terms, start, _size(terms, length, present), present))
        heights.append(terms.affine(_size(terms, height, present)))
    terms.model.add_cumulative(intervals, heights, terms.affine(_size(terms, whole.capacity, [])))


def _size(terms: Terms, size: Expression, present: Sequence[Expression]) -> Expression:
    """CP-SAT refuses a size that can be negative. Here that is false for a task which is present."""
    if bounds(size)[0] >= 0:
        return size
    terms.require(size >= 0, list(map(terms.helper, present)))
    return Maximum(size, Constant(0))


def _interval(terms: Terms, start: Expression, size: Expression, present: Sequence[Any]) -> Any:
    """A task that several constraints share is one interval."""
    model = terms.model
    presence = [terms.helper(all_of(present))] if present else []
    key = (
        *(("=", each.value) if isinstance(each, Constant) else id(each) for each in (start, size)),
        *(each.index for each in presence),
    )
    if key not in terms.intervals:
        add = model.new_optional_interval_var if presence else model.new_interval_var
        begin = terms.affine(start)
        end = begin + size.value if isinstance(size, Constant) else terms.affine(start + size)
        terms.intervals[key] = add(begin, terms.affine(size), end, *presence, ""), start, size  # their ids stay in use
    return terms.intervals[key][0]

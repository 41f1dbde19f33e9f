"""The original CP solver's own globals, with what they leave open at their edges required beside them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from cpcompare.model.constraints import AllDifferent, Regular
from cpcompare.model.expressions import Comparison, Condition, Constant, Expression, Or, Relation
from cpcompare.model.globals.all_different import AllDifferentExcept
from cpcompare.model.globals.base import Amount
from cpcompare.model.globals.bin_packing import BinPacking
from cpcompare.model.globals.cardinality import Cardinality
from cpcompare.model.globals.circuit import Circuit
from cpcompare.model.globals.cumulative import Cumulative
from cpcompare.model.globals.inverse import Inverse
from cpcompare.model.globals.lex_less import LexLess
from cpcompare.model.globals.n_values import NValues
from cpcompare.model.globals.no_overlap import NoOverlap
from cpcompare.solvers.ortools_cp.terms import Terms
from cpcompare.transform.forms import moves_on, within


class Globals:
    def __init__(self, terms: Terms, propagates_bounds: bool) -> None:
        self._terms, self._solver, self._variables = terms, terms.solver, terms.as_variables
        self._add = terms.solver.AddConstraint
        self._propagates_bounds = propagates_bounds
        self._intervals: dict[tuple[object, ...], Any] = {}
        self.machines: list[Any] = []  # the no_overlap constraints whose tasks a search can put in order

    def require(self, condition: Expression) -> None:
        solver, variables = self._solver, self._variables
        match condition:
            case Or():
                self._terms.require(condition)
            case Comparison(Relation.EQ, (count, NValues(members))):
                self._count_values(members, count)
            case Comparison():
                self._terms.require(condition)
            case AllDifferent(members):
                self._add(solver.AllDifferent(variables(members), self._propagates_bounds))
            case AllDifferentExcept(members, (ignored,)):
                self._add(solver.AllDifferentExcept(variables(members), ignored.value))
            case Regular():
                self._require_word(condition)
            case Circuit(successors, skip):
                if len(successors) == 1 and not skip:  # the library lets a lone position point to itself
                    self._fail()
                elif successors:
                    self._add(
                        (solver.SubCircuit if skip else solver.Circuit)(self._positions(successors, len(successors)))
                    )
            case Inverse(xs, ys):
                self._add(
                    solver.InversePermutationConstraint(self._positions(xs, len(xs)), self._positions(ys, len(xs)))
                )
            case LexLess(xs, ys, strict):
                if xs:
                    self._add(
                        (solver.LexicalLess if strict else solver.LexicalLessOrEqual)(variables(xs), variables(ys))
                    )
                elif strict:
                    self._fail()
            case Cardinality():
                self._require_cardinality(condition)
            case BinPacking():
                self._require_packing(condition)
            case NoOverlap():
                self._require_no_overlap(condition)
            case Cumulative():
                self._require_cumulative(condition)
            case _:
                self._terms.require(condition)

    def _fail(self) -> None:
        self._add(self._solver.FalseConstraint())

    def _positions(self, members: Sequence[Expression], length: int) -> list[Any]:
        variables = self._variables(members)
        for variable in variables:
            if variable.Min() < 0 or variable.Max() >= length:
                self._add(self._solver.BetweenCt(variable, 0, length - 1))
        return variables

    def _count_values(self, members: Sequence[Any], count: Expression) -> None:
        holders = defaultdict(list)
        for member, variable in zip(members, self._variables(members), strict=True):
            for value in member.domain:
                holders[value].append(self._solver.IsEqualCstVar(variable, value))
        used = [self._solver.Max(each).Var() for each in holders.values()]
        self._add(self._solver.SumEquality(used, *self._variables([count])))

    def _require_word(self, regular: Regular) -> None:
        moves, accepting = moves_on(regular), sorted(regular.automaton.accepting)
        if regular.operands and moves and accepting:
            self._add(self._solver.TransitionConstraint(self._variables(regular.operands), moves, 0, accepting))
        elif regular.operands or 0 not in accepting:
            self._fail()

    def _amounts(self, amounts: Sequence[Amount], most: int) -> list[Any]:
        """A variable for each, which lies between 0 and `most`."""
        variables = []
        for amount in amounts:
            if not isinstance(amount, range):
                variables += self._positions([amount], most + 1)
            elif values := within(amount, 0, most):
                steps = self._solver.IntVar(0, len(values) - 1)  # a domain with gaps would be listed
                variables.append((steps * values.step + values.start).Var())
            else:
                self._fail()
                variables.append(self._solver.IntConst(0))
        return variables

    def _require_cardinality(self, whole: Cardinality) -> None:
        solver, variables, values = self._solver, self._variables(whole.terms), [each.value for each in whole.values]
        for variable in variables if whole.closed else ():
            self._add(solver.MemberCt(variable, values) if values else solver.FalseConstraint())
        ranges = [_as_interval(times, len(variables)) for times in whole.times]
        if not variables:
            self._amounts(whole.times, 0)
        elif values and all(ranges):
            lows, highs = [each[0] for each in ranges], [each[-1] for each in ranges]
            self._add(solver.Distribute(variables, values, lows, highs))
        elif values:
            self._add(solver.Distribute(variables, values, self._amounts(whole.times, len(variables))))

    def _require_packing(self, whole: BinPacking) -> None:
        """To the library, the position after the last bin means that an item is left out."""
        sizes, bins = list(whole.sizes), self._positions(whole.bins, len(whole.loads))
        if not (bins and whole.loads):
            self._amounts(whole.loads, 0)
            return
        pack = self._solver.Pack(bins, len(whole.loads))
        ranges = [_as_interval(load, sum(sizes)) for load in whole.loads]
        if all(0 in each for each in ranges):
            pack.AddWeightedSumLessOrEqualConstantDimension(sizes, [each[-1] for each in ranges])
        else:
            pack.AddWeightedSumEqualVarDimension(sizes, self._amounts(whole.loads, sum(sizes)))
        self._add(pack)

    def _require_no_overlap(self, whole: NoOverlap) -> None:
        if whole.dimensions == 2:
            starts, lengths = zip(*whole.starts, strict=True), zip(*whole.lengths, strict=True)
            sides = [*map(self._unshared, starts), *map(self._variables, lengths)]
            self._add(self._solver.NonOverlappingBoxesConstraint(*sides))
            self._keep_pairs_apart(*sides)
            return
        begins = self._unshared([start for (start,) in whole.starts])
        tasks = self._tasks(begins, [length for (length,) in whole.lengths], whole.present)
        if len(tasks) > 1:
            self._add(machine := self._solver.DisjunctiveConstraint(list(tasks.values()), ""))
            # Ranking takes every time to be 0 or more, and loses solutions otherwise.
            if not whole.present and all(task.StartMin() >= 0 for task in tasks.values()):
                self.machines.append(machine)

    def _require_cumulative(self, whole: Cumulative) -> None:
        self._terms.require(whole.capacity >= 0)
        fixed = [height.value for height in whole.heights if isinstance(height, Constant)]
        varying = () if len(fixed) == len(whole.heights) else whole.heights
        capacity, *others = self._unshared([whole.capacity, *whole.starts, *varying])
        begins, loose = others[: len(whole.starts)], others[len(whole.starts) :]
        # No height is negative, but the library aborts unless its own bounds show that.
        heights = [each if each.Min() >= 0 else self._terms.following(0, each.Max(), each) for each in loose] or fixed
        if tasks := self._tasks(begins, whole.lengths, whole.present):
            self._add(self._solver.Cumulative(list(tasks.values()), [heights[task] for task in tasks], capacity, ""))

    def _keep_pairs_apart(self, xs: list[Any], ys: list[Any], widths: list[Any], heights: list[Any]) -> None:
        """The library's own constraint can forget the first box that moves after a failure, and let it overlap."""
        boxes = [((x, x + width), (y, y + height)) for x, y, width, height in zip(xs, ys, widths, heights, strict=True)]
        for one, other in combinations(boxes, 2):
            orders = [*zip(one, other, strict=True), *zip(other, one, strict=True)]
            precedes = [self._solver.IsLessOrEqualVar(end, start) for (_, end), (start, _) in orders]
            self._add(self._solver.SumGreaterOrEqual(precedes, 1))

    def _unshared(self, members: Sequence[Expression]) -> list[Any]:
        """The library loses solutions if moving one task moves another at once, so a shared variable is copied."""
        variables, seen = self._variables(members), set[int]()
        for position, (member, variable) in enumerate(zip(members, variables, strict=True)):
            if not seen.isdisjoint(member.scope):
                variables[position] = self._terms.following(variable.Min(), variable.Max(), variable)
            seen.update(member.scope)
        return variables

    def _tasks(
        self, begins: Sequence[Any], lengths: Sequence[Any], present: Sequence[Condition] | None
    ) -> dict[int, Any]:
        """By position, an interval for each task that can take up time. Constraints share those that are alike."""
        tasks = {}
        for task, (begin, length) in enumerate(zip(begins, lengths, strict=True)):
            performed = self._variables([present[task]]) if present else []
            if length.value and all(each.Max() for each in performed):  # the library crashes on a plainly absent task
                if (key := (id(begin), length.value, *map(id, performed))) not in self._intervals:
                    interval = self._solver.FixedDurationIntervalVar(begin, length.value, *performed, "")
                    self._intervals[key] = interval, begin, performed  # holding them keeps their ids from reuse
                tasks[task] = self._intervals[key][0]
        return tasks


def _as_interval(amount: Amount, most: int) -> range:
    """The totals from 0 to `most` that it allows, if they are fixed and have no gap. Otherwise it is empty."""
    if isinstance(amount, Constant):
        amount = range(int(amount.value), int(amount.value) + 1)
    return within(amount, 0, most) if isinstance(amount, range) and amount.step == 1 else range(0)

"""Chooses, for each constraint of a problem, the kind of compiled constraint that serves it best."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import combinations

from cpcompare.model.constraints import AllDifferent, Predicate, Regular, Table
from cpcompare.model.expressions import And, Comparison, Constant, Expression, Not, Or, Relation, Variable
from cpcompare.model.problem import Problem
from cpcompare.search.bitset import tables
from cpcompare.search.bitset.constraints.bound import Bound
from cpcompare.search.bitset.constraints.cases import by_cases
from cpcompare.search.bitset.constraints.chains import implied_by_chains
from cpcompare.search.bitset.constraints.claims import add_claims
from cpcompare.search.bitset.constraints.diagram import add_listing, add_regular
from cpcompare.search.bitset.constraints.differences import Differences, add_differences, as_differences
from cpcompare.search.bitset.constraints.distinct import add_distinct
from cpcompare.search.bitset.constraints.formula import add_formula
from cpcompare.search.bitset.constraints.links import add_case, add_pair
from cpcompare.search.bitset.constraints.lookup import add_lookup
from cpcompare.search.bitset.constraints.permutations import add_implied_by_permutations
from cpcompare.search.bitset.constraints.rows import add_rows
from cpcompare.search.bitset.constraints.sums import add_sum, as_total
from cpcompare.search.bitset.layout import BITS, Layout
from cpcompare.search.bitset.state import Kind, Prune
from cpcompare.search.bounding import groups_with_bound
from cpcompare.search.integers import refuse_large_numbers
from cpcompare.transform.forms import Listing, conjuncts, listing, merge_by_scope, pairwise

LARGEST_LISTED = 2**25  # combinations of values, up to which a table or a predicate becomes a lookup
LARGEST_PAIR = 2**20  # and up to which other constraints are tabulated
LARGEST_LOOKUP = 2**16
WIDEST_TABULATED_SUM = 8  # variables; with more, a lookup walks more combinations than the sum has terms
ALWAYS_TABULATED = 2**12
MOST_SEPARATE_CASES = 256  # values of a variable, past which the tables of `(x != value) | ...` share their memory
TABULATION_BUDGET = 2**27  # combinations in all, after which only the smallest constraints are
LONGEST_REPEATED = 256  # terms; a longer constraint is seldom like another
MAY_BE_LISTED = Regular, Table, Not


class Translation:
    """Lays a problem out. Constraints of the `late` groups are tested only at the leaves, except definitions."""

    def __init__(self, problem: Problem, layout: Layout, prune: Prune, late: Collection[str]) -> None:
        self._variables, self._layout = problem.variables, layout
        self._whole = prune is Prune.CHECK  # checking splits no constraint, or it would test parts too early
        self._comparisons: dict[int, list[Expression]] = defaultdict(list)  # of two variables, by group
        self._bundles: list[tuple[set[int], list[Differences]]] = []
        self._claimed: list[Sequence[Expression]] = []
        self._sums: list[tuple[int, Comparison]] = []
        self._known: dict[Hashable, int] = {}  # by likeness, the first constraint that was laid out
        self._bitsets: dict[Hashable, list[int] | None] = {}
        by_group: dict[str, list[Expression]] = {}
        for condition, group in problem.constraints:
            by_group.setdefault(group, []).append(condition)

        for number, (group, conditions) in enumerate(by_group.items()):
            self._add_group(number, list(filter(problem.is_definition, conditions)) if group in late else conditions)
        if prune is not Prune.CHECK and self._sums:
            add_implied_by_permutations(layout, self._sums, self._claimed)
        if prune is Prune.FORWARD and self._comparisons:
            self._add_chains()
        self.early_count = len(layout.constraints)
        self._watch(range(self.early_count))
        groups = groups_with_bound(problem)
        is_bound_late = problem.objective is not None and groups[-1] in late
        if not is_bound_late:
            self.bound = Bound(problem, layout, len(groups) - 1, prune)
            self._watch(self.bound.indexes if prune is Prune.ARC else ())
        self.late_start = len(layout.constraints)
        for number, (group, conditions) in enumerate(by_group.items()):
            for put_off in conditions if group in late else ():
                refuse_large_numbers([put_off], BITS)
                add_formula(layout, number, put_off)
        if is_bound_late:
            self.bound = Bound(problem, layout, len(groups) - 1, prune)

    def _watch(self, indexes: Iterable[int]) -> None:
        scopes, watches = self._layout.scopes, self._layout.watches
        for index in indexes:
            if self._whole or len(scopes[index]) > 1:  # filtering settles a single variable at once
                for variable in scopes[index]:
                    watches[variable].append(index)

    def _add_group(self, group: int, conditions: list[Expression]) -> None:
        tests: list[Expression] = []
        self._bundles = []
        for condition in conditions:
            for part in [condition] if self._whole else conjuncts(condition):
                if type(part) is AllDifferent:
                    tests += self._add_all_different(group, part)
                elif type(part) is Comparison and not (part.is_plain or self._whole):
                    tests += by_cases(self._layout, part)
                else:
                    tests.append(part)
        for _, bundle in self._bundles:
            add_differences(self._layout, group, bundle)
        for own, parts in merge_by_scope(tests).items():
            scope = own or (0,)  # a constraint with no variable is tested with the first
            if len(scope) > 2 or not self._add_tabulated(group, And(*parts) if parts[1:] else parts[0], scope):
                for part in parts:
                    self._add(group, part, scope)
            for part in parts if len(scope) == 2 else ():
                if type(part) is Comparison:
                    self._comparisons[group].append(part)

    def _add_chains(self) -> None:
        layout = self._layout
        summed: set[int] = set()
        for constraint, scope in zip(layout.constraints, layout.scopes, strict=True):
            if len(scope) > 2 and constraint[0] == Kind.SUM:
                summed.update(scope)
        for group, conditions in self._comparisons.items() if summed else ():
            for implied in implied_by_chains(conditions, summed, self._variables):
                self._add_tabulated(group, implied, implied.scope)

    def _add_claims(self, group: int, terms: Sequence[Expression]) -> None:
        add_claims(self._layout, group, terms)
        self._claimed.append(terms)

    def _add_all_different(self, group: int, condition: AllDifferent) -> list[Expression]:
        """Returns the pairs of terms that are left to be tested as ordinary constraints."""
        terms = condition.operands
        if len(terms) < 2:
            return []
        if len({term.index for term in terms if type(term) is Variable}) == len(terms):
            self._add_claims(group, terms)
            return []
        refuse_large_numbers([condition], BITS)
        constants = [term for term in terms if not term.scope]
        if all(len(term.scope) < 2 for term in terms):
            varying = [term for term in terms if term.scope]
            if len(varying) > 1:
                self._add_claims(group, varying)
            pairs = [pair for alike in merge_by_scope(terms).values() for pair in combinations(alike, 2)]
            pairs += [(term, constant) for term in varying for constant in constants]
        elif differences := as_differences(terms, self._variables):
            if not (self._bundles and self._bundles[-1][0].issuperset(condition.scope)):
                self._bundles.append((set(condition.scope), []))
            self._bundles[-1][1].append(differences)
            pairs = []
        elif add_distinct(self._layout, group, terms):
            pairs = list(combinations(constants, 2))
        else:
            return list(pairwise(condition))
        return [Comparison(Relation.NE, *pair) for pair in pairs]

    def _add(self, group: int, condition: Expression, scope: Sequence[int]) -> None:
        """A constraint that is like an earlier one is a copy of it, with other variables."""
        layout, place = self._layout, len(self._layout.constraints)
        likeness = layout.likeness(condition, scope) if condition.size < LONGEST_REPEATED else None
        if (first := self._known.get(likeness)) is not None:
            layout.repeat(first, group, scope)
        else:
            self._add_new(group, condition, scope)
            if likeness and place < len(layout.constraints) and layout.constraints[place][0] != Kind.FORMULA:
                self._known[likeness] = place
        if type(condition) is Comparison and len(scope) > 2 and layout.constraints[place][0] == Kind.SUM:
            self._sums.append((place, condition))

    def _add_new(self, group: int, condition: Expression, scope: Sequence[int]) -> None:
        if isinstance(condition, MAY_BE_LISTED) and self._add_listed(group, condition, scope):
            return
        total = as_total(condition)
        if total and not (total.fits(self._layout) and total.is_small):
            total = None
        suits_a_sum = total and (len(scope) > WIDEST_TABULATED_SUM or total.form.is_separable)
        if not suits_a_sum and self._add_tabulated(group, condition, scope):
            return
        if total:
            add_sum(self._layout, group, total, scope)
        else:
            refuse_large_numbers([condition], BITS)
            add_formula(self._layout, group, condition)

    def _add_listed(self, group: int, condition: Expression, scope: Sequence[int]) -> bool:
        match condition:
            case Regular() if len(scope) == len(condition.operands):
                add_regular(self._layout, group, condition)
                return True
            case (Table() as table) | Not((Table() as table,)) if table.operands:
                is_allowed = table is condition
                assignments = math.prod(map(self._layout.sizes.__getitem__, scope))
                is_sparse = assignments > max(ALWAYS_TABULATED, 16 * len(table.rows))
                if not (is_allowed and is_sparse) and self._add_tabulated(group, condition, scope):
                    return True
                if is_allowed and add_rows(self._layout, group, table):
                    return True
                listed = listing(table)
                if is_allowed or not listed.has_wildcards:
                    add_listing(self._layout, group, Listing(listed.variables, listed.rows, is_allowed))
                    return True
        return False

    def _add_tabulated(self, group: int, condition: Expression, scope: Sequence[int]) -> bool:
        layout, is_pair = self._layout, len(scope) == 2
        budget = TABULATION_BUDGET - layout.tabulator.evaluations
        if is_pair and type(condition) is Or and budget > 0 and self._add_case(group, condition):
            return True
        if (likeness := layout.likeness(condition, scope)) not in self._bitsets:
            can_be = _can_be_tabulated(condition, [layout.sizes[index] for index in scope])
            budget = max(ALWAYS_TABULATED, budget)
            self._bitsets[likeness] = tables.store_bitsets(layout, condition, scope, budget) if can_be else None
        if not (stored := self._bitsets[likeness]):
            return False
        if is_pair:
            add_pair(layout, group, scope, *stored)
        else:
            add_lookup(layout, group, scope, *stored)
        return True

    def _add_case(self, group: int, condition: Expression) -> bool:
        match condition:
            case Or((Comparison(Relation.NE, (Variable() as wide, Constant(value))), then)) if (
                len(wide.domain) > MOST_SEPARATE_CASES
                and wide.index not in then.scope
                and len(wide.domain) * self._layout.sizes[then.scope[0]] <= LARGEST_PAIR
                and (position := wide.position_of(value)) is not None
            ):
                tabulator, other = self._layout.tabulator, self._variables[then.scope[0]]
                allowed = tabulator.table(then, [other])
                tabulator.evaluations += add_case(self._layout, group, wide.index, position, other.index, allowed)
                return True
        return False


def _can_be_tabulated(condition: Expression, sizes: list[int]) -> bool:
    is_listed = type(condition.operands[0] if type(condition) is Not else condition) in (Table, Predicate)
    largest = LARGEST_LISTED if is_listed else LARGEST_PAIR if len(sizes) == 2 else LARGEST_LOOKUP
    return math.prod(sizes) <= largest and len(sizes) <= 32 and (len(sizes) == 2 or max(sizes) <= 64)

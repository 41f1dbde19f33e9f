"""Finds the variables that are `factor * another + offset`, and lets one of each set stand for the others.

The constraints that link them stay. So every variable still gets its value, and a substitution may be left out wherever
it would weaken the filtering.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import ANY, AllDifferent, Predicate, Table
from cpcompare.model.expressions import Comparison, Constant, Element, Expression, Product, Sum, Variable
from cpcompare.model.globals.users import UserGlobal
from cpcompare.search.presolve.domains import EQ, LE, Domains, index_of, opposite
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.rewriting import Rewriting
from cpcompare.search.presolve.rows import Row, without_zeros
from cpcompare.search.propagate.kernel.literals import FALSE, TRUE

# With these, no sum comes near the kernel's integers that did not before.
LARGEST_IMAGE, LARGEST_COEFFICIENT = 2**24, 2**16
LARGEST_OBJECTIVE = 2**32  # without its constant, since one variable must hold that total


class Image(NamedTuple):
    factor: int
    variable: int
    offset: int


def substitute(draft: Draft) -> None:
    draft.rewrite(_LinearLookups(draft))
    relations, links = _Relations(draft.domains), set[int]()
    for row, own in _equations(draft):
        if relations.take(row):
            links.update(map(id, own))
    if relations.images:
        substitution = _Substitution(draft, relations)
        draft.rewrite(lambda condition: condition if id(condition) in links else substitution(condition))
        if draft.objective and type(draft.objective.term) is not Variable:
            draft.objective = draft.objective._replace(term=substitution.in_sum(draft.objective.term))


def _equations(draft: Draft) -> Iterator[tuple[Row, list[Expression]]]:
    """Those on two variables, each with the constraints that imply it."""
    domains = draft.domains
    pairs: dict[tuple[int, ...], Expression] = {}  # the clauses of two literals
    named: dict[int, tuple[int, list[Expression]]] = {}  # a 0/1 variable's literal that is equivalent to each
    for condition, _ in draft.constraints:
        if len(condition.scope) != 2:
            continue
        if ((row := draft.row_of(condition)) and row.relation is EQ and len(row.terms) == 2 and not row.others) or (
            type(condition) is Table and (row := _line(condition))
        ):
            yield row, [condition]
        elif (clause := domains.clause_of(condition)) and len(clause) == 2 and {TRUE, FALSE}.isdisjoint(clause):
            pairs[tuple(sorted(clause))] = condition
            if (converse := pairs.get(tuple(sorted(map(opposite, clause))))) is not None:
                one, other = sorted(clause, key=lambda literal: not domains.is_boolean(index_of(literal)))
                own: list[Expression] = [condition, converse]
                if domains.is_boolean(index_of(other)):
                    yield _equivalence(one, opposite(other)), own
                elif domains.is_boolean(index_of(one)):
                    one, other = (opposite(one), other) if other & 1 else (one, opposite(other))
                    first, theirs = named.setdefault(other, (one, own))
                    if index_of(first) != index_of(one):
                        yield _equivalence(first, one), own + theirs
    for series in draft.series:
        is_short = len(series.blanks) == 2 and series.length < len(domains.variables)  # more would mostly say it again
        if is_short and type(series.condition) is Table and (line := _line(series.condition)):
            for indexes in series.rows():
                if indexes[0] != indexes[1]:
                    yield line._replace(terms={indexes[blank]: factor for blank, factor in line.terms.items()}), []


def _equivalence(one: int, other: int) -> Row:
    """Of two literals on 0/1 variables."""
    is_crossed = (one ^ other) & 1
    return Row({index_of(one): 1, index_of(other): 1 if is_crossed else -1}, [], EQ, is_crossed)


def _line(table: Table) -> Row | None:
    """The equation that all the rows of a table on two variables satisfy, if both of them vary."""
    rows = table.rows
    if len(table.operands) != 2 or len(table.scope) != 2 or len(rows) < 2 or ANY in (*rows[0], *rows[1]):
        return None
    (x, y), (next_x, next_y) = rows[:2]
    a, b = next_y - y, x - next_x
    total = a * x + b * y
    if not (a and b and all(ANY not in row and a * row[0] + b * row[1] == total for row in rows)):
        return None
    return Row({table.operands[0].index: a, table.operands[1].index: b}, [], EQ, total)


class _Relations:
    """A union-find whose edges are affine."""

    def __init__(self, domains: Domains) -> None:
        self._variables = domains.variables
        self.images: dict[int, Image] = {}

    def image(self, index: int) -> Image:
        path = []
        while index in self.images:
            path.append(index)
            index = self.images[index].variable
        found = Image(1, index, 0)
        for each in reversed(path):
            factor, _, offset = self.images[each]
            self.images[each] = found = Image(factor * found.factor, index, factor * found.offset + offset)
        return found

    def take(self, equation: Row) -> bool:
        """Whether it has joined two sets. Of their representatives, the one with fewer values stays if it can."""
        (one, a), (other, b) = ((self.image(index), factor) for index, factor in equation.terms.items())
        if one.variable == other.variable:
            return False
        terms = {one.variable: a * one.factor, other.variable: b * other.factor}
        total = equation.bound - a * one.offset - b * other.offset
        order = sorted(terms, key=lambda index: (len(self._variables[index].domain), index))
        for kept, replaced in order, order[::-1]:
            if not (terms[kept] % terms[replaced] or total % terms[replaced]):
                self.images[replaced] = Image(-terms[kept] // terms[replaced], kept, total // terms[replaced])
                return True
        return False


class _LinearLookups(Rewriting):
    """An `element` whose constants rise in equal steps is a linear term."""

    def skips(self, expression: Expression) -> bool:
        return expression.is_plain

    def operation(self, expression: Expression) -> Expression:
        if type(expression) is not Element or type(expression.operands[-1]) is not Constant:
            return expression
        (index, *items), constant = expression.operands, self.domains.constant
        first, last = bounds(index, self.domains.narrowed)
        if not 0 <= first < last < len(items):
            return expression
        start, second = items[first : first + 2]
        if type(start) is not Constant or type(second) is not Constant:
            return expression
        step = int(second.value) - int(start.value)
        offset, reached = int(start.value) - step * first, enumerate(items[first : last + 1], first)
        if not all(type(item) is Constant and item.value == step * place + offset for place, item in reached):
            return expression
        if abs(step) * max(map(abs, bounds(index))) + abs(offset) > LARGEST_IMAGE:
            return expression
        return Sum(index if step == 1 else Product(constant(step), index), constant(offset))


class _Substitution(Rewriting):
    def __init__(self, draft: Draft, relations: _Relations) -> None:
        super().__init__(draft)
        variables, images = draft.domains.variables, {index: relations.image(index) for index in list(relations.images)}
        self._images: dict[int, Image] = {}
        self._shifts: dict[int, Image] = {}  # those without a factor that keep within the variable's declared range
        for index, image in images.items():
            first, last = bounds(variables[image.variable])
            if abs(image.factor) * max(-first, last, 1) + abs(image.offset) <= LARGEST_IMAGE:
                self._images[index] = image
                least, greatest = bounds(variables[index])
                if image.factor == 1 and least <= first + image.offset and last + image.offset <= greatest:
                    self._shifts[index] = image

    def in_sum(self, term: Expression) -> Expression:
        row = self.draft.row_of(Comparison(EQ, self(term), self.domains.constant(0)))
        if not row or (new := self._substituted(row, self._images)) is None:
            return term
        sizes = (abs(factor) * max(map(abs, bounds(self.domains.variables[own]))) for own, factor in new.terms.items())
        if sum(sizes) > LARGEST_OBJECTIVE:
            return term
        left, right = new.comparison(self.domains).operands
        return Sum(left, Product(self.domains.constant(-1), right))

    def skips(self, expression: Expression) -> bool:
        return self._images.keys().isdisjoint(expression.scope)

    def variable(self, variable: Variable) -> Expression:
        image = self._shifts.get(variable.index)
        return self.domains.variables[image.variable] if image and not image.offset else variable

    def comparison(self, comparison: Comparison) -> Expression:
        """An equality of two variables filters each value only while it has no factors."""
        row = self.draft.row_of(comparison)
        if not (row and row.is_linear):
            return comparison
        is_by_value = row.relation is not LE and len(row.terms) == 2
        own = {index: self._images[index] for index in row.terms if index in self._images}
        new = self._substituted(
            row, {index: each for index, each in own.items() if each.factor == 1 or not is_by_value}
        )
        if new is None:
            return super().comparison(comparison)
        return self.draft.stated(new if new.others else new.reduced())

    def operation(self, expression: Expression) -> Expression:
        if type(expression) is not Element:
            return expression
        index, *items = expression.operands
        return expression if (shifted := self._shifted(index)) is index else Element(shifted, *items)

    def whole(self, constraint: Expression) -> Expression:
        """A predicate's truths belong to its variables' domains, and a user's global keeps its own terms."""
        if isinstance(constraint, Predicate | UserGlobal):
            return constraint
        rename = self._shifted if type(constraint) is AllDifferent else self.variable
        terms = [rename(each) if type(each) is Variable else each for each in constraint.operands]
        is_same = all(new is old for new, old in zip(terms, constraint.operands, strict=True))
        return constraint if is_same else constraint.with_operands(terms)

    def _shifted(self, term: Expression) -> Expression:
        if type(term) is not Variable or not (image := self._shifts.get(term.index)):
            return term
        variable = self.domains.variables[image.variable]
        return Sum(variable, self.domains.constant(image.offset)) if image.offset else variable

    def _substituted(self, row: Row, images: dict[int, Image]) -> Row | None:
        """None if nothing changes."""
        if images.keys().isdisjoint(row.terms) or max(map(abs, row.terms.values())) > LARGEST_COEFFICIENT:
            return None
        terms, bound = dict[int, int](), row.bound
        for index, coefficient in row.terms.items():
            factor, own, offset = images.get(index) or (1, index, 0)
            terms[own] = terms.get(own, 0) + coefficient * factor
            bound -= coefficient * offset
        return row._replace(terms=without_zeros(terms), bound=bound)

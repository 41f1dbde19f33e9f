"""Says in literals and clauses whatever can be said so, since those need no propagator and no variable of their own."""

from cpcompare.model.bounds import magnitude
from cpcompare.model.expressions import (
    And,
    Comparison,
    Condition,
    Constant,
    Expression,
    Not,
    Or,
    Quotient,
    Sum,
    Variable,
)
from cpcompare.search.presolve.domains import EQ, GE, LE, NE, Domains, opposite
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.rewriting import Rewriting, joined, negated
from cpcompare.search.presolve.rows import Row
from cpcompare.search.propagate.kernel.literals import VALUE_BITS
from cpcompare.search.propagate.translation.expressions import is_literal
from cpcompare.transform.forms import linear


def find_clauses(draft: Draft) -> None:
    draft.rewrite(_Clauses(draft).constraint)


def _denied(condition: Expression, domains: Domains) -> Expression:
    """With the negation moved one level inwards."""
    if isinstance(condition, And | Or):
        return joined(Or if type(condition) is And else And, [negated(part, domains) for part in condition.operands])
    if type(condition) is Comparison and domains.literal_of(condition) is None:
        return Comparison(condition.relation.opposite, *condition.operands)
    return negated(condition, domains)


class _Clauses(Rewriting):
    def constraint(self, condition: Expression) -> Expression:
        """A sum of 0/1 variables is left to the translation, which tells the relaxation of it."""
        if type(condition) is Not and type(condition.operands[0]) is And:
            return self(_denied(condition.operands[0], self.domains))
        if (clauses := self._as_equivalence(condition)) is not condition:
            return clauses
        row = self.draft.row_of(condition)
        if row and not row.others and len(row.terms) > 1:
            return condition
        new = self.rebuilt(condition) if row and row.length > 1 else self(condition)
        return condition if new is condition else self._as_equivalence(new)

    def _as_equivalence(self, condition: Expression) -> Expression:
        """Two clauses, if it says that a literal is equal to another or to a 0/1 variable, or that it differs."""
        if type(condition) is not Comparison or condition.depth != 3 or condition.relation not in (EQ, NE):
            return condition
        domains = self.domains
        one, other = (
            domains.at_least(side.index, 1)
            if type(side) is Variable and domains.is_boolean(side.index)
            else domains.literal_of(side)
            for side in condition.operands
        )
        if one is None or other is None:
            return condition
        other = other if condition.relation is NE else opposite(other)
        clauses = (one, other), (opposite(one), opposite(other))
        return joined(And, [joined(Or, map(domains.condition_of, clause)) for clause in clauses])

    def skips(self, expression: Expression) -> bool:
        """Most of a large model is shallow comparisons of several variables, which are seldom a clause."""
        if type(expression) is Comparison:
            is_shallow = expression.depth <= 3 and expression.is_plain
            return is_shallow and (is_literal(expression) or len(expression.scope) > 1)
        return expression.depth == 2 and not isinstance(expression, Condition)

    def part(self, condition: Expression) -> Expression:
        """A negated connective on literals merges with the one around it."""
        new = self(condition)
        is_shallow = type(new) is Not and new.depth <= 4 and isinstance(new.operands[0], And | Or)
        return _denied(new.operands[0], self.domains) if is_shallow else new

    def comparison(self, comparison: Comparison) -> Expression:
        if (simpler := super().comparison(comparison)) is not comparison or not (row := self.draft.row_of(comparison)):
            return simpler
        if len(row.others) == 1 and (multiplied := self._without_quotient(row)) is not None:
            return multiplied
        connective = self._as_connective(row) if row.length > 1 and row.is_linear else None
        return comparison if connective is None else connective

    def _as_connective(self, row: Row) -> Expression | None:
        """If its terms are 0 or 1, and it holds at only one end of its range, or everywhere but there."""
        least, greatest = row.reach(self.domains)
        step = min(map(abs, [*row.terms.values(), *(factor for factor, _ in row.others)]))
        if row.relation is LE:
            at_least, at_greatest = row.bound < least + step, row.bound >= greatest - step
            is_conjunction = at_least
        else:
            at_least, at_greatest, is_conjunction = row.bound == least, row.bound == greatest, row.relation is EQ
        if not (at_least or at_greatest) or not (truths := row.truths(self.domains)):
            return None
        wants_more = at_least != is_conjunction
        parts = [each if (factor > 0) == wants_more else negated(each, self.domains) for factor, each in truths]
        return joined(And if is_conjunction else Or, parts)

    def _without_quotient(self, row: Row) -> Expression | None:
        """`t // k <= u` is `t < k * (u + 1)`, and `t // k >= u` is `t >= k * u`."""
        ((sign, quotient),), constant = row.others, self.domains.constant
        if type(quotient) is not Quotient or abs(sign) != 1 or (row.relation is not LE and row.terms):
            return None
        dividend, divisor = quotient.operands
        if type(divisor) is not Constant or (size := int(divisor.value)) < 1:
            return None
        if row.relation is not LE and not linear(dividend).is_over_variables:  # it would stand twice, at each level
            return None
        own = self.domains.variables
        steps = [-sign * size * factor * own[index] for index, factor in row.terms.items()]
        first = Sum(*steps, constant(sign * size * row.bound))
        if magnitude(first) >= 2**VALUE_BITS:
            return None
        above = self.comparison(Comparison(GE, dividend, first))
        below = self.comparison(Comparison(LE, dividend, Sum(first, constant(size - 1))))
        if row.relation is LE:
            return below if sign > 0 else above
        within = joined(And, [above, below])
        return _denied(within, self.domains) if row.relation is NE else within

"""Rebuilds expressions from their leaves up. What does not change keeps its identity, and so stays shared."""

from collections.abc import Iterable
from operator import is_

from cpcompare.model.constraints import AllDifferent, OnVariables
from cpcompare.model.expressions import And, Comparison, Constant, Element, Expression, Not, Or, Variable
from cpcompare.model.globals.base import Global
from cpcompare.model.kinds import BASIC_KINDS, refuse_unknown_kind
from cpcompare.search.presolve.domains import ALWAYS, NEVER, Domains, opposite
from cpcompare.search.presolve.draft import Draft

OPERATIONS = frozenset(kind for kind in BASIC_KINDS if not issubclass(kind, AllDifferent | OnVariables))


class Rewriting:
    """A subclass overrides the steps that it needs. Each is given an expression whose operands are done."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.domains = draft, draft.domains
        self._done: dict[int, tuple[Expression, Expression]] = {}  # by identity, which holding the key keeps unique

    def __call__(self, expression: Expression) -> Expression:
        if not expression.operands:
            return self.variable(expression) if type(expression) is Variable else expression
        if self.skips(expression):
            return expression
        if (known := self._done.get(id(expression))) is None:
            known = self._done[id(expression)] = self.rebuilt(expression), expression
        return known[0]

    def skips(self, expression: Expression) -> bool:
        return False

    def variable(self, variable: Variable) -> Expression:
        return variable

    def part(self, condition: Expression) -> Expression:
        """Of an `and` or an `or`. It is not yet done."""
        return self(condition)

    def comparison(self, comparison: Comparison) -> Expression:
        """One that is linear becomes a literal, a constant or its only condition, where it can."""
        if (literal := self.domains.literal_of(comparison)) is None:
            row = self.draft.row_of(comparison)
            if not (row and row.is_linear):
                return comparison
            if (literal := row.literal(self.domains)) is None and len(row.others) == 1 and not row.terms:
                ((factor, condition),) = row.others
                by_truth = {(True, False): negated(condition, self.domains), (False, True): condition}
                return by_truth.get((row.allows(0), row.allows(factor)), ALWAYS if row.allows(0) else NEVER)
        return comparison if literal is None else self.domains.condition_of(literal)

    def operation(self, expression: Expression) -> Expression:
        """Any other term, or a connective."""
        return expression

    def whole(self, constraint: Expression) -> Expression:
        """A global, a table or the like, whose operands are not done."""
        return constraint

    def rebuilt(self, expression: Expression) -> Expression:
        kind, old = type(expression), expression.operands
        if kind not in OPERATIONS:
            refuse_unknown_kind(expression)
            return self.whole(expression)
        if kind is And or kind is Or:
            parts = list(map(self.part, old))
            return self.operation(expression if all(map(is_, parts, old)) else joined(kind, parts))
        if kind is Not:
            inner = self(old[0])
            return self.operation(expression if inner is old[0] else negated(inner, self.domains))
        if kind is Comparison and (isinstance(old[0], Global) or isinstance(old[1], Global)):
            return expression
        if type(expression) is Element and expression.constants and self(old[0]) is old[0]:
            return self.operation(expression)
        terms = [each if type(each) is Constant else self(each) for each in old]
        new = expression if all(map(is_, terms, old)) else expression.with_operands(map(self.as_term, terms))
        return self.comparison(new) if type(new) is Comparison else self.operation(new)

    def as_term(self, expression: Expression) -> Expression:
        is_constant = expression is ALWAYS or expression is NEVER
        return self.domains.constant(int(expression is ALWAYS)) if is_constant else expression


def joined(kind: type[Expression], parts: Iterable[Expression]) -> Expression:
    """An `and` or an `or`, without the parts that are constant."""
    kept = []
    for part in parts:
        if part.operands or not isinstance(part, And | Or):
            kept.append(part)
        elif type(part) is not kind:
            return NEVER if kind is And else ALWAYS
    return kind(*kept) if kept[1:] else kept[0] if kept else ALWAYS if kind is And else NEVER


def negated(condition: Expression, domains: Domains) -> Expression:
    if (literal := domains.literal_of(condition)) is not None:
        return domains.condition_of(opposite(literal))
    if isinstance(condition, And | Or) and not condition.operands:
        return NEVER if type(condition) is And else ALWAYS
    return condition.operands[0] if type(condition) is Not else Not(condition)

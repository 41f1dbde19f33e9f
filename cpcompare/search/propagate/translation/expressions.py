"""Terms become linear forms, and conditions become literals, clauses and propagators."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import AllDifferent, Predicate, Regular, Table
from cpcompare.model.expressions import (
    Absolute,
    And,
    Comparison,
    Condition,
    Constant,
    Element,
    Expression,
    Maximum,
    Minimum,
    Not,
    Or,
    Product,
    Quotient,
    Relation,
    Remainder,
    Sum,
    Variable,
)
from cpcompare.model.kinds import UnknownKind
from cpcompare.model.problem import Problem
from cpcompare.search.propagate.kernel.literals import FALSE, TRUE, VALUE_BITS
from cpcompare.search.propagate.network.network import Network, Shifted, TaskTerms, opposite, variable_of
from cpcompare.search.propagate.propagators.difference import WIDEST, post_difference
from cpcompare.search.propagate.settings import Levels
from cpcompare.search.propagate.state import FIRST_VARIABLE
from cpcompare.search.propagate.translation.arithmetic import Arithmetic
from cpcompare.search.propagate.translation.declared import Declared
from cpcompare.search.propagate.translation.sums import Form, Sums, combined, form_of
from cpcompare.search.propagate.translation.tables import ALWAYS_TABULATED, Tables
from cpcompare.transform.basic import spelled_out
from cpcompare.transform.forms import DIFFERENT, EQUAL, conjuncts, linear, listing, pairwise

LARGEST_COMPLEMENT = 2**20  # combinations of values, up to which forbidden rows become allowed ones
LARGEST_PREDICATE = 2**25


class Expressions:
    def __init__(self, network: Network, problem: Problem, levels: Levels) -> None:
        self.network, self.levels = network, levels
        self.declared = Declared(network, problem)
        self.sums = Sums(network)
        self.tables = Tables(network, problem, self.declared)
        self.distinct: list[list[Shifted]] = []  # these three are for the relaxation
        self.circuits: list[tuple[list[Shifted], bool]] = []  # successors, and whether positions may be skipped
        self.loads: list[tuple[list[Shifted], Sequence[int], dict[int, int]]] = []  # items, sizes and loads by value
        self.resources: list[
            list[TaskTerms]
        ] = []  # the tasks that share each. Those that may not overlap have no height.
        self._arithmetic = Arithmetic(network, self.sums, levels.prefers_clauses)
        self._forms: dict[int, tuple[Form, Expression]] = {}  # by identity, which holding the expression keeps unique
        self._literals: dict[int, tuple[int, Expression]] = {}  # likewise
        self.exact_terms: list[tuple[Form, Expression]] = []  # those that have a second variable, with their holes

    def form(self, term: Expression, minus: Expression | None = None) -> Form:
        if minus is None and type(term) is not Sum and type(term) is not Product:
            return Form({}, int(term.value)) if type(term) is Constant else self._part(term)
        found = linear(term, minus)
        if not self.declared.by_position:  # the common case, in one pass
            own = [part.index + FIRST_VARIABLE for part in found.terms if type(part) is Variable]
            if len(terms := dict(zip(own, found.coefficients, strict=False))) == len(found.terms):
                return Form(terms, found.constant)
        return combined(zip(found.coefficients, map(self._part, found.terms), strict=True), found.constant)

    def require_count(self, comparison: Any) -> None:
        """Its left side is a plain total of distinct variables, which the network holds by their values."""
        total, bound = comparison.operands
        terms = {each.index + FIRST_VARIABLE: 1 for each in total.operands}
        self.sums.require(Form(terms, -bound.value), comparison.relation)

    def variable(self, term: Expression) -> int:
        return self.sums.variable(self.form(term))

    def shifted(self, term: Expression) -> Shifted:
        """For a constraint that removes single values, which a small sum then passes on unless `sum=bounds`."""
        terms, constant = form = self.form(term)
        if list(terms.values()) == [1] and abs(constant) < 2**VALUE_BITS:
            return next(iter(terms)), constant
        is_exact = len(term.scope) == 1 or (len(term.scope) == 2 and self.levels.passes_holes_on)
        if is_exact and terms and (exact := self._exactly(term, scales=False)):
            self.exact_terms.append((exact, term))
            return self.sums.variable(exact), 0
        return self.sums.variable(form), 0

    def parts(self) -> Iterable[tuple[Form, Expression]]:
        """The terms that are not sums, with what stands for each."""
        return self._forms.values()

    def conditions(self) -> Iterable[tuple[int, Expression]]:
        """The compound ones that have a literal, each after it."""
        return self._literals.values()

    def is_sparse_lookup(self, term: Expression) -> bool:
        if not (isinstance(term, Element) and term.constants):
            return False
        least, greatest = bounds(term)
        return self._arithmetic.is_sparse(greatest - least + 1, len(term.operands) - 1)

    def _exactly(self, term: Expression, scales: bool) -> Form | None:
        """A variable that has just the values that a term on few values can take."""
        variable = self._difference(term)
        return self.tables.function(term, ALWAYS_TABULATED, scales) if variable is None else form_of(variable)

    def _difference(self, term: Expression, result: int | None = None) -> int | None:
        """The same for a difference or a distance of two narrow variables, or for their sum."""
        network, is_absolute = self.network, isinstance(term, Absolute)
        inner = term.operands[0] if is_absolute else term
        if len(term.scope) != 2 or not linear(inner).is_over_variables:
            return None
        terms, offset = form = self.form(inner)
        signs, (least, greatest) = sorted(terms.values()), self.sums.bounds(form)
        if is_absolute:
            least, greatest = max(least, -greatest, 0), max(-least, greatest)
        span = greatest - least + 1 if result is None else network.span(result)
        if signs != [-1, 1] and (signs != [1, 1] or is_absolute):
            return None
        is_narrow = 2 < max(map(network.span, terms)) <= WIDEST and span <= WIDEST
        if not is_narrow or result in terms or max(-least, greatest) >= 2**VALUE_BITS:
            return None
        result = network.variable(least, greatest) if result is None else result
        y, x = sorted(terms, key=terms.__getitem__)
        if signs == [1, 1]:
            post_difference(network, result, y, x, -offset, is_absolute=False)
        else:
            post_difference(network, x, y, result, offset, is_absolute)
        return result

    def require_distance(self, comparison: Expression) -> bool:
        """Whether it says that a variable is the distance of two others, and has been posted."""
        match comparison:
            case Comparison(
                Relation.EQ, (Variable() as result, Absolute() as term) | (Absolute() as term, Variable() as result)
            ):
                return self._difference(term, self.variable(result)) is not None
        return False

    def _part(self, term: Expression) -> Form:
        if (known := self._forms.get(key := id(term))) is None:
            known = self._forms[key] = self._new_part(term), term
        return known[0]

    def _new_part(self, term: Expression) -> Form:
        if isinstance(term, Variable):
            own, domain = term.index + FIRST_VARIABLE, self.declared.by_position.get(term.index)
            if domain is None:
                return form_of(own)
            return self._arithmetic.value_at(own, domain)
        if isinstance(term, Condition):
            return self.sums.truth(self.literal(term))
        if self.levels.prefers_clauses and (found := switches(term)):
            return self._arithmetic.scaled_conjunction(found.factor, list(map(self._is_on, found.parts)))
        if isinstance(term, Element) and (cost := self._cost(term)) is not None:
            return form_of(cost)
        if len(term.scope) <= 2 and not self.is_sparse_lookup(term) and (exact := self._exactly(term, scales=True)):
            return exact
        return form_of(self._operation(term))

    def _is_on(self, switch: Expression) -> int:
        return self.declared.compared(switch, EQUAL, 1) if type(switch) is Variable else self.literal(switch)

    def _cost(self, term: Expression, result: int | None = None) -> int | None:
        """Learning does better without the holes that a table would give such a term."""
        return self.tables.cost(term, result) if self.levels.prefers_clauses and len(term.scope) == 2 else None

    def _operation(self, term: Expression, result: int | None = None) -> int:
        match term:
            case Element() if (cost := self._cost(term, result)) is not None:
                return cost
            case Element((index, *terms)):
                return self._arithmetic.element(self.shifted(index), list(map(self.form, terms)), result)
            case Minimum(terms) | Maximum(terms):
                return self._arithmetic.extreme(list(map(self.variable, terms)), isinstance(term, Minimum), result)
            case Product((x, y)):
                return self._arithmetic.product(self.variable(x), self.variable(y), result)
            case Absolute((operand,)):
                return self._arithmetic.absolute(self.variable(operand))
            case Quotient((x, y)) | Remainder((x, y)):
                return self._arithmetic.division(self.variable(x), self.variable(y))[isinstance(term, Remainder)]
        raise UnknownKind(term)

    def literal(self, condition: Expression) -> int:
        """One that holds exactly when the condition does."""
        if type(condition) is Comparison:
            left, right = condition.operands
            if type(left) is Variable and type(right) is Constant:
                return self.declared.compared(left, condition.relation, int(right.value))
        elif type(condition) is Not:
            return opposite(self.literal(condition.operands[0]))
        if (known := self._literals.get(key := id(condition))) is None:
            known = self._literals[key] = self._new_literal(condition), condition
        return known[0]

    def _new_literal(self, condition: Expression) -> int:
        if type(condition) is Comparison:
            return self._compared(condition)
        match condition:
            case And():
                return self.network.all_of(map(self.literal, condition.operands))
            case Or():
                return opposite(self.network.all_of(map(opposite, map(self.literal, condition.operands))))
            case AllDifferent():
                return self.network.all_of(map(self.literal, pairwise(condition)))
            case Regular():
                return self._accepts(condition)
            case Table() | Predicate():
                literal = self.network.new_literal()
                self.require(condition, literal)
                self.require(Not(condition), opposite(literal))
                return literal
        raise UnknownKind(condition)

    def _compared(self, comparison: Comparison) -> int:
        relation, (x, y) = comparison.relation, comparison.operands
        is_equality = relation is EQUAL or relation is DIFFERENT
        if not (is_equality and type(x) is Variable and type(y) is Variable and x.domain == y.domain == (0, 1)):
            is_linear = len(comparison.scope) != 2 or linear(x, y).is_over_variables
            if not is_linear and (truth := self._cost(comparison)) is not None:
                return self.network.at_least(truth, 1)
            return self.sums.literal(self.form(x, y), relation)
        odd = self.network.differ(*(self.network.at_least(each.index + FIRST_VARIABLE, 1) for each in (x, y)))
        return odd if relation is DIFFERENT else opposite(odd)

    def _accepts(self, regular: Regular) -> int:
        """By a literal for each state after each letter."""
        network, states = self.network, {0: TRUE}
        for variable in regular.operands:
            ways = defaultdict(list)
            for state, is_there in states.items():
                for value, following in regular.automaton.moves[state].items():
                    step = network.all_of([is_there, self.declared.compared(variable, Relation.EQ, value)])
                    ways[following].append(opposite(step))
            states = {state: opposite(network.all_of(missed)) for state, missed in ways.items()}
        final = regular.automaton.accepting
        return opposite(network.all_of(opposite(literal) for state, literal in states.items() if state in final))

    def require(self, condition: Expression, guard: int = TRUE) -> None:
        """The condition must hold wherever the guard does."""
        for part in conjuncts(condition):
            match part:
                case Comparison():
                    self._require_comparison(part, guard)
                case Or(parts):
                    self._require_any(parts, guard)
                case Not((And(parts),)):
                    self._require_any([Not(each) for each in parts], guard)
                case Table() if self.tables.require_rows(part, guard):
                    pass
                case Regular() if guard == TRUE and self.tables.require_word(part):
                    pass
                case (Table() | Predicate() as table) | Not((Table() | Predicate() as table,)):
                    most = LARGEST_COMPLEMENT if isinstance(table, Table) else LARGEST_PREDICATE
                    if not self.tables.tabulate(part, most, guard):
                        spelled = spelled_out(listing(table))
                        self.require(spelled if part is table else Not(spelled), guard)
                case _:
                    self.network.clause([opposite(guard), self.literal(part)])

    def _require_comparison(self, comparison: Comparison, guard: int) -> None:
        left, right = comparison.operands
        if isinstance(left, Variable) and isinstance(right, Constant):
            self.network.clause([opposite(guard), self.literal(comparison)])
            return
        if isinstance(left, Element) and isinstance(right, Constant) and self._require_each(comparison, guard):
            return
        for result, term in [(left, right), (right, left)] if comparison.relation is Relation.EQ else ():
            is_operation = isinstance(term, Element | Minimum | Maximum) and id(term) not in self._forms
            if guard == TRUE and is_operation and isinstance(result, Variable):
                self._forms[id(term)] = form_of(self._operation(term, self.variable(result))), term
                return
        relation = comparison.relation
        is_some = isinstance(right, Constant) and (relation, right.value) in ((Relation.GE, 1), (Relation.GT, 0))
        if is_some and isinstance(left, Sum) and all(isinstance(term, Condition) for term in left.operands):
            self._require_any(left.operands, guard)
            return
        if relation in (Relation.EQ, Relation.NE) and (truths := self._as_truths(left, right)):
            one, other = truths[0], truths[1] if relation is Relation.EQ else opposite(truths[1])
            self.network.clause([opposite(guard), opposite(one), other])
            self.network.clause([opposite(guard), one, opposite(other)])
            return
        self.sums.require(self.form(left, right), relation, guard)

    def _require_each(self, comparison: Comparison, guard: int) -> bool:
        """Whether an element of variables has been compared with a constant by a clause for each index."""
        element, constant = comparison.operands
        index, *terms = element.operands
        if not isinstance(index, Variable) or not all(isinstance(term, Variable) for term in terms):
            return False
        for place, term in enumerate(terms):
            is_other = self.declared.compared(index, Relation.NE, place)
            self.network.clause(
                [opposite(guard), is_other, self.literal(Comparison(comparison.relation, term, constant))]
            )
        return True

    def _as_truths(self, *sides: Expression) -> list[int]:
        return list(map(self.literal, sides)) if all(isinstance(side, Condition) for side in sides) else []

    def _require_any(self, parts: Sequence[Expression], guard: int) -> None:
        """A single compound part needs no literal of its own, as the falsity of the others is its guard."""
        others, compound = [], []
        for part in parts:
            if is_literal(part):
                others.append(self.literal(part))
            else:
                compound.append(part)
        others.append(opposite(guard))
        if len(compound) == 1:
            if (needed := self.network.all_of(map(opposite, others))) != FALSE:
                self.require(compound[0], needed)
        elif guard == TRUE and compound and is_choice(parts):
            choice = self.network.new_literal()
            self.network.choices.append(variable_of(choice))
            self.require(parts[0], choice)
            self.require(parts[1], opposite(choice))
        else:
            self.network.clause([*others, *map(self.literal, compound)])


class Switches(NamedTuple):
    factor: int
    parts: list[Expression]  # conditions, and variables over 0 and 1


def switches(term: Expression) -> Switches | None:
    """If it is a product that has one value while all its parts are 1, and is else 0."""
    factor, parts, pending = 1, list[Expression](), [term]
    for part in pending:
        if type(part) is Product:
            pending += part.operands
        elif type(part) is Constant:
            factor *= int(part.value)
        elif isinstance(part, Condition) or (type(part) is Variable and part.domain == (0, 1)):
            parts.append(part)
        else:
            return None
    return Switches(factor, parts)


def is_literal(condition: Expression) -> bool:
    if type(condition) is Comparison:
        return type(condition.operands[0]) is Variable and type(condition.operands[1]) is Constant
    return type(condition) is Not and is_literal(condition.operands[0])


def is_choice(parts: Sequence[Expression]) -> bool:
    """Whether they are two inequalities between variables, as when one of two tasks comes first."""
    return len(parts) == 2 and all(
        isinstance(part, Comparison) and part.relation not in (Relation.EQ, Relation.NE) and len(part.scope) > 1
        for part in parts
    )

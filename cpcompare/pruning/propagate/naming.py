"""The engine's literals, in the model's own names and values."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from cpcompare.model.expressions import And, Comparison, Constant, Expression, Not, Or, Relation, Value, Variable
from cpcompare.model.notation import INFIX, describe
from cpcompare.pruning.measurements import Literal
from cpcompare.search.native.jit import in_python
from cpcompare.search.propagate.kernel import literals
from cpcompare.search.propagate.network.network import opposite, variable_of
from cpcompare.search.propagate.state import FIRST_VARIABLE, NONE
from cpcompare.search.propagate.translation.sums import Form
from cpcompare.search.propagate.translation.translation import Translation

SIGNS = {Relation.EQ: "=", Relation.NE: "≠", Relation.LE: "≤", Relation.LT: "<", Relation.GE: "≥", Relation.GT: ">"}
MIRRORED = {"≤": "≥", "≥": "≤", "<": ">", ">": "<", "=": "=", "≠": "≠"}
MOST_TERMS = 8  # of a sum that is written out

_value_of, _is_on_value = in_python(literals.written_value), in_python(literals.is_on_value)


def parts_of(literal: int) -> tuple[int, str, int]:
    """Its variable, its relation, and the value as the engine holds it."""
    return variable_of(literal), ("=≠" if _is_on_value(literal) else "≥≤")[literal & 1], _value_of(literal)


class Names:
    """A variable that the translation added is called by what it stands for, where the translation can tell."""

    def __init__(self, translation: Translation) -> None:
        self._translation, self._problem = translation, translation.problem
        self._first_added = FIRST_VARIABLE + len(self._problem.variables)
        self._written: dict[int, Literal] = {}

    def literal(self, literal: int) -> Literal:
        """A bound that keeps or excludes just one of a variable's declared values is written with that value."""
        if literal not in self._written:
            variable, relation, held = parts_of(literal)
            if FIRST_VARIABLE <= variable < self._first_added and relation in "≤≥":
                relation, held = _simplified(self._held_values(variable), relation, held)
            self._written[literal] = self.branch(literal, relation, held)
        return self._written[literal]

    def branch(self, literal: int, relation: str, held: int) -> Literal:
        """A literal, given the relation and the held value by which to write it."""
        variable = variable_of(literal)
        if FIRST_VARIABLE <= variable < self._first_added:
            index = variable - FIRST_VARIABLE
            return Literal(self._problem.variables[index].name, relation, self._value(variable, relation, held))
        if variable not in self._stands_for:
            if literal in self._comparisons:
                return self._compared(*self._comparisons[literal])
            if condition := self._conditions.get(literal) or self._conditions.get(opposite(literal)):
                return Literal(f"({condition})", "=", int(literal in self._conditions))
        name, factor, constant = self._term(variable)
        return Literal(name, relation if factor > 0 else MIRRORED[relation], factor * held + constant)

    def _held_values(self, variable: int) -> Sequence[int]:
        domain = self._problem.domains[variable - FIRST_VARIABLE]
        return range(len(domain)) if variable - FIRST_VARIABLE in self._translation.declared.by_position else domain

    def _value(self, variable: int, relation: str, held: int) -> Value:
        """A bound that lies between two strings, or is held as a position, becomes a value of the domain."""
        declared = self._problem.variables[variable - FIRST_VARIABLE]
        is_text = self._holds_text(declared)
        if not is_text and declared.index not in self._translation.declared.by_position:
            return held
        values = self._held_values(variable)
        place = bisect_left(values, held + 1) - 1 if relation in "≤>" else bisect_left(values, held)
        value = declared.domain[place]
        return self._problem.strings.get(value, value) if is_text else value

    def _holds_text(self, variable: Variable) -> bool:
        """One that a decomposition defines holds none."""
        problem = self._problem
        return variable.index < problem.solution_length + problem.helpers and variable.domain[-1] in problem.strings

    @cached_property
    def _comparisons(self) -> dict[int, tuple[Form, Relation]]:
        """A clause still holds if one of its literals is replaced by what that implies. Strings have no sums."""
        texts = {each.index + FIRST_VARIABLE for each in self._problem.variables if self._holds_text(each)}
        comparisons = self._translation.sums.comparisons()
        return {literal: (form, relation) for literal, form, relation in comparisons if texts.isdisjoint(form.terms)}

    @cached_property
    def _conditions(self) -> dict[int, str]:
        """By the literal that holds exactly when each does."""
        conditions = self._translation.to.conditions()
        added = ((literal, each) for literal, each in conditions if variable_of(literal) >= self._first_added)
        return {literal: text for literal, each in added if (text := self._described(each))}

    @cached_property
    def _stands_for(self) -> dict[int, Form | tuple[Form, Expression] | int]:
        """By variable: a sum that it equals, a term and that term's form, or a literal whose truth it is."""
        to, found = self._translation.to, dict[int, Form | tuple[Form, Expression] | int]()
        for literal, (terms, constant) in to.sums.truths.items():
            if not constant and list(terms.values()) == [1] and variable_of(literal) not in terms:
                found[next(iter(terms))] = literal
        for form, term in [*to.exact_terms, *to.parts()]:
            if len(form.terms) == 1:
                found.setdefault(next(iter(form.terms)), (form, term))
        return found | dict(to.sums.sums())

    def _term(self, variable: int) -> tuple[str, int, int]:
        """A name, with the factor and the constant that give its value from the variable's."""
        translation = self._translation
        if FIRST_VARIABLE <= variable < self._first_added:
            name = self._problem.variables[variable - FIRST_VARIABLE].name
            return f"position({name})" if variable - FIRST_VARIABLE in translation.declared.by_position else name, 1, 0
        if translation.objective != NONE and variable == translation.objective >> 1:
            return "(objective)", translation.objective_unit, translation.objective_value(0)
        match self._stands_for.get(variable):
            case Form() as form:
                return self._sum(form.terms), 1, -form.constant
            case (Form(terms, constant), Expression() as term) if text := self._described(term):
                return f"({text})" if type(term) in (*INFIX, Comparison) else text, terms[variable], constant
            case int(literal):
                return f"({self.literal(literal)})", 1, 0
        return f"(added {variable})", 1, 0

    def _compared(self, form: Form, relation: Relation) -> Literal:
        """With a positive first term."""
        sign = 1 if next(iter(form.terms.values())) > 0 else -1
        terms = {variable: sign * factor for variable, factor in form.terms.items()}
        written = SIGNS[relation] if sign > 0 else MIRRORED[SIGNS[relation]]
        return Literal(self._sum(terms), written, -sign * form.constant)

    def _sum(self, terms: dict[int, int]) -> str:
        text = ""
        for variable, factor in list(terms.items())[:MOST_TERMS]:
            text += f" {'-' if factor < 0 else '+'} {f'{abs(factor)}*' * (abs(factor) > 1)}{self._operand(variable)}"
        return ("-" if text.startswith(" -") else "") + text[3:] + " + ..." * (len(terms) > MOST_TERMS)

    def _operand(self, variable: int) -> str:
        """What equals the variable, as one term of a sum."""
        name, factor, constant = self._term(variable)
        shifted = f"{name} {'-' if constant > 0 else '+'} {abs(constant)}" if constant else name
        if constant or isinstance(self._stands_for.get(variable), Form):
            shifted = f"({shifted})"
        return shifted if factor == 1 else f"({shifted} // {factor})"

    def _described(self, expression: Expression) -> str | None:
        """None where a number in it may be the code of a string, and nothing tells."""
        strings = self._problem.strings
        if not (strings and _has_any(expression, strings)):
            return describe(expression)
        match expression:
            case Comparison(relation, (Variable() as variable, Constant(int(code)))) if self._holds_text(variable):
                return f"{variable.name} {relation.value} {strings.get(code, code)!r}"
            case And(parts) | Or(parts) | Not(parts) if all(texts := list(map(self._described, parts))):
                joined = f" {INFIX.get(type(expression))} ".join(f"({text})" for text in texts)
                return "~" * isinstance(expression, Not) + joined
        return None


def _has_any(expression: Expression, constants: dict[int, str]) -> bool:
    if isinstance(expression, Constant):
        return expression.value in constants
    return any(_has_any(operand, constants) for operand in expression.operands)


def _simplified(values: Sequence[int], relation: str, bound: int) -> tuple[str, int]:
    lower = bisect_left(values, bound + (relation == "≤"))  # so many values lie on the lower side of the bound
    first, last = (1, values[0]), (len(values) - 1, values[-1])
    for equality, (wanted, value) in zip("=≠", (first, last) if relation == "≤" else (last, first), strict=True):
        if lower == wanted:
            return equality, value
    return relation, bound

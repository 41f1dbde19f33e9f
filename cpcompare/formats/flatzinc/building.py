"""Turns a FlatZinc file into a model.

A helper that only names a part of a constraint gives way to that part, so solvers see what the modeller wrote.
"""

from collections.abc import Callable
from functools import cache
from itertools import filterfalse
from typing import Any

from cpcompare.errors import InputError
from cpcompare.formats.flatzinc.bounding import bound
from cpcompare.formats.flatzinc.builtins import compared, negation, weighted
from cpcompare.formats.flatzinc.flat_model import ABSENT, FlatModel, Place, absent_value
from cpcompare.formats.flatzinc.gathering import can_fold, gathered, is_large, is_shared
from cpcompare.formats.flatzinc.program import Fault, Program
from cpcompare.formats.flatzinc.search import guide
from cpcompare.formats.flatzinc.sets import runs
from cpcompare.formats.flatzinc.signatures import Signature, signature
from cpcompare.formats.flatzinc.simplifying import simplify
from cpcompare.formats.flatzinc.syntax import Integers
from cpcompare.formats.flatzinc.unknowns import BOOLEAN, Call, Unknown, UnknownOption, UnknownSet, ends
from cpcompare.interpreter import no_garbage_collection
from cpcompare.model import limits
from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import Table
from cpcompare.model.domains import as_domain
from cpcompare.model.expressions import (
    And,
    Comparison,
    Condition,
    Constant,
    Element,
    Expression,
    Or,
    Product,
    Quotient,
    Relation,
    Remainder,
    Variable,
)
from cpcompare.model.goal import Objective
from cpcompare.model.statements import Series

DEEPEST = 24  # of a term that stands in for a helper, and of the definitions that are being built at once
LARGEST_REPEATED = 3  # the size of `x == 1`: a term that is no larger may stand in many places
LARGEST_FOR_WIDE = 200
_BOOLEANS = {0, 1}


@no_garbage_collection()
def read_model(
    text: str, model: FlatModel | None = None, name_outputs: Callable[[Program], None] = lambda _: None
) -> FlatModel:
    """Into the model, if an empty one is given."""
    program = Program(text)
    try:
        program.parse()
        name_outputs(program)
        calls = simplify(program)
        bound(program, calls)
        model = _Builder(program, calls, model or FlatModel()).model
    except ValueError as cause:
        raise Fault(program.line, cause) from None
    except RecursionError:
        raise Fault(program.line, "its brackets are nested too deeply") from None
    for unknown in program.unknowns:
        unknown.definition = None  # with no cycle left, freeing them needs no collection
    return model


class _Builder:
    def __init__(self, program: Program, calls: list[Call], model: FlatModel) -> None:
        self.model = model
        self._program = program
        self._domains: dict[Integers, Any] = {}
        self._constant = cache(Constant)
        self._literals: dict[Unknown | int, Condition] = {}
        self._depth = 0
        self._options: list[tuple[Variable, UnknownOption]] = []
        self._option_domains = cache(_option_domain)

        for name, (places, strings) in program.outputs.items():
            self.model.outputs[name] = [self._output(place, strings) for place in places]
            self.model.strings |= strings
        for shown, option in self._options:
            self._link(shown, option)
        needed = [
            each
            for each in program.unknowns
            if not each.merged_into and (each.uses or not (each.domain is None or each.domain))
        ]
        folding = list(filter(can_fold, needed)) if is_large(calls, needed) else None
        for unknown in filter(is_shared, needed) if folding is not None else ():
            unknown.definition = None
        for unknown in filterfalse(set(folding or ()).__contains__, needed):
            if unknown.term is None:
                self._term(unknown)
        if folding is not None:
            calls = self._gather(calls, folding)
        for call in calls:
            if not call.is_taken:
                self.model.require(self._condition(call), call.name)
        if program.objective:
            self.model.objective = Objective(program.objective[0], self._term(program.objective[1]))
        guide(self.model, program.search)

    def _gather(self, calls: list[Call], folding: list[Unknown]) -> list[Call]:
        """Requires all but the definitions that may fold, and returns those."""
        waiting = {each.definition for each in folding}
        stated = [call for call in calls if not (call.is_taken or call in waiting)]
        series_of: dict[Call, Series] = {}
        for series, rows, definitions in gathered(stated, self._relation, self._condition):
            series_of |= dict.fromkeys(rows, series)
            for call in definitions:
                call.is_taken = True
        for call in stated:
            if found := series_of.get(call):
                self.model.require_row(found)
            else:
                self.model.require(self._condition(call), call.name)
        for unknown in folding:
            if unknown.definition and not unknown.definition.is_taken:
                self._term(unknown)
        return list(filter(waiting.__contains__, calls))

    def _output(self, place: Unknown | UnknownSet | UnknownOption, strings: dict[int, str]) -> Place:
        if isinstance(place, UnknownOption):
            value = place.value
            values = range(value, value + 1) if isinstance(value, int) else value.root.domain
            option = self.model.declare(place.name, self._option_domains(values), is_helper=False)
            self._options.append((option, place))
            return option
        if isinstance(place, dict):
            return {member: self._declare(holds, is_helper=False) for member, holds in place.items()}
        assert place.domain is not None, "it was bounded"
        if not any(code in place.domain for code in strings):
            return self._declare(place, is_helper=False)
        shown = self.model.variable(place.name, (strings.get(value, value) for value in place.domain))
        place.name = f"code of {place.name}"
        code = self._declare(place, is_helper=True)
        self.model.require(
            Table(tuple((strings.get(each, each), each) for each in code.domain), shown, code), "strings"
        )
        return shown

    def _link(self, shown: Variable, option: UnknownOption) -> None:
        occurs, value = self._literal(option.occurs), self._term(option.value)
        self.model.require(Or(occurs, shown == absent_value(shown)), "optional")
        self.model.require(Or(negation(occurs), shown == value), "optional")

    def _declare(self, unknown: Unknown, is_helper: bool) -> Variable:
        assert unknown.domain is not None, "it was bounded"
        if (domain := self._domains.get(unknown.domain)) is None:
            self._program.position = unknown.position
            domain = self._domains[unknown.domain] = self.model.domain(unknown.name, unknown.domain)
        unknown.term = variable = self.model.declare(unknown.name, domain, is_helper)
        return variable

    def _term(self, argument: Unknown | int) -> Any:
        if isinstance(argument, int):
            return self._constant(argument)
        unknown = argument.merged_into or argument
        if unknown.term is None:
            domain, call = unknown.domain, unknown.definition
            if isinstance(domain, range) and domain.stop - domain.start == 1:
                unknown.term = self._constant(domain.start)
            elif call and self._depth < DEEPEST and not call.is_taken:
                self._define(unknown, call)
            else:
                self._declare(unknown, is_helper=True)
        return unknown.term

    def _define(self, unknown: Unknown, call: Call) -> None:
        """If the definition leads back to the unknown, it is declared on the way."""
        call.is_taken = True
        self._depth += 1
        term = self._definition(call)
        self._depth -= 1
        if unknown.term is None and _can_stand_for(term, unknown):
            unknown.term = term
        else:
            variable = self._declare(unknown, is_helper=True) if unknown.term is None else unknown.term
            self.model.require(Comparison(Relation.EQ, variable, term), call.name)

    def _definition(self, call: Call) -> Any:
        if call.name == "int_lin_eq":
            weights, terms, constant = call.arguments
            sign = weights[terms.index(call.defines)]
            others = [
                (-sign * weight, term) for weight, term in zip(weights, terms, strict=True) if term is not call.defines
            ]
            return weighted([weight for weight, _ in others], [self._term(term) for _, term in others], sign * constant)
        found = signature(call.name, len(call.arguments))
        is_as_meant = found.truth is None or found.builtin.result is None
        return self._meaning(call, found) if is_as_meant else self._relation(call)

    def _meaning(self, call: Call, found: Signature) -> Any:
        program, arguments, takes = self._program, call.arguments, found.builtin.takes
        program.position = call.position
        if takes == "ii" and found.builtin.result != 0:  # most are, and they need no list
            operands: Any = self._term(arguments[0]), self._term(arguments[1])
        else:
            operands = found.operands(arguments, self._operand)
        program.position = call.position
        try:
            return found.builtin.meaning(*operands)
        except InputError as cause:
            raise InputError(f"{call.name}: {cause}") from None

    def _relation(self, call: Call) -> Any:
        """What it says, apart from any argument that is its truth."""
        found = signature(call.name, len(call.arguments))
        meaning, result = self._meaning(call, found), found.builtin.result
        return meaning if result is None else compared(Relation.EQ, self._term(call.arguments[result]), meaning)

    def _condition(self, call: Call) -> Any:
        relation = self._relation(call)
        if not (truth := signature(call.name, len(call.arguments)).truth):
            return relation
        holds, term = self._literal(call.arguments[-1]), self._term(call.arguments[-1])
        if isinstance(term, Constant):
            return relation if term.value else negation(relation) if truth == "reif" else And()
        return Comparison(Relation.EQ, term, relation) if truth == "reif" else Or(negation(holds), relation)

    def _operand(self, letter: str, argument: Any) -> Any:
        match letter:
            case "i":
                return self._term(argument)
            case "I":
                return list(map(self._term, argument))
            case "N" | "n" | "c":
                return argument
            case "B":
                return list(map(self._literal, argument))
            case "b":
                return self._literal(argument)
            case "v":
                return self._variable(argument)
            case "s":
                is_fixed = not isinstance(argument, dict)
                return argument if is_fixed else {member: self._literal(holds) for member, holds in argument.items()}
            case "r":
                first, *others = runs(argument) or [range(0)]
                if others:
                    raise InputError("a count or a load must lie in one range")
                return first
        return [self._operand(letter.lower(), item) for item in argument]

    def _literal(self, argument: Unknown | int) -> Condition:
        if isinstance(term := self._term(argument), Condition):
            return term
        if (key := argument if isinstance(argument, int) else argument.merged_into or argument) not in self._literals:
            if not _BOOLEANS.issuperset(bounds(term)):
                raise InputError(f"{term!r:.60} stands where a Boolean must")
            is_fixed = isinstance(term, Constant)
            literal = (And() if term.value else Or()) if is_fixed else Comparison(Relation.EQ, term, self._constant(1))
            self._literals[key] = literal
        return self._literals[key]

    def _variable(self, argument: Unknown | int) -> Variable:
        if isinstance(term := self._term(argument), Variable):
            return term
        low, high = bounds(term)
        name = argument.name if isinstance(argument, Unknown) else f"constant {argument}"
        variable = self.model.variable(f"{name} #{len(self.model.declared)}", range(low, high + 1), helper=True)
        if low < high:
            self.model.require(variable == term, "int_eq")
        return variable


def _option_domain(values: Integers) -> Any:
    """A range that is too long to list cannot hold a string, so there the number below it means absent."""
    low, high = ends(values)
    if isinstance(values, range) and high - low >= limits.DOMAIN_VALUES:
        return as_domain("an optional variable", range(low - 1, high + 1))
    return (*sorted(values), ABSENT)


def _can_stand_for(term: Expression, unknown: Unknown) -> bool:
    """It must have a value everywhere, and one that the domain allows. It must not make the model much larger."""
    if unknown.domain is BOOLEAN and isinstance(term, Condition):
        return term.is_plain and term.depth <= DEEPEST and (unknown.uses <= 2 or term.size <= LARGEST_REPEATED)
    if not (isinstance(domain := unknown.domain, range) and domain):
        return False
    if unknown.is_wide:  # which some solvers cannot take
        is_worthwhile = (unknown.uses <= 2 or term.size <= LARGEST_FOR_WIDE) and _is_total(term)
    else:
        is_small = term.size <= LARGEST_REPEATED and (isinstance(term, Condition) or _is_scaled_boolean(term))
        is_worthwhile = term.is_plain and (unknown.uses <= 2 or is_small)
    return is_worthwhile and term.depth <= DEEPEST and all(map(domain.__contains__, bounds(term)))


def _is_scaled_boolean(term: Expression) -> bool:
    match term:
        case Product((Constant(), Variable(domain=(0, 1)))):
            return True
    return False


def _is_total(term: Expression) -> bool:
    if term.is_plain or isinstance(term, Condition):
        return True
    if isinstance(term, Quotient | Remainder):
        low, high = bounds(term.operands[1])
        if low <= 0 <= high:
            return False
    elif isinstance(term, Element):
        low, high = bounds(term.operands[0])
        if low < 0 or high >= len(term.operands) - 1:
            return False
    return all(map(_is_total, term.operands))

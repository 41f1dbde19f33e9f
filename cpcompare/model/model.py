"""A model: variables, constraints in named groups, and perhaps an objective."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, overload

from cpcompare.errors import ModelError
from cpcompare.model import limits
from cpcompare.model.domains import as_domain
from cpcompare.model.expressions import (
    Condition,
    Domain,
    Expression,
    Operand,
    Value,
    Variable,
    as_condition,
    as_number,
    as_value,
)
from cpcompare.model.goal import Objective, Sense
from cpcompare.model.guidance import Guidance, Phase, Restart, RestartKind, ValueChoice, VariableChoice, as_choice
from cpcompare.model.lists.iterables import as_list, as_members
from cpcompare.model.lists.variable_list import Variables, nested
from cpcompare.model.statements import Constraint, Statement, listed
from cpcompare.model.statements.gathering import FIRST_GATHERED, LARGEST_SHAPE, Gatherer, Row
from cpcompare.model.symmetries import Symmetry, interchange, mapping

if TYPE_CHECKING:
    from cpcompare.model.lists.arrays import Array

UNNAMED = "unnamed"


class Origin(NamedTuple):
    """A library's own model, from which a Model was converted."""

    library: str
    content: bytes  # in a form that the library reads back


class _Conversion(NamedTuple):
    """An origin, and what the Model held when it was given that."""

    origin: Origin
    parts: list[object]
    constraint_count: int  # a series grows in place
    guidance: Guidance


@dataclass(eq=False, repr=False)
class Model:
    """Plain data: it can be pickled, and holds none of the code that built it."""

    _most_terms: ClassVar[int] = limits.ALL_TERMS

    declared: list[Variable] = field(default_factory=list, init=False)
    statements: list[Statement] = field(default_factory=list, init=False)
    symmetries: list[Symmetry] = field(default_factory=list, init=False)
    objective: Objective | None = field(default=None, init=False)
    guidance: Guidance = field(default_factory=Guidance, init=False)
    decomposed: set[str] = field(default_factory=set, init=False)  # the kinds that its reader replaced by pieces
    _conversion: _Conversion | None = field(default=None, init=False)
    _constraint_count: int = field(default=0, init=False)
    _terms: int = field(default=0, init=False)
    _domain_values: int = field(default=0, init=False)
    _gatherer: Gatherer | None = field(default=None, init=False)
    _ranges: dict[range, Domain] = field(default_factory=dict, init=False)

    def variable(self, name: str, domain: Iterable[Value], *, helper: bool = False) -> Variable:
        """Declare one variable. A helper is no part of a solution: solutions that differ only in helpers are one."""
        return self._declare([str(name)], self._domain(name, domain), helper)[0]

    @overload
    def variables(self, name: str, count: int, domain: Iterable[Value], *, helper: bool = False) -> list[Variable]: ...
    @overload
    def variables(
        self, name: str, count: tuple[int, int], domain: Iterable[Value], *, helper: bool = False
    ) -> list[list[Variable]]: ...
    @overload
    def variables(
        self, name: str, count: Sequence[int], domain: Iterable[Value], *, helper: bool = False
    ) -> list[Any]: ...

    def variables(
        self, name: str, count: int | Sequence[int], domain: Iterable[Value], *, helper: bool = False
    ) -> list[Any]:
        """Declare `name[0]` to `name[count - 1]`, all with the same domain. `(rows, columns)` gives nested lists."""
        shape = _as_shape(name, count)
        names = [str(name)]
        for length in shape:
            names = [f"{outer}[{index}]" for outer in names for index in range(length)]
        return nested(self._declare(names, self._domain(name, domain), helper), shape)

    def named_variables(self, names: Iterable[str], domain: Iterable[Value], *, helper: bool = False) -> list[Variable]:
        """Declare a variable for each name, all with the same domain."""
        given = names if isinstance(names, str) else as_members(names, "named_variables")
        texts = [str(name) for name in islice(given, limits.VARIABLES + 1)]
        return Variables(self._declare(texts, self._domain(texts[0], domain), helper) if texts else [])

    @staticmethod
    def array(terms: Iterable[Any]) -> Array:
        """A list or a grid of terms as a NumPy array that can be compared, item by item."""
        from cpcompare.model.lists.arrays import as_array

        return as_array(as_list(terms, "array"))

    def add(self, condition: Operand | Iterable[Operand], name: str = UNNAMED) -> None:
        """Require a condition, or each of several. Constraints with one name form a group in reports."""
        if not isinstance(name, str):
            raise ModelError("add takes one condition, or a list of them, and then a name")
        if not isinstance(condition, Expression | str) and isinstance(condition, Iterable):
            for each in as_members(condition, "add"):
                self.add(each, name)
            return
        checked = as_condition(condition)
        if self._constraint_count < FIRST_GATHERED or not checked.is_plain or checked.size > LARGEST_SHAPE:
            self._own(variables_in(checked))
            self._append(checked, name)
            return
        row = Row(checked)
        self._own(row.variables)
        self._count(checked)
        if self._gatherer is None or self._gatherer.statements is not self.statements:
            self._gatherer = Gatherer(self.statements)
        if not self._gatherer.takes(checked, row, name, self._constraint_count - 1):
            self.statements.append(Constraint(checked, name))

    def _append(self, checked: Condition, name: str) -> None:
        self._count(checked)
        self.statements.append(Constraint(checked, name))

    def _count(self, condition: Condition, times: int = 1) -> None:
        count, terms = self._constraint_count + times, self._terms + times * condition.size
        if count > limits.CONSTRAINTS or terms > self._most_terms:
            limits.refuse_above(limits.CONSTRAINTS, count, "constraints")
            limits.refuse_above(self._most_terms, terms, "terms in all constraints together")
        self._constraint_count, self._terms = count, terms

    def minimize(self, term: Operand) -> None:
        """Ask for a solution in which the term is least."""
        self._set_objective(Sense.MIN, term)

    def maximize(self, term: Operand) -> None:
        """Ask for a solution in which the term is greatest."""
        self._set_objective(Sense.MAX, term)

    def symmetry(self, variables: Iterable[Variable], image: Callable[[int, Any], tuple[int, Value]]) -> None:
        """Declare that solutions stay solutions when each `variables[i] == v` is replaced by its `image(i, v)`."""
        self.symmetries.append(mapping(self._own(as_list(variables, "symmetry")), image))

    def interchangeable(self, variables: Iterable[Variable], values: Iterable[Value] | None = None) -> None:
        """Declare that solutions stay solutions when these values, or all that the variables share, are permuted."""
        self.symmetries.append(interchange(self._own(as_list(variables, "interchangeable")), values))

    def hint(self, variables: Variable | Iterable[Variable], values: Value | Iterable[Value]) -> None:
        """Suggest a value for a variable, or one for each of several, as the place to start a search."""
        if isinstance(variables, Expression):
            hinted, given = self._own([variables]), [as_value(values)]
        else:
            hinted, given = self._own(as_list(variables, "hint")), list(map(as_value, as_list(values, "hint")))
        if len(hinted) != len(given):
            raise ModelError(f"hint has {len(given)} values for {len(hinted)} variables")
        for variable, value in zip(hinted, given, strict=True):
            if not variable.can_be(value):
                raise ModelError(f"the hint {value!r} is not in the domain of {variable.name}")
        self.guidance.hints.update(zip((variable.index for variable in hinted), given, strict=True))

    def branch(
        self, variables: Iterable[Variable], variable_choice: str | None = None, value_choice: str | None = None
    ) -> None:
        """Ask the search to fix these variables after those of earlier calls. The choices have MiniZinc's names."""
        phase = Phase(
            tuple(dict.fromkeys(variable.index for variable in self._own(as_list(variables, "branch")))),
            None if variable_choice is None else as_choice(VariableChoice, variable_choice, "variable choice"),
            None if value_choice is None else as_choice(ValueChoice, value_choice, "value choice"),
        )
        if phase.variables:
            self.guidance.search.append(phase)

    def restart(self, kind: str, scale: int = 100, base: float = 1.5) -> None:
        """Ask the search to start again after `scale` failures, a limit which grows as `kind` says."""
        if not (isinstance(failures := as_value(scale), int) and failures >= 1):
            raise ModelError(f"the scale of a restart is a number of failures, 1 or more, not {scale!r}")
        if not (isinstance(base, Real) and 1 <= float(base) < math.inf):
            raise ModelError(f"the base of a restart is a number, 1 or more, not {base!r}")
        self.guidance.restart = Restart(as_choice(RestartKind, kind, "kind of restart"), failures, float(base))

    @property
    def origin(self) -> Origin | None:
        """The library's model that this one was converted from, unless this one has been changed since."""
        if not self._conversion:
            return None
        origin, then, count, guidance = self._conversion
        now = self._parts()
        is_as_long = (len(now), self._constraint_count) == (len(then), count)
        return origin if is_as_long and all(map(operator.is_, now, then)) and self.guidance == guidance else None

    @origin.setter
    def origin(self, origin: Origin | None) -> None:
        self._conversion = origin and _Conversion(
            origin, self._parts(), self._constraint_count, deepcopy(self.guidance)
        )

    def _parts(self) -> list[object]:
        return [*self.declared, *self.statements, self.objective]

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(listed(self.statements, self.declared))

    def list_series(self) -> None:
        """From now on, hold each constraint on its own."""
        origin = self.origin
        self.statements, self._gatherer = list(self.constraints), None
        self.origin = origin

    @property
    def solution_variables(self) -> list[Variable]:
        """Those that are no helpers, in declared order."""
        return [variable for variable in self.declared if not variable.is_helper]

    @property
    def helpers_last(self) -> list[Variable]:
        """The order in which solvers see the variables and show values: a solution, then the helpers that prove it."""
        return sorted(self.declared, key=lambda variable: variable.is_helper)

    @property
    def groups(self) -> list[str]:
        """The names of the constraint groups, in the order of first use."""
        return list(dict.fromkeys(statement.group for statement in self.statements))

    def __repr__(self) -> str:
        return f"<Model with {len(self.declared):,} variables and {self._constraint_count:,} constraints>"

    def _set_objective(self, sense: Sense, term: Operand) -> None:
        if self.objective:
            raise ModelError("the model already has an objective: combine the two in one term, such as a weighted sum")
        if isinstance(term, Iterable) and not isinstance(term, str):
            raise ModelError("an objective is one term, not a list: write the sum or the maximum of its terms")
        number = as_number(term)
        if number is not term:
            raise ModelError(
                f"the objective is a plain {term}, in which no variable takes part. Python gives one for the sum of a "
                "dict's keys, and for a sum of nothing: write total(terms) for sum(terms), or constant(number)"
            )
        self._own(variables_in(number))
        self.objective = Objective(sense, number)

    def _own(self, variables: Iterable[Variable]) -> list[Variable]:
        own = list(variables)
        for variable in own:
            if not isinstance(variable, Variable):
                raise ModelError(f"expected a variable, not {variable!r:.60}")
            if variable.index >= len(self.declared) or self.declared[variable.index] is not variable:
                raise ModelError(f"the variable {variable.name} belongs to another model")
        return own

    def _domain(self, name: str, values: Iterable[Value]) -> Domain:
        """For any number of variables to share, as those with equal ranges do."""
        if isinstance(values, range) and values in self._ranges:
            return self._ranges[values]
        domain = as_domain(name, values)
        domain_values = self._domain_values + (0 if isinstance(domain, range) else len(domain))
        limits.refuse_above(limits.ALL_DOMAIN_VALUES, domain_values, "values in all domains together")
        self._domain_values = domain_values
        if isinstance(values, range):
            self._ranges[values] = domain
        return domain

    def _declare(self, names: list[str], domain: Domain, helper: bool) -> list[Variable]:
        limits.refuse_above(limits.VARIABLES, len(self.declared) + len(names), "variables")
        variables = [
            Variable(index, name, domain, bool(helper)) for index, name in enumerate(names, len(self.declared))
        ]
        self.declared += variables
        return variables


def _as_shape(name: str, count: int | Sequence[int]) -> list[int]:
    lengths = list(map(as_value, count if isinstance(count, tuple | list) else [count]))
    shape = [length for length in lengths if isinstance(length, int) and length >= 0]
    if not shape or shape != lengths:
        raise ModelError(f"cannot declare {count!r} variables named {name!r}: the count must be 0 or more")
    limits.refuse_above(limits.VARIABLES, math.prod(filter(None, shape)), "variables")
    return shape


def variables_in(expression: Expression) -> list[Variable]:
    parts = [expression]
    for part in parts:
        parts += part.operands
    return [part for part in parts if isinstance(part, Variable)]

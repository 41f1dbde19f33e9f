"""Tables, automata, and expressions on so few values that they are best made into tables."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from cpcompare.model.automata import Automaton
from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import ANY, Regular, Table
from cpcompare.model.expressions import (
    Expression,
    Variable,
)
from cpcompare.model.problem import Problem
from cpcompare.search.native.records import Words
from cpcompare.search.propagate.kernel.literals import TRUE, VALUE_BITS
from cpcompare.search.propagate.network.network import MOST_HOLES, Kept, Network, opposite, variable_of
from cpcompare.search.propagate.propagators.function import WIDEST, keep_function, post_function
from cpcompare.search.propagate.propagators.rows import WILD, Grid, Rows
from cpcompare.search.propagate.state import FIRST_VARIABLE
from cpcompare.search.propagate.translation.declared import Declared
from cpcompare.search.propagate.translation.sums import Form
from cpcompare.transform.forms import listing
from cpcompare.transform.tabulate import Tabulator

ALWAYS_TABULATED = 2**12  # combinations of values
BUDGET = 2**26  # of all others together
MOST_AXES = 30
MOST_TRIED, MOST_FORBIDDEN = 512, 8


class Tables:
    """Each method says whether it could do as it was asked."""

    def __init__(self, network: Network, problem: Problem, declared: Declared) -> None:
        self._network, self._variables, self._declared = network, problem.variables, declared
        self._tabulator = Tabulator()
        self._rows: dict[Hashable, Rows] = {}
        self._functions: dict[Hashable, tuple[Rows, tuple[int, int], int, int]] = {}
        self._costs: dict[Hashable, tuple[tuple[Kept, Kept], tuple[int, int]]] = {}  # the kept table, and its ends
        self._narrow: dict[int, tuple[int, tuple[int, ...]]] = {}
        self._numbers: dict[int, tuple[int, Table]] = {}  # the same for equal rows. The table keeps its identity.
        self._distinct: dict[Hashable, int] = {}
        self._forbidden: dict[Hashable, list[list[int]]] = {}

    def restrict(self, condition: Expression) -> bool:
        """To the values that satisfy a condition on one variable."""
        variable = self._variables[condition.scope[0]]
        if (truths := self._table(condition, [variable], MOST_HOLES)) is None:
            return False
        network, own, held = self._network, variable.index + FIRST_VARIABLE, self._declared.held(variable)
        least, greatest = (held[truths][[0, -1]] if truths.any() else held[[-1, 0]] + [1, -1]).tolist()
        network.clause([network.at_least(own, least)])
        network.clause([network.at_most(own, greatest)])
        network.exclude(own, held[~truths].tolist())
        return True

    def tabulate(self, condition: Expression, most: int, guard: int = TRUE) -> bool:
        """Require a condition, if it has at most so many combinations of values."""
        variables = [self._variables[index] for index in condition.scope]
        if (truths := self._table(condition, variables, most)) is None:
            return False
        if (key := self._key(truths, variables)) not in self._rows:
            self._rows[key] = Grid(list(map(self._declared.held, variables)), truths)
        self._post(self._rows[key], variables, guard)
        return True

    def forbid(self, condition: Expression) -> bool:
        """Require a condition by a clause for each combination of values that it rules out, if those are few."""
        variables = [self._variables[index] for index in condition.scope]
        if (truths := self._table(condition, variables, MOST_TRIED)) is None:
            return False
        if (key := self._key(truths, variables)) not in self._forbidden:
            self._forbidden[key] = self._cells(variables, np.nonzero(~truths)).tolist()
        if len(self._forbidden[key]) > MOST_FORBIDDEN:
            return False
        network, own = self._network, _own(variables)
        for row in self._forbidden[key]:
            network.clause(map(opposite, map(network.equals, own, row)))
        return True

    def function(self, term: Expression, most: int, scales: bool) -> Form | None:
        """The term as a new variable. One with two values may be a 0/1 variable that the form `scales`."""
        variables, (least, greatest) = [self._variables[index] for index in term.scope], bounds(term)
        if greatest - least >= MOST_HOLES or max(-least, greatest) >= 2**VALUE_BITS:
            return None
        if (values := self._table(term, variables, most)) is None:
            return None
        if (key := (self._key(values, variables), scales)) not in self._functions:
            cells = self._cells(variables, np.indices(values.shape).reshape(len(variables), -1))
            values = np.clip(values, least, greatest)  # where the term is undefined, the table may hold anything
            least, greatest = int(values.min()), int(values.max())
            is_switch = scales and greatest - least > 1 and bool(((values == least) | (values == greatest)).all())
            step, constant = (greatest - least, least) if is_switch else (1, 0)
            rows = Rows(np.column_stack([cells, (values.ravel() - constant) // step]))
            self._functions[key] = rows, (least - constant, (greatest - constant) // step), step, constant
        rows, ends, step, constant = self._functions[key]
        result = self._network.variable(*ends)
        rows.post(self._network, [*_own(variables), result])
        return Form({result: step}, constant)

    def cost(self, term: Expression, result: int | None = None) -> int | None:
        """A variable whose bounds follow a term or a condition on two variables with few values."""
        variables, (least, greatest) = [self._variables[index] for index in term.scope], bounds(term)
        is_small = len(variables) == 2 and all(2 < len(variable.domain) <= WIDEST for variable in variables)
        if not is_small or max(-least, greatest) >= 2**VALUE_BITS or result in _own(variables):
            return None
        network, values = self._network, self._table(term, variables, WIDEST**2)
        (x, x_places), (y, y_places) = map(self._in_one_word, variables)
        if (key := (id(values), x_places, y_places)) not in self._costs:
            spread = np.clip(values[np.ix_(x_places, y_places)], least, greatest).astype(np.int64)
            self._costs[key] = keep_function(network, spread), (int(spread.min()), int(spread.max()))
        table, ends = self._costs[key]
        result = network.variable(*ends) if result is None else result
        post_function(network, x, y, result, table)
        return result

    def _in_one_word(self, variable: Variable) -> tuple[int, tuple[int, ...]]:
        """It or a copy, and for each of its bits a position in the domain. A hole has that of the next value."""
        if variable.index not in self._narrow:
            network, own, held = self._network, variable.index + FIRST_VARIABLE, self._declared.held(variable)
            network.give_holes(own)
            base, top = network.holes[own]
            if top - base < WIDEST:
                self._narrow[variable.index] = own, tuple(np.searchsorted(held, range(base, top + 1)).tolist())
            else:
                self._narrow[variable.index] = network.variable(0, len(held) - 1), tuple(range(len(held)))
                Rows(np.column_stack([held, range(len(held))])).post(network, [own, self._narrow[variable.index][0]])
        return self._narrow[variable.index]

    def require_rows(self, table: Table, guard: int) -> bool:
        variables = list({variable.index: variable for variable in table.operands}.values())
        if not variables or any(len(variable.domain) > MOST_HOLES for variable in variables):
            return False
        columns = _own(table.operands)
        domains = [variable.domain for variable in table.operands]
        if id(table.rows) not in self._numbers:  # a long table is hashed only once
            self._numbers[id(table.rows)] = self._distinct.setdefault(table.rows, len(self._distinct)), table
        key = (
            "rows",
            self._numbers[id(table.rows)][0],
            *domains,
            *map(columns.index, columns),
            *self._by_position(variables),
        )
        if key not in self._rows:
            cells = list(map(self._held, variables, zip(*listing(table).rows, strict=True)))
            self._rows[key] = Rows(np.array(cells, np.int64).reshape(len(variables), -1).T)
        self._post(self._rows[key], variables, guard)
        return True

    def _held(self, variable: Variable, column: tuple[Any, ...]) -> list[int]:
        held = {cell: WILD if cell is ANY else self._declared.holding(variable, cell) for cell in set(column)}
        return list(map(held.__getitem__, column))

    def require_word(self, regular: Regular) -> bool:
        if any(len(variable.domain) > MOST_HOLES for variable in regular.operands):
            return False
        steps = []
        for variable in regular.operands:
            if (key := (id(regular.automaton), variable.domain, *self._by_position([variable]))) not in self._rows:
                letters = dict(zip(variable.domain, self._declared.held(variable).tolist(), strict=True))
                self._rows[key] = _steps_of(regular.automaton, letters)
            steps.append(self._rows[key])
        self._network.require("regular", variables=_own(regular.operands), automaton=regular.automaton, steps=steps)
        return True

    def _table(self, expression: Expression, variables: list[Variable], most: int) -> Any:
        if not 0 < len(variables) <= MOST_AXES:
            return None
        sizes = [len(variable.domain) for variable in variables]
        if (combinations := math.prod(sizes)) > most or max(sizes) > MOST_HOLES:
            return None
        budget = math.inf if combinations <= ALWAYS_TABULATED else BUDGET - self._tabulator.evaluations
        return self._tabulator.table(expression, variables, budget)

    def _key(self, table: Any, variables: list[Variable]) -> Hashable:
        return (id(table), *self._by_position(variables)) if self._declared.by_position else id(table)

    def _by_position(self, variables: list[Variable]) -> list[bool]:
        """Two variables with one domain may be held in different ways, and then they share no rows."""
        return [variable.index in self._declared.by_position for variable in variables]

    def _cells(self, variables: list[Variable], places: Iterable[Words]) -> Words:
        return np.column_stack([self._declared.held(each)[own] for each, own in zip(variables, places, strict=True)])

    def _post(self, rows: Rows, variables: list[Variable], guard: int) -> None:
        """A guard is one more column, and one more row for when it is false."""
        network, columns = self._network, _own(variables)
        if guard != TRUE:
            if (key := (id(rows), "guarded")) not in self._rows:
                cells = np.column_stack([rows.cells, np.ones(len(rows.cells), np.int64)])
                self._rows[key] = Rows(np.vstack([cells, [WILD] * len(columns) + [0]]))
            switch = network.new_literal()
            network.clause([opposite(guard), switch])
            network.clause([guard, opposite(switch)])
            rows, columns = self._rows[key], [*columns, variable_of(switch)]
        rows.post(network, columns)


def _steps_of(automaton: Automaton, letters: dict[int, int]) -> Rows:
    """`letters` gives the value that the variable has for each letter of the automaton that it can be."""
    steps = [
        (state, letters[letter], following)
        for state, moves in enumerate(automaton.moves)
        for letter, following in moves.items()
        if letter in letters
    ]
    return Rows(np.array(steps, np.int64).reshape(-1, 3))


def _own(variables: Iterable[Variable]) -> list[int]:
    return [variable.index + FIRST_VARIABLE for variable in variables]

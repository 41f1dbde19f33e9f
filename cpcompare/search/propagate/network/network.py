"""Gathers variables, clauses and propagators. Here a variable, a view and a literal are each a number."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cpcompare.search.native.jit import in_python
from cpcompare.search.native.records import Words
from cpcompare.search.propagate.handles.propagator import Propagator
from cpcompare.search.propagate.kernel import literals
from cpcompare.search.propagate.kernel.literals import (
    FALSE,
    MOST_VARIABLES,
    ON_VALUE,
    TRUE,
    VALUE_BITS,
    VALUE_SHIFT,
    VIEW,
)
from cpcompare.search.propagate.state import EVENTS, ON_DOMAIN, ON_FIXED
from cpcompare.search.tally import Unsupported

MOST_HOLES = 2**16  # a variable that spans more values keeps only its bounds
BEYOND_VALUES = 2**VALUE_BITS
FEW_VALUES = 32  # up to which each value that is excluded has a clause, and so counts for its group
UNUSED = (0, 0, 2)  # the words between the group and the literals of a clause that has not been used
POSTED = 7  # the numbers that are kept of a propagator

Truths: TypeAlias = NDArray[np.bool_]
Shifted: TypeAlias = tuple[int, int]
"""A variable, and a constant that is added to it."""

opposite, variable_of = in_python(literals.negation), in_python(literals.variable_of)
_reaches, _equal = in_python(literals.reaches), in_python(literals.equal)


def view(variable: int, is_negated: bool = False) -> int:
    return 2 * variable + is_negated


class TaskTerms(NamedTuple):
    start: int  # three variables
    length: int
    height: int
    present: int  # a literal


class Kept(NamedTuple):
    """A vector that several propagators share."""

    start: int
    length: int


class Scratch(NamedTuple):
    """Stands for a vector whose items last only for one call of `propagate` or `explain`."""

    length: int


class Own(Enum):
    """The groups of the engine's own clauses and propagators. No name of a user's can equal one."""

    SEARCH = auto()
    LEARN = auto()
    RESTART = auto()
    LP = auto()
    CORES = auto()
    SYMMETRY = auto()


class Network:
    def __init__(self, filters: Mapping[str, Callable[..., None]], data: "array[int] | None" = None) -> None:
        self.filters = filters  # what posts each kind of constraint
        self.low: list[int] = []  # by view
        self.groups: dict[str | Own, int] = {}
        self.group = 0  # of what is being posted
        self.holes: dict[int, tuple[int, int]] = {}  # the base and the top of each variable that has them
        self.choices: list[int] = []  # added variables that are worth branching on
        self.pairs: list[tuple[int, int, Truths]] = []  # the tables on two variables, indexed from their bases
        self.records: list[Any] = []  # whose addresses are in `data`
        self.kinds: dict[type[Propagator], int] = {}
        self.data = data or array("q", [0])

        # These hold only what the kernel has not yet taken.
        self.clauses, self.propagators, self.subscriptions, self.disequalities = (array("q") for _ in range(4))
        self.newly_holed: list[int] = []
        self.present: dict[int, Truths] = {}  # from the base on, where there are holes from the start. Ends are true.

        self._patterns: dict[int, tuple[Truths, Sequence[int]]] = {}  # those of declared domains, by identity
        self._excluded: set[tuple[int, int]] = set()
        self._parities: dict[tuple[int, int], int] = {}
        self._constants: dict[int, int] = {}
        self._scratch = Kept(0, 0)
        self._loaded_variables = self._loaded_propagators = 0
        self.constant(0)

    @property
    def size(self) -> int:
        return len(self.low) // 2

    @property
    def propagator_count(self) -> int:
        return self._loaded_propagators + len(self.propagators) // POSTED

    def group_named(self, name: str | Own) -> int:
        return self.groups.setdefault(name, len(self.groups))

    def variable(self, least: int, greatest: int) -> int:
        if least <= -BEYOND_VALUES or greatest >= BEYOND_VALUES:
            raise Unsupported(f"a term could reach 2^{VALUE_BITS}, past this solver's integers")
        if len(self.low) >= 2 * MOST_VARIABLES:
            raise Unsupported(f"it would need more than {MOST_VARIABLES:,} variables")
        if least > greatest:
            self.clause([])
        self.low += least, -greatest if least <= greatest else -least
        return len(self.low) // 2 - 1

    def listed(self, values: Sequence[int]) -> int:
        """A variable with these values, which ascend and span no more than MOST_HOLES."""
        variable = self.variable(values[0], values[-1]) if len(values) else self.variable(1, 0)
        if len(values) and len(values) <= values[-1] - values[0]:
            self.give_holes(variable)
            if id(values) not in self._patterns:
                self._patterns[id(values)] = np.isin(np.arange(values[0], values[-1] + 1), values), values
            self.present[variable] = self._patterns[id(values)][0]
        return variable

    def constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self.variable(value, value)
        return self._constants[value]

    def bounds(self, variable: int) -> tuple[int, int]:
        return self.low[2 * variable], -self.low[2 * variable + 1]

    def span(self, variable: int) -> int:
        return 1 - self.low[2 * variable] - self.low[2 * variable + 1]

    def values(self, variable: int) -> Sequence[int]:
        """They include all that it can have."""
        least, greatest = self.bounds(variable)
        if variable not in self.present:
            return range(least, greatest + 1)
        values: list[int] = (np.flatnonzero(self.present[variable]) + least).tolist()
        return values

    def give_holes(self, variable: int, most: float = MOST_HOLES) -> bool:
        """Whether it has them now."""
        if variable not in self.holes and self.span(variable) <= most:
            self.holes[variable] = self.bounds(variable)
            self.newly_holed.append(variable)
        return variable in self.holes

    def reaches(self, view: int, value: int) -> int:
        return TRUE if value <= self.low[view] else FALSE if value > -self.low[view ^ 1] else _reaches(view, value)

    def at_least(self, variable: int, value: int) -> int:
        return self.reaches(2 * variable, value)

    def at_most(self, variable: int, value: int) -> int:
        return self.reaches(2 * variable + 1, -value)

    def equals(self, variable: int, value: int) -> int:
        least, greatest = self.low[2 * variable], -self.low[2 * variable + 1]
        if not least < value < greatest:
            if value == least:
                return self.at_most(variable, value)
            return self.at_least(variable, value) if value == greatest else FALSE
        if self.give_holes(variable):
            return _equal(variable, value)
        return self.all_of([self.at_least(variable, value), self.at_most(variable, value)])

    def new_literal(self) -> int:
        return _reaches(2 * self.variable(0, 1), 1)

    def all_of(self, parts: Iterable[int]) -> int:
        """A literal that holds exactly when all these do."""
        needed = dict.fromkeys(parts)
        needed.pop(TRUE, None)
        if FALSE in needed or len(needed) < 2:
            return FALSE if FALSE in needed else next(iter(needed), TRUE)
        whole = self.new_literal()
        lacking = opposite(whole)
        for part in needed:
            self.clause((lacking, part))
        self.clause([whole, *map(opposite, needed)])
        return whole

    def differ(self, one: int, other: int) -> int:
        """A literal that holds when exactly one of these does."""
        if (one, other) not in self._parities:
            self._parities[one, other] = self._parities[other, one] = odd = self.new_literal()
            not_one, not_other, even = opposite(one), opposite(other), opposite(odd)
            for parts in (even, one, other), (even, not_one, not_other), (odd, one, not_other), (odd, not_one, other):
                self.clause(parts)
        return self._parities[one, other]

    def clause(self, parts: Iterable[int]) -> None:
        distinct = dict.fromkeys(parts)
        distinct.pop(FALSE, None)
        if TRUE in distinct:
            return
        if len(distinct) == 1 and not (literal := next(iter(distinct))) & ON_VALUE:
            view, value = literal & VIEW, literal >> VALUE_SHIFT
            is_free = view >> 1 not in self.holes and view >> 1 >= self._loaded_variables
            if is_free and value <= -self.low[view ^ 1]:  # so that what follows is smaller
                self.low[view] = max(self.low[view], value)
                return
        self.clauses.fromlist([len(distinct), self.group, *UNUSED, *distinct])  # twice as quick as `extend`

    def exclude(self, variable: int, values: Sequence[int]) -> None:
        """Many tables may each rule out the same values, which costs a clause only the first time."""
        if len(values) > FEW_VALUES and variable >= self._loaded_variables and self.give_holes(variable):
            (base, top), listed = self.holes[variable], np.array(values, np.int64)
            present = self.present.get(variable, np.ones(top - base + 1, np.bool_)).copy()
            present[listed[(base < listed) & (listed < top)] - base] = False
            self.present[variable], values = present, listed[(listed == base) | (listed == top)].tolist()
        for value in values:
            if (variable, value) not in self._excluded:
                self._excluded.add((variable, value))
                self.clause([opposite(self.equals(variable, value))])

    def require(self, kind: str, **terms: Any) -> None:
        """A constraint, at the level that its option names."""
        self.filters[kind](self, **terms)

    def keep(self, items: Sequence[Any] | Words) -> Kept:
        """Numbers, or tuples of them for structs. An array's numbers are taken one by one."""
        start = len(self.data)
        if isinstance(items, np.ndarray):
            self.data.frombytes(items.astype(np.int64, copy=False).tobytes())
            return Kept(start, items.size)
        self.data.extend(chain.from_iterable(items) if items and isinstance(items[0], tuple) else items)
        return Kept(start, len(items))

    def scope(self, variables: Sequence[int]) -> Kept:
        """For several propagators to share."""
        return Kept(self.keep((len(variables), *variables)).start + 1, len(variables))

    def add(
        self,
        kind: type[Propagator],
        scope: Sequence[int] | Kept,
        /,
        priority: Any = None,
        is_idempotent: Any = False,
        is_optional: Any = False,
        **fields: Any,
    ) -> int:
        """A propagator on these variables. A vector is given as for `keep`, or as a number of zeros.

        One that is optional must not be needed for completeness. It runs only for as long as it prunes.
        """
        return self.add_laid_out(kind, self.lay_out(kind, fields), scope, priority, is_idempotent, is_optional)

    def lay_out(self, kind: type[Propagator], fields: dict[str, Any]) -> int:
        """Returns its place in `data`."""
        data, head, tail, used = self.data, [0] * kind.width, list[int](), 0
        if Scratch in map(type, fields.values()):
            self._make_scratch(kind, fields)
        at = len(data)
        for name, value in fields.items():
            field = kind.fields[name]
            if not (width := field.item_width):
                if type(value) is tuple:
                    head[field.offset : field.offset + len(value)] = value
                else:
                    head[field.offset] = value
            elif type(value) is Scratch:
                head[field.offset : field.offset + 2], used = (
                    (self._scratch.start + used, *value),
                    used + width * value.length,
                )
            elif type(value) is Kept:
                head[field.offset : field.offset + 2] = value
            else:
                before = len(tail)
                tail += (
                    [0] * (width * value) if type(value) is int else chain.from_iterable(value) if width > 1 else value
                )
                if (len(tail) - before) != width * (length := value if type(value) is int else len(value)):
                    raise ValueError(f"each item of {kind.__name__}.{name} must have {width} numbers")
                head[field.offset : field.offset + 2] = at + kind.width + before, length
        data.fromlist(head + tail)
        return at

    def add_laid_out(
        self,
        kind: type[Propagator],
        at: int,
        scope: Sequence[int] | Kept,
        priority: Any = None,
        is_idempotent: Any = False,
        is_optional: Any = False,
    ) -> int:
        data = self.data
        if type(scope) is not Kept:
            data.fromlist([len(scope), *scope])
        start = scope.start if type(scope) is Kept else len(data) - len(scope)
        number, priority = self.kinds.setdefault(kind, len(self.kinds)), kind.priority if priority is None else priority
        self.propagators.fromlist(
            [number, priority, at, self.group, start, is_optional, is_idempotent or kind.is_idempotent]
        )
        return self._loaded_propagators + len(self.propagators) // POSTED - 1

    def wake(self, propagator: int, variables: Iterable[int], *events: int) -> None:
        pairs: list[int] = []
        for variable in variables:
            for event in events:
                pairs += EVENTS * variable + event, propagator
        self.subscriptions.fromlist(pairs)

    def wake_on_literal(self, propagator: int, literal: int) -> None:
        """When it comes to hold."""
        if literal & ON_VALUE:
            self.wake(propagator, [variable_of(literal)], ON_DOMAIN if literal & 1 else ON_FIXED)
        elif literal != TRUE:
            self.subscriptions.fromlist([EVENTS * variable_of(literal) + (literal & 1), propagator])

    def keep_apart(self, propagator: int, variable: int, other: int, offset: int, detail: int) -> None:
        """Once the variable is fixed, the kernel itself takes its value plus the offset from the other."""
        self.disequalities.extend((variable, other, offset, propagator, detail))

    def forget_gathered(self) -> None:
        """The kernel has taken it all. What is added from now on may use its variables, but cannot narrow them here."""
        self._loaded_variables, self._loaded_propagators = self.size, self.propagator_count
        for numbers in (self.clauses, self.propagators, self.subscriptions, self.disequalities):
            del numbers[:]
        self.newly_holed, self.present = [], {}

    def _make_scratch(self, kind: type[Propagator], fields: dict[str, Any]) -> None:
        words = sum(
            kind.fields[name].item_width * each.length for name, each in fields.items() if type(each) is Scratch
        )
        if words > self._scratch.length:
            self._scratch = self.keep(np.zeros(max(words, 2 * self._scratch.length), np.int64))


def packed(truths: Any) -> Words:
    """The last axis as the bits of words."""
    padded = np.zeros((*truths.shape[:-1], -(-truths.shape[-1] // 64) * 64), np.bool_)
    padded[..., : truths.shape[-1]] = truths
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8")


def as_table(numbers: "array[int]", columns: int) -> Words:
    return np.array(numbers, np.int64).reshape(-1, columns)

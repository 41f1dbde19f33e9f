"""Hints and search annotations. They say how to look for solutions, and never change which there are."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from cpcompare.errors import ModelError, unknown
from cpcompare.model.expressions import Value

Choice = TypeVar("Choice", bound=StrEnum)

HINTS = "hints"


class VariableChoice(StrEnum):
    """Which unfixed variable of a phase comes next. A tie goes to the one that is listed first."""

    INPUT_ORDER = "input_order"
    FIRST_FAIL = "first_fail"  # the fewest values
    ANTI_FIRST_FAIL = "anti_first_fail"  # the most values
    SMALLEST = "smallest"  # the least lower bound
    LARGEST = "largest"  # the greatest upper bound
    DOM_W_DEG = "dom_w_deg"  # the fewest values for the failures of its constraints
    OCCURRENCE = "occurrence"  # the most constraints
    MOST_CONSTRAINED = "most_constrained"  # the fewest values, and then the most constraints
    MAX_REGRET = "max_regret"  # the widest gap between its two least values


class ValueChoice(StrEnum):
    """What is tried first for that variable."""

    MIN = "indomain_min"
    MAX = "indomain_max"
    MEDIAN = "indomain_median"
    MIDDLE = "indomain_middle"  # the value nearest to the mean of its bounds
    RANDOM = "indomain_random"
    SPLIT = "indomain_split"  # the lower half
    REVERSE_SPLIT = "indomain_reverse_split"  # the upper half
    SPLIT_RANDOM = "indomain_split_random"  # either half


class Phase(NamedTuple):
    """Variables that are all fixed before those of the next phase. A choice of None is left to the solver."""

    variables: tuple[int, ...]  # their indexes
    variable_choice: VariableChoice | None = None
    value_choice: ValueChoice | None = None

    @property
    def name(self) -> str:
        choices = ", ".join(filter(None, (self.variable_choice, self.value_choice)))
        return f"search({choices})" if choices else "decision variables"


class RestartKind(StrEnum):
    """How many failures the run number `i` may have, counted from 1."""

    NONE = "none"  # any number
    CONSTANT = "constant"  # scale
    LINEAR = "linear"  # scale * i
    GEOMETRIC = "geometric"  # scale * base ** (i - 1)
    LUBY = "luby"  # scale * luby(i)


class Restart(NamedTuple):
    kind: RestartKind
    scale: int
    base: float

    @property
    def name(self) -> str:
        return f"restart_{self.kind}"


@dataclass
class Guidance:
    hints: dict[int, Any] = field(default_factory=dict)  # from a variable's index to a value of its domain
    search: list[Phase] = field(default_factory=list)
    restart: Restart | None = None
    inexpressible: list[str] = field(default_factory=list)  # the names of a file's other annotations

    def __bool__(self) -> bool:
        return bool(self.hints or self.search or self.restart or self.inexpressible)

    @property
    def names(self) -> list[str]:
        """Of all its parts, each once, as a result lists them."""
        return self.not_followed()

    def not_followed(
        self, *, hints: bool = False, search: bool | Callable[[Phase], bool] = False, restart: bool = False
    ) -> list[str]:
        """The names of the parts that are left over by a solver which follows those given."""
        names = [HINTS] if self.hints and not hints else []
        names += [phase.name for phase in self.search if not (search(phase) if callable(search) else search)]
        names += [self.restart.name] if self.restart and not restart else []
        return list(dict.fromkeys(names + self.inexpressible))

    def renumbered(self, indexes: Mapping[int, int]) -> Guidance:
        """A copy in which each variable has its new index. One that has none is left out."""
        phases = (phase._replace(variables=_kept(phase.variables, indexes)) for phase in self.search)
        return Guidance(
            {indexes[index]: value for index, value in self.hints.items() if index in indexes},
            [phase for phase in phases if phase.variables],
            self.restart,
            list(self.inexpressible),
        )

    def within(self, domains: Callable[[int], Collection[Value]]) -> Guidance:
        """Without the hints whose values have left their domains."""
        return replace(self, hints={index: value for index, value in self.hints.items() if value in domains(index)})


def as_choice(kind: type[Choice], name: str, what: str) -> Choice:
    try:
        return kind(name)
    except ValueError:
        raise ModelError(str(unknown(what, str(name), map(str, kind)))) from None


def _kept(old: Iterable[int], indexes: Mapping[int, int]) -> tuple[int, ...]:
    return tuple(indexes[index] for index in old if index in indexes)

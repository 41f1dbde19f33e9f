"""A solver with its options and label."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cpcompare.errors import InputError
from cpcompare.model.goal import Goal
from cpcompare.parameters import Parameter, parameters_of, refuse_misfits
from cpcompare.solvers.base import NodeKind, Solver
from cpcompare.solvers.compiled import Compiled
from cpcompare.solvers.registry import EXTERNAL_SOLVERS, OPTIONAL_LIBRARIES, SOLVERS, solver_class
from cpcompare.user_code.declared import parameters_for
from cpcompare.user_code.loading import blaming, running
from cpcompare.user_code.ownership import forget_users_modules
from cpcompare.user_code.provenance import digest_of_files


@dataclass(kw_only=True)
class SolverSpec:
    """Plain data, which a store keeps and a worker is sent. The solver itself is made when it is first needed."""

    label: str  # what reports show: its own, or else all that was typed
    unseeded_label: str = ""  # the same for solvers that differ only in the option `seed`
    typed: str = field(default="", compare=False)  # what names this one solver on a command line
    name: str = field(default="", compare=False)  # this and the options lead to their files from here
    options: dict[str, str] = field(default_factory=dict, compare=False)
    settings: dict[str, str] = field(default_factory=dict)  # the options as they were typed, with the defaults
    engine: str = ""
    node_kind: NodeKind = "assignments"
    files: list[Path] = field(default_factory=list, compare=False)  # the user's code in it, with that code's imports
    data: list[Path] = field(default_factory=list, compare=False)  # other files that it names
    grace_s: float = field(default=Solver.grace_s, compare=False)
    threads: int = field(default=1, compare=False)
    runs_programs: bool = field(default=False, compare=False)
    files_hash: str | None = None
    home: str = field(default="", compare=False)  # a hash of where those lie, as a copy would read other data

    def __post_init__(self) -> None:
        self.unseeded_label = self.unseeded_label or self.label

    @cached_property
    def solver(self) -> Solver:
        kind = solver_class(self.name)
        if advice := kind.missing():
            raise InputError(advice)
        with (blaming if self.is_self_contained else running)(self.path or Path(), self.name):
            parameters = options_of(kind, self.options)
            options = kind.implied_by(self.options) | self.options
            if issubclass(kind, Compiled):  # the others are for its files
                options = {option: value for option, value in options.items() if option in parameters}
            refuse_misfits(parameters, options, "option")
            solver = kind(**{option: parameters[option].parse(value) for option, value in options.items()})
            if isinstance(solver, Compiled):
                solver.parameters = parameters_for(solver.all_files, self.options, parameters)
            return solver

    @property
    def path(self) -> Path | None:
        return Path(self.name) if names_a_file(self.name) else None

    @property
    def is_built_in(self) -> bool:
        return self.name in SOLVERS or self.name in EXTERNAL_SOLVERS

    @property
    def is_self_contained(self) -> bool:
        """It runs no code of the user's and no other program."""
        return (self.name in SOLVERS or self.name in OPTIONAL_LIBRARIES) and not self.files

    @property
    def was_edited(self) -> bool:
        return bool(self.files) and digest_of_files(self.files) != self.files_hash

    def check(self, goal: Goal | None) -> None:
        """With no goal, its options must suit counting or optimising."""
        if goal or not self.accepts(Goal.OPTIMUM):
            self.solver.check_goal(goal or Goal.COUNT)

    def accepts(self, goal: Goal) -> bool:
        try:
            self.solver.check_goal(goal)
        except InputError:
            return False
        return True

    def restart(self) -> None:
        """Drop all that an execution may have left in the user's modules, or in the solver itself."""
        if self.solver.is_outside:
            return
        if self.files:
            forget_users_modules()
        if not self.is_built_in:
            vars(self).pop("solver", None)
            self.solver.load(lambda _: None)
        elif isinstance(self.solver, Compiled):
            self.solver.restart_plug_ins()

    def parts_of(self, option: str) -> list[str]:
        value = self.options[option]
        parameters = parameters_of(solver_class(self.name)) if "+" in value and self.name in SOLVERS else {}
        return parameters[option].split(value) if option in parameters else [value]

    def relocated(self, locate: Callable[[Path], Path]) -> "SolverSpec":
        """With another path for each of its files."""
        name = str(locate(self.path)) if self.path else self.name
        options = {
            option: "+".join(
                str(locate(Path(part))) if part.endswith(".py") else part for part in self.parts_of(option)
            )
            for option in self.options
        }
        return replace(
            self, name=name, options=options, files=list(map(locate, self.files)), data=list(map(locate, self.data))
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "solver"}


def options_of(kind: type[Solver], given: Collection[str]) -> dict[str, Parameter]:
    """The extra ones only if they are needed, since listing them may import a library."""
    parameters = parameters_of(kind)
    if kind.takes_any_option:
        return {option: Parameter(option, None, None) for option in given} | parameters
    return parameters if parameters.keys() >= set(given) else {**kind.extra_options(), **parameters}


def names_a_file(name: str) -> bool:
    return name.lower().endswith((".py", ".toml"))

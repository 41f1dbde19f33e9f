"""Turns `NAME` or `NAME:option=value,option=value` into a solver. A name that ends in .py is a user's file."""

import re
from dataclasses import dataclass
from pathlib import Path

from cpcompare.errors import InputError, unknown
from cpcompare.parameters import assignments, parameters_of, refuse_misfits
from cpcompare.solvers.backtrack import Backtrack, BruteForce
from cpcompare.solvers.base import Solver
from cpcompare.solvers.cp_sat import CpSat
from cpcompare.solvers.ortools_cp import OrToolsCp
from cpcompare.solvers.python_constraint import PythonConstraint
from cpcompare.user_code import load_module, running

SOLVERS: dict[str, type[Solver]] = {
    "brute-force": BruteForce,
    "backtrack": Backtrack,
    "python-constraint": PythonConstraint,
    "cp-sat": CpSat,
    "ortools-cp": OrToolsCp,
}
DEFAULT_SOLVERS = ("backtrack", "python-constraint", "cp-sat")


NAME_AND_OPTIONS = re.compile(r"\s*([^=]*\.py|[^:]*?)\s*(?::(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Contestant:
    label: str  # as the user typed it
    name: str
    solver: Solver

    @property
    def path(self) -> Path | None:
        return _path(self.name)

    @property
    def engine(self) -> str:
        return self.solver.engine or (str(self.path.resolve()) if self.path else self.name)


def find_solver(label: str) -> Contestant:
    parts = NAME_AND_OPTIONS.fullmatch(label)
    assert parts, "the pattern matches any text"
    name, listed = parts.groups("")
    kind = _solver_class(name)
    with running(_path(name) or Path(), name):
        parameters = parameters_of(kind)
        given = assignments(filter(None, listed.split(",")), "option")
        refuse_misfits(parameters, given, "option")
        return Contestant(label, name, kind(**{option: parameters[option].parse(given[option]) for option in given}))


def _path(name: str) -> Path | None:
    return Path(name) if name.endswith(".py") else None


def _solver_class(name: str) -> type[Solver]:
    if path := _path(name):
        return _defined_in(path)
    if name not in SOLVERS:
        raise unknown("solver", name, SOLVERS)
    return SOLVERS[name]


def _defined_in(path: Path) -> type[Solver]:
    module = load_module(path)
    classes = [item for item in vars(module).values() if isinstance(item, type) and item.__module__ == module.__name__]
    solvers = [item for item in classes if issubclass(item, Solver)]
    if len(solvers) != 1:
        raise InputError(f"{path} must define one subclass of cpcompare.Solver, but it defines {len(solvers)}")
    return solvers[0]

"""Finds the class of a solver by its name. A name that ends in .py or .toml is a user's file."""

from collections import UserDict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cpcompare.errors import InputError, unknown
from cpcompare.solvers.base import Solver
from cpcompare.user_code.loading import load_module, running
from cpcompare.user_code.ownership import claim_package

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class Classes(UserDict[str, Any]):
    """Each is imported when it is asked for, so that a worker starts without the others."""

    def __getitem__(self, name: str) -> type[Solver]:
        module, _, kind = self.data[name].partition(":")
        return getattr(import_module(f"cpcompare.solvers.{module}"), kind)  # type: ignore[no-any-return]


SOLVERS = Classes(
    {
        "brute-force": "backtrack:BruteForce",
        "backtrack": "backtrack:Backtrack",
        "bitset": "bitset:Bitset",
        "propagate": "propagate:Propagate",
        "python-constraint": "python_constraint:PythonConstraint",
        "cp-sat": "cp_sat:CpSat",
        "ortools-cp": "ortools_cp:OrToolsCp",
    }
)
# These need a library or a program that cpcompare does not install unasked.
OPTIONAL_LIBRARIES = Classes({name: f"cpmpy:{name.title()}" for name in ("highs", "scip", "z3", "cadical", "pumpkin")})
EXTERNAL_SOLVERS = OPTIONAL_LIBRARIES | {
    "cpmpy": "cpmpy:Cpmpy",
    "minizinc": "minizinc:MiniZinc",
    **{name: f"programs.competitors:{name.title()}" for name in ("ace", "choco", "cosoco")},
}
ENTRY_POINT_GROUP = "cpcompare.solvers"
DEFAULT_SOLVERS = ("backtrack", "bitset", "python-constraint", "cp-sat")
EXTRA_DEFAULT_SOLVER = "propagate"  # it joins them, unless they count and can list the domains


def solver_names() -> list[str]:
    """The built-in solvers, then those that installed packages add."""
    from importlib.metadata import entry_points

    return list(dict.fromkeys([*SOLVERS, *EXTERNAL_SOLVERS, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


def solver_class(name: str) -> type[Solver]:
    if name.lower().endswith(".py"):
        return _defined_in(Path(name))
    if name.lower().endswith(".toml"):
        from cpcompare.solvers.programs.declared import declared_in

        return declared_in(Path(name))
    return SOLVERS.get(name) or EXTERNAL_SOLVERS.get(name) or _installed_as(name)


@cache
def _entry_point(name: str) -> "EntryPoint":
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINT_GROUP, name=name)
    if len(points) > 1:
        raise InputError(f"several packages install a solver named {name}: {', '.join(each.value for each in points)}")
    if not points:
        raise unknown("solver", name, solver_names())
    return points[name]


def _installed_as(name: str) -> type[Solver]:
    point = _entry_point(name)
    claim_package(point.module)
    with running(Path(), f"cannot load the solver {name} from {point.value}"):
        kind = point.load()
        if not (isinstance(kind, type) and issubclass(kind, Solver)):
            raise InputError("it is not a subclass of cpcompare.Solver")
    if point.dist and point.dist.name not in kind.distributions:
        kind.distributions += (point.dist.name,)  # so that reports give its version
    return kind


def _defined_in(path: Path) -> type[Solver]:
    module = load_module(path)
    classes = [item for item in vars(module).values() if isinstance(item, type) and item.__module__ == module.__name__]
    solvers = [item for item in classes if issubclass(item, Solver)]
    if len(solvers) != 1:
        raise InputError(f"{path} must define one subclass of cpcompare.Solver, but it defines {len(solvers)}")
    return solvers[0]

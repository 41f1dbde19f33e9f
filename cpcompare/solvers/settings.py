"""Every way to set a solver's options, read from their declarations."""

from itertools import product

from cpcompare.errors import InputError
from cpcompare.parameters import Parameter, parameters_of
from cpcompare.solvers.registry import Contestant, find_solver, solver_class


def every_setting(name: str) -> list[Contestant]:
    """Each combination of the choices and switches, and of each number's default and the next. Some may be refused."""
    options = [_alternatives(parameter) for parameter in parameters_of(solver_class(name)).values()]
    listed = (",".join(filter(None, words)) for words in product(*options))
    return [find_solver(f"{name}:{words}" if words else name) for words in listed]


def accepts(contestant: Contestant, first: bool) -> bool:
    try:
        contestant.solver.check(first)
    except InputError:
        return False
    return True


def _alternatives(parameter: Parameter) -> list[str]:
    """The empty word stands for the default."""
    if parameter.kind is bool:
        values = ["off" if parameter.default else "on"]
    elif parameter.kind is int:
        values = [str((parameter.default or 1) + 1)]
    else:
        values = [str(choice) for choice in parameter.choices if choice != parameter.default]
    return ["", *(f"{parameter.name}={value}" for value in values)]

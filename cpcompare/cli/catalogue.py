"""Models and solvers described for the terminal."""

import inspect
from textwrap import indent

from cpcompare.errors import InputError
from cpcompare.formats.source import Source
from cpcompare.parameters import REQUIRED, Parameter, PythonFile, as_text, parameters_of
from cpcompare.solvers.registry import solver_class

PLACEHOLDERS = {int: "N", float: "X", str: "TEXT", PythonFile: "FILE.py"}


def model_help(source: Source, in_full: bool = True) -> str:
    signature = " ".join([source.name, *(_parameter(each, ("false", "true")) for each in source.parameters.values())])
    return _entry(signature, source.help if in_full else source.help.partition("\n")[0])


def solver_help(name: str) -> str:
    try:
        solver = solver_class(name)
    except InputError as error:  # one broken package must not hide the other solvers
        return _entry(name, str(error))
    signature = " ".join([name, *(_parameter(each, ("off", "on")) for each in parameters_of(solver).values())])
    summary = (inspect.getdoc(solver) or "").partition("\n")[0]
    return _entry(signature, f"{summary}\n{solver.missing() or ''}")


def _entry(signature: str, description: str) -> str:
    return f"{signature}\n{indent(description, '    ')}".rstrip()


def _parameter(parameter: Parameter, switch: tuple[str, str]) -> str:
    """`name=default`, with the other choices after the default. Brackets mark one that is unset unless given."""
    default = parameter.default
    if parameter.kind is bool:
        shown = "|".join(reversed(switch) if default is True else switch)
    elif parameter.choices:
        shown = "|".join(map(str, sorted(parameter.choices, key=lambda choice: choice != default)))
        shown += "|FILE.py" * parameter.takes_file
    elif default is None or default is REQUIRED:
        shown = "A,B,..." if parameter.is_list else PLACEHOLDERS.get(parameter.kind, "VALUE")
    else:
        shown = as_text(default)
    return f"[{parameter.name}={shown}]" if default is None else f"{parameter.name}={shown}"

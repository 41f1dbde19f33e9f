"""Problems that were written for the python-constraint library."""

from typing import Any

from cpcompare.model.model import Model


def from_python_constraint(problem: Any) -> Model:
    """A python-constraint `Problem` as a Model, with its variables in the order that they were added.

    Integers and strings stay as they are. Any other value, such as 0.5 or a tuple, appears as its `repr`.
    """
    from cpcompare.formats.python_constraint.conversion import Conversion

    return Conversion(problem).model

"""Lets a user's file import the modules beside it.

Python keeps one module for each name, so a second folder's `data.py`, or an edited one, would never be read.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_homes: dict[str, Path] = {}  # the folder of each top-level module that was imported as a neighbour


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    _forget([name for name, home in _homes.items() if home != folder and _sources(name, folder)])
    before = list(sys.modules)
    sys.path.append(str(folder))
    # Cached bytecode would hide an edit that is made within the same second and keeps the file's size.
    was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = was_off
        sys.path.remove(str(folder))
        is_as_before = len(sys.modules) == len(before) and next(reversed(sys.modules)) is before[-1]
        for name in () if is_as_before else sys.modules.keys() - before:  # a study builds many models
            if "." not in name and (sources := _sources(name, folder)) and sources & _origins(name):
                _homes[name] = folder


def forget_neighbours(folder: Path) -> None:
    """So that they are read afresh."""
    _forget([name for name, home in _homes.items() if home == folder])


def _sources(name: str, folder: Path) -> set[str]:
    return {str(path) for path in (folder / f"{name}.py", folder / name) if path.exists()}


def _origins(name: str) -> set[str]:
    module = sys.modules.get(name)
    return {getattr(module, "__file__", ""), *getattr(module, "__path__", ())}


def _forget(names: list[str]) -> None:
    for name in names:
        del _homes[name]
        for module in [each for each in list(sys.modules) if each.partition(".")[0] == name]:
            del sys.modules[module]

"""The kinds of constraint, and their levels of filtering, as the files in `propagators` have them."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from cpcompare.user_code.ownership import is_users_file

FOLDER = Path(__file__).with_name("propagators")


class Level(NamedTuple):
    post: Callable[..., None]  # it takes the network, and all the terms of its kind
    classes: list[Any]  # of the propagators that it may post
    passes_holes_on: bool
    is_users: bool = False


@cache
def levels_by_kind() -> dict[str, list[str]]:
    """It imports nothing, so that listing the solvers stays quick."""
    kinds = sorted(path.parent for path in FOLDER.glob("*/__init__.py"))
    return {kind.name: sorted(file.stem.replace("_", "-") for file in kind.glob("[!_]*.py")) for kind in kinds}


def terms_of(kind: str) -> tuple[str, ...]:
    """The names by which a constraint is given to a `post`."""
    return import_module(f"{__package__}.{FOLDER.name}.{kind}").TERMS  # type: ignore[no-any-return]


@cache
def built_in(kind: str, name: str) -> Level:
    return level_in(import_module(f"{__package__}.{FOLDER.name}.{kind}.{name.replace('-', '_')}"), terms_of(kind))


def level_in(module: ModuleType, given: Sequence[str]) -> Level:
    """Its `post` gets those of the terms that it has parameters for."""
    wanted = [name for name in given if name in list(inspect.signature(module.post).parameters)[1:]]

    def post(network: Any, /, **terms: Any) -> None:
        module.post(network, **{name: terms[name] for name in wanted})

    classes = list(dict.fromkeys(_classes_behind(module.post, set())))
    return Level(module.post if len(wanted) == len(given) else post, classes, getattr(module, "PASSES_HOLES_ON", True))


def _classes_behind(function: FunctionType, seen: set[Any]) -> Iterator[type]:
    """Those that it or any function that it names could post, which are compiled before a run."""
    names = set(names_in(function.__code__))
    found = [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
    found += [
        vars(each)[name] for each in found if inspect.ismodule(each) for name in sorted(names & vars(each).keys())
    ]
    for each in found:
        if inspect.isclass(each) and hasattr(each, "propagate_hook"):
            yield each
        elif inspect.isfunction(each) and each not in seen and _may_post(each):
            seen.add(each)
            yield from _classes_behind(each, seen)


def _may_post(function: FunctionType) -> bool:
    file = function.__code__.co_filename
    return file.startswith(str(FOLDER)) or is_users_file(file)


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        yield from names_in(constant) if isinstance(constant, CodeType) else ()

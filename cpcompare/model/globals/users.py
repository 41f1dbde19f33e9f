"""A global that a user defines in a file of their own."""

import inspect
import sys
from dataclasses import dataclass, fields
from functools import cache
from operator import index
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from cpcompare.errors import ModelError
from cpcompare.model.expressions import Condition, Expression, as_number
from cpcompare.model.globals.arguments import blamed
from cpcompare.model.globals.base import Global, Terms
from cpcompare.user_code.loading import load_module
from cpcompare.user_code.provenance import digest_of_files, with_its_imports

READERS: dict[Any, Any] = {
    Terms: lambda given: tuple(map(as_number, given)),
    Expression: as_number,
    tuple[int, ...]: lambda given: tuple(map(index, given)),
    int: index,
    bool: bool,
}


class UserGlobal(Global, Condition):
    """Its annotated names are its parts. It needs a `meaning` and a `decomposition`, and its file may filter it."""

    module: ClassVar[ModuleType]
    file: ClassVar[Path]
    source: ClassVar[str]  # a hash of that file, with what it imports
    parts_declared: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if cls.__module__ == "__main__" or not file or cls.__name__ != cls.__qualname__:
            raise ModelError(f"define {cls.__name__} at the top level of a file of its own, which each solver can load")
        for method in ("meaning", "decomposition"):
            if getattr(cls, method) is getattr(Global, method):
                raise ModelError(f"{cls.__name__} needs a {method}")
        dataclass(eq=False, repr=False)(cls)
        declared = getattr(cls, "parts_declared", {}) | inspect.get_annotations(cls, eval_str=True)
        cls.parts_declared = {each.name: declared[each.name] for each in fields(cls)}
        for name, kind in cls.parts_declared.items():
            if kind not in READERS:
                raise ModelError(f"{cls.__name__}.{name} must be Terms, Expression, tuple[int, ...], int or bool")
        cls.module, cls.file = sys.modules[cls.__module__], Path(file).resolve()
        cls.source = digest_of_files(with_its_imports(cls.file))

    def __post_init__(self) -> None:
        for name, kind in self.parts_declared.items():
            with blamed(type(self).__name__, name):
                setattr(self, name, READERS[kind](getattr(self, name)))
        super().__post_init__()

    @property
    def details(self) -> tuple[Any, ...]:
        """So that a model is another one once the file is edited."""
        return *super().details, self.source

    def __reduce__(self) -> tuple[Any, ...]:
        return _made, (self.file, self.source, type(self).__name__, self.parts)


def global_in(file: str, name: str) -> type[UserGlobal]:
    """As an import, for a file with any name in any folder."""
    return _kind_in(path := Path(file).resolve(), digest_of_files(with_its_imports(path)), name)


def _made(file: Path, source: str, name: str, parts: tuple[Any, ...]) -> UserGlobal:
    return _kind_in(file, source, name)(*parts)


@cache
def _kind_in(file: Path, source: str, name: str) -> type[UserGlobal]:
    kind: type[UserGlobal] = getattr(load_module(file), name)
    if kind.source != source:
        raise ModelError(f"{file} was edited after the model was built")
    return kind

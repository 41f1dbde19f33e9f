"""Structs and vectors, which lie in `State.data`. A field's annotation says what its words mean."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from cpcompare.search.native import handles
from cpcompare.search.native.handles import check_index, constant, insist, run
from cpcompare.search.native.records import Changing
from cpcompare.search.propagate.kernel import history
from cpcompare.search.propagate.kernel.trail import store
from cpcompare.search.propagate.state import State

Item = TypeVar("Item")
Trailed: TypeAlias = Annotated[int, "trailed"]
"""A number that backtracking restores. One that is `Changing` stays as it was left, and a plain `int` is constant."""

NUMBERS = (int, Changing, Trailed)


class Handle(handles.Handle):
    state, traced_package = State, str(__package__)
    s: State

    def because(self, literal: "Handle") -> None:
        s, word = self.s, literal.word
        insist(s, lambda: run(history.had_held, s, word), "this literal did not hold before the change to explain")
        run(history.because, s, word)


def width_of(kind: Any) -> int:
    """In words."""
    return 1 if kind in NUMBERS else getattr(kind, "width", 1)


def _read(handle: Handle, kind: Any, place: int) -> Any:
    """The word of a struct is its place. That of a term or a vector is what is there."""
    data = handle.s.data
    if kind in NUMBERS:
        return constant(data[place]) if kind is int else data[place]
    if issubclass(kind, Vector):  # a loop that checks its indexes could not move these loads out by itself
        return kind(handle.s, constant(data[place]), handle.is_past, constant(data[place + 1]))
    return kind(handle.s, place if issubclass(kind, Struct) else constant(data[place]), handle.is_past)


def _write(handle: Handle, kind: Any, place: int, number: int) -> None:
    if kind is Trailed:
        run(store, handle.s, place, number)
    elif kind is Changing:
        handle.s.data[place] = number
    else:
        raise AttributeError("only a field that is Changing or Trailed can be assigned")


def giving(kind: Any, member: Callable[..., Any]) -> Any:
    """For one that has no annotation of its result."""
    member.__annotations__["return"] = kind
    return member


class Field(property):
    def __init__(self, kind: Any, offset: int) -> None:
        read = giving(kind, lambda struct: _read(struct, kind, struct.word + offset))
        super().__init__(read, lambda struct, number: _write(struct, kind, struct.word + offset, number))
        self.kind, self.offset = kind, offset
        self.item_width = width_of(kind.item) if kind not in NUMBERS and issubclass(kind, Vector) else 0


class Struct(Handle):
    """Its annotated names are its fields, after those of the class that it extends."""

    fields: ClassVar[dict[str, Field]] = {}
    width: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        cls.fields = dict(cls.fields)
        for name, kind in inspect.get_annotations(cls, eval_str=True).items():
            if getattr(kind, "__origin__", None) is ClassVar:
                continue
            if kind not in NUMBERS and not (inspect.isclass(kind) and issubclass(kind, Handle)):
                raise TypeError(
                    f"{cls.__name__}.{name} must be an int, Changing, Trailed, a term, a Struct or a Vector"
                )
            cls.fields[name] = Field(kind, cls.width)
            setattr(cls, name, cls.fields[name])
            cls.width += width_of(kind)


class Vector(Handle, Generic[Item]):
    """A place and a length. The items of a `Vector[int]` can be assigned."""

    item: ClassVar[Any]
    width: ClassVar[int] = 2

    if not TYPE_CHECKING:

        @classmethod
        @cache
        def __class_getitem__(cls, item):
            own = {"item": Changing if item is int else item, "has_past": item not in NUMBERS}
            return type(f"Vector[{getattr(item, '__name__', 'Trailed')}]", (cls,), own)

    def __len__(self) -> int:
        return self._vector_length

    def __getitem__(self, index: int) -> Item:
        return _read(self, self.item, self._place_of(index))  # type: ignore[no-any-return]

    def __setitem__(self, index: int, number: int) -> None:
        _write(self, self.item, self._place_of(index), number)

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    def first(self, count: int) -> Self:
        """A loop over these, or up to `count`, then checks no index."""
        check_index(count, self._vector_length + 1)
        return type(self)(self.s, self.word, self.is_past, count)

    def _place_of(self, index: int) -> int:
        check_index(index, self._vector_length)
        return self.word + index * width_of(self.item)

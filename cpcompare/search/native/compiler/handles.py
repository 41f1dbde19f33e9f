"""Teaches Numba the handles: their members, their operators, and loops over them."""

import inspect
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, Self, TypeVar

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import models, register_model

from cpcompare.search.native.compiler.tracing import Code, value_of
from cpcompare.search.native.handles import ENDLESS, Handle, Values
from cpcompare.search.native.jit import in_python, inline
from cpcompare.search.native.records import WORD

OPERATORS = [
    len,
    *(getattr(operator, name) for name in ["getitem", "setitem", "neg", "invert", "lt", "le", "gt", "ge", "eq", "ne"]),
]


class HandleType(types.IterableType):  # type: ignore[misc]
    """One that a user's code holds `is_checked`, as is any that it leads to."""

    def __init__(self, kind: Any, is_past: bool, is_checked: bool) -> None:
        self.kind, self.is_past, self.is_checked = kind, is_past and kind.has_past, is_checked
        self.state = kind.state._numba_type_
        super().__init__(f"{'checked ' * is_checked}{kind.__qualname__}{' of the past' * self.is_past}")

    @property
    def key(self) -> Any:
        return self.kind, self.is_past, self.is_checked

    @property
    def iterator_type(self) -> Any:
        return _Iterator(self)

    def member(self, name: str) -> Any:
        return inspect.getattr_static(self.kind, name, None)

    def result_of(self, context: Any, function: Any, *given: Any) -> Any:
        """The type of a member's result, or None if it cannot take these arguments."""
        if not self._traces(function):
            return context.resolve_function_type(_compiled(function)._numba_type_, (self, *given), {}).return_type
        if not all(isinstance(each, types.Integer | types.Boolean | HandleType) for each in given):
            return None
        stated = _stated_result(function)
        result = self.kind if stated is Self else self.kind.item if isinstance(stated, TypeVar) else stated
        if inspect.isclass(result) and issubclass(result, Handle):
            return HandleType(result, self.is_past, self.is_checked)
        return {None: types.none, bool: types.boolean}.get(result, types.int64)

    def emit(self, context: Any, builder: Any, function: Any, handle: Any, *given: tuple[Any, Any]) -> Any:
        """A call of a member. Each argument is a value and its type."""
        code, (values, kinds) = Code(context, builder, self.is_checked), zip((handle, self), *given, strict=True)
        if not self._traces(function):
            return code.call(_compiled(function), kinds, values)[0]
        result = function(*(_traced(code, *each) for each in zip(values, kinds, strict=True)))
        if isinstance(result, Handle):
            return builder.insert_value(
                builder.insert_value(handle, value_of(result.word), 1), value_of(result._vector_length), 2
            )
        if result is None or _stated_result(function) is None:
            return context.get_dummy_value()
        is_truth = _stated_result(function) is bool
        return context.cast(builder, value_of(result), types.int64, types.boolean if is_truth else types.int64)

    def _traces(self, function: Any) -> bool:
        return bool(function.__module__.startswith(self.kind.traced_package))


@cache
def _stated_result(function: Any) -> Any:
    return inspect.get_annotations(function, eval_str=True)["return"]


@cache
def _compiled(function: Any) -> Any:
    return inline(function) if inspect.isfunction(function) else function


def _traced(code: Code, value: Any, kind: Any) -> Any:
    if not isinstance(kind, HandleType):
        return code.word(value, kind)
    s, word, length = (code.builder.extract_value(value, place) for place in range(3))
    return kind.kind(code.word(s, kind.state), code.word(word), kind.is_past, code.word(length))


class _Method(types.Callable):  # type: ignore[misc]
    """With its handle."""

    def __init__(self, owner: HandleType, name: str) -> None:
        self.owner, self.function, self.state = owner, owner.member(name), owner.state
        super().__init__(f"{owner}.{name}")

    @property
    def key(self) -> Any:
        return self.owner, self.function

    def get_call_type(self, context: Any, given: Any, named: Any) -> Any:
        given = tuple(map(types.unliteral, given))
        result = None if named else self.owner.result_of(context, self.function, *given)
        return result and signature(result, *given, recvr=self)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, _: Any) -> Any:
        return _Method


class _Iterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, owner: HandleType) -> None:
        self.owner, item = owner, owner.member("__getitem__")
        super().__init__(f"iterator over {owner}", owner.result_of(None, item) if item else types.int64)

    @property
    def key(self) -> Any:
        return self.owner


@register_model(HandleType)
@register_model(_Method)
class _HandleModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("s", kind.state), ("word", types.int64), ("length", types.int64)])


@register_model(_Iterator)
class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Iterator) -> None:
        super().__init__(manager, kind, [("handle", kind.owner), ("cursor", types.EphemeralPointer(types.int64))])


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = HandleType

    def generic_resolve(self, owner: HandleType, name: str) -> Any:
        if isinstance(member := owner.member(name), property):
            return owner.result_of(self.context, member.fget)
        if inspect.isfunction(in_python(member)):
            return _Method(owner, name)
        return owner.state if name == "s" else types.int64 if name == "word" or isinstance(member, int) else None


@lower_getattr_generic(HandleType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, owner: HandleType, handle: Any, name: str) -> Any:
    if name in ("s", "word"):
        return builder.extract_value(handle, int(name == "word"))
    if isinstance(member := owner.member(name), property):
        return owner.emit(context, builder, member.fget, handle)
    return WORD(int(member)) if isinstance(member, int) else handle


@lower_setattr_generic(HandleType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, found: Any, values: Any, name: str) -> None:
    owner, number = found.args[0], context.cast(builder, values[1], found.args[1], types.int64)
    owner.emit(context, builder, owner.member(name).fset, values[0], (number, types.int64))


@lower_builtin(_Method, _Method, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _call(context: Any, builder: Any, found: Any, values: Any) -> Any:
    method, *given = (found.recvr, *found.args) if found.recvr else found.args
    return method.owner.emit(context, builder, method.function, values[0], *zip(values[1:], given, strict=True))


def _register(function: Callable[..., Any]) -> None:
    name = f"__{function.__name__}__"

    @infer_global(function)
    class Operator(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            owner, *rest = map(types.unliteral, given)
            if isinstance(owner, HandleType) and inspect.isfunction(member := owner.member(name)):
                return (result := owner.result_of(self.context, member, *rest)) and signature(result, owner, *rest)
            return None

    @lower_builtin(function, HandleType, *[types.Any] * (len(inspect.signature(function).parameters) - 1))  # type: ignore[untyped-decorator]
    def emit(context: Any, builder: Any, found: Any, values: Any) -> Any:
        owner, *rest = found.args
        return owner.emit(context, builder, owner.member(name), values[0], *zip(values[1:], rest, strict=True))


for _function in OPERATORS:
    _register(_function)


@lower_builtin("getiter", HandleType)  # type: ignore[untyped-decorator]
def _begin(context: Any, builder: Any, found: Any, values: Any) -> Any:
    iterator, first = context.make_helper(builder, found.return_type), -ENDLESS * issubclass(found.args[0].kind, Values)
    iterator.handle, iterator.cursor = values[0], cgutils.alloca_once_value(builder, WORD(first))
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _advance(context: Any, builder: Any, found: Any, values: Any, result: Any) -> None:
    iterator, owner = context.make_helper(builder, found.args[0], values[0]), found.args[0].owner
    unchecked, cursor = HandleType(owner.kind, owner.is_past, is_checked=False), builder.load(iterator.cursor)

    def emit(name: str, *given: tuple[Any, Any]) -> Any:
        return unchecked.emit(context, builder, owner.member(name), iterator.handle, *given)

    if issubclass(owner.kind, Values):
        following = emit("after", (cursor, types.int64))
        result.set_valid(builder.icmp_signed("!=", following, WORD(ENDLESS)))
        result.yield_(following)
    else:
        following = builder.add(cursor, WORD(1))
        result.set_valid(is_valid := builder.icmp_signed("<", cursor, emit("__len__")))
        with builder.if_then(is_valid, likely=True):
            result.yield_(emit("__getitem__", (cursor, types.int64)))
    builder.store(following, iterator.cursor)

"""Expression trees, and the Python operators that build them."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, NoReturn, SupportsIndex, TypeAlias, TypeVar

from cpcompare.errors import ModelError, unknown
from cpcompare.interpreter import remembered
from cpcompare.model import limits

Value: TypeAlias = int | str
Domain: TypeAlias = tuple[Any, ...] | range
Operand: TypeAlias = "Expression | SupportsIndex | str"
Result = TypeVar("Result")
Logical = TypeVar("Logical", "And", "Or")

BRACKETS = "bracket each comparison beside & or |, as in (x == 1) | (y == 2)"


class Relation(Enum):
    EQ = "=="
    NE = "!="
    LT = "<"
    LE = "<="
    GT = ">"
    GE = ">="

    __hash__ = object.__hash__  # an Enum's own is written in Python, and translators look many up

    @cached_property
    def test(self) -> Callable[[Any, Any], Any]:
        """The Python operator, which serves integers, arrays and other libraries' expressions alike."""
        function: Callable[[Any, Any], Any] = getattr(operator, self.name.lower())
        return function

    @cached_property
    def opposite(self) -> Relation:
        """The relation that holds exactly when this one does not."""
        return Relation({"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}[self.value])


class ItemByItem:
    """An array of expressions, which carries out an operation itself on whichever side it stands."""


def _unless_array(operation: Callable[[Any, Any], Result]) -> Callable[[Any, Any], Result]:
    return lambda self, other: NotImplemented if isinstance(other, ItemByItem) else operation(self, other)


class Expression:
    """An immutable tree with a value. Operators check their operands; constructors trust theirs."""

    __array_ufunc__ = None  # a NumPy integer on the left then leaves the operation to us

    operands: tuple[Expression, ...] = ()
    depth = 1
    size = 1
    holds_text = False
    is_plain = False  # no string and no operation that can fail stands in it, so lowering leaves it as it is
    is_in_a_constraint = False  # as far as a large model has noted
    ends_in_variable = False  # & or | made it, with a bare variable first or last

    def __init__(self, *operands: Expression) -> None:
        depth, size, is_plain = 0, 1, self.is_plain
        for operand in operands:  # one plain loop, because a large model runs it millions of times
            if operand.depth > depth:
                depth = operand.depth
            size += operand.size
            is_plain = is_plain and operand.is_plain
        self.operands, self.depth, self.size, self.is_plain = operands, depth + 1, size, is_plain

    @property
    def details(self) -> tuple[Any, ...]:
        """What the constructor takes before the operands."""
        return ()

    def with_operands(self, operands: Iterable[Expression]) -> Expression:
        return type(self)(*self.details, *operands)

    @remembered
    def scope(self) -> tuple[int, ...]:
        """The indexes of the variables that occur in it, ascending."""
        indexes: list[int] = []
        for operand in self.operands:
            indexes += operand.scope
        return tuple(sorted(set(indexes)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self.details, *self.operands)

    def __repr__(self) -> str:
        from cpcompare.model.notation import describe

        return describe(self)

    @_unless_array
    def __add__(self, other: Operand) -> Expression:
        return Sum(as_number(self), as_number(other))

    def __radd__(self, other: Operand) -> Expression:
        return Sum(as_number(other), as_number(self))

    @_unless_array
    def __sub__(self, other: Operand) -> Expression:
        return self + -as_number(other)

    def __rsub__(self, other: Operand) -> Expression:
        return as_number(other) + -self

    def __neg__(self) -> Expression:
        return Product(Constant(-1), as_number(self))

    def __pos__(self) -> Expression:
        return as_number(self)

    @_unless_array
    def __mul__(self, other: Operand) -> Expression:
        return Product(as_number(self), _as_factor(other))

    def __rmul__(self, other: Operand) -> Expression:
        return Product(_as_factor(other), as_number(self))

    @_unless_array
    def __floordiv__(self, other: Operand) -> Expression:
        return Quotient(as_number(self), as_number(other))

    def __rfloordiv__(self, other: Operand) -> Expression:
        return Quotient(as_number(other), as_number(self))

    @_unless_array
    def __mod__(self, other: Operand) -> Expression:
        return Remainder(as_number(self), as_number(other))

    def __rmod__(self, other: Operand) -> Expression:
        return Remainder(as_number(other), as_number(self))

    def __abs__(self) -> Expression:
        return Absolute(as_number(self))

    @_unless_array
    def __eq__(self, other: Operand) -> Condition:  # type: ignore[override]
        return compare(Relation.EQ, self, other)

    @_unless_array
    def __ne__(self, other: Operand) -> Condition:  # type: ignore[override]
        return compare(Relation.NE, self, other)

    @_unless_array
    def __lt__(self, other: Operand) -> Condition:
        return compare(Relation.LT, self, other)

    @_unless_array
    def __le__(self, other: Operand) -> Condition:
        return compare(Relation.LE, self, other)

    @_unless_array
    def __gt__(self, other: Operand) -> Condition:
        return compare(Relation.GT, self, other)

    @_unless_array
    def __ge__(self, other: Operand) -> Condition:
        return compare(Relation.GE, self, other)

    @_unless_array
    def __and__(self, other: Operand) -> Condition:
        return _joined(And, self, other)

    def __rand__(self, other: Operand) -> Condition:
        return _joined(And, other, self)

    @_unless_array
    def __or__(self, other: Operand) -> Condition:
        return _joined(Or, self, other)

    def __ror__(self, other: Operand) -> Condition:
        return _joined(Or, other, self)

    def __invert__(self) -> Condition:
        return Not(as_condition(self))

    def __truediv__(self, other: object) -> NoReturn:
        raise ModelError("/ would give a float, and models hold only integers: write //")

    __rtruediv__ = __truediv__

    def __pow__(self, other: object) -> NoReturn:
        raise ModelError("** is not part of the model language: write x * x for x ** 2")

    def __index__(self) -> NoReturn:
        raise ModelError(f"{self!r} has no value until it is solved: write element(items, i) for items[i]")

    def __bool__(self) -> NoReturn:
        raise ModelError(
            f"{self!r} is neither true nor false until it is solved: write (a < b) & (b < c) for a < b < c, "
            "& | ~ for and, or, not, implies(a, b) for if, maximum([a, b]) for max(a, b), "
            "(x == 1) | (x == 2) for x in [1, 2], and model.array(x) for a NumPy array that is compared"
        )

    def __hash__(self) -> NoReturn:
        # If expressions had a hash, `x in {1, 2}` would quietly be False.
        raise ModelError(
            f"{self!r} cannot be looked up in a set or a dict: write (x == 1) | (x == 2) for x in {{1, 2}}, "
            "and use x.name as a key"
        )


class Constant(Expression):
    __match_args__ = ("value",)
    scope = ()

    def __init__(self, value: Value) -> None:
        self.value = value
        self.holds_text = isinstance(value, str)
        self.is_plain = not self.holds_text

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.value,)

    def __neg__(self) -> Expression:
        return Constant(-int(self.value))


class Variable(Expression):
    """An unknown. Its domain ascends, integers before strings."""

    __match_args__ = ("index",)

    def __init__(self, index: int, name: str, domain: Domain, is_helper: bool = False) -> None:
        self.index = index
        self.name = name
        self.domain: Any = domain
        self.is_helper = is_helper
        self.scope = (index,)
        self.holds_text = bool(domain) and isinstance(domain[-1], str)
        self.is_plain = not self.holds_text

    @property
    def details(self) -> tuple[Any, ...]:
        return self.index, self.name, self.domain, self.is_helper

    def position_of(self, value: Value) -> int | None:
        if self.holds_text or isinstance(value, str):
            place = bisect_left(self.domain, domain_order(value), key=domain_order)
        else:
            place = bisect_left(self.domain, value)
        return place if place < len(self.domain) and self.domain[place] == value else None

    def can_be(self, value: Value) -> bool:
        return self.position_of(value) is not None

    def values_between(self, low: int, high: int) -> Sequence[int]:
        """Its integers from `low` to `high` inclusive."""
        start = bisect_left(self.domain, domain_order(low), key=domain_order)
        values: Sequence[int] = self.domain[start : bisect_right(self.domain, domain_order(high), key=domain_order)]
        return values

    def refuse_typo(self, value: Value) -> None:
        if isinstance(value, str) and not self.can_be(value):
            strings = (member for member in (self.domain if self.holds_text else ()) if isinstance(member, str))
            raise ModelError(f"{self.name}: {unknown('value', value, strings)}")


class Associative(Expression):
    """An operation on any number of operands. It flattens when first read, so a long chain is built in linear time."""

    __match_args__ = ("operands",)

    def __init__(self, *parts: Expression) -> None:
        kind, depth, size, is_plain, is_flat = type(self), 1, 1, True, True
        for part in parts:
            if type(part) is kind:
                depth, is_flat = max(depth, part.depth), False
            elif part.depth >= depth:
                depth = part.depth + 1
            size += part.size
            is_plain = is_plain and part.is_plain
        self._parts, self.depth, self.size, self.is_plain = parts, depth, size, is_plain
        if is_flat:
            self.operands = parts

    @remembered
    def operands(self) -> tuple[Expression, ...]:  # type: ignore[override]
        flat, pending = [], list(self._parts)
        while pending:
            part = pending.pop()
            if type(part) is type(self):
                pending.extend(part._parts)
            else:
                flat.append(part)
        return tuple(reversed(flat))


class Sum(Associative):
    pass


class Product(Expression):
    __match_args__ = ("operands",)
    is_plain = True


class Quotient(Expression):
    __match_args__ = ("operands",)


class Remainder(Expression):
    __match_args__ = ("operands",)


class Absolute(Expression):
    __match_args__ = ("operands",)
    is_plain = True


class Minimum(Expression):
    __match_args__ = ("operands",)
    is_plain = True


class Maximum(Expression):
    __match_args__ = ("operands",)
    is_plain = True


class Element(Expression):
    """The operands are the index, then the terms."""

    __match_args__ = ("operands",)

    @remembered
    def constants(self) -> tuple[Any, ...]:
        """The values of its terms if all are constants, and else none. It spares a long lookup many walks."""
        terms = self.operands[1:]
        return tuple(map(operator.attrgetter("value"), terms)) if set(map(type, terms)) == {Constant} else ()


class Condition(Expression):
    """An expression that is true or false, and counts as 1 or 0."""


class Comparison(Condition):
    __match_args__ = ("relation", "operands")
    is_plain = True

    def __init__(self, relation: Relation, left: Expression, right: Expression) -> None:
        self.operands, self.relation = (left, right), relation
        self.depth = 1 + (left.depth if left.depth > right.depth else right.depth)
        self.size, self.is_plain = 1 + left.size + right.size, left.is_plain and right.is_plain
        if type(left) is Variable and type(right) is Constant:  # the commonest condition, whose scope takes no work
            self.scope = left.scope

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.relation,)


class And(Associative, Condition):
    """True when it has no operands."""


class Or(Associative, Condition):
    """False when it has no operands."""


class Not(Condition):
    __match_args__ = ("operands",)
    is_plain = True


def _joined(kind: type[Logical], left: Any, right: Any) -> Logical:
    joined = kind(as_condition(left), as_condition(right))
    if type(left) is Variable or type(right) is Variable or left.ends_in_variable or right.ends_in_variable:
        joined.ends_in_variable = True
    return joined


def compare(relation: Relation, left: Expression, right: Operand) -> Condition:
    if isinstance(left, Condition) and not isinstance(right, Expression):
        _refuse_slips_beside(left, relation, right)
    if relation not in (Relation.EQ, Relation.NE):
        return Comparison(relation, as_number(left), as_number(right))
    sides = as_expression(left), as_expression(right)
    if sides[0].holds_text or sides[1].holds_text:
        refuse_typos(sides)
    return Comparison(relation, *sides)


def _refuse_slips_beside(condition: Condition, relation: Relation, plain: object) -> None:
    """Python reads `a | b == 0` as `(a | b) == 0`. With `== 1`, the two readings mean the same."""
    refuse_plain_boolean(plain)
    number = as_value(plain)
    if condition.ends_in_variable and isinstance(number, int) and relation.test(0, number) >= relation.test(1, number):
        raise ModelError(f"all of {condition!r} is compared with {number}: {BRACKETS}, or write ~(a | b) to deny it")


def refuse_typos(terms: tuple[Expression, ...]) -> None:
    """Refuse a string that none of the other terms can equal."""
    others = [term for term in terms if not isinstance(term, Constant)]
    strings = [term.value for term in terms if isinstance(term, Constant) and term.holds_text]
    if others and strings:
        if not (variables := [term for term in others if isinstance(term, Variable)]):
            raise ModelError(f"{others[0]!r} is a number and cannot be compared with the string {strings[0]!r}")
        refuse_unknown_strings(strings, variables)


def refuse_unknown_strings(values: Iterable[Value], variables: Sequence[Variable]) -> None:
    """Refuse a string that is in none of the variables' domains."""
    missing = dict.fromkeys(value for value in values if isinstance(value, str))
    for variable in {id(variable.domain): variable for variable in variables}.values():
        for value in list(filter(variable.can_be, missing) if len(missing) < len(variable.domain) else variable.domain):
            missing.pop(value, None)
    if missing and variables:
        variables[0].refuse_typo(next(iter(missing)))


def domain_order(value: Value) -> tuple[bool, Value]:
    return isinstance(value, str), value


def as_value(value: object) -> Value:
    if getattr(value, "ndim", None) == 0:
        value = value.item()  # type: ignore[attr-defined]  # a NumPy scalar
    if isinstance(value, int):
        return int(value)
    if isinstance(value, str):
        return str.__str__(value)  # the text itself, also for a member of a string enum
    hint = ": scale it to a whole number" if isinstance(value, float) else ""
    raise ModelError(f"{value!r:.60} is a {type(value).__name__}, and models hold only integers and strings{hint}")


def as_expression(operand: object) -> Expression:
    if not isinstance(operand, Expression):
        if type(operand) is bool:  # NumPy's are data, since no list that is compared gives one
            refuse_plain_boolean(operand)
        return Constant(as_value(operand))
    if operand.depth > limits.EXPRESSION_DEPTH or operand.size > limits.EXPRESSION_SIZE:
        limits.refuse_above(limits.EXPRESSION_DEPTH, operand.depth, "levels of nesting in one expression")
        limits.refuse_above(limits.EXPRESSION_SIZE, operand.size, "terms in one expression")
    return operand


def as_number(operand: object) -> Expression:
    expression = as_expression(operand)
    if expression.holds_text:
        raise ModelError(
            f"{expression!r} is not a number: strings work with ==, !=, all_different, cardinality, n_values, "
            "table, regular and predicate"
        )
    return expression


def _as_factor(operand: object) -> Expression:
    """A Boolean factor is data that switches a term on or off."""
    return as_number(int(operand) if type(operand) is bool else operand)


def is_boolean(value: object) -> bool:
    """Python's or NumPy's."""
    return isinstance(value, bool) or (getattr(value, "ndim", None) == 0 and isinstance(value.item(), bool))  # type: ignore[attr-defined]


def refuse_plain_boolean(operand: object) -> None:
    if is_boolean(operand):
        raise ModelError(
            f"a plain {operand} is no condition or term. Python gives one for a list that is compared as a whole: "
            "write (v != 0 for v in x) for x != 0. It also gives one where no variable takes part, as in sum([]) <= 1: "
            f"write total(terms) for sum(terms), and constant({operand}) for a Boolean that is meant as one"
        )


def as_condition(operand: object) -> Condition:
    match expression := as_expression(operand):
        case Condition():
            return expression
        case Constant() if expression is not operand:  # Python reads `a == 1 | b` as `a == (1 | b)`
            refuse_plain_boolean(operand)
        case Constant(0 | 1 as truth):
            return And() if truth else Or()
        case Variable() if set(expression.domain[:3]) <= {0, 1}:
            return expression == 1
    raise ModelError(f"{expression!r} is not a condition: compare it with something, and {BRACKETS}")


def as_truth(operand: object) -> Condition:
    """As `as_condition`, where no bracket can be missing, so that a plain 0 or 1 is meant as one."""
    refuse_plain_boolean(operand)
    return as_condition(as_expression(operand))

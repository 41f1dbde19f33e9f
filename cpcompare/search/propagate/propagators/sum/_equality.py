"""`guard` implies `x == y + offset`, on every value."""

from cpcompare.search.propagate.interface import (
    ON_DOMAIN,
    Inequality,
    Literal,
    Network,
    Priority,
    Propagator,
    Variable,
    View,
    inline,
    kernel,
    variable_of,
)

ON_GUARD, ON_X, ON_Y = range(3)


def post_equality(network: Network, x: int, y: int, offset: int, guard: int) -> None:
    network.give_holes(x)
    network.give_holes(y)
    added = network.add(Equality, [x, y, variable_of(guard)], guard=guard, x=x, y=y, offset=offset)
    network.wake(added, [x, y], ON_DOMAIN)
    network.wake_on_literal(added, guard)


@kernel
def follow(x: Variable, y: Variable, offset: int, reason: int) -> bool:
    """Leave `x` only the values of `y + offset`, or only its bounds if either has no holes."""
    if not (x.at_least(y.min + offset, reason) and x.at_most(y.max + offset, reason)):
        return False
    has_gaps, first = x.has_holes and y.size <= y.max - y.min, x.min
    while has_gaps and first <= x.max:
        if not x.remove_all(first, x.window(first) & ~y.window(first - offset), reason):
            return False
        first += 64
    return True


@inline
def said_of(asked: Literal, y: Variable, offset: int) -> Literal:
    """The literal about `y` that says the same of `y + offset`."""
    value = asked.value - offset
    return y != value if asked.is_on_value else y <= value if asked.is_upper else y >= value


@kernel
def can_meet(x: Variable, y: Variable, offset: int) -> bool:
    """Whether `x` and `y + offset` share a value or, if either has no holes, a stretch between their bounds."""
    value, last = max(x.min, y.min + offset), min(x.max, y.max + offset)
    if x.has_holes and y.has_holes:
        while value <= last and not x.window(value) & y.window(value - offset):
            value += 64
    return value <= last


@kernel
def explain_apart(x: Variable, y: Variable, offset: int) -> None:
    """Why `x` and `y + offset` could not meet."""
    if not (x.has_holes and y.has_holes):
        is_below = x.min <= y.max + offset
        x.because(y >= y.min if is_below else y <= y.max)
        x.because(x <= y.min + offset - 1 if is_below else x >= y.max + offset + 1)
        return
    if x.is_fixed:
        x, y, offset = y, x, -offset
    if y.is_fixed:
        y.because_of_value()
        x.because(x != y.value + offset)
        return
    y.because_of_min()
    y.because_of_max()
    value, last = y.root.after(y.min - 1), y.max
    while value <= last:
        x.because(x != value + offset if y.contains(value) else y != value)
        value = y.root.after(value)


def half_behind(raised: View, x: Variable, y: Variable, offset: int, factor: int = 1) -> Inequality | None:
    """The half of `factor * x == y + offset` that raises a view of either."""
    terms = [(abs(factor), x.view.negated_if(factor < 0)), (1, -y.view)]
    is_reversed = any(raised.is_same(term) for _, term in terms)
    half = [(weight, term.negated_if(is_reversed)) for weight, term in terms], -offset if is_reversed else offset
    return None if x.is_same(y) else half


class Equality(Propagator):
    priority, is_copied = Priority.SMALL, True

    guard: Literal
    x: Variable
    y: Variable
    offset: int

    def propagate(self) -> bool:
        if self.guard.holds:
            return follow(self.x, self.y, self.offset, ON_X) and follow(self.y, self.x, -self.offset, ON_Y)
        return self.guard.is_false or can_meet(self.x, self.y, self.offset) or (~self.guard).enforce(ON_GUARD)

    def explain(self) -> None:
        if self.detail == ON_GUARD:
            explain_apart(self.x, self.y, self.offset)
        else:
            self.because(self.guard)
            other, offset = (self.y, self.offset) if self.detail == ON_X else (self.x, -self.offset)
            self.because(said_of(self.asked, other, offset))

    def inequality(self, raised: View, detail: int) -> Inequality | None:
        return None if detail == ON_GUARD else half_behind(raised, self.x, self.y, self.offset)

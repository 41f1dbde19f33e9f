"""A product, by interval arithmetic (Apt and Zoeteweij, 2007)."""

from cpcompare.search.propagate.interface import (
    ENDLESS,
    ON_LOWER,
    ON_UPPER,
    Inequality,
    Network,
    Priority,
    Propagator,
    Unsupported,
    Variable,
    View,
    kernel,
)
from cpcompare.search.propagate.propagators.sum._equality import half_behind
from cpcompare.search.propagate.propagators.sum.bounds import SUM_BITS


def product_bounds(network: Network, x: int, y: int) -> tuple[int, int]:
    corners = [a * b for a in network.bounds(x) for b in network.bounds(y)]
    return min(corners), max(corners)


def post(network: Network, x: int, y: int, result: int) -> None:
    if max(map(abs, product_bounds(network, x, y))) >= 2**SUM_BITS:
        raise Unsupported(f"a product could reach 2^{SUM_BITS}, past this solver's integers")
    network.wake(network.add(Product, [x, y, result], x=x, y=y, result=result), [x, y, result], ON_LOWER, ON_UPPER)


@kernel
def _divide(x: Variable, y: Variable, result: Variable) -> bool:
    """Narrow `x` to the quotients by the negative part of `y` and by its positive part."""
    first, last = result.min, result.max
    if first <= 0 <= last and y.min <= 0 <= y.max:
        return True
    least, greatest = ENDLESS, -ENDLESS
    for divisor in (y.min, y.max, -1, 1):
        if divisor and y.min <= divisor <= y.max:
            least = min(least, -(-first // divisor), -(-last // divisor))
            greatest = max(greatest, first // divisor, last // divisor)
    return x.at_least(least, 0) and x.at_most(greatest, 0)


class Product(Propagator):
    priority = Priority.SMALL

    x: Variable
    y: Variable
    result: Variable

    def propagate(self) -> bool:
        x, y, result = self.x, self.y, self.result
        a, b, c, d = x.min * y.min, x.min * y.max, x.max * y.min, x.max * y.max
        if not (result.at_least(min(a, b, c, d), 0) and result.at_most(max(a, b, c, d), 0)):
            return False
        return _divide(x, y, result) and _divide(y, x, result)

    def explain(self) -> None:
        """The bounds of the other two. One of each is enough if no factor can be negative."""
        x, y, result, own, is_upper = self.x, self.y, self.result, self.asked.variable, self.asked.is_upper
        is_repeated = x.is_same(own) + y.is_same(own) + result.is_same(own) > 1
        if not is_repeated and x.root.min >= 0 and y.root.min >= 0:
            if own.is_same(result):
                x.view.negated_if(is_upper).because_of_min()
                y.view.negated_if(is_upper).because_of_min()
                return
            other = y if x.is_same(own) else x
            if other.min > 0 or not is_upper:
                result.view.negated_if(is_upper).because_of_min()
                other.view.negated_if(is_upper).because_of_max()
                return
        for variable in (x, y, result):
            if is_repeated or not variable.is_same(own):
                variable.because_of_min()
                variable.because_of_max()

    def inequality(self, raised: View, detail: int) -> Inequality | None:
        """A half of the equation that is left once a factor is fixed."""
        for fixed, free in (self.x, self.y), (self.y, self.x):
            is_involved = raised.variable.is_same(free) or raised.variable.is_same(self.result)
            if fixed.is_fixed and fixed.value and is_involved and not free.is_same(self.result):
                return half_behind(raised, free, self.result, 0, factor=fixed.value)
        return None

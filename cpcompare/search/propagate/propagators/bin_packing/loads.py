"""Shaw's (2004) rules for loads and single items.

A load lies between what is packed and what could be, an item that does not fit leaves, and one that is needed enters.
"""

from collections.abc import Sequence
from itertools import accumulate

from cpcompare.search.propagate.interface import (
    ENDLESS,
    NONE,
    ON_DOMAIN,
    Network,
    Priority,
    Propagator,
    Shifted,
    Struct,
    Term,
    Trailed,
    Variable,
    Vector,
    bit,
    ones,
)

RAISED, LOWERED, LEFT, ENTERED, RULES = range(5)  # two rules on a load, and the same two on an item
VALUE_EFFORT, ITEM_EFFORT = 10, 3


def post(network: Network, items: Sequence[Shifted], sizes: Sequence[int], loads: dict[int, int]) -> None:
    """The items have holes."""
    least = min(network.bounds(variable)[0] + offset for variable, offset in items)
    greatest = max(network.bounds(variable)[1] + offset for variable, offset in items)
    numbers = {value: number for number, value in enumerate(loads)}
    scope = [*(variable for variable, _ in items), *loads.values()]
    holes = (network.holes[variable] for variable, _ in items)
    starts = list(accumulate((1 + (top - base) // 64 for base, top in holes), initial=0))
    fields = {
        "items": [(*item, size, 0, start) for item, size, start in zip(items, sizes, starts, strict=False)],
        "seen": [0] * starts[-1],
        "bins": [(min(max(value, least - 1), greatest + 1), load, 0, 0, ENDLESS) for value, load in loads.items()],
        "bin_numbers": [numbers.get(value, NONE) for value in range(least, greatest + 1)],
    }
    network.wake(network.add(Loads, scope, least=least, **fields), scope, ON_DOMAIN)


class Item(Term):
    size: int
    last_count: Trailed  # of its values, when they were last added up
    start: int  # of its words in `seen`


class Bin(Struct):
    value: int
    load: Variable
    packed: Trailed
    possible: Trailed
    largest: Trailed  # no item that may still come or go is larger


class Loads(Propagator):
    priority = Priority.LARGE

    items: Vector[Item]
    seen: Vector[Trailed]  # the items' values, as `possible` counts them
    bins: Vector[Bin]
    least: int
    bin_numbers: Vector[int]  # for each value from that on

    def propagate(self) -> bool:
        for item in self.items:
            if item.variable.size != item.last_count:
                self._add_up(item)
        for number, own in enumerate(self.bins):
            reason = RULES * number
            if not (
                own.load.at_least(own.packed, reason + RAISED) and own.load.at_most(own.possible, reason + LOWERED)
            ):
                return False
            room, spare = own.load.max - own.packed, own.possible - own.load.min
            if own.packed < own.possible and own.largest > min(room, spare):
                self._filter(own, room, spare, reason)
        return True

    def _add_up(self, item: Item) -> None:
        """What has changed of its values since the last time."""
        variable = item.variable
        first = variable.base + item.offset - self.least
        for word in range(((variable.top - variable.base) >> 6) + 1):
            present, earlier = variable.word_of_bits(word), self.seen[item.start + word]
            for position in ones(present ^ earlier):
                self.charge(VALUE_EFFORT)
                number = self.bin_numbers[first + 64 * word + position]
                if number != NONE:
                    self.bins[number].possible += item.size if present & bit(position) else -item.size
            if present != earlier:
                self.seen[item.start + word] = present
        if variable.is_fixed and self.bin_numbers[item.value - self.least] != NONE:
            self.bins[self.bin_numbers[item.value - self.least]].packed += item.size
        item.last_count = variable.size

    def _filter(self, own: Bin, room: int, spare: int, reason: int) -> None:
        largest = 0
        self.charge(ITEM_EFFORT * len(self.items))
        for item in self.items:
            if not item.variable.is_fixed and item.contains(own.value):
                if item.size > room:
                    item.remove(own.value, reason + LEFT)
                elif item.size > spare:
                    item.assign(own.value, reason + ENTERED)
                else:
                    largest = max(largest, item.size)
        own.largest = largest

    def explain(self) -> None:
        own, rule = self.bins[self.detail // RULES], self.detail % RULES
        counts_packed = rule % 2 == RAISED
        for item in self.items:
            if counts_packed:
                if item.variable.is_fixed and item.value == own.value:
                    item.variable.because_of_value()
            elif not item.contains(own.value):
                self.because(item != own.value)
        if rule >= LEFT:
            own.load.view.negated_if(counts_packed).because_of_min()

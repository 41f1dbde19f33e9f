"""How the compiled search is to run."""

from collections.abc import Collection
from dataclasses import dataclass

from cpcompare.search.bitset.state import Order, Prune


@dataclass(frozen=True)
class Settings:
    prune: Prune = Prune.FORWARD
    order: Order = Order.DOM
    backjump: bool = False
    late: Collection[str] = ()  # the groups that are tested only at the leaves
    attributes: bool = False  # count failures and removed values by group and depth, and the useful nodes
    counts_checks: bool = False
    shows_neighbours: bool = False  # for hooks that read the neighbours, the failure weights or the path

    @property
    def may_use_lanes(self) -> bool:
        """The vector step forward-checks every pair at once, so it cannot say which variable was to blame."""
        needs_blame = self.backjump or self.counts_checks or self.shows_neighbours
        return self.prune is Prune.FORWARD and self.order is not Order.PLUG_IN and not needs_blame

"""Adaptive large neighbourhood search (Shaw, 1998), in periods between those of the other searches."""

from collections.abc import Callable
from copy import copy
from functools import partial

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.driver import Driver
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.network.network import Network
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS, NONE
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.incumbent import Incumbent
from cpcompare.search.propagate.techniques.lns.layout import Layout
from cpcompare.search.propagate.techniques.lns.neighbourhoods import Neighbourhood, Neighbourhoods
from cpcompare.search.propagate.techniques.lns.pools import always, pools_for
from cpcompare.search.propagate.techniques.lns.precedences import Schedule
from cpcompare.search.propagate.techniques.lns.subproblem import Subproblem
from cpcompare.search.propagate.techniques.lns.walk import Walk
from cpcompare.search.propagate.techniques.periods import Pauses, Periods
from cpcompare.search.propagate.translation.translation import Translation

PAUSES = Pauses(0.25, 6)


class Lns:
    def __init__(self, translation: Translation, settings: Settings, counts: bool) -> None:
        """Before the main kernel has taken the network."""
        self._translation, self._settings, self._counts = translation, settings, counts
        is_on = settings.lns and translation.objective != NONE
        self.network = _copied(translation.network) if is_on else None
        self.periods, self.figures, self.seed = Periods(is_on, PAUSES), Figures(), settings.seed % ENDLESS
        self.plug_in: Callable[[np.random.Generator, Words, int, Words], Words] | None = None  # the only neighbourhood
        self.guided: Callable[[], Neighbourhood | None] = lambda: None  # by the relaxation, once that tells something
        self.kernel: Kernel | None = None
        self._walk: Walk | None = None

    def is_due(self, driver: Driver) -> bool:
        return driver.kernel.s.effort >= self.periods.due and driver.has_incumbent

    def take_turn(self, driver: Driver) -> None:
        driver.work(self.figures, self._run, driver.kernel, driver.incumbent, driver.balance.factor, calls=0)

    def _run(self, main: Kernel, incumbent: Incumbent, balance: float) -> Outcome:
        walk = self._walk = self._walk or self._walk_from(incumbent.values)
        assert self.kernel
        s, found = self.kernel.s, incumbent.count
        started, removals, failures = s.effort, s.removals, s.failures
        walk.follow(incumbent.values)
        if not self.plug_in and (guided := self.guided()):
            walk.add(guided)
        ends_at = started + self.periods.begin(main.s.effort, s.effort)
        while s.effort < ends_at and not main.s.stop:
            self.figures.calls += 1
            if (values := walk.step()) is not None:
                incumbent.take(values)
        self.figures.add(0, s.removals - removals, s.failures - failures, 0)
        self.figures.improvements += incumbent.count - found
        self.periods.end(main.s.effort, s.effort - started, incumbent.count > found, balance)
        return main.visit_root()

    def _walk_from(self, values: Words) -> Walk:
        translation, network = self._translation, self.network
        assert network
        resources = [tasks for tasks in translation.to.resources if tasks[1:]]
        schedule = Schedule(network, resources) if resources else None
        subproblem = Subproblem(network, translation, self._settings, self._counts)
        self.kernel, generator = subproblem.kernel, np.random.default_rng(self.seed)
        layout = Layout(translation, subproblem, values)
        if self.plug_in:
            return Walk(subproblem, [always(layout.decisions)], [partial(self.plug_in, generator)], generator, values)
        pools = pools_for(layout, subproblem.root[::2], values, list(filter(None, network.choices)), schedule)
        return Walk(
            subproblem, pools, Neighbourhoods(translation, subproblem, layout, generator).all(), generator, values
        )


def _copied(network: Network) -> Network:
    """As a plain one, which no check watches."""
    other = Network.__new__(Network)
    vars(other).update({name: copy(part) for name, part in vars(network).items()})
    return other

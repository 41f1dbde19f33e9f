"""Puts a search together from a translated problem and its settings, runs it, and reports to a tally."""

from collections.abc import Callable, Mapping
from functools import partial

from cpcompare.search.native.hooks import Hook
from cpcompare.search.native.records import filled
from cpcompare.search.presolve.probing import probe_variables, probes_for
from cpcompare.search.propagate.branching.records import Branch
from cpcompare.search.propagate.branching.strategy import Memory
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.probes import probe
from cpcompare.search.propagate.kernel.search import Outcome
from cpcompare.search.propagate.portfolio import Portfolio
from cpcompare.search.propagate.reporting import report
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS, FIRST_VARIABLE, NONE
from cpcompare.search.propagate.techniques.annotations import give_holes_for_annotations, is_followed
from cpcompare.search.propagate.techniques.enumeration import Enumeration
from cpcompare.search.propagate.techniques.incumbent import Incumbent
from cpcompare.search.propagate.techniques.lns.search import Lns
from cpcompare.search.propagate.techniques.periods import Pauses
from cpcompare.search.propagate.techniques.singleton import Singleton, try_values
from cpcompare.search.propagate.techniques.symmetry import break_symmetry
from cpcompare.search.propagate.translation.translation import Translation
from cpcompare.search.tally import Tally, TimeUp


class Engine:
    """The hooks are `on_node`, `extra_test`, and those that Heuristics has for plug-ins."""

    def __init__(
        self,
        translation: Translation,
        settings: Settings,
        tally: Tally,
        hooks: Mapping[str, Hook] | None = None,
        post_plug_in: Callable[[], None] = lambda: None,
    ) -> None:
        self.translation, self.settings, self._tally, self._hooks = translation, settings, tally, hooks or {}
        network, size, optimises = (
            translation.network,
            len(translation.problem.variables),
            translation.objective != NONE,
        )
        self.lns = Lns(translation, settings, tally.task.counters)
        post_plug_in()  # it sees one kernel, so LNS goes without it
        self.relaxation = None
        if settings.lp and optimises:  # no other search waits for the import of HiGHS
            from cpcompare.search.propagate.techniques.relaxation.technique import LinearRelaxation

            self.relaxation = LinearRelaxation(translation, settings)
        if settings.symmetry:
            break_symmetry(translation)
        if settings.annotations != "off":
            give_holes_for_annotations(translation)
        for index in range(size if settings.singleton != "off" else 0):
            network.give_holes(index + FIRST_VARIABLE)
        self.kernel = kernel = Kernel(
            network,
            explains=settings.explains,
            minimises=settings.minimise,
            counts=tally.task.counters,
            depths=size + 2,
        )
        if self.relaxation:
            self.relaxation.kernel, self.lns.guided = kernel, self.relaxation.neighbourhood
        if settings.branch is Branch.VALUES:  # the levels below only complete a solution
            kernel.search.deepest_node = size
        if "on_node" in self._hooks:
            kernel.search.on_node = self._hooks["on_node"].address
        self.singleton = filled(
            Singleton, {"probe": probe.address, "variables": size} if settings.singleton != "off" else {}
        )
        self.probes = probes_for(kernel.s, "presolve_probing" in settings.presolve)
        self.memory = Memory(kernel, translation, settings, self._hooks)
        self.solutions = Incumbent(kernel, self.memory, tally) if optimises else Enumeration(kernel, translation, tally)
        self.portfolio = Portfolio(kernel, self.memory, self.solutions, self.lns, self.relaxation)
        self._is_out_of_time = False
        follows_hints = settings.hints and all(index < self.memory.leading for index in translation.problem.hints)
        tally.follows(
            hints=follows_hints, search=partial(is_followed, self.memory), restart=settings.restart == "annotated"
        )

    @property
    def kernels(self) -> list[Kernel]:
        return [self.kernel, *filter(None, [self.lns.kernel])]

    def vary(self, number: int, lns_pauses: Pauses) -> None:
        """Make it one of several copies, of which the first keeps its seed."""
        self.lns.periods.pauses = lns_pauses
        if number:
            self.memory.record.seed = self.lns.seed = hash((self.settings.seed, number)) % ENDLESS
            self.memory.shuffle_ties()

    def visit_root(self) -> Outcome:
        """For the first time. A plug-in's test is for the nodes below."""
        singleton, test = [(try_values, self.singleton)], self._hooks.get("extra_test")
        self._tally.on_time_up = self._time_up
        last = [self.relaxation.filter] if self.relaxation else []
        probing = [(probe_variables, self.probes)] * ("presolve_probing" in self.settings.presolve)
        self.kernel.filter_with([*probing, *singleton * (self.settings.singleton != "off"), *last])
        outcome = self.kernel.visit_root()
        self.kernel.filter_with(
            [*singleton * (self.settings.singleton == "always"), *([(test, None)] if test else []), *last]
        )
        return outcome

    def run(self) -> None:
        try:
            self.portfolio.run(self.visit_root())
        finally:
            report(self, self._tally)
        if self._is_out_of_time:
            raise TimeUp

    def _time_up(self) -> None:
        self._is_out_of_time = True
        self.stop()

    def stop(self) -> None:
        """From another thread."""
        for kernel in self.kernels:
            kernel.s.stop = 1

"""Connects a solver's plug-ins to one search."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cpcompare.model.problem import Problem
from cpcompare.search.native.hooks import Hook
from cpcompare.search.native.records import refill, zeros
from cpcompare.search.plug_ins.files import find_function, with_events
from cpcompare.search.plug_ins.plugging import Host, PlugIns
from cpcompare.search.plug_ins.propagate.adapters import ADAPTERS
from cpcompare.search.plug_ins.propagate.history import MEMORY_ROWS, MEMORY_WORDS
from cpcompare.search.plug_ins.propagate.neighbourhood import neighbourhood
from cpcompare.search.plug_ins.propagate.structure import laid_out
from cpcompare.search.plug_ins.propagate.view import MOST_LISTED, PropagateView, Shown
from cpcompare.search.presolve.passes import as_stated
from cpcompare.search.propagate.branching import events
from cpcompare.search.propagate.engine import Engine
from cpcompare.search.propagate.handles.propagator import Priority, Propagator
from cpcompare.search.propagate.loading import load
from cpcompare.search.propagate.network.network import MOST_HOLES, Network
from cpcompare.search.propagate.requests import demand, value_after, write
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import FIRST_VARIABLE, NONE, ON_DOMAIN, State
from cpcompare.search.propagate.state import Hook as StateHook
from cpcompare.search.propagate.translation.translation import Translation
from cpcompare.search.tally import Tally, Unsupported
from cpcompare.user_code.declared import load_with


class PropagatePlugIns(PlugIns):
    def __init__(self, files: Mapping[str, Path], parameters: Mapping[str, str]) -> None:
        hooked = with_events(files, parameters)
        self._neighbourhood, self._parameters = hooked.pop("neighbourhood", None), parameters
        super().__init__(hooked, parameters, Host(State, PropagateView, ADAPTERS))

    def load(self, say: Callable[[str], None]) -> None:
        load([demand, value_after, write, *events.ENTRIES], say)
        super().load(say)

    def engine(
        self, translation: Translation, settings: Settings, tally: Tally, others: Mapping[str, Hook] | None = None
    ) -> Engine:
        problem, hooks = translation.problem, {**self.hooks, **(others or {})}
        own = range(FIRST_VARIABLE, FIRST_VARIABLE + len(problem.variables))
        fields = self._described(translation)
        post = partial(self._post_propagator, translation.network, own, hooks.pop("propagator", None), fields)
        engine = Engine(translation, settings, tally, hooks, post)
        self._layout_hook = StateHook(partial(self._lay_out, as_stated(problem)))
        requests = {
            "lay_out": self._layout_hook,
            "value_after": value_after,
            "demand": demand,
            "write": write,
            "list_narrowed": events.list_narrowed,
            "list_failed": events.list_failed,
        }
        fields |= {name: hook.address for name, hook in requests.items()} | {
            "kernel": engine.kernel.s,
            "search": engine.portfolio.driver.main.strategy.brancher,
            "events": engine.memory.listeners.record,
            "problem_size": len(own),
            "memory": zeros(MEMORY_WORDS),
            "real_memory": np.zeros(MEMORY_WORDS),
            "rows": np.zeros(MEMORY_ROWS * len(own)),
        }
        self.show(fields, tally)
        if file := self._neighbourhood:
            function = find_function("neighbourhood", load_with(self._parameters, file))
            engine.lns.plug_in = partial(neighbourhood, partial(function, self.view), file, translation)
        engine.memory.listeners.tell("started")
        return engine

    def _post_propagator(self, network: Network, own: range, run: Hook | None, fields: dict[str, Any]) -> None:
        if not run:
            return
        network.group = network.group_named(self.files["propagator"].name)
        words = [
            0 if each in network.holes or network.span(each) > MOST_HOLES else -(-network.span(each) // 64)
            for each in own
        ]
        first = network.keep(zeros(1 + sum(words))).start
        fields["shown"]["hidden"][:-1] = np.where(words, first + 1 + np.cumsum(words) - words, 0)
        fields["shown"]["base"][:-1], fields["any_hidden"] = [network.bounds(each)[0] for each in own], first
        kind: Any = type("PlugIn", (Propagator,), {"priority": Priority.LAST})
        kind.propagate_hook = run
        network.wake(network.add(kind, own), own, ON_DOMAIN)

    def _described(self, translation: Translation) -> dict[str, Any]:
        problem = translation.problem
        if any(domain and max(-domain[0], domain[-1]) >= 2**62 for domain in problem.domains):
            raise Unsupported("a plug-in cannot be shown values from 2^62 on")
        shown = np.zeros(len(problem.variables) + 1, np.dtype(Shown))
        shown["step"], shown["listed"] = 1, NONE
        listed: list[int] = []
        for index, domain in translation.declared.by_position.items():
            if isinstance(domain, range):
                shown["start"][index], shown["step"][index] = domain.start, domain.step
            else:
                shown["listed"][index] = len(listed)
                listed += domain
        if "values" in self.files:
            shown["ranked"][1:] = np.cumsum([min(len(domain), MOST_LISTED) for domain in problem.domains])
        return {"shown": shown, "listed": np.array(listed, np.int64), "ranked": zeros(shown["ranked"][-1])}

    def _lay_out(self, problem: Problem, s: State, part: int, _: int) -> int:
        refill(self.view, laid_out(problem, part))
        return 1

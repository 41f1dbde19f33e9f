"""Runs the compiled search, on one thread or several, and reports to a tally."""

import math
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from operator import getitem
from typing import Any

from cpcompare.search.bitset.counting import Counting
from cpcompare.search.bitset.hooks import Hook
from cpcompare.search.bitset.listing import Listing
from cpcompare.search.bitset.prepared import ENDLESS
from cpcompare.search.bitset.search import search
from cpcompare.search.bitset.sharing import Sharing
from cpcompare.search.bitset.state import NONE, Level, State, Variable
from cpcompare.search.native.hooks import Hook as AnyHook
from cpcompare.search.native.records import names_of, referent
from cpcompare.search.tally import Depths, Tally, TimeUp

STACK_BYTES = 2**23  # for a lone thread, which may run a plug-in
SHARING_STACK_BYTES, STACK_BYTES_A_LEVEL = 2**19, 2**12
LEVELS_ON_ANY_STACK = 250  # starting a thread takes longer than many a small search


class Engine:
    """`hooks` are the State's hook fields by name. `states` can be read during and after the run."""

    def __init__(
        self,
        counting: Counting,
        tally: Tally,
        threads: int = 1,
        hooks: Mapping[str, AnyHook] | None = None,
        shows: bool = True,
    ) -> None:
        self._counting, self._tally, self._prepared = counting, tally, counting.prepared
        self._optimises = self._prepared.problem.objective is not None
        wanted = min(tally.task.shown, tally.limit) if shows and not self._optimises else 0
        self._listing = Listing(self._prepared.problem, tally, wanted, self._stop_at_the_limit)
        self._hooks = dict(hooks or {})
        if self._optimises or wanted:
            self._hooks.setdefault("on_solution", Hook(self._improve if self._optimises else self._listing.take_all))
        self._lock = threading.Lock()
        self._is_out_of_time = False

        fields: dict[str, Any] = {name: hook.address for name, hook in self._hooks.items()}
        fields |= {"limit": int(min(tally.limit, ENDLESS)), "shown": int(min(wanted, ENDLESS))} | self._listing.fields
        if self._optimises:
            fields |= {"limit": ENDLESS, "shown": ENDLESS}
        is_hooked = any(name != "variable_order" for name in hooks or ())
        looks_at_leaves = (
            is_hooked or tally.wants_values or tally.limit < math.inf or self._prepared.settings.attributes
        )
        if self._prepared.settles_last_variable and not (looks_at_leaves or self._prepared.settings.counts_checks):
            fields["last_depth"] = self._prepared.size - 1
        self.states = [
            self._prepared.state(**fields | counting.fields(threads), thread=each) for each in range(threads)
        ]
        self._sharing = Sharing(counting, threads) if threads > 1 else None

    def run(self) -> None:
        self._tally.on_time_up = self._time_up
        size = self._prepared.size
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * size + 1000))  # for when the JIT is off
        try:
            with self._listing.flowing(self.states):
                if len(self.states) == 1 and size <= LEVELS_ON_ANY_STACK:
                    self._work(self.states[0])
                else:
                    self._work_on_threads()
        finally:
            self._report()
        if self._is_out_of_time:
            raise TimeUp

    def stop(self) -> None:
        for s in self.states:
            s.stop = 1
        if self._sharing:
            self._sharing.scout.stop = 1

    def _time_up(self) -> None:
        self._is_out_of_time = True
        self.stop()

    def _work_on_threads(self) -> None:
        search.load()  # here, since compiling takes a deep stack
        base = SHARING_STACK_BYTES if self._sharing else STACK_BYTES
        usual_stack = threading.stack_size(base + STACK_BYTES_A_LEVEL * 4 * math.ceil(self._prepared.size / 4))
        with ThreadPoolExecutor(len(self.states)) as pool:
            try:
                if self._sharing:
                    pool.submit(self._sharing.choose_depth).result()  # there, for the deep stack
                list(pool.map(self._work, self.states))
            finally:
                self.stop()
                threading.stack_size(usual_stack)

    def _work(self, s: State) -> None:
        try:
            for subproblem, (first_row, fields) in enumerate(self._counting.roots()):
                if s.stop:
                    break
                self._prepared.reset(s, first_row)
                for name, value in fields.items():
                    setattr(s, name, value)
                if self._sharing:
                    self._sharing.search(s, subproblem)
                else:
                    search(s, 0, NONE)
        finally:
            if s.stop:
                self.stop()

    def _stop_at_the_limit(self) -> None:
        """Each thread counts towards the limit alone, and all of them together may have reached it."""
        if self._tally.task.shown >= self._tally.limit:
            self.stop()

    def _improve(self, s: State, _: int, __: int) -> int:
        with self._lock:
            self._tally.add(self._values(s))
            self._prepared.bound.require_better_than(s, self._tally.best)
        if not self._tally.seconds_left:  # the tally may have turned it away, so no proof may follow
            self._time_up()
        return 0

    def _values(self, s: State) -> tuple[int, ...]:
        positions = _column(self.states[s.thread], "variables", Variable, "position")
        return tuple(map(getitem, self._prepared.problem.domains, positions))

    def _report(self) -> None:
        tally = self._tally
        tally.depths = Depths(self._by_depth("nodes"), self._by_depth("promising"))
        if self._optimises:  # the tally has counted the improvements itself
            return
        solutions, fingerprint, figures = self._counting.counted(self.states)
        tally.count = int(min(solutions, tally.limit))
        tally.figures |= figures
        if fingerprint is None:
            tally.fingerprint = None
        elif tally.fingerprint:
            tally.fingerprint.total = fingerprint

    def _by_depth(self, counter: str) -> list[int]:
        each = [_column(s, "levels", Level, counter) for s in self.states]
        if not self._sharing:
            return each[0]
        shared = self._sharing.depth  # every thread walks these levels
        return [max(counts) if depth < shared else sum(counts) for depth, counts in enumerate(zip(*each, strict=True))]


def _column(s: State, name: str, structure: type, field: str) -> list[int]:
    names = names_of(structure)
    return list(referent(s, name)[names.index(field) :: len(names)].tolist())

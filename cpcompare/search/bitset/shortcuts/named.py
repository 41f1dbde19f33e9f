"""Runs a search that counts without visiting every solution, and still shows the audit some solutions to check."""

import threading
from collections.abc import Callable

from cpcompare.search.bitset.cache.counting import count_below
from cpcompare.search.bitset.constraints.links import complete_links
from cpcompare.search.bitset.counting import Counting
from cpcompare.search.bitset.engine import Engine
from cpcompare.search.bitset.hooks import Hook
from cpcompare.search.bitset.search import search
from cpcompare.search.bitset.shortcuts.tail import count_rows
from cpcompare.search.bitset.symmetry.groups import weigh_solution
from cpcompare.search.bitset.symmetry.values import count_classes, skip_later_values
from cpcompare.search.tally import Tally
from cpcompare.search.task import Task

SAMPLING_S = 2.0


def entries(cache: bool, symmetry: bool, shortcuts: bool) -> list[Hook]:
    """The compiled functions that a search with these options calls."""
    for_symmetry = [weigh_solution, skip_later_values, count_classes] * (symmetry or shortcuts)
    return [search, complete_links, *[count_below] * (cache or shortcuts), *for_symmetry, *[count_rows] * shortcuts]


def count_and_sample(counting: Counting, tally: Tally, threads: int) -> Callable[[], None]:
    engine = Engine(counting, tally, threads, shows=False)

    def run() -> None:
        engine.run()
        if wanted := min(tally.task.shown, tally.count):
            sample = Tally(counting.prepared.problem, Task(limit=wanted, shown=wanted), tally.show)
            plain = Engine(Counting(counting.prepared), sample)
            timer = threading.Timer(min(SAMPLING_S, tally.seconds_left / 2), plain.stop)
            timer.start()
            plain.run()
            timer.cancel()

    return run

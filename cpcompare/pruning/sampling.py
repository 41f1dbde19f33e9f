"""Turns probes into estimates. A probe that saw b1, b2, ... promising children stands for b1 * b2 * ... such nodes."""

import ctypes
import time
from dataclasses import dataclass

import numpy as np

from cpcompare.pruning.estimates import Mean, Sample
from cpcompare.pruning.methods import Method
from cpcompare.search.bitset.native.records import Words, filled
from cpcompare.search.bitset.probing import FRACTION_BITS, Probes, descend
from cpcompare.search.bitset.search import search
from cpcompare.search.bitset.state import NONE
from cpcompare.search.bitset.tables import Tables
from cpcompare.search.tally import Tally, Task, Unsupported

BATCH_S = 0.1  # the clock is read between batches
MOST_BATCH_WORDS = 2**18


class LearnsFromFailures(Unsupported):
    pass


@dataclass
class _Sums:
    """In Python's integers, because a tree may have more nodes than a float can count."""

    total: int = 0
    squares: int = 0

    def add(self, figures: Words) -> None:
        self.total += figures.sum()
        self.squares += (figures * figures).sum()


def sample(method: Method, tables: Tables, probes: int, seed: int, deadline: float) -> Sample:
    """So many probes, or as many as the deadline allows. The seed and their number decide the result."""
    prober, random = _Prober(method, tables), np.random.default_rng(seed)
    sums = _Sums(), _Sums(), _Sums()
    made = reached = 0
    batch = 1
    while made < probes and (not made or time.monotonic() < deadline):
        started = time.monotonic()
        batch = min(batch, probes - made)
        nodes, promising = prober.walk(random.integers(2**FRACTION_BITS, size=(batch, tables.size)))
        widths = np.cumprod(promising.astype(object), axis=1)  # of the tree's levels, if all were like this path
        all_nodes = nodes[:, 0].astype(object) + (widths[:, :-1] * nodes[:, 1:]).sum(axis=1)
        for of_figure, figures in zip(sums, (all_nodes, widths.sum(axis=1), widths[:, -1]), strict=True):
            of_figure.add(figures)
        made, reached = made + batch, reached + int(np.count_nonzero(promising[:, -1]))
        if time.monotonic() - started < BATCH_S and 2 * batch * tables.size <= MOST_BATCH_WORDS:
            batch *= 2
    return Sample(made, seed, reached, *(Mean.of(each.total, each.squares, made) for each in sums))


class _Prober:
    def __init__(self, method: Method, tables: Tables) -> None:
        self._bitset, self._tables = method.bitset, tables
        self._engine = method.engine(tables, Tally(tables.problem, Task(), print), {"handover": descend})

    def walk(self, fractions: Words) -> tuple[Words, Words]:
        """For each probe and depth, the children of its node and how many of them are promising."""
        nodes, promising = np.zeros_like(fractions), np.zeros_like(fractions)
        arrays = {"fractions": fractions, "nodes": nodes, "promising": promising}
        probes = filled(Probes, {"search": search.address, "wanted": len(fractions), **arrays})
        (s,) = self._engine.states
        self._tables.reset(s, self._tables.first_row)
        s.extension, s.last_depth = ctypes.addressof(probes), 0  # type: ignore[arg-type]
        search(s, 0, NONE)
        if self._bitset.files and self._bitset.plug_ins.view.has_read_weights:
            raise LearnsFromFailures("its plug-in reads the failure weights, which only the whole search can learn")
        return nodes, promising

"""Turns probes into estimates. A probe that saw b1, b2, ... promising children stands for b1 * b2 * ... such nodes."""

import ctypes
import time
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from cpcompare.pruning.estimates import Mean, Quota, Sample
from cpcompare.pruning.methods import Method
from cpcompare.search.bitset.prepared import Prepared
from cpcompare.search.bitset.probing import FRACTION_BITS, Probes, descend
from cpcompare.search.bitset.search import search
from cpcompare.search.bitset.state import NONE
from cpcompare.search.native.records import Words, filled
from cpcompare.search.tally import Tally, Unsupported
from cpcompare.search.task import Task

BATCH_S = 0.1  # the clock is read between batches
MOST_BATCH_WORDS = 2**18
FEWEST_PROBES = 100  # however much work they are
ARC_WORK = 8  # a node under arc consistency costs about this many others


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


class Walks(NamedTuple):
    """For each probe and depth, its node's children and the promising ones. Then the solutions that it ends in."""

    nodes: Words
    promising: Words
    solutions: Words


class Prober(Protocol):
    size: int  # the depths
    decisions: int  # those at which a probe chooses. The others are counted whole.
    work_a_node: int
    may_remember: bool  # it runs a user's code

    def walk(self, fractions: Words) -> Walks:
        """A probe for each row of random numbers."""


def sample(method: Method, tables: Prepared, quota: Quota, seed: int, deadline: float) -> Sample:
    return sample_with(_BitsetProber(method, tables), quota, seed, deadline)


def sample_with(prober: Prober, quota: Quota, seed: int, deadline: float) -> Sample:
    """Unless the deadline cuts it short, the seed and the quota decide the result."""
    random = np.random.default_rng(seed)
    sums = _Sums(), _Sums(), _Sums()
    made = hits = work = 0
    batch = 1
    while made < quota.probes and (work < quota.work or made < FEWEST_PROBES):
        started = time.monotonic()
        batch = min(batch, quota.probes - made)
        fractions = random.integers(2**FRACTION_BITS, size=(batch, prober.size))
        walks = prober.walk(fractions)
        is_checked = prober.may_remember and made < FEWEST_PROBES
        if is_checked and not all(map(np.array_equal, walks, prober.walk(fractions))):
            raise LearnsFromFailures("its plug-in remembers earlier nodes, so a subtree depends on those before it")
        works = work + prober.work_a_node * np.cumsum(walks.nodes.sum(axis=1))
        # The rest is dropped, so that the batches' sizes change nothing.
        kept = min(batch, max(int(np.searchsorted(works, quota.work)) + 1, FEWEST_PROBES - made))
        walks = Walks(*(each[:kept] for each in walks))
        for of_figure, figures in zip(sums, _estimates(walks, prober.decisions), strict=True):
            of_figure.add(figures)
        made, hits, work = made + kept, hits + int(np.count_nonzero(walks.solutions)), int(works[kept - 1])
        if time.monotonic() > deadline:
            break
        if time.monotonic() - started < BATCH_S and 2 * batch * prober.size <= MOST_BATCH_WORDS:
            batch *= 2
    return Sample(made, seed, hits, *(Mean.of(each.total, each.squares, made) for each in sums))


def _estimates(walks: Walks, decisions: int) -> tuple[Words, Words, Words]:
    """Each probe's nodes, promising nodes and solutions: those of a tree whose every path is like it."""
    nodes, promising, solutions = walks
    factors = np.ones(promising.shape, object)
    factors[:, 1 : decisions + 1] = promising[:, :-1][:, :decisions]  # the helpers' levels are counted whole
    parents = np.cumprod(factors, axis=1)
    return (parents * nodes).sum(axis=1), (parents * promising).sum(axis=1), parents[:, -1] * solutions


class _BitsetProber:
    def __init__(self, method: Method, tables: Prepared) -> None:
        self._bitset, self._tables = method.bitset, tables
        self._engine = method.engine(tables, Tally(tables.problem, Task(), print), {"handover": descend})
        self.size, self.decisions = tables.size, tables.problem.decisions
        self.may_remember = bool(method.bitset.files)
        layout = tables.layout  # a node scans the variables, and the parts of the constraints on its own
        constraints = zip(layout.scopes, layout.constraints, strict=True)
        parts = sum(len(scope) * (each[3] - each[2]) for scope, each in constraints) + len(layout.sides) * 2
        self.work_a_node = (tables.size + parts // tables.size) * (ARC_WORK if method.bitset.prune == "arc" else 1)

    def walk(self, fractions: Words) -> Walks:
        nodes, promising = np.zeros_like(fractions), np.zeros_like(fractions)
        arrays = {"fractions": fractions, "nodes": nodes, "promising": promising}
        probes = filled(Probes, {"search": search.address, "wanted": len(fractions), **arrays})
        (s,) = self._engine.states
        self._tables.reset(s, self._tables.first_row)
        s.extension, s.last_depth = ctypes.addressof(probes), 0  # type: ignore[arg-type]
        search(s, 0, NONE)
        if self._bitset.files and self._bitset.plug_ins.view.has_read_weights:
            raise LearnsFromFailures("its plug-in reads the failure weights, which only the whole search can learn")
        return Walks(nodes, promising, promising[:, -1])

"""Chooses what is solved below the root, and by which method.

The dense simplex method takes a program that is small without the root's fixed columns, and HiGHS takes any other.
Rows that seldom have a weight still take pivots, so the main search goes without them. A search that the relaxation
guides needs solutions that satisfy them all, and shows meanwhile which rows have weights.
"""

import numpy as np

from cpcompare.search.native.records import Words, referent, refill, zeros
from cpcompare.search.propagate.techniques.relaxation.matrix import Ends
from cpcompare.search.propagate.techniques.relaxation.program import Program
from cpcompare.search.propagate.techniques.relaxation.propagator import Relaxed
from cpcompare.search.propagate.techniques.relaxation.simplex import Simplex, simplex_of

SMALL_RANK, SMALL_SIZE = 250, 50_000  # of a program that HiGHS does not solve
LEAST_SAMPLES = 50  # solves of the whole program, from which its rows are judged
LEAN_USES, LEAN_ROWS = 0.97, 0.6  # a lean program has this part of all uses, with at most this part of the rows
REVISION_GROWTH = 1.4  # of the effort, from one choice to the next
CELL_EFFORT, REVISION_EFFORT = 100, 500_000


class NodePrograms:
    def __init__(self, record: Relaxed, program: Program, root_bounds: Ends) -> None:
        """The bounds narrow as the search goes on."""
        self._bounds, self._rank, self._weighted = root_bounds, 0, zeros(0)
        self._record, self._program, self._model_rows = record, program, program.pool.matrix.height
        self._whole: Simplex | None = None  # HiGHS stands in for it
        self._lean: Simplex | None = None
        self._largest, self._due, self._chosen_for = SMALL_SIZE, 0, (0, False)
        refill(record, {"uses": zeros(self._model_rows), "is_whole": 1})

    def follow_pool(self) -> None:
        """Once it has more rows."""
        uses = referent(self._record, "uses")
        refill(self._record, {"uses": np.pad(uses, (0, self._program.pool.matrix.height - len(uses)))})

    def follow_root(self) -> None:
        """Once it has been solved."""
        self._rank, self._weighted = self._program.rank, self._program.weighted

    def revise(self, effort: int) -> int:
        """Given the search's effort so far. Returns its own."""
        program, has_samples = self._program, self._record.samples >= LEAST_SAMPLES
        if effort < self._due and self._chosen_for == (program.pool.matrix.height, has_samples):
            return 0
        self._due, self._chosen_for = int(REVISION_GROWTH * effort), (program.pool.matrix.height, has_samples)
        for slow in (each for each in (self._whole, self._lean) if each and each.is_slow):
            self._largest = min(self._largest, slow.cell_count // 2)
        whole = np.union1d(np.arange(self._model_rows), program.active)
        used = self._used_rows() if has_samples else whole
        self._whole = self._simplex(whole)
        self._lean = self._simplex(used) if 0 < len(used) <= LEAN_ROWS * len(whole) else None
        self.choose()
        return REVISION_EFFORT + CELL_EFFORT * len(program.pool.matrix.rows)

    def choose(self) -> None:
        """Whenever the search begins or ceases to be guided."""
        whole, lean = (None if each and each.is_slow else each for each in (self._whole, self._lean))
        lean = None if self._record.guided else lean
        refill(self._record, {"simplex": lean or whole or 0, "is_whole": int(not lean), "is_optimal": 0})

    def _used_rows(self) -> Words:
        uses = referent(self._record, "uses")
        order = np.argsort(-uses, kind="stable")
        before = np.cumsum(uses[order]) - uses[order]
        newer = self._weighted[uses[self._weighted] == 0]  # than those solves
        return np.union1d(order[before < LEAN_USES * uses.sum()], newer)

    def _simplex(self, places: Words) -> Simplex | None:
        program = self._program
        ends = program.box_within(self._bounds)
        rows, is_needed = program.pool.at(places).within(ends)
        rows, places = rows.at(np.flatnonzero(is_needed)), places[is_needed]
        if min(self._rank, len(places)) > SMALL_RANK or not 0 < len(rows.matrix.rows) <= self._largest:
            return None
        return simplex_of(rows, places, ends, program.objective, program.sign)

"""Builds the relaxation once the search has earned it, strengthens it at the root, and solves it at the nodes."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import numpy as np

from cpcompare.search.native.bits import as_word
from cpcompare.search.native.records import filled, referent, refill, zeros
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.literals import TRUE
from cpcompare.search.propagate.network.network import Own
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS, NONE, Hook, State
from cpcompare.search.propagate.techniques.figures import Figures
from cpcompare.search.propagate.techniques.lns.neighbourhoods import Neighbourhood
from cpcompare.search.propagate.techniques.relaxation.agreement import Agreement
from cpcompare.search.propagate.techniques.relaxation.branching import Branching
from cpcompare.search.propagate.techniques.relaxation.certificate import ExactRow
from cpcompare.search.propagate.techniques.relaxation.nodes import NodePrograms
from cpcompare.search.propagate.techniques.relaxation.program import Program
from cpcompare.search.propagate.techniques.relaxation.propagator import (
    Relaxation,
    Relaxed,
    allowed_effort,
    certifiers,
    least_reach,
    relax,
)
from cpcompare.search.propagate.techniques.relaxation.rows.columns import CELL_EFFORT, Columns
from cpcompare.search.propagate.techniques.relaxation.rows.constraints import MOST_CELLS, Constraints
from cpcompare.search.propagate.techniques.relaxation.rows.terms import Domains
from cpcompare.search.propagate.techniques.relaxation.separation import Separation
from cpcompare.search.propagate.techniques.relaxation.strength import FAIR, STRONG, WEAK, Strength
from cpcompare.search.propagate.techniques.relaxation.weighting import weighting_of
from cpcompare.search.propagate.translation.translation import Translation

FREE_EFFORT = 10**7  # which it may spend on the root before the search has begun
SHORT_PAUSE, LONG_PAUSE = 3, 20  # after work on the root that promises much or little, as multiples of that work
SETTLED_PAUSE = 10**8  # at least, once the root needs no more cuts
NO_GAIN, MOST_OF_GAP = 1e-3, 0.9
OFFER_EFFORT = 60_000
LONGEST_CALL = 15 * 10**7  # of HiGHS, which nothing interrupts
LONG_ROOT, LONG_LINEAR_ROOT = 15 * 10**7, 5 * 10**8  # past which a root that is not yet solved promises less


class LinearRelaxation:
    kernel: Kernel  # which is set once it has taken the network

    def __init__(self, translation: Translation, settings: Settings) -> None:
        """Before the kernel takes the network."""
        self._objective, self._settings, network = translation.objective, settings, translation.network
        self._sign, self._constraints = -1 if self._objective & 1 else 1, Constraints(translation.to)
        self._hooks = {name: Hook(getattr(self, f"_{name}")) for name in ("build", "strengthen", "solve", "offer")}
        fields = {name: hook.address for name, hook in self._hooks.items()}
        fields |= {"objective": self._objective, "slot": NONE, "credit": FREE_EFFORT, "share": FAIR.node_share}
        effort = CELL_EFFORT * min(self._constraints.size, MOST_CELLS)
        due = ENDLESS if self._constraints.is_too_large else int(effort * self._first_pause(effort)) - FREE_EFFORT
        self.record = filled(Relaxed, fields | {"root_due": due})
        self.filter = relax, self.record
        self._certifier = certifiers[as_word(self.record)] = self._weighted_rows
        self._group = network.group = network.group_named(Own.LP)
        network.add(Relaxation, [self._objective >> 1], address=as_word(self.record))
        self.separation: Separation | None = None
        self._first_reach = self._root_reach = 0.0  # of the objective: when the rows were built, and by those rows

    @staticmethod
    def hooks(explains: bool) -> list[Any]:
        return [relax, *Relaxation.hooks(explains)]

    @property
    def is_solved(self) -> bool:
        return bool(self.record.is_solved)

    @property
    def strength(self) -> Strength:
        """By whether its rows are the whole model, and by how much of the gap to the incumbent it has closed."""
        gain, gap = self._first_reach - self._root_reach, self._first_reach - self.kernel.s.low[self._objective]
        if gain < NO_GAIN:
            return FAIR if self._constraints.is_linear else WEAK
        is_close = self.kernel.search.cutoff != TRUE and gain > MOST_OF_GAP * gap
        return STRONG if is_close or self._constraints.is_linear else FAIR

    def neighbourhood(self) -> Neighbourhood | None:
        return self.agreement.doubted if self.is_solved and self.strength is not WEAK else None

    @property
    def cut_figures(self) -> Figures:
        return self.separation.figures if self.separation else Figures()

    @contextmanager
    def guiding(self, dives: bool) -> Iterator[None]:
        """From the solved root, which must be visited again. The search takes its decisions from here meanwhile."""
        r, search = self.record, self.kernel.search
        r.guided, r.is_integral, self._branching.dives = 1, 0, dives
        self._nodes.choose()
        yield
        r.guided, search.first_decision = 0, TRUE
        self.kernel.s.effort += self._nodes.revise(self.kernel.s.effort)
        self._nodes.choose()

    def _build(self, s: State, *_: int) -> int:
        """False if the rows would say little more than their own propagators do."""
        started, self.record.root_due = perf_counter(), ENDLESS
        self._columns = columns = Columns(self._constraints, Domains(self.kernel.s), self._objective >> 1)
        matrix = columns.rows.matrix
        if matrix.height >= 2 and matrix.lengths.max() > 2 and columns.objective in matrix.columns:
            self._set_up(columns)
        s.effort += columns.effort
        s.by_group[self._group].nanoseconds += int(1e9 * (perf_counter() - started))
        return self.record.count

    def _set_up(self, columns: Columns) -> None:
        count = len(columns.terms)
        self._bounds, self._root_bounds, self._values = columns.ends, columns.ends, np.zeros(count)
        self._first_reach = self._root_reach = max(self._sign * int(end) for end in columns.ends.at(columns.objective))
        self._program = program = Program(columns.rows, columns.ends, columns.objective, self._sign)
        self.separation = Separation(program, columns, self._constraints, self._settings)
        self._branching = Branching(columns, self._settings.seed % ENDLESS)
        self.agreement = Agreement(columns.terms, self._root_bounds, self._settings.seed % ENDLESS)
        self._nodes = NodePrograms(self.record, program, self._root_bounds)
        fields = {
            "count": count,
            "terms": columns.terms,
            "lower": self._bounds.least,
            "upper": self._bounds.greatest,
            "root_lower": self._root_bounds.least,
            "root_upper": self._root_bounds.greatest,
            "values": self._values,
            "totals": zeros(count),
            "decisions": zeros(2 * count),
            "weighting": weighting_of(program.pool, program.ends),
            "search": as_word(self.kernel.search),
        }
        refill(self.record, fields)

    def _strengthen(self, s: State, *_: int) -> int:
        """Goes on solving the root or, once that is done, gives it a round of cuts."""
        r, program, separation = self.record, self._program, self.separation
        assert separation
        started, pool, bounds, reach = program.effort, program.pool, self._root_bounds.copy(), least_reach(s, r)
        allowed = min(max(FREE_EFFORT, s.effort // (1 if self._constraints.is_linear else 4)), LONGEST_CALL)
        program.solve(bounds, reach, allowed, is_root=True)
        if self.is_solved and program.is_optimal and separation.is_due(reach):
            separation.cut(bounds, reach, allowed)
        if program.pool is not pool:
            refill(r, {"weighting": weighting_of(program.pool, program.ends)})
            self._nodes.follow_pool()
        if program.is_optimal:
            r.is_solved, self._root_reach = 1, program.reach
            self.agreement.follow_root(program)
            self._nodes.follow_root()
            s.effort += self._nodes.revise(s.effort)
        self._take_solution(s, started)
        r.is_optimal, r.share = r.is_optimal and not s.depth, self.strength.node_share
        r.root_due = s.effort + self._pause(max(program.effort - started, FREE_EFFORT // 4), reach)
        return 0

    def _pause(self, spent: int, least_reach: float) -> int:
        """For which the search runs, after so much work on the root."""
        program, separation = self._program, self.separation
        assert separation
        if not self.is_solved:
            return int(spent * self._first_pause(program.effort))
        if program.is_optimal and not separation.is_due(least_reach):
            return SHORT_PAUSE * spent + max(SETTLED_PAUSE, self.kernel.s.effort // 2)
        pause = SHORT_PAUSE * self.strength.cut_pause if separation.is_gaining(least_reach) else LONG_PAUSE
        return int(spent * pause)

    def _first_pause(self, effort: int) -> float:
        """Until the root is solved, given all that it takes so far. Only then can it show its strength."""
        if self._constraints.is_linear:
            return SHORT_PAUSE * (STRONG.cut_pause if effort < LONG_LINEAR_ROOT else 1)
        return SHORT_PAUSE if effort < LONG_ROOT else LONG_PAUSE // 2

    def _solve(self, s: State, *_: int) -> int:
        r, started = self.record, self._program.effort
        self._program.solve(self._bounds, least_reach(s, r), allowed_effort(r), is_root=False)
        self._take_solution(s, started)
        return 0

    def _take_solution(self, s: State, started: int) -> None:
        program, weighting = self._program, referent(self.record, "weighting")
        weighting.count = count = len(program.duals)
        referent(weighting, "rows")[:count], referent(weighting, "duals")[:count] = program.weighted, program.duals
        self._values[:], self.record.is_optimal = program.values, program.is_optimal
        s.effort += program.effort - started

    def _offer(self, s: State, *_: int) -> int:
        r, reach = self.record, self._sign * self._values[self._columns.objective]
        if s.depth == r.taken_at + 1:
            self._branching.observe(r.taken, reach if r.is_optimal else s.low[self._objective])
        r.decision_count = r.is_integral = 0
        if r.is_optimal:
            decisions, r.is_integral = self._branching.decisions(self._values, self._bounds, reach)
            referent(r, "decisions")[: len(decisions)], r.decision_count = decisions, len(decisions)
        s.effort += OFFER_EFFORT + 10 * r.count
        return 0

    def _weighted_rows(self) -> list[tuple[int, ExactRow]]:
        assert self.separation
        weighting = referent(self.record, "weighting")
        pairs = zip(
            *(referent(weighting, name)[: weighting.count].tolist() for name in ("rows", "weights")), strict=True
        )
        return [(abs(weight), self.separation.exact(row, weight > 0)) for row, weight in pairs if weight]

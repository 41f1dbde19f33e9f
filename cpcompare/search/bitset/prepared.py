"""A problem ready to search: the arrays that all threads share, and a fresh State for each."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import numpy as np

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.problem import Problem
from cpcompare.search.bitset.constraints.links import complete_links
from cpcompare.search.bitset.constraints.translation import Translation
from cpcompare.search.bitset.domains import restore
from cpcompare.search.bitset.hooks import Hook
from cpcompare.search.bitset.layout import Layout
from cpcompare.search.bitset.state import EXACT_KINDS, Exclusion, Level, Order, Prune, State
from cpcompare.search.bounding import groups_with_bound
from cpcompare.search.fingerprint import Fingerprint
from cpcompare.search.native.bits import ALL
from cpcompare.search.native.growing import Growing
from cpcompare.search.native.jit import in_python
from cpcompare.search.native.records import Room, Words, filled, referent, room_for

ENDLESS = 2**63 - 1
MOST_SUPPORT_WORDS = 2**24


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
        """The vector step forward-checks every pair at once, so it cannot say which variable caused a removal."""
        return self.prune is Prune.FORWARD and not (self.backjump or self.counts_checks)

    @property
    def needs_path(self) -> bool:
        """And the failure weights, which are kept with it."""
        return self.order in (Order.DOM_WDEG, Order.PLUG_IN) or self.shows_neighbours


class Prepared:
    @no_garbage_collection()
    def __init__(self, problem: Problem, settings: Settings, fingerprint: Fingerprint | None = None) -> None:
        self.problem, self.settings = problem, settings
        self.size = len(problem.variables)
        self.groups = groups_with_bound(problem)
        layers = max(1, len(self.groups)) if settings.attributes else 1
        self.literals = sum(map(len, problem.domains))
        layout = Layout(problem.variables, settings.may_use_lanes)
        if layout.lane_width and layers * self.literals * layout.words > MOST_SUPPORT_WORDS:
            layout = Layout(problem.variables, may_use_lanes=False)
        self.layout = layout
        translation = Translation(problem, layout, settings.prune, settings.late)
        self.early_count, self.late_start = translation.early_count, translation.late_start
        self.bound = translation.bound
        self.first_row: Words = np.frombuffer(layout.first_row(), np.int64)

        wants_neighbours = settings.counts_checks or settings.shows_neighbours
        neighbours = self._neighbours() if wants_neighbours else [[]] * self.size
        self._shared: dict[str, Any] = {**layout.arrays(neighbours), "layers": layers}
        self.weights: Words | None = None  # of each literal in the fingerprint
        if fingerprint:
            by_variable = zip(fingerprint.weights, problem.domains, strict=False)
            own = (of_value[value] for of_value, domain in by_variable for value in domain)
            weights = chain(own, repeat(1))  # the variables after a solution's have no weight
            self.weights = np.fromiter(weights, np.int64, self.literals)
            self._shared |= {"weights": self.weights, "fingerprints": True}
        if layout.lane_width:
            self._shared["supports"] = array("q", [ALL]) * ((layers * self.literals + 1) * layout.words)
        self._are_links_complete = False

    @cached_property
    def scopes(self) -> list[Sequence[int]]:
        """The variables of each constraint that has two or more. The bound is none of them."""
        others = (scope for index, scope in enumerate(self.layout.scopes) if index not in self.bound.indexes)
        return [scope for scope in (*self.layout.linked, *others) if len(scope) > 1]

    @property
    def settles_last_variable(self) -> bool:
        """Whether every value that filtering leaves to the last variable completes a solution."""
        # Two terms of an all_different or of a sum that end on the same variable meet only when it is assigned.
        is_exact = EXACT_KINDS.issuperset([constraint[0] for constraint in self.layout.constraints])
        needs_leaves = self.settings.late or self.problem.helpers or self.problem.objective
        return is_exact and self.settings.prune is not Prune.CHECK and not needs_leaves

    def state(self, **fields: Any) -> State:
        """At the root, with nothing counted. `fields` add hooks, or replace what is set here."""
        settings, layout, size = self.settings, self.layout, self.size
        reason_words = -(-size // 64) if settings.backjump else 0
        groups = len(self.groups) + 1  # the last is the extra test's
        queue_length = size + len(layout.constraints)
        exclusions = layout.most_exclusions() + 1
        own = {
            "size": size,
            "decisions": self.problem.decisions,
            "variables": self._shared["variables"][:],
            "run_count": layout.run_count,
            "claimant_count": len(layout.claimants),
            "constraint_count": len(layout.constraints),
            "filters": any(layout.watches) or len(layout.constraints) > self.early_count,
            "early_count": self.early_count,
            "late_start": self.late_start,
            "prune": settings.prune,
            "order": settings.order,
            "attributes": settings.attributes,
            "counts_checks": settings.counts_checks,
            "is_watched": settings.attributes or "extra_test" in fields or "on_node" in fields,
            "last_depth": size,
            "most_nodes": ENDLESS,
            "memory": Room(layout.memory_words + size * reason_words),
            "words": layout.words,
            "lane_width": layout.lane_width,
            "literals": self.literals,
            "notes_removals": settings.attributes or not layout.lane_width,
            "path": array("q", range(size)),
            "keeps_path": settings.needs_path or not layout.lane_width or self.problem.helpers > 0,
            "explanations": layout.memory_words,
            "reason_words": reason_words,
            "reason": Room(reason_words),
            "conflicts": Room(size * reason_words),
            "queue": Room(queue_length + 1),
            "queued": Room(queue_length),
            "found": room_for(Exclusion, exclusions),
            "kept": room_for(Exclusion, exclusions),
            "scratch": Room(layout.scratch_words),
            "stack": Room(layout.stack_words),
            "marks": Room(layout.words),
            "visits": Room(layout.diagram_nodes),
            "levels": room_for(Level, size),
            "limit": ENDLESS,
            "groups": groups,
            "failures": Room((size + 1) * groups * settings.attributes),
            "removals": Room((size + 1) * groups * settings.attributes),
        }
        s = filled(State, self._shared | own | fields)
        Growing(Hook, s, "trail")
        self.reset(s, self.first_row)
        self.bound.require_better_than(s, None)
        if not self._are_links_complete:  # all States share them
            complete_links(s)
            self._are_links_complete = True
        return s

    def reset(self, s: State, first_row: Words) -> None:
        """Back to a root with these domains. The counters go on."""
        in_python(restore)(s, 0, 0)
        referent(s, "memory")[: len(first_row)] = first_row

    def _neighbours(self) -> list[list[int]]:
        neighbours: list[set[int]] = [set() for _ in range(self.size)]
        for scope in self.scopes:
            for variable in scope:
                neighbours[variable].update(scope)
        return [sorted(others - {variable}) for variable, others in enumerate(neighbours)]

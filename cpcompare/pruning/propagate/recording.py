"""Watches a search of `propagate`, and keeps the top of its tree or, if it learns or starts again, the beginning."""

from collections.abc import Sequence
from typing import NamedTuple

from cpcompare.model.problem import Problem
from cpcompare.pruning.first_nodes import FirstNodes
from cpcompare.pruning.measurements import Literal, Node, Origin, Outcome, Totals, Tree
from cpcompare.pruning.propagate.naming import Names, parts_of
from cpcompare.pruning.top_levels import TopLevels
from cpcompare.search.bounding import groups_with_bound
from cpcompare.search.native.records import Words
from cpcompare.search.propagate.kernel.clauses import LITERALS
from cpcompare.search.propagate.kernel.search import Outcome as Return
from cpcompare.search.propagate.kernel.search import group_of
from cpcompare.search.propagate.kernel.trail import CLAUSE
from cpcompare.search.propagate.network.network import Own, opposite, view
from cpcompare.search.propagate.reporting import by_technique
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS, Hook, State
from cpcompare.search.propagate.translation.translation import SEARCH_GROUP
from cpcompare.search.tally import Tally
from cpcompare.solvers.propagate import Propagate

OPPOSITES = {"=": "≠", "≤": ">", "≥": "<"}
TREE_FIGURES = ("failures", "learned_clauses", "restarts")


class Step(NamedTuple):
    """A node on the path to the current one."""

    node: Node
    before: Totals  # of the search, without it
    level: int  # the engine's depth, which only a decision adds to
    second_branch: Literal | None  # of a decision


class Pause(NamedTuple):
    """The kernel has returned to the portfolio, with these totals."""

    outcome: Return
    failures: int
    restarts: int
    core: list[int]


def leaves_its_branches(settings: Settings, problem: Problem) -> bool:
    """Whether the search may jump back or return to the root, and so does more than walk one tree."""
    by_objective = (
        settings.cores
        or settings.objective_steps
        or settings.lns
        or (settings.probing and settings.branch.name != "VALUES")
    )
    returns = (
        settings.restart != "off"
        or settings.alternate
        or settings.greedy
        or settings.local_search
        or (settings.hints and problem.hints)
    )
    alternates = settings.annotations == "alternate" and problem.search
    return bool(settings.learn or returns or alternates or (problem.objective and by_objective))


class Recording:
    """Python sees only the nodes that are kept. Below them the search runs at full speed, and its counters tell."""

    def __init__(
        self, solver: Propagate, problem: Problem, tally: Tally, most_nodes: int, hidden_groups: Sequence[str] = ()
    ) -> None:
        self._tally, self._most_nodes, self._hidden = tally, most_nodes, list(hidden_groups)
        self._engine = engine = solver.engine_for(problem, tally, {"on_node": Hook(self._see)})
        engine.portfolio.driver.on_return = self._see_return
        self._search, self._analysis, self._names = (
            engine.kernel.search,
            engine.kernel.analysis,
            Names(engine.translation),
        )
        self._assigns, self._splits = solver.node_kind == "assignments", solver.branch == "split"
        only_bounds = problem.objective and solver.singleton == "off" and not solver.test  # it has no other test
        self._search_group = groups_with_bound(problem)[-1] if only_bounds else SEARCH_GROUP
        self._groups: list[str] = []
        self._has_starts = leaves_its_branches(engine.settings, problem)
        self._kept = FirstNodes(most_nodes) if self._has_starts else TopLevels(most_nodes, ENDLESS)
        self._search.watched_depth = ENDLESS
        self._parents_low: Words = engine.kernel.low  # the bounds from which the next decision is made
        self._path: list[Step] = []
        self._pause: Pause | None = None
        self._latest_failure: tuple[int, Step] | None = None  # after its number
        self._techniques: dict[int, str] = {}  # by the identity of their figures
        self._is_complete = False

    def run(self) -> None:
        try:
            self._engine.run()
        finally:
            self._leave(0, self._totals())
        self._is_complete = True

    def tree(self) -> Tree:
        totals, figures = self._totals(), self._tally.figures
        tree = Tree(self._kept.nodes(totals), totals, self._hidden, self._is_complete, self._tally.best)
        tree.node_kind = "assignments" if self._assigns else "branches"
        if self._has_starts:
            tree.figures = {name: figures[name] for name in TREE_FIGURES if name in figures}
        return tree.folded(self._most_nodes)

    def _totals(self) -> Totals:
        return Totals(self._engine.kernel.s.nodes, self._search.promising, self._engine.solutions.count)

    def _see(self, s: State, _: int, __: int) -> int:
        is_promising = bool(self._search.is_promising)
        if self._search.is_node:
            self._see_branch(s, is_promising)
        elif not self._pause and not s.failures and not s.depth:
            self._see_start(Origin.START, is_promising)
        elif self._pause and self._pause.failures == s.failures and not s.depth:  # a backjump needs a failure
            self._see_return_to_root(self._pause, is_promising)
        elif s.learns:
            self._see_backjump(s, is_promising)
        if is_promising and not self._assigns and len(self._path) < self._kept.deepest:
            self._parents_low = self._engine.kernel.low.copy()
        return 0

    def _see_return(self, outcome: Return) -> None:
        kernel, portfolio = self._engine.kernel, self._engine.portfolio
        core = kernel.core if outcome is Return.CORE else []
        self._pause = Pause(outcome, kernel.s.failures, portfolio.driver.restarts, core)
        if self._has_starts and not (start := self._path[0]).node.technique and kernel.s.nodes > start.before.nodes:
            start.node.technique = self._technique()  # the first to have left this root
        if portfolio.driver.running is portfolio.techniques["probing"].figures:
            self._see_start(Origin.PROBING, outcome is not Return.EXHAUSTED)
            self._parents_low = kernel.low.copy()

    def _see_return_to_root(self, pause: Pause, is_promising: bool) -> None:
        assert self._has_starts, "this search was taken to walk one tree"
        origin = {Return.SOLUTION: Origin.SOLUTION, Return.CORE: Origin.CORE}.get(pause.outcome, Origin.RETURN)
        is_restart = self._engine.portfolio.driver.restarts > pause.restarts
        node = self._see_start(Origin.RESTART if is_restart else origin, is_promising)
        if node and pause.core:
            node.clause = list(map(self._names.literal, pause.core))

    def _see_start(self, origin: Origin, is_promising: bool) -> Node | None:
        return self._enter(0, origin, None, is_promising) if self._has_starts else None

    def _see_branch(self, s: State, is_promising: bool) -> None:
        if self._assigns or s.floor < s.depth:
            is_assumed = self._search.assumption_count and s.levels[s.depth].assumed < self._search.assumption_count
            origin, (branch, second) = Origin.ASSUMPTION if is_assumed else Origin.BRANCH, self._branches(s)
            self._enter(s.depth - 1 if self._assigns else len(self._path), origin, branch, is_promising, second)
        elif (above := self._surviving(s)) < self._kept.deepest:
            self._enter(above, Origin.BRANCH, self._path[above].second_branch, is_promising)

    def _see_backjump(self, s: State, is_promising: bool) -> None:
        """The clause that it asserts is the last of the store, and begins with the literal that now holds."""
        start = s.clauses_size - self._analysis.nogood_size - 1
        assert s.clauses[start - LITERALS] == s.clauses_size - start, "that is its length"
        number, failure = self._latest_failure or (0, None)
        if (above := self._surviving(s)) >= self._kept.deepest:
            return
        node = self._enter(above, Origin.BACKJUMP, self._names.literal(s.clauses[start]), is_promising)
        if failure and number == s.failures:
            failure.node.clause = [self._names.literal(s.clauses[place]) for place in range(start, s.clauses_size)]
            node.levels_undone = failure.level - s.depth

    def _surviving(self, s: State) -> int:
        """How many nodes of the path still stand, now that the search has gone back to its present level."""
        above = len(self._path)
        while above and self._path[above - 1].level > s.depth:
            above -= 1
        return above

    def _branches(self, s: State) -> tuple[Literal, Literal]:
        """A decision on a bound that leaves one value is an assignment, unless the search splits."""
        literal = s.levels[s.depth].decision
        variable, relation, held = parts_of(literal)
        if relation != "=" and not self._splits:
            far_end = self._parents_low[view(variable)] if relation == "≤" else -self._parents_low[view(variable, True)]
            relation = "=" if far_end == held else relation
        names = self._names
        return names.branch(literal, relation, held), names.branch(opposite(literal), OPPOSITES[relation], held)

    def _enter(
        self, above: int, origin: Origin, literal: Literal | None, is_promising: bool, second: Literal | None = None
    ) -> Node:
        """A node below so many of the path."""
        s, kept, (name, relation, value) = self._engine.kernel.s, self._kept, literal or ("", "=", None)
        node = Node(above + 1, name, value, Outcome.PROMISING, None, Totals(), relation=relation, origin=origin)
        if not is_promising:
            node.outcome, node.reason = Outcome.PRUNED, "(probing)" if origin is Origin.PROBING else self._failed(s)
        if self._has_starts and not node.is_start:
            node.technique = self._technique()
        before = self._totals().less(node.share)
        self._leave(above, before)
        self._path.append(Step(node, before, s.depth, second))
        if not is_promising:
            self._latest_failure = s.failures + 1, self._path[-1]
        if node.reason not in self._hidden:
            kept.keep(node, before)

        if node.depth < kept.deepest:
            self._search.watched_depth = ENDLESS
        elif self._assigns:
            self._search.watched_depth = kept.deepest
        else:  # the next node outside a subtree is on a level above it, or else it is the root
            level = self._path[kept.deepest - 1].level if kept.deepest else 0
            self._search.watched_depth = max(level - 1, 0 if self._has_starts else -1)
        return node

    def _failed(self, s: State) -> str:
        """The group, which may be a technique's own. The cores add theirs during the search."""
        group = group_of(s, self._search, s.failed_cause, s.failed_detail)
        if group == self._search.group and s.failed_cause == CLAUSE and self._has_starts:
            return SEARCH_GROUP  # it may record what was searched before a return to the root
        if group >= len(self._groups):
            self._groups = [
                self._search_group
                if name is Own.SEARCH
                else f"({name.name.lower()})"
                if isinstance(name, Own)
                else name
                for name in self._engine.translation.network.groups
            ]
        return self._groups[group]

    def _technique(self) -> str:
        running = id(self._engine.portfolio.driver.running)
        if running not in self._techniques:
            self._techniques[running] = next(
                name for name, own in by_technique(self._engine).items() if id(own) == running
            )
        return self._techniques[running]

    def _leave(self, depth: int, totals: Totals) -> None:
        """The nodes of the path below this depth have been searched."""
        for step in self._path[depth:]:
            node = step.node
            node.totals = totals.less(step.before)
            if step is self._path[-1] and node.totals.nodes == node.is_counted and node.totals.solutions:
                node.outcome, node.objective = Outcome.SOLUTION, self._tally.best
        del self._path[depth:]

"""The runs that `prune`, `tree` and `estimate` make. Each leaves JSON values in its tally's figures."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from operator import mul

from cpcompare.execution.job import Experiment
from cpcompare.model.goal import Goal
from cpcompare.model.model import Model
from cpcompare.model.problem import Problem
from cpcompare.pruning.estimates import Quota
from cpcompare.pruning.measurements import Profile
from cpcompare.pruning.methods import Examination
from cpcompare.search.bounding import groups_with_bound
from cpcompare.search.tally import Tally, TimeUp
from cpcompare.solvers.base import Search
from cpcompare.solvers.propagate import Propagate

TREE_NODES = 130  # of the tree that is kept with each rung
PROBING_SHARE = 0.8  # of the time limit


class Outline(Experiment):
    """The size of the whole tree, which needs no search."""

    needs_answer = False
    takes_wide_ranges = True

    def problem_of(self, model: Model, goal: Goal = Goal.COUNT) -> Problem:
        is_undecomposed = isinstance(self.solver, Propagate)
        return self.solver.problem_of(model, goal) if is_undecomposed else super().problem_of(model, goal)

    def build(self, problem: Problem, tally: Tally) -> Search:
        tally.figures["exhaustive_nodes"] = sum(accumulate(map(len, problem.domains), mul))
        return lambda: None


class Attribution(Examination):
    """What each group pruned and which nodes led to a solution, with the top of the tree."""

    def examine(self, problem: Problem, tally: Tally) -> None:
        from cpcompare.pruning.recording import Recording

        recording = Recording(self.method, problem, tally, TREE_NODES)
        recording.run()
        bitset = self.method.bitset
        # The order of the values decides which solutions a search meets, unless it counts them all.
        in_declared_order = bitset.order == "input" and (tally.task.goal is Goal.COUNT or not bitset.values)
        bound_group = groups_with_bound(problem)[-1] if problem.objective else None
        profile = Profile(*recording.attribution(), in_declared_order, bound_group)
        tally.figures |= {"profile": asdict(profile), "tree": json.loads(json.dumps(asdict(recording.tree())))}


class Checks(Examination):
    """Counted where every constraint is on a pair, and the method tests one pair of values at a time."""

    def examine(self, problem: Problem, tally: Tally) -> None:
        tables = self.method.tables(problem, counts_checks=True)
        if all(len(scope) < 2 for scope in tables.layout.scopes):
            engine = self.method.engine(tables, tally)
            engine.run()
            tally.figures["checks"] = engine.states[0].checks


class Probing(Examination):
    def load(self, say: Callable[[str], None]) -> None:
        from cpcompare.search.bitset.probing import descend

        super().load(say)
        descend.load()


@dataclass
class Ablations(Probing):
    budget: int

    @property
    def name(self) -> str:
        return f"ablation within {self.budget:,} nodes"

    def examine(self, problem: Problem, tally: Tally) -> None:
        from cpcompare.pruning.ablation import ablate

        groups = groups_with_bound(problem)
        done = tally.figures["ablation"] = []
        tally.on_time_up = lambda: None  # each group keeps to its own share of the time
        for position, group in enumerate(groups):
            if not tally.seconds_left:
                raise TimeUp
            seconds = 0.9 * tally.seconds_left / (len(groups) - position)
            started = time.monotonic()
            done.append(asdict(ablate(self.method, problem, tally.task.goal, group, self.budget, seconds)))
            if time.monotonic() - started > seconds / 4:  # so the time limit may have shaped its figure
                tally.figures["hurried"] = True


@dataclass
class Drawing(Examination):
    """At the time limit it still gives the part that was searched."""

    most_nodes: int
    hidden_groups: Sequence[str]

    def examine(self, problem: Problem, tally: Tally) -> None:
        from cpcompare.pruning.recording import Recording

        recording = Recording(self.method, problem, tally, self.most_nodes, self.hidden_groups)
        try:
            recording.run()
        finally:
            tally.figures["tree"] = asdict(recording.tree())


@dataclass
class Estimation(Probing):
    quota: Quota
    seed: int

    def examine(self, problem: Problem, tally: Tally) -> None:
        from cpcompare.pruning.sampling import sample

        deadline = time.monotonic() + PROBING_SHARE * tally.seconds_left
        found = sample(self.method, self.method.tables(problem), self.quota, self.seed, deadline)
        tally.figures["sample"] = asdict(found)

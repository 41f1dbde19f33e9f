"""Finds who is wrong in a mismatch: a solution that a solver lost or repeated, or an invalid one that it gave."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from itertools import combinations
from typing import Literal

from cpcompare.execution.job import Job
from cpcompare.execution.messages import Batch
from cpcompare.execution.pool import AnyWorkers
from cpcompare.execution.run import Run, Status
from cpcompare.formats.source import Instance
from cpcompare.model.expressions import Value
from cpcompare.model.goal import Goal
from cpcompare.search.task import Task
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.spec import SolverSpec
from cpcompare.verification.checker import Checker
from cpcompare.verification.replay import first_cut

Solution = tuple[Value, ...]

REFEREES = ("cp-sat", "bitset", "backtrack")
CELLS_A_LEVEL = 256
EMPTY_CELL = (0, 0, 0)


@dataclass(frozen=True)
class Witness:
    """One solution that proves a solver wrong. The evaluator has judged it, so no majority is trusted."""

    solver: str
    fault: Literal["lost", "repeated", "invalid"]
    solution: Solution
    reason: str | None = None  # for an invalid one, the constraint that it breaks
    cut: str | None = None  # for a lost one, the first inference that ruled it out

    def __str__(self) -> str:
        values = " ".join(map(str, self.solution)) or "()"
        if self.fault == "invalid":
            return f"{self.solver} gave the invalid solution {values}: {self.reason}"
        cut = f". It was cut off by this: {self.cut.removesuffix('.')}" if self.cut else ""
        return f"{self.solver} {self.fault} the solution {values}{cut}"


def find_witnesses(workers: AnyWorkers, instance: Instance, specs: Sequence[SolverSpec], task: Task) -> list[Witness]:
    """A witness against each solver that can be proved wrong, in the order given.

    Each one lists its solutions twice, within the time limit each time: once into a sketch, whose differences yield
    a few suspect solutions, and once to count those. A lone engine is set against built-in ones,
    until one of them has listed every solution.
    There is no witness against a solver that miscounts only when it does not list its solutions.
    """

    def listing(spec: SolverSpec, collector: Callable[[], object]) -> Run:
        return workers.run(Job(spec, instance.pickled_model, replace(task, shown=math.inf), collector=collector))

    model, engines = instance.model, list(specs)
    if task.goal is Goal.OPTIMUM:
        return _lost_optima(workers, instance, specs, task)
    has_helpers = any(variable.is_helper for variable in model.declared)
    own = slice(len(model.solution_variables) if has_helpers else None)
    sketches = [listing(spec, partial(Sketch, own)).solutions for spec in engines]
    for referee in _referees(specs):
        engines.append(referee)
        sketches.append((run := listing(referee, partial(Sketch, own))).solutions)
        if run.is_complete:
            break
    found = {suspect for one, other in combinations(sketches, 2) for suspect in one.differences(other)}
    if not (suspects := sorted((suspect for suspect in found if None not in suspect), key=repr)):
        return []
    runs = [listing(spec, partial(_Occurrences, own, suspects)) for spec in (engines if has_helpers else specs)]
    checker = Checker(model)

    def is_solution(suspect: Solution) -> bool:
        """With helpers, the proof is the values that some solver gave them."""
        proofs = [values for run in runs for values in run.solutions.shown[suspect]] if has_helpers else [suspect]
        return any(None not in values and checker.fault(values) is None for values in proofs)

    def witnesses(spec: SolverSpec, run: Run) -> Iterator[Witness]:
        if run.status is Status.UNSUPPORTED:
            return
        claims_to_have_all = run.is_complete and not (task.first and run.found)
        for suspect, shown in run.solutions.shown.items():
            if shown and (reason := checker.fault(shown[0])):
                yield Witness(spec.label, "invalid", shown[0], reason)
            elif len(shown) > 1:
                yield Witness(spec.label, "repeated", suspect)
            elif claims_to_have_all and not shown and is_solution(suspect):
                yield Witness(
                    spec.label, "lost", suspect, cut=first_cut(workers, spec, instance.pickled_model, task, suspect)
                )

    return [witness for spec, run in zip(specs, runs, strict=False) if (witness := next(witnesses(spec, run), None))]


def _lost_optima(workers: AnyWorkers, instance: Instance, specs: Sequence[SolverSpec], task: Task) -> list[Witness]:
    """The best solution that any of them finds, against those that prove a worse one or can say where they lose it."""
    checker = Checker(instance.model)
    runs = [workers.run(Job(spec, instance.pickled_model, task)) for spec in [*specs, *_referees(specs)[:1]]]
    found = [
        (instance.sign * run.objective, run.solution)
        for run in runs
        if run.solution is not None
        and run.objective is not None
        and not checker.fault_of_best(run.solution, run.objective, False)
    ]
    if not found:
        return []
    cost, best = min(found, key=lambda each: each[0])
    witnesses = []
    for spec, run in zip(specs, runs, strict=False):
        if run.objective is not None and instance.sign * run.objective <= cost:
            continue
        cut = first_cut(workers, spec, instance.pickled_model, task, tuple(best))
        if cut or run.is_complete:
            witnesses.append(Witness(spec.label, "lost", tuple(best), cut=cut))
    return witnesses


def _referees(specs: Sequence[SolverSpec]) -> list[SolverSpec]:
    """For a lone engine. The evaluator judges each solution, so that engine's own defaults will do as a last resort."""
    if len(engines := {spec.engine for spec in specs}) > 1:
        return []
    others = [each for each in map(find_solver, REFEREES) if all(each.typed != spec.typed for spec in specs)]
    return sorted(others, key=lambda each: each.engine in engines)


class _Occurrences:
    """The first two times that each suspect is shown. `own` is the part of what is shown that is no helper's."""

    def __init__(self, own: slice, suspects: Sequence[Solution]) -> None:
        self._own = own
        self.shown: dict[Solution, list[Solution]] = {suspect: [] for suspect in suspects}

    def extend(self, solutions: Batch) -> None:
        for values in solutions:
            if (shown := self.shown.get(values[self._own])) is not None and len(shown) < 2:
                shown.append(values)


class Sketch:
    """A multiset of solutions in logarithmic memory, from which members that another one lacks can be read back.

    A solution, written as an integer, is added to a cell that its hash picks. Each level of cells takes half as many
    solutions as the one before, so however many differences there are, some cell holds just one of them. There
    the difference of two sketches' totals, divided by that of their counts, is the solution.
    """

    def __init__(self, own: slice = slice(None)) -> None:
        self._own = own  # the part of what is shown that is no helper's
        self._cells: dict[tuple[int, int], tuple[int, int, int]] = {}

    def extend(self, solutions: Batch) -> None:
        for values in solutions:
            code = _as_text(values[self._own]).encode()
            number, digest = int.from_bytes(code), _digest(code)
            for cell in _cells_of(digest):
                count, total, digests = self._cells.get(cell, EMPTY_CELL)
                self._cells[cell] = count + 1, total + number, digests + digest

    def differences(self, other: "Sketch") -> Iterator[Solution]:
        for cell in {*self._cells, *other._cells}:
            ours, theirs = self._cells.get(cell, EMPTY_CELL), other._cells.get(cell, EMPTY_CELL)
            count, total, digests = (a - b for a, b in zip(ours, theirs, strict=True))
            with suppress(ZeroDivisionError, OverflowError):  # no difference here, or a mixture of several
                number = total // count
                code = number.to_bytes((number.bit_length() + 7) // 8)
                if _digest(code) * count == digests:
                    yield tuple(json.loads(code))


_as_text = json.JSONEncoder(separators=(",", ":"), default=int).encode  # a solver may give NumPy integers


def _digest(code: bytes) -> int:
    return int.from_bytes(blake2b(code, digest_size=16).digest())


def _cells_of(digest: int) -> Iterable[tuple[int, int]]:
    """Two cells, so that two differences which share one are still told apart."""
    return [(bits.bit_length(), bits % CELLS_A_LEVEL) for bits in divmod(digest, 2**64)]

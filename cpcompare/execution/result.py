"""All the runs of one solver on one instance, and the figures that they come to."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from statistics import median
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from cpcompare.execution.environment import Environment
from cpcompare.execution.run import AUDIT, TIMED, Limits, Run, Status
from cpcompare.formats.source import Instance, label
from cpcompare.interpreter import remembered
from cpcompare.model.goal import Goal
from cpcompare.ratio import Ratio
from cpcompare.search.tally import Depths
from cpcompare.solvers.base import NodeKind
from cpcompare.solvers.spec import SolverSpec

Value = TypeVar("Value")

_INVALID, _CHECKED, _JOBS = attrgetter("invalid"), attrgetter("checked"), attrgetter("jobs")
_CHECKER, _PROOF_FAULT = attrgetter("checker"), attrgetter("proof_fault")
_USED_EXTRA_THREADS, _WAS_DISTURBED = attrgetter("used_extra_threads"), attrgetter("was_disturbed")
_MEASURES = attrgetter("build_s", "solve_s", "cpu_s", "peak_mb")


class Judgement(StrEnum):
    """What the evidence on an instance says of one contestant's answer."""

    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    DISPUTED = "disputed"  # it conflicts with another, and nothing shows which is right
    WRONG = "wrong"


CONTRADICTED = (Judgement.DISPUTED, Judgement.WRONG)
WITH_A_TIME = (Status.COMPLETE, Status.UNKNOWN, Status.TIMEOUT, Status.MEMORY)
UNFINISHED, FAILED, CRASHED = set(Status) - {Status.COMPLETE}, (Status.ERROR, Status.UNSUPPORTED), (Status.ERROR,)


class Conditions(NamedTuple):
    """Times are compared only where these are equal."""

    machine: str | None
    jobs: int
    is_whole_process: bool


class _Of(property, Generic[Value]):
    """An attribute that is read from one of a result's parts, with no call of Python: a summary reads millions."""

    def __init__(self, part: str, name: str = "") -> None:
        self._part, self._name = part, name

    def __set_name__(self, _: type, name: str) -> None:
        super().__init__(attrgetter(f"{self._part}.{self._name or name}"))

    if TYPE_CHECKING:

        def __get__(self, result: "Result", _: type) -> Value: ...  # type: ignore[override]


@dataclass(kw_only=True, repr=False)
class Result:
    JSON_KEYS: ClassVar[tuple[str, ...]] = (
        *("solver", "contestant", "formulation", "status", "judgement", "count", "satisfiable", "found"),
        *("objective", "bound", "improvements", "bounds", "solution", "settings", "decomposed", "not_followed"),
        *("fingerprint", "nodes", "node_kind", "promising", "depths", "peak_states", "figures", "by_technique"),
        *("startup_s", "reading_s", "build_s", "solve_s", "cpu_s", "times_s", "repeats", "loops", "vs_fastest"),
        *("peak_mb", "base_mb", "threads", "cores", "used_extra_threads", "was_disturbed", "interpreted"),
        *("is_whole_process", "engines", "checker", "proof_fault"),
        *("message", "invalid", "time_limit", "memory_limit_mb", "jobs", "machine", "model_hash", "model_s"),
    )

    instance: Instance
    spec: SolverSpec
    environment: Environment
    goal: Goal
    verify: str
    limits: Limits
    pays_for_reading: bool = False  # a rival reads the instance file within its time
    is_whole_process: bool = False  # a program is among the solvers, so all pay for start-up and base memory
    revision: int = 0  # rises when its runs are made again, so that the earlier ones stay in the store
    runs: dict[str, list[Run]] = field(default_factory=dict)  # by kind
    witness: str | None = None  # a solution that proves it wrong
    formulation: dict[str, Any] = field(default_factory=dict)
    is_judged_alone: bool = False  # its formulation need not have the same answer as the others
    qualifier: str = ""  # what else sets it apart from another result of the same solver
    judgement: Judgement | None = None  # None if it gave no answer and nothing contradicts what it had found
    vs_fastest: Ratio | None = None  # only if its answer stands, and all on its instance were timed alike

    solver = _Of[str]("spec", "label")
    node_kind = _Of[NodeKind]("spec")
    machine = _Of[str]("environment")
    model_hash = _Of[str]("instance")
    model_s = _Of[float | None]("instance")
    status = _Of[Status]("typical")
    found = _Of[int]("typical")
    objective = _Of[int | None]("typical")
    bound = _Of[int | None]("typical")
    improvements = _Of[list[list[Any]]]("typical")
    bounds = _Of[list[list[Any]]]("typical")
    solution = _Of[list[Any] | None]("typical")
    decomposed = _Of[list[str]]("typical")
    fingerprint = _Of[str | None]("typical")
    nodes = _Of[int | None]("typical")
    promising = _Of[int | None]("typical")
    depths = _Of[Depths | None]("typical")
    peak_states = _Of[int | None]("typical")
    figures = _Of[dict[str, Any]]("typical")
    not_followed = _Of[list[str]]("typical")
    startup_s = _Of[float]("typical")
    reading_s = _Of[float]("typical")
    build_s = _Of[float | None]("typical")
    solve_s = _Of[float | None]("typical")
    cpu_s = _Of[float | None]("typical")
    peak_mb = _Of[float | None]("typical")
    base_mb = _Of[float]("typical")
    threads = _Of[int]("typical")
    cores = _Of[list[int]]("typical")
    loops = _Of[int]("typical")
    jobs = _Of[int]("typical")
    message = _Of[str | None]("typical")
    invalid = _Of[str | None]("typical")

    def __post_init__(self) -> None:
        self._sort_runs()

    def add(self, run: Run) -> None:
        self.runs.setdefault(run.kind, []).append(run)
        self._sort_runs()
        for derived in ("typical", "is_complete", "time_s"):
            vars(self).pop(derived, None)

    def adopt(self, runs: Iterable[Run], repeats: float = math.inf) -> None:
        """With no run yet, take the earlier ones that answer for its limits, the later of two in one place."""
        places = {(run.kind, run.repeat): run for run in runs if run.answers(self.limits)}
        taken: dict[str, list[Run]] = {}
        for (kind, repeat), run in sorted(places.items()):
            if repeat < repeats and repeat == len(taken.get(kind, ())):
                taken.setdefault(kind, []).append(run)
        self.runs = taken
        self._sort_runs()

    def _sort_runs(self) -> None:
        runs = self.runs
        self.timed, self.audits = runs.get(TIMED, []), runs.get(AUDIT, [])
        self.own_runs = self.timed + self.audits  # those of the solver itself
        self.experiments = [runs[kind][0] for kind in runs if kind not in (TIMED, AUDIT)]

    @property
    def recounts(self) -> list[tuple[str, int]]:
        """The counts that its experiments came to, each beside who counted."""
        return []

    @property
    def failure(self) -> Run | None:
        """The run that ends its part. An audit does more than count, so it may pass a limit."""
        for runs, ending in (self.timed, UNFINISHED), (self.audits, FAILED), (self.experiments, CRASHED):
            for run in runs:
                if run.status in ending:
                    return run
        return None

    @remembered
    def typical(self) -> Run:
        """The run that stands for all: the audit's counters with the medians of the timed runs, or the failure."""
        timed, audits, runs = self.timed, self.audits, self.own_runs
        invalid, jobs = next(filter(None, map(_INVALID, runs)), None), max(map(_JOBS, timed))
        if failure := self.failure:
            return failure.but(found=max(run.found for run in runs), invalid=invalid, jobs=jobs)
        middle, (build_s, solve_s, cpu_s, peak_mb) = _middle_and_medians(timed)
        counted = audits[0] if audits and audits[0].is_complete else middle
        return counted.but(
            figures=middle.figures | counted.figures,
            improvements=middle.improvements,
            bounds=middle.bounds,
            settings=middle.settings,
            not_followed=middle.not_followed,
            startup_s=middle.startup_s,
            base_mb=middle.base_mb,
            cores=middle.cores,
            build_s=build_s or 0.0,
            solve_s=solve_s or 0.0,
            cpu_s=cpu_s or 0.0,
            peak_mb=peak_mb or 0.0,
            loops=timed[0].loops,
            message=self._what_was_cut_short(),
            invalid=invalid,
            jobs=jobs,
        )

    @remembered
    def is_complete(self) -> bool:
        return self.typical.is_complete

    @remembered
    def time_s(self) -> float | None:
        return self.typical.time_s

    @property
    def contestant(self) -> str:
        """The solver, with its formulation or machine where the solver alone is ambiguous."""
        return (label(self.spec.label, self.formulation) if self.formulation else self.spec.label) + self.qualifier

    @property
    def settings(self) -> dict[str, str]:
        """What its timed runs used: the solver's options, with its own choices in place of `auto`."""
        return self.spec.settings | self.typical.settings if self.timed else self.spec.settings

    @property
    def by_technique(self) -> dict[str, dict[str, Any]] | None:
        """The calls, removals, failures, improvements, bounds and seconds of each technique of the solver."""
        runs = [self.typical, *(run for run in self.experiments if run.is_complete)]
        return next(filter(None, (run.figures.get("by_technique") for run in runs)), None)

    @property
    def used_extra_threads(self) -> bool:
        return any(map(_USED_EXTRA_THREADS, self.timed))

    @property
    def was_disturbed(self) -> bool:
        """The machine was busy with something else during a timed run."""
        return any(map(_WAS_DISTURBED, self.timed))

    @property
    def checker(self) -> str | None:
        """The checker that accepted a proof of its answer, if none was refused."""
        checker = next(filter(None, map(_CHECKER, self.own_runs)), None)
        return None if checker and self.proof_fault else checker

    @property
    def proof_fault(self) -> str | None:
        return next(filter(None, map(_PROOF_FAULT, self.own_runs)), None)

    @property
    def engines(self) -> list[str]:
        """The programs that really ran."""
        return sorted({engine for run in self.own_runs for engine in run.engines})

    @property
    def count(self) -> int | None:
        return self.found if self.is_complete and self.goal is Goal.COUNT else None

    @property
    def satisfiable(self) -> bool | None:
        has_answered = self.is_complete or (self.goal is Goal.OPTIMUM and self.found > 0)
        return self.found > 0 if has_answered and self.goal is not Goal.COUNT else None

    @property
    def answer(self) -> int | None:
        """What must be the same each time that it finishes."""
        return self.objective if self.goal is Goal.OPTIMUM else self.found

    @property
    def repeats(self) -> int:
        return len(self.timed) if self.is_complete else 0

    @property
    def times_s(self) -> list[float]:
        return [time_s for run in self.timed if (time_s := run.time_s)] if self.is_complete else []

    @property
    def time_limit(self) -> float | None:
        return None if self.limits.seconds == math.inf else self.limits.seconds

    @property
    def memory_limit_mb(self) -> float | None:
        return None if self.limits.megabytes == math.inf else self.limits.megabytes

    @property
    def interpreted(self) -> bool:
        """It or a plug-in of its ran in Python, since Numba did not compile it."""
        return any("interpreted" in run.figures for run in self.own_runs)

    @property
    def has_checked_solution(self) -> bool:
        return not all(map(_INVALID, filter(_CHECKED, self.own_runs)))

    @property
    def is_contradicted(self) -> bool:
        return self.judgement in CONTRADICTED

    @property
    def stands(self) -> bool:
        """It finished and nothing contradicts it. No other result counts as solved, or wins anything."""
        return self.is_complete and self.judgement not in CONTRADICTED

    @property
    def is_unverified(self) -> bool:
        return self.judgement is Judgement.UNVERIFIED

    @property
    def is_timed(self) -> bool:
        """It ran to its end or to a limit, and nothing contradicts it."""
        return self.status in WITH_A_TIME and self.judgement not in CONTRADICTED

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.machine, self.jobs, self.is_whole_process)

    @property
    def pruned_share(self) -> float | None:
        return 1 - self.promising / self.nodes if self.nodes and self.promising is not None else None

    @property
    def spread_s(self) -> tuple[float, float] | None:
        """The shortest and the longest of several timed runs."""
        return (min(self.times_s), max(self.times_s)) if len(self.times_s) > 1 else None

    def _what_was_cut_short(self) -> str | None:
        if (audits := self.audits) and not audits[0].is_complete and self.goal is Goal.COUNT:
            return f"its audit run was cut short ({audits[0].status}), so only its count was compared"
        if not (stopped := self.experiments and [run for run in self.experiments if not run.is_complete]):
            return None
        return "; ".join(f"its run for {run.kind} was cut short ({run.message or run.status})" for run in stopped)

    def __repr__(self) -> str:
        return f"<Result of {self.contestant} on {self.instance.label}: {self.status if self.timed else 'no run'}>"


def timed_alike(results: Iterable[Result]) -> bool:
    return len({(each.machine, each.jobs, each.is_whole_process) for each in results if each.is_timed}) < 2


def _middle_and_medians(timed: list[Run]) -> tuple[Run, Iterable[float | None]]:
    if len(timed) == 1:
        return timed[0], _MEASURES(timed[0])
    middle = sorted(timed, key=lambda run: run.time_s or 0)[(len(timed) - 1) // 2]
    return middle, [median([each or 0.0 for each in measure]) for measure in zip(*map(_MEASURES, timed), strict=True)]

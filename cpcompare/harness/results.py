"""What the harness finds. Why a run stopped, what it answered and whether that was right are separate fields."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal

from cpcompare.formats.source import label
from cpcompare.search.tally import Depths
from cpcompare.solvers.base import NodeKind

JSON_FORMAT = 1


class Status(StrEnum):
    COMPLETE = "complete"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


class Verdict(StrEnum):
    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    MISMATCH = "mismatch"


@dataclass(kw_only=True)
class Run:
    """One execution of one solver on one instance. What the solver cannot count is None."""

    status: Status
    found: int = 0  # the count if the run is complete, else a lower bound on it
    fingerprint: str | None = None
    nodes: int | None = None
    promising: int | None = None
    depths: Depths | None = None
    peak_states: int | None = None
    figures: dict[str, Any] = field(default_factory=dict)
    build_s: float | None = None
    solve_s: float | None = None
    peak_mb: float | None = None
    message: str | None = None  # why it stopped early
    invalid: str | None = None  # a solution of its that the evaluator rejects, and why

    @property
    def is_complete(self) -> bool:
        return self.status is Status.COMPLETE

    @property
    def time_s(self) -> float | None:
        """Translation and search together, which is what reports rank by."""
        return None if self.solve_s is None else (self.build_s or 0) + self.solve_s


@dataclass(kw_only=True)
class Result(Run):
    """All runs of one solver on one instance: counters from the audit, and medians over the timed runs."""

    solver: str
    node_kind: NodeKind
    count: int | None = None
    satisfiable: bool | None = None
    repeats: int = 0

    @property
    def pruned_share(self) -> float | None:
        return 1 - self.promising / self.nodes if self.nodes and self.promising is not None else None


@dataclass(kw_only=True)
class InstanceResult:
    model: str
    params: dict[str, Any]
    verdict: Verdict
    compared: Literal["sets", "counts", "satisfiability"] | None
    first: bool = False
    count: int | None = None
    satisfiable: bool | None = None
    known_count: int | None = None
    model_s: float | None = None
    disagreements: list[str] = field(default_factory=list)
    results: list[Result]

    @property
    def label(self) -> str:
        return label(self.model, self.params)

    def __getitem__(self, solver: str) -> Result:
        """The result of the solver that was asked for by this name."""
        return {result.solver: result for result in self.results}[solver]

    def ratio_to_fastest(self, result: Result) -> float | None:
        """None unless the instance is verified: a time is no win until the answer behind it has been checked."""
        if self.verdict is not Verdict.VERIFIED or not (result.is_complete and result.time_s):
            return None
        return result.time_s / min(other.time_s for other in self.results if other.is_complete and other.time_s)


@dataclass
class Findings:
    environment: dict[str, Any]
    instances: list[InstanceResult]

    @property
    def has_mismatch(self) -> bool:
        return any(instance.verdict is Verdict.MISMATCH for instance in self.instances)

    @property
    def has_error(self) -> bool:
        return any(result.status is Status.ERROR for instance in self.instances for result in instance.results)

    def to_dict(self) -> dict[str, Any]:
        """The shape of `--format json`."""
        instances = [asdict(instance) for instance in self.instances]
        for instance in instances:
            instance["results"] = [{"solver": result["solver"]} | result for result in instance["results"]]
        return {"format": JSON_FORMAT, "environment": self.environment, "instances": instances}

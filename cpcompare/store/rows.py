"""Records as a store's rows, and back. A key that a later release has added is passed over."""

import json
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from cpcompare.execution.environment import Environment
from cpcompare.execution.result import Result
from cpcompare.execution.run import Limits, Run, Status
from cpcompare.formats.source import Instance
from cpcompare.model.goal import Goal, Sense
from cpcompare.search.tally import Depths
from cpcompare.solvers.ablation import AblatedSpec, Removal
from cpcompare.solvers.spec import SolverSpec

INSTANCE_IDENTITY = ("name", "params", "source_hash", "model_hash")
KNOWN_ANSWERS = ("known_count", "known_optimum", "is_known_satisfiable")
INSTANCE_DETAILS = ("sense", "has_wide_ranges", *KNOWN_ANSWERS, "model_s", "path", "data", "compiler")
RUN_PLACE = "kind, repeat, time_limit, memory_limit_mb"
RUN_FIGURES = ("status", "found", "build_s", "solve_s", "cpu_s", "peak_mb")
RUN_COLUMNS = f"{RUN_PLACE}, {', '.join(RUN_FIGURES)}, details"
NOT_IN_DETAILS = {"kind", "repeat", "limits", "solutions", *RUN_FIGURES}
BLANK_RUN = vars(Run(status=Status.COMPLETE))
PART_KINDS = {field.name: field.default_factory for field in fields(Run) if field.default_factory is not MISSING}
STATUSES = {status.value: status for status in Status}
FIELDS = {kind: {field.name for field in fields(kind)} for kind in (Run, Environment, Instance)}

_shared_limits = lru_cache(Limits)

Record = TypeVar("Record", Run, Environment, Instance)


@dataclass(eq=False)
class Setup:
    """The fields of a result that a row of `setups` holds."""

    spec: SolverSpec
    environment: Environment
    goal: Goal
    verify: str
    pays_for_reading: bool
    is_whole_process: bool
    revision: int


def _as_json_value(value: Any) -> Any:
    if isinstance(value, Depths):
        return vars(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)  # NumPy's numbers and arrays stay numbers


as_json = json.JSONEncoder(separators=(",", ":"), default=_as_json_value).encode


def from_json(texts: Sequence[str]) -> list[Any]:
    """Many cells in one call, which is several times quicker than a call a row."""
    return list(json.loads(f"[{','.join(texts)}]"))


def record(kind: type[Record], values: dict[str, Any]) -> Record:
    return kind(**_known(kind, values))


def _known(kind: type[Record], values: dict[str, Any]) -> dict[str, Any]:
    return values if FIELDS[kind].issuperset(values) else {name: values[name] for name in FIELDS[kind] & {*values}}


def instance_identity(instance: Instance) -> str:
    return as_json({name: getattr(instance, name) for name in INSTANCE_IDENTITY})


def instance_details(instance: Instance) -> str:
    return as_json({name: getattr(instance, name) for name in INSTANCE_DETAILS})


def instance_from(identity: dict[str, Any], details: dict[str, Any]) -> Instance:
    return record(Instance, identity | details | {"sense": (sense := details.get("sense")) and Sense(sense)})


def setup_of(result: Result | Setup) -> dict[str, Any]:
    """The solver and the conditions of its runs. Stored runs answer only where all of it is equal."""
    spec = result.spec
    solver = {
        "solver": spec.label,
        "unseeded": spec.unseeded_label,
        "engine": spec.engine,
        "node_kind": spec.node_kind,
        "options": spec.settings,
    }
    if isinstance(spec, AblatedSpec):
        solver["removal"] = vars(spec.removal)
    question = {
        "first": result.goal is Goal.FIRST,
        "goal": result.goal,
        "verify": result.verify,
        "reading": result.pays_for_reading,
        "whole_process": result.is_whole_process,
    }
    return solver | {"files_hash": spec.files_hash} | vars(result.environment) | question


def naming_of(spec: SolverSpec) -> dict[str, Any]:
    """What names it from any folder. That is no part of its setup, since its files may move."""
    located = spec.relocated(Path.absolute)
    return {"name": located.name, "options": located.options}


def setup_from(row: dict[str, Any], namings: dict[str, Any]) -> Setup:
    """Given the naming of each solver by its label."""
    shared = {name: row[name] for name in ("engine", "node_kind", "files_hash")} | namings.get(row["solver"], {})
    removal = row.get("removal")
    kind = partial(AblatedSpec, removal=Removal(**removal)) if removal else SolverSpec
    return Setup(
        kind(label=row["solver"], unseeded_label=row.get("unseeded", row["solver"]), settings=row["options"], **shared),
        record(Environment, row),
        Goal(row.get("goal", Goal.FIRST if row["first"] else Goal.COUNT)),
        row["verify"],
        row.get("reading", False),
        row.get("whole_process", False),
        row.get("revision", 0),
    )


def run_row(run: Run) -> tuple[Any, ...]:
    """The count is text, because SQLite's integers stop at 2^63."""
    details = {name: each for name, each in vars(run).items() if name not in NOT_IN_DETAILS and each != BLANK_RUN[name]}
    figures = run.status.value, str(run.found), run.build_s, run.solve_s, run.cpu_s, run.peak_mb
    return run.kind, run.repeat, *run.limits, *figures, as_json(details)


def run_from(columns: Sequence[Any], details: dict[str, Any]) -> Run:
    """A store holds many, so they leave their plain defaults to their class."""
    run = object.__new__(Run)
    run.__dict__ = {name: kind() for name, kind in PART_KINDS.items()} | _known(Run, details)
    run.kind, run.repeat, seconds, megabytes, status, found, run.build_s, run.solve_s, run.cpu_s, run.peak_mb = columns
    run.status, run.limits, run.found = STATUSES[status], _shared_limits(seconds, megabytes), int(found)
    if depths := details.get("depths"):
        run.depths = Depths(depths["nodes"], depths["promising"])
    return run

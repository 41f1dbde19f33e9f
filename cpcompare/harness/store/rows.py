"""Records as a store's rows, and back. A key that a later release has added is passed over."""

import json
from dataclasses import fields
from typing import Any, TypeVar

from cpcompare.harness.entries import Setup, Subject
from cpcompare.harness.results import Run, Status
from cpcompare.search.tally import Depths

SUBJECT_IDENTITY = ("name", "params", "source_hash", "model_hash")
RUN_COLUMNS = ("status", "found", "build_s", "solve_s", "cpu_s", "peak_mb")
BLANK_RUN = vars(Run(status=Status.COMPLETE))
STATUSES = {status.value: status for status in Status}
FIELDS = {kind: {field.name for field in fields(kind)} for kind in (Run, Setup, Subject)}

Record = TypeVar("Record", Run, Setup, Subject)


def _as_json_value(value: Any) -> Any:
    if isinstance(value, Depths):
        return vars(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)  # NumPy's numbers and arrays stay numbers


as_json = json.JSONEncoder(separators=(",", ":"), default=_as_json_value).encode


def from_json(texts: list[str]) -> list[Any]:
    """A whole column in one call, which is several times quicker than a call a row."""
    return list(json.loads(f"[{','.join(texts)}]"))


def record(kind: type[Record], values: dict[str, Any]) -> Record:
    if not FIELDS[kind].issuperset(values):
        values = {name: value for name, value in values.items() if name in FIELDS[kind]}
    return kind(**values)


def subject_identity(subject: Subject) -> str:
    return as_json({name: getattr(subject, name) for name in SUBJECT_IDENTITY})


def subject_details(subject: Subject) -> str:
    return as_json({name: value for name, value in vars(subject).items() if name not in SUBJECT_IDENTITY})


def setup_identity(setup: Setup) -> str:
    return as_json(vars(setup))


def run_row(run: Run) -> tuple[Any, ...]:
    """The count is text, because SQLite's integers stop at 2^63."""
    details = {name: value for name, value in vars(run).items() if name not in RUN_COLUMNS and value != BLANK_RUN[name]}
    return run.status.value, str(run.found), run.build_s, run.solve_s, run.cpu_s, run.peak_mb, as_json(details)


def run_from(columns: list[Any], details: dict[str, Any]) -> Run:
    details.update(zip(RUN_COLUMNS, columns, strict=True))
    details["status"], details["found"] = STATUSES[details["status"]], int(details["found"])
    if "depths" in details:
        details["depths"] = Depths(details["depths"]["nodes"], details["depths"]["promising"])
    return record(Run, details)

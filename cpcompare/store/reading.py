"""Reads all that a store holds."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from cpcompare.errors import InputError
from cpcompare.execution.result import Result
from cpcompare.execution.run import Limits, Run
from cpcompare.formats.source import Instance
from cpcompare.interpreter import lasting_records, remembered
from cpcompare.store.database import Database
from cpcompare.store.rows import RUN_COLUMNS, Setup, from_json, instance_from, run_from, setup_from

BATCH = 256  # rows


@dataclass(eq=False)
class Invocation:
    """One command, or one call from Python."""

    started: float
    command: str | None
    environment: dict[str, Any]
    limits: Limits
    compare: str | None
    separate_answers: bool
    introduction: str
    sources: tuple[str, ...]
    solvers: dict[str, Any]  # the name and the options behind each label


@dataclass(eq=False)
class StoredResult:
    """A solver on an instance, with all the runs that were ever made for it, under any limits."""

    row: int
    identity: str  # of its instance
    instance: Instance
    setup: Setup
    invocation: Invocation  # the last that asked for it
    witness: str | None = None
    runs: list[Run] = field(default_factory=list)

    @remembered
    def result(self) -> Result:
        """With no run yet."""
        return Result(instance=self.instance, limits=self.invocation.limits, witness=self.witness, **vars(self.setup))


def read_store(path: Path) -> list[StoredResult]:
    with closing(Database(path, create=False)) as database:
        return [] if database.is_empty else read_results(database)


@lasting_records()
def read_results(database: Database) -> list[StoredResult]:
    """In the order of their setups, which is the order in which the solvers were first asked for."""
    try:
        with database.transaction(writes=False) as sql:
            return _results(sql)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"cannot read the store {database.path}: a row is damaged ({error!r})") from None


def _results(sql: Connection) -> list[StoredResult]:
    invocations = {
        row: _invocation(started, *map(json.loads, texts))
        for row, started, *texts in sql.execute("SELECT id, started, command, environment, protocol FROM invocations")
    }
    setups = {row: json.loads(text) for row, text in sql.execute("SELECT id, identity FROM setups")}
    setup_of = cache(lambda setup, asked: setup_from(setups[setup], asked.solvers))
    instances: dict[int, tuple[str, Instance]] = {}
    for rows in _batches(sql, "SELECT id, identity, details FROM instances"):
        numbers, identities, details = zip(*rows, strict=True)
        made = map(instance_from, from_json(identities), from_json(details))
        instances.update(zip(numbers, zip(identities, made, strict=True), strict=True))

    stored = {}
    query = "SELECT id, instance, setup, invocation, witness FROM entries ORDER BY setup, id"
    for row, instance, setup, invocation, witness in sql.execute(query):
        asked = invocations[invocation]
        stored[row] = StoredResult(
            row, *instances[instance], setup_of(setup, asked), asked, witness and json.loads(witness)
        )
    for rows in _batches(sql, f"SELECT entry, {RUN_COLUMNS} FROM runs ORDER BY id"):
        for row, details in zip(rows, from_json([row[-1] for row in rows]), strict=True):
            stored[row[0]].runs.append(run_from(row[1:-1], details))
    return list(stored.values())


def _batches(sql: Connection, query: str) -> Iterator[list[Any]]:
    """Each reuses the memory of the last, so the records that stay lie close together."""
    return iter(partial(sql.execute(query).fetchmany, BATCH), [])


def _invocation(started: float, command: str | None, environment: Any, protocol: Any) -> Invocation:
    limits = Limits(*(protocol[name] or float("inf") for name in ("time_limit", "memory_limit")))
    return Invocation(
        started,
        command,
        environment,
        limits,
        protocol["compare"],
        protocol.get("separate_answers", False),
        protocol.get("introduction", ""),
        tuple(protocol.get("sources", ())),
        protocol.get("solvers", {}),
    )

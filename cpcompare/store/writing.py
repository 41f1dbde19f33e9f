"""Adds one invocation's runs to a store, and answers from the runs that it already has."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from operator import attrgetter
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from cpcompare.execution.inputs import Hashes
from cpcompare.execution.result import Result
from cpcompare.execution.run import TIMED, Limits, Run, Status
from cpcompare.formats.source import Instance
from cpcompare.interpreter import lasting_records
from cpcompare.model.goal import Goal
from cpcompare.store.database import Database
from cpcompare.store.reading import StoredResult, read_results
from cpcompare.store.rows import RUN_COLUMNS, RUN_PLACE, as_json, instance_details, instance_identity, run_row, setup_of

UNANSWERED = (Status.ERROR, Status.SKIPPED)  # these are tried again, and the new run takes the old one's place
_INPUTS = attrgetter("inputs")


class Store:
    @lasting_records()
    def __init__(self, path: Path) -> None:
        self._database = Database(path, create=True)
        self._lock = threading.Lock()
        self._stored = sorted(read_results(self._database), key=lambda each: each.invocation.started)
        self._setups: dict[tuple[str, Goal, bool, bool], str] = {}
        self._revisions: defaultdict[tuple[str, str], list[StoredResult]] = defaultdict(list)  # the latest first
        self._last_identity: tuple[Instance | None, str] = None, ""
        text_of = cache(lambda setup: as_json(setup_of(setup)))
        for stored in sorted(self._stored, key=attrgetter("setup.revision"), reverse=True):
            self._revisions[stored.identity, text_of(stored.setup)].append(stored)
        self._reused: list[int] = []
        self._revised: list[Instance] = []
        self._invocation: int | None = None

    @cached_property
    def instances(self) -> dict[tuple[str, str | None], Instance]:
        """By its label and the hash of its source, the instance that was asked for last."""
        instances = (stored.instance for stored in self._stored)
        return {(instance.label, instance.source_hash): instance for instance in instances}

    @property
    def last_machine(self) -> str | None:
        return self._stored[-1].setup.environment.machine if self._stored else None

    @property
    def solvers(self) -> list[str]:
        return list(dict.fromkeys(stored.setup.spec.label for stored in self._stored))

    @property
    def reused_s(self) -> float:
        """How long the earlier commands took over the results that were recalled, by the clock on the wall."""
        return sum(self._durations.get(row, 0) for row in set(self._reused))

    @cached_property
    def _durations(self) -> dict[int, float]:
        """By entry. Each run is charged the time since the one before it ended, which also suits parallel runs."""
        query = """
            SELECT entry, SUM(seconds) FROM (
                SELECT entry, ended - LAG(ended, 1, started) OVER (PARTITION BY invocation ORDER BY ended) AS seconds
                FROM runs JOIN invocations ON invocations.id = invocation WHERE invocation IS NOT ?
            ) GROUP BY entry"""
        with self._lock, self._database.transaction(writes=False) as sql:
            return dict(sql.execute(query, (self._invocation,)).fetchall())

    def begin(self, command: str | None, environment: dict[str, Any], protocol: dict[str, Any]) -> None:
        with self._writing() as sql:
            self._invocation = sql.execute(
                "INSERT INTO invocations (started, command, environment, protocol) VALUES (?, ?, ?, ?)",
                (time.time(), *map(as_json, (command, environment, protocol))),
            ).lastrowid

    def set_aside(self, is_asked_for: Callable[[Result], bool]) -> None:
        """Open an empty revision of each of these results, so that resuming too makes their runs again."""
        with self._writing() as sql:
            for revisions in self._revisions.values():
                if (latest := revisions[0]).runs and is_asked_for(latest.result):
                    setup = replace(latest.setup, revision=latest.setup.revision + 1)
                    revisions.insert(0, empty := replace(latest, setup=setup, witness=None, runs=[]))
                    empty.row = self._row(sql, empty.result)

    def recall(
        self, result: Result, kinds: Collection[str], repeats: int, are_unchanged: Callable[[Hashes], bool]
    ) -> None:
        """Give a result the stored runs that answer for it or, if their inputs have changed, a new revision."""
        revisions = self._revisions.get(self._place(result), [])
        for stored in revisions:
            answered = [run for run in stored.runs if run.status not in UNANSWERED]
            if all(map(are_unchanged, filter(None, map(_INPUTS, answered)))):
                result.revision, result.witness = stored.setup.revision, stored.witness
                result.adopt([run for run in answered if run.kind in kinds], repeats)
                if result.timed:
                    self._reused.append(stored.row)
                result.instance.model_s = stored.instance.model_s
                if result.instance != stored.instance:  # it lies elsewhere, or has another known count
                    self._revised.append(result.instance)
                return
        result.revision = revisions[0].setup.revision + 1 if revisions else 0

    def recall_attempt(self, result: Result) -> None:
        """After `recall` gave it no run: give it the last that crashed, or that was stopped at a lower time limit."""
        for stored in self._revisions.get(self._place(result), []):
            attempts = [run for run in stored.runs if run.kind == TIMED and _is_an_attempt(run, result.limits)]
            if attempts and stored.setup.revision == result.revision:
                result.add(attempts[-1])
                self._reused.append(stored.row)

    def add(self, result: Result, run: Run) -> None:
        """Commit a run. If another command has just made the same one, the first to end stands."""
        with self._writing() as sql:
            entry, columns = self._row(sql, result), run_row(run)
            sql.execute(
                f"DELETE FROM runs WHERE (entry, {RUN_PLACE}) = (?, ?, ?, ?, ?) AND status IN (?, ?)",
                (entry, *columns[:4], *UNANSWERED),
            )
            sql.execute(
                f"INSERT INTO runs (entry, invocation, ended, {RUN_COLUMNS})"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                (entry, self._invocation, time.time(), *columns),
            )

    def add_witness(self, result: Result) -> None:
        with self._writing() as sql:
            row = self._row(sql, result)
            sql.execute("UPDATE entries SET witness = ? WHERE id = ?", (as_json(result.witness), row))

    def mark_reused(self) -> None:
        """A report shows what was asked for last, so going back to an older model or limit must be recorded."""
        with self._writing() as sql:
            sql.execute(
                "UPDATE entries SET invocation = ? WHERE id IN (SELECT value FROM json_each(?))",
                (self._invocation, as_json(self._reused)),
            )
            details = [(instance_details(instance), instance_identity(instance)) for instance in self._revised]
            sql.executemany("UPDATE instances SET details = ? WHERE identity = ?", details)

    def close(self) -> None:
        self._database.close()

    def _place(self, result: Result) -> tuple[str, str]:
        """What all the revisions of a result share. In one invocation, a label decides the solver and its machine."""
        if self._last_identity[0] is not result.instance:  # the results on one instance come together
            self._last_identity = result.instance, instance_identity(result.instance)
        parts = result.solver, result.goal, result.pays_for_reading, result.is_whole_process
        if parts not in self._setups:
            self._setups[parts] = as_json(setup_of(result))
        return self._last_identity[1], self._setups[parts]

    def _row(self, sql: Connection, result: Result) -> int:
        identity, setup = instance_identity(result.instance), as_json(setup_of(result) | {"revision": result.revision})
        sql.execute("INSERT OR IGNORE INTO setups (identity) VALUES (?)", (setup,))
        sql.execute(
            "INSERT INTO instances (identity, details) VALUES (?, ?)"
            " ON CONFLICT (identity) DO UPDATE SET details = excluded.details",
            (identity, instance_details(result.instance)),
        )
        rows = sql.execute(
            "SELECT instances.id, setups.id FROM instances, setups"
            " WHERE instances.identity = ? AND setups.identity = ?",
            (identity, setup),
        ).fetchone()
        sql.execute(
            "INSERT INTO entries (instance, setup, invocation) VALUES (?, ?, ?)"
            " ON CONFLICT (instance, setup) DO UPDATE SET invocation = excluded.invocation",
            (*rows, self._invocation),
        )
        return int(sql.execute("SELECT id FROM entries WHERE (instance, setup) = (?, ?)", rows).fetchone()[0])

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with self._lock, self._database.transaction(writes=True) as sql:
            yield sql


def _is_an_attempt(run: Run, limits: Limits) -> bool:
    is_stopped = run.status in (Status.TIMEOUT, Status.UNKNOWN) and run.limits.seconds < limits.seconds
    return is_stopped or run.status is Status.ERROR

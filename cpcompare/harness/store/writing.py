"""Adds one invocation's runs to a store, and answers from the runs that it already has."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from cpcompare.harness.entries import Attempt, Entry, Setup, Subject
from cpcompare.harness.interpreter import no_garbage_collection
from cpcompare.harness.plan import Protocol
from cpcompare.harness.results import Status
from cpcompare.harness.store.database import Database
from cpcompare.harness.store.reading import StoredEntry, read_entries
from cpcompare.harness.store.rows import as_json, run_row, setup_identity, subject_details, subject_identity

UNANSWERED = (Status.ERROR, Status.SKIPPED)  # these are tried again, and the new run takes the old one's place


class Store:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, create=True)
        self._lock = threading.Lock()
        self._stored = read_entries(self._database)
        self._setup_rows: dict[int, int] = {}
        self._earlier: dict[tuple[str, int], StoredEntry] = {}
        self._reused: list[int] = []
        self._revised: dict[str, Subject] = {}
        self._invocation: int | None = None

    @property
    def subjects(self) -> list[Subject]:
        """The instances that it holds, those asked for longest ago first."""
        by_age = sorted(self._stored, key=lambda entry: entry.invocation.started)
        return list({id(entry.subject): entry.subject for entry in by_age}.values())

    @property
    def last_machine(self) -> str | None:
        newest = max(self._stored, key=lambda entry: entry.invocation.started, default=None)
        return newest.setup.machine if newest else None

    @no_garbage_collection()
    def begin(self, command: str | None, environment: dict[str, Any], protocol: Protocol, setups: list[Setup]) -> None:
        orders = {name: None if value == math.inf else value for name, value in vars(protocol).items()}
        with self._writing() as sql:
            invocation = sql.execute(
                "INSERT INTO invocations (started, command, environment, protocol) VALUES (?, ?, ?, ?)",
                (time.time(), *map(as_json, (command, environment, orders))),
            ).lastrowid
            for setup in setups:
                identity = (setup_identity(setup),)
                sql.execute("INSERT OR IGNORE INTO setups (identity) VALUES (?)", identity)
                (row,) = sql.execute("SELECT id FROM setups WHERE identity = ?", identity).fetchone()
                self._setup_rows[id(setup)] = row
        self._invocation = invocation
        stored_setups = {id(entry.setup): entry.setup for entry in self._stored}
        wanted = {key: id(setup) for key, stored in stored_setups.items() for setup in setups if setup == stored}
        identities = {id(subject): subject_identity(subject) for subject in self.subjects}
        for entry in self._stored:
            if id(entry.setup) in wanted:
                self._earlier[identities[id(entry.subject)], wanted[id(entry.setup)]] = entry

    def recall(self, entries: list[Entry], repeats: int) -> None:
        """Give entries on one subject the stored runs that answer for them."""
        identity = subject_identity(entries[0].subject)
        for entry in entries:
            if stored := self._earlier.get((identity, id(entry.setup))):
                kinds = {"timed", "audit", *(experiment.name for experiment in entry.wanted)}
                answered = (each for each in stored.attempts if each.run.status not in UNANSWERED)
                entry.adopt([each for each in answered if each.kind in kinds], repeats)
                entry.witness = stored.witness
                if entry.timed:
                    self._reused.append(stored.row)
                if entry.subject is not stored.subject:  # it was built again, perhaps from another folder
                    self._revised[identity] = replace(entry.subject, model_s=stored.subject.model_s)

    def add(self, entry: Entry, attempt: Attempt) -> None:
        """Commit a run. If another command has just made the same one, the first to end stands."""
        with self._writing() as sql:
            place = (self._entry_row(sql, entry), attempt.kind, attempt.repeat, *attempt.limits)
            sql.execute(
                "DELETE FROM runs WHERE (entry, kind, repeat, time_limit, memory_limit_mb) = (?, ?, ?, ?, ?)"
                " AND status IN (?, ?)",
                (*place, *UNANSWERED),
            )
            sql.execute(
                "INSERT INTO runs (entry, kind, repeat, time_limit, memory_limit_mb, invocation, ended,"
                " status, found, build_s, solve_s, cpu_s, peak_mb, details)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                (*place, self._invocation, time.time(), *run_row(attempt.run)),
            )

    def add_witness(self, entry: Entry) -> None:
        with self._writing() as sql:
            row = self._entry_row(sql, entry)
            sql.execute("UPDATE entries SET witness = ? WHERE id = ?", (as_json(entry.witness), row))

    def mark_reused(self) -> None:
        """A report shows what was asked for last, so going back to an older model or limit must be recorded."""
        with self._writing() as sql:
            rows = [(self._invocation, row) for row in self._reused]
            sql.executemany("UPDATE entries SET invocation = ? WHERE id = ?", rows)
            details = [(subject_details(subject), identity) for identity, subject in self._revised.items()]
            sql.executemany("UPDATE instances SET details = ? WHERE identity = ?", details)

    def close(self) -> None:
        self._database.close()

    def _entry_row(self, sql: Connection, entry: Entry) -> int:
        identity, setup = subject_identity(entry.subject), self._setup_rows[id(entry.setup)]
        sql.execute(
            "INSERT INTO instances (identity, details) VALUES (?, ?)"
            " ON CONFLICT (identity) DO UPDATE SET details = excluded.details",
            (identity, subject_details(entry.subject)),
        )
        (instance,) = sql.execute("SELECT id FROM instances WHERE identity = ?", (identity,)).fetchone()
        sql.execute(
            "INSERT INTO entries (instance, setup, invocation) VALUES (?, ?, ?)"
            " ON CONFLICT (instance, setup) DO UPDATE SET invocation = excluded.invocation",
            (instance, setup, self._invocation),
        )
        (row,) = sql.execute("SELECT id FROM entries WHERE (instance, setup) = (?, ?)", (instance, setup)).fetchone()
        return int(row)

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with self._lock, self._database.transaction(writes=True) as sql:
            yield sql

"""Runs every contestant on every instance, and keeps what has finished if it is stopped."""

import pickle
from collections.abc import Iterable

from cpcompare.formats.source import Instance
from cpcompare.harness.isolation import Batch, Workers
from cpcompare.harness.plan import Entry, Protocol, schedule
from cpcompare.harness.progress import Progress
from cpcompare.harness.results import InstanceResult
from cpcompare.harness.verify import judge
from cpcompare.model.checker import Checker
from cpcompare.solvers.registry import Contestant


def run_instances(
    instances: Iterable[Instance],
    contestants: list[Contestant],
    protocol: Protocol,
    progress: Progress,
    finished: list[InstanceResult],
) -> None:
    """Append each instance's result to `finished`. One that is interrupted is judged on the runs that it has."""
    with Workers(progress.say) as workers:
        for instance in instances:
            entries = [Entry(contestant) for contestant in contestants]
            try:
                progress.show("loading the solvers")
                workers.prepare(contestants)
                _run_entries(instance, entries, protocol, workers, progress)
            finally:
                if any(entry.timed for entry in entries):
                    finished.append(judge(instance, entries, protocol.first))
            progress.advance()


def _run_entries(
    instance: Instance, entries: list[Entry], protocol: Protocol, workers: Workers, progress: Progress
) -> None:
    pickled_model = pickle.dumps(instance.model)
    checker = Checker(instance.model)
    for entry, task, runs in schedule(entries, protocol):
        progress.show(f"{instance.label}: {entry.contestant.label}{' (audit)' * task.counters}")
        shown: Batch = []
        run = workers.run(entry.contestant, pickled_model, task, shown.extend)
        run.invalid = checker.first_fault(shown)
        runs.append(run)

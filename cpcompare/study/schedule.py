"""Which runs an instance still needs, in what order, and the job for each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cpcompare.execution.job import Experiment, Job
from cpcompare.execution.result import Result
from cpcompare.execution.run import AUDIT, TIMED
from cpcompare.model.goal import Goal
from cpcompare.search.task import Task
from cpcompare.study.study import Study

CHECKED_SOLUTIONS = 1000
MEASURABLE_S = 0.01


class Step(NamedTuple):
    result: Result
    kind: str
    job: Job


def is_finished(result: Result, study: Study) -> bool:
    has_answered = (len(result.timed) >= study.repeats_of(result) and not _needs_audit(result)) or result.failure
    return bool(has_answered) and not _experiments_due(result, study)


def schedule(results: list[Result], study: Study) -> Iterator[list[Step]]:
    """The missing runs, given that they join their results. Those of one list may be made side by side.

    Repeats take turns, so that drift favours nobody.
    """
    for repeat in range(max(map(study.repeats_of, results), default=0)):
        if all(is_finished(result, study) for result in results):
            return
        harmless = []
        for result in results:
            if len(result.timed) == repeat < study.repeats_of(result) and not result.failure:
                yield [Step(result, TIMED, _timed_job(result))]
            if _needs_audit(result) and not result.failure:
                if not study.show and _leaves_room(result, len(results)):  # a figure that is shown may be a time
                    harmless.append(result)
                else:
                    yield [_audit(result)]
        if harmless:
            yield list(map(_audit, sorted(harmless, key=lambda each: -(each.time_s or 0))))
    for result in results:
        while due := _experiments_due(result, study):
            yield [Step(result, due[0].name, _job(result, Task(result.limits.seconds, result.goal), due[0]))]


def _leaves_room(result: Result, rivals: int) -> bool:
    """It times no techniques, shares no file with another solver, and so many like it fit well in a run's memory."""
    is_light = 4 * rivals * (result.peak_mb or 0) < result.limits.megabytes
    return "by_technique" not in result.figures and result.spec.is_self_contained and is_light


def _needs_audit(result: Result) -> bool:
    """A timed run's one solution is checked already, so there an audit could add only the nodes."""
    if result.audits or result.goal is Goal.COUNT:
        return not result.audits
    return result.node_kind != "branches" and all(run.nodes is None for run in result.timed)


def _experiments_due(result: Result, study: Study) -> list[Experiment]:
    return [
        each
        for each in study.experiments(result.spec)
        if each.name not in result.runs and not (each.needs_answer and result.failure)
    ]


def _job(result: Result, task: Task, experiment: Experiment | None = None) -> Job:
    if result.pays_for_reading and not experiment:
        task = replace(task, spent_s=result.instance.model_s or 0)
    task = replace(task, original=result.instance.original_for(result.spec.solver.reads))
    return Job(result.spec, result.instance.pickled_model, task, result.limits.megabytes, experiment=experiment)


def _timed_job(result: Result) -> Job:
    pays_for_startup = result.is_whole_process and not result.spec.runs_programs
    return replace(_job(result, _timed_task(result)), measurable_s=MEASURABLE_S, pays_for_startup=pays_for_startup)


def _timed_task(result: Result) -> Task:
    """One solution costs nothing to read, and another run might well find a different one."""
    return Task(result.limits.seconds, result.goal, shown=result.goal is Goal.FIRST and result.verify == "sets")


def _audit(result: Result) -> Step:
    in_full = result.verify == "sets"
    fingerprint = in_full and result.goal is Goal.COUNT
    task = Task(
        result.limits.seconds, result.goal, shown=CHECKED_SOLUTIONS * in_full, fingerprint=fingerprint, counters=True
    )
    return Step(result, AUDIT, _job(result, task))

"""Compare solvers on models, as the arguments or a study file say."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar

from cpcompare.analysis.figures import listed_names, names_to_show
from cpcompare.api.results import Comparison
from cpcompare.errors import InputError
from cpcompare.execution.cluster.pool import ClusterPool
from cpcompare.execution.memory import megabytes
from cpcompare.execution.pool import LocalPool, Pool
from cpcompare.execution.progress import Progress
from cpcompare.formats.registry import ModelLike, with_their_data
from cpcompare.interpreter import any_number_of_digits, rare_garbage_collection
from cpcompare.model.goal import Goal, asked_goal
from cpcompare.report.destinations import check_folder
from cpcompare.signals import keeping
from cpcompare.solvers.registry import DEFAULT_SOLVERS
from cpcompare.store.writing import Store
from cpcompare.study.plan import plan
from cpcompare.study.runner import Runner
from cpcompare.study.study import Study
from cpcompare.study.study_file import is_study_file, read_study

AnyComparison = TypeVar("AnyComparison", bound=Comparison)

STANDARD: list[tuple[ModelLike, Mapping[str, Any]]] = [
    ("queens", {"n": [8, 10]}),
    ("permutations", {"n": 4, "k": 3, "first": 1, "first_gap": 2}),
    ("permutations", {"n": 8, "min_gap": 2}),
    ("golomb", {"n": 6}),
]


def compare(
    model: ModelLike | list[ModelLike] | None = None,
    solvers: Iterable[str] | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    repeats: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | str | None = None,
    first: bool | None = None,
    count: bool | None = None,
    best: bool | None = None,
    answers: str | PathLike[str] | None = None,
    verify: Literal["sets", "counts"] | None = None,
    compare: str | None = None,
    separate_answers: bool | None = None,
    skip_larger: str | None = None,
    jobs: int | None = None,
    db: str | PathLike[str] | None = None,
    rerun: bool = False,
    show: str | Iterable[str] | None = None,
    ablate: bool | None = None,
    techniques: str | Iterable[str] | None = None,
    logs: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    command: str | None = None,
) -> Comparison:
    """Run each solver on each instance, check that they agree, and return their counters and times.

    `model` is a Model, a build function, a bundled model's name, a path, a list of those, or a study file; with none,
    this is the standard comparison. `params` gives each parameter a value or a sweep, as in `{"n": range(4, 11)}`.
    The other arguments are the options of `cpcompare run`, with its defaults, and override a study file's.
    `command` is kept with the results as the way to repeat them.
    """
    given: dict[str, Any] = {
        "solvers": solvers,
        "solver_folder": None if solvers is None else Path(),
        "goal": asked_goal(first, count),
        "best": best,
        "answers": None if answers is None else Path(answers),
        "separate_answers": separate_answers,
        "repeats": repeats,
        "time_limit": time_limit,
        "memory_limit": None if memory_limit is None else megabytes(memory_limit),
        "verify": verify,
        "compare": compare,
        "skip_larger": skip_larger,
        "jobs": jobs,
        "db": None if db is None else Path(db),
        "rerun": rerun,
        "show": None if show is None else names_to_show(show),
        "ablate": True if techniques and ablate is None else ablate,
        "techniques": None if techniques is None else listed_names(techniques, "technique"),
        "logs": None if logs is None else Path(logs),
    }
    study = study_of(model, params or {})
    if first or count or best:  # it replaces whichever of the three a study file asks for
        study = replace(study, goal=None, best=False)
    study = replace(study, **{name: value for name, value in given.items() if value is not None})
    if (first is False and study.goal is Goal.FIRST) or (count is False and study.goal is Goal.COUNT):
        study = replace(study, goal=None)
    if scheduler is not None and jobs not in (None, 1):
        raise InputError("a cluster makes one run on each of its workers: leave out --jobs")
    return carry_out(study, scheduler, command, Comparison)


def study_of(model: ModelLike | list[ModelLike] | None, params: Mapping[str, Any]) -> Study:
    if model is None:
        if params:
            raise InputError("name the model that the parameters are for")
        return Study(STANDARD, DEFAULT_SOLVERS)  # the same on each instance, so that the standings cover them all
    models: Sequence[ModelLike] = model if isinstance(model, list) else [model]
    if not any(map(is_study_file, models)):
        return Study([(each, params) for each in with_their_data(models)])
    if len(models) > 1:
        raise InputError("a study file stands alone: name the other models inside it")
    study = read_study(Path(str(models[0])))
    return replace(study, models=[(each, {**given, **params}) for each, given in study.models])


@rare_garbage_collection()
@any_number_of_digits()
def carry_out(study: Study, scheduler: str | None, command: str | None, kind: type[AnyComparison]) -> AnyComparison:
    planned, specs = plan(study), study.specs()
    if study.logs:
        check_folder(study.logs)
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(study.db))) if study.db else None
        progress = stack.enter_context(Progress(len(planned)))
        pool: Pool
        if scheduler is None:
            pool = LocalPool(specs, study.jobs, progress.say)
        else:
            pool = ClusterPool(scheduler, specs, store.last_machine if store else None, progress.say)
        stack.callback(pool.close)
        if isinstance(pool, LocalPool) and not (store and store.last_machine):  # a store may hold every run
            pool.start_early([spec for spec in specs if study.solvers or spec.name in DEFAULT_SOLVERS])
        runner = Runner(study, specs, pool, store, progress)

        def finished(partial: bool = True) -> AnyComparison:
            if store and isinstance(sys.exception(), KeyboardInterrupt):
                progress.say(f"the finished runs are in {study.db}: the same command goes on from here")
            commands = [command] if command else []
            return kind(
                runner.environment,
                runner.judged(),
                commands=commands,
                partial=partial,
                show=list(study.show),
                ablate=study.ablate,
                introduction=study.introduction,
                sources=study.sources,
            )

        with keeping(finished):
            runner.run(planned, command)
            if runner.reused:
                progress.say(f"{runner.reused:,} runs came from {study.db}")
            return finished(partial=False)

"""List a model's solutions."""

import math
import pickle
import sys
from collections.abc import Generator, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

from cpcompare.errors import InputError, SolverError
from cpcompare.formats.registry import ModelLike, find_source
from cpcompare.harness import plan
from cpcompare.harness.isolation import Batch, Workers
from cpcompare.harness.results import Run, Status
from cpcompare.model.expressions import Value
from cpcompare.model.model import Model
from cpcompare.search.tally import Task

LEXICOGRAPHIC = "backtrack"


def solve(
    model: ModelLike,
    solver: str | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    limit: int | None = None,
    time_limit: float = math.inf,
) -> Iterator[tuple[Value, ...]]:
    """Yield solutions as they are found, each as the variables' values in declared order.

    They come in lexicographic order unless a solver is named. Raises TimeoutError at the time limit, and SolverError
    if the solver fails.
    """
    instance = find_source(model).only_instance(params or {})
    return chain.from_iterable(solution_batches(instance.model, solver, limit, time_limit))


def solution_batches(model: Model, solver: str | None, limit: int | None, time_limit: float) -> Generator[Batch]:
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")
    plan.refuse_bad_time_limit(time_limit)
    task = Task(time_limit, first=limit == 1, limit=limit or math.inf, shown=math.inf)
    (contestant,) = plan.contestants([solver or LEXICOGRAPHIC], task.first)

    def batches() -> Generator[Batch]:
        with Workers(partial(print, file=sys.stderr)) as workers:
            for reply in workers.stream(contestant, pickle.dumps(model), task):
                if not isinstance(reply, Run):
                    yield reply
                elif reply.status is Status.TIMEOUT:
                    raise TimeoutError(f"stopped at the time limit of {time_limit:g} s: there may be more solutions")
                elif not reply.is_complete:
                    raise SolverError(f"{contestant.label}: {reply.status}: {reply.message or 'it ran out'}")

    return batches()

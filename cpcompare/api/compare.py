"""Compare solvers on a model."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from cpcompare.api.comparison import Comparison, Interrupted
from cpcompare.errors import InputError
from cpcompare.formats.registry import ModelLike, find_source
from cpcompare.harness import plan
from cpcompare.harness.environment import environment
from cpcompare.harness.progress import Progress
from cpcompare.harness.session import run_instances
from cpcompare.solvers.registry import DEFAULT_SOLVERS

STANDARD: list[tuple[ModelLike, Mapping[str, Any]]] = [
    ("queens", {"n": [8, 10]}),
    ("permutations", {"n": 4, "k": 3, "first": 1, "first_gap": 2}),
    ("permutations", {"n": 8, "min_gap": 2}),
]


class Abandoned(InputError):
    """An instance could not be built. `finished` holds the results of those before it."""

    def __init__(self, cause: InputError, finished: Comparison) -> None:
        super().__init__(*cause.args)
        self.finished = finished


def compare(
    model: ModelLike | list[ModelLike] | None = None,
    solvers: Iterable[str] = DEFAULT_SOLVERS,
    *,
    params: Mapping[str, Any] | None = None,
    repeats: int = 1,
    time_limit: float = 60.0,
    first: bool = False,
    verify: Literal["sets", "counts"] = "sets",
) -> Comparison:
    """Run each solver on each instance, check that they agree, and return their counters and times.

    `model` is a Model, a build function, a bundled model's name, a path, or a list of those; with none, this is the
    standard comparison. `params` gives each parameter a value or a sweep, as in `{"n": range(4, 11)}`.
    """
    if model is None and params:
        raise InputError("name the model that the parameters are for")
    models = model if isinstance(model, list) else [model]
    asked = STANDARD if model is None else [(each, params or {}) for each in models if each is not None]
    sources = [(find_source(each), given) for each, given in asked]
    jobs = [(source, setting) for source, given in sources for setting in source.settings(given)]
    protocol = plan.Protocol(repeats, time_limit, first, verify)
    contestants = plan.contestants(solvers, first)

    comparison = Comparison(environment(contestants), [])
    instances = (source.instance(setting) for source, setting in jobs)
    try:
        with Progress(len(jobs)) as progress:
            run_instances(instances, contestants, protocol, progress, comparison.instances)
    except KeyboardInterrupt:
        raise Interrupted(comparison) from None
    except InputError as error:
        raise Abandoned(error, comparison) from error.__cause__
    return comparison

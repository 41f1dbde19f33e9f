"""Results along a sweep: one point for each setting, over all its seeds, and the growth from point to point."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap
from operator import attrgetter
from typing import Any

from cpcompare.analysis.optimisation import best_known, relative_gap, value_of
from cpcompare.analysis.statistics import growth_factor, quantile
from cpcompare.execution.result import Conditions, Judgement, Result
from cpcompare.formats.source import label
from cpcompare.model.goal import Goal
from cpcompare.ratio import Ratio
from cpcompare.solvers.base import NodeKind
from cpcompare.verification.verdict import JudgedInstance, Verdict

SEED = "seed"
FEWEST_POINTS = 3


@dataclass(kw_only=True)
class Typical:
    """One contestant at one point. An unsolved instance ranks above all, so a median that falls on one is None.

    A wrong answer counts as unsolved, and a disputed one is left out.
    """

    contestant: str
    node_kind: NodeKind
    given: int
    solved: int
    satisfiable: int  # of those that it solved
    unverified: int
    conditions: list[Conditions]  # under which it solved them
    time_s: float | None
    nodes: float | None
    spread_s: tuple[float, float] | None  # the least and the most of its times on those that it solved
    at_best: int | None = None  # under the goal `optimum`, those on which it reached the best known value
    gap_to_best: float | None = None  # and the median of its gaps to that value


@dataclass(kw_only=True)
class Point:
    """The instances that differ only in `seed`."""

    model: str
    params: dict[str, Any]
    goal: Goal
    seeds: list[Any]  # empty where the model has none
    verdicts: dict[Verdict, int]
    answered: int
    satisfiable: int  # of those answered
    contestants: list[Typical]

    @property
    def label(self) -> str:
        return label(self.model, self.params)


@dataclass(frozen=True)
class Fit:
    factor: Ratio
    r_squared: float


@dataclass(kw_only=True)
class Growth:
    """The factor by which a contestant's figures grow when one parameter rises by `step` and the others stay."""

    model: str
    params: dict[str, Any]  # those that stay
    goal: Goal
    contestant: str
    node_kind: NodeKind
    parameter: str
    step: float
    values: list[float]  # those that the fit covers
    left_out: list[float]  # those at which the contestant has no time, or one taken under other conditions
    time: Fit
    nodes: Fit | None


def points(instances: list[JudgedInstance]) -> list[Point]:
    groups = defaultdict(list)
    for position, instance in enumerate(instances):
        setting = (instance.model, instance.goal, repr(_without(instance.params, SEED)))
        groups[setting if SEED in instance.params else position].append(instance)
    return list(map(_point, groups.values()))


def growth(points: list[Point]) -> list[Growth]:
    lines = defaultdict(list)
    for point in points:
        for name, value in point.params.items():
            if type(value) in (int, float):
                lines[point.model, point.goal, name, repr(_without(point.params, name))].append(point)
    return [each for (_, _, name, _), line in lines.items() if len(line) >= FEWEST_POINTS for each in _fits(line, name)]


def undisputed(instance: JudgedInstance) -> list[Result]:
    return [result for result in instance.results if result.judgement is not Judgement.DISPUTED]


def _point(instances: list[JudgedInstance]) -> Point:
    results, gaps = defaultdict(list), defaultdict(list)
    for instance in instances:
        for result in undisputed(instance):
            results[result.contestant].append(result)
            if result.goal is Goal.OPTIMUM and (value := value_of(result)) is not None:
                best = best_known(instance, result)
                gaps[result.contestant].append(relative_gap(value, value if best is None else best))
    answers = list(map(_has_a_solution, instances))
    return Point(
        model=instances[0].model,
        params=_without(instances[0].params, SEED),
        goal=instances[0].goal,
        seeds=[instance.params[SEED] for instance in instances if SEED in instance.params],
        verdicts=dict(Counter(instance.verdict for instance in instances)),
        answered=len(answers) - answers.count(None),
        satisfiable=sum(map(bool, answers)),
        contestants=[_typical(own, gaps[name]) for name, own in results.items()],
    )


def _has_a_solution(instance: JudgedInstance) -> bool | None:
    if instance.goal is Goal.OPTIMUM and instance.satisfiable is not None:
        return instance.satisfiable
    return next((each.found > 0 for each in instance.results if each.stands), None)


def _typical(results: list[Result], gaps: list[float]) -> Typical:
    solved = [result for result in results if result.stands]
    times = [result.time_s or 0.0 for result in solved]
    return Typical(
        contestant=results[0].contestant,
        node_kind=results[0].node_kind,
        given=len(results),
        solved=len(solved),
        satisfiable=sum(result.found > 0 for result in solved),
        unverified=sum(result.is_unverified for result in solved),
        conditions=list(starmap(Conditions, dict.fromkeys(map(attrgetter(*Conditions._fields), solved)))),
        time_s=_median_of(len(results), times),
        nodes=_median_of(len(results), [result.nodes for result in solved if result.nodes is not None]),
        spread_s=(min(times), max(times)) if times else None,
        at_best=gaps.count(0) if results[0].goal is Goal.OPTIMUM else None,
        gap_to_best=_median_of(len(results), gaps),
    )


def _median_of(size: int, known: list[Any]) -> float | None:
    return quantile(sorted(known), size, 0.5)


def _fits(line: list[Point], parameter: str) -> Iterator[Growth]:
    curves: defaultdict[str, dict[float, Typical]] = defaultdict(dict)
    for point in line:
        for typical in point.contestants:
            curves[typical.contestant][point.params[parameter]] = typical
    swept = sorted({point.params[parameter] for point in line})
    for contestant, curve in curves.items():
        times = _comparable_times(curve)
        step = min((round(high - low, 12) for low, high in pairwise(swept)), default=0)
        if time := _fit(times, step):
            yield Growth(
                model=line[0].model,
                params=_without(line[0].params, parameter),
                goal=line[0].goal,
                contestant=contestant,
                node_kind=next(iter(curve.values())).node_kind,
                parameter=parameter,
                step=step,
                values=list(times),
                left_out=[value for value in swept if value not in times],
                time=time,
                nodes=_fit({value: nodes for value in times if (nodes := curve[value].nodes)}, step),
            )


def _comparable_times(curve: dict[float, Typical]) -> dict[float, float]:
    """The most that were taken under the same conditions."""
    alike: defaultdict[Conditions, dict[float, float]] = defaultdict(dict)
    for value, typical in sorted(curve.items()):
        if typical.time_s and len(typical.conditions) == 1:
            alike[typical.conditions[0]][value] = typical.time_s
    return max(alike.values(), key=len, default={})


def _fit(figures: dict[float, float], step: float) -> Fit | None:
    if len(figures) < FEWEST_POINTS or not step:
        return None
    return Fit(*growth_factor([value / step for value in figures], list(figures.values())))


def _without(params: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in params.items() if key != name}

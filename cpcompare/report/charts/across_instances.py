"""Nodes against time, the cactus plot and the performance profile. These rank, so they show verified answers only."""

import math
from collections.abc import Iterator

from cpcompare.harness.results import InstanceResult, Result, Verdict
from cpcompare.report.charts.chart import Axis, Chart, Mark, Pen, Series, sentences
from cpcompare.report.charts.marks import NODES, TIME
from cpcompare.report.numbers import counted, ratio

MANY = 10  # instances
MOST_FAINT = 100  # instances


def nodes_against_time(instances: list[InstanceResult], pens: dict[str, Pen]) -> Iterator[Chart]:
    fields = [(instance, field) for instance in _verified(instances) if len(field := _counting(instance)) > 1]
    if all(len({each.nodes for each in field}) == 1 for _, field in fields):
        return
    hardest, field = max(fields, key=lambda pair: (len(pair[1]), max(each.nodes or 0 for each in pair[1])))
    others = [field for instance, field in fields[:: math.ceil(len(fields) / MOST_FAINT)] if instance is not hardest]
    marks: dict[str, list[Mark]] = {name: [] for name in pens}
    for result in (result for other in others for result in other):
        marks[result.contestant].append(Mark(result.nodes or 0, result.time_s, kind="faint"))
    for result in field:
        marks[result.contestant].append(Mark(result.nodes or 0, result.time_s, result.spread_s))
    yield Chart(
        name="nodes against time",
        title=f"Nodes against time: {hardest.label}",
        caption=sentences(
            "Above and to the left of another mark, a solver tried fewer assignments yet took longer.",
            _worst_bargain(field),
            bool(others) and f"The faint marks are {counted(len(others), 'other instance')}.",
            any(each.node_kind == "branches" for each in hardest.results) and "Counts of branches are left out.",
        ),
        x=NODES,
        y=TIME,
        series=[Series(name, pens[name], marks[name]) for name in pens if marks[name]],
        form="dots",
    )


def cactus_and_profile(instances: list[InstanceResult], pens: dict[str, Pen]) -> Iterator[Chart]:
    shared = [instance for instance in _verified(instances) if len(instance.results) == len(pens)]
    if len(shared) < MANY or len(pens) < 2:
        return
    times: dict[str, list[float]] = {name: [] for name in pens}
    ratios: dict[str, list[float]] = {name: [] for name in pens}
    for result in (result for instance in shared for result in instance.results):
        if result.vs_fastest and result.time_s:
            times[result.contestant].append(result.time_s)
            ratios[result.contestant].append(result.vs_fastest.value)
    covered = f"the {counted(len(shared), 'verified instance')} that every solver was given"
    idle = [name for name in pens if not times[name]]
    unsolved = bool(idle) and f"None was solved by {', '.join(idle)}."
    yield Chart(
        name="cactus",
        title="Cactus plot",
        caption=sentences(
            f"Each solver's times in rising order, on {covered}. Lower and further right is better.", unsolved
        ),
        x=Axis("instances solved"),
        y=Axis("time for each", "seconds", log=True),
        series=[
            Series(name, pens[name], [Mark(*each) for each in enumerate(sorted(times[name]), 1)])
            for name in pens
            if times[name]
        ],
    )
    widest = 1.2 * max((factor for factors in ratios.values() for factor in factors), default=1)
    yield Chart(
        name="performance profile",
        title="Performance profile",
        caption=sentences(
            f"Of {covered}, the share that each solved within a factor of the fastest. Higher is better.", unsolved
        ),
        x=Axis("time over the fastest solver's", "ratio", log=True),
        y=Axis("instances", "share"),
        series=[Series(name, pens[name], _profile(ratios[name], len(shared), widest)) for name in pens if ratios[name]],
        form="steps",
    )


def _profile(ratios: list[float], instances: int, widest: float) -> list[Mark]:
    shares = {1.0: 0.0} | {factor: rank / instances for rank, factor in enumerate(sorted(ratios), 1)}
    return [Mark(*step) for step in (shares | {widest: len(ratios) / instances}).items()]


def _verified(instances: list[InstanceResult]) -> list[InstanceResult]:
    return [instance for instance in instances if instance.verdict is Verdict.VERIFIED]


def _counting(instance: InstanceResult) -> list[Result]:
    return [each for each in instance.results if each.vs_fastest and each.node_kind == "assignments" and each.nodes]


def _worst_bargain(field: list[Result]) -> str | None:
    """The contestant with the fewest nodes, if it is surely slower than the fastest and that tried more."""
    leanest, fastest = min(field, key=lambda each: each.nodes or 0), min(field, key=lambda each: each.time_s or 0)
    saving = (fastest.nodes or 0) / (leanest.nodes or 1)
    if saving < 1.05 or not leanest.spread_s or not fastest.spread_s or leanest.spread_s[0] <= fastest.spread_s[1]:
        return None
    cost = ratio((leanest.time_s or 0) / (fastest.time_s or 1))
    fewer = f"{min(0.99, 1 - 1 / saving):.0%} fewer"
    return f"Here {leanest.contestant} tries {fewer} than {fastest.contestant} but takes {cost} as long."

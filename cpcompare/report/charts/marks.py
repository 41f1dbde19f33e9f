"""How a result becomes a mark, and the words that explain the kinds of mark."""

from collections.abc import Iterable

from cpcompare.harness.results import Result, Status
from cpcompare.report.charts.chart import Axis, Series, sentences
from cpcompare.report.comparison_table import BRANCHES_MARK, BRANCHES_NOTE

NOTABLE_MB = 20
TIME = Axis("time", "seconds", log=True)
NODES = Axis("nodes", log=True)


def counter_name(result: Result) -> str:
    return result.contestant + BRANCHES_MARK * (result.node_kind == "branches")


def limit_reached(results: Iterable[Result]) -> float | None:
    return min((each.time_limit for each in results if each.status is Status.TIMEOUT and each.time_limit), default=None)


def key(series: list[Series]) -> str:
    kinds = {mark.kind for each in series for mark in each.marks if mark.y is not None}
    return sentences(
        "at least" in kinds and "An arrow is a run that was cut short: the true figure lies beyond it.",
        "unverified" in kinds and "A hollow mark is unverified.",
        any(each.is_dashed for each in series) and BRANCHES_NOTE,
    )

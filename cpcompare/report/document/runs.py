"""The listing of every contestant on every instance."""

import math
from typing import Any

from cpcompare.analysis.figures import failures, shown_figures
from cpcompare.analysis.findings import Findings
from cpcompare.analysis.optimisation import gap, time_to_best, value_of
from cpcompare.analysis.seeds import OverSeeds
from cpcompare.execution.result import Result
from cpcompare.execution.run import Status
from cpcompare.formats.source import label
from cpcompare.report.cells import ANSWERS, COLUMNS, TIMES, figure_cells, shown_cells, shown_columns
from cpcompare.report.comparison_table import legend, verdict_cell
from cpcompare.report.document.alerts import TROUBLES
from cpcompare.report.document.parts import Row, SortableTable, Tone
from cpcompare.verification.verdict import JudgedInstance, Verdict

NAME_HEADERS = ["instance", "solver"]


def runs(findings: Findings) -> SortableTable:
    instances = findings.merged
    shared = _shared_params(instances)
    columns = shown_columns(findings.show)
    results, texts, keys = [], [], []
    for place, instance in enumerate(instances):
        whole_label = instance.label
        own = {name: value for name, value in instance.params.items() if name not in shared}
        name = label(instance.model, own) if shared else whole_label
        for result in instance.results:
            words = {"solver": result.contestant, "verdict": _verdict(instance, result)}
            results.append((_tone(result), whole_label, _words(result, instance.verdict)))
            texts.append(text := figure_cells(result, instance) | words | {"instance": name})
            keys.append(key := _sort_keys(result) | words | {"instance": place})
            if columns:
                text |= shown_cells(result, findings.show)
                key |= _shown_keys(result, findings.show)
    headers = [*NAME_HEADERS, *COLUMNS, *columns.values(), "verdict"]
    headers = [column for column in headers if any(row.get(column) for row in texts)]
    cells = zip(*([row.get(column, "") for row in texts] for column in headers), strict=True)
    ranks = zip(*(_ranks([row.get(column) for row in keys]) for column in headers), strict=True)
    rows = [Row(text, rank, *rest) for text, rank, rest in zip(cells, ranks, results, strict=True)]
    notes = [f"{label('Every instance has', shared)}."] * bool(shared) + list(legend(instances))
    return SortableTable(headers, rows, len(NAME_HEADERS), notes, label("", shared))


def _shared_params(instances: list[JudgedInstance]) -> dict[str, Any]:
    """These are said once, below the table, which keeps it narrow."""
    params = instances[0].params if len(instances) > 1 else {}
    return dict(pair for pair in params.items() if all(pair in each.params.items() for each in instances))


def _verdict(instance: JudgedInstance, result: Result) -> str:
    """In a mismatch each answer has its own. A run with no answer has no share in the others' verdict."""
    if instance.verdict is Verdict.MISMATCH:
        return result.judgement or ""
    return verdict_cell(instance) if result.is_complete else ""


def _words(result: Result, verdict: Verdict) -> str:
    trouble = "" if result.is_complete else TROUBLES[result.status][0]
    return f"{trouble} {verdict}" if verdict is Verdict.MISMATCH else trouble


def _sort_keys(result: Result) -> dict[str, Any]:
    """By column. A run that timed out or gave up is the slowest. Branches and contradicted answers have no rank."""
    keys: dict[str, Any] = {"seeds solved": result.solved if isinstance(result, OverSeeds) else None}
    if result.is_contradicted:
        return keys
    keys |= {"best": value_of(result), "bound": result.bound, "gap": gap(result), "to best": time_to_best(result)}
    if result.status in (Status.TIMEOUT, Status.UNKNOWN):
        return keys | dict.fromkeys([TIMES[result.goal], "vs fastest"], math.inf)
    if not result.stands:
        return keys
    return keys | {
        ANSWERS[result.goal]: result.answer,
        "nodes": result.nodes if result.node_kind == "assignments" else None,
        "pruned": result.pruned_share,
        TIMES[result.goal]: result.time_s,
        "spread": result.spread_s and result.spread_s[1] - result.spread_s[0],
        "vs fastest": result.vs_fastest and result.vs_fastest.value,
        "failures": failures(result),
        "cpu": result.cpu_s,
        "peak MB": result.peak_mb,
    }


def _shown_keys(result: Result, show: list[str]) -> dict[str, Any]:
    """Numbers come before texts."""
    figures = shown_figures(result, show)
    own = {header: figures[name] for name, header in shown_columns(show).items() if figures[name] is not None}
    return {header: (isinstance(figure, str), figure) for header, figure in own.items()}


def _ranks(keys: list[Any]) -> list[int | None]:
    """A browser's numbers would round a large count, so the order is settled here."""
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys) - {None}))}
    return list(map(ranks.get, keys))


def _tone(result: Result) -> Tone:
    if result.is_contradicted or result.status is Status.ERROR:
        return "bad"
    return "plain" if result.is_complete else "warning"

"""The table of a comparison: a row for each contestant on each instance."""

from collections.abc import Iterable, Iterator, Sequence

from cpcompare.analysis.figures import failures
from cpcompare.analysis.optimisation import cost_of
from cpcompare.analysis.seeds import OverSeeds
from cpcompare.execution.result import WITH_A_TIME, Judgement, Result
from cpcompare.model.goal import Goal
from cpcompare.report.cells import (
    ANSWERS,
    BRANCHES_MARK,
    COLUMNS,
    TIMES,
    figure_cells,
    shown_cells,
    shown_columns,
)
from cpcompare.report.summaries.evidence import is_proved
from cpcompare.report.table import TextTable, mark_least, table_of
from cpcompare.verification.verdict import JudgedInstance, Verdict

BRANCHES_NOTE = (
    f"{BRANCHES_MARK} Branches, the library's own count of decisions: not comparable with assignments tried."
)
FAILURES_NOTE = "failures: the dead ends or conflicts of a search, as each solver counts them."
OPTIMUM_NOTE = "bound: the solver has proved that no solution is better. gap: how far its best value is from that."
SEEDS_NOTE = "A solver with several seeds shows its median over them, with the unsolved ranked last."
LEGEND = {
    "sets": "verified (sets): independent engines found the same set of solutions.",
    "counts": "verified (counts): the count agrees with a known one or another engine's; sets were not compared.",
    "satisfiability": "verified: a checked solution, a second engine or a known answer confirms the answer.",
    "optima": "verified: a second engine or a known answer confirms that no solution is better.",
    None: "unverified: no second engine and no known answer confirms the answer.",
}
CONTRADICTED = {
    Judgement.WRONG: "wrong: the fault is proved to be this solver's, so its figures are not ranked.",
    Judgement.DISPUTED: "disputed: the answers conflict and nothing shows which is right, so they are not ranked.",
}
GOALS = {Goal.COUNT: "all solutions", Goal.FIRST: "the first solution", Goal.OPTIMUM: "the optimum"}


def comparison_table(instances: list[JudgedInstance], title: str = "Results", show: Sequence[str] = ()) -> TextTable:
    rows = [row for instance in instances for row in _rows(instance, show)]
    ratios = [result.vs_fastest for instance in instances for result in instance.results]
    columns = ["instance", "verdict", "solver", *COLUMNS, *shown_columns(show).values()]
    return table_of(columns, rows, 3, notes=list(legend(instances)), title=title, group_columns=2, ratios=ratios)


def _rows(instance: JudgedInstance, show: Sequence[str]) -> list[dict[str, str]]:
    results = instance.results
    rows = [
        {"solver": result.contestant} | figure_cells(result, instance) | shown_cells(result, show) for result in results
    ]
    rows[0] |= {"instance": instance.label, "verdict": verdict_cell(instance)}
    mark_least(rows, TIMES[instance.goal], [each.time_s if each.vs_fastest else None for each in results])
    mark_least(
        rows, "nodes", [each.nodes if each.stands and each.node_kind == "assignments" else None for each in results]
    )
    if instance.goal is Goal.OPTIMUM and not results[0].is_judged_alone:
        mark_least(rows, ANSWERS[Goal.OPTIMUM], list(map(cost_of, results)))
    return rows


def verdict_cell(instance: JudgedInstance) -> str:
    if instance.verdict is Verdict.VERIFIED and instance.goal is Goal.COUNT:
        return f"{instance.verdict} ({instance.compared})"
    return instance.verdict


def contradiction_notes(results: Iterable[Result]) -> list[str]:
    judgements = {result.judgement for result in results}
    return [meaning for judgement, meaning in CONTRADICTED.items() if judgement in judgements]


def legend(instances: list[JudgedInstance]) -> Iterator[str]:
    results = [result for instance in instances for result in instance.results]
    with_figures = [result for result in results if result.status in WITH_A_TIME]
    if any(result.node_kind == "branches" and result.nodes is not None for result in with_figures):
        yield BRANCHES_NOTE
    if any(failures(result) is not None for result in with_figures):
        yield FAILURES_NOTE
    if any(result.bound is not None for result in results):
        yield OPTIMUM_NOTE
    if any(isinstance(result, OverSeeds) for result in results):
        yield SEEDS_NOTE
    agreed = (each for each in instances if each.verdict is not Verdict.MISMATCH)
    kinds = {instance.compared for instance in agreed if not is_proved(instance)}
    if any(result.is_unverified for result in results):
        kinds.add(None)
    yield from (meaning for kind, meaning in LEGEND.items() if kind in kinds)
    yield from contradiction_notes(results)

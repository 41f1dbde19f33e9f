"""Chooses the tables that the comparison supports, and the notes that go below them."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cpcompare.analysis.figures import own_figures, shown_figures
from cpcompare.analysis.findings import Findings
from cpcompare.analysis.statistics import CONFIDENCE
from cpcompare.analysis.sweeps import SEED
from cpcompare.errors import unknown
from cpcompare.execution.run import Status
from cpcompare.report.cells import TIE_MARK
from cpcompare.report.comparison_table import GOALS, comparison_table
from cpcompare.report.numbers import counted, over_seeds
from cpcompare.report.shrink_command import shrink_advice
from cpcompare.report.summaries.ablation import ablation_tables
from cpcompare.report.summaries.conclusion import agreement, conclusion, hint_of_best
from cpcompare.report.summaries.evidence import evidence_notes
from cpcompare.report.summaries.standings import standings_tables
from cpcompare.report.summaries.sweeps import distribution_tables, growth_table, seeds_table
from cpcompare.report.summaries.treatment import treatment_notes
from cpcompare.report.table import TERMINAL_WIDTH, TextTable
from cpcompare.solvers.ablation import AblatedSpec
from cpcompare.verification.verdict import JudgedInstance

MOST_ROWS = 2000
MOST_NOTES = 50
SEE_ALL = "--format csv or json has them all"
PARTIAL = "This report is partial: the study was stopped before all its runs were made."


def tables(findings: Findings, is_brief: bool = False) -> list[TextTable]:
    return marked_if_partial(_tables(findings, is_brief), findings, is_brief)


def marked_if_partial(shown: list[TextTable], findings: Findings, is_brief: bool = False) -> list[TextTable]:
    """Each one, since each may be copied into a paper alone. In a terminal the last is enough."""
    if not findings.partial:
        return shown
    unmarked = shown[:-1] if is_brief else []
    return unmarked + [replace(table, notes=[PARTIAL, *table.notes]) for table in shown[len(unmarked) :]]


def _tables(findings: Findings, is_brief: bool) -> list[TextTable]:
    if not findings.instances:
        return [TextTable([], [], notes=["There are no results."])]
    shown, notes = ([], []) if findings.is_ablation else _comparison_tables(findings)
    shown += ablation_tables(findings.ablations)
    faults = over_seeds(fault_notes(findings.instances))
    if len(faults) > MOST_NOTES:
        faults[MOST_NOTES:] = [f"There are {len(faults) - MOST_NOTES:,} more such notes: {SEE_ALL}."]
    if is_brief and (hint := hint_of_best(findings.instances)):
        notes.append(hint)
    # The faults and the conclusion come last, where a terminal leaves them in sight.
    ending = f"{agreement(findings.instances)}." if findings.is_ablation else conclusion(findings)
    notes += [*remarks(findings, is_brief), *faults, ending]
    shown[-1] = replace(shown[-1], notes=[*shown[-1].notes, *notes])
    return shown


def _comparison_tables(findings: Findings) -> tuple[list[TextTable], list[str]]:
    """With their notes."""
    shown, notes = result_tables(findings), []
    if not shown:
        notes.append(f"{counted(len(findings.results), 'result')} are too many to list: {SEE_ALL}.")
    has_standings = len(findings.instances) > 1 or not shown
    if len(findings.distributions) <= MOST_ROWS // 10:
        shown += distribution_tables(findings.distributions)
    if has_standings:
        shown += standings_tables(findings)
    if len(findings.growth) > MOST_ROWS // 10:
        notes.append(f"{len(findings.growth):,} fits of growth are too many to list: --format json has them all.")
    elif findings.growth:
        shown.append(growth_table(findings.growth))

    if any(ratio and ratio.low is not None for table in shown for ratio in table.ratios):
        notes.append(
            f"Brackets hold {CONFIDENCE:.0%} confidence intervals; {TIE_MARK} marks a ratio within the noise of 1."
        )
    return shown, notes


def remarks(findings: Findings, is_brief: bool) -> list[str]:
    """All that qualifies the figures and is no fault."""
    notes = [
        *missing_figures(findings),
        *_not_ablated(findings),
        *evidence_notes(findings.instances),
        *treatment_notes(findings, is_brief),
        *over_seeds(findings.caveats),
    ]
    wrap = partial(textwrap.wrap, width=TERMINAL_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [line for note in notes for line in wrap(note)] if is_brief else notes


def missing_figures(findings: Findings) -> Iterator[str]:
    for name in findings.show:
        if all(shown_figures(result, [name])[name] is None for result in findings.results):
            given = dict.fromkeys(each for result in findings.results for each in own_figures(result))
            yield f"Not shown: {unknown('figure', name, [each for each in given if '.' not in each or '.' in name])}"


def _not_ablated(findings: Findings) -> Iterator[str]:
    if findings.ablate and not findings.partial:
        whole = {each.spec.removal.whole for each in findings.results if isinstance(each.spec, AblatedSpec)}
        others = [each for each in findings.results if not (isinstance(each.spec, AblatedSpec) or each.solver in whole)]
        if names := ", ".join(dict.fromkeys(each.spec.unseeded_label for each in others)):
            yield f"Not ablated, since no technique that was asked for is on under this goal: {names}."


def result_tables(findings: Findings) -> list[TextTable]:
    """A row for each result, or for each median over seeds. None where those would be too many to read."""
    if not 0 < len(findings.points) * len(findings.standings.contestants) <= MOST_ROWS:
        return []
    has_medians = len(findings.points) < len(findings.instances)
    listed = [instance for instance in findings.merged if not (has_medians and SEED in instance.params)]
    goals = dict.fromkeys(instance.goal for instance in listed)
    titles = {goal: f"Results for {GOALS[goal]}" if len(goals) > 1 else "Results" for goal in goals}
    shown = [
        comparison_table([each for each in listed if each.goal is goal], titles[goal], findings.show) for goal in goals
    ]
    if has_medians:
        shown.append(seeds_table([point for point in findings.points if point.seeds]))
    return _without_repeated_notes(shown)


def _without_repeated_notes(shown: list[TextTable]) -> list[TextTable]:
    """Each stays below the last table that needs it."""
    return [
        replace(table, notes=[note for note in table.notes if not any(note in later.notes for later in shown[after:])])
        for after, table in enumerate(shown, 1)
    ]


def fault_notes(instances: list[JudgedInstance]) -> Iterator[str]:
    """The gravest first."""
    for instance in instances:
        for disagreement in instance.disagreements:
            yield f"MISMATCH on {instance.label}: {disagreement}."
        if instance.disagreements and (advice := shrink_advice(instance)):
            yield advice
    noted = [(each, result) for each in instances for result in each.results if result.message]
    for instance, result in sorted(noted, key=lambda pair: pair[1].status is not Status.ERROR):
        if result.status is not Status.SKIPPED:
            status, message = "" if result.is_complete else f"{result.status}: ", str(result.message)
            yield f"{result.contestant} on {instance.label}: {status}{message.removesuffix('.')}."
    for instance in instances:
        for result in instance.results:
            if fault := result.proof_fault:
                yield f"{result.contestant} on {instance.label}: its proof was not accepted: {fault}."

"""What went wrong, and what a reader must know before trusting the figures. The gravest comes first."""

from collections import defaultdict
from collections.abc import Iterator

from cpcompare.analysis.findings import Findings
from cpcompare.execution.result import Result
from cpcompare.execution.run import Status
from cpcompare.report.document.parts import Alert, Tone
from cpcompare.report.numbers import SEED_NUMBER, a_few, counted, over_seeds
from cpcompare.report.shrink_command import shrink_advice
from cpcompare.report.summaries.evidence import evidence_notes
from cpcompare.report.tables import PARTIAL, missing_figures

MOST_ITEMS = 12
MOST_NAMED = 4
CAVEATS = "Before you trust the times"
TROUBLES: dict[Status, tuple[str, Tone]] = {
    Status.ERROR: ("failed with an error", "bad"),
    Status.TIMEOUT: ("timed out", "warning"),
    Status.UNKNOWN: ("given up by the solver", "warning"),
    Status.MEMORY: ("ran out of memory", "warning"),
    Status.SKIPPED: ("skipped after a time-out on a smaller size", "warning"),
    Status.UNSUPPORTED: ("not supported by the solver", "warning"),
    Status.COMPLETE: ("with a remark", "plain"),
}


def alerts(findings: Findings) -> Iterator[Alert]:
    if findings.partial:
        yield Alert("PARTIAL", [PARTIAL], "warning")
    if disputed := [instance for instance in findings.instances if instance.disagreements]:
        items = [f"{each.label}: {disagreement}." for each in disputed for disagreement in each.disagreements]
        advice = next(filter(None, map(shrink_advice, disputed)), None)
        headline = f"MISMATCH on {counted(len(disputed), 'instance')}: a contradicted answer is in no ranking or chart"
        yield Alert(headline, [*_few(items), *filter(None, [advice])], "bad")

    places: defaultdict[Status, dict[tuple[str, ...], list[tuple[str, str]]]] = defaultdict(dict)
    for instance in findings.instances:
        for result in instance.results:
            if result.message or not result.is_complete:
                kind = (SEED_NUMBER.sub("", result.contestant), _cause(result))
                places[result.status].setdefault(kind, []).append((result.contestant, instance.label))
    for status, (what, tone) in TROUBLES.items():
        if groups := places[status]:
            items = [f"{_who_and_where(runs)}{cause.removesuffix('.')}." for (_, cause), runs in groups.items()]
            yield Alert(f"{counted(sum(map(len, groups.values())), 'run')} {what}", _few(items), tone)
    faulty = [(each, result) for each in findings.instances for result in each.results if result.proof_fault]
    if items := [f"{result.contestant} on {each.label}: {result.proof_fault}." for each, result in faulty]:
        yield Alert(f"{counted(len(items), 'proof')} not accepted", _few(items), "warning")
    if notes := evidence_notes(findings.instances):
        yield Alert("What the verdicts rest on", _few(notes), "plain")
    if notes := list(missing_figures(findings)):
        yield Alert("Figures that no solver gave", notes, "plain")
    if findings.caveats:
        yield Alert(CAVEATS, over_seeds(findings.caveats), "warning")


def _who_and_where(runs: list[tuple[str, str]]) -> str:
    (name,), labels = (over_seeds(dict.fromkeys(side)) for side in zip(*runs, strict=True))
    return f"{name} on {a_few(labels, MOST_NAMED)}"


def _cause(result: Result) -> str:
    if result.status is Status.TIMEOUT and result.time_limit:
        return f", at the limit of {result.time_limit:g} s"
    return f": {result.message}" if result.message and result.status is not Status.SKIPPED else ""


def _few(items: list[str]) -> list[str]:
    more = len(items := over_seeds(items)) - MOST_ITEMS
    return items[:MOST_ITEMS] + [f"There are {more:,} more: CSV and JSON have them all."] * (more > 0)

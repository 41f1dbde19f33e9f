"""What a report opens with: whether the solvers agree, which was fastest, and which needed the least search."""

from cpcompare.harness.findings import Findings
from cpcompare.harness.results import InstanceResult, Verdict
from cpcompare.harness.statistics import Ratio
from cpcompare.report.charts.chart import sentences
from cpcompare.report.charts.marks import NOTABLE_MB
from cpcompare.report.comparison_table import TIE_MARK
from cpcompare.report.document.agreement import agreement
from cpcompare.report.document.parts import Answer
from cpcompare.report.numbers import counted, ratio, ratio_with_interval, seconds, whole

FASTEST, FEWEST, MEMORY = "Which was fastest?", "Which visited the fewest nodes?", "Which needed the most memory?"


def answers(findings: Findings) -> list[Answer]:
    if not findings.instances:
        return []
    agreed = agreement(findings.instances)
    verified = [instance for instance in findings.instances if instance.verdict is Verdict.VERIFIED]
    if len(findings.standings.contestants) < 2:
        return [agreed]
    if not verified:
        return [agreed, *(Answer(question, "Not ranked", "No answer was verified.") for question in (FASTEST, FEWEST))]
    return [agreed, _fastest(findings), _fewest_nodes(verified), *_most_memory(verified)]


def _fastest(findings: Findings) -> Answer:
    if len(findings.machines) > 1:
        return Answer(FASTEST, "Not ranked", "The times come from different kinds of machine.")
    if len(findings.instances) == 1:
        return _fastest_on(findings.instances[0])
    standings = findings.standings
    best = next(each for each in standings.contestants if each.contestant == standings.baseline)
    rivals = [each for each in standings.contestants if each is not best]
    ratios = {each.contestant: each.vs_baseline for each in rivals if each.vs_baseline}
    detail = sentences(
        f"Each one's time over that of {best.contestant}, as a geometric mean on the verified instances both solved."
        if ratios
        else "No rival finished the same verified instance.",
        all(each.solved < best.solved for each in rivals)
        and f"{best.contestant} solved the most, {best.solved:,} of {standings.instances:,}.",
        _on_the_hardest(findings.instances),
        findings.has_mismatch and "An instance with a mismatch counts for nobody.",
    )
    champion = max(standings.contestants, key=lambda each: each.wins)
    if not standings.winner and 2 * champion.wins > standings.instances:
        headline = f"{champion.contestant}, on {champion.wins:,} of {standings.instances:,}"
    else:
        headline = _with_lead(standings.winner, ratios)
    return Answer(FASTEST, headline, detail, ranking=_ranked(best.contestant, ratios))


def _on_the_hardest(instances: list[InstanceResult]) -> str | None:
    """A mean across sizes says little of the largest, where the lead is often far from it."""
    raced = [each for each in instances if len(each.results) > 1 and all(result.vs_fastest for result in each.results)]
    hardest = max(raced, key=lambda each: sum(result.time_s or 0 for result in each.results), default=None)
    if not hardest or not hardest.winner:
        return None
    lead = sorted(result.vs_fastest.value for result in hardest.results if result.vs_fastest)[1]
    return f"On {hardest.label}, the hardest that all finished, {hardest.winner} led by {ratio(lead)}."


def _fastest_on(instance: InstanceResult) -> Answer:
    if not instance.fastest:
        return Answer(FASTEST, "Not ranked", "No time was measured.")
    best = instance[instance.fastest]
    ratios = {each.contestant: each.vs_fastest for each in instance.results if each.vs_fastest and each is not best}
    took = f"{best.contestant} took {seconds(best.time_s)}"
    detail = sentences(
        f"{took}, and these are multiples of that." if ratios else f"{took}, and no other solver finished.",
        best.repeats < 2 and "One timed run cannot tell a lead from noise.",
    )
    return Answer(FASTEST, _with_lead(instance.winner, ratios), detail, ranking=_ranked(best.contestant, ratios))


def _with_lead(winner: str | None, ratios: dict[str, Ratio]) -> str:
    if winner and ratios:
        return f"{winner}, by {ratio(min(each.value for each in ratios.values()))}"
    return winner or "No clear winner"


def _ranked(baseline: str, rivals: dict[str, Ratio]) -> list[tuple[str, str]]:
    ratios = {baseline: Ratio(1.0)} | rivals if rivals else {}
    return [
        (name, ratio_with_interval(ratios[name], TIE_MARK)) for name in sorted(ratios, key=lambda n: ratios[n].value)
    ]


def _fewest_nodes(verified: list[InstanceResult]) -> Answer:
    fields = [
        [each for each in instance.results if each.is_complete and each.nodes is not None] for instance in verified
    ]
    branching = dict.fromkeys(each.contestant for field in fields for each in field if each.node_kind == "branches")
    aside = bool(branching) and f"Branches are not comparable, which leaves out {', '.join(branching)}."
    tallies = [
        {each.contestant: each.nodes or 0 for each in field if each.contestant not in branching} for field in fields
    ]
    names = dict.fromkeys(name for tally in tallies for name in tally)
    shared = [tally for tally in tallies if len(tally) == len(names)]
    if len(names) < 2 or not shared:
        return Answer(
            FEWEST, "Not ranked", sentences("No instance has two solvers' complete counts of assignments.", aside)
        )

    totals = {name: sum(tally[name] for tally in shared) for name in names}
    leaders = [name for name, total in totals.items() if total == min(totals.values())]
    scope = f" in all, on the {counted(len(shared), 'verified instance')} that each finished" * (len(verified) > 1)
    return Answer(
        FEWEST,
        "A tie" if len(leaders) > 1 else leaders[0],
        sentences(f"Assignments tried{scope}.", aside),
        ranking=[(name, whole(totals[name])) for name in sorted(totals, key=totals.__getitem__)],
    )


def _most_memory(verified: list[InstanceResult]) -> list[Answer]:
    """Asked only where some run needed much."""
    peaks = [{each.contestant: each.peak_mb or 0 for each in one.results if each.is_complete} for one in verified]
    instance, peak = max(zip(verified, peaks, strict=True), key=lambda pair: max(pair[1].values()))
    names = sorted(peak, key=lambda name: -peak[name])
    if len(names) < 2 or peak[names[0]] < max(NOTABLE_MB, 2 * peak[names[1]]):
        return []
    ranking = [(name, f"{peak[name]:,.1f} MB") for name in names]
    return [Answer(MEMORY, names[0], f"The highest peak, on {instance.label}.", ranking=ranking)]

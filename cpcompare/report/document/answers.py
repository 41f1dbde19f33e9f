"""What a report opens with: whether the solvers agree, which was fastest, and which tried the fewest assignments."""

from collections import Counter

from cpcompare.harness.findings import Findings
from cpcompare.harness.results import InstanceResult, Verdict
from cpcompare.harness.statistics import Ratio
from cpcompare.report.charts.chart import sentences
from cpcompare.report.document.parts import Answer
from cpcompare.report.numbers import counted, ratio, ratio_with_interval, seconds, whole

AGREEMENT, FASTEST, FEWEST = "Do they agree?", "Which was fastest?", "Which visited the fewest nodes?"
MOST_RIVALS = 4
EVIDENCE = {
    "sets": "independent engines found the same set of solutions",
    "counts": "the count matches a published one or another engine's",
    "satisfiability": "the answer matches a published count or another engine's",
}


def answers(findings: Findings) -> list[Answer]:
    if not findings.instances:
        return []
    verified = [instance for instance in findings.instances if instance.verdict is Verdict.VERIFIED]
    if len(findings.standings.contestants) < 2:
        return [_agreement(findings.instances, verified)]
    if not verified:
        unranked = "Not ranked", "No answer was verified."
        return [_agreement(findings.instances, verified), Answer(FASTEST, *unranked), Answer(FEWEST, *unranked)]
    return [_agreement(findings.instances, verified), _fastest(findings), _fewest_nodes(verified)]


def _agreement(instances: list[InstanceResult], verified: list[InstanceResult]) -> Answer:
    def on(number: int) -> str:
        return (
            "Here" if len(instances) == 1 else f"On {'all ' * (number == len(instances))}{counted(number, 'instance')}"
        )

    finishers = [sum(result.is_complete for result in instance.results) for instance in instances]
    disputed = sum(instance.verdict is Verdict.MISMATCH for instance in instances)
    unanswered = sum(each.verdict is Verdict.UNVERIFIED and not n for each, n in zip(instances, finishers, strict=True))
    unconfirmed = len(instances) - len(verified) - disputed - unanswered
    detail = sentences(
        bool(disputed) and f"{on(disputed)} the answers conflict, so at least one is wrong.",
        *(f"{on(n)} {EVIDENCE[str(kind)]}." for kind, n in Counter(each.compared for each in verified).items()),
        bool(unconfirmed) and f"{on(unconfirmed)} no second engine and no published count confirms the answer.",
        bool(unanswered) and f"{on(unanswered)} no solver finished.",
        len(instances) == 1 and _the_answer(instances[0]),
    )
    if disputed:
        return Answer(AGREEMENT, "No: mismatch", detail, "bad")
    if unanswered == len(instances):
        return Answer(AGREEMENT, "No solver finished", detail, "warning")
    if len(verified) < len(instances):
        headline = f"{len(verified):,} of {len(instances):,} verified" if verified else "Unverified"
        return Answer(AGREEMENT, headline, detail, "warning")
    if max(finishers) < 2:
        return Answer(AGREEMENT, "Yes, with the published count", detail, "good")
    is_whole = all(n == len(instance.results) for instance, n in zip(instances, finishers, strict=True))
    return Answer(AGREEMENT, "Yes, all agree" if is_whole else "Yes, all that finished", detail, "good")


def _the_answer(instance: InstanceResult) -> str | None:
    if instance.satisfiable is not None:
        return f"There is {'a' if instance.satisfiable else 'no'} solution."
    return None if instance.count is None else f"The count is {whole(instance.count)}."


def _fastest(findings: Findings) -> Answer:
    if len(findings.machines) > 1:
        return Answer(FASTEST, "Not ranked", "The times come from different kinds of machine.")
    if len(findings.instances) == 1:
        return _fastest_on(findings.instances[0])
    standings = findings.standings
    best = next(each for each in standings.contestants if each.contestant == standings.baseline)
    rivals = [each for each in standings.contestants if each is not best]
    ratios = {each.contestant: each.vs_baseline for each in rivals if each.vs_baseline}
    solved_most = all(each.solved < best.solved for each in rivals)
    mean = "By geometric mean over the verified instances that both solved,"
    detail = sentences(
        solved_most and f"{best.contestant} solved the most: {best.solved:,} of {standings.instances:,}.",
        f"{mean} {_as_long(ratios, best.contestant)}" if ratios else "No rival finished the same verified instance.",
        _on_the_hardest(findings.instances),
    )
    if standings.winner:
        return Answer(FASTEST, _with_lead(standings.winner, ratios), detail)
    champion = max(standings.contestants, key=lambda each: each.wins)
    if 2 * champion.wins > standings.instances:
        headline = f"{champion.contestant}, on {champion.wins:,} of {standings.instances:,}"
        return Answer(FASTEST, headline, detail)
    return Answer(FASTEST, "No clear winner", detail)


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
    detail = sentences(
        f"{best.contestant} took {seconds(best.time_s)}.",
        f"Beside it, {_as_long(ratios)}" if ratios else "No other solver finished.",
        best.repeats < 2 and "One timed run cannot tell a lead from noise.",
    )
    return Answer(FASTEST, _with_lead(instance.winner, ratios) if instance.winner else "No clear winner", detail)


def _with_lead(winner: str, ratios: dict[str, Ratio]) -> str:
    return f"{winner}, by {ratio(min(each.value for each in ratios.values()))}" if ratios else winner


def _as_long(ratios: dict[str, Ratio], baseline: str = "") -> str:
    (name, factor), *others = sorted(ratios.items(), key=lambda pair: pair[1].value)[:MOST_RIVALS]
    nearest = f"{name} took {ratio_with_interval(factor)} as long" + f" as {baseline}" * bool(baseline)
    return _listed([nearest, *(f"{name} {ratio_with_interval(factor)}" for name, factor in others)], len(ratios))


def _fewest_nodes(verified: list[InstanceResult]) -> Answer:
    finished = [
        [each for each in instance.results if each.is_complete and each.nodes is not None] for instance in verified
    ]
    branching = dict.fromkeys(each.contestant for field in finished for each in field if each.node_kind == "branches")
    aside = bool(branching) and f"Branches are not comparable, which leaves out {', '.join(branching)}."
    tallies = [
        {each.contestant: each.nodes or 0 for each in field if each.contestant not in branching} for field in finished
    ]
    names = dict.fromkeys(name for tally in tallies for name in tally)
    shared = [tally for tally in tallies if len(tally) == len(names)]
    if len(names) < 2 or not shared:
        cause = (
            "Fewer than two solvers have a count of assignments"
            if len(names) < 2
            else "They finished no instance in common"
        )
        return Answer(FEWEST, "Not ranked", sentences(f"{cause}.", aside))

    totals = dict(sorted(((name, sum(tally[name] for tally in shared)) for name in names), key=lambda pair: pair[1]))
    least = min(totals.values())
    leaders = [name for name, total in totals.items() if total == least]
    others = [
        f"{name} {ratio(total / least) if least else whole(total)}" for name, total in totals.items() if total > least
    ]
    scope = f" in all, on the {counted(len(shared), 'verified instance')} that each finished" * (len(verified) > 1)
    detail = sentences(
        f"{' and '.join(leaders) + ' each' if 1 < len(leaders) < len(names) else 'Each' if leaders[1:] else 'It'} "
        f"tried {counted(least, 'assignment')}{scope}.",
        bool(others) and f"Beside that: {_listed(others[:MOST_RIVALS], len(others))}",
        aside,
    )
    return Answer(FEWEST, "A tie" if leaders[1:] else leaders[0], detail)


def _listed(nearest: list[str], total: int) -> str:
    return "; ".join(nearest) + f"; and {total - len(nearest):,} further behind" * (total > len(nearest)) + "."

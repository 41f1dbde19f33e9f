"""What a reader must know before trusting the times."""

from collections.abc import Iterable, Iterator

from cpcompare.execution.result import Result
from cpcompare.verification.verdict import JudgedInstance


def of_conditions(results: list[Result], machines: list[str]) -> Iterator[str]:
    if len(machines) > 1:
        yield f"The times come from different kinds of machine, so do not compare them: {'; '.join(machines)}."
    if (jobs := max((result.jobs for result in results), default=1)) > 1:
        yield f"Up to {jobs} runs shared a machine, which can slow each of them."
    if len(shares := sorted({result.jobs for result in results if result.is_timed})) > 1:
        listed = ", ".join(map(str, shares))
        yield f"The times were taken under different --jobs, so do not compare them: {listed}."
    if len(limits := {result.time_limit or float("inf") for result in results}) > 1:
        yield f"The time limits differ, from {min(limits):g} s to {max(limits):g} s."
    if disturbed := [result for result in results if result.was_disturbed]:
        yield f"The machine was busy with other work, which slowed {_listed(disturbed)}."
    if greedy := [result for result in results if result.used_extra_threads]:
        yield f"More threads were busy than the solver declares, and shared its cores: {_listed(greedy)}."


def of_repeats(merged: list[JudgedInstance]) -> Iterator[str]:
    ranked = ([each for each in instance.results if each.vs_fastest] for instance in merged)
    if any(len(rivals) > 1 and any(each.repeats == 1 for each in rivals) for rivals in ranked):
        yield "With one timed run, an instance has no intervals and no winner: use --repeats 5."


def of_what_is_timed(results: list[Result]) -> Iterator[str]:
    if any(result.reading_s for result in results):
        yield "The times include reading the instance file, since an outside program must read it too."
    if len({result.is_whole_process for result in results if result.is_timed}) > 1:
        yield "Some times include start-up and others do not, so they are not ranked: run the solvers in one command."
    elif any(result.startup_s for result in results):
        yield "Beside an outside program, every time includes the solver's start-up, and every peak its base memory."
    yield from _of_figures([result for result in results if result.figures])


def _of_figures(results: list[Result]) -> Iterator[str]:
    slowed = {each.solver: each.figures["interpreted"] for each in results if "interpreted" in each.figures}
    yield from (f"The time of {solver} is interpreted: {cause}." for solver, cause in slowed.items())
    for solver in dict.fromkeys(each.solver for each in results if "unexplained" in each.figures):
        yield f"The learning of {solver} was weakened: a propagator gave no reason for some of its changes."
    for solver in dict.fromkeys(each.solver for each in results if each.figures.get("repeatable") is False):
        yield f"The search of {solver} is not repeatable, since it depends on the timing of its threads."
    checked = [each for each in results if "checked_reasons" in each.figures]
    for solver in dict.fromkeys(each.solver for each in checked):
        right, undecided = (
            sum(each.figures[name] for each in checked if each.solver == solver)
            for name in ("checked_reasons", "undecided_reasons")
        )
        yield f"The time of {solver} includes a check of {right:,} reasons. {undecided:,} were too large to decide."
    shortcuts: dict[str, set[str]] = {}
    for each in results:
        if "shortcut" in each.figures:
            shortcuts.setdefault(each.solver, set()).add(each.figures["shortcut"])
    for solver, ways in shortcuts.items():
        yield (
            f"Instead of visiting every solution, {solver} made long counts with {' or '.join(sorted(ways))}, "
            "and its nodes and times are those of that search: shortcuts=off enumerates."
        )


def _listed(results: Iterable[Result]) -> str:
    """Each solver, with its instance or the number of them."""
    labels: dict[str, list[str]] = {}
    for result in results:
        labels.setdefault(result.spec.unseeded_label, []).append(result.instance.label)
    places = (
        (solver, own[0] if len(set(own)) == 1 else f"{len(set(own)):,} instances") for solver, own in labels.items()
    )
    return ", ".join(f"{solver} on {place}" for solver, place in places)

"""What was changed on the way to each solver: decompositions, guidance left aside, and its library's settings."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import starmap

from cpcompare.analysis.seeds import OverSeeds
from cpcompare.execution.run import Run
from cpcompare.solvers.ablation import AblatedSpec
from cpcompare.verification.verdict import JudgedInstance


@dataclass
class Treatment:
    contestant: str
    decomposed: Counter[str] = field(default_factory=Counter)  # each kind, with the number of instances
    not_followed: Counter[str] = field(default_factory=Counter)  # each hint or annotation, likewise
    library_settings: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # with each value


def treatments(merged: list[JudgedInstance]) -> list[Treatment]:
    """Of the contestants for which anything was changed. One that only lacks a technique would repeat another's."""
    found: dict[str, list[list[Run]]] = defaultdict(list)
    for instance in merged:
        for result in instance.results:
            own = result.seeds if isinstance(result, OverSeeds) else (result,)
            runs = [each.timed[0] for each in own if each.timed and _was_treated(each.timed[0])]
            if runs and not isinstance(result.spec, AblatedSpec):
                found[result.contestant].append(runs)
    return list(starmap(_treatment, found.items()))


def _treatment(contestant: str, by_instance: list[list[Run]]) -> Treatment:
    treatment = Treatment(contestant)
    for runs in by_instance:
        treatment.decomposed.update({kind for run in runs for kind in run.decomposed})
        treatment.not_followed.update({part for run in runs for part in run.not_followed})
        for name, value in (pair for run in runs for pair in run.figures.get("library_settings", {}).items()):
            treatment.library_settings[name].add(value)
    return treatment


def _was_treated(run: Run) -> bool:
    return bool(run.decomposed or run.not_followed or run.figures.get("library_settings"))

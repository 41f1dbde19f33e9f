"""Hunt for a solver's faults with random models."""

import math
import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from os import PathLike
from pathlib import Path

from cpcompare.errors import InputError
from cpcompare.execution.job import refuse_bad_time_limit
from cpcompare.execution.progress import Progress
from cpcompare.execution.workers import Workers
from cpcompare.fuzzing.draft import Draft
from cpcompare.fuzzing.flat_models import flat_model
from cpcompare.fuzzing.medium_models import medium_model
from cpcompare.fuzzing.medium_trial import MediumTrial, setting_in_turn
from cpcompare.fuzzing.random_models import varied_model, with_objective
from cpcompare.fuzzing.shrinking import shrink
from cpcompare.fuzzing.strength.report import Strength, strengths_of
from cpcompare.fuzzing.trial import Fault, Question, Trial
from cpcompare.model.domains import is_wide
from cpcompare.model.evaluator import candidates
from cpcompare.model.goal import Goal
from cpcompare.model.model import Model
from cpcompare.report.destinations import check_folder, write_bytes
from cpcompare.signals import keeping
from cpcompare.solvers.naming import find_solver, named_solvers
from cpcompare.solvers.propagate import Propagate
from cpcompare.solvers.registry import EXTERNAL_SOLVERS, SOLVERS
from cpcompare.solvers.settings import every_setting
from cpcompare.solvers.spec import SolverSpec
from cpcompare.verification.replay import can_be_replayed

SHRINKING_S = 60.0
SMALL_FOR_A_MEDIUM = 25  # models
HANG_WHILE_SHRINKING_S = 0.2
OTHER_QUESTIONS = (Question.AUDIT, Question.COUNT, Question.FIRST, Question.OPTIMUM)


@dataclass(frozen=True)
class Failure:
    """A solver's first fault, on the smallest model that still shows it."""

    solver: str
    seed: int
    fault: Fault
    question: Question
    model: Model
    source: str  # of a model file
    path: Path | None = None
    is_medium: bool = False

    def __str__(self) -> str:
        found = f"{'medium ' * self.is_medium}seed {self.seed}: {self.fault.description}"
        if self.path is None:
            return f"{found}\n\n{self.source}"
        goal = self.question.goal
        asked = [f"--{goal}"] if goal is Goal.FIRST or (goal is Goal.COUNT and self.model.objective) else []
        command = ["cpcompare", "run", str(self.path), "-s", self.solver, "-s", "brute-force", *asked]
        if self.is_medium:
            command = ["cpcompare", "fuzz", "-s", self.solver, "--seed", str(self.seed), "-n", "1", "--medium", "1"]
            found += f"\n  its model is {self.path}"
        return f"{found}\n  to see it again: {shlex.join(command)}"


@dataclass
class Record:
    """What became of one solver. Its settings take turns, and its first failure ends its part."""

    name: str
    settings: list[SolverSpec]
    named: SolverSpec | None = None  # as it was asked for
    models: int = 0
    unsupported: int = 0
    unknown: int = 0  # the models on which it gave up, which is no fault
    failure: Failure | None = None
    medium_models: int = 0
    reached: Counter[str] = field(default_factory=Counter)  # on how many of those each technique had something to do
    strengths: list[Strength] = field(default_factory=list)  # for each kind of constraint whose level it names

    @property
    def is_faulty(self) -> bool:
        return bool(self.failure) or any(strength.fault for strength in self.strengths)

    def turns(self, seed: int) -> Iterator[tuple[SolverSpec, Question]]:
        """Each model is listed, and then put to one of the other questions."""
        lap, place = divmod(seed, len(OTHER_QUESTIONS))
        for question, turn in [(Question.LIST, seed), (OTHER_QUESTIONS[place], lap)]:
            rotated = (self.settings[(turn + step) % len(self.settings)] for step in range(len(self.settings)))
            if willing := next((each for each in rotated if each.accepts(question.goal)), None):
                yield willing, question

    def __str__(self) -> str:
        notes = [f"{self.models:,} model{'s' * (self.models != 1)}"]
        notes += [f"{self.medium_models:,} medium"] * bool(self.medium_models)
        notes += [f"{len(self.settings)} settings in turn"] * (len(self.settings) > 1)
        notes += [f"{self.unsupported:,} unsupported"] * bool(self.unsupported)
        notes += [f"gave up on {self.unknown:,}"] * bool(self.unknown)
        reached = ", ".join(f"{technique} {count}" for technique, count in sorted(self.reached.items()))
        verdict = f"{self.name}: {'FAILED' if self.is_faulty else 'no fault'} ({', '.join(notes)})"
        return f"{verdict}\n  medium models that reached each technique: {reached}" if reached else verdict


@dataclass(repr=False)
class FuzzReport:
    records: list[Record] = field(default_factory=list)

    @property
    def failures(self) -> list[Failure]:
        return [record.failure for record in self.records if record.failure]

    @property
    def is_empty(self) -> bool:
        return not any(record.models for record in self.records)

    def render(self, format: str = "text") -> str:
        """Text is its only format."""
        return repr(self)

    def __repr__(self) -> str:
        strengths = [strength for record in self.records for strength in record.strengths]
        return "\n\n".join(["\n".join(map(str, self.records)), *map(str, [*strengths, *self.failures])])


def fuzz(
    solvers: Iterable[str] | None = None,
    *,
    all_settings: bool = False,
    models: int = 300,
    medium: int | None = None,
    seed: int = 0,
    time_limit: float = 5.0,
    folder: str | PathLike[str] | None = None,
) -> FuzzReport:
    """Hold solvers to the definition of random models, whose seeds count up from `seed`, and shrink what fails.

    With `all_settings`, the combinations of each solver's options take turns. With no solvers named, it does that for
    the built-in ones. Given a folder, it writes each minimal model there as soon as it is found.

    A solver that optimises also gets `medium` models, by default one for every 25 if it is `propagate`, and else none.
    """
    if models < 1:
        raise InputError(f"the number of models must be 1 or more, not {models}")
    if medium is not None and medium < 0:
        raise InputError(f"the number of medium models must be 0 or more, not {medium}")
    if folder is not None:
        if not os.path.isdir(folder):  # noqa: PTH112 (Path raises for a name that is too long)
            raise InputError(f"there is no folder {folder}")
        check_folder(Path(folder))
    refuse_bad_time_limit(time_limit)
    records = _records(solvers, all_settings)
    with keeping(lambda: FuzzReport(records)):
        _hunt(records, range(seed, seed + models), medium, time_limit, None if folder is None else Path(folder))
    return FuzzReport(records)


def _hunt(records: list[Record], seeds: range, medium: int | None, time_limit: float, folder: Path | None) -> None:
    with Progress(len(seeds), "model") as progress, Workers(progress.say) as workers:
        for record in records:
            record.strengths = strengths_of(record.named, workers, len(seeds), seeds.start) if record.named else []
        for seed in seeds:
            if not (remaining := [record for record in records if not record.failure]):
                break
            progress.show(f"seed {seed}")
            trial = Trial(with_objective((flat_model if seed % 5 == 3 else varied_model)(seed), seed))
            for record in remaining:
                found = _try(record, trial, seed, workers, time_limit)
                record.models += 1
                if found:
                    spec, question, fault = found
                    # This stands if the shrinking is interrupted.
                    record.failure = Failure(
                        spec.typed, seed, fault, question, trial.model, Draft.of(trial.model).source
                    )
                    progress.say(f"seed {seed}: {fault.description}; shrinking the model")
                    failure = _shrunk(*found, trial.model, seed, workers, time_limit)
                    record.failure = failure if folder is None else _saved(failure, folder)
            progress.advance()
        if medium is None:
            records, medium = (
                [each for each in records if can_be_replayed(each.settings[0])],
                len(seeds) // SMALL_FOR_A_MEDIUM,
            )
        for seed in range(seeds.start, seeds.start + medium):
            progress.show(f"medium seed {seed}")
            _try_medium([record for record in records if not record.failure], seed, workers, time_limit, folder)


def _try_medium(records: list[Record], seed: int, workers: Workers, time_limit: float, folder: Path | None) -> None:
    """Such a model is not shrunk, because a smaller one would no longer reach the techniques."""
    willing = [(record, [each for each in record.settings if each.accepts(Goal.OPTIMUM)]) for record in records]
    if not any(settings for _, settings in willing):
        return
    trial = MediumTrial(medium_model(seed), workers, time_limit)
    for record, settings in willing:
        if not settings:
            continue
        spec = setting_in_turn(settings, seed)
        fault = trial.fault(spec)
        record.medium_models += 1
        record.reached.update(trial.reached)
        if fault:
            failure = Failure(
                spec.typed, seed, fault, Question.OPTIMUM, trial.model, Draft.of(trial.model).source, is_medium=True
            )
            record.failure = failure if folder is None else _saved(failure, folder)


def _records(solvers: Iterable[str] | None, all_settings: bool) -> list[Record]:
    if solvers is None:
        installed = [
            find_solver(name)
            for name, kind in (SOLVERS | EXTERNAL_SOLVERS).items()
            if not (kind.is_outside or kind.missing())
        ]
        return [Record(each.label, settings) for each in installed if (settings := every_setting(each))]
    named = named_solvers(solvers)
    for spec in named:
        if not spec.accepts(Goal.FIRST):
            spec.check(Goal.COUNT)
    return [Record(each.label, every_setting(each) if all_settings else _with_checks(each), each) for each in named]


def _with_checks(spec: SolverSpec) -> list[SolverSpec]:
    """A propagator's file also takes turns under the check, in a search that asks for its reasons."""
    if not (isinstance(spec.solver, Propagate) and spec.solver.all_files) or "check" in spec.options:
        return [spec]
    learning = "" if spec.options.keys() & {"learn", "branch"} else ",learn=on"
    return [spec, find_solver(f"{spec.typed},check=files{learning}")]


def _try(
    record: Record, trial: Trial, seed: int, workers: Workers, time_limit: float
) -> tuple[SolverSpec, Question, Fault] | None:
    has_given_up = False
    for spec, question in record.turns(seed):
        if fault := trial.fault(workers, spec, question, time_limit):
            if fault.kind == "unsupported":
                record.unsupported += 1
                break
            if fault.kind != "unknown":
                return spec, question, fault
            has_given_up = True
    record.unknown += has_given_up
    return None


def _shrunk(
    spec: SolverSpec, question: Question, fault: Fault, model: Model, seed: int, workers: Workers, time_limit: float
) -> Failure:
    def same_fault(smaller: Model, seconds: float) -> Fault | None:
        if any(map(is_wide, candidates(smaller))):  # no constraint narrows it any more, so it cannot be listed
            return None
        found = Trial(smaller).fault(workers, spec, question, seconds)
        return found if found and found.kind == fault.kind else None

    patience = min(time_limit, HANG_WHILE_SHRINKING_S if fault.kind == "hang" else math.inf)
    deadline, draft = time.monotonic() + SHRINKING_S, Draft.of(model)
    smallest = shrink(draft, lambda smaller: same_fault(smaller, patience), lambda: time.monotonic() < deadline)
    # If it only seemed to hang, or its fault comes and goes, the model that did fail is kept.
    if smallest.model and (confirmed := same_fault(smallest.model, time_limit)):
        draft, model, fault = smallest, smallest.model, confirmed
    remark = " ".join(f"Shrunk from the fuzz seed {seed}: {fault.description}".split())
    known = f"def known_count() -> int:\n    return {len(Trial(model).solutions)}\n"
    if (optimum := Trial(model).optimum) is not None:
        known += f"\n\ndef known_optimum() -> int:\n    return {optimum}\n"
    return Failure(spec.typed, seed, fault, question, model, f"# {remark}\n{draft.source}\n\n{known}")


def _saved(failure: Failure, folder: Path) -> Failure:
    """Under a name that no other file has."""
    solver = re.sub(r"\W+", "_", Path(find_solver(failure.solver).name).stem)
    names = (f"fuzz_{solver}_{failure.seed}{f'_{copy}' * (copy > 1)}.py" for copy in count(1))
    source = failure.source.encode()
    path = next(path for path in map(folder.joinpath, names) if not path.exists() or path.read_bytes() == source)
    try:
        if not path.exists():
            write_bytes(path, source)
    except InputError:  # the report then shows the source itself
        return failure
    return replace(failure, path=path)

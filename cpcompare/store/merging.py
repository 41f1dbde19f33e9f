"""Reads several stores as one. Of several versions of a result within a store, the one asked for last stands."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpcompare.analysis.findings import Findings
from cpcompare.execution.inputs import InputKind
from cpcompare.execution.result import Result
from cpcompare.execution.run import TIMED
from cpcompare.formats.source import Instance
from cpcompare.interpreter import lasting_records
from cpcompare.store.reading import Invocation, StoredResult, read_store
from cpcompare.store.rows import setup_of
from cpcompare.verification.verdict import JudgedInstance


@lasting_records()
def stored_comparison(paths: Iterable[Path], judge: Callable[[list[Result]], JudgedInstance]) -> Findings:
    stores = {str(path): [each for each in read_store(path) if each.runs] for path in paths}
    _tell_versions_apart(stores)
    stored = [each for own in stores.values() for each in own]
    current = _without_older_models(stored)
    problems = defaultdict(list)
    for each in current:
        problems[_problem(each)].append(each)

    judged = (results for results in map(_newest_of_each_solver, problems.values()) if any(r.timed for r in results))
    instances = list(map(judge, judged))
    models = {name: rank for rank, name in enumerate(dict.fromkeys(instance.model for instance in instances))}
    instances.sort(key=lambda instance: (models[instance.model], _natural(instance.params)))

    invocations = sorted({each.invocation for each in current}, key=lambda each: each.started)
    commands = list(dict.fromkeys(each.command for each in invocations if each.command))
    distinct = {(run.solve_s, run.build_s, each.row, run.repeat, run.kind) for each in stored for run in each.runs}
    used = sum(len(runs) for instance in instances for result in instance.results for runs in result.runs.values())
    found = Findings(_environment(invocations), instances, max(0, len(distinct) - used), commands)
    if len(texts := {(each.introduction, each.sources) for each in invocations}) == 1:  # or it is of only some results
        found.introduction, found.sources = texts.pop()
    return found


def _tell_versions_apart(stores: dict[str, list[StoredResult]]) -> None:
    """Where the stores last ran different versions of a solver, each version is a contestant of its own."""
    latest: defaultdict[str, dict[str, Result]] = defaultdict(dict)
    for name, stored in stores.items():
        newest = {each.result.solver: each for each in sorted(stored, key=lambda each: each.invocation.started)}
        for solver, each in newest.items():
            latest[solver][name] = replace(each.result, runs={TIMED: each.runs})
    qualifiers = {solver: _version_names(by_store) for solver, by_store in latest.items()}
    for name, stored in stores.items():
        for each in stored:
            each.result.qualifier = qualifiers[each.result.solver][name]


def _version_names(by_store: dict[str, Result]) -> dict[str, str]:
    """By the releases that differ or, where those do not tell, by the first store that has each version."""
    versions = {store: _version(result) for store, result in by_store.items()}
    firsts = {version: store for store, version in reversed(versions.items())}
    if len(firsts) == 1:
        return dict.fromkeys(by_store, "")
    releases = {version: by_store[store].environment.versions for version, store in firsts.items()}
    differing = [
        name for name in next(iter(releases.values())) if len({each.get(name) for each in releases.values()}) > 1
    ]
    names = {version: ", ".join(f"{name} {each.get(name)}" for name in differing) for version, each in releases.items()}
    names = names if len(set(names.values())) == len(names) else firsts
    return {store: f" @ {names[version]}" for store, version in versions.items()}


def _version(result: Result) -> str:
    environment, spec = result.environment, result.spec
    inputs = {name: value for run in result.timed for name, value in run.inputs.items()}
    code = sorted(
        str(value) for name, value in inputs.items() if name.startswith((InputKind.PROGRAM, InputKind.LIBRARY))
    )
    return repr((spec.settings, spec.files_hash, environment.versions, environment.python, environment.code, code))


def _without_older_models(stored: list[StoredResult]) -> list[StoredResult]:
    """Leaves out the runs on a model that its file no longer builds."""
    placed = [(_place(each.result.instance), each) for each in stored]
    last_asked: defaultdict[Any, float] = defaultdict(float)
    for place, each in placed:
        last_asked[place] = max(last_asked[place], each.invocation.started)
    newest = {(place, each.result.model_hash) for place, each in placed if each.invocation.started == last_asked[place]}
    return [each for place, each in placed if (place, each.result.model_hash) in newest]


def _place(instance: Instance) -> tuple[Any, ...]:
    is_anonymous = (instance.name, instance.path) == ("model", None)  # a bare Model is no version of another
    return instance.name, repr(instance.params), instance.model_hash if is_anonymous else instance.path


def _problem(stored: StoredResult) -> tuple[Any, ...]:
    instance, compare = stored.result.instance, stored.invocation.compare
    params = {name: value for name, value in instance.params.items() if name != compare}
    version = instance.source_hash if compare else instance.model_hash
    return instance.name, repr(params), version, stored.result.goal, compare


def _newest_of_each_solver(versions: list[StoredResult]) -> list[Result]:
    """One result for each solver, formulation and kind of machine. On an earlier machine, its name says which."""
    forms: defaultdict[str, dict[str, list[StoredResult]]] = defaultdict(dict)
    for version in versions:
        forms[repr(version.result.instance.params)].setdefault(version.result.contestant, []).append(version)
    results = []
    for solvers in forms.values():
        # An edit that leaves the model as it was may still have corrected its known count.
        newest = max((each for alike in solvers.values() for each in alike), key=lambda each: each.invocation.started)
        instance, compare = newest.result.instance, newest.invocation.compare
        for result in (result for alike in solvers.values() for result in _one_a_machine(alike)):
            result.instance, result.formulation = instance, {compare: instance.params[compare]} if compare else {}
            result.is_judged_alone = newest.invocation.separate_answers
            results.append(result)
    return results


def _one_a_machine(alike: list[StoredResult]) -> Iterator[Result]:
    by_machine = defaultdict(list)
    for version in sorted(alike, key=lambda version: -version.invocation.started):
        by_machine[version.result.machine, version.result.environment.jobs].append(version)
    newest_machine, newest_jobs = next(iter(by_machine))
    for (machine, jobs), versions in by_machine.items():
        result = _pooled(*versions)
        result.qualifier += f" @ {machine}" * (machine != newest_machine) + f" @ --jobs {jobs}" * (jobs != newest_jobs)
        yield result


def _pooled(newest: StoredResult, *older: StoredResult) -> Result:
    """With the same setup's runs from other stores or hosts as more repeats. A copy adds none."""
    result = newest.result
    result.adopt(newest.runs)
    for version in older:
        other = replace(version.result, limits=result.limits)
        other.adopt(version.runs)
        if _circumstances(other) == _circumstances(result):
            for run in other.own_runs:
                if run not in result.own_runs:
                    result.add(run)
    return result


def _circumstances(result: Result) -> tuple[Any, ...]:
    """What must be equal for runs to be repeats of each other."""
    inputs = {pair for run in result.own_runs for pair in run.inputs.items()}
    jobs = {run.jobs for run in result.own_runs}
    return setup_of(result) | {"host": None}, result.revision, result.instance.source_hash, inputs, jobs


def _environment(invocations: list[Invocation]) -> dict[str, Any]:
    """The newest invocation's, with the versions of the solvers that only earlier ones ran."""
    if not invocations:
        return {}
    versions = {name: version for each in invocations for name, version in each.environment["versions"].items()}
    return invocations[-1].environment | {"versions": versions}


def _natural(params: dict[str, Any]) -> list[tuple[str, float, str]]:
    return [
        (name, value, "") if isinstance(value, int | float) else (name, 0, str(value)) for name, value in params.items()
    ]

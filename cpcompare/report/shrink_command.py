"""The command that shrinks the instance of a mismatch."""

import shlex
from pathlib import Path

from cpcompare.execution.result import Judgement, Result
from cpcompare.formats.model_file import bundled_models
from cpcompare.formats.source import Instance
from cpcompare.parameters import as_text
from cpcompare.solvers.naming import written
from cpcompare.study.study import Study
from cpcompare.verification.verdict import JudgedInstance


def shrink_advice(judged: JudgedInstance) -> str | None:
    """None where only a known answer or another formulation differs, since neither holds for a smaller model."""
    for result in sorted(judged.results, key=lambda each: each.judgement is not Judgement.WRONG):
        if result.is_contradicted and (involved := _with_a_rival(result, judged.results)):
            specs = [each.spec.relocated(_near) for each in involved]
            solvers = [written(spec.name, spec.options) or spec.label for spec in specs]
            return f"To shrink {judged.label}: {_command(result, solvers)}"
    return None


def _with_a_rival(result: Result, results: list[Result]) -> list[Result]:
    rivals = [
        each
        for each in results
        if each.model_hash == result.model_hash
        and (each.is_complete or each.found)
        and (each.is_complete, each.answer, each.fingerprint) != (result.is_complete, result.answer, result.fingerprint)
    ]
    rivals.sort(
        key=lambda each: (each.is_contradicted, not each.is_complete, each.instance.sign * (each.objective or 0))
    )
    return [result, *rivals[:1]] if rivals or result.invalid else []


def _command(result: Result, solvers: list[str]) -> str:
    instance, options = result.instance, dict[str, object]()
    if result.goal is not instance.default_goal:
        options[result.goal] = True
    if result.time_limit not in (None, Study.time_limit):
        options["time_limit"] = result.time_limit
    if not instance.path:
        keywords = ({"params": instance.params} if instance.params else {}) | options
        return f"cpcompare.shrink(model, {solvers}{''.join(f', {name}={value!r}' for name, value in keywords.items())})"
    words = [
        _files(instance, Path(instance.path)),
        (f"{name}={as_text(value)}" for name, value in instance.params.items()),
    ]
    words += [("-s", solver) for solver in solvers]
    words += [(f"--{name.replace('_', '-')}", *[f"{value:g}"] * (value is not True)) for name, value in options.items()]
    words += [("-o", f"small-{Path(instance.path).stem}.xml")]  # not the instance itself, nor another's output
    return shlex.join(["cpcompare", "shrink", *(word for group in words for word in group)])


def _files(instance: Instance, path: Path) -> list[str]:
    if (bundled := bundled_models().get(instance.name)) and bundled.resolve() == path:
        return [instance.name]
    data = "+".join(str(_near(Path(file))) for file in instance.data)
    return [str(_near(path)), *filter(None, [data])]


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

"""A source of models: something with parameters that builds one instance for each setting of them."""

import inspect
import math
import pickle
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from cpcompare.errors import InputError
from cpcompare.formats.exchange import Format, Original
from cpcompare.formats.libraries import ANY_MODEL, LIBRARIES, library_of
from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.digest import digest
from cpcompare.model.domains import can_be_listed
from cpcompare.model.expressions import Value
from cpcompare.model.goal import Goal, Sense
from cpcompare.model.model import Model
from cpcompare.parameters import REQUIRED, Parameter, as_text, parameters_of, settings
from cpcompare.processes.children import children_cpu_seconds
from cpcompare.user_code.loading import running
from cpcompare.user_code.provenance import digest_of_files, with_its_imports

SourceCheck: TypeAlias = Callable[[Sequence[Sequence[Any]], int | None, bool], str | None]


class Reading(NamedTuple):
    """A model, and what is known of it only once it has been made."""

    model: Model
    check: SourceCheck | None = None  # holds its solutions against the source that a compiler made it from
    made_from: str = ""  # what decided it besides the source's own code, such as the release of a library
    original: Original | None = None  # the file that a script wrote
    seconds: float | None = None  # of reading that file, which is all that a solver may be charged


class TooSlow(TimeoutError):
    """A compiler did not make the model within the time limit."""

    def __init__(self, message: str, sense: Sense | None) -> None:
        super().__init__(message)
        self.sense = sense


@dataclass(kw_only=True)
class Instance:
    """A model under a name and parameters. The first four fields identify it, and outlast the model."""

    name: str
    params: dict[str, Any]
    source_hash: str | None = None
    model_hash: str = ""
    sense: Sense | None = None  # of its objective, if it has one
    has_wide_ranges: bool = False  # its domains are too large to list
    known_count: int | None = None
    known_optimum: int | None = None
    is_known_satisfiable: bool = False
    model_s: float | None = None
    path: str | None = None
    data: list[str] = field(default_factory=list)  # the paths of the files that are named with it
    compiler: str | None = None  # the program that made the model which all solvers share
    unread: str | None = field(default=None, compare=False)  # why it has no model, after a time-out
    source_check: SourceCheck | None = field(default=None, repr=False, compare=False)
    built: Model | None = field(default=None, repr=False, compare=False)
    original: Callable[[], Original] | None = field(default=None, repr=False, compare=False)
    _pickled: bytes | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def label(self) -> str:
        return label(self.name, self.params)

    @property
    def default_goal(self) -> Goal:
        return Goal.OPTIMUM if self.sense else Goal.COUNT

    @property
    def sign(self) -> int:
        """A value of its objective times this is a cost, of which less is better."""
        return self.sense.sign if self.sense else 1

    @property
    def has_known_solution(self) -> bool:
        return self.is_known_satisfiable or bool(self.known_count) or self.known_optimum is not None

    def has_known_answer(self, goal: Goal) -> bool:
        if self.known_count is None and self.known_optimum is None and not self.is_known_satisfiable:
            return False
        if goal is Goal.OPTIMUM:
            return self.known_count == 0 or self.known_optimum is not None
        return self.known_count is not None or goal is Goal.FIRST

    @property
    def model(self) -> Model:
        assert self.built is not None, "only an instance with runs to make is asked for its model"
        return self.built

    @property
    def pickled_model(self) -> bytes:
        if self._pickled is None:
            with no_garbage_collection():
                self._pickled = pickle.dumps(self.model)
        return self._pickled

    def original_for(self, formats: Collection[Format]) -> Original | None:
        """Its own files, for a solver that reads these formats."""
        original = self.original() if formats and self.original else None
        return original if original and original.format in formats else None

    def flattening_fault(
        self, solutions: Sequence[Sequence[Any]], objective: int | None = None, are_rejected: bool = False
    ) -> str | None:
        """How its source disagrees with its model, which accepts these solutions unless they `are_rejected`."""
        return self.source_check(solutions, objective, are_rejected) if self.source_check else None

    def release(self) -> None:
        """A study keeps every instance, and has no room for every model."""
        self.built = self.source_check = self.original = None
        self._pickled = None


@dataclass(eq=False)
class Source:
    name: str
    build: Callable[..., Any]  # gives a Model, or a library's own
    path: Path = field(default_factory=Path)
    known_count: Callable[..., int | None] | None = None
    draw: Callable[..., str] | None = None
    known_optimum: Callable[..., int | None] | None = None
    original: Callable[..., Original] | None = None  # from its parameters, if another program could read its files
    data: Sequence[Path] = ()  # the files that are named with it
    dependencies: Callable[[], str] | None = None  # a digest of whatever else decides an instance file's model
    open_parameters: Callable[[], dict[str, Parameter]] | None = None  # if `build` does not name them
    compiler: Callable[[], str] | None = None  # the name and version of the program that makes its models
    read: Callable[..., Reading] | None = None  # as `build`, given a time limit first. Raises TooSlow.
    is_file: bool = False  # and not a Model or a function

    @cached_property
    def is_instance_file(self) -> bool:
        """Its content alone decides its model. Python code may depend on anything."""
        return self.is_file and self.path.suffix.lower() != ".py"

    @property
    def files(self) -> list[Path]:
        """Those that name it."""
        return [self.path, *self.data]

    @property
    def hash(self) -> str | None:
        """Of an instance file as it is now, or of a model file with its imports."""
        if not self.is_instance_file:
            return self._code_hash
        own = digest_of_files(self.files)
        return digest(f"{own} {self.dependencies()}".encode()) if self.dependencies else own

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        with running(self.path, self.name):
            return self.open_parameters() if self.open_parameters else parameters_of(self.build)

    @property
    def help(self) -> str:
        return inspect.getdoc(self.build) or ""

    def settings(self, given: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Each setting that the given values and sweeps ask for, with each default that is a quantity or a text."""
        if self.open_parameters and not given:  # they are slow to list, and none has a default
            return [{}]
        shown = {
            name: parameter.default
            for name, parameter in self.parameters.items()
            if not parameter.choices and not any(parameter.default is blank for blank in (REQUIRED, None, False))
        }
        filled = [shown | setting for setting in settings(self.parameters, given)]
        return [{name: setting[name] for name in self.parameters if name in setting} for setting in filled]

    def only_instance(self, given: Mapping[str, Any], time_limit: float = math.inf) -> Instance:
        """Raises TimeoutError if a compiler needs more time than the limit."""
        first, *others = self.settings(given)
        if others:
            raise InputError("this takes one instance, not a sweep: give each parameter one value")
        if (instance := self.instance(first, time_limit)).unread:
            raise TimeoutError(instance.unread)
        return instance

    def instance(self, params: dict[str, Any], time_limit: float = math.inf) -> Instance:
        """If a compiler needs more time than the limit, the instance is `unread`."""
        instance = Instance(name=self.name, params=params, source_hash=self.hash)
        instance.path = str(self._resolved) if self.is_file else None
        instance.data = [str(file.resolve()) for file in self.data]
        with running(self.path, instance.label, self._resolved):
            instance.compiler = self.compiler() if self.compiler else None
            try:
                reading, instance.model_s = self._timed_reading(params, time_limit)
            except TooSlow as late:
                instance.model_hash = digest(f"{instance.source_hash} {params}".encode())
                instance.sense, instance.model_s, instance.unread = late.sense, time_limit, str(late)
                return instance
            instance.known_count = self._known(self.known_count, "known_count", params)
            instance.known_optimum = self._known(self.known_optimum, "known_optimum", params)
            if instance.known_optimum is not None and not reading.model.objective:
                raise InputError("known_optimum gives a value, but the model has no objective")
        model, instance.source_check, made_from, written, _ = reading
        if instance.source_hash and made_from:
            instance.source_hash = digest(f"{instance.source_hash} {made_from}".encode())
        instance.built, instance.sense = model, model.objective.sense if model.objective else None
        instance.has_wide_ranges = not can_be_listed([variable.domain for variable in model.declared])
        instance.original = (lambda: written) if written else self.original and partial(self.original, **params)
        return instance

    def _timed_reading(self, params: dict[str, Any], time_limit: float) -> tuple[Reading, float]:
        """Every run may be charged the one reading of an instance file, so no wait may lengthen that."""
        started, work_before_s = time.perf_counter(), work_s() if self.is_instance_file else 0
        reading = self.read(time_limit, **params) if self.read else _converted(self.build(**params))
        seconds = reading.seconds or time.perf_counter() - started
        return reading, min(seconds, work_s() - work_before_s) if self.is_instance_file else seconds

    def drawing(self, instance: Instance, solution: Sequence[Value]) -> str:
        """The file's own picture of a solution, or else each variable beside its value."""
        if self.draw is None:
            pairs = zip(instance.model.solution_variables, solution, strict=True)
            return "\n".join(f"{variable.name} = {value}" for variable, value in pairs)
        params = self._with_defaults(instance.params)
        wanted = inspect.signature(self.draw).parameters
        with running(self.path, instance.label):
            return str(self.draw(solution, **{name: value for name, value in params.items() if name in wanted}))

    def _known(self, function: Callable[..., int | None] | None, name: str, params: dict[str, Any]) -> int | None:
        if function is None or (known := function(**self._with_defaults(params))) is None:
            return None
        if known != int(known):
            raise InputError(f"{name} must return a whole number or None, not {known!r:.60}")
        return int(known)

    @cached_property
    def _resolved(self) -> Path:
        return self.path.resolve()

    @cached_property
    def _code_hash(self) -> str | None:
        return digest_of_files(with_its_imports(self.path)) if self.is_file else None

    def _with_defaults(self, params: dict[str, Any]) -> dict[str, Any]:
        return {name: params.get(name, parameter.default) for name, parameter in self.parameters.items()}


def _converted(built: object) -> Reading:
    if isinstance(built, Model):
        library = LIBRARIES[origin.library] if (origin := built.origin) else None
        return Reading(built, made_from=library.release if library else "")
    if library := library_of(built):
        return Reading(library.convert(built), made_from=library.release)
    raise InputError(f"build must return {ANY_MODEL}, not {built!r:.60}")


def work_s() -> float:
    """The processor time of this thread, and of any compiler that it has run."""
    return time.thread_time() + children_cpu_seconds()


def label(name: str, params: Mapping[str, Any]) -> str:
    """An instance as it is typed on the command line."""
    return " ".join([name, *[f"{key}={as_text(value)}" for key, value in params.items()]])

"""The propagating search as a solver."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, make_dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from cpcompare.errors import InputError
from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.expressions import Expression
from cpcompare.model.globals.base import Global
from cpcompare.model.globals.users import UserGlobal
from cpcompare.model.goal import Goal
from cpcompare.model.model import Model
from cpcompare.model.problem import Problem
from cpcompare.parameters import PythonFile, Several
from cpcompare.search.bounding import report_trivial_bound
from cpcompare.search.plug_ins.files import check_plug_ins, with_events
from cpcompare.search.presolve import options as presolving
from cpcompare.search.propagate.levels import built_in, levels_by_kind
from cpcompare.search.tally import Tally
from cpcompare.solvers.base import NodeKind, Search, Techniques, rehearse
from cpcompare.solvers.compiled import Compiled

if TYPE_CHECKING:
    from cpcompare.search.native.hooks import Hook
    from cpcompare.search.plug_ins.propagate.connection import PropagatePlugIns
    from cpcompare.search.propagate.engine import Engine
    from cpcompare.search.propagate.network.network import Network
    from cpcompare.search.propagate.settings import Settings
    from cpcompare.search.propagate.user_files.file import UserFile

Switch: TypeAlias = Literal["auto", "off", "on"]
TECHNIQUES = (
    "learn",
    "minimise",
    "alternate",
    "cores",
    "probing",
    "objective_steps",
    "lp",
    "lp_cuts",
    "lp_branching",
    "lns",
    "greedy",
    "local_search",
    "balance",
    "symmetry",
    "hints",
)

MOST_THREADS = 64

PLAIN = dict.fromkeys((*TECHNIQUES, "annotations", "last_conflict", "restart"), "off") | {
    "order": "dom-wdeg",
    "values": "min",
    "branch": "adaptive",
    "branch_on": "model",
    "encoding": "tables",
    "all_different": "adaptive-bounds",
    "cumulative": "time-table",
    "no_overlap": "adaptive-edges",
    "sum": "adaptive",
}
PLAIN |= {"presolve": "off"} | presolving.DEFAULTS
LEARNING = PLAIN | {
    **dict.fromkeys(("learn", "minimise", "hints", "presolve"), "on"),
    "order": "vsids",
    "values": "saved",
    "branch_on": "all",
    "encoding": "clauses",
    "all_different": "adaptive-domain",
    "cumulative": "adaptive",
    "no_overlap": "adaptive-pairs",
}
SEARCHES = {
    "plain": PLAIN,
    "portfolio": LEARNING | dict.fromkeys(TECHNIQUES, "on") | {"restart": "luby", "annotations": "alternate"},
    "annotated": LEARNING | {"annotations": "on", "restart": "annotated"},
}
# With any of these, no variable can have a level of its own with a child for each value.
NOT_BY_VALUES = (
    "learn",
    "restart",
    "alternate",
    "cores",
    "objective_steps",
    "hints",
    "annotations",
    "lns",
    "greedy",
    "local_search",
    "lp_branching",
)

_levels = [
    (kind, Literal[("auto", *levels)] | PythonFile | Several, "auto") for kind, levels in levels_by_kind().items()
]
LevelOptions: Any = make_dataclass("LevelOptions", _levels, kw_only=True)


@dataclass
class Propagate(Compiled, presolving.PresolveOptions, LevelOptions):  # type: ignore[misc]
    """The hand-written propagation engine, with lazy clause generation, compiled by Numba."""

    engine = "propagate"
    takes_wide_ranges = takes_series = True
    also_fuzzed = presolving.EACH_ALONE

    search: Literal["auto", "plain", "portfolio", "annotated"] = "auto"
    order: Literal["auto", "input", "dom", "dom-wdeg", "dom-cacd", "activity", "vsids", "random"] | PythonFile = "auto"
    values: Literal["auto", "min", "max", "random", "saved"] | PythonFile = "auto"
    branch: Literal["auto", "adaptive", "binary", "split", "values"] = "auto"
    branch_on: Literal["auto", "model", "all"] = "auto"
    last_conflict: Switch = "auto"
    annotations: Literal["auto", "off", "on", "alternate"] = "auto"
    hints: Switch = "auto"
    learn: Switch = "auto"
    minimise: Switch = "auto"
    restart: Literal["auto", "off", "luby", "geometric", "annotated"] = "auto"
    alternate: Switch = "auto"
    cores: Switch = "auto"
    probing: Switch = "auto"
    objective_steps: Switch = "auto"
    lp: Switch = "auto"
    lp_cuts: Switch = "auto"
    lp_branching: Switch = "auto"
    lns: Switch = "auto"
    greedy: Switch = "auto"
    local_search: Switch = "auto"
    balance: Switch = "auto"
    symmetry: Switch = "auto"
    singleton: Literal["off", "root", "always"] = "off"
    encoding: Literal["auto", "tables", "joined", "clauses"] = "auto"
    decompose: Literal["off", "on"] = "off"
    seed: int = 0
    threads: int = 1
    check: Literal["off", "on", "files", "techniques"] = "off"
    propagator: PythonFile | None = None
    test: PythonFile | None = None
    neighbourhood: PythonFile | None = None

    @property
    def node_kind(self) -> NodeKind:  # type: ignore[override]
        return "assignments" if self.branch == "values" else "branches"

    @cached_property
    def plug_ins(self) -> "PropagatePlugIns":
        from cpcompare.search.plug_ins.propagate.connection import PropagatePlugIns

        return PropagatePlugIns(self.files, self.parameters)

    @property
    def files(self) -> dict[str, Path]:
        return {option: file for option, file in super().files.items() if option not in levels_by_kind()}

    @property
    def all_files(self) -> list[Path]:
        return [*self.files.values(), *(file for _, file in self._level_files)]

    @property
    def _level_files(self) -> list[tuple[str, Path]]:
        given = ((kind, part) for kind in levels_by_kind() for part in _parts(getattr(self, kind)))
        return [(kind, part) for kind, part in given if isinstance(part, Path)]

    @cached_property
    def _user_files(self) -> dict[Any, "UserFile | None"]:
        """Those that have been loaded: by the kind and the path of a level, or by a global's class."""
        return {}

    def _files_for(self, present: Iterable[type[Expression]]) -> dict[Any, "UserFile"]:
        """Those of its levels, and of the globals among these kinds of expression."""
        globals_ = sorted((each for each in present if issubclass(each, UserGlobal)), key=str)
        if not (self._level_files or globals_):
            return {}
        from cpcompare.search.propagate.user_files.file import file_of_global, file_of_kind

        loaded = self._user_files
        loaded |= {key: file_of_kind(*key, self.parameters) for key in self._level_files if key not in loaded}
        loaded |= {kind: file_of_global(kind) for kind in globals_ if kind not in loaded}
        return {key: file for key in (*self._level_files, *globals_) if (file := loaded[key])}

    def restart_plug_ins(self) -> None:
        super().restart_plug_ins()
        for file in filter(None, self._user_files.values()):
            file.restart()

    def options_for(self, goal: Goal) -> dict[str, Any]:
        """With no `auto`. `search` and the goal choose the defaults, and no other option changes another."""
        search = self.search if self.search != "auto" else "plain" if goal is Goal.COUNT else "portfolio"
        defaults = (
            {kind: levels[0] for kind, levels in levels_by_kind().items()} | SEARCHES[search] | {"search": search}
        )
        if goal is Goal.COUNT:
            defaults |= dict.fromkeys(("symmetry", "greedy", "local_search"), "off") | (
                {"all_different": "pigeonhole"} if search == "plain" else {}
            )
        given = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return {name: _resolved(value, defaults.get(name)) for name, value in given.items()}

    def settings(self, goal: Goal, present: Iterable[type[Expression]] = ()) -> "Settings":
        """For a model that has these kinds of expression."""
        return self._settings(self.options_for(goal), goal, self._files_for(present))

    def _settings(self, options: dict[str, Any], goal: Goal, files: dict[Any, "UserFile"]) -> "Settings":
        from cpcompare.search.propagate.settings import Settings
        from cpcompare.search.propagate.translation.globals import kind_of

        levels = {str(kind_of(key)): [file.level] for key, file in files.items() if isinstance(key, type)}
        for kind in levels_by_kind():
            own = _parts(options[kind])
            levels[kind] = [files[kind, each].level if isinstance(each, Path) else built_in(kind, each) for each in own]
        return Settings.of(options, goal, levels)

    def check_goal(self, goal: Goal) -> None:
        options = self.options_for(goal)
        if goal is Goal.COUNT and self.symmetry == "on":
            raise InputError("symmetry=on leaves solutions out, so propagate cannot count with it")
        others = [f"{name}={options[name]}" for name in NOT_BY_VALUES if options[name] != "off"]
        if self.branch == "values" and (others := others + ["order=vsids"] * (options["order"] == "vsids")):
            advice = "" if options["search"] == "plain" else ": add search=plain"
            raise InputError(f"branch=values cannot be combined with {', '.join(others)}{advice}")
        self._check_threads(goal)
        check_plug_ins(with_events(self.files, self.parameters), self.parameters)
        self._files_for(())

    def _check_threads(self, goal: Goal) -> None:
        if not 1 <= self.threads <= MOST_THREADS:
            raise InputError(f"threads must be from 1 to {MOST_THREADS}")
        obstacles = {
            "each of propagate's threads searches the whole problem, so they cannot count": goal is Goal.COUNT,
            "check cannot follow what one thread takes from another": self.check != "off",
            "branch=values walks one tree": self.branch == "values",
        }
        for obstacle in filter(obstacles.get, obstacles) if self.threads > 1 else ():
            raise InputError(f"{obstacle}: leave out threads")

    def techniques(self, goal: Goal) -> Techniques:
        options = self.options_for(goal)
        switches = (*TECHNIQUES, "annotations", "last_conflict", "restart", "singleton")
        switches += ("presolve", *presolving.DEFAULTS) * (options["presolve"] == "on")
        return {
            **{name: {name: "off"} for name in switches if options[name] != "off"},
            **{f"{option}={file.name}": {option: None} for option, file in self.files.items()},
            **{f"{kind}={file.name}": {kind: _without(getattr(self, kind), file)} for kind, file in self._level_files},
        }

    def takes(self, whole: Global) -> bool:
        from cpcompare.search.propagate.translation.globals import can_take

        if self.decompose == "on":
            return False
        return type(whole) in self._files_for([type(whole)]) if isinstance(whole, UserGlobal) else can_take(whole)

    def load(self, say: Callable[[str], None]) -> None:
        """A plug-in may expect its own model, so it sits the rehearsal out."""
        plain = Propagate()
        plain.load_for(Model(), Goal.COUNT, say)
        rehearse(plain, Goal.COUNT)
        if self.files:
            self.plug_ins.load(say)
        if self.check != "off":
            from cpcompare.solvers.checked import load_referee

            load_referee()

    def load_for(self, model: Model, goal: Goal, say: Callable[[str], None]) -> None:
        from cpcompare.search.propagate.loading import hooks_for, kinds_in, load

        present = kinds_in(model)
        _obstacles(self._files_for(present))
        # A store would take a process that starts beside a user's file for one of its inputs.
        is_alone = not (self.all_files or any(issubclass(kind, UserGlobal) for kind in present))
        load(hooks_for(present, self.settings(goal, present)), say, may_start_a_process=is_alone)

    @no_garbage_collection()
    def build(self, problem: Problem, tally: Tally) -> Search:
        if self.check != "off":
            from cpcompare.solvers.checked import checked_search

            return checked_search(self, problem, tally, self.check)
        engine = self.engine_for(problem, tally)
        if self.threads == 1:
            return engine.run
        from cpcompare.search.propagate.parallel import Parallel

        return Parallel(engine, tally, self.threads).run

    def engine_for(
        self,
        problem: Problem,
        tally: Tally,
        hooks: Mapping[str, "Hook"] | None = None,
        network: "Network | None" = None,
    ) -> "Engine":
        from cpcompare.search.presolve.passes import presolve
        from cpcompare.search.propagate.engine import Engine
        from cpcompare.search.propagate.loading import kinds_in
        from cpcompare.search.propagate.translation.translation import Translation

        self.note_interpreter(tally)
        report_trivial_bound(problem, tally)
        files = self._files_for(kinds_in(problem) if UserGlobal.__subclasses__() else ())
        if obstacles := _obstacles(files):
            tally.figures["interpreted"] = "; ".join(obstacles)
        options = self.options_for(tally.task.goal)
        settings = self._settings(options, tally.task.goal, files)
        tally.settings |= {name: _shown(value) for name, value in options.items() if value is not None}
        translation = Translation(presolve(problem, settings), settings.levels, network)
        if files:
            from cpcompare.search.propagate.user_files.posting import refuse_unknown_variables

            refuse_unknown_variables(translation.network)
        if self.files:
            return self.plug_ins.engine(translation, settings, tally, hooks)
        return Engine(translation, settings, tally, hooks)


def _obstacles(files: dict[Any, "UserFile"]) -> list[str]:
    """To compiling them, which this tries."""
    return [file.obstacle for file in files.values() if file.obstacle]


def _parts(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _resolved(value: Any, default: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(dict.fromkeys(_resolved(part, default) for part in value))
    return default if value == "auto" else value


def _without(value: Any, file: Path) -> str | None:
    return (
        "+".join(str(part.resolve() if isinstance(part, Path) else part) for part in _parts(value) if part != file)
        or None
    )


def _shown(value: Any) -> Any:
    if isinstance(value, tuple):
        return "+".join(map(_shown, value))
    return value.name if isinstance(value, Path) else value

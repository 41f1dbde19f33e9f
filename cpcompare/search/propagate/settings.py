"""The options of one search, with each `auto` resolved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from cpcompare.model.goal import Goal
from cpcompare.search.propagate.branching.records import Branch, Order, Values
from cpcompare.search.propagate.levels import Level, built_in


@dataclass(frozen=True)
class Levels:
    """How constraints are translated, and how strongly they filter."""

    by_kind: Mapping[str, Sequence[Level]]
    encoding: str

    @cached_property
    def filters(self) -> dict[str, Callable[..., None]]:
        """What posts each kind. Terms that are too wide for holes differ by their bounds, at any built-in level."""
        distinct, by_bounds = self.by_kind["all_different"], built_in("all_different", "bounds")
        wide = [by_bounds] * (not all(each.is_users for each in distinct)) + [
            each for each in distinct if each.is_users
        ]
        return {kind: _posting(levels) for kind, levels in {**self.by_kind, "wide all_different": wide}.items()}

    @cached_property
    def prefers_clauses(self) -> bool:
        return self.encoding == "clauses"

    @cached_property
    def joins_pairs(self) -> bool:
        return self.encoding == "joined"

    @property
    def passes_holes_on(self) -> bool:
        return any(level.passes_holes_on for level in self.by_kind["sum"])


def _posting(levels: Sequence[Level]) -> Callable[..., None]:
    def post_each(network: Any, **terms: Any) -> None:
        for level in levels:
            level.post(network, **terms)

    return post_each if levels[1:] else levels[0].post


@dataclass(frozen=True, kw_only=True)
class Settings:
    goal: Goal
    levels: Levels
    order: Order
    values: Values
    branch: Branch
    branch_on: str
    last_conflict: bool
    annotations: str
    hints: bool
    learn: bool
    minimise: bool
    restart: str
    alternate: bool
    balance: bool
    cores: bool
    probing: bool
    objective_steps: bool
    lp: bool
    lp_cuts: bool
    lp_branching: bool
    lns: bool
    greedy: bool
    local_search: bool
    symmetry: bool
    presolve: frozenset[str]  # the passes that run
    singleton: str
    seed: int
    threads: int

    @classmethod
    def of(cls, options: Mapping[str, Any], goal: Goal, levels: Mapping[str, Sequence[Level]]) -> "Settings":
        own = {
            each.name: options[each.name] == "on" if each.type is bool else options.get(each.name)
            for each in fields(cls)
        }
        for name, kind in [("order", Order), ("values", Values), ("branch", Branch)]:
            own[name] = kind["PLUG_IN" if isinstance(options[name], Path) else options[name].upper().replace("-", "_")]
        passes = (name for name, value in options.items() if name.startswith("presolve_") and value == "on")
        own["presolve"] = frozenset(passes if options["presolve"] == "on" else ())
        return cls(**own | {"goal": goal, "levels": Levels(levels, options["encoding"])})  # type: ignore[arg-type]

    @property
    def analyses(self) -> bool:
        """Without learning, VSIDS still needs to know what each conflict involves."""
        return self.learn or self.order is Order.VSIDS

    @property
    def explains(self) -> bool:
        return self.analyses or (self.cores and self.goal is Goal.OPTIMUM)

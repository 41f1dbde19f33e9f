"""Makes branchers, and what they share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cpcompare.model.goal import Goal
from cpcompare.search.native.hooks import Hook
from cpcompare.search.native.records import Room, Words, extend, filled, records_of, referent
from cpcompare.search.propagate.branching.chance import shuffle
from cpcompare.search.propagate.branching.decisions import WIDE, decide, next_sibling
from cpcompare.search.propagate.branching.listeners import Listeners
from cpcompare.search.propagate.branching.records import Branch, Brancher, Heuristics, Order, Phase, Score, Values
from cpcompare.search.propagate.branching.vsids import FIRST_BUMP, TRAILING, after_conflict
from cpcompare.search.propagate.branching.weights import after_node
from cpcompare.search.propagate.kernel.calls import Kernel, Mode
from cpcompare.search.propagate.settings import Settings
from cpcompare.search.propagate.state import ENDLESS, FIRST_VARIABLE, NONE
from cpcompare.search.propagate.translation.translation import Translation

PLUG_IN_ORDERS = ("variable_order", "value_order")
WEIGHED = (Order.DOM_WDEG, Order.DOM_CACD)


class Stretch(NamedTuple):
    """A phase, as it is asked for."""

    variables: Sequence[int]
    order: Order
    values: Values
    branch: Branch
    last_conflict: bool = False
    takes_fixed: bool = False


class Memory:
    """The scores of the variables, and the seed."""

    def __init__(self, kernel: Kernel, translation: Translation, settings: Settings, hooks: Mapping[str, Hook]) -> None:
        self._kernel, self.translation, self.settings = kernel, translation, settings
        self.size, problem_size = kernel.s.size, len(translation.problem.variables)
        self.listeners = Listeners(kernel.s, problem_size, hooks)
        fields = {"seed": settings.seed % ENDLESS, "problem_size": problem_size, "events": self.listeners.record}
        fields |= {"bump": FIRST_BUMP, "heap": Room(self.size)}
        self.record = filled(
            Heuristics, fields | {name: hooks[name].address for name in PLUG_IN_ORDERS if name in hooks}
        )
        self.cover_new_variables()
        scores = self.scores
        for variable, coefficient in translation.objective_form.terms.items():
            scores["preferred"][variable] = ENDLESS if coefficient > 0 else -ENDLESS
        scores["best"] = referent(kernel.s, "domains")["saved"] = scores["preferred"]
        # A clause about an order rules out many times at once, but one about a time may move it by only 1.
        scores["is_late"] = -kernel.low[::2] - kernel.low[1::2] >= WIDE
        if translation.objective != NONE:  # a guess at its value makes an equation of a bound
            scores["is_late"][translation.objective >> 1] = 1
        scores["tier"] = scores["is_late"]
        first = self.leading if settings.branch_on == "all" else len(self.leading_own)
        scores["tier"][FIRST_VARIABLE + first :] += TRAILING
        kernel.s.saves_values = settings.values is Values.SAVED
        if settings.seed and settings.order is not Order.INPUT:
            self.shuffle_ties()

    @property
    def scores(self) -> Any:
        return referent(self.record, "scores")

    @property
    def has_incumbent(self) -> bool:
        return bool(self.record.has_incumbent)

    @property
    def leading(self) -> int:
        """So many variables come before all others. In a count they are those of a solution, so each is met once."""
        is_once = self.settings.goal is Goal.COUNT or self.settings.branch is Branch.VALUES
        return self.translation.problem.solution_length if is_once else self.size

    @property
    def leading_own(self) -> range:
        """Those of them that are the problem's."""
        return range(FIRST_VARIABLE, FIRST_VARIABLE + min(self.leading, self.record.problem_size))

    def cover_new_variables(self) -> None:
        """Those that are added during the search get scores, and are never branched on."""
        known = len(referent(self.record, "scores", ()))
        new = records_of(Score, self._kernel.s.size - known)
        new["weight"], new["activity"], new["rank"] = 1, 1, np.arange(known, known + len(new))
        new["preferred"] = new["conflict_value"] = -ENDLESS
        extend(self.record, "scores", new)

    def shuffle_ties(self) -> None:
        shuffle(self._kernel.s, self.record, False)

    def shuffle_values(self) -> None:
        shuffle(self._kernel.s, self.record, True)

    def note_incumbent(self, values: Words) -> None:
        self.scores["best"][: len(values)], self.record.has_incumbent, self._kernel.s.saves_values = values, 1, 0

    def stretches(self, order: Order, last_conflict: bool, takes_choices: bool) -> list[Stretch]:
        """For all the variables. A scan takes the problem's own, perhaps after the choices, and then the rest."""
        values, branch, everything = self.settings.values, self.settings.branch, range(FIRST_VARIABLE, self.size)
        if order is Order.VSIDS:
            return [Stretch(everything, order, values, branch)]
        own, is_by_values = everything[: self.record.problem_size], branch is Branch.VALUES
        choices = (
            list(filter(None, self.translation.network.choices)) if takes_choices and self.leading > len(own) else []
        )
        return [
            Stretch(choices, Order.DOM_WDEG, values, branch, last_conflict),
            Stretch(own[: self.leading], order, values, branch, last_conflict, is_by_values),
            Stretch(own[self.leading :], order, values, branch, last_conflict, is_by_values),
            Stretch(everything[len(own) :], Order.INPUT, values, branch),
        ]


class Strategy:
    """A brancher, and how the kernel is to search with it. A variable belongs to the first stretch that has it."""

    def __init__(
        self,
        memory: Memory,
        stretches: Sequence[Stretch],
        *,
        last_conflict: bool,
        is_main: bool,
        is_annotated: bool = False,
    ) -> None:
        settings, path, phases = memory.settings, dict[int, None](), records_of(Phase, len(stretches))
        for number, (variables, *choices) in enumerate(stretches):
            path |= dict.fromkeys(variables)
            phases[number] = len(path), *choices
        orders, analyses = {stretch.order for stretch in stretches if stretch.variables}, is_main and settings.analyses
        fields = {
            "shared": memory.record,
            "path": np.fromiter(path, np.int64),
            "phases": phases,
            "phase_count": len(phases),
            "assigned_stop": int(max(phases["stop"][phases["takes_fixed"] > 0], default=0)),
            "weighs": next((each for each in WEIGHED if each in orders), 0),
            "notes_activity": Order.ACTIVITY in orders,
            "popped": len(path),
            "last_conflict": last_conflict,
            "culprit": NONE,
            "takes_conflict_values": analyses,
        }
        self.brancher = filled(Brancher, fields)
        self.shuffles_ties = orders.isdisjoint([Order.VSIDS, Order.DOM_CACD]) and settings.order is not Order.INPUT
        self.shuffles_ties &= not is_annotated
        hooks = {
            "decide": decide.address,
            "next_sibling": next_sibling.address if settings.branch is Branch.VALUES else 0,
            "after_node": after_node.address,
            "after_conflict": after_conflict.address if analyses else 0,
        }
        fields = {"brancher": self.brancher, **memory.listeners.around(hooks)}
        self.mode = Mode(fields, explains=is_main and settings.explains, learns=is_main and settings.learn)

"""Which variables are the model's decisions, and where each stands in its array."""

import re
from collections import defaultdict

import numpy as np

from cpcompare.search.native.records import Words
from cpcompare.search.propagate.kernel.literals import reaches
from cpcompare.search.propagate.state import FIRST_VARIABLE
from cpcompare.search.propagate.techniques.incumbent import value_of_view
from cpcompare.search.propagate.techniques.lns.subproblem import Subproblem
from cpcompare.search.propagate.translation.translation import Translation

INDEX = re.compile(r"(\d{1,9})")
MOST_ARRAYS = 24  # the smallest of any more are taken as one


class Layout:
    """An array is the variables whose names differ only in their numbers."""

    def __init__(self, translation: Translation, subproblem: Subproblem, values: Words) -> None:
        self._subproblem, problem = subproblem, translation.problem
        is_free, arrays = subproblem.spans > 0, defaultdict[str, list[int]](list)
        self.first_index, self.last_index = np.arange(len(is_free)), np.arange(len(is_free))
        is_free[translation.objective >> 1] = False
        for variable in np.flatnonzero(is_free[: FIRST_VARIABLE + len(problem.variables)]).tolist():
            parts = INDEX.split(problem.variables[variable - FIRST_VARIABLE].name)
            arrays["".join(parts[::2])].append(variable)
            indexes = parts[1::2] or ["0"]
            self.first_index[variable], self.last_index[variable] = int(indexes[0]), int(indexes[-1])
        by_size = sorted(map(np.array, arrays.values()), key=len, reverse=True)
        by_size[MOST_ARRAYS:] = [np.concatenate(by_size[MOST_ARRAYS:])] if by_size[MOST_ARRAYS:] else []
        is_searched = np.zeros(len(is_free), np.bool_)
        is_searched[[index + FIRST_VARIABLE for phase in problem.search for index in phase.variables]] = True
        spans = subproblem.spans
        by_size.sort(key=lambda own: (is_searched[own].any(), -np.log2(spans[own].mean()) // 3, -own[0]))
        view = translation.objective
        self.arrays = self._decisions(by_size, values, reaches(view, value_of_view(view, values)))
        self.decisions = np.sort(np.concatenate([np.zeros(0, np.int64), *self.arrays]))

    def _decisions(self, arrays: list[Words], values: Words, as_good: int) -> list[Words]:
        """Each array in turn is left out if the rest determine it. So costs go, and the second of two viewpoints."""
        subproblem, kept = self._subproblem, list[Words]()
        for number, own in enumerate(arrays):
            others = [*kept, *arrays[number + 1 :]]
            if others:
                subproblem.restrict(np.concatenate(others), values, as_good)
                is_determined = not subproblem.spans[own].any()
                subproblem.leave()
            kept += [] if others and is_determined else [own]
        return kept

"""The kernel's sums and clauses in one form: `sum(coefficient * term) <= bound`, where a term may be a literal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cpcompare.search.native.records import Words, referent
from cpcompare.search.propagate.handles.propagator import Propagator
from cpcompare.search.propagate.kernel.calls import Kernel
from cpcompare.search.propagate.kernel.literals import TRUE, VIEW
from cpcompare.search.propagate.kernel.scopes import clause_literals
from cpcompare.search.propagate.network.batches import stretches
from cpcompare.search.propagate.network.network import Own, Truths
from cpcompare.search.propagate.propagators.sum._equation import Equation
from cpcompare.search.propagate.propagators.sum.bounds import Linear
from cpcompare.search.propagate.state import NONE


class Rows(NamedTuple):
    """All but the bounds have an item for each term."""

    bounds: Words
    rows: Words
    variables: Words
    coefficients: Words
    literals: Words  # TRUE where the term is the variable itself


def covered_share(kernel: Kernel, clause_size: int) -> float:
    """How much of the network is sums and clauses, by its size."""
    data, posted = _data(kernel), referent(kernel.s, "propagators")
    is_needed = (posted["run"] != 0) & (posted["is_optional"] == 0) & ~_is_of_cores(kernel)
    is_sum = np.isin(posted["run"], [Linear.propagate_hook.address, Equation.propagate_hook.address])
    others = data[posted["scope"][is_needed & ~is_sum] - 1].sum()
    return 1 - others / (1 + data[posted["scope"][is_needed] - 1].sum() + clause_size)  # type: ignore[no-any-return]


def rows_of(kernel: Kernel, objective: int, size: int) -> Rows:
    """On the first so many variables, less those that keep the objective from being worse than its terms."""
    parts = [_inequalities(kernel), *(_equations(kernel, sign) for sign in (1, -1)), _clauses(kernel)]
    firsts = np.cumsum([0, *(len(part.bounds) for part in parts)])
    numbered = [part._replace(rows=part.rows + first) for part, first in zip(parts, firsts, strict=False)]
    rows = Rows(*map(np.concatenate, zip(*numbered, strict=True)))
    is_worse = (rows.variables == objective >> 1) & (rows.literals == TRUE) & ((rows.coefficients > 0) == objective & 1)
    dropped, bounds = rows.rows[is_worse | (rows.variables >= size)], rows.bounds.copy()
    is_kept, bounds[dropped] = ~np.isin(rows.rows, dropped), 0
    return Rows(bounds, *(column[is_kept] for column in rows[1:]))


def _inequalities(kernel: Kernel) -> Rows:
    """A guard weighs as much as the terms can exceed the bound."""
    data, field = _data(kernel), _fields(kernel, Linear)
    places, rows = stretches(field("terms"), field("terms", 1), step=2)
    coefficients, views, guards, bounds = data[places], data[places + 1], field("guard"), field("bound")
    greatest = np.zeros_like(bounds)
    np.subtract.at(greatest, rows, coefficients * kernel.low[views ^ 1])
    guarded = np.flatnonzero((guards != TRUE) & (greatest > bounds))
    return Rows(
        np.where(guards != TRUE, np.maximum(greatest, bounds), bounds),
        np.append(rows, guarded),
        np.append(views, guards[guarded] & VIEW) >> 1,
        np.append(np.where(views & 1, -coefficients, coefficients), (greatest - bounds)[guarded]),
        np.append(np.zeros_like(rows), guards[guarded]),
    )


def _equations(kernel: Kernel, sign: int) -> Rows:
    field = _fields(kernel, Equation)
    places, rows = stretches(field("terms"), field("terms", 1))
    views = _data(kernel)[places]
    return Rows(sign * field("total"), rows, views >> 1, np.where(views & 1, -sign, sign), np.zeros_like(rows))


def _clauses(kernel: Kernel) -> Rows:
    literals, lengths = clause_literals(kernel)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return Rows(np.full(len(lengths), -1), rows, (literals & VIEW) >> 1, np.full(len(rows), -1), literals)


def _data(kernel: Kernel) -> Words:
    return np.frombuffer(referent(kernel.s, "data"), np.int64)


def _fields(kernel: Kernel, kind: type[Propagator]) -> Callable[..., Words]:
    posted = referent(kernel.s, "propagators")
    places = posted["at"][(posted["run"] == kind.propagate_hook.address) & ~_is_of_cores(kernel)]
    return lambda name, word=0: _data(kernel)[places + kind.fields[name].offset + word]


def _is_of_cores(kernel: Kernel) -> Truths:
    """By propagator. Those sums are no part of the model, and their places may have been given to others."""
    return referent(kernel.s, "propagators")["group"] == kernel.network.groups.get(Own.CORES, NONE)  # type: ignore[no-any-return]

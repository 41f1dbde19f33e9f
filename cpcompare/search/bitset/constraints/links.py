"""Lays out the constraints that concern variables two at a time. `pairs` filters by them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cpcompare.model.expressions import Expression, Variable
from cpcompare.model.forms import linear
from cpcompare.search.bitset.layout import Layout, packed
from cpcompare.search.bitset.native.records import Words
from cpcompare.search.bitset.state import NONE


def add_pair(layout: Layout, group: int, scope: Sequence[int], truths: Any) -> None:
    """A table of allowed pairs becomes, for each value of each variable, a bitset of the other's excluded values."""
    forward, backward = layout.once(truths, lambda: (packed(~truths), packed(~truths.T)))
    first, second = scope
    layout.links[first].append((group, second, layout.store(forward)))
    layout.links[second].append((group, first, layout.store(backward)))
    layout.linked.append(scope)


def add_claims(layout: Layout, group: int, terms: Sequence[Expression], variables: Sequence[Variable]) -> None:
    """An all_different whose terms have one variable each, in memory that grows with its values and not its pairs.

    Each value of a variable claims its term's value, and excludes every other variable's claims on the same one.
    """
    owners = [variables[term.scope[0]] for term in terms]
    sizes = [len(owner.domain) for owner in owners]
    values = np.concatenate([_values(layout, term, owner) for term, owner in zip(terms, owners, strict=True)])
    if not len(values):
        return
    firsts = np.cumsum(sizes) - sizes
    bits = np.arange(len(values)) + np.repeat([layout.starts[owner.index] for owner in owners] - firsts, sizes)

    order = np.argsort(values, kind="stable")
    ascending = values[order]
    opens_run = np.concatenate([[True], ascending[1:] != ascending[:-1]])
    run = np.cumsum(opens_run) - 1
    slots = np.arange(len(values)) + run  # an empty claim follows each run
    claims = np.zeros((slots[-1] + 2, 4), np.int64)
    claims[slots, 0] = np.repeat([owner.index for owner in owners], sizes)[order]
    claims[slots, 1] = bits[order] >> 6
    claims[slots, 2] = 1 << (bits[order] & 63)
    rivals = np.empty(len(values), np.int64)
    rivals[order] = layout.claim_count + slots[opens_run][run]

    layout.claims.append(claims)
    layout.claim_count += len(claims)
    layout.longest_run = max(layout.longest_run, int(np.bincount(run).max()))
    table = layout.store(rivals)
    for owner, first in zip(owners, firsts.tolist(), strict=True):
        layout.links[owner.index].append((group, NONE, table + first))
    layout.linked.append([owner.index for owner in owners])


def _values(layout: Layout, term: Expression, variable: Variable) -> Words:
    declared: Words = layout.once(variable.domain, lambda: np.array(variable.domain, np.int64))
    if term is variable:
        return declared
    form = linear(term)
    if form.is_over_variables:
        return declared * sum(form.coefficients) + form.constant
    return layout.tabulator.values(term, variable)

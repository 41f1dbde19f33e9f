"""Moves what a network has gathered into the arrays of a State, at the start or whenever the search is at the root."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cpcompare.search.native.records import Words, extend, records_of, referent, refill, zeros
from cpcompare.search.propagate.handles.propagator import Sum
from cpcompare.search.propagate.kernel.queue import BATCH, wake
from cpcompare.search.propagate.network.batches import Batches, by_first_column, stretches, subscribers_of
from cpcompare.search.propagate.network.network import POSTED, Network, Own, as_table, packed
from cpcompare.search.propagate.state import EVENTS, Batch, Counters, Domain, Level, Posted, State, WatchList

ALWAYS_COUNTED = (Own.LP, Own.SYMMETRY)  # the model's groups are not, as that would slow a timed run
# By priority. The last is a plug-in's, whose mere presence must not move the ends of the periods.
RUN_EFFORTS, TERM_EFFORTS = np.array([25, 25, 25, 25, 25, 25, 0]), np.array([1, 1, 1, 3, 20, 40, 0])


class Arrays:
    def __init__(self, s: State, explains: bool, counts: bool) -> None:
        self._s, self._explains, self._counts = s, explains, counts
        self._batches = Batches()
        self._slots = zeros(0)  # of each propagator, in the order of their posting
        self._subscribers, self._occurrences, self._disequalities = (zeros(0).reshape(0, each) for each in (3, 4, 5))
        self._is_suspended = np.zeros(0, np.bool_)  # by slot
        self._most_assumptions = 0

    def load(self, network: Network) -> None:
        """The new propagators are woken, and the new clauses wait to be attached."""
        s, is_first = self._s, not self._s.size
        refill(s, {"data": network.data})
        self._load_variables(network)
        extend(s, "by_group", records_of(Counters, len(network.groups) - len(referent(s, "by_group", ()))))
        referent(s, "clauses").append(s.clauses_size, network.clauses)
        s.clauses_size += len(network.clauses)
        s.counted_from = s.clauses_size if is_first and not self._counts else s.counted_from

        first, subscriptions = len(self._slots), as_table(network.subscriptions, 2)
        slots = self._load_propagators(network, subscriptions - (0, first))
        if len(subscriptions) or is_first:
            new = subscribers_of(subscriptions[:, 0], self._slots[subscriptions[:, 1]])
            self._subscribers = np.concatenate([self._subscribers, new])
            subscribers, starts = by_first_column(self._subscribers, EVENTS * s.size)
            events = np.column_stack([2 * starts[:-1], 2 * starts[1:], zeros(EVENTS * s.size)])
            refill(s, {"subscribers": subscribers, "events": events})
        extend(s, "events", zeros(3 * (EVENTS * s.size - len(referent(s, "events")))).reshape(-1, 3))

        disequalities, occurrences = as_table(network.disequalities, 5), _occurrences(network, slots)
        disequalities[:, 3] = self._slots[disequalities[:, 3]]
        self._disequalities = np.concatenate([self._disequalities, disequalities])
        self._occurrences = np.concatenate([self._occurrences, occurrences])
        rows, starts = by_first_column(self._disequalities, s.size)
        refill(s, {"disequalities": rows, "disequality_starts": starts})
        referent(s, "domains")["is_followed"][np.concatenate([disequalities[:, 0], occurrences[:, 0] >> 1])] = 1
        self._follow_sums(woken=slots)
        network.forget_gathered()

    def make_levels_for(self, assumptions: int) -> None:
        """At the root. An assumption may remove only one value, so each needs a level of its own."""
        extend(self._s, "levels", records_of(Level, max(0, assumptions - self._most_assumptions)))
        self._most_assumptions = max(assumptions, self._most_assumptions)

    def suspend(self, sums: Iterable[int], is_suspended: bool) -> None:
        """Stop following these sums, or follow them again. Only their slacks may wake them."""
        slots = self._slots[list(sums)]
        self._is_suspended[slots] = is_suspended
        self._follow_sums(woken=slots[:0] if is_suspended else slots)

    def remove(self, sum_: int) -> None:
        """For good, from the next load on. If its fields are the last, they make room."""
        own, data = self._s.propagators[self._slots[sum_]], referent(self._s, "data")
        self._occurrences = self._occurrences[self._occurrences[:, 1] != self._slots[sum_]]
        if own.scope + data[own.scope - 1] == len(data):
            del data[own.at :]

    @property
    def occurrence_count(self) -> int:
        return len(self._occurrences)

    def _load_variables(self, network: Network) -> None:
        s, low = self._s, np.array(network.low[2 * self._s.size :], np.int64)
        count = len(low) // 2
        for name, more in [("low", low), ("root_low", low.copy()), ("latest", zeros(2 * count))]:
            extend(s, name, more)
        extend(s, "looked_up", zeros(2 * count))
        extend(s, "bound_watches", records_of(WatchList, 2 * count))
        extend(s, "domains", records_of(Domain, count))
        halvings = int(np.log2(1 - low[::2] - low[1::2]).sum())
        extend(s, "levels", records_of(Level, halvings + 3 * count + 1))  # enough to halve every domain
        s.size += count
        self._load_holes(network, referent(s, "domains"))

    def _load_holes(self, network: Network, domains: Any) -> None:
        s, holed = self._s, np.array(network.newly_holed, np.int64)
        bases, tops = np.array([network.holes[each] for each in network.newly_holed], np.int64).reshape(-1, 2).T
        spans = tops - bases + 1
        words = (spans + 63) >> 6
        starts, bits, patterns = np.cumsum(words) - words, np.full(words.sum(), -1), {}
        for name, column in [("has_holes", 1), ("base", bases), ("top", tops), ("size", spans), ("bits", starts)]:
            domains[name][holed] = column
        for variable, present in network.present.items():
            if id(present) not in patterns:
                patterns[id(present)] = packed(present), np.count_nonzero(present)
            start, (pattern, size) = domains["bits"][variable], patterns[id(present)]
            bits[start : start + len(pattern)], domains["size"][variable] = pattern, size
        domains["live"][holed[spans <= 64]] = bits[starts[spans <= 64]] & ~(-2 << spans[spans <= 64] - 1)
        domains["bits"][holed] += len(referent(s, "bits", ()))
        domains["slots"][holed] = len(referent(s, "removed_at", ())) + np.cumsum(spans) - spans - bases
        for name, more in [("bits", bits), ("root_bits", bits.copy()), ("removed_at", zeros(spans.sum()))]:
            extend(s, name, more)
        extend(s, "value_watches", records_of(WatchList, 2 * spans.sum()))

    def _load_propagators(self, network: Network, subscriptions: Words) -> Words:
        s, batches, posted = self._s, self._batches, as_table(network.propagators, POSTED)
        (kinds, priorities, *columns), known = posted.T, len(batches.priorities)
        slots = batches.slots_for(priorities, subscriptions)
        self._slots = np.concatenate([self._slots, slots])
        fresh = records_of(Batch, len(batches.priorities) - known)
        fresh["priority"] = batches.priorities[known:]
        extend(s, "batches", fresh)
        extend(s, "propagators", records_of(Posted, BATCH * len(fresh)))
        self._is_suspended = np.concatenate([self._is_suspended, np.zeros(BATCH * len(fresh), np.bool_)])
        records, data = referent(s, "propagators"), np.frombuffer(network.data, np.int64)
        for name, column in zip(("at", "group", "scope", "is_optional", "is_idempotent"), columns, strict=True):
            records[name][slots] = column
        is_counted = np.array([self._counts or name in ALWAYS_COUNTED for name in network.groups])
        records["is_counted"][slots] = is_counted[records["group"][slots]]
        records["effort"][slots] = (
            RUN_EFFORTS[priorities] + TERM_EFFORTS[priorities] * data[records["scope"][slots] - 1]
        )
        for name, hooks in [("run", "propagate_hook"), ("explain", "explain_hook")][: 1 + self._explains]:
            addresses = [hook.address if (hook := getattr(kind, hooks)) else 0 for kind in network.kinds]
            records[name][slots] = np.array(addresses, np.int64)[kinds]
        return slots

    def _follow_sums(self, woken: Words) -> None:
        """Each slack is worked out anew."""
        s, rows = self._s, self._occurrences
        rows = rows[~self._is_suspended[rows[:, 1]]] if self._is_suspended.any() else rows
        (views, _, slacks, coefficients), data = rows.T, np.frombuffer(referent(s, "data"), np.int64)
        data[slacks] = data[slacks + Sum.fields["bound"].offset]
        np.subtract.at(data, slacks, coefficients * referent(s, "low")[views])
        rows, starts = by_first_column(rows, 2 * s.size)
        refill(s, {"occurrences": rows, "occurrence_starts": starts})
        members = zeros(len(self._batches.priorities))
        np.bitwise_or.at(members, woken // BATCH, 1 << woken % BATCH)
        for batch in np.flatnonzero(members).tolist():
            wake(s, batch, int(members[batch]))


def _occurrences(network: Network, slots: Words) -> Words:
    """For each term of the new sums: its view, the propagator, the place of the slack, and its coefficient."""
    kinds, _, ats, *_ = as_table(network.propagators, POSTED).T
    is_sum = np.array([issubclass(kind, Sum) for kind in network.kinds], np.bool_)[kinds]
    data, terms = np.frombuffer(network.data, np.int64), ats[is_sum] + Sum.fields["terms"].offset
    places, sums = stretches(data[terms], data[terms + 1], step=2)
    return np.column_stack([data[places + 1], slots[is_sum][sums], ats[is_sum][sums], data[places]])

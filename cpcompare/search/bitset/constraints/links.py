"""Constraints on pairs of variables: their layout, checking them, filtering by them, and arc consistency."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cpcompare.search.bitset.backjumping import add_explanation, clear_reason
from cpcompare.search.bitset.constraints.claims import sort_claims
from cpcompare.search.bitset.domains import following, is_empty, remove
from cpcompare.search.bitset.hooks import entry
from cpcompare.search.bitset.layout import Layout
from cpcompare.search.bitset.state import NONE, Exclusion, State
from cpcompare.search.bitset.tables import packed
from cpcompare.search.native.bits import bit, up
from cpcompare.search.native.jit import inline, kernel
from cpcompare.search.native.records import Array


def add_pair(layout: Layout, group: int, scope: Sequence[int], forward: int, backward: int) -> None:
    """Each value of each variable has a bitset of the other's values that it excludes."""
    first, second = scope
    layout.links[first].append((group, second, forward))
    layout.links[second].append((group, first, backward))
    layout.linked.append(scope)


def add_case(layout: Layout, group: int, wide: int, position: int, other: int, allowed: Any) -> int:
    """As `add_pair`, where only one position of a wide variable restricts the other. Returns the words that it adds.

    Its bitsets are 0 but for that position, so those of all positions are windows on a few arrays.
    """
    count, words, before = layout.sizes[wide], -(-layout.sizes[wide] // 64), len(layout.numbers)
    is_excluded, other_words = ~allowed, -(-len(allowed) // 64) or 1
    pattern, blanks = (count, is_excluded.tobytes()), 8 * count * other_words

    def by_value_of_other() -> int:
        rows = np.zeros((len(allowed) + 1, words), np.int64)
        rows[1:, 0] = is_excluded.astype(np.int64) << (position & 63)
        return layout.store(rows.tobytes())

    forward = layout.once(pattern, lambda: layout.store(bytes(blanks) + packed(is_excluded) + bytes(blanks)))
    backward = layout.once((pattern, position & 63), by_value_of_other)
    layout.links[wide].append((group, other, forward + (count - position) * other_words))
    layout.links[other].append((group, wide, backward + words - (position >> 6)))
    layout.linked.append(sorted([wide, other]))
    return len(layout.numbers) - before


@inline
def _note(into: Exclusion, variable: int, word: int, bits: int, group: int) -> int:
    into.variable, into.word, into.bits, into.group = variable, word, bits, group
    return bits != 0


@kernel
def _exclusions(s: State, variable: int, position: int, into: Array[Exclusion]) -> int:
    """List the values left to other variables that cannot go with this one, group by group. Returns how many runs."""
    found = 0
    for index in range(s.variables[variable].links, s.variables[variable + 1].links):
        link = s.links[index]
        if link.other == NONE:
            claim = s.numbers[link.data + position]
            while s.claims[claim].bits:
                rival = s.claims[claim]
                bits = s.memory[s.row + rival.word] & rival.bits if rival.variable != variable else 0
                found += _note(into[found], rival.variable, rival.word, bits, link.group)
                claim += 1
        else:
            other = s.variables[link.other]
            for word in range(other.words):
                bits = up(s.numbers[link.data + position * other.words + word], other.shift)
                bits &= s.memory[s.row + other.word + word]
                found += _note(into[found], link.other, other.word + word, bits, link.group)
    return found


@inline
def weigh_failure(s: State, variable: int, other: int) -> None:
    s.variables[variable].weight += 1
    s.variables[other].weight += 1


@kernel
def earliest_conflict(s: State, variable: int) -> int:
    """The assigned variable, earliest on the path, whose value cannot go with this one's; or NONE."""
    culprit = NONE
    for index in range(_exclusions(s, variable, s.variables[variable].position, s.found)):
        other = s.variables[s.found[index].variable]
        if other.position != NONE and (culprit == NONE or other.depth < s.variables[culprit].depth):
            culprit, s.group = s.found[index].variable, s.found[index].group
    if culprit != NONE:
        weigh_failure(s, variable, culprit)
        add_explanation(s, culprit)
    return culprit


@kernel
def filter_neighbours(s: State, variable: int) -> int:
    """Remove the values that can go with none of this variable's. Returns the first variable left empty, or NONE.

    For an assigned variable this is forward checking, and repeated to a fixed point it is arc consistency.
    """
    position = following(s, variable, 0)
    doomed = _exclusions(s, variable, position, s.kept)
    position = following(s, variable, position + 1)
    while doomed and position < s.variables[variable].size:
        doomed = _spare_those_supported(s, doomed, _exclusions(s, variable, position, s.found))
        position = following(s, variable, position + 1)

    clear_reason(s)
    add_explanation(s, variable)
    emptied, failed_group = NONE, 0
    for index in range(doomed):
        values = s.kept[index]
        s.group = values.group
        remove(s, values.variable, values.word, values.bits)
        if is_empty(s, values.variable):
            failed_group = values.group if emptied == NONE else failed_group
            emptied = values.variable if emptied == NONE else min(emptied, values.variable)
    if emptied != NONE:
        s.group = failed_group
        weigh_failure(s, variable, emptied)
        add_explanation(s, emptied)
    return emptied


@inline
def _spare_those_supported(s: State, doomed: int, excluded: int) -> int:
    """Keep in `s.kept` only what `s.found` excludes too."""
    for index in range(excluded):
        s.marks[s.found[index].word] |= s.found[index].bits
    still_doomed = 0
    for index in range(doomed):
        old = s.kept[index]
        still_doomed += _note(s.kept[still_doomed], old.variable, old.word, old.bits & s.marks[old.word], old.group)
    for index in range(excluded):
        s.marks[s.found[index].word] = 0
    return still_doomed


@entry
def complete_links(s: State) -> int:
    """Sort the claims. With lanes, write each literal's exclusions as a row, so that forward checking is one AND."""
    sort_claims(s)
    for variable in range(s.size if s.lane_width else 0):
        place = s.variables[variable]
        for position in range(place.size):
            for layer in range(s.layers):
                row = (layer * s.literals + place.literal + position) * s.words
                s.supports[row + place.word] = ~up(place.mask ^ bit(position), place.shift)
            for index in range(_exclusions(s, variable, position, s.found)):
                values = s.found[index]
                layer = values.group if s.attributes else 0
                s.supports[(layer * s.literals + place.literal + position) * s.words + values.word] &= ~values.bits
    return 0

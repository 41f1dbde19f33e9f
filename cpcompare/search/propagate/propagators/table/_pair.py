"""Arc consistency on two variables, a word of values at a time (Lecoutre and Vion, 2008).

Each direction is a propagator of its own, which keeps of the target what some value of the source allows.
"""

from typing import NamedTuple

import numpy as np

from cpcompare.search.propagate.interface import (
    ON_DOMAIN,
    ON_FIXED,
    Kept,
    Network,
    Priority,
    Propagator,
    Variable,
    Vector,
    ones,
)
from cpcompare.search.propagate.network.network import Truths, packed
from cpcompare.search.propagate.propagators.rows import Ranges, Rows

FEW_SUPPORTS = 3


class Direction(NamedTuple):
    supports: Kept
    words: int
    most_conflicts: int
    unsupported: list[int]  # values of the source


def post_pair(network: Network, x: int, y: int, rows: Rows, ranges: Ranges) -> None:
    directions, allowed = rows.shared(_directions, network, ranges)
    for variable, direction in zip((x, y), directions, strict=True):
        network.exclude(variable, direction.unsupported)
    for source, target, own, back in zip((x, y), (y, x), directions, directions[::-1], strict=True):
        if own.most_conflicts:
            fields = {
                "supports": own.supports,
                "words": own.words,
                "back_supports": back.supports,
                "back_words": back.words,
            }
            added = network.add(Arc, [x, y], source=source, target=target, most_conflicts=own.most_conflicts, **fields)
            network.wake(added, [source], ON_FIXED if own.most_conflicts == 1 else ON_DOMAIN)
    network.pairs.append((x, y, allowed))


def _directions(rows: Rows, network: Network, ranges: Ranges) -> tuple[list[Direction], Truths]:
    """The truths are indexed from the two variables' bases."""
    allowed, directions = rows.truths(ranges), []
    counts = [allowed.sum(axis=axis, dtype=np.int32) for axis in (1, 0)]  # of the supports of each one's values
    for truths, own, supports, (base, _) in zip((allowed, allowed.T), counts, counts[::-1], ranges, strict=True):
        most_conflicts = len(truths) - int(supports[supports > 0].min(initial=len(truths)))
        words, unsupported = packed(truths), (np.flatnonzero(own == 0) + base).tolist()
        directions.append(Direction(network.keep(words), words.shape[1], most_conflicts, unsupported))
    return directions, allowed


class Arc(Propagator):
    priority, is_copied = Priority.SMALL, True

    source: Variable
    target: Variable
    most_conflicts: int  # while the source has more values than this, it allows all that it ever did
    words: int
    supports: Vector[int]  # for each value of the source, so many words of the target's values
    back_words: int
    back_supports: Vector[int]

    def propagate(self) -> bool:
        source, target = self.source, self.target
        if source.size > self.most_conflicts:
            return True
        first, last = (source.min - source.base) >> 6, (source.max - source.base) >> 6
        for word in range((target.min - target.base) >> 6, ((target.max - target.base) >> 6) + 1):
            doubtful = target.word_of_bits(word)
            for source_word in range(first, last + 1 if doubtful else first):
                for position in ones(source.word_of_bits(source_word)):
                    doubtful &= ~self.supports[(64 * source_word + position) * self.words + word]
                    if not doubtful:
                        break
            if doubtful and not target.remove_all(target.base + 64 * word, doubtful, 0):
                return False
        return True

    def explain(self) -> None:
        source, start, row = self.source, self.reason_size, (self.asked.value - self.target.base) * self.back_words
        for word in range(self.back_words):
            for position in ones(self.back_supports[row + word] & source.root.word_of_bits(word)):
                self.because(source != source.base + 64 * word + position)
                if self.reason_size - start > FEW_SUPPORTS and source.is_fixed:
                    self.shorten_reason(start)
                    source.because_of_value()
                    return

"""Finite automata, for the `regular` constraint."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cpcompare.model import limits


@dataclass(frozen=True)
class Automaton:
    """A deterministic automaton that starts in state 0. A value with no move rejects the word."""

    moves: tuple[dict[Any, int], ...]
    accepting: frozenset[int]

    def accepts(self, word: Iterable[Any]) -> bool:
        state: int | None = 0
        for value in word:
            if (state := self.moves[state].get(value)) is None:  # type: ignore[index]
                return False
        return state in self.accepting

    def successors(self, values: Sequence[Any]) -> list[list[int]]:
        """The next state for each state and value, with one more state after the last, which rejects."""
        return [[move.get(value, len(self.moves)) for value in values] for move in (*self.moves, {})]


def determinise(
    transitions: Iterable[tuple[Hashable, Any, Hashable]], start: Hashable, accepting: Iterable[Hashable]
) -> Automaton:
    """The subset construction. With one path a word, a solver that tracks states counts each word once."""
    leaving = defaultdict(list)
    for source, value, target in transitions:
        leaving[source].append((value, target))

    subsets = [frozenset([start])]
    numbers = {subsets[0]: 0}
    moves = []
    for subset in subsets:
        reached = defaultdict(set)
        for state in subset:
            for value, target in leaving[state]:
                reached[value].add(target)
        move = {}
        for value in sorted(reached, key=repr):  # the same numbering whatever the order of a set
            successor = frozenset(reached[value])
            if successor not in numbers:
                numbers[successor] = len(subsets)
                subsets.append(successor)
            move[value] = numbers[successor]
        moves.append(move)
        limits.refuse_above(limits.AUTOMATON_STATES, len(subsets), "states in one deterministic automaton")

    final = set(accepting)
    return Automaton(tuple(moves), frozenset(number for subset, number in numbers.items() if subset & final))

"""Chooses among several ways of doing one thing, by their record (Ropke and Pisinger, 2006)."""

from collections.abc import Iterable
from random import Random
from typing import Generic, TypeVar

Arm = TypeVar("Arm")
DECAY = 0.98  # of an arm's record, each time that it is used
HOPE = 0.3  # the reward that each arm is credited with besides


class Bandit(Generic[Arm]):
    """An arm's share of the effort follows its reward for the effort that it has had."""

    def __init__(self, arms: Iterable[Arm], random: Random) -> None:
        self._random = random
        self._records = {arm: [0.0, 0.0, 0.0] for arm in arms}  # rewards, effort and uses

    def add(self, arm: Arm) -> None:
        """Unless it has it."""
        self._records.setdefault(arm, [0.0, 0.0, 0.0])

    def choose(self) -> Arm:
        records = self._records
        if unused := [arm for arm, (_, _, uses) in records.items() if not uses]:
            return unused[0]
        weights = [(HOPE + rewards) / effort * uses / effort for rewards, effort, uses in records.values()]
        return self._random.choices(list(records), weights)[0]

    def note(self, arm: Arm, reward: float, effort: int) -> None:
        self._records[arm] = [
            DECAY * old + new for old, new in zip(self._records[arm], (reward, effort, 1), strict=True)
        ]

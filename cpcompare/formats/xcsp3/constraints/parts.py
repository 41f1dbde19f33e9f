"""Parts that several constraints have."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from cpcompare.formats.xcsp3.document import Node
from cpcompare.formats.xcsp3.terms import Terms
from cpcompare.model import limits
from cpcompare.model.expressions import Expression

Member = TypeVar("Member")

MOST_COMPARISONS = 1_000_000


def main_part(node: Node, tag: str = "list") -> Node:
    """A constraint that has only this part may leave out its tags."""
    return node.one(tag) if node.children else node


def excepted(node: Node, read: Terms) -> list[Expression]:
    exceptions = node.find("except")
    return read.terms(exceptions) if exceptions else []


def columns(matrix: list[list[Expression]]) -> list[list[Expression]]:
    return [list(column) for column in zip(*matrix, strict=True)]


def pairs(members: Sequence[Member]) -> Iterator[tuple[Member, Member]]:
    refuse_too_many(math.comb(len(members), 2))
    return combinations(members, 2)


def refuse_too_many(comparisons: int) -> None:
    """Before a constraint whose translation grows faster than its text is written out."""
    limits.refuse_above(MOST_COMPARISONS, comparisons, "comparisons in one constraint")

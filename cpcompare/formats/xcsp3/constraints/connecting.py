"""Constraints that connect a list with an index or a value."""

from collections.abc import Iterator

from cpcompare.errors import InputError
from cpcompare.formats.xcsp3.constraints.parts import main_part, refuse_too_many
from cpcompare.formats.xcsp3.document import Node
from cpcompare.formats.xcsp3.operators import inside, some, total, truth
from cpcompare.formats.xcsp3.syntax import integer
from cpcompare.formats.xcsp3.terms import Requirement, Terms
from cpcompare.model.bounds import bounds
from cpcompare.model.constraints import element, implies, maximum, minimum
from cpcompare.model.expressions import Condition, Expression, as_number


def extremum(node: Node, read: Terms) -> Iterator[Condition]:
    listed, index = node.one("list"), node.find("index")
    terms, start = read.terms(listed), _start(listed)
    extreme = minimum(terms) if node.tag == "minimum" else maximum(terms)
    if condition := node.find("condition") if index else node.one("condition"):
        yield read.requirement(condition).on(extreme)
    if index:
        yield from _at(terms, _shifted(read.term(index), start), Requirement("eq", extreme), index)


def indexed(node: Node, read: Terms) -> Iterator[Condition]:
    wanted, listed = node.one("value", "condition"), node.one("list", "matrix")
    requirement = Requirement("eq", read.term(wanted)) if wanted.tag == "value" else read.requirement(wanted)
    if listed.tag == "matrix":
        rows, index = read.matrix(listed), node.one("index")
        starts = _start(listed, "startRowIndex"), _start(listed, "startColIndex")
        row, column = map(_shifted, read.terms(index, 2), starts)
        yield from _within(row, len(rows))
        yield from _within(column, len(rows[0]))
        yield from _at([cell for each in rows for cell in each], len(rows[0]) * row + column, requirement, index)
        return
    terms, start = read.terms(listed), _start(listed)
    if position := node.find("index"):
        yield from _at(terms, _shifted(read.term(position), start), requirement, position)
    else:
        yield some(list(map(requirement.on, terms)))


def _at(terms: list[Expression], position: Expression, requirement: Requirement, index: Node) -> Iterator[Condition]:
    """The term at this position meets the requirement and, if the index has a rank, is the first or last that does."""
    yield from _within(position, len(terms))
    yield requirement.on(element(terms, position))
    if (rank := index.choice("rank", "any", "first", "last")) != "any":
        for place, term in enumerate(terms):
            yield implies(requirement.on(term), position <= place if rank == "first" else position >= place)


def channel(node: Node, read: Terms) -> Iterator[Condition]:
    lists = [(read.terms(each), _start(each)) for each in node.all("list") or [main_part(node)]]
    match lists, node.find("value"):
        case [(flags, start)], Node() as value:
            position = _shifted(read.term(value), start)
            yield total(list(map(truth, flags))) == 1
            yield from ((position == place) == flag for place, flag in enumerate(flags))
        case [only], None:
            yield from _leads_back(*only, *only)
        case [one, other], None if len(one[0]) <= len(other[0]):
            yield from _leads_back(*one, *other)
            if len(one[0]) == len(other[0]):  # implied, but the way back prunes too
                yield from _leads_back(*other, *one)
        case _:
            raise InputError("<channel> takes one <list>, a <list> and a <value>, or a <list> and one no shorter")


def _leads_back(here: list[Expression], start: int, there: list[Expression], other_start: int) -> Iterator[Condition]:
    """here[i] = j implies there[j] = i."""
    refuse_too_many(len(here) * len(there))
    for place, term in enumerate(here, start):
        yield element(there, _shifted(term, other_start)) == place


def _start(node: Node, attribute: str = "startIndex") -> int:
    return integer(node.get(attribute, "0"))


def _shifted(index: Expression, start: int) -> Expression:
    return index - start if start else as_number(index)


def _within(position: Expression, length: int) -> Iterator[Condition]:
    low, high = bounds(position)
    if low < 0 or high >= length:
        yield inside(position, range(length))

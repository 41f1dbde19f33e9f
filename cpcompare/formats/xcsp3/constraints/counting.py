"""Constraints that add up or count."""

from collections.abc import Iterator
from operator import mul

from cpcompare.errors import InputError
from cpcompare.formats.xcsp3.constraints.parts import columns, excepted
from cpcompare.formats.xcsp3.document import Node
from cpcompare.formats.xcsp3.operators import different, equal, inside, outside, some, total
from cpcompare.formats.xcsp3.terms import Item, Requirement, Terms, as_term
from cpcompare.model import limits
from cpcompare.model.constraints import AllDifferent
from cpcompare.model.expressions import Condition, Constant, Expression, Variable
from cpcompare.model.idioms import can_equal, occurrences


def weighted_sum(node: Node, read: Terms) -> Iterator[Condition]:
    terms = read.terms(node.one("list"))
    if coefficients := node.find("coeffs"):
        terms = list(map(mul, read.terms(coefficients, len(terms)), terms))
    yield read.requirement(node.one("condition")).on(total(terms))


def count(node: Node, read: Terms) -> Iterator[Condition]:
    counted = _occurrences(read.terms(node.one("list")), read.terms(node.one("values")))
    yield read.requirement(node.one("condition")).on(counted)


def n_values(node: Node, read: Terms) -> Iterator[Condition]:
    terms, exceptions = read.terms(node.one("list")), excepted(node, read)
    match requirement := read.requirement(node.one("condition")):
        case _ if exceptions or not terms:
            yield requirement.on(_distinct_values(terms, exceptions))
        case Requirement("gt", Constant(1)) | Requirement("ge", Constant(2)):
            yield some([different(terms[0], other) for other in terms[1:]])
        case Requirement("eq" | "le", Constant(1)):
            yield from map(equal, terms, terms[1:])
        case Requirement("eq" | "ge", Constant(wanted)) if wanted == len(terms):
            yield AllDifferent(*terms)
        case _:
            yield requirement.on(_distinct_values(terms, []))


def _distinct_values(terms: list[Expression], exceptions: list[Expression]) -> Expression:
    """Counted by the values that occur or by the terms that are the first with theirs, whichever is shorter."""
    domains = [term.domain for term in terms if isinstance(term, Variable)]
    if len(domains) == len(terms) and len(values := set().union(*domains)) <= len(terms):
        _refuse_too_many(len(terms) * len(values))
        constants = [Constant(value) for value in sorted(values, key=repr)]
        counted = [value for value in constants if not any(_is_same(value, other) for other in exceptions)]
        if all(isinstance(other, Constant) for other in exceptions):
            return total([some([term == value for term in terms if can_equal(term, value)]) for value in counted])
    _refuse_too_many(len(terms) ** 2 // 2)
    return total([outside(term, [*exceptions, *terms[:position]]) for position, term in enumerate(terms)])


def _is_same(value: Constant, other: Expression) -> bool:
    return isinstance(other, Constant) and other.value == value.value


def cardinality(node: Node, read: Terms) -> Iterator[Condition]:
    listed, matrix = node.one("values"), node.find("matrix")
    values, is_closed = read.terms(listed), listed.choice("closed", "false", "true") == "true"
    if matrix:
        rows = read.matrix(matrix)
        tallies = [*_by_line(rows, node.one("rowOccurs"), read), *_by_line(columns(rows), node.one("colOccurs"), read)]
    else:
        rows = [read.terms(node.one("list"))]
        tallies = [(rows[0], read.items(node.one("occurs")))]
    for terms, occurs in tallies:
        if len(occurs) != len(values):
            raise InputError(f"<cardinality> has {len(values)} values, but says how often {len(occurs)} occur")
        _refuse_too_many(len(terms) * len(values))
        for value, times in zip(values, occurs, strict=True):
            found = occurrences(terms, [value])
            yield inside(found, times) if isinstance(times, range) else found == as_term(times)
    if is_closed:
        yield from (inside(term, values) for row in rows for term in row)


def _by_line(lines: list[list[Expression]], node: Node, read: Terms) -> list[tuple[list[Expression], list[Item]]]:
    if len(occurs := read.matrix(node)) != len(lines):
        raise InputError(f"<{node.tag}> has {len(occurs)} tuples where {len(lines)} are needed")
    return [(line, [*times]) for line, times in zip(lines, occurs, strict=True)]


def _occurrences(terms: list[Expression], values: list[Expression]) -> Expression:
    _refuse_too_many(len(terms) * len(values))
    return occurrences(terms, values)


def _refuse_too_many(comparisons: int) -> None:
    limits.refuse_above(limits.EXPRESSION_SIZE // 3, comparisons, "comparisons in one constraint")

"""Tables with wildcards, which CP-SAT lacks, as clauses.

Rows are merged into boxes, and each box gets a literal. A row for each value of a wildcard would be many times larger.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from cpcompare.model.constraints import ANY
from cpcompare.model.expressions import Variable
from cpcompare.solvers.cp_sat.terms import Terms
from cpcompare.transform.forms import Listing

Values: TypeAlias = frozenset[int]
Box: TypeAlias = tuple[Values | None, ...]
"""The values that each variable may take, in any combination. None stands for all of them."""


class Column(NamedTuple):
    """Which boxes, by their positions, allow a variable's values."""

    open_boxes: list[int]  # these allow all
    listed: Values  # the values that another box allows
    supports: dict[Values, tuple[int, ...]]  # those values, in groups that have the same other boxes


def require_tables(terms: Terms, tables: Sequence[Listing]) -> None:
    merged: dict[object, tuple[list[Box], list[Column]]] = {}  # many tables often differ only in their variables
    for table in tables:
        if (key := (tuple(table.rows), *(variable.domain for variable in table.variables))) not in merged:
            boxes = _boxes(table)
            merged[key] = boxes, list(map(_column, zip(*boxes, strict=True)))
        _require_a_box(terms, table.variables, *merged[key])


def _boxes(table: Listing) -> list[Box]:
    """For each variable in turn, boxes that differ only in its values become one."""
    cells = {value: None if value is ANY else frozenset([value]) for value in set().union(*table.rows)}
    boxes: list[Box] = [tuple(map(cells.__getitem__, row)) for row in table.rows]
    for place, variable in enumerate(table.variables):
        alike = defaultdict(list)
        for box in boxes:
            alike[box[:place], box[place + 1 :]].append(box[place])
        boxes = [(*before, _union(sides, variable), *after) for (before, after), sides in alike.items()]
    return boxes


def _union(sides: list[Any], variable: Variable) -> Values | None:
    if None in sides:
        return None
    values: Values = sides[0].union(*sides[1:])
    return values if len(values) < len(variable.domain) else None


def _column(sides: Sequence[Values | None]) -> Column:
    allowing, groups = defaultdict(list), defaultdict(list)
    for box, side in enumerate(sides):
        for value in side or ():
            allowing[value].append(box)
    for value, boxes in sorted(allowing.items()):
        groups[tuple(boxes)].append(value)
    supports = {frozenset(values): boxes for boxes, values in groups.items()}
    return Column([box for box, side in enumerate(sides) if side is None], frozenset(allowing), supports)


def _require_a_box(terms: Terms, variables: list[Variable], boxes: list[Box], columns: list[Column]) -> None:
    model, is_among = terms.model, terms.variables.is_among
    chosen = []
    for box in boxes:
        sides = [is_among(variable, side) for variable, side in zip(variables, box, strict=True) if side]
        chosen.append(_all_hold(terms, sides))
    model.add_bool_or(chosen)
    # Implied, but these remove a value as soon as its last box is gone.
    for variable, (open_boxes, listed, supports) in zip(variables, columns, strict=False):
        is_open = [_one_holds(terms, [chosen[box] for box in open_boxes])] if open_boxes else []
        for values, own in supports.items():
            model.add_bool_or([~is_among(variable, values), *is_open, *map(chosen.__getitem__, own)])
        if 0 < len(listed) < len(variable.domain):
            model.add_bool_or([is_among(variable, listed), *is_open])


def _all_hold(terms: Terms, literals: list[Any]) -> Any:
    """A literal that implies them all. For counting it must be determined, so they imply it too."""
    if len(literals) == 1:
        return literals[0]
    truth = terms.variables.new_literal()
    terms.model.add_bool_and(literals).only_enforce_if(truth)
    if terms.enumerates:
        terms.model.add_bool_or([truth, *(~each for each in literals)])
    return truth


def _one_holds(terms: Terms, literals: list[Any]) -> Any:
    truth = terms.variables.new_literal()
    terms.model.add_bool_or([~truth, *literals])
    terms.model.add_bool_and([~each for each in literals]).only_enforce_if(~truth)
    return truth

"""Drops each constraint that another implies at a glance."""

from collections import defaultdict
from collections.abc import Hashable

from cpcompare.model.expressions import Expression
from cpcompare.search.presolve.domains import ALWAYS, EQ, LE
from cpcompare.search.presolve.draft import Draft
from cpcompare.search.presolve.rows import Row

MOST_COMPARED = 50  # clauses that one clause is tried against


def drop_duplicates(draft: Draft) -> None:
    rows: dict[int, Row] = {}
    clauses: dict[int, frozenset[int]] = {}
    for place, (condition, _) in enumerate(draft.constraints):
        if (row := draft.row_of(condition)) and not row.others and row.terms:
            rows[place] = row.reduced()
        elif clause := draft.domains.clause_of(condition):
            clauses[place] = frozenset(clause)
    draft.replace(_parallel(draft, rows) | dict.fromkeys(_subsumed(clauses), ALWAYS))


def _parallel(draft: Draft, rows: dict[int, Row]) -> dict[int, Expression]:
    """Of the rows on one sum only the tightest on each side stay, and two that meet become an equation."""
    by_sum: dict[Hashable, list[tuple[int, int]]] = defaultdict(list)  # places, and the sign that makes them alike
    for place, row in rows.items():
        sign = 1 if row.terms[min(row.terms)] > 0 else -1
        by_sum[frozenset((index, sign * factor) for index, factor in row.terms.items())].append((place, sign))
    changes: dict[int, Expression] = {}
    for members in (each for each in by_sum.values() if each[1:]):
        sides: dict[int, int] = {}  # by sign, the place of the tightest inequality
        others: dict[tuple[bool, int], int] = {}  # the first of each equation and each disequation
        for place, sign in members:
            if (row := rows[place]).relation is not LE:
                others.setdefault((row.relation is EQ, sign * row.bound), place)
            elif sign not in sides or row.bound < rows[sides[sign]].bound:
                sides[sign] = place
        total = next((value for is_equation, value in others if is_equation), None)
        kept = {place for sign, place in sides.items() if total is None or sign * total > rows[place].bound}
        changes |= {place: ALWAYS for place, _ in members if place not in kept and place not in others.values()}
        if len(kept) == 2 and not sum(rows[place].bound for place in kept):
            changes |= {min(kept): draft.stated(rows[min(kept)]._replace(relation=EQ)), max(kept): ALWAYS}
    return changes


def _subsumed(clauses: dict[int, frozenset[int]]) -> set[int]:
    """The places of those that hold all the literals of another."""
    first: dict[frozenset[int], int] = {}
    dropped = {place for place, clause in clauses.items() if first.setdefault(clause, place) != place}
    shortest, holders = min(map(len, first), default=0), defaultdict(list)
    for clause in (each for each in first if len(each) > shortest):
        for literal in clause:
            holders[literal].append(clause)
    for clause in first if holders else ():
        if len(rivals := min((holders.get(literal, []) for literal in clause), key=len)) <= MOST_COMPARED:
            dropped.update(first[rival] for rival in rivals if clause < rival)
    return dropped

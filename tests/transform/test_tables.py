"""Tables that give way to smaller ones keep their solutions, one for one."""

from itertools import product
from random import Random

import pytest

from cpcompare import ANY, Model, table
from cpcompare.transform import tables
from cpcompare.transform.basic import BasicProblem
from cpcompare.transform.lower import lower
from tests.helpers import audit

LIBRARIES = ["cp-sat", "ortools-cp"]


def model_of(rows, sizes, allowed=True):
    model = Model()
    columns = [model.variable(f"x{place}", range(size)) for place, size in enumerate(sizes)]
    model.add(table(columns, rows) if allowed else ~table(columns, rows))
    return model


def matches(rows, sizes):
    cells = ([range(size) if cell is ANY else [cell] for cell, size in zip(row, sizes, strict=True)] for row in rows)
    return len({values for row in cells for values in product(*row)})


@pytest.mark.parametrize("allowed", [True, False])
def test_values_that_no_row_tells_apart_share_a_row(allowed):
    sizes = [30, 30, 2]
    rows = [(a, ANY, 0) for a in range(12, 30)] + [(ANY, b, 0) for b in range(11)]
    rows += [(a, b, 1) for a in range(12) for b in range(11, 30)]
    model, found = model_of(rows, sizes, allowed), matches(rows, sizes)
    assert [len(each.rows) for each in BasicProblem(lower(model)).listings] == [30, 30, 4]
    assert {audit(solver, model).found for solver in LIBRARIES} == {found if allowed else 1800 - found}


@pytest.mark.parametrize("flaw", [None, "a head returns", "a head has a wildcard", "a tail has a wildcard"])
def test_a_long_table_is_cut_only_where_each_head_has_one_set_of_tails(monkeypatch, flaw):
    monkeypatch.setattr(tables, "LONG_TABLE", 100)
    monkeypatch.setattr(tables, "SAMPLED_ROWS", 100)
    random, sizes = Random(1), [8, 8, 4, 4]
    tails = [sorted(random.sample(list(product(range(4), repeat=2)), 9)) for _ in range(3)]
    rows = [(*head, *tail) for head in product(range(8), repeat=2) for tail in random.choice(tails)]
    rows += {"a head returns": rows[:1], "a head has a wildcard": [(ANY, 0, 3, 3)]}.get(flaw, [])
    rows += [(7, 7, ANY, 0)] * (flaw == "a tail has a wildcard")
    model = model_of(rows, sizes)
    assert len(BasicProblem(lower(model)).listings) == (1 if flaw and "head" in flaw else 2)
    assert {audit(solver, model).found for solver in LIBRARIES} == {matches(rows, sizes)}

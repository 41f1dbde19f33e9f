"""A large file is read a column at a time, and keeps its like constraints as series. Neither may change its meaning."""

from itertools import product
from random import Random

import pytest

from cpcompare.formats.flatzinc import gathering
from cpcompare.formats.flatzinc.building import read_model
from cpcompare.formats.flatzinc.program import Fault
from cpcompare.formats.flatzinc.syntax import Values
from cpcompare.model.evaluator import evaluator, solutions_by_definition
from cpcompare.model.statements import Series

DECLARED = """array [1..2] of int: less = [1,-1];
var -1..1: x :: output_var; var 0..2: y :: output_var; var {0,2}: z :: output_var;
var bool: p :: output_var; var bool: q :: output_var; var 1..1: one; var 0..1: n; var bool: shared;
"""
ALWAYS = "constraint bool2int(p,n); constraint int_le_reif(y,1,shared) :: defines_var(shared);\n"


def random_file(seed):
    dice, declared, calls = Random(seed), [], []

    def integer():
        return dice.choice(["x", "y", "z", "n", "one", "x", "y", str(dice.randint(-2, 2))])

    def truths(depth):
        return f"[{','.join(truth(depth) for _ in range(dice.randint(0, 2)))}]"

    def truth(depth):
        if not depth or dice.random() < 0.5:
            return dice.choice(["p", "q", "shared", "p", "q", "true", "false"])
        declared.append(name := f"b{len(declared)}")
        called, arguments = call(depth - 1)
        calls.append(f"{called}_reif({arguments},{name}) :: defines_var({name})")
        return name

    def call(depth):
        relation, length = dice.choice(["eq", "ne", "le", "lt"]), dice.randint(1, 5)
        weights = [dice.choice([1, -1] if seed % 2 else [-3, -1, 0, 1, 1, 2]) for _ in range(length)]
        terms = f"[{','.join(integer() for _ in weights)}]"
        return dice.choice(
            [
                lambda: (f"int_{relation}", f"{integer()},{integer()}"),
                lambda: (f"int_lin_{relation}", f"{weights},{terms},{dice.randint(-3, 3)}"),
                lambda: (f"int_lin_{relation}", f"less,[{integer()},{integer()}],{dice.randint(-1, 1)}"),
                lambda: ("bool_clause", f"{truths(depth)},{truths(depth)}"),
                lambda: (dice.choice(["array_bool_and", "array_bool_or"]), truths(depth)),
                lambda: (dice.choice(["bool_or", "bool_and"]), f"{truth(depth)},{truth(depth)}"),
            ]
        )()

    for _ in range(40):
        called, arguments = call(2)
        suffix = "_imp" if called.endswith("_eq") else dice.choice(["", "", "_imp", "_reif"])
        calls.append(f"{called}{suffix}({arguments}{f',{truth(0)}' if suffix else ''})")
    booleans = "".join(f"var bool: {name} :: var_is_introduced;\n" for name in declared)
    return DECLARED + booleans + ALWAYS + "".join(f"constraint {each};\n" for each in calls) + "solve satisfy;"


def truth_tables(model):
    assignments = list(product(*(variable.domain for variable in model.declared)))
    return [(group, list(map(bool, map(evaluator(each), assignments)))) for each, group in model.constraints]


@pytest.mark.parametrize("seed", range(12))
def test_each_row_means_what_its_constraint_does(monkeypatch, seed):
    apart = read_model(text := random_file(seed))
    monkeypatch.setattr(gathering, "FEWEST_CALLS", 0)
    monkeypatch.setattr(gathering, "FEWEST_ROWS", 1)
    together = read_model(text)
    assert sum(each.length for each in together.statements if isinstance(each, Series)) > 10
    assert [each.name for each in together.declared] == [each.name for each in apart.declared]
    assert truth_tables(together) == truth_tables(apart)


def test_the_definition_of_a_shared_condition_is_a_row_too(monkeypatch):
    count = 4
    declared = "".join(f"var 0..2: x{at} :: output_var; var bool: is{at}; var bool: by{at};" for at in range(count))
    calls = [f"int_eq_reif(x{at},1,is{at})" for at in range(count)] + ["bool_eq(by0,is0)"]
    calls += [f"array_bool_or([by{at - 1},is{at}],by{at})" for at in range(1, count)]
    calls += [f"int_le_imp(2,x{at - 1},by{at})" for at in range(1, count)] * 2
    text = declared + "".join(f"constraint {each};" for each in calls) + "solve satisfy;"
    apart = read_model(text)
    monkeypatch.setattr(gathering, "FEWEST_CALLS", 0)
    monkeypatch.setattr(gathering, "FEWEST_ROWS", 2)
    together = read_model(text)
    assert "array_bool_or" in [each.group for each in together.statements if isinstance(each, Series)]
    assert list(solutions_by_definition(together)) == list(solutions_by_definition(apart)) != []


def test_definitions_that_only_use_each_other_still_hold(monkeypatch):
    monkeypatch.setattr(gathering, "FEWEST_CALLS", 0)
    cycle = "constraint bool_clause_reif([],[a],b); constraint array_bool_or([b],a);"
    model = read_model(f"var bool: a; var bool: b; {cycle} solve satisfy;")
    assert not any(all(column) for column in zip(*(table for _, table in truth_tables(model)), strict=True))


@pytest.mark.parametrize("text", ["1,[2, 3],[],4..5", "[a,1],a", "[1],[a]", "[a[1],2]", "{1,2},3", "[1,2,],3", " 1 ,2"])
def test_columns_hold_what_each_list_does(text):
    values = Values()
    values["a"] = (7,) if "a[" in text else object()
    assert all(row is None or list(row) == values.of_list(text) for row in values.of_lists([text] * 9))


@pytest.mark.parametrize("arguments", ["[p,q],[r]", "[p,q],q[]", "[p,q],[]q", "[p,q],[less]", "[p,,q],[]", "[p,q],p"])
def test_a_fault_among_many_like_constraints_is_named_with_its_line(arguments):
    calls = ["[p,q],[p]", "[p,q],[]"] * 5 + [arguments] * 5
    with pytest.raises(Fault) as fault:
        read_model(DECLARED + "".join(f"constraint bool_clause({each});\n" for each in calls) + "solve satisfy;")
    assert fault.value.line == 14

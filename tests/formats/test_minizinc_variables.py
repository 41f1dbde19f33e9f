"""A model's variables keep their names and meaning, whatever a release of MiniZinc makes of them."""

import shutil

import pytest

from cpcompare import compare
from cpcompare.execution.worker.measure import measure
from cpcompare.formats.minizinc import compiler
from cpcompare.formats.minizinc.items import items_in
from cpcompare.formats.registry import find_source
from cpcompare.model.evaluator import solutions_by_definition
from cpcompare.search.task import Task
from cpcompare.solvers.minizinc import MiniZinc
from tests.helpers import audit, cpcompare, write

installed = pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")

MODELS = {
    "an index into optional variables": (
        "var 1..2: i; array[1..2] of var opt 1..2: s; constraint absent(s[i]);",
        "i s[1] s[2]",
        6,
    ),
    "optional variables of each kind": (
        """enum E = {A, B}; array[E, 0..0] of var opt E: e; var opt bool: b; var opt 0..1: gone;
        constraint absent(gone) /\\ (occurs(b) -> occurs(e[A, 0]));""",
        "b gone e[1,0] e[2,0]",
        21,
    ),
    "arrays from 0, of two dimensions and of none": (
        """array[0..1, 2..3] of var 1..2: g; array[0..1] of var bool: b; var 3..3: fixed; array[1..0] of var int: none;
        constraint g[0, 2] < g[1, 3] /\\ b[0] != b[1];""",
        "fixed g[0,2] g[0,3] g[1,2] g[1,3] b[0] b[1]",
        8,
    ),
    "what an output item mentions": (
        """var 1..3: h; var int: half = h div 2; var set of 1..2: s; var 1..2: hidden; var int: unused;
        function string: shown() = "\\(s);";
        output [show(half), shown()] ++ [show(hidden) | hidden in 1..2];""",
        "half 1 in s 2 in s",
        8,
    ),
    "a domain that is another's, and a local variable": (
        """var 1..3: x; var dom(x): 'y z'; array[1..2] of var 1..2: given = [1, _];
        constraint x != 'y z' /\\ let {var 1..3: above; constraint above > x} in true;""",
        "x y z given[1] given[2]",
        8,
    ),
    "random numbers": ("int: n = uniform(1, 1000000); var n..n + 1: x;", "x", 2),
    "no solution": ("var 1..3: x; constraint x > 4;", "", 0),
}


def assert_read_as(path, names, count):
    """By us, by a solver that is given the file itself, and by MiniZinc once the solutions are its data."""
    instance = find_source(path).only_instance({})
    assert " ".join(each.name for each in instance.model.solution_variables) == names
    ours = audit("backtrack", instance.model)
    solver, task = MiniZinc(), Task(fingerprint=True, original=instance.original())
    solver.prepare(instance.model, task)
    theirs = measure(solver, instance.model, task, print)
    assert (ours.found, theirs.found, theirs.fingerprint) == (count, count, ours.fingerprint)
    assert instance.flattening_fault(ours.solutions) is None


@installed
@pytest.mark.parametrize("name", MODELS)
def test_each_solver_finds_the_same_solutions_and_the_source_accepts_them(tmp_path, capsys, name):
    text, names, count = MODELS[name]
    assert_read_as(write(tmp_path / "m.mzn", text), names, count)
    assert "could not be checked" not in capsys.readouterr().err


@installed
def test_records_and_tuples_are_read_field_by_field(tmp_path, capsys):
    if compiler.version().startswith("2.6"):
        pytest.skip("they came with MiniZinc 2.7")
    text = """
        type P = record(var 1..2: a, array[0..0] of var opt bool: b, tuple(var 1..2, var bool): t);
        array[1..1] of P: r;
        """
    assert_read_as(write(tmp_path / "m.mzn", text), "r[1].a r[1].b[0] r[1].t.1 r[1].t.2", 24)
    assert "could not be checked" not in capsys.readouterr().err


@installed
def test_an_absent_variable_is_listed_as_in_minizinc(tmp_path):
    assert cpcompare("solve", write(tmp_path / "m.mzn", "var opt 1..2: x;")).stdout == "1\n2\n<>\n"


@installed
def test_a_chain_of_implications_keeps_its_meaning(tmp_path):
    """MiniZinc's default options give 6 solutions before release 2.9.4."""
    text = """
        var bool: a; var bool: b; var bool: c; var bool: d; var bool: e;
        constraint 1*a = 1; constraint 1*b + -1*a + 1*c = 0; constraint 1*c + -1*d >= 0;
        constraint 1*c + -1*d <= 0; constraint 1*b + -1*e <= 0;
        """
    assert_read_as(write(tmp_path / "m.mzn", text), "a b c d e", 3)


ORDERED = """
    int: n = 3; array[1..n] of var 1..3: x; var 1..9: sum;
    predicate rises(int: i) = x[i] <= x[i + 1];
    constraint rises(1); constraint rises(2); constraint sum = sum(x);
    solve maximize sum; output [show(x)];
    """


@pytest.fixture
def miscompile(monkeypatch):
    """Makes the shared flattening, and nothing else, see one text in the place of another."""

    def replace(old, new):
        def flatten(original, seconds, **wanted):
            files = {name: text.replace(old.encode(), new.encode()) for name, text in original.files.items()}
            return usual(original._replace(files=files), seconds, **wanted)

        usual = compiler.flatten
        monkeypatch.setattr(compiler, "flatten", flatten)

    return replace


@installed
def test_the_source_is_given_all_solutions_in_one_run(tmp_path, monkeypatch):
    instance = find_source(write(tmp_path / "m.mzn", ORDERED)).only_instance({})
    solutions = [(*x, sum(x)) for x in solutions_by_definition(instance.model)]
    runs, usual = [], compiler.run
    compiler.solvers()
    monkeypatch.setattr(compiler, "run", lambda *arguments: runs.append(arguments) or usual(*arguments))
    assert instance.flattening_fault(solutions) is instance.flattening_fault(solutions) is None
    assert (len(solutions), len(runs)) == (10, 1)
    assert "rejects the solution 3 3 3 with the value 8" in instance.flattening_fault([(3, 3, 3, 9)], 8)


@installed
def test_a_model_that_cannot_be_copied_has_its_solutions_checked_one_by_one(tmp_path):
    text = 'var 0..2: x; function var int: abs(string: s) = x; constraint abs(x - 1) < abs("x");'
    instance = find_source(write(tmp_path / "m.mzn", text)).only_instance({})
    assert "rejects the solution 0" in instance.flattening_fault([(1,), (0,)])


@installed
def test_a_flattening_that_adds_solutions_is_blamed_and_no_solver_is(tmp_path, miscompile):
    miscompile("rises(2);", "rises(2) \\/ x[3] = 2;")
    path = write(tmp_path / "m.mzn", ORDERED)
    (found,) = compare(path, ["backtrack", "python-constraint"], count=True, repeats=1).instances
    assert (found.verdict, found.count) == ("mismatch", None)
    assert {result.judgement for result in found.results} == {"disputed"}
    assert all("flattened the model wrongly" in each and "3 2" in each for each in found.disagreements)


@installed
def test_a_solver_that_finds_a_solution_which_the_flattening_lost_is_not_blamed(tmp_path, miscompile):
    miscompile("rises(2);", "rises(2) /\\ x[1] < 3;")
    (found,) = compare(write(tmp_path / "m.mzn", ORDERED), ["backtrack", "minizinc"], repeats=1).instances
    assert {result.judgement for result in found.results} == {"disputed"}
    assert "only the model's own source accepts the solution 3 3 3" in found.disagreements[0]


@installed
def test_flattening_stops_at_the_time_limit(tmp_path):
    endless = "var 1..2: x; constraint x > sum(i, j in 1..1000000 where i * j = 0)(1); solve minimize x;"
    path = write(tmp_path / "m.mzn", endless)
    (found,) = compare(path, ["backtrack", "minizinc"], time_limit=0.2).instances
    assert [(each.status, each.goal) for each in found.results] == [("timeout", "optimum")] * 2
    assert "did not flatten it within 0.2 s" in found.results[0].message


def test_items_end_only_at_their_own_semicolons():
    source = r"""
        % a comment; with "quotes
        array[1..n] of var 1..3: 'x;y' :: note(a) = [let {int: k = 1;} in k | i in 1..n];
        output ["a;\(f(")", 1 + (2)))b; \" c"]; /* ; */ n = 3;
        function var int: twice(var int: v) = 2 * v; var bool: b
        """
    items = [(each.declares, each.declares_a_value, each.has_value) for each in items_in(source)]
    assert items == [
        ("x;y", True, True),
        ("", False, False),
        ("n", True, True),
        ("twice", False, True),
        ("b", True, False),
    ]
    assert list(items_in(source))[1].names == ["output", "f"]

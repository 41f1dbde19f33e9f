import shutil
import subprocess
from itertools import permutations

import pytest

from cpcompare import InputError, compare, solve
from cpcompare.formats.minizinc import compiler
from cpcompare.formats.registry import find_source, find_sources
from cpcompare.model.evaluator import solutions_by_definition
from tests.helpers import audit, bundled, cpcompare

pytestmark = pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")

FILES = {
    "orders/orders.mzn": 'include "../rules.inc";\n% include "gone.mzn";\nint: n;\narray[1..n] of var 1..n: x;\n',
    "rules.inc": 'include "alldifferent.mzn";\nconstraint alldifferent(x);\n',
    "orders/3.dzn": "n = 3;",
    "orders/large/4.dzn": "n = 4;",
    "orders/whole.mzn": "var 1..5: x; solve maximize x;",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "orders" / "large").mkdir(parents=True)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_each_data_file_makes_an_instance_that_known_answers_can_name(folder):
    (folder / "answers.tsv").write_text("file\tanswer\norders/orders.mzn orders/large/4.dzn\tcount=24\n")
    models = ["orders/orders.mzn", "orders/3.dzn", "orders/large/4.dzn", "orders/whole.mzn"]
    found = compare(models, ["backtrack"], answers="answers.tsv").instances
    assert [(each.model, each.results[0].instance.known_count) for each in found] == [
        ("orders/3", None),
        ("orders/4", 24),
        ("whole", None),
    ]


def test_a_study_file_names_data_after_its_model(folder):
    (folder / "study.toml").write_text('models = ["orders/orders.mzn orders/3.dzn", "orders/large/4.dzn"]')
    assert [each.model for each in compare("study.toml", ["backtrack"]).instances] == ["orders/3", "orders/4"]


def test_a_folder_pairs_models_with_the_data_that_they_need(folder):
    assert [source.name for source in find_sources(".")] == ["orders/orders/3", "orders/orders/large/4", "orders/whole"]


def test_commands_for_one_instance_take_one_data_file(folder):
    assert list(solve(("orders/orders.mzn", "orders/3.dzn"))) == list(permutations((1, 2, 3)))
    assert cpcompare("solve", "orders/orders.mzn", "orders/3.dzn", "--first").stdout == "1 2 3\n"
    with pytest.raises(InputError, match="takes one instance"):
        solve(["orders/orders.mzn", "orders/3.dzn", "orders/large/4.dzn"])
    with pytest.raises(InputError, match="name its model before it"):
        solve("orders/3.dzn")


def test_the_hash_covers_data_includes_and_the_version(folder, monkeypatch):
    source = find_source(("orders/orders.mzn", "orders/3.dzn"))
    hashes = [source.hash]
    for name in ("rules.inc", "orders/3.dzn", "orders/orders.mzn"):
        (folder / name).write_text(FILES[name] + " ")
        hashes.append(source.hash)
    monkeypatch.setattr(compiler, "version", lambda: "another")
    assert len({*hashes, source.hash}) == 5


def test_the_original_does_not_give_away_the_instances_name(folder):
    assert not any("orders" in name for name in find_source(("orders/orders.mzn", "orders/3.dzn")).original().files)


@pytest.mark.parametrize("saved", ["\ufeff% é\r\nvar 1..3: x;\r\n".encode(), "% é\rvar 1..3: x;".encode("latin-1")])
def test_a_model_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "m.mzn").write_bytes(saved)
    assert list(solutions_by_definition(bundled(tmp_path / "m.mzn"))) == [(1,), (2,), (3,)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("var 1..3: x;\nconstraint x > ;", r"MiniZinc: syntax error.* \(m.mzn, line 2\)"),
        ("int: n; var 1..n: x;", r"MiniZinc: .*`n' must be defined"),
        ('\n\nconstraint assert(false, "too few");', r"MiniZinc: assertion failed: too few \(m.mzn, line 3\)"),
        ("var 0.0..1.0: share;", "share is a float variable"),
        ("% nothing yet\n", "is empty"),
    ],
)
def test_a_fault_is_one_line(tmp_path, text, cause):
    (tmp_path / "m.mzn").write_text(text)
    with pytest.raises(InputError, match=f"^[^\n]*m.mzn:? {cause}[^\n]*$"):
        bundled(tmp_path / "m.mzn")


GLOBALS = [
    "alldifferent(x)",
    "alldifferent_except(x, {0, 2})",
    "circuit(x)",
    "subcircuit(x)",
    "inverse([x[0], x[1]], array1d(3..4, [x[2], x[3]]))",
    "nvalue(x[0], x)",
    "value_precede(3, 1, x) /\\ value_precede(2, 2, [x[1], x[3]])",
    "lex_less([x[0], x[1]], [x[2], x[3], 1])",
    "lex_lesseq([x[0] > 1, x[1] > 1], [x[2] > 0, x[3] > 2])",
    "table([x[0], x[1]], [|1, 2|3, 0|]) \\/ table([x[2], x[3]], [|0, 2|3, 3|])",
    "regular(x, 2, 3, [|1, 2, 0|2, 0, 1|], 1, {2})",
    "global_cardinality([x[0], x[1], x[2]], [1, 2], [x[3], 1])",
    "global_cardinality_closed(x, [1, 2, 4], [0, 1, 1], [2, 3, 1])",
    "bin_packing(3, x, array1d(0..3, [2, 2, 1, 1]))",
    "bin_packing_capa([2, 3], x, array1d(0..3, [2, 1, 1, 1]))",
    "bin_packing_load(array1d(2..3, [x[0], x[1]]), [x[2], x[3]], [1, 2])",
    "cumulative([x[0], x[1], 1], [2, x[2], 1], [1, 2, 1], x[3])",
    "cumulative([if x[0] > 2 then <> else x[0] endif, x[1]], [2, x[2]], [1, 2], x[3])",
    "disjunctive([x[0], x[1]], [x[2] - 1, 2])",
    "disjunctive_strict([x[0], x[1]], [x[2], x[3]])",
    "disjunctive([if x[0] > 2 then <> else x[0] endif, x[1]], [x[2], 2])",
    "diffn([x[0], 1], [x[1], 1], [x[2], 2], [x[3], 2])",
    "diffn([x[0], 0], [x[1], 1], [x[2] - 1, 4], [x[3], 2])",
    "diffn_nonstrict([x[0], 1], [x[1], 1], [x[2], 2], [x[3], 2])",
    "diffn_nonstrict([x[0], 0], [x[1], 1], [x[2] - 1, 4], [x[3], 2])",
    "max(x) - min(x) = x[0] div (x[1] - 2)",
    "let {var set of 0..3: s} in card(s) = 2 /\\ forall(i in 0..2)(x[i] in s) /\\ x[3] = max(s)",
]


@pytest.mark.parametrize("constraint", GLOBALS)
def test_our_library_means_what_the_standard_one_does(tmp_path, constraint):
    name = constraint.partition("(")[0] + "_opt" * ("<>" in constraint)
    include = "" if name.startswith(("max", "let")) else f'include "{name}.mzn";'
    (path := tmp_path / "m.mzn").write_text(
        f'{include} array[0..3] of var 0..4: x; constraint {constraint};output [join(" ", [show(each) | each in x])];'
    )
    arguments = ["minizinc", "--solver", "gecode", "-G", "std", "-a", path]
    lines = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.splitlines()
    expected = sorted(tuple(map(int, line.split())) for line in lines if line[0].isdigit())
    assert 0 < len(expected) < 5**4
    assert sorted(each[:4] for each in audit("backtrack", bundled(path)).solutions) == expected


def test_the_parameters_that_the_data_leave_open_can_be_given_and_swept(folder):
    for _ in range(2):
        found = compare("orders/orders.mzn", ["backtrack", "minizinc"], params={"n": "2..3"}, db="kept.db").instances
        assert [(each.label, each.count, each.compared) for each in found] == [
            ("orders n=2", 2, "sets"),
            ("orders n=3", 6, "sets"),
        ]
    assert cpcompare("solve", "orders/orders.mzn", "n=2").stdout == "1 2\n2 1\n"
    with pytest.raises(InputError, match="unknown parameter 'n'"):
        solve(("orders/orders.mzn", "orders/3.dzn"), params={"n": 2})


def test_a_parameter_may_be_of_any_simple_type_or_a_list(folder):
    (folder / "kinds.mzn").write_text(
        "bool: on; float: share; string: word; set of int: free; array[0..1] of int: ends; var free: x;"
        "constraint on /\\ x > ends[0] /\\ x < ends[1] /\\ x != ceil(share) /\\ x != string_length(word);"
    )
    params = {"on": "true", "share": "2.5", "word": 'a"\\;', "free": "1,2,3,4,6,9", "ends": [1, 9]}
    assert list(solve("kinds.mzn", params=params)) == [(2,), (6,)]


def test_data_files_that_are_joined_make_one_instance(folder):
    for name, text in {
        "pair.mzn": "int: low; int: high; var low..high: x;",
        "low.dzn": "low = 2;",
        "high.json": '{"high": 4}',
        "known.csv": "file,answer\npair.mzn low.dzn+high.json,count=3\npair.mzn low.dzn high=6,count=5",
        "study.toml": 'models = ["pair.mzn low.dzn+high.json", "pair.mzn low.dzn high=6"]\nanswers = "known.csv"',
    }.items():
        (folder / "orders" / name).write_text(text)
    found = compare("orders/study.toml", ["backtrack"]).instances
    assert [(each.label, each.count, each.verdict) for each in found] == [
        ("pair/low+high", 3, "verified"),
        ("pair/low high=6", 5, "verified"),
    ]


def test_a_folder_pairs_a_model_with_the_json_files_that_are_its_data(folder):
    (folder / "orders" / "2.json").write_text('{"n": 2}')
    (folder / "orders" / "metadata.json").write_text('{"author": "unknown"}')
    sources = {source.name: source for source in find_sources("orders")}
    assert list(sources) == ["orders/2", "orders/3", "orders/large/4", "whole"]
    assert list(solutions_by_definition(sources["orders/2"].build())) == [(1, 2), (2, 1)]


def test_data_may_fill_in_part_of_a_variable(folder, capsys):
    (folder / "part.dzn").write_text("n = 3; x = [_, 1, _];")
    (found,) = compare(("orders/orders.mzn", "part.dzn"), ["backtrack", "minizinc"], repeats=1).instances
    assert (found.verdict, found.count) == ("verified", 2)
    assert "could not be checked" not in capsys.readouterr().err

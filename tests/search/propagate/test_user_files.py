"""A user's file as a level, and a user's global."""

import pickle
import shutil
from pathlib import Path

import pytest

import cpcompare as cp
from cpcompare.errors import InputError
from cpcompare.model.digest import model_digest
from cpcompare.model.goal import Goal
from cpcompare.search.native import faults
from cpcompare.search.propagate.handles.reach import Reach
from cpcompare.search.propagate.levels import FOLDER
from cpcompare.search.propagate.user_files.terms import FIELDS
from cpcompare.solvers.naming import find_solver
from cpcompare.user_code.loading import load_module
from tests.helpers import audit, bundled, write
from tests.test_docs import PAGES, steps

HEAD = "from cpcompare.search.propagate.interface import *\n"
INTERPRETED = "open  # which Numba cannot compile"


def manual(folder, name):
    (text,) = (text for page in PAGES for saved, _, text in steps(page) if saved == name)
    return Path(write(folder / name, text))


def project():
    return bundled("project", tasks=13, strength=0.2)


def optimised(solver, model):
    run = audit(solver, model, goal=Goal.OPTIMUM, fingerprint=False, time_limit=20)
    assert run.is_complete, run.message
    return run


def permutations(size=4):
    model = cp.Model()
    model.add(cp.all_different(model.variables("x", size, range(size))))
    return model


def test_a_copy_of_a_built_in_file_visits_the_same_nodes(tmp_path):
    copy = shutil.copy(FOLDER / "cumulative" / "time_table.py", tmp_path / "copy.py")
    ours, theirs = (optimised(f"propagate:cumulative={level}", project()) for level in ("time-table", copy))
    assert (theirs.nodes, theirs.objective) == (ours.nodes, ours.objective)
    assert ours.figures["failures"] > 50
    assert "interpreted" not in theirs.figures


def test_the_manuals_propagator_is_short_and_its_reasons_pay(tmp_path):
    mine = manual(tmp_path, "mine.py")
    silent = write(
        tmp_path / "silent.py", mine.read_text().replace("return self.reason()", "return ENDLESS - 1") + HEAD
    )
    ours, explained, unexplained = (
        optimised(f"propagate:cumulative={level}", project()) for level in ("time-table", mine, silent)
    )
    assert len(mine.read_text().splitlines()) <= 60
    assert ours.objective == explained.objective == unexplained.objective
    assert explained.figures["failures"] < unexplained.figures["failures"]
    assert not {"interpreted", "unexplained"} & explained.figures.keys()
    assert unexplained.figures["unexplained"]


CHECKER = """
class Check(Propagator):
{fields}
    def propagate(self):
        {interpreted}
        {names} = {values}
        return not all(term.is_fixed for term in self.all()) or {meaning}

    def all(self):
        from cpcompare.search.propagate.handles.terms import Variable
        scope = self.s.propagators[self.s.cause].scope
        return [Variable(self.s, self.s.data[scope + place]) for place in range(self.s.data[scope - 1])]

def value(field):
    if isinstance(field, Vector):
        return list(map(value, field))
    if isinstance(field, Task):
        return field.start.min, field.length.min, field.height.min, field.present.holds
    if isinstance(field, Weighted):
        return field.coefficient * field.view.min
    return field if isinstance(field, int) else field.holds if isinstance(field, Literal) else field.min

def rows(cells, width):
    return list(zip(*[iter(cells)] * width))

def spells(word, moves, state=0):
    for position, letter in enumerate(word):
        state = next((to for *move, to in rows(moves, 4) if move == [position, state, letter]), None)
    return state
"""
LOADS = "loads == [sum(size for item, size in zip(items, sizes) if item == each) for each in values]"
MEANINGS = {
    "all_different": ("len(set(terms)) == len(terms)", lambda a, b, c, d: cp.all_different([a, b + 1, c, d])),
    "all_different_except": (
        "all(terms.count(each) == 1 or each in ignored for each in terms)",
        lambda *xs: cp.all_different(xs, ignoring=[0]),
    ),
    "bin_packing": (LOADS, lambda a, b, c, d: cp.bin_packing([a, b], [1, 2], [c, d])),
    "cardinality": (LOADS, lambda a, b, c, d: cp.cardinality([a, b, c], {1: d, 2: 1})),
    "circuit": ("successors[successors[0]] != 0", lambda *xs: cp.circuit(xs)),
    "cumulative": (
        "all(sum(h for s, n, h, p in tasks if p and s <= t < s + n) <= capacity for t in range(9))",
        lambda a, b, c, d: cp.cumulative([a, b, c], [2, 1, 2], [1, 2, 2], d, present=[a < 9, d > 1, b > 0]),
    ),
    "element": ("terms[index] == result", lambda a, b, c, d: cp.element([a, b, c], d - 1) + cp.maximum([a, c]) > b + 2),
    "inverse": ("all(ys[x] == i for i, x in enumerate(xs))", lambda a, b, c, d: cp.inverse([a, b], [c, d])),
    "lex_less": ("xs < ys or (xs == ys and not is_strict)", lambda a, b, c, d: cp.lex_less([a, b], [c, d])),
    "maximum": ("max(terms) == result", lambda a, b, c, d: cp.minimum([a, b, c]) == d),
    "n_values": ("len(set(terms)) == result", lambda a, b, c, d: cp.n_values([a, b, c]) == d),
    "no_overlap": (
        "all(sum(s <= t < s + n for s, n, _, _ in tasks) <= 1 for t in range(9))",
        lambda a, b, c, d: cp.no_overlap([a, b, c], [1, 2, 1]),
    ),
    "product": ("x * y == result", lambda a, b, c, d: cp.lex_less([(a + c) * b, a], [d, b])),
    "regular": (
        "spells(variables, moves) in accepting",
        lambda *xs: cp.regular(xs, [("a", 0, "a"), ("a", 2, "b"), ("b", 1, "a"), ("b", 3, "b")], "a", ["b"]),
    ),
    "sum": (
        "not guard or (sum(terms) == total if is_equation else sum(terms) != total if is_disequality "
        "else sum(terms) <= total)",
        lambda a, b, c, d: (a + 2 * b - c == d) | ((a + b + c + d <= 4) & (a - b + c != d)),
    ),
    "table": (
        "tuple(variables) in rows(cells, len(variables))",
        lambda *xs: cp.table(xs, [(0, 1, 2, 3), (3, 1, 1, 0), (2, 2, 2, 2)]),
    ),
}


@pytest.mark.parametrize("kind", FIELDS)
def test_each_kind_fills_its_fields_by_name(kind, tmp_path):
    (meaning, condition), model, fields = MEANINGS[kind], cp.Model(), FIELDS[kind]
    model.add(condition(*model.variables("x", 4, range(4))))
    parts = {
        "fields": "".join(f"    {name}: {each.__name__}\n" for name, each in fields.items()),
        "names": "".join(f"{name}, " for name in fields),
        "values": "".join(f"value(self.{name}), " for name in fields),
        "interpreted": INTERPRETED,
    }
    right, lax = (
        write(tmp_path / name, HEAD + CHECKER.format(**parts, meaning=each))
        for name, each in [("right.py", meaning), ("lax.py", "True")]
    )
    expected, found, too_many = (audit(f"propagate:{kind}={level}", model) for level in ("auto", right, lax))
    assert found.is_complete, found.message
    assert 0 < expected.found == found.found < too_many.found


FAULTY = """
LIMITS = (1, 2)

def third(terms):
    return terms[len(terms)].min

class Faulty(Propagator):
    terms: Vector[Term]
    seen: Vector[int]

    def propagate(self):
        if self.terms[1].variable.is_fixed:
            {}
        return True
"""


@pytest.mark.parametrize(
    ("line", "said", "number"),
    [
        ("self.seen[self.terms[1].min - 1] = 1", "IndexError", 14),
        ("self.seen.first(5)[0] = 1", "IndexError", 14),
        ("return third(self.terms) > 0", "IndexError", 6),
        ("return LIMITS[self.terms[1].min] > 0", "IndexError", 14),
        ("return 6 // self.terms[1].min > 0", "ZeroDivisionError", 14),
        ("self.because(self.terms[1] >= 3)", "did not hold", 14),
        (f"{INTERPRETED.split()[0]}; self.seen[9] = 1", "outside a vector of length 4", 14),
    ],
)
def test_a_fault_names_its_line(line, said, number, tmp_path):
    file = write(tmp_path / "faulty.py", HEAD + FAULTY.format(line))
    run = audit(f"propagate:all_different=value+{file}", permutations())
    assert run.status == "error"
    assert said in run.message
    assert f"(faulty.py:{number}: " in run.message
    assert ("interpreted" in run.figures) == line.startswith("open")


def test_a_fault_in_an_explanation_names_its_line(tmp_path):
    source = (FOLDER / "cumulative" / "time_table.py").read_text()
    source = source.replace("own, room = self.tasks[number]", "own, room = self.tasks[number + 9]")
    run = audit(f"propagate:cumulative={write(tmp_path / 'off.py', source)}", project(), goal=Goal.OPTIMUM)
    assert run.status == "error"
    assert "IndexError" in run.message
    assert "self.tasks[number + 9]" in run.message


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("", "must define one Propagator"),
        ("def post(network, jobs): ...", "gives only terms, is_implied"),
        (FAULTY.format("pass").replace("terms: Vector[Term]", "terms: Vector[Task]"), r"gives terms: Vector\[Term\]"),
        (FAULTY.format("pass").replace("seen: Vector[int]", "size: int"), "cannot fill Faulty.size"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_before_any_run(source, said, tmp_path):
    with pytest.raises(InputError, match=said):
        find_solver(f"propagate:all_different={write(tmp_path / 'odd.py', HEAD + source)}").check(Goal.COUNT)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (FAULTY.format("pass").replace("return True", INTERPRETED), "must return True or False"),
        (FAULTY.format(INTERPRETED) + "def post(network): network.add(Faulty, [1], terms=[(99, 0)])", "no variable"),
        ("def post(network, terms):\n    terms[7]", "odd.py:3"),
    ],
)
def test_a_slip_is_an_error_and_not_an_answer(source, said, tmp_path):
    run = audit(f"propagate:all_different={write(tmp_path / 'odd.py', HEAD + source)}", permutations())
    assert run.status == "error"
    assert said in run.message


def test_parts_are_found_beside_a_study_even_with_a_plus_in_their_path(tmp_path):
    (tmp_path / "c++").mkdir()
    source = 'from cpcompare import parameter\nSKIP = parameter("skip", 0)\n'
    file = write(tmp_path / "c++" / "a.py", source + "def post(network, terms): network.exclude(terms[0][0], [SKIP])")
    spec = find_solver("propagate:all_different=auto+c++/a.py,skip=9", tmp_path)
    assert spec.files == [Path(file)]
    assert spec.solver.techniques(Goal.COUNT) == {"all_different=a.py": {"all_different": "auto"}}
    counts = [audit(f"propagate:all_different=auto+{file},skip={skip}", permutations()).found for skip in (9, 2)]
    assert counts == [24, 18]


def test_every_solver_agrees_on_a_users_global(tmp_path):
    manual(tmp_path, "rising.py")
    write(
        tmp_path / "model.py",
        "from cpcompare import Model\nfrom rising import Rising\n"
        "def build():\n    model = Model()\n    a, b, c, d = model.variables('x', 4, range(7))\n"
        "    model.add([Rising([0, a, 2 * b, c + d], 2), ~Rising([c, d], 0) | (a == 3)])\n    return model\n",
    )
    solvers = ["propagate:learn=on", "propagate:learn=on,decompose=on", "backtrack", "cp-sat", "python-constraint"]
    results = cp.compare(tmp_path / "model.py", solvers=solvers, repeats=1).results
    space = [(a, b, c, d) for a in range(2, 7) for b in range(7) for c in range(7) for d in range(7)]
    expected = sum(a + 2 <= 2 * b <= c + d - 2 and (c > d or a == 3) for a, b, c, d in space)
    assert [result.count for result in results] == [expected] * 5
    assert results[0].nodes != results[1].nodes


def test_a_users_global_is_another_once_its_file_is_edited(tmp_path):
    file = manual(tmp_path, "rising.py")
    before = load_module(file).build()
    assert model_digest(pickle.loads(pickle.dumps(before))) == model_digest(before)
    write(file, file.read_text().replace("earlier + gap <=", "earlier + gap <"))
    assert model_digest(load_module(file).build()) != model_digest(before)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("gap: int\n\n    @", "gap: float\n\n    @", "Rising.gap must be"),
        ("def meaning", "def means", "needs a meaning"),
    ],
)
def test_a_global_that_lacks_something_says_so(old, new, said, tmp_path):
    file = manual(tmp_path, "rising.py")
    with pytest.raises(InputError, match=said):
        load_module(Path(write(file, file.read_text().replace(old, new))))


KEPT = """
import enum
from pathlib import Path

import numpy as np

import helper
from cpcompare import parameter

READ = int(Path(__file__).with_name("number.txt").read_text())
GIVEN, ARRAY = parameter("given", 0), np.array([0, 0])

class Rule(enum.IntEnum):
    FIRST = 0

class Base(Propagator):
    terms: Vector[Term]
    LIMIT = 0

class Mine(Base):
    def propagate(self):
        return self.terms[0].remove(READ + GIVEN + ARRAY[1] + Rule.FIRST + self.LIMIT + helper.more() + 0)
"""


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("number.txt", "0", "1"),
        ("helper.py", "MORE = 0", "MORE = 1"),
        ("helper.py", "return MORE", "return -MORE"),
        ("kept.py", '"given", 0', '"given", 1'),
        ("kept.py", "[0, 0]", "[0, 1]"),
        ("kept.py", "FIRST = 0", "FIRST = 1"),
        ("kept.py", "LIMIT = 0", "LIMIT = 1"),
        ("kept.py", "+ 0)", "+ 0.0)"),
        ("kept.py", "Vector[Term]", "Vector[Task]"),
        ("kept.py", "class Mine", "\nclass Mine"),
    ],
)
def test_machine_code_is_kept_under_all_that_it_was_made_of(name, old, new, tmp_path):
    write(tmp_path / "helper.py", "MORE = 0\ndef more():\n    return MORE\n")
    write(tmp_path / "number.txt", "0")
    write(file := tmp_path / "kept.py", HEAD + KEPT)
    before, again = (Reach(load_module(file).Mine).digest for _ in range(2))
    write(tmp_path / name, (tmp_path / name).read_text().replace(old, new))
    assert before == again != Reach(load_module(file).Mine).digest is not None


def test_what_cannot_be_described_is_not_kept(tmp_path):
    source = HEAD + "import numba\n" + FAULTY.format("pass")
    assert Reach(load_module(Path(write(tmp_path / "odd.py", source))).Faulty).digest is None


def test_kept_code_still_names_the_line_of_a_fault(tmp_path, monkeypatch):
    file = write(tmp_path / "faulty.py", HEAD + FAULTY.format("return third(self.terms) > 0"))
    solver = f"propagate:all_different={file}"
    first = audit(solver, permutations())
    monkeypatch.delattr("cpcompare.search.native.compiler.pipeline.compile_entry")
    faults.LINES.clear()
    second = audit(solver, permutations())
    assert "(faulty.py:6: " in first.message == second.message
    assert "interpreted" not in second.figures


def test_a_globals_file_is_not_run_again_for_its_propagator(tmp_path, capfd):
    file = manual(tmp_path, "rising.py")
    model = load_module(Path(write(file, file.read_text() + "print('run')\n"))).build()
    assert audit("propagate", model).is_complete
    assert capfd.readouterr().err.split().count("run") == 1

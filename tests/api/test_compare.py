import subprocess
import sys

import pytest

import cpcompare
from tests.helpers import bundled, write


def test_a_script_needs_no_main_guard(tmp_path):
    script = """
        import cpcompare
        print("started")
        model = cpcompare.Model()
        x = model.variable("x", range(5))
        model.add(cpcompare.predicate(lambda value: value % 2, [x]))
        print(cpcompare.compare(model, solvers=["backtrack", "cp-sat"]).instances[0].count)
    """
    done = subprocess.run([sys.executable, write(tmp_path / "script.py", script)], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\n2\n", "")


def test_a_build_function_sweeps_and_the_result_displays_itself():
    def board(n: int):
        return bundled("queens", n=n)

    comparison = cpcompare.compare(board, ["backtrack", "python-constraint"], params={"n": range(4, 7)})
    assert [(each.label, each.count) for each in comparison.instances] == [
        ("board n=4", 2),
        ("board n=5", 10),
        ("board n=6", 4),
    ]
    assert "board n=5" in repr(comparison)
    assert "<table>" in comparison._repr_html_()


def test_solve_is_lazy():
    assert next(cpcompare.solve("permutations", params={"n": 20})) == tuple(range(1, 21))


def test_solve_does_not_pass_off_a_partial_list_as_whole():
    with pytest.raises(TimeoutError):
        list(cpcompare.solve("queens", "brute-force", params={"n": 14}, time_limit=0.2))


def test_every_exported_name_exists():
    assert all(hasattr(cpcompare, name) for name in cpcompare.__all__)
    assert not hasattr(cpcompare, "compair")

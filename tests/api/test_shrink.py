import shlex
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from cpcompare import InputError, Interrupted, Model, all_different, shrink
from cpcompare.formats.registry import find_source
from cpcompare.fuzzing.disagreement import Trials
from cpcompare.fuzzing.draft import Draft
from cpcompare.model.evaluator import solutions_by_definition
from tests.helpers import called, write, write_solver

# It reads `<=` as `<` where a sum is compared with 13.
OFF_BY_ONE = """\
    from cpcompare.model.expressions import Comparison, Constant, Relation
    from cpcompare.solvers.backtrack import Backtrack

    class OffByOne(Backtrack):
        engine = "off-by-one"

        def problem_of(self, model, *goal):
            for at, (condition, group) in enumerate(statements := list(model.constraints)):
                match condition:
                    case Comparison(Relation.LE, (left, Constant(13) as right)):
                        statements[at] = statements[at]._replace(condition=left < right)
            model.statements = statements
            return super().problem_of(model, *goal)
    """
SUMS = """\
    from cpcompare import Model, all_different

    def build(top=13, best=False):
        model = Model()
        x = model.variables("x", 3, range(8))
        model.add(all_different(x))
        model.add(x[0] + x[1] <= top)
        model.add(x[i] + gap * x[i - 1] <= 8 * gap + 20 for i in range(3) for gap in range(10))
        if best:
            model.maximize(x[0] + x[1])
        return model
    """


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "off.py", OFF_BY_ONE)
    write(tmp_path / "sums.py", SUMS)


def command_after(words, printed):
    return shlex.split(printed.partition(words)[2].splitlines()[0])[1:]


def test_a_mismatch_gives_the_command_that_shrinks_it_to_a_file_which_shows_it_again():
    mismatch = called("run", "sums.py", "-s", "off.py", "-s", "backtrack")
    command = command_after("To shrink sums top=13: ", mismatch.stdout)
    assert command == ["shrink", "sums.py", "top=13", "-s", "off.py", "-s", "backtrack", "-o", "small-sums.xml"]
    done = called(*command, "-o", "small.py")
    assert done.returncode == 0
    assert "Shrunk from 32 constraints on 3 variables to 1 constraint on " in done.stdout
    assert "<= 13" in Path("small.py").read_text()
    assert "does not show" not in done.stdout
    assert called(*command_after("To see it again: ", done.stdout)).returncode == 1


def test_a_store_gives_the_command_with_what_each_label_stands_for(tmp_path, monkeypatch):
    called("run", "sums.py", "-s", "mine=off.py", "-s", "plain=backtrack:traversal=stack", "--db", "runs.db")
    rest = ["-s", "backtrack:traversal=stack", "-o", "small-sums.xml"]
    command = command_after("To shrink sums top=13: ", called("report", "runs.db").stdout)
    assert command == ["shrink", "sums.py", "top=13", "-s", "off.py", *rest]
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    command = command_after("To shrink sums top=13: ", called("report", "../runs.db").stdout)
    assert command == ["shrink", str(tmp_path / "sums.py"), "top=13", "-s", str(tmp_path / "off.py"), *rest]


def test_a_model_file_finds_a_users_global_whatever_its_file_is_called_and_wherever_it_lies(tmp_path):
    source = """
        from cpcompare import Model, Terms, UserGlobal

        class Even(UserGlobal):
            terms: Terms
            meaning = staticmethod(lambda terms: sum(terms) % 2 == 0)

            def decomposition(self, define):
                return [sum(self.terms) % 2 == 0]

        def build():
            model = Model()
            model.add(Even(model.named_variables(["Even", "global_in"], range(3))))
            return model
        """
    (tmp_path / "my files").mkdir()
    draft = Draft.of(find_source(write(tmp_path / "my files" / "2-even.py", source)).only_instance({}).model)
    again = find_source(write(tmp_path / "small.py", draft.source)).only_instance({}).model
    assert list(solutions_by_definition(again)) == [(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)]


def test_a_wrong_optimum_is_shrunk_and_ctrl_c_keeps_the_smallest_so_far(monkeypatch):
    shows_it = Trials.shows_it

    def interrupted(trials, *arguments):
        if len(trials.latest.instance.model.constraints) < 5:
            raise KeyboardInterrupt
        return shows_it(trials, *arguments)

    monkeypatch.setattr(Trials, "shows_it", interrupted)
    with pytest.raises(Interrupted) as stop:
        shrink("sums.py", ["off.py", "backtrack"], params={"best": True})
    so_far = stop.value.finished
    assert (so_far.is_finished, len(so_far.model.constraints) < 5) == (False, True)
    assert "off.py is wrong" in so_far.fault


def test_a_crash_is_kept_and_not_traded_for_another():
    body = """
        if not problem.conditions:
            raise KeyError("empty")
        if any(type(each).__name__ == "AllDifferent" and len(each.scope) > 1 for each in problem.conditions):
            raise ValueError(f"cannot post {len(problem.conditions)} constraints")
        return right
        """
    model = Model()
    x = model.variables("x", 5, range(2))
    model.add([all_different(x), *(a <= b for a, b in Random(0).choices(list(pairwise(x)), k=20))])
    small = shrink(model, [write_solver(Path("crash.py"), body)])
    assert [len(each.condition.operands) for each in small.model.constraints] == [2]
    assert ("cannot post" in small.fault, small.notes, small.is_finished) == (True, [], True)


def test_an_instance_with_no_fault_is_refused():
    with pytest.raises(InputError, match=r"nothing to shrink.*backtrack: complete.*name a second solver"):
        shrink("sums.py", ["backtrack"])

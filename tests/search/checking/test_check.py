"""`check=on` and the replay, on our own propagators and on copies of them with one fault each."""

import pytest

from cpcompare import Model, all_different, compare, cumulative
from cpcompare.execution.worker.measure import measure
from cpcompare.fuzzing.medium_models import medium_model
from cpcompare.fuzzing.medium_trial import HurriedCheck
from cpcompare.fuzzing.random_models import global_model, with_objective
from cpcompare.model.goal import Goal
from cpcompare.search.checking import reasons
from cpcompare.search.checking.deciding import TooLarge
from cpcompare.search.propagate.levels import FOLDER
from cpcompare.search.task import Task
from cpcompare.solvers import checked
from cpcompare.solvers.propagate import Propagate
from cpcompare.verification.replay import Replaying
from tests.helpers import called, write

TIME_TABLE = (FOLDER / "cumulative" / "time_table.py").read_text()


def run(solver, model, goal=Goal.COUNT):
    return measure(solver, model, Task(60, goal), print)


def schedule():
    model = Model()
    starts = model.variables("start", 4, range(5))
    model.add(cumulative(starts, [2, 3, 2, 1], [1, 1, 2, 1], 2), "crew")
    return model


def changed(folder, right, wrong):
    """A copy of the time-table with one change, and the line of that."""
    assert TIME_TABLE.count(right) == 1
    (path := folder / "mine.py").write_text(TIME_TABLE.replace(right, wrong))
    return path, TIME_TABLE[: TIME_TABLE.index(right)].count("\n") + 1


@pytest.mark.parametrize(("goal", "search"), [("count", "plain"), ("count", "portfolio"), ("optimum", "portfolio")])
def test_the_check_accepts_our_propagators_and_leaves_the_search_alone(goal, search):
    count = 0
    for seed in range(24):
        model = with_objective(global_model(seed), seed)
        off, on = (run(Propagate(search=search, check=check), model, Goal(goal)) for check in ("off", "on"))
        assert (on.status, on.message, on.found, on.nodes) == (off.status, off.message, off.found, off.nodes)
        count += on.figures.get("checked_reasons", 0)
    assert count > 30


def test_a_wrong_removal_is_named_by_its_line_with_a_counter_example(tmp_path):
    path, line = changed(tmp_path, "at_most(first - length, reason)", "at_most(first - length - 1, reason)")
    message = run(Propagate(cumulative=path, check="on"), schedule()).message
    assert message.startswith(f"mine.py, line {line}: the propagator TimeTable of cumulative in the group 'crew'")
    values = [int(part.split(" == ")[1].split(".")[0]) for part in message.split("allows ")[1].split(", ")]
    assert len(values) == 4 and all(
        sum(
            height
            for start, length, height in zip(values, [2, 3, 2, 1], [1, 1, 2, 1], strict=True)
            if start <= t < start + length
        )
        <= 2
        for t in range(9)
    )


def test_a_right_removal_with_a_wrong_reason_is_refused(tmp_path):
    path, _ = changed(tmp_path, "self.because(task.start <= first)", "pass")
    message = run(Propagate(cumulative=path, learn="on", check="files"), schedule()).message
    assert "but its constraint allows" in message and "Its reason is from mine.py, line" in message


def test_reasons_that_cannot_be_decided_are_counted(monkeypatch):
    def gives_up(*_):
        raise TooLarge

    monkeypatch.setattr(reasons, "solution_of", gives_up)
    figures = run(Propagate(check="on"), schedule()).figures
    assert figures["undecided_reasons"] > 0 == figures["checked_reasons"]


def test_every_core_and_all_that_cores_add_is_decided_without_the_referee(monkeypatch):
    monkeypatch.setattr(checked, "referee", None)
    counts = run(HurriedCheck().on(Propagate(lp="off")), medium_model(0), Goal.OPTIMUM).figures["by_check"]
    assert counts["cores"]["checked"] > 0 < counts["cores rows"]["checked"]
    assert not any(each["undecided"] for each in counts.values())


def test_the_opposite_of_a_probe_that_has_failed_is_accepted():
    model = Model()
    a, b = model.variables("pair", 2, range(2))
    model.add(all_different([a, b, model.variable("x", range(3))]))
    found = run(Propagate(search="plain", singleton="root", all_different="value", check="on"), model, Goal.FIRST)
    assert found.message is None and found.figures["by_check"]["probes"]["checked"]


def test_a_mismatch_names_the_inference_that_lost_a_solution(tmp_path):
    path, line = changed(tmp_path, "at_most(first - length, reason)", "at_most(first - length - 1, reason)")
    source = """
        from cpcompare import Model, cumulative

        def build():
            model = Model()
            starts = model.variables("start", 4, range(5))
            model.add(cumulative(starts, [2, 3, 2, 1], [1, 1, 2, 1], 2))
            return model
    """
    done = called("run", write(tmp_path / "tasks.py", source), "-s", f"propagate:cumulative={path}", "-s", "backtrack")
    assert done.returncode == 1
    assert f"It was cut off by this: mine.py, line {line}: the propagator" in " ".join(done.stdout.split())


def test_a_lost_optimum_is_replayed_when_a_rival_has_found_it(tmp_path):
    path, line = changed(tmp_path, "at_most(first - length, reason)", "at_most(first - length - 1, reason)")
    model = Model()
    start, later = model.variable("start", range(4)), model.variable("later", [4])
    model.add(cumulative([start, later], [2, 2], [2, 1], 2))
    model.maximize(start)
    (instance,) = compare(model, [f"propagate:search=plain,cumulative={path}", "backtrack"]).instances
    assert f"It was cut off by this: mine.py, line {line}: the propagator" in instance.disagreements[-1]


def test_the_replay_follows_a_solution_through_symmetry_breaking():
    model = Model()
    model.add(all_different(model.variables("colour", 4, range(4))))
    replayed = run(Replaying((3, 1, 0, 2)).on(Propagate()), model, Goal.FIRST)
    assert (replayed.status, replayed.message) == ("complete", None)


def test_a_reason_may_leave_out_what_the_root_has_come_to_know_since_a_probe():
    model = Model()
    x, y, z = model.variable("x", range(1, 6)), model.variable("y", [-3, -1, 0, 4, 7]), model.variable("z", range(3))
    model.add([y < model.variable("w", [-4, -1, 4, 6]), x == z])
    model.maximize(2 * x - 2 * y + z)
    found = run(Propagate(singleton="root", order="dom", values="min", lp="off", check="on"), model, Goal.OPTIMUM)
    assert (found.message, found.objective) == (None, 12)

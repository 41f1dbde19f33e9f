"""What a report says, where a careless word would mislead."""

from dataclasses import fields, replace

import pytest

from cpcompare.execution.result import Judgement
from cpcompare.execution.run import Run, Status
from cpcompare.formats.source import Instance
from cpcompare.pruning.ladder import Rung
from cpcompare.pruning.measurements import Ablation
from cpcompare.report.charts.chart import pens
from cpcompare.report.document.comparison import comparison_document
from cpcompare.report.table import TERMINAL_WIDTH
from cpcompare.verification.verdict import Verdict
from tests.helpers import result_of
from tests.report.made_up import comparison, instance, optimised, ran, reached, stopped, sweep


def card(compared, question):
    return next(each for each in comparison_document(compared).answers if question in each.question)


def seeded(solver, seed, time_s):
    result = ran(f"{solver}:seed={seed}", time_s) if time_s else stopped(f"{solver}:seed={seed}")
    result.spec = replace(result.spec, unseeded_label=solver, settings={"seed": str(seed)})
    return result


def file(name, *results, **more):
    for result in results:
        result.instance = Instance(name=name, params={}, path=f"{name}.xml")
    return instance(*results, model=name, **more)


def heavy_tails():
    lucky = [seeded("no-restarts", seed, 0.001 * (seed >= 12)) for seed in range(40)]
    return comparison(instance(*lucky, *(seeded("luby", seed, 1) for seed in range(40))))


def test_a_median_does_not_hide_the_unsolved_seeds():
    fastest = card(heavy_tails(), "fastest")
    assert fastest.headline == "No clear winner"
    assert [(name, figure.split(",")[0]) for name, figure in fastest.ranking] == [
        ("luby", "40 of 40 seeds solved"),
        ("no-restarts", "28 of 40 seeds solved"),
    ]
    assert "28 of 40 seeds solved" in dict(card(heavy_tails(), "nodes").ranking)["no-restarts"]
    assert heavy_tails().render().endswith("but solved only 28 of 40 seeds.")


def test_a_card_of_times_lists_who_did_not_finish():
    one = comparison(instance(ran("a"), ran("b", 2), stopped("c")))
    assert card(one, "fastest").ranking[-1] == ("c", "timeout")
    all_failed_once = comparison(*sweep([1, 2]), instance(*map(stopped, ["quick", "lean", "sat"]), n=3))
    assert all(figure.startswith("2 of 3 solved, ") for _, figure in card(all_failed_once, "fastest").ranking)


def test_alerts_that_differ_only_in_a_seed_are_one():
    (timed_out,) = (each for each in comparison_document(heavy_tails()).alerts if "timed out" in each.headline)
    assert timed_out.items == ["no-restarts:seed=[0, 1, 2, 3 and 8 more] on m, at the limit of 10 s."]
    crashes = comparison(*(instance(ran("a"), stopped("b", Status.ERROR, message="x"), seed=seed) for seed in (3, 4)))
    assert comparison_document(crashes).alerts[0].items == ["b on m seed=[3, 4]: x."]
    assert "b on m seed=[3, 4]: error: x." in crashes.render()


def test_an_instance_that_nobody_answered_is_no_answer():
    unanswered = instance(*map(stopped, ["quick", "lean", "sat"]), verdict=Verdict.UNVERIFIED, n=9)
    assert card(comparison(*sweep([1, 2]), unanswered), "agree").headline == "Yes, on the 2 instances that any solved"
    alone = instance(ran("quick"), verdict=Verdict.UNVERIFIED, n=8)
    assert card(comparison(*sweep([1, 2]), alone, unanswered), "agree").headline == "2 of 3 answers verified"
    assert "All the answers are verified (1 instance had none)" in comparison(*sweep([1, 2]), unanswered).render()


def test_in_a_mismatch_each_row_has_its_own_verdict():
    right, wrong = ran("right"), ran("wrong", count=1)
    right.judgement, wrong.judgement = Judgement.VERIFIED, Judgement.WRONG
    rows = comparison_document(comparison(instance(right, wrong, stopped("slow"), verdict=Verdict.MISMATCH))).runs.rows
    assert [row.cells[-1] for row in rows] == ["verified", "wrong", ""]
    assert all("mismatch" in row.words for row in rows)


@pytest.mark.parametrize(("rival", "headline"), [(ran("b"), "a"), (stopped("b"), "Not ranked")])
def test_a_lower_bound_on_memory_loses_to_nobody(rival, headline):
    greedy = result_of("a", [Run(status=Status.TIMEOUT, solve_s=10, peak_mb=500)])
    assert card(comparison(instance(ran("c"), greedy, rival)), "memory").headline == headline


def test_a_page_of_files_that_nobody_could_count_names_the_option():
    compared = comparison(file("hard", stopped("a"), stopped("b"), verdict=Verdict.UNVERIFIED))
    assert "With --best, one solution of it is enough." in card(compared, "agree").detail


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["ant", "bee"], "each file is its own family"),
        (["ant-1", "ant-2"], "all the files are of the family ant"),
        (["ant-1", "ant-2", "bee"], "0.00200 s"),  # in the unit of its rival's 3 s
    ],
)
def test_tables_by_family_have_one_unit_or_say_why_they_are_missing(names, words):
    assert words in comparison(*(file(name, ran("a", 0.002), ran("b", 3)) for name in names)).render()


def test_an_ablated_run_is_named_only_if_it_counts_otherwise(monkeypatch):
    ablations = [Ablation("rows", "exact", 9, count=2), Ablation("columns", "exact", 9, count=3)]
    monkeypatch.setattr(Rung, "ablation", ablations)
    rung = Rung(**{each.name: getattr(ran("bitset"), each.name) for each in fields(Rung)})
    assert rung.recounts == [("bitset with columns tested only at the leaves", 3)]


def test_every_mark_stands_for_instances_that_have_rows():
    optimising = comparison(*(optimised(reached("a", (1, 5), proof=2), reached("b", (1, 6)), n=n) for n in range(3)))
    for compared in comparison(*sweep()), heavy_tails(), optimising:
        document = comparison_document(compared)
        labels = {row.instance for row in document.runs.rows}
        for chart in document.charts:
            subjects = [mark.subject or chart.subject for mark in chart.marks if mark.kind != "bare"]
            assert all(each and set() < set(each.instances) <= labels for each in subjects), chart.name


def test_no_two_solvers_share_a_colour():
    assert len({pen.colour for pen in pens(map(str, range(200))).values()}) == 200


def test_a_long_note_is_wrapped_in_a_terminal():
    quick = ran("bitset", figures={"shortcut": "symmetry"})
    lines = comparison(instance(quick, ran("b"))).render().splitlines()
    assert "shortcuts=off enumerates." in " ".join(lines)
    assert max(map(len, lines)) <= TERMINAL_WIDTH

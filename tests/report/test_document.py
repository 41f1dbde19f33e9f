import pytest

from cpcompare.report.document.comparison import comparison_document
from cpcompare.verification.verdict import Verdict
from tests.report.made_up import comparison, instance, ran, stopped, sweep, troubled

SCATTERS = ["scatter-time-quick-lean", "scatter-nodes-quick-lean", "scatter-time-quick-sat", "scatter-time-lean-sat"]


def headlines(findings):
    return [answer.headline for answer in comparison_document(findings).answers]


def test_it_opens_with_agreement_the_lead_and_the_fewest_assignments():
    agreement, fastest, fewest = comparison_document(comparison(*sweep())).answers
    assert (agreement.headline, fastest.headline, fewest.headline) == ("Yes, all agree", "quick, by 10.0x", "lean")
    assert fewest.ranking == [("lean", "797,160"), ("quick", "1,594,320")]
    assert "leaves out sat" in fewest.detail


def test_no_time_is_a_win_unless_beyond_the_noise():
    unverified = comparison(instance(ran("a", 1), ran("b", 9), verdict=Verdict.UNVERIFIED))
    assert headlines(unverified) == ["Unverified", "a, by 9.00x", "A tie"]
    assert headlines(comparison(instance(ran("a", 1), ran("b", 1.02))))[1:] == ["No clear winner", "A tie"]
    assert headlines(comparison(instance(ran("a", 1, machine="x"), ran("b", 9, machine="y"))))[1] == "Not ranked"


def test_nodes_are_summed_only_where_every_solver_finished():
    findings = comparison(instance(ran("a", nodes=5), ran("b", nodes=6), n=1), instance(ran("a"), stopped("b"), n=2))
    assert headlines(findings)[::2] == ["Yes, all that finished", "a"]


def test_memory_is_an_answer_only_where_one_solver_needs_much_more():
    assert headlines(comparison(instance(ran("a"), ran("b", peak_mb=40))))[3:] == ["b"]
    assert headlines(comparison(instance(ran("a", peak_mb=39), ran("b", peak_mb=40))))[3:] == []


def test_the_gravest_trouble_comes_first():
    document = comparison_document(troubled())
    assert document.answers[0].headline == "No: mismatch"
    mismatch, error, timeouts = document.alerts
    advice = "To shrink m n=4: cpcompare.shrink(model, ['quick', 'lean'], time_limit=10)"
    assert (mismatch.items, error.items) == (["m n=4: the counts differ.", advice], ["sat on m n=5: it crashed."])
    assert timeouts.headline == "3 runs timed out"


def test_a_curve_leaves_out_a_mismatch_and_marks_what_is_unsure():
    quick, lean, _ = troubled().charts()["time-m"].series
    assert [(mark.y, mark.kind) for mark in quick.marks[3:]] == [(None, "plain"), (1, "plain"), (2, "unverified")]
    assert [(mark.y, mark.kind) for mark in lean.marks[4:]] == [(10, "at least")] * 2
    assert quick.marks[4].spread == (0.99, 1.01)


@pytest.mark.parametrize(
    ("sizes", "names"),
    [
        ([4], ["time-m-n-4", "nodes-m-n-4", "nodes-against-time"]),
        (range(3), ["time-m", "nodes-m", "nodes-against-time", *SCATTERS]),
        (range(12), ["time-m", "nodes-m", "nodes-against-time", "cactus", "performance-profile", *SCATTERS]),
    ],
)
def test_only_the_charts_that_the_data_supports(sizes, names):
    assert list(comparison(*sweep(sizes)).charts()) == names


def test_a_solver_keeps_its_pen_and_branches_are_marked_or_left_out():
    charts = comparison(*sweep()).charts()
    drawn = {(series.name.rstrip("*"), series.pen) for chart in charts.values() for series in chart.series}
    assert len(drawn) == len({pen.colour for _, pen in drawn}) == 3
    assert [(each.name, each.is_dashed) for each in charts["nodes-m"].series][1:] == [("lean", False), ("sat*", True)]
    assert [each.name for each in charts["nodes-against-time"].series] == ["quick", "lean"]
    assert "lean tries 50% fewer than quick but takes 10.0x as long" in charts["nodes-against-time"].caption


def test_cactus_and_profile_count_a_time_out_as_unsolved():
    rivals = [ran("b", 4) if n < 6 else stopped("b") for n in range(10)]
    charts = comparison(*(instance(ran("a", 2), rival, n=n) for n, rival in enumerate(rivals))).charts()
    assert [len(series.marks) for series in charts["cactus"].series] == [10, 6]
    assert [mark[:2] for mark in charts["performance-profile"].series[1].marks] == [(1, 0), (2, 0.6), (2.4, 0.6)]


def test_a_sweep_over_seeds_from_satisfiable_to_not_is_a_phase_transition():
    grid = [(p, seed) for p in (0, 2, 4) for seed in range(4)]
    charts = comparison(*(instance(ran("a", 1, seed, int(seed >= p)), p=p, seed=seed) for p, seed in grid)).charts()
    assert charts["phase-transition-m"].satisfiable == [(0, 1), (2, 0.5), (4, 0)]
    assert [mark.y for mark in charts["phase-transition-m"].marks] == [1.5] * 3


def test_of_two_swept_parameters_the_longer_runs_along_the_axis():
    charts = comparison(*(instance(ran("a"), n=n, k=k) for k in range(3) for n in range(4))).charts()
    assert [name for name in charts if name.startswith("time")] == ["time-m-k-0", "time-m-k-1", "time-m-k-2"]


def test_a_parameter_that_never_changes_is_said_once():
    runs = comparison_document(comparison(*(instance(ran("a"), n=n, values=[1, 2]) for n in (1, 2)))).runs
    assert [row.cells[0] for row in runs.rows] == ["m n=1", "m n=2"]
    assert runs.notes[0] == "Every instance has values=1,2."


def test_one_search_on_more_threads_is_no_tie_and_a_label_is_explained():
    one, two = ran("bitset"), ran("bitset:two")
    one.spec.settings, two.spec.settings = {"threads": "1"}, {"threads": "2"}
    document = comparison_document(comparison(instance(one, two)))
    assert document.answers[2].headline == "bitset"
    assert document.solvers["bitset:two"] == "Options: threads=2."

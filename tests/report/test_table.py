import csv
import io

from cpcompare.harness.findings import Findings
from cpcompare.harness.results import InstanceResult, Result, Status, Verdict
from cpcompare.report.comparison_table import comparison_table
from cpcompare.report.numbers import seconds
from cpcompare.report.table import Table
from cpcompare.report.tidy import as_csv

AWKWARD = Table(["name", "figure"], [["<b>a|b</b> 50% x_1 & *", "007"]], notes=["<i>$"])


def test_names_stay_text_in_every_markup():
    assert r"\<b\>a\|b\</b\> 50% x_1 \& \*" in AWKWARD.markdown()
    assert r"a\textbar{}b\textless{}/b\textgreater{} 50\% x\_1 \&" in AWKWARD.latex()
    assert "<b>" not in AWKWARD.html()
    assert "<i>" not in AWKWARD.html()
    assert "007" in AWKWARD.text()


def test_csv_holds_no_formula_and_keeps_a_parameter_apart_from_a_figure():
    result = Result(solver="s", contestant="s", node_kind="assignments", status=Status.COMPLETE, count=2**70)
    instance = InstanceResult(
        model="=1+1", params={"count": -3}, verdict=Verdict.UNVERIFIED, compared=None, results=[result]
    )
    (row,) = csv.DictReader(io.StringIO(as_csv(Findings({}, [instance]))))
    assert (row["model"], row["param_count"], row["count"]) == ("'=1+1", "-3", str(2**70))


def test_an_interpreted_time_is_marked_and_csv_has_the_figures_of_the_pruning_study():
    figures = {"solve_s": 2.0, "interpreted": True, "checks": 7, "efficiency": 0.5}
    result = Result(solver="s", contestant="s", node_kind="assignments", status=Status.COMPLETE, **figures)
    sizes = {"exhaustive_nodes": 84, "ideal_nodes": 9}
    instance = InstanceResult(model="m", params={}, verdict="unverified", compared=None, results=[result], **sizes)
    (row,) = csv.DictReader(io.StringIO(as_csv(Findings({}, [instance]))))
    assert all(row[name] == str(value) for name, value in (figures | sizes).items())
    assert "2.00 s (interpreted)" in comparison_table([instance]).text()


def test_times_have_three_digits():
    shown = [seconds(duration) for duration in (0.0000123, 0.01, 0.9996, 12.34, 1234.5)]
    assert shown == ["0.0123 ms", "10.0 ms", "1.00 s", "12.3 s", "1,230 s"]

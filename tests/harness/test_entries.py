from cpcompare.harness.entries import Attempt, Limits
from cpcompare.harness.results import Run, Status


def test_a_run_that_hurried_to_meet_its_limit_does_not_answer_for_a_higher_one():
    def attempt(**figures):
        return Attempt("ablation", 0, Limits(1, 100), Run(status=Status.COMPLETE, solve_s=0.9, figures=figures))

    assert attempt().answers(Limits(60, 100))
    assert not attempt(hurried=True).answers(Limits(60, 100))

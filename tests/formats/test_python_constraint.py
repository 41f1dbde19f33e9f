import constraint as library
import pytest

from cpcompare import ModelError, from_python_constraint
from cpcompare.model.constraints import Predicate
from cpcompare.model.evaluator import solutions_by_definition
from tests.helpers import audit


def problem_with(*constraints, **domains):
    problem = library.Problem()
    for name, domain in (domains or dict.fromkeys("abc", range(1, 6))).items():
        problem.addVariable(name, domain)
    for each in constraints:
        problem.addConstraint(*each if isinstance(each, tuple) else [each])
    return problem


def converted(problem):
    return list(solutions_by_definition(from_python_constraint(problem)))


class Ascending(library.Constraint):
    def __call__(self, variables, domains, assignments, forwardcheck=False):
        values = [assignments[name] for name in variables if name in assignments]
        return values == sorted(values)


@pytest.mark.parametrize(
    "constraint",
    [
        library.AllDifferentConstraint(),
        (library.AllEqualConstraint(), "ac"),
        library.ExactSumConstraint(9),
        library.MinSumConstraint(20, [1, 2, 3]),
        library.MaxSumConstraint(2.6, [0.1, 0.5, 1]),
        library.ExactProdConstraint(12),
        library.MinProdConstraint(60),
        library.MaxProdConstraint(4),
        library.VariableExactSumConstraint("c", ["a", "b"]),
        library.VariableMinSumConstraint("c", ["a", "b"]),
        library.VariableMaxSumConstraint("c", ["a", "b"], [2, 1, 1]),
        library.VariableExactProdConstraint("c", ["a", "b"]),
        library.VariableMinProdConstraint("c", ["a", "b"]),
        library.VariableMaxProdConstraint("c", ["a", "b"]),
        (library.InSetConstraint([1, 3, 9]), "ab"),
        library.NotInSetConstraint({1, 2}),
        library.SomeInSetConstraint([1, 2]),
        library.SomeNotInSetConstraint([1, 2], n=2, exact=True),
        (lambda b, a: a / b > 1.4, ["b", "a"]),
        (Ascending(), "cab"),
        "a < b and (c == 2 or c > b)",
        "max(a, b) ** 2 == c + 3",
    ],
    ids=lambda each: type(each[0] if isinstance(each, tuple) else each).__name__,
)
def test_the_model_has_the_solutions_that_the_library_finds(constraint):
    problem = problem_with(constraint)
    ours = converted(problem)
    assert [] != ours == sorted((each["a"], each["b"], each["c"]) for each in problem.getSolutions())


def test_a_function_receives_the_values_that_the_script_gave():
    problem = problem_with(
        (lambda frame, size, lit: frame.startswith("s") and size[0] > 1 and lit is True, ["frame", "size", "lit"]),
        (lambda weight: weight in (0.5, 2.0), ["weight"]),
        frame=["steel", "carbon"],
        size=[(1, 2), (3, 4)],
        lit=[False, True],
        weight=[0.5, "0.5", 2.0, None],
    )
    assert converted(problem) == [("steel", "(3, 4)", 1, 2), ("steel", "(3, 4)", 1, "0.5'")]


def test_a_problem_that_was_solved_before_is_converted_whole():
    problem = problem_with(library.AllDifferentConstraint(), "a + b >= 2 * c")
    before = converted(problem)
    assert problem.getSolution()
    assert converted(problem) == before


def test_a_string_means_what_it_does_in_python():
    assert len(converted(problem_with("x % y == z", **dict.fromkeys("xyz", range(1, 5))))) == 8


def test_values_that_another_constraint_rules_out_may_make_a_function_fail():
    problem = problem_with((lambda b: b != 0, "b"), (lambda a, b: a // b == 1, "ab"), a=[1, 2], b=[0, 1])
    assert converted(problem) == [(1, 1)]


def test_arithmetic_on_many_variables_is_traced_and_not_tabulated():
    def adds_up(s, e, n, d, m, o, r, y):
        send, more = 1000 * s + 100 * e + 10 * n + d, 1000 * m + 100 * o + 10 * r + e
        return s != 0 and m and send + more == 10000 * m + 1000 * o + 100 * n + 10 * e + y

    problem = problem_with(library.AllDifferentConstraint(), adds_up, **dict.fromkeys("sendmory", range(10)))
    assert audit("cp-sat", from_python_constraint(problem)).solutions == [(9, 5, 6, 7, 1, 0, 8, 2)]


@pytest.mark.parametrize(
    ("function", "is_traced"),
    [
        (lambda a, b: 0 < a < b or max(a, b) == -2, True),
        (lambda a, b: a in (1, 2) and not b % 3, True),
        (lambda a, b: (a if a > b else -b) ** 2 - 1, True),
        (lambda a, b: len(str(a)) == b, False),
        (lambda a, b: isinstance(a, int) and a == b, False),
        (lambda a, b: type(a) is int and a == b, False),
        (lambda a, b: a // b == 1 or a == 2, False),
        (lambda a, b: a in {1, 2} and ~b == 1, False),
    ],
)
def test_tracing_keeps_a_function_s_meaning_or_gives_way_to_a_table(monkeypatch, function, is_traced):
    problem = problem_with(function, a=range(-3, 4), b=range(-3, 4))
    tabulated = converted(problem)
    monkeypatch.setattr("cpcompare.formats.python_constraint.conversion.TABULATED_COMBINATIONS", 0)
    assert converted(problem) == tabulated
    assert isinstance(from_python_constraint(problem).constraints[0].condition, Predicate) != is_traced


def test_a_function_that_is_broken_is_named():
    def fits(a, b):
        return a + "b"

    with pytest.raises(ModelError, match="cannot convert the constraint fits: TypeError"):
        from_python_constraint(problem_with((fits, "ab")))

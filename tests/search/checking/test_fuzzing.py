"""The medium models find a fault in each technique, and the survey of a level says what theory says."""

from pathlib import Path

import pytest

from cpcompare.execution.workers import Workers
from cpcompare.fuzzing.medium_models import SHAPES, medium_model
from cpcompare.fuzzing.medium_trial import MediumTrial, setting_in_turn
from cpcompare.fuzzing.strength.report import Strength
from cpcompare.fuzzing.strength.survey import Survey
from cpcompare.model.goal import Goal
from cpcompare.search.presolve.options import DEFAULTS
from cpcompare.search.propagate.levels import levels_by_kind
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.propagate import Propagate
from tests.helpers import called, write

PLANTED = Path(__file__).with_name("planted.py")
COLOURING, TOUR = 8, 10  # seeds of models with hints
KNAPSACKS, PROJECT, ANNOTATED_TOUR = 1, 3, 16


@pytest.fixture(scope="module")
def trials():
    with Workers(print) as workers:
        seeds = COLOURING, TOUR, KNAPSACKS, PROJECT, ANNOTATED_TOUR
        yield {seed: MediumTrial(medium_model(seed), workers, 30) for seed in seeds}


def test_a_few_medium_models_reach_every_technique_and_show_no_fault(trials):
    every_pass, reached = dict.fromkeys(DEFAULTS, "on"), set()
    # The relaxation and LNS would end the search before it alternates.
    more = [(KNAPSACKS, ":lp=off,lns=off"), (PROJECT, ":" + ",".join(f"{name}=on" for name in every_pass))]
    for seed, options in [*((seed, "") for seed in trials), *more]:
        assert trials[seed].fault(find_solver(f"propagate{options}")) is None
        reached |= trials[seed].reached
    assert Propagate(**every_pass).techniques(Goal.OPTIMUM).keys() - reached == set()


def test_each_shape_meets_the_first_setting_and_others():
    met = {(seed % len(SHAPES), setting_in_turn(range(101), seed) == 0) for seed in range(7 * len(SHAPES))}
    assert len(met) == 2 * len(SHAPES)
    assert setting_in_turn(range(101), PROJECT) == 0


@pytest.mark.parametrize(
    ("fault", "seed", "named"),
    [
        ("cores", COLOURING, "cores/cost.py, line"),
        ("lp", TOUR, "relaxation"),
        ("lp_cuts", KNAPSACKS, "no rounding of its premises"),
        ("symmetry", COLOURING, "techniques/symmetry.py, line"),
        ("learn,lp=off", TOUR, "conflict analysis"),
        ("minimise,lp=off", TOUR, "conflict analysis"),
        ("restart,lp=off", TOUR, "such as a restart records"),
        ("objective_steps,lp=off,lns=off", ANNOTATED_TOUR, "the objective's bound"),
        ("singleton,singleton=root,lp=off", TOUR, "singleton consistency"),
        ("probing", COLOURING, "after trying only"),
        ("hints", COLOURING, "inferred colour[0]"),
        ("alternate,lp=off,lns=off", KNAPSACKS, "but its value is"),
        ("last_conflict,last_conflict=on,lp=off", TOUR, "inferred next["),
        ("annotations,annotations=on", ANNOTATED_TOUR, "gave the invalid solution"),
    ],
)
def test_a_planted_fault_is_caught_and_named(trials, fault, seed, named):
    found = trials[seed].fault(find_solver(f"{PLANTED}:fault={fault}"))
    assert found.kind == "wrong" and named in found.description


def surveyed(kind, level, count):
    return Strength(kind, level, count, dict(Survey(Propagate(**{kind: level}), kind, count, 0).findings()))


def test_the_bounds_level_of_all_different_lies_between_value_and_domain():
    strength = surveyed("all_different", "bounds", 120)
    assert strength.consistencies == ["value", "bounds"]
    assert [strength.beside(level) for level in ("value", "bounds", "domain")] == ["stronger", "equal", "weaker"]
    assert strength.against["domain"].startswith("all_different([x0, x1, x2]) with")


@pytest.mark.parametrize("kind", levels_by_kind())
def test_each_kind_has_examples(kind):
    assert surveyed(kind, levels_by_kind()[kind][0], 6).fault is None


def test_fuzz_says_how_strong_a_file_is(tmp_path):
    source = """
        from cpcompare.search.propagate.interface import Propagator, Term, Vector

        class Backwards(Propagator):
            terms: Vector[Term]

            def propagate(self):
                for one in range(len(self.terms)):
                    for other in range(len(self.terms)):
                        term = self.terms[other]
                        if one != other and self.terms[one].variable.is_fixed:
                            if not term.variable.remove(self.terms[one].value - term.offset):
                                return False
                return True
    """
    done = called("fuzz", "-s", f"propagate:all_different={write(tmp_path / 'mine.py', source)}", "-n", 4)
    said = [line.strip() for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert {
        "value consistent",
        "not bounds consistent",
        "not idempotent",
        "as strong as value",
        "weaker than domain",
    } <= set(said)

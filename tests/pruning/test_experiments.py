import math
from collections import Counter
from operator import attrgetter

import pytest

from cpcompare import Model, circuit
from cpcompare.fuzzing.random_models import global_model, random_model
from cpcompare.pruning.estimates import Quota, Sample
from cpcompare.pruning.experiments import Ablations, Attribution, Checks, Drawing, Estimation, Outline
from cpcompare.pruning.measurements import Outcome
from cpcompare.search.bitset import layout
from tests.helpers import audit, bundled
from tests.pruning.lab import broken_groups, examined, figures, measured, prefixes

METHODS = [
    "brute-force",
    "backtrack",
    "bitset",
    "bitset:prune=arc,order=dom-wdeg",
    "bitset:order=input,backjump=on",
    "bitset:order=dom-wdeg",
]


def grouped(seeds):
    """Random models whose constraints take turns in three groups."""
    for model in (random_model(seed, most_variables=5) for seed in seeds):
        model.statements = [each._replace(group="abc"[place % 3]) for place, each in enumerate(model.constraints)]
        if model.declared:
            yield model


def test_the_exhaustive_tree_is_the_one_that_brute_force_walks():
    for model in grouped(range(30)):
        assert figures(Outline(), "bitset", model)["exhaustive_nodes"] == audit("brute-force", model).nodes


@pytest.mark.parametrize("solver", METHODS)
def test_every_pruned_node_is_credited_once_and_the_tree_adds_up(solver):
    for model in [*grouped(range(40)), bundled("queens", n=5 if solver == "brute-force" else 8)]:
        run = audit(solver, model)
        profile, tree = attrgetter("profile", "tree")(examined(Attribution(), solver, model))
        pruned = [nodes - promising for nodes, promising in zip(run.depths.nodes, run.depths.promising, strict=True)]
        assert [sum(each[depth + 1] for each in profile.failures.values()) for depth in range(len(pruned))] == pruned
        assert tree.shown == tree.totals == (run.nodes, run.promising, run.found)
        if profile.in_declared_order:
            ends = range(1, len(model.declared) + 1)
            assert profile.useful == [len({solution[:end] for solution in run.solutions}) for end in ends]


def test_a_tie_goes_to_the_earliest_variable_and_then_to_the_first_group():
    model = Model()
    x, y, z = model.variables("x", 3, [0])
    model.add(y != z, name="later variable")
    model.add(x != z, name="wins")
    model.add(x < z, name="later group")
    failures = measured(Attribution(), "backtrack", model, "profile").failures
    assert {group for group in failures if any(failures[group])} == {"wins"}


def test_values_removed_by_forward_checking():
    # From the four squares of the first row, a queen attacks 3 squares in its column and 3 on its diagonals.
    removals = measured(Attribution(), "bitset:order=input", bundled("queens", n=4), "profile").removals
    assert (removals["columns"][1], removals["diagonals"][1]) == (12, 12)


def test_attribution_is_the_same_with_and_without_the_vector_step(monkeypatch):
    models = [*grouped(range(80)), bundled("queens"), bundled("permutations", n=6, min_gap=2, max_shift=3)]
    with_lanes = [measured(Attribution(), "bitset", model, "profile") for model in models]
    monkeypatch.setattr(layout, "MOST_ROW_WORDS", 0)
    assert [measured(Attribution(), "bitset", model, "profile") for model in models] == with_lanes


def test_checks_are_counted_on_binary_models_only():
    assert measured(Checks(), "backtrack", bundled("queens"), "checks") == 46752
    assert measured(Checks(), "backtrack", bundled("magic-square", n=3), "checks") is None


@pytest.mark.parametrize("solver", ["brute-force", "backtrack"])
def test_hiding_leaves_the_nodes_that_break_no_hidden_group(solver):
    for model in (each for each in grouped(range(40)) if not any(v.holds_text for v in each.declared)):
        visited = prefixes(model, lambda node, model=model: solver == "brute-force" or not broken_groups(model, node))
        expected = [(len(node), node[-1]) for node in visited if "a" not in broken_groups(model, node)]
        tree = measured(Drawing(10**5, ["a"]), solver, model, "tree")
        assert [(node.depth, node.value) for node in tree.nodes] == expected


@pytest.mark.parametrize("most_nodes", [1, 2, 7, 8, 9, 71, 72, 500])
def test_folding_while_searching_is_folding_afterwards(most_nodes):
    model = bundled("queens")
    whole, top = (measured(Drawing(most, []), "bitset:order=input", model, "tree") for most in (2000, most_nodes))
    assert top == whole.folded(most_nodes)
    assert len(top.nodes) <= most_nodes and top.shown == (1724, 1164, 92)
    assert Counter(node.outcome for node in whole.nodes)[Outcome.SOLUTION] == 92


def test_ablation_is_the_search_that_tests_a_group_only_at_the_leaves():
    for model in grouped(range(30)):
        count = audit("backtrack", model).found
        for ablation in measured(Ablations(10**6), "backtrack", model, "ablation"):
            nodes = prefixes(model, lambda node, m=model, late=ablation.group: not broken_groups(m, node) - {late})
            assert (ablation.kind, ablation.nodes, ablation.count) == ("exact", len(list(nodes)), count)


def test_past_its_budget_an_ablation_is_an_estimate_or_a_lower_bound():
    _, diagonals = measured(Ablations(1000), "bitset:order=input", bundled("queens", n=12), "ablation")
    assert (diagonals.kind, diagonals.nodes) == ("estimate", sum(math.perm(12, k) for k in range(1, 13)))
    _, diagonals = measured(Ablations(1000), "bitset:order=dom-wdeg", bundled("queens", n=12), "ablation")
    assert (diagonals.kind, diagonals.nodes) == ("lower bound", 1000)


def sampled(solver, model, quota, seed=0):
    return Sample.from_plain(figures(Estimation(quota, seed), solver, model)["sample"])


@pytest.mark.parametrize("solver", ["brute-force", "backtrack", "bitset", "bitset:prune=arc"])
def test_probes_estimate_the_search_that_the_solver_makes(solver):
    for model in [*grouped(range(15)), bundled("costas", n=6), bundled("magic-square", n=2)]:
        run, found = audit(solver, model), sampled(solver, model, Quota(3000))
        for mean, truth in ((found.nodes, run.nodes), (found.promising, run.promising)):
            assert abs(mean.value - truth) <= 2 * (mean.high - mean.value)


@pytest.mark.parametrize("solver", ["brute-force", "backtrack", "bitset", "bitset:prune=arc"])
def test_trees_and_probes_follow_the_search_through_helpers_and_decompositions(solver):
    tours = Model()
    tours.add(circuit(tours.variables("next", 4, range(4)), skip=True))
    for model in [tours, *(global_model(seed, helpers=True) for seed in range(25))]:
        run, found = audit(solver, model), sampled(solver, model, Quota(3000))
        assert examined(Attribution(), solver, model).tree.totals == (run.nodes, run.promising, run.found)
        for mean, truth in ((found.nodes, run.nodes), (found.solutions, run.found)):
            assert mean.high is None or abs(mean.value - truth) <= 2 * (mean.high - mean.value) + 1


def test_the_intervals_hold_the_truth_about_as_often_as_they_claim():
    model = bundled("queens", n=10)
    samples = [sampled("bitset:order=input", model, Quota(300), seed) for seed in range(200)]
    for name, truth in (("nodes", 27832), ("promising", audit("bitset:order=input", model).promising)):
        assert 180 <= sum(getattr(each, name).low <= truth <= getattr(each, name).high for each in samples) <= 198


def test_the_seed_and_the_number_of_probes_decide_an_estimate():
    model = bundled("queens", n=11)
    by_work = sampled("backtrack", model, Quota(10**6, work=10**6), seed=5)
    assert by_work == sampled("backtrack", model, Quota(by_work.probes), seed=5)
    assert by_work.nodes != sampled("backtrack", model, Quota(by_work.probes), seed=6).nodes


def test_a_tree_may_be_larger_than_a_float():
    model = Model()
    model.variables("x", 400, range(10))
    assert sampled("bitset", model, Quota(3)).solutions.value == 10**400

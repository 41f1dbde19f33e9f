"""The kernel by itself: assumptions, budgets, and what is added at the root."""

import numpy as np

import cpcompare as cp
from cpcompare import Model
from cpcompare.model.expressions import Relation
from cpcompare.search.native.jit import in_python
from cpcompare.search.native.records import referent
from cpcompare.search.propagate.interface import TRUE, Variable
from cpcompare.search.propagate.kernel import analysis
from cpcompare.search.propagate.kernel.calls import Budget
from cpcompare.search.propagate.kernel.literals import at_least, at_most, equal, unequal
from cpcompare.search.propagate.kernel.search import Outcome
from tests.helpers import bundled
from tests.search.propagate.roots import engine_for


def at_root(model, **options):
    engine = engine_for(model, **options)
    assert engine.visit_root() is Outcome.AT_ROOT
    return engine, engine.kernel


def test_a_core_names_only_the_assumptions_that_conflict():
    model = Model()
    a, b, c, _ = model.variables("x", 4, range(5))
    model.add(a + b + c >= 6)
    _, kernel = at_root(model, learn="on")
    assumptions = np.array([at_most(4, 0), at_most(1, 1), at_most(2, 1), at_most(3, 3)])
    assert kernel.solve(Budget(), assumptions) is Outcome.CORE
    assert set(kernel.core) == {at_least(1, 2), at_least(2, 2), at_least(3, 4)}


def test_each_assumption_has_a_level_and_a_false_one_needs_no_explanations():
    model = Model()
    xs = model.variables("x", 3, range(60))
    model.add(cp.all_different(xs))
    _, kernel = at_root(model)
    assumptions = [unequal(variable, value) for variable in (1, 2, 3) for value in range(1, 57)]
    assert kernel.solve(Budget(), np.array([*assumptions, equal(1, 5)])) is Outcome.CORE
    assert len(assumptions) == kernel.s.depth < len(referent(kernel.s, "levels"))


def test_a_stop_during_analysis_leaves_no_unfinished_clause():
    _, kernel = at_root(bundled("queens", n=8), learn="on")
    before, kernel.s.stop = kernel.s.clauses_size, 1
    assert in_python(analysis._learn)(kernel.s, kernel.analysis, 0) == (-1, 0) and kernel.s.clauses_size == before


def test_a_search_in_many_budgets_meets_each_solution_once():
    engine, kernel = at_root(bundled("queens", n=8))
    calls = 1
    while kernel.solve(Budget(failures=kernel.s.failures + 10)) is Outcome.BUDGET_SPENT:
        kernel.return_to_root()
        calls += kernel.visit_root() is Outcome.AT_ROOT
    assert engine.solutions.count == 92 and calls > 10


def test_variables_clauses_and_propagators_can_be_added_at_the_root():
    model = Model()
    model.add(cp.all_different(model.variables("x", 4, range(6))))
    engine, kernel = at_root(model)
    with kernel.adding() as network:
        total, other = network.variable(0, 7), network.listed([0, 2, 5])
        network.require("sum", terms={1: 1, 2: 2, 3: 1, total: -1}, relation=Relation.LE, total=0, guard=TRUE)
        network.require("all_different", terms=[(4, 0), (other, 0)], is_implied=False)
        network.clause([network.at_least(1, 4)])
        network.clause([network.at_most(other, 1)])
    engine.memory.cover_new_variables()
    assert kernel.visit_root() is Outcome.AT_ROOT
    assert [list(Variable(kernel.s, each)) for each in (2, 4, other)] == [[0, 1], [1, 2, 3, 4, 5], [0]]
    assert kernel.solve(Budget()) is Outcome.EXHAUSTED
    everything = np.indices([6] * 4).reshape(4, -1).T.tolist()
    expected = [x for x in everything if len(set(x)) == 4 and x[0] >= 4 and x[0] + 2 * x[1] + x[2] <= 7 and x[3]]
    assert engine.solutions.count == len(expected) > 0

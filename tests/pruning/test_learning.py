"""Trees and ladders of a search that learns, restarts and optimises."""

import csv
import io
import json
import re
import xml.etree.ElementTree as ElementTree
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

import cpcompare as cp
from cpcompare import Model
from cpcompare.api.prune import prune
from cpcompare.api.tree import Trees, tree
from cpcompare.execution.worker.measure import measure
from cpcompare.fuzzing.random_models import varied_model, with_objective
from cpcompare.model.goal import Goal
from cpcompare.pruning.measurements import Origin, Outcome, Totals, Tree
from cpcompare.pruning.propagate.experiments import Inspection
from cpcompare.pruning.propagate.naming import Names
from cpcompare.pruning.study import standard_rungs
from cpcompare.report.pruning.trees.words import assignment, backjumps, clause
from cpcompare.search.native.jit import in_python
from cpcompare.search.propagate.kernel.literals import reaches
from cpcompare.search.propagate.state import ENDLESS, FIRST_VARIABLE, Hook
from cpcompare.search.propagate.techniques import alternation, probing
from cpcompare.search.propagate.techniques.cores import search as cores
from cpcompare.search.task import Task
from cpcompare.solvers.naming import find_solver
from cpcompare.solvers.propagate import Propagate
from tests.helpers import audit, bundled
from tests.pruning.test_propagate import drawn

PORTFOLIO = "propagate:search=portfolio"


def in_python_signs(text):
    return text.replace(" = ", " == ").translate(str.maketrans({"≠": "!=", "≤": "<=", "≥": ">="}))


def is_the_whole_search(solver, model, goal):
    """Returns the tree."""
    whole, run = drawn(solver, model, 100_000, goal), audit(solver, model, goal=goal, fingerprint=False)
    if not whole:
        return None
    assert whole.totals == whole.shown == (run.nodes, run.promising, run.found)
    failed = [node for node in whole.nodes if node.outcome is Outcome.PRUNED and node.origin is not Origin.PROBING]
    learned = [node.clause for node in failed if node.clause and not node.is_start]
    origins = Counter(node.origin for node in whole.nodes)
    assert len(failed) == whole.figures["failures"] == run.figures["failures"]
    assert origins[Origin.RESTART] == whole.figures["restarts"] == run.figures["restarts"]
    assert len(learned) == len(list(backjumps(whole))) == run.figures.get("learned_clauses", 0)
    assert sum(map(len, learned)) == run.figures.get("learned_atoms", 0)
    for most_nodes in (1, 2, 7, 40):
        for part in whole.folded(most_nodes), drawn(solver, model, most_nodes, goal):
            assert part.shown == whole.totals and len(part.nodes) <= most_nodes
            below = [[] for _ in range(len(part.nodes) + 1)]
            for node, parent in zip(part.nodes, part.parents(), strict=True):
                below[parent].append(node.totals)
            assert [node.totals for node in part.nodes] == [
                Totals.of([node.share, *own]) for node, own in zip(part.nodes, below[1:], strict=True)
            ]
        assert [replace(node, levels_undone=None) for node in part.nodes] == [
            replace(node, levels_undone=None) for node in whole.folded(most_nodes).nodes
        ]
    return whole


@pytest.mark.parametrize("options", ["search=portfolio", "search=plain,learn=on,branch=split"])
def test_a_tree_adds_up_to_the_search_on_random_models(options):
    for seed in range(24):
        goal = list(Goal)[seed % 3]
        model = with_objective(varied_model(seed), seed) if goal is Goal.OPTIMUM else varied_model(seed)
        is_the_whole_search(f"propagate:{options}", model, goal)


@pytest.mark.parametrize("options", ["search=portfolio", "restart=luby", "learn=on,singleton=root"])
def test_a_count_that_learns_or_restarts(options):
    whole = is_the_whole_search(f"propagate:{options}", bundled("queens", n=8), Goal.COUNT)
    assert whole.totals.solutions == 92 and (whole.figures["restarts"] > 0) == ("learn" not in options)


def test_every_technique_of_the_portfolio_is_drawn(monkeypatch):
    for module, name in (alternation, "FIRST_PERIOD"), (probing, "FIRST_PAUSE"), (cores, "LEAST_PERIOD"):
        monkeypatch.setattr(module, name, 100_000)
    whole = is_the_whole_search(f"{PORTFOLIO},lp=off", bundled("knapsack", n=26), Goal.OPTIMUM)
    assert {node.origin for node in whole.nodes} == set(Origin)
    assert {node.technique for node in whole.nodes} >= {"search", "alternate", "cores", "objective_steps"}
    values = [node.objective for node in whole.nodes if node.outcome is Outcome.SOLUTION]
    assert values == sorted(set(values)) and values[-1] == whole.best
    assert all(clause(node).startswith("core: ") for node in whole.nodes if node.origin is Origin.CORE)


def test_a_backjump_passes_over_the_decisions_that_played_no_part():
    model = Model()
    a, _, _, b, c = (model.variable(name, range(2)) for name in ("a", "idle", "spare", "b", "c"))
    model.add([(a == 1) | (b == 1) | (c == 1), (a == 1) | (b == 1) | (c == 0)], name="rule")
    nodes = drawn("propagate:search=plain,order=input,learn=on", model, goal=Goal.FIRST).nodes
    failure, asserted = nodes[4:6]
    assert (assignment(failure), failure.reason, clause(failure)) == ("b = 0", "rule", "learned: b = 1 or a = 1")
    assert (assignment(asserted), asserted.depth, asserted.levels_undone) == ("b = 1", 3, 3)


def tasks():
    model = Model()
    start = model.variables("start", 5, range(8))
    model.add([cp.no_overlap(start, [2, 3, 1, 2, 1]), start[0] + start[3] != start[1] + 4])
    return (
        model,
        lambda s: (
            s[0] + s[3] != s[1] + 4
            and all(
                s[i] + m <= s[j] or s[j] + n <= s[i]
                for (i, m), (j, n) in product(enumerate([2, 3, 1, 2, 1]), repeat=2)
                if i < j
            )
        ),
    )


def distances(values):
    model = Model()
    start = model.variables("start", 6, values)
    model.add([cp.all_different(start), cp.all_different([abs(x - y) for x, y in pairwise(start)])])
    return model, lambda s: len(set(s)) == 6 and len({abs(x - y) for x, y in pairwise(s)}) == 5


def words():
    model = Model()
    start = model.variables("start", 6, ["ash", "box", "elm", "fir", "oak", "yew"])
    model.add(cp.all_different(start))
    for x, y, z in zip(start, start[1:], start[2:], strict=False):
        model.add(
            ((x == "fir") & (z != "elm")) | ((x != "oak") & (y == "box")) | ((y != "ash") & (z != "yew")) | (x == z)
        )
    return (
        model,
        lambda s: (
            len(set(s)) == 6
            and all(
                (x == "fir" and z != "elm") or (x != "oak" and y == "box") or (y != "ash" and z != "yew")
                for x, y, z in zip(s, s[1:], s[2:], strict=False)
            )
        ),
    )


@pytest.mark.parametrize(
    ("model", "is_solution"), [tasks(), distances(range(6)), distances(range(0, 6 * 10**6, 10**6)), words()]
)
def test_each_clause_as_written_holds_in_every_solution_still_to_be_found(model, is_solution):
    """The count's clauses may rule out the solutions that it has already met."""
    domains = [variable.domain for variable in model.declared]
    solutions, found, tested = list(filter(is_solution, product(*domains))), 0, 0
    for node in drawn(f"{PORTFOLIO},restart=off", model, 300).nodes:
        found += node.share.solutions
        if node.clause and tested < 25:
            text = " or ".join(in_python_signs(f"{name} {sign} {value!r}") for name, sign, value in node.clause)
            code, tested = compile(text, text, "eval"), tested + 1
            names = {"position": domains[0].index}
            assert sum(not eval(code, names | {"start": each}) for each in solutions) <= found, text
    assert tested > 3


class Meanings(Inspection):
    """What the first solution says of each variable that the translation added, and the model's own values in it."""

    def build(self, problem, tally):
        def see(*_):
            lows[:] = engine.kernel.low.tolist()
            return 0

        def search():
            engine.run()
            added = range(2 * (FIRST_VARIABLE + len(problem.variables)), len(lows)) if engine.solutions.count else ()
            values = engine.translation.values(np.array(lows[::2])) if added else ()
            said = [Names(engine.translation).literal(in_python(reaches)(view, lows[view])) for view in added]
            tally.figures["meanings"] = said, dict(zip([each.name for each in problem.variables], values, strict=False))

        lows, engine = [], self.solver.engine_for(problem, tally, {"on_node": Hook(see)})
        engine.kernel.search.watched_depth = ENDLESS
        return search


def test_what_is_written_for_an_added_variable_is_true():
    tested = 0
    for seed in range(60):
        model = varied_model(seed)
        if any(variable.holds_text for variable in model.declared):
            continue
        run = measure(Meanings().on(Propagate()), model, Task(goal=Goal.FIRST), print)
        assert run.status in ("complete", "unsupported"), run.message
        said, values = run.figures.get("meanings", ((), {}))
        for name, sign, value in said:
            if not re.search(r"added|position|element|~|\.\.\.|all_different|#", name):
                with suppress(ZeroDivisionError):
                    text = in_python_signs(f"({name}) {sign} {value}")
                    assert eval(text, {"minimum": min, "maximum": max} | values), (seed, text)
                    tested += 1
    assert tested > 50


def hostile():
    model = Model()
    values = ["<b>", "a&b", '"q"', "\\n", "</script>"]
    pigeons = [model.variable(f"<i>{number}</script>", values) for number in range(6)]
    model.add([x != y for place, x in enumerate(pigeons) for y in pigeons[:place]], name='<u>"apart"')
    return Trees("pigeons", {"p": drawn("propagate:symmetry=off", model, 5000, Goal.FIRST)}, 60, goal=Goal.FIRST)


def test_every_format_shows_the_clauses_as_text():
    trees = hostile()
    first = next(node for node in trees["p"].nodes if node.clause)
    assert "<i>" in clause(first) and clause(first) in trees.render("text")
    assert clause(first)[:60] in "".join(ElementTree.fromstring(trees.render("svg")).itertext())
    assert "style=dashed" in trees.render("dot") and "learned: <i>" in trees.render("dot")
    (plain,) = json.loads(trees.render("json"))["trees"]
    assert Tree.from_plain({key: plain[key] for key in plain.keys() - {"solver", "contradicted"}}) == trees["p"]


def test_the_default_search_is_drawn_and_can_hide_a_group():
    whole, hiding = (
        tree("queens", ["propagate"], params={"n": 6}, first=True, hide=hide)["propagate"] for hide in ([], "diagonals")
    )
    assert hiding.nodes == [node for node in whole.nodes if node.reason != "diagonals"] != whole.nodes


def test_a_tree_of_an_earlier_release_still_opens():
    node = {"depth": 1, "variable": "x", "value": 0, "outcome": "solution", "reason": None, "totals": [1, 1, 1]}
    old = Tree.from_plain({"nodes": [node], "totals": [1, 1, 1], "hidden_groups": [], "is_complete": True})
    assert old.shown == old.totals and Trees("old", {"s": old}, 9).render().endswith("└─ x = 0  ✓ solution")


def test_the_ladder_reaches_the_portfolio_one_option_at_a_time():
    model = Model()
    start, colours = model.variables("start", 3, range(9)), model.variables("colour", 3, range(3))
    model.add([cp.cumulative(start, [2, 3, 4], [1, 2, 2], 3), cp.no_overlap(start, [1, 1, 1])])
    model.add([cp.all_different(colours), cp.total(start) == 9])
    model.hint(start[0], 1)
    model.branch(start)
    model.minimize(start[2])
    texts = [rung for rung in standard_rungs(model, {}, None) if rung.startswith("propagate")]
    options = [find_solver(text).solver.options_for(Goal.OPTIMUM) for text in texts]
    assert all(len(later.items() - earlier.items()) == 1 for earlier, later in pairwise(options))
    assert options[-1] | {"search": "portfolio"} == Propagate().options_for(Goal.OPTIMUM)
    assert standard_rungs("queens", {}, Goal.FIRST)[-1].startswith("propagate + alternate=")


def test_attribution_by_group_and_by_technique_is_in_every_format(tmp_path):
    study = prune("knapsack", ["propagate:search=plain", "propagate"], params={"n": 20})
    plain, portfolio = study.instances[0].rungs
    assert sum(own["failures"] for own in portfolio.by_group.values()) == portfolio.failures
    assert portfolio.by_technique["lp"]["calls"] > plain.by_technique["lp"]["calls"] == 0
    for form in "table", "markdown", "latex":
        assert all(word in study.render(form) for word in ("improvements", "technique", "share"))
    for name in "page.html", "page.md":
        study.save(tmp_path / name)
        assert "improvements" in (tmp_path / name).read_text()
    assert json.loads(study.render("json"))["instances"][0]["results"][1]["by_technique"] == portfolio.by_technique
    row = list(csv.DictReader(io.StringIO(study.render("csv"))))[1]
    assert int(row["by_technique.lp.calls"]) == portfolio.by_technique["lp"]["calls"]
    assert int(row["by_group.(search).failures"]) == portfolio.by_group["(search)"]["failures"]

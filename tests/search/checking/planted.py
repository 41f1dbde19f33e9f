"""`propagate` with one fault planted in one technique. What is compiled runs in Python once it is changed."""

import inspect
import textwrap
from dataclasses import dataclass
from importlib import import_module

from cpcompare.search.native.jit import in_python
from cpcompare.search.propagate.kernel.changes import enforce
from cpcompare.search.propagate.kernel.literals import at_least
from cpcompare.search.propagate.kernel.trail import BRANCH
from cpcompare.solvers import propagate

# The module, the function, its right text and the wrong one.
FAULTS = {
    "cores": ("techniques.cores.cost", "RegroupedCost.take", "core) + rise, weight", "core) + rise + 1, weight"),
    "cores-weight": ("techniques.cores.cost", "RegroupedCost.add_waiting", "total)] = weight", "total)] = weight + 1"),
    "lp": ("techniques.relaxation.matrix", "tightened", "most // divisors", "most // divisors - (excesses > 1)"),
    "lp_cuts": ("techniques.relaxation.cuts", "Round._rounded", "most // scales,", "most // scales - 1,"),
    "symmetry": ("techniques.symmetry", "_post_in_order", "min(least + count, top)", "min(least + count, top - 1)"),
    "probing": (
        "kernel.probes",
        "probe",
        "enforce(s, negation(literal), 0)",
        "enforce(s, negation(literal) + 2**24, 0)",
    ),
    "objective_steps": (
        "driver",
        "Driver.search",
        "self.steps.figures if step",
        "setattr(self.kernel.search, 'cutoff', step) or self.steps.figures if step",
    ),
    "hints": (  # the first one becomes a bound
        "techniques.dives",
        "hinted_search",
        "stretch = ",
        "memory._kernel.search.cutoff = len(hints) and at_least(variables[0], hints[variables[0] - 1]); stretch = ",
    ),
    "alternate": (  # the other search leaves out some variables
        "techniques.alternation",
        "Alternation._other_search",
        "self._memory, stretches,",
        "self._memory, [each._replace(variables=each.variables[::2]) for each in stretches],",
    ),
    "last_conflict": (  # the culprit's least value is taken to have failed here too
        "branching.decisions",
        "decide",
        "b.culprits_taken += variable == b.culprit",
        "s.cause, least = BRANCH, lower(s, variable) + (variable == b.culprit and size(s, variable) > 2); "
        "enforce(s, at_least(variable, least))",
    ),
    "annotations": ("techniques.members", "main_search", "stretches += memory", "stretches = stretches or memory"),
    "learn": ("kernel.analysis", "_choose_nogood", "LEVEL] == s.depth:", "LEVEL] >= s.depth - 1:"),
    "minimise": ("kernel.analysis", "_follows", "mark == REDUNDANT:", "mark != REDUNDANT:"),
    "restart": ("kernel.search", "return_to_root", "negation(s.levels[depth - above].decision)", "FALSE"),
    "singleton": ("kernel.probes", "probe", "if survives:", "if survives and s.trail[s.trail_size] % 7:"),
}


def plant(fault):
    module_name, name, right, wrong = FAULTS[fault]
    module = import_module(f"cpcompare.search.propagate.{module_name}")
    found = module
    for part in name.split("."):
        found = getattr(found, part)
    function = getattr(found, "_function", in_python(found))
    lines, first = inspect.getsourcelines(function)
    source = textwrap.dedent("".join("\n" if line.startswith("@") else line for line in lines))
    assert right in source
    made = {}
    vars(module).update(at_least=at_least, enforce=enforce, BRANCH=BRANCH)  # for the wrong texts
    exec(compile("\n" * (first - 1) + source.replace(right, wrong), module.__file__, "exec"), vars(module), made)
    function.__code__ = made[function.__name__].__code__
    if found is not function:  # it is compiled, or part of what is
        hook = found if hasattr(found, "_function") else module.analyse
        hook._compiled = False
        for cached in ("_pointer", "address"):
            vars(hook).pop(cached, None)


@dataclass
class Planted(propagate.Propagate):
    fault: str = "cores"

    def load(self, say):
        super().load(say)
        plant(self.fault)

"""What each technique of propagate's portfolio is worth where it matters, beside the spread of five seeds.

These are best cases: the instances were chosen for the technique, among those that the engine was tuned on.
`python -m benchmarks.ablation [TECHNIQUE ...]` runs some of them.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.instances import challenge_cases, xcsp3_cases
from benchmarks.timing import Figure, as_table
from cpcompare import compare
from cpcompare.analysis.ablation import MEASURES, Effect, Finding, ablations
from cpcompare.solvers.ablation import AblatedSpec
from cpcompare.verification.verdict import JudgedInstance

TIME_LIMIT_S, JOBS = 2.5, 2
FOR_A_FIRST_SOLUTION = ("greedy", "local_search")
THREE_SAT = Path(__file__).with_name("models") / "three_sat.py"
INSTANCES = {  # by a part of the path of their last file
    "lns": ["GBACP", "PSP", "CVRP"],
    "greedy": ["LargeScaleScheduling", "BinPacking"],
    "local_search": [THREE_SAT.name],
    "annotations": ["nside/HARD", "monomatch/data_n_6", "skill_allocation_mzn_1m_1"],
    "balance": ["foxgeesecorn_13", "fm3_0", "PU_1_2_2"],
    "lp": ["3_20_0.40_3", "Warehouse"],
    "lp_cuts": ["EchelonStock2", "Wordpress"],
    "lp_branching": ["HCPizza", "BusScheduling"],
    "presolve_bounds": ["Cargo"],
    "presolve_affine": ["Cargo"],
    "presolve_pairs": ["Cargo"],
    "presolve_clauses": ["MetabolicNetwork"],
    "presolve_lookups": ["RollerSplat", "toy_D_2v_4l", "vrp-s4-v2-c3"],
    "presolve_boxes": ["accap_instance3", "accap_instance5"],
}


def files_of(parts: Sequence[str]) -> list[Path]:
    instances = [[THREE_SAT], *(case.files for case in [*challenge_cases(), *xcsp3_cases()])]
    return [file for part in parts for file in next(files for files in instances if part in str(files[-1]))]


def written(measure: str, effect: Effect) -> str:
    return f"{measure} {effect.on:.3g} to {effect.off:.3g} (spread {effect.spread:.3g})"


def bounds_better(instance: JudgedInstance) -> bool:
    """Whether the weakest bound with the technique beats the strongest without it."""
    on, off = list[float](), list[float]()
    for result in instance.results:
        side = off if isinstance(result.spec, AblatedSpec) else on
        side.append(-math.inf if result.bound is None else result.instance.sign * result.bound)
    return min(on) > max(off)


def figure_of(technique: str) -> Figure:
    files = files_of(INSTANCES[technique])
    options = {"first" if technique in FOR_A_FIRST_SOLUTION else "best": True}
    options |= {"params": {"seed": "1..3"}} if THREE_SAT in files else {}
    runs = compare(files, ["propagate"], techniques=technique, time_limit=TIME_LIMIT_S, repeats=1, jobs=JOBS, **options)
    (whole,) = (row for row in ablations(runs.instances) if row.family is None)
    effects = {measure: effect for measure in MEASURES if (effect := getattr(whole, measure))}
    worse = [written(measure, effect) for measure, effect in effects.items() if effect.finding is Finding.WORSE]
    worse += ["the bound, with every seed"] * all(map(bounds_better, runs.instances))
    return Figure(f"worse without {technique}", len(worse), at_least=1, shown_as=str, detail=", ".join(worse))


def figures(techniques: Sequence[str] = ()) -> Iterator[Figure]:
    return map(figure_of, techniques or INSTANCES)


if __name__ == "__main__":
    print(as_table(list(figures(sys.argv[1:]))).text())

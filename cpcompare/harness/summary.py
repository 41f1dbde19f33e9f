"""Turns one solver's runs on one instance into its result."""

import math
from statistics import median
from typing import Any

from cpcompare.formats.source import label
from cpcompare.harness.anatomy import measurements
from cpcompare.harness.entries import Entry
from cpcompare.harness.results import Result


def summarise(entry: Entry, compare: str | None) -> Result:
    subject, setup, timed, runs = entry.subject, entry.setup, entry.timed, entry.runs
    figures: dict[str, Any]
    if failure := entry.failure:
        figures = vars(failure) | {"found": max(run.found for run in runs)}
    else:
        counted = entry.audits[0] if entry.audits and entry.audits[0].is_complete else timed[0]
        figures = vars(counted) | {
            "build_s": median([run.build_s or 0.0 for run in timed]),
            "solve_s": median([run.solve_s or 0.0 for run in timed]),
            "cpu_s": median([run.cpu_s or 0.0 for run in timed]),
            "peak_mb": median([run.peak_mb or 0.0 for run in timed]),
            "loops": timed[0].loops,
            "message": _what_was_cut_short(entry),
            "count": None if setup.first else counted.found,
            "satisfiable": counted.found > 0 if setup.first else None,
            "repeats": len(timed),
            "times_s": [time_s for run in timed if (time_s := run.time_s)],
        }
    figures["invalid"] = next((run.invalid for run in runs if run.invalid), None)
    figures["jobs"] = max([run.jobs for run in timed])
    figures["interpreted"] = any("interpreted" in run.figures for run in runs)
    if entry.experiments:
        figures |= measurements(found_out(entry))
        if figures["profile"] and figures["nodes"]:
            figures["efficiency"] = sum(figures["profile"].useful) / figures["nodes"]
    formulation = {compare: subject.params[compare]} if compare in subject.params else {}
    seconds, megabytes = entry.limits
    return Result(
        **figures,
        solver=setup.solver,
        contestant=(label(setup.solver, formulation) if formulation else setup.solver) + entry.rival,
        node_kind=setup.node_kind,
        formulation=formulation,
        time_limit=None if seconds == math.inf else seconds,
        memory_limit_mb=None if megabytes == math.inf else megabytes,
        machine=setup.machine,
        model_hash=subject.model_hash,
        model_s=subject.model_s,
    )


def found_out(entry: Entry) -> dict[str, Any]:
    """The figures of all its experiments."""
    return {name: value for run, *_ in entry.experiments.values() for name, value in run.figures.items()}


def _what_was_cut_short(entry: Entry) -> str | None:
    if entry.audits and not entry.audits[0].is_complete:
        return f"its audit run was cut short ({entry.audits[0].status}), so only its count was compared"
    stopped = [(kind, run) for kind, (run, *_) in entry.experiments.items() if not run.is_complete]
    return "; ".join(f"its run for {kind} was cut short ({run.message or run.status})" for kind, run in stopped) or None
